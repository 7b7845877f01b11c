use super::{Program, Recipe};

pub const RECIPE: Recipe = Recipe {
    id: "opencode",
    version: "1.19.5",
    program: Program::Real(|into| {
        into.npm("opencode-ai", &[])?;
        // The package's script only picks this binary.
        let system = if cfg!(target_os = "macos") { "darwin" } else { "linux" };
        let processor = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
        into.link("opencode", format!("node_modules/opencode-{system}-{processor}/bin/opencode"))
    }),
    // Beside its history in `.local/share`, as the scenarios expect one folder for both.
    files: &[(".local/opencode.json", CONFIG), (".local/hurry.mjs", HURRY)],
    environment: &[
        ("OPENCODE_CONFIG", "{home}/.local/opencode.json"),
        ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
        ("OPENCODE_DISABLE_LSP_DOWNLOAD", "1"),
        ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
    ],
};

/// OpenCode writes `$schema` into a file that lacks it, whoever starts it.
const CONFIG: &str = r#"{
  "$schema": "https://opencode.ai/config.json",
  "model": "lab/scripted",
  "enabled_providers": ["lab"],
  "share": "disabled",
  "plugin": ["./hurry.mjs"],
  "provider": {
    "lab": {
      "npm": "@ai-sdk/openai-compatible",
      "options": { "baseURL": "{model}/v1", "apiKey": "dummy" },
      "models": {
        "scripted": {
          "reasoning": true,
          "modalities": { "input": ["text", "image"], "output": ["text"] },
          "limit": { "context": 200000, "output": 8000 },
          "cost": { "input": 1, "output": 5 }
        },
        "first-choice": {},
        "second-choice": {},
        "another-model": {}
      }
    }
  }
}
"#;

/// No setting shortens the minute for which OpenCode retries a dropped stream, so this plugin ends each pause early.
const HURRY: &str = r#"const later = setTimeout;
const timers = new Set();
globalThis.setTimeout = (run, delay, ...rest) => {
  const timer = later(run, delay, ...rest);
  if (delay >= 2000) timers.add({ timer, run, due: Date.now() + delay });
  return timer;
};

function hurry(next) {
  const distance = ({ due }) => Math.abs(due - next);
  const [pause] = [...timers].filter((timer) => distance(timer) < 250).sort((a, b) => distance(a) - distance(b));
  if (!timers.delete(pause)) return;
  clearTimeout(pause.timer);
  pause.run();
}

export default {
  id: "hurry",
  server: async () => ({
    async event({ event }) {
      const status = event.properties?.status;
      if (status?.type === "retry" && status.next > Date.now() + 1000) later(hurry, 250, status.next);
    },
  }),
};
"#;
