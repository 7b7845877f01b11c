use super::{Program, Recipe};

pub const RECIPE: Recipe = Recipe {
    id: "dsh",
    version: "0.1.0-rc.8",
    program: Program::Real(|into| {
        let cordis = CORDIS.split_whitespace().map(|package| format!("@deepseek-ai/{package}"));
        let peers = PEERS.split_whitespace().map(|name| format!("@deepseek-ai/dsh-{name}@{}", into.version));
        let more: Vec<_> = cordis.chain(peers).chain(["--legacy-peer-deps".to_owned()]).collect();
        into.npm("@deepseek-ai/dsh", &more.iter().map(String::as_str).collect::<Vec<_>>())?;
        into.newer_node()
    }),
    files: &[(".dsh/settings.yaml", SETTINGS)],
    environment: &[("LAB_API_KEY", "dummy")],
};

/// With newer releases of these, dsh exits just after it prints its URL.
const CORDIS: &str = "cordis@4.0.1 cordis-plugin-group@1.0.1 cordis-plugin-hmr@1.0.16 cordis-plugin-include@1.0.6
    cordis-plugin-loader@1.0.2 cordis-plugin-timer@1.1.3";

/// npm does not finish resolving the peer dependencies by itself.
const PEERS: &str = "anonymous-user-id atomic-write bash-local code-runtime compaction fs invariants output-retention
    sandbox scope session-telemetry session-title-llm shell spill subagent-in-process-driver timeout workflow";

const SETTINGS: &str = "agent-default-model: {provider: lab, model: scripted}
llm-pi-ai:
  providers:
    lab:
      api: openai-completions
      baseURL: {model}/v1
      apiKeyEnv: LAB_API_KEY
      retryPolicy: {mode: normal, maxRetries: 1, backoff: {initialDelayMs: 50, maxDelayMs: 100, jitterRatio: 0}}
      models:
        - {id: scripted, contextWindow: 200000, maxTokens: 8000, input: [text, image]}
        - {id: first-choice, contextWindow: 200000, maxTokens: 8000}
        - {id: second-choice, contextWindow: 200000, maxTokens: 8000}
        - {id: another-model, contextWindow: 200000, maxTokens: 8000}
";
