use std::fs;
use std::process::Command;

use anyhow::Result;

use super::{Program, Recipe};
use crate::install::{Installer, run};

pub const RECIPE: Recipe = Recipe {
    id: "openclaw",
    version: "2026.9.6",
    program: Program::Real(install),
    files: &[
        (".openclaw/openclaw.json", SETTINGS),
        (".openclaw/.env", "LAB_KEY=dummy\n"),
        (".openclaw/agents/main/agent/settings.json", r#"{"retry": {"provider": {"maxRetries": 0}}}"#),
    ],
    environment: &[("OPENCLAW_OFFLINE", "1")],
};

fn install(into: &Installer) -> Result<()> {
    into.npm("openclaw", &[])?;
    into.newer_node()?;
    let launcher = into.prefix.join("launcher");
    fs::write(&launcher, LAUNCHER.replace("{prefix}", &shlex::try_quote(&into.prefix.to_string_lossy())?))?;
    run(Command::new("chmod").arg("+x").arg(&launcher))?;
    into.link("openclaw", &launcher)?;
    // It finishes its own installation the first time that it does more than print its version.
    let scratch = tempfile::tempdir()?;
    run(Command::new(launcher).args(["config", "file"]).env_clear().env("HOME", scratch.path()))
}

/// Node keeps compiled code in `TMPDIR`, which is new in each lab. This shares it among them.
const LAUNCHER: &str = r#"#!/bin/sh
export NODE_COMPILE_CACHE={prefix}/compile-cache
exec {prefix}/bin/node {prefix}/node_modules/openclaw/openclaw.mjs "$@"
"#;

/// The gateway and channel are those of someone who uses it as an assistant, and must not be started. The key is in a
/// header, since OpenClaw sets an `apiKey` aside for a minute after a 401. Over Chat Completions it would hold back
/// text that follows reasoning.
const SETTINGS: &str = r#"{
  gateway: { mode: "local", bind: "loopback", auth: { mode: "password", password: "dummy" } },
  channels: { whatsapp: { enabled: true } },
  agents: { defaults: { model: { primary: "lab/scripted" }, compaction: { mode: "default" } } },
  models: {
    mode: "replace",
    catalogRefresh: { enabled: false },
    providers: {
      lab: {
        baseUrl: "{model}",
        api: "anthropic-messages",
        headers: { Authorization: "Bearer ${LAB_KEY}" },
        models: [
          {
            id: "scripted", name: "Scripted", reasoning: true, input: ["text", "image"], contextWindow: 200000,
            cost: { input: 1, output: 5, cacheRead: 0, cacheWrite: 0 },
          },
          { id: "first-choice", name: "First" },
          { id: "second-choice", name: "Second" },
          { id: "another-model", name: "Another" },
        ],
      },
    },
  },
}
"#;
