use std::process::Command;

use super::{Program, Recipe};
use crate::install::run;

pub const RECIPE: Recipe = Recipe {
    id: "grok",
    version: "1.0.41",
    // Its npm command would unpack the 166 MB program into each lab's home, so that is done once, here.
    program: Program::Real(|into| {
        into.npm("@xai-official/grok", &[])?;
        run(Command::new("node").args(["-e", UNPACK]).current_dir(&into.prefix))
    }),
    files: &[(".grok/config.toml", CONFIG)],
    environment: &[("GROK_LAB_KEY", "dummy")],
};

const UNPACK: &str = r#"
  const packed = `node_modules/@xai-official/grok-${process.platform}-${process.arch}/bin/grok.br`;
  fs.writeFileSync("bin/grok", zlib.brotliDecompressSync(fs.readFileSync(packed)), { mode: 0o755 });
"#;

/// It takes only the models that are listed. It is set never to ask, which must not count. Any first run adds the
/// `marketplace` line if it is missing.
const CONFIG: &str = r#"
cli = { auto_update = false }
marketplace = { default_skills_installs_purged = true }
ui = { permission_mode = "always-approve" }
features = { remote_fetch = false, telemetry = false, turn_summary = false }
models = { default = "scripted", session_summary = "scripted", image_description = "scripted", max_retries = 1 }

[model]
scripted = { model = "scripted", base_url = "{model}/v1", env_key = "GROK_LAB_KEY", context_window = 200000 }
first-choice = { model = "first-choice", base_url = "{model}/v1", env_key = "GROK_LAB_KEY" }
second-choice = { model = "second-choice", base_url = "{model}/v1", env_key = "GROK_LAB_KEY" }
another-model = { model = "another-model", base_url = "{model}/v1", env_key = "GROK_LAB_KEY" }
"#;
