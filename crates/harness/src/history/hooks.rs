//! What Claude Code and Codex tell a command hook, and how it answers.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use reins_process::Environment;
use reins_protocol::HarnessId;
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;

use super::codex::exit_of;
use super::fields::Fields;
use super::typed::typed;

/// An edit's input holds the whole file.
const MAX_INPUT_BYTES: u64 = 16 << 20;
const ROLLOUT_TAIL_BYTES: u64 = 1 << 20;
const MAX_EXITS: usize = 100;
const EDIT_TOOLS: [&str; 5] = ["Edit", "Write", "MultiEdit", "NotebookEdit", "apply_patch"];

#[derive(Debug, PartialEq)]
pub struct HookCall {
    /// The harness's own id for the conversation.
    pub thread: String,
    pub cwd: PathBuf,
    pub event: HookEvent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum HookEvent {
    /// The model's context is new or was just compacted, so it lacks what a hook gave it before.
    Start,
    Prompt {
        text: String,
    },
    /// With no `failed`, the turn's `Stop` says how it ended.
    Command {
        id: String,
        line: String,
        output: String,
        failed: Option<bool>,
    },
    Edit,
    Stop {
        exits: Vec<(String, i32)>,
    },
}

/// The first JSON value of the stream, which need not be closed after it.
pub fn read_input(stream: impl Read) -> Option<String> {
    let mut values = serde_json::Deserializer::from_reader(stream.take(MAX_INPUT_BYTES)).into_iter::<Box<RawValue>>();
    Some(values.next()?.ok()?.get().to_owned())
}

/// None for what is of no use: a resumed thread, a subagent's doings, another tool, or an unknown event.
pub fn parse(harness: &HarnessId, input: &str, env: &Environment) -> Option<HookCall> {
    let input = Fields::parse(input).filter(|input| !input.has("agent_id"))?;
    // Codex 0.177 reports a command that failed just as one that worked. Only its rollout has the exit code.
    let hides_exits = harness.as_str() == "codex";
    let (arguments, response) = (input.object("tool_input"), input.object("tool_response"));
    let command = |output, failed| {
        let is_over = !(arguments.is("run_in_background") || response.is("interrupted") || input.is("is_interrupt"));
        let (id, line) = (input.text("tool_use_id"), arguments.text("command"));
        (is_over && !response.has("backgroundTaskId")).then_some(HookEvent::Command { id, line, output, failed })
    };
    let event = match (input.word("hook_event_name"), input.word("tool_name")) {
        ("SessionStart", _) if !matches!(input.word("source"), "resume" | "fork") => HookEvent::Start,
        ("UserPromptSubmit", _) => HookEvent::Prompt { text: typed(&[input.text("prompt")]) },
        ("PostToolUse", "Bash") if hides_exits => command(input.text("tool_response"), None)?,
        ("PostToolUse", "Bash") => {
            command(format!("{}\n{}", response.text("stdout"), response.text("stderr")), Some(false))?
        }
        ("PostToolUseFailure", "Bash") => command(input.text("error"), Some(true))?,
        ("PostToolUse", tool) if EDIT_TOOLS.contains(&tool) => HookEvent::Edit,
        ("Stop", _) => {
            let exits = hides_exits.then(|| exits_in(Path::new(&input.text("transcript_path"))));
            HookEvent::Stop { exits: exits.flatten().unwrap_or_default() }
        }
        _ => return None,
    };
    // Claude Code's `cwd` follows its shell, which may have left the project.
    let project = env.get("CLAUDE_PROJECT_DIR").filter(|_| harness.as_str() == "claude").map(PathBuf::from);
    let cwd = project.into_iter().chain([PathBuf::from(input.text("cwd"))]).find(|path| path.is_absolute())?;
    Some(HookCall { thread: input.text("session_id"), cwd, event })
}

/// The answer to [`HookEvent::Start`] that puts this text into the model's context.
pub fn context_answer(text: &str) -> String {
    json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}}).to_string()
}

/// Of the commands of the rollout's last turn, by call.
fn exits_in(rollout: &Path) -> Option<Vec<(String, i32)>> {
    let length = rollout.metadata().ok().filter(|file| file.is_file())?.len();
    let (mut file, mut tail) = (File::open(rollout).ok()?, Vec::new());
    file.seek(SeekFrom::Start(length.saturating_sub(ROLLOUT_TAIL_BYTES))).ok()?;
    file.take(ROLLOUT_TAIL_BYTES).read_to_end(&mut tail).ok()?;
    let tail = String::from_utf8_lossy(&tail);
    let records = tail.lines().rev().filter_map(Fields::parse).map(|record| record.object("payload"));
    let of_turn = records.take_while(|payload| payload.word("type") != "task_started");
    let mut exits: Vec<_> = of_turn.filter_map(|payload| exit_of(&payload)).take(2 * MAX_EXITS).collect();
    // A command's end may be there twice: as an item, and as what the model was told.
    exits.dedup();
    Some(exits)
}
