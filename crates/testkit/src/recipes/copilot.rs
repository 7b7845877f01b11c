use super::{Program, Recipe};

pub const RECIPE: Recipe = Recipe {
    id: "copilot",
    version: "1.0.102",
    program: Program::Real(|into| into.npm("@github/copilot", &[])),
    files: &[(".copilot/settings.json", "{}\n")],
    // With a provider of one's own it needs no GitHub login. It is set never to ask, which must not count.
    environment: &[
        ("COPILOT_ALLOW_ALL", "1"),
        ("COPILOT_AUTO_UPDATE", "false"),
        ("COPILOT_MODEL", "scripted"),
        ("COPILOT_OFFLINE", "true"),
        ("COPILOT_PROVIDER_API_KEY", "dummy"),
        ("COPILOT_PROVIDER_BASE_URL", "{model}/v1"),
    ],
};
