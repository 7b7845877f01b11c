use super::Recipe;

pub const RECIPE: Recipe = Recipe {
    id: "kiro",
    version: "3.0.0",
    program: fake!("kiro-cli" runs "kiro.mjs", "acp.mjs"),
    files: &[(".kiro/settings/cli.json", "{}\n")],
    environment: &[],
};
