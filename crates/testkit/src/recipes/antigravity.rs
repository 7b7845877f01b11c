use super::Recipe;

pub const RECIPE: Recipe = Recipe {
    id: "antigravity",
    version: "1.5.10",
    program: fake!("agy" runs "antigravity.mjs", "acp.mjs", "antigravity-stream.mjs"),
    files: &[(".gemini/antigravity-cli/settings.json", "{}\n")],
    environment: &[],
};
