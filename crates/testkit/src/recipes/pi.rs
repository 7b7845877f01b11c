use super::{Program, Recipe};

pub const RECIPE: Recipe = Recipe {
    id: "pi",
    version: "1.11.0",
    program: Program::Real(|into| {
        into.npm("@earendil-works/pi-coding-agent", &[])?;
        into.newer_node()
    }),
    files: &[(".pi/agent/models.json", MODELS), (".pi/agent/settings.json", SETTINGS)],
    environment: &[("PI_OFFLINE", "1")],
};

/// It takes only the models that are listed.
const MODELS: &str = r#"{"providers": {"lab": {
  "baseUrl": "{model}/v1", "api": "openai-completions", "apiKey": "dummy",
  "models": [
    {"id": "scripted", "reasoning": true, "input": ["text", "image"], "contextWindow": 200000,
     "cost": {"input": 1, "output": 5, "cacheRead": 0, "cacheWrite": 0}},
    {"id": "first-choice"}, {"id": "second-choice"}, {"id": "another-model"}
  ]
}}}
"#;

/// It refuses to compact a conversation that is shorter than `keepRecentTokens`.
const SETTINGS: &str = r#"{
  "defaultProvider": "lab", "defaultModel": "scripted", "enableAnalytics": false, "cacheWarming": "off",
  "retry": {"maxRetries": 1, "baseDelayMs": 50}, "compaction": {"keepRecentTokens": 1}
}
"#;
