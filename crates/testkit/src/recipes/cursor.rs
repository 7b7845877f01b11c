use super::Recipe;

pub const RECIPE: Recipe = Recipe {
    id: "cursor",
    version: "2026.10.14-1a2b3c4",
    program: fake!("cursor-agent" runs "cursor.mjs", "acp.mjs"),
    files: &[(".cursor/cli-config.json", "{}\n")],
    environment: &[],
};
