use super::{Program, Recipe};

const VERSION: &str = "1.1.52";

pub const RECIPE: Recipe = Recipe {
    id: "qoder",
    version: VERSION,
    program: fake!("qodercli" runs "qoder.mjs", "acp.mjs"),
    files: &[(".qoder/settings.json", "{}\n")],
    environment: &[],
};

/// It takes a model of the user's own only once they are signed in.
pub const REAL: Recipe = Recipe {
    id: "qoder-real",
    version: VERSION,
    program: Program::Real(|into| into.npm("@qoder-ai/qodercli", &[])),
    files: &[],
    environment: &[],
};
