use super::{Program, Recipe};

pub const RECIPE: Recipe = Recipe {
    id: "cline",
    version: "3.0.76",
    program: Program::Real(|into| {
        into.npm("cline", &[])?;
        into.npm_scripts()
    }),
    files: &[
        (".cline/data/settings/providers.json", PROVIDERS),
        (".cline/data/settings/global-settings.json", r#"{"telemetryOptOut": true, "autoUpdateEnabled": false}"#),
    ],
    // Over ACP it takes the URL from its settings, but the provider and key only from here.
    environment: &[
        ("CLINE_API_KEY", "dummy"),
        ("CLINE_MODEL", "scripted"),
        ("CLINE_NO_AUTO_UPDATE", "1"),
        ("CLINE_PROVIDER", "openai-compatible"),
        ("CLINE_TELEMETRY_DISABLED", "1"),
    ],
};

const PROVIDERS: &str = r#"{
  "version": 1,
  "lastUsedProvider": "openai-compatible",
  "providers": {
    "openai-compatible": {
      "settings": { "provider": "openai-compatible", "apiKey": "dummy", "model": "scripted", "baseUrl": "{model}/v1" },
      "updatedAt": "2026-01-01T00:00:00.000Z",
      "tokenSource": "manual"
    }
  }
}
"#;
