use super::{Program, Recipe};

pub const RECIPE: Recipe = Recipe {
    id: "codex",
    version: "0.177.4",
    program: Program::Real(|into| {
        into.npm("@openai/codex", &[])?;
        into.npm_scripts()
    }),
    files: &[(".codex/config.toml", CONFIG)],
    environment: &[("CODEX_LAB_KEY", "dummy")],
};

const CONFIG: &str = r#"model = "gpt-5.5"
model_provider = "lab"
check_for_update_on_startup = false

[analytics]
enabled = false

[feedback]
enabled = false

[features]
apps = false
plugins = false
unbounded_connection_retries = false

[model_providers.lab]
name = "Lab"
base_url = "{model}/v1"
env_key = "CODEX_LAB_KEY"
request_max_retries = 0
stream_max_retries = 0
"#;
