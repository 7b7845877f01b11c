//! Pi and its fork Oh My Pi, driven over their RPC modes. Remarks on their behaviour are about 1.11.0 and 18.2.3.
//!
//! Both get `extension.mjs`, through which Reins judges every tool call and the model asks its questions. This file
//! routes each line to the part that owns its state.

mod calls;
mod dialogs;
mod hashline;
mod launch;
mod options;
mod policy;
mod questions;
mod reply;
mod rows;
mod rpc;
#[cfg(test)]
mod tests;
pub(crate) mod tools;
mod turn;
mod wire;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;
use reins_process::Launch;
use reins_protocol::{ItemKind, ItemStatus, Notice, SessionConfig};
use reins_redact::redact;

pub use self::rows::{omp, pi};
use super::stdio::{Outbox, Translator};
use crate::bridge::Bridge;
use crate::{Command, Key, Report, ThreadSpec};
use wire::{Line, Work};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Dialect {
    Pi,
    Omp,
}

/// A subagent's id, or none for the main agent.
type Agent<'a> = Option<&'a str>;

struct Pi {
    dialect: Dialect,
    project: PathBuf,
    bridge: Option<Bridge>,
    config: SessionConfig,
    thread: options::Thread,
    rpc: rpc::Rpc,
    chunks: wire::Chunks,
    turn: Option<turn::Turn>,
    reply: reply::Reply,
    subagents: HashMap<String, calls::Subagent>,
    calls: Vec<calls::Call>,
    /// By the dialog's id, which is also the request's key.
    dialogs: BTreeMap<Key, dialogs::Waiting>,
    compaction: Option<Key>,
    keys: Keys,
}

/// Messages have no ids, and some providers give every tool call the same one.
#[derive(Default)]
struct Keys(u64);

impl Keys {
    fn new_key(&mut self, kind: &str) -> Key {
        self.0 += 1;
        format!("{kind}{}", self.0)
    }
}

impl Translator for Pi {
    fn start(&mut self, _launch: &mut Launch, out: &mut Outbox) {
        self.handshake(out);
    }

    fn line(&mut self, line: &[u8], out: &mut Outbox) {
        let Some(line) = wire::parse(line) else { return };
        match line {
            Line::Work(work) => self.work(None, work, out),
            Line::OfSubagent { id, work } if self.subagents.contains_key(&id) => self.work(Some(&id), work, out),
            Line::Subagent(lifecycle) => self.subagent(lifecycle),
            Line::RunStarted => self.run_started(out),
            Line::Settled => self.run_ended(out),
            Line::RunEnded { is_terminal: true } if self.dialect == Dialect::Omp => self.run_ended(out),
            Line::Response(response) => self.response(response, out),
            Line::Handled { id } => self.response(rpc::handled(id), out),
            Line::Dialog(dialog) => self.dialog(dialog, out),
            Line::CompactionStarted => self.begin_compaction(out),
            Line::CompactionEnded(compaction) => self.compaction_ended(&compaction, out),
            Line::Spent(entry) => reply::count(&entry, out),
            Line::Output(text) => self.show_output(&text, out),
            Line::Warning(text) => self.notice(Notice::Warning, &text, out),
            Line::Commands(commands) => self.commands_changed(&commands, out),
            Line::Chunk(chunk) => {
                if let Some(whole) = self.chunks.add(&chunk) {
                    self.line(&whole, out);
                }
            }
            Line::OfSubagent { .. } | Line::RunEnded { .. } => {}
        }
    }

    fn command(&mut self, command: Command, out: &mut Outbox) {
        match command {
            Command::Prompt(input) => self.prompt(input, out),
            Command::Steer(input) => self.steer(input, out),
            Command::Cancel => self.cancel(out),
            Command::Answer { key, answer } => self.answer(&key, answer, out),
            Command::Configure(config) => {
                self.config = config;
                self.judge_again(out);
            }
        }
    }

    fn wake(&mut self, out: &mut Outbox) {
        self.ask_if_stopped(out);
    }
}

impl Pi {
    fn new(dialect: Dialect, spec: &ThreadSpec) -> Self {
        Self {
            dialect,
            project: spec.launch.cwd.clone(),
            bridge: spec.bridge.clone(),
            config: spec.config.clone(),
            thread: options::Thread::new(spec),
            rpc: Default::default(),
            chunks: Default::default(),
            turn: None,
            reply: Default::default(),
            subagents: HashMap::new(),
            calls: Vec::new(),
            dialogs: BTreeMap::new(),
            compaction: None,
            keys: Keys::default(),
        }
    }

    fn work(&mut self, agent: Agent, work: Work, out: &mut Outbox) {
        let subagent = agent.and_then(|id| self.subagents.get_mut(id));
        let reply = subagent.map_or(&mut self.reply, |subagent| &mut subagent.reply);
        match work {
            Work::Delta(delta) => reply.delta(&delta, &mut self.keys, out),
            Work::ReplyStarted => reply.retract_broken(out),
            Work::Retrying(reason) => {
                reply.retract_broken(out);
                self.notice(Notice::Retry, &reason, out);
            }
            Work::MessageEnded(message) => {
                reply::count(&message, out);
                if message.role == "assistant" {
                    reply.end(&message, &mut self.keys, out);
                    if agent.is_none() {
                        self.replied(&message, out);
                    }
                }
            }
            Work::ToolStarted(tool) => self.tool_started(agent, &tool, out),
            Work::ToolOutput(tool) => self.tool_output(agent, &tool, out),
            Work::ToolEnded(tool) => self.tool_ended(agent, &tool, out),
        }
    }

    /// What a slash command printed for a terminal.
    fn show_output(&mut self, text: &str, out: &mut Outbox) {
        static COLOURS: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\x1b\[[0-9;:]*[A-Za-z]").expect("the pattern is a constant"));
        let plain = COLOURS.replace_all(text, "");
        let lines: Vec<_> = plain.trim_end().lines().map(|line| format!("    {line}")).collect();
        self.whole_item(ItemKind::Message, &lines.join("\n"), out);
    }

    fn notice(&mut self, notice: Notice, text: &str, out: &mut Outbox) {
        self.whole_item(ItemKind::Notice { notice }, text, out);
    }

    /// Extensions also talk at start-up, when there is no turn to show it in.
    fn whole_item(&mut self, kind: ItemKind, text: &str, out: &mut Outbox) {
        if self.turn.is_some() {
            let key = self.keys.new_key("note");
            out.report(item(&key, &None, kind.clone(), ItemStatus::Running));
            out.report(Report::SetText { key: key.clone(), text: redact(text).into_owned() });
            out.report(item(&key, &None, kind, ItemStatus::Completed));
        }
    }
}

fn item(key: &str, parent: &Option<Key>, kind: ItemKind, status: ItemStatus) -> Report {
    Report::Item { key: key.to_owned(), parent: parent.clone(), kind, status }
}

#[cfg(any(test, feature = "fuzz"))]
pub fn fuzzed(name: &str, spec: &ThreadSpec) -> impl Translator + use<> {
    Pi::new(if name == "pi" { Dialect::Pi } else { Dialect::Omp }, spec)
}
