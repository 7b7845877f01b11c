//! How each real harness is installed and pointed at the scripted model. A new harness is one more row.

use anyhow::{Context, Result};

/// In `files` and `environment`, `{model}` stands for the model's URL and `{home}` for the lab's home folder.
#[derive(Debug)]
pub struct Recipe {
    /// Its id in the catalog.
    pub id: &'static str,
    /// Its npm package.
    pub package: &'static str,
    pub version: &'static str,
    /// Its settings, by their path in the home folder.
    pub files: &'static [(&'static str, &'static str)],
    pub environment: &'static [(&'static str, &'static str)],
}

pub const RECIPES: &[Recipe] = &[
    Recipe {
        id: "codex",
        package: "@openai/codex",
        version: "0.177.4",
        files: &[(".codex/config.toml", CODEX_CONFIG)],
        environment: &[("CODEX_LAB_KEY", "dummy")],
    },
    Recipe {
        id: "claude",
        package: "@anthropic-ai/claude-code",
        version: "2.1.358",
        files: &[(".claude/settings.json", "{}\n")],
        environment: &[
            ("ANTHROPIC_API_KEY", "dummy"),
            ("ANTHROPIC_BASE_URL", "{model}"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("CLAUDE_CODE_MAX_RETRIES", "0"),
            // It ignores TMPDIR for the output of tasks, which would outlive the lab.
            ("CLAUDE_CODE_TMPDIR", "{home}/.tmp"),
            ("DISABLE_AUTOUPDATER", "1"),
        ],
    },
    Recipe {
        id: "cline",
        package: "cline",
        version: "3.0.76",
        files: &[
            (".cline/data/settings/providers.json", CLINE_PROVIDERS),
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
    },
];

pub fn recipe(id: &str) -> Result<&'static Recipe> {
    RECIPES.iter().find(|recipe| recipe.id == id).with_context(|| {
        let known: Vec<_> = RECIPES.iter().map(|recipe| recipe.id).collect();
        format!("there is no recipe for `{id}`, only for {}", known.join(", "))
    })
}

const CODEX_CONFIG: &str = r#"model = "gpt-5.5"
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

const CLINE_PROVIDERS: &str = r#"{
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
