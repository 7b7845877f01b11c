use super::Recipe;

pub const RECIPE: Recipe = Recipe {
    id: "zcode",
    version: "0.17.0",
    program: fake!("zcode.cjs" runs "zcode.mjs"),
    files: &[(
        ".zcode/v2/provider_config.json",
        r#"{"models": ["scripted", "first-choice", "second-choice", "another-model"]}"#,
    )],
    environment: &[],
};
