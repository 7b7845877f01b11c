use super::Recipe;

pub const RECIPE: Recipe = Recipe {
    id: "codebuddy",
    version: "2.148.0",
    program: fake!("codebuddy" runs "codebuddy.mjs", "acp.mjs"),
    files: &[(".codebuddy/settings.json", "{}\n")],
    environment: &[],
};
