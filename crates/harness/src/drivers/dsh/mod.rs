//! DeepSeek Harness: over ACP where the installed version has it, and over its [`web`] protocol before that.
//!
//! Either way it asks about little, so a plugin of ours brings every tool call to Reins.

mod events;
mod requests;
#[cfg(test)]
mod tests;
mod turn;
mod web;
mod wire;

use std::ffi::OsString;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use reins_process::Launch;
use reins_protocol::{Access, BridgeRoute, Capabilities, InstructionRoute, Proof};
use serde_json::{Value, json};

use super::acp;
use super::guard::{Kind, Plugin, Toolset};
use super::server::ServerDriver;
use super::stdio::unknown;
use crate::catalog::{Harness, Vendor};
use crate::{Driver, Link, ThreadError, ThreadSpec};

const FIRST_WITH_ACP: [u64; 3] = [0, 1, 2];
const VERSION_PATIENCE: Duration = Duration::from_secs(30);
const PERMISSION_MODE: &str = "DSH_PERMISSION_MODE";

pub const TOOLS: Toolset = Toolset {
    kinds: &[
        (Kind::Shell, "bash"),
        (Kind::PowerShell, "pwsh"),
        (Kind::Read, "read read_image"),
        (Kind::Search, "glob grep"),
        (Kind::Fetch, "web_fetch web_search"),
        (Kind::Write, "write"),
        (Kind::Edit, "edit"),
        (Kind::Subagent, "subagent subagent_fork"),
        (Kind::Question, "ask_user_question"),
        (Kind::Checklist, "todo_write"),
        (Kind::Harmless, "skill get_goal create_goal update_goal job_list job_output job_kill exit_plan_mode"),
        (Kind::Harmless, "list_agents send_message interrupt_agent report"),
    ],
    path: "file_path",
    old_text: "old_string",
    new_text: "new_string",
    guards_reading: false,
};

pub fn harness() -> Harness {
    Harness {
        id: "dsh".into(),
        name: "DeepSeek Harness".to_owned(),
        program: "dsh".to_owned(),
        args: Vec::new(),
        capabilities: Capabilities {
            access: Access::ALL.to_vec(),
            bridge: BridgeRoute::Mcp,
            instructions: InstructionRoute::SystemPrompt,
            // Whatever the timeout, Node's HTTP client gives up after five minutes.
            tool_wait: Some(240),
            hazard: None,
            images: true,
            steer: true,
            plan_mode: true,
            questions: true,
            subagents: true,
            live_output: false,
            compaction: true,
            resume: true,
            rewind: false,
            tokens: true,
            cost: false,
        },
        vendor: Some(Vendor {
            install: Some("npm install -g @deepseek-ai/dsh"),
            update: Some("npm install -g @deepseek-ai/dsh@latest"),
            // The key is entered on its page.
            login: "dsh web",
            homepage: "https://github.com/deepseek-ai/deepseek-harness",
            proof: Proof::Real { version: "0.1.0-rc.8".to_owned() },
            home_variable: None,
            interactive: None,
        }),
        driver: Arc::new(ByVersion),
    }
}

struct ByVersion;

impl Driver for ByVersion {
    fn run(&self, spec: ThreadSpec, link: Link) -> BoxFuture<'static, Result<(), ThreadError>> {
        Box::pin(run(spec, link))
    }
}

async fn run(mut spec: ThreadSpec, mut link: Link) -> Result<(), ThreadError> {
    let cannot_start = |error| unknown(format!("The harness could not start: {error}"));
    let asking = Launch { args: vec!["--version".into()], ..spec.launch.clone() };
    let version = tokio::select! {
        version = asking.output(VERSION_PATIENCE) => version.map_err(cannot_start)?,
        _ = &mut link.kill => return Ok(()),
    };
    if !has_acp(&version) {
        return ServerDriver(web::Web::new).run(spec, link).await;
    }
    let _plugin = prepare_acp(&mut spec).map_err(cannot_start)?;
    acp::profiles::dsh::driver().run(spec, link).await
}

/// A version that cannot be read is taken for a new one.
fn has_acp(version: &str) -> bool {
    let numbers = version.split(|character: char| !character.is_ascii_digit()).filter_map(|part| part.parse().ok());
    let numbers: Vec<u64> = numbers.take(3).collect();
    numbers.len() < 3 || numbers[..] >= FIRST_WITH_ACP[..]
}

fn prepare_acp(spec: &mut ThreadSpec) -> io::Result<Plugin> {
    let (steer, questions, subagents, compaction, tokens) = Default::default();
    spec.capabilities = Capabilities { steer, questions, subagents, compaction, tokens, ..spec.capabilities.clone() };
    prepare(&mut spec.launch, "acp", json!({}), &[json!({"id": "acp", "inject": ["acpAppStartup", "reinsGuard"]})])?
        .instruct(spec.instructions.as_deref())
}

/// Boots `profile` with the plugin and `changes` laid over the user's own settings, for this process only.
fn prepare(launch: &mut Launch, profile: &str, plugin_config: Value, changes: &[Value]) -> io::Result<Plugin> {
    let plugin = Plugin::write(include_str!("plugin.mjs"))?;
    let mut patch = vec![json!({"insert": [{"id": "reins-guard", "name": plugin.url()?, "config": plugin_config}]})];
    patch.extend_from_slice(changes);
    // JSON is YAML too.
    let file = plugin.folder().join("patch.yml");
    std::fs::write(&file, Value::from(patch).to_string())?;
    // The launcher's own flags end at the first that it does not know.
    let flags = ["--profile".into(), profile.into(), "--patch".into(), OsString::from(file)];
    launch.args = flags.into_iter().chain(launch.args.drain(..)).collect();
    // As with the other harnesses, a call that is allowed runs as the user.
    if launch.env.get(PERMISSION_MODE).is_none() {
        launch.env = launch.env.clone().with(PERMISSION_MODE, "danger-full-access");
    }
    Ok(plugin)
}

#[cfg(any(test, feature = "fuzz"))]
pub fn fuzzed(spec: &ThreadSpec) -> impl super::server::Translator + use<> {
    web::Web::new(spec)
}
