use super::{Program, Recipe};
use crate::install::Installer;

pub const RECIPE: Recipe = Recipe {
    id: "omp",
    version: "18.2.3",
    program: Program::Real(|into| {
        // Only Bun's install script is run. One of the others downloads a GPU runtime that is not needed.
        Installer { prefix: into.prefix.clone(), version: "1.5.0" }.npm("bun", &[])?;
        into.npm_scripts()?;
        into.npm("@oh-my-pi/pi-coding-agent", &[])
    }),
    files: &[(".omp/agent/models.yml", MODELS), (".omp/agent/config.yml", CONFIG)],
    environment: &[],
};

/// It takes only the models that are listed.
const MODELS: &str = "providers:
  lab:
    baseUrl: {model}/v1
    api: openai-completions
    apiKey: dummy
    models:
      - {id: scripted, reasoning: true, input: [text, image], contextWindow: 200000, maxTokens: 8000,
         cost: {input: 1, output: 5, cacheRead: 0, cacheWrite: 0}}
      - {id: first-choice}
      - {id: second-choice}
      - {id: another-model}
";

/// The disabled providers are servers that it would look for on this machine. It refuses to compact a conversation
/// that is shorter than `keepRecentTokens`.
const CONFIG: &str = "modelRoles: {default: lab/scripted}
disabledProviders: [ollama, llama.cpp, lm-studio]
startup: {checkUpdate: false}
retry: {maxRetries: 1, baseDelayMs: 50}
compaction: {keepRecentTokens: 1}
";
