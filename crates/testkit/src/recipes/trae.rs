use super::Recipe;

pub const RECIPE: Recipe = Recipe {
    id: "trae",
    version: "0.216.0",
    program: fake!("traecli" runs "trae.mjs", "acp.mjs"),
    files: &[(".trae/traecli.toml", "")],
    environment: &[],
};
