use super::{Program, Recipe};

pub const RECIPE: Recipe = Recipe {
    id: "hermes",
    version: "0.19.0",
    program: Program::Real(|into| {
        into.pip("hermes-agent[acp,mcp]")?;
        into.link("hermes", "venv/bin/hermes")
    }),
    files: &[(".hermes/config.yaml", CONFIG)],
    environment: &[],
};

/// Both `security` settings would otherwise download programs.
const CONFIG: &str = "\
model:
  provider: custom
  default: scripted
  base_url: {model}/v1
  api_key: dummy
  context_length: 200000
  supports_vision: true
agent: {api_max_retries: 1}
approvals: {mode: manual}
auxiliary: {title_generation: {enabled: false}}
model_catalog: {enabled: false}
security: {tirith_enabled: false, allow_lazy_installs: false}
";
