use super::{Program, Recipe};

pub const RECIPE: Recipe = Recipe {
    id: "qwen",
    version: "0.24.4",
    program: Program::Real(|into| {
        into.npm("@qwen-code/qwen-code", &[])?;
        into.newer_node()
    }),
    files: &[(".qwen/settings.json", SETTINGS)],
    environment: &[("QWEN_LAB_KEY", "dummy")],
};

/// It takes only the models that are listed, and rewrites a file that has no `$version`.
const SETTINGS: &str = r#"{
  "$version": 4,
  "general": {"enableAutoUpdate": false},
  "privacy": {"usageStatisticsEnabled": false},
  "security": {"auth": {"selectedType": "openai"}},
  "model": {"name": "scripted"},
  "modelProviders": {"openai": [
    {"id": "scripted", "baseUrl": "{model}/v1", "envKey": "QWEN_LAB_KEY", "generationConfig":
      {"maxRetries": 0, "retryInitialDelayMs": 50, "retryMaxDelayMs": 100, "modalities": {"image": true}}},
    {"id": "first-choice", "baseUrl": "{model}/v1", "envKey": "QWEN_LAB_KEY"},
    {"id": "second-choice", "baseUrl": "{model}/v1", "envKey": "QWEN_LAB_KEY"},
    {"id": "another-model", "baseUrl": "{model}/v1", "envKey": "QWEN_LAB_KEY"}
  ]},
  "memory": {"enableManagedAutoMemory": false, "enableManagedAutoDream": false},
  "ui": {"enableFollowupSuggestions": false}
}
"#;
