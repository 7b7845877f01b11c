//! The command line, the files that it names, and what an early exit means.

use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

use futures::future::BoxFuture;
use reins_protocol::{Access, Failure, FailureClass};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Dialect, Pi};
use crate::bridge::Bridge;
use crate::drivers::stdio::{StdioDriver, unknown};
use crate::{Driver, Link, ThreadError, ThreadSpec};

const EXTENSION: &str = "reins.mjs";
const INSTRUCTIONS: &str = "instructions.md";
const OVERLAY: &str = "reins.yml";

/// Its RPC mode cannot stop a background job, so none is started: commands and subagents end within their turn.
/// The timeout is the longest that a timer takes, since it runs on while a subagent's call waits for the user.
const OMP_SETTINGS: &str = "async: {enabled: false}
bash: {autoBackground: {enabled: false}}
eval: {autoBackground: {enabled: false}}
extensionHandlers: {toolCallTimeoutMs: 2147483647}
tools: {speculativeExecution: {enabled: false}}
";

impl Driver for Dialect {
    fn run(&self, mut spec: ThreadSpec, link: Link) -> BoxFuture<'static, Result<(), ThreadError>> {
        let dialect = *self;
        Box::pin(async move {
            let folder = write_files(dialect, &spec).map_err(|error| {
                unknown(format!("Reins could not write its extension to the temporary folder: {error}"))
            })?;
            let more = arguments(dialect, &spec, folder.path());
            spec.launch.args.extend(more);
            let resume = spec.resume.clone();
            let running = StdioDriver(move |spec: &ThreadSpec| Pi::new(dialect, spec)).run(spec, link);
            running.await.map_err(|error| explain_exit(error, resume.as_deref()))
        })
    }
}

/// The instructions are in a file of their own, since a harness may keep a copy of the code that it loads.
fn extension(bridge: Option<&Bridge>, instructions: Option<&Path>) -> String {
    let mut tools = Vec::new();
    if let Some(bridge) = bridge {
        let entry = |name: &str, description: &str, parameters: &Value| {
            let full_name = format!("{}_{name}", bridge.server());
            json!({"name": full_name, "label": name, "description": description, "parameters": parameters})
        };
        tools.extend(bridge.tools().map(|tool| entry(tool.name, tool.description, &tool.parameters)));
        tools.extend(bridge.relayed().map(|one| entry(&one.offered_as, &one.tool.description, &one.tool.parameters)));
    }
    let given = json!({"tools": tools, "instructions": instructions.map(Path::to_string_lossy)});
    include_str!("extension.mjs").replacen("GIVEN = { tools: [] }", &format!("GIVEN = {given}"), 1)
}

fn write_files(dialect: Dialect, spec: &ThreadSpec) -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder.prefix("reins-pi-").tempdir()?;
    let file = folder.path().join(INSTRUCTIONS);
    let written = spec.instructions.as_ref().map(|text| fs::write(&file, text).map(|()| file.as_path())).transpose()?;
    fs::write(folder.path().join(EXTENSION), extension(spec.bridge.as_ref(), written))?;
    if dialect == Dialect::Omp {
        fs::write(folder.path().join(OVERLAY), OMP_SETTINGS)?;
    }
    Ok(folder)
}

pub fn arguments(dialect: Dialect, spec: &ThreadSpec, folder: &Path) -> Vec<OsString> {
    let mut args = vec!["--mode".into(), "rpc".into(), "--extension".into(), folder.join(EXTENSION).into()];
    if dialect == Dialect::Omp {
        // The extension asks in place of its own approvals, which name no call, carry no reason and skip subagents.
        args.extend(["--approval-mode", "yolo", "--allow-home", "--config"].map(OsString::from));
        args.push(folder.join(OVERLAY).into());
        // An edit starts language servers unasked, and those run the project's own programs.
        if spec.config.access != Access::Full {
            args.push("--no-lsp".into());
        }
    }
    if let Some(thread) = &spec.resume {
        // Pi's `--session` would wait at a question if the project had moved.
        args.extend([if dialect == Dialect::Pi { "--session-id" } else { "--resume" }, thread].map(OsString::from));
    }
    args
}

/// Both say on stderr why they will not start, and then go on with advice.
pub fn explain_exit(error: ThreadError, resume: Option<&str>) -> ThreadError {
    let ThreadError::Failed(Failure { stderr: Some(stderr), .. }) = &error else { return error };
    if resume.is_some_and(|thread| stderr.contains(&format!("\"{thread}\" not found"))) {
        lost_thread()
    } else if stderr.contains("No models available") {
        no_models()
    } else {
        error
    }
}

pub fn lost_thread() -> ThreadError {
    ThreadError::CannotResume("The harness no longer has this conversation".to_owned())
}

pub fn no_models() -> ThreadError {
    let message = "The harness has no models. Open it in a terminal and type /login, or set a provider's API key";
    ThreadError::Failed(Failure::new(FailureClass::Login, message))
}
