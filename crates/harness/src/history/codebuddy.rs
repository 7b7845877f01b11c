//! CodeBuddy's `projects/FOLDER/THREAD.jsonl`: laid out as Claude Code's and with its tools, in records of its own.
//!
//! Written from published descriptions. It has not met the real program's files.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use reins_protocol::{ItemKind, SkipReason, Timestamp, Usage};
use serde_json::Value;

use super::draft::{Draft, MAX_DEPTH};
use super::fields::Fields;
use super::tree::{Role, Tree};
use super::typed::typed;
use super::{Halt, Listed, Sink, Source, folders};
use crate::drivers::claude::tools;

/// The type and field of each kind of title, best first.
const TITLES: [(&str, &str); 3] = [("custom-title", "customTitle"), ("ai-title", "aiTitle"), ("topic", "topic")];

pub struct CodeBuddy(pub PathBuf);

impl Source for CodeBuddy {
    fn folder(&self) -> Option<String> {
        Some(self.0.to_string_lossy().into_owned())
    }

    fn list(&mut self) -> Result<Vec<Listed>, String> {
        folders::list(&self.0, 1)
    }

    fn read(&mut self, listed: &Listed, sink: &mut dyn Sink) -> Result<(), Halt> {
        let path = Path::new(&listed.place);
        read(path, &mut Subagents { folder: folders::subagents_of(path), read: HashSet::new() }, 0, sink)
    }
}

struct Subagents {
    folder: PathBuf,
    /// They may name each other, perhaps in a circle.
    read: HashSet<PathBuf>,
}

fn read(path: &Path, subagents: &mut Subagents, depth: u32, sink: &mut dyn Sink) -> Result<(), Halt> {
    let (mut opening, mut titles) = (None, <[String; 3]>::default());
    let tree = Tree::read(path, sink, &mut |tree, record, sink| {
        let kind = record.word("type");
        if let Some(rank) = TITLES.iter().position(|(known, _)| *known == kind) {
            let title = record.text(TITLES[rank].1);
            if !["", "(No content)", "/compact"].contains(&title.trim()) {
                titles[rank] = title;
            }
            return;
        }
        if opening.is_none() && record.has("cwd") {
            opening = Some((record.text("cwd"), record.time("timestamp")));
        }
        let role = match kind {
            "message" | "reasoning" => Role::Said,
            "function_call" | "function_call_result" => Role::Answer,
            "resend-fork-notice" => {
                tree.rewind_to(record.word("parentId"));
                Role::Link
            }
            "summary" | "file-history-snapshot" => Role::Link,
            _ => {
                sink.skip(SkipReason::UnknownRecord, kind);
                Role::Link
            }
        };
        let parents = ["parentId", "logicalParentId"].map(|name| record.word(name));
        // The parts of one reply may share its id, and each must still be read.
        let parent = parents.into_iter().find(|id| !id.is_empty());
        tree.add_part(record.word("id"), parent, role);
    })?;
    let (cwd, at) = opening.unwrap_or_default();
    sink.open(&cwd, at)?;
    if let Some(title) = titles.iter().find(|title| !title.is_empty()) {
        sink.title(title);
    }
    let draft = Draft::new(sink, &path.file_name().unwrap_or_default().to_string_lossy());
    let mut reader = Reader { draft, subagents, depth, early: HashMap::new(), seen: HashSet::new() };
    let mut branch = tree.into_branch(path)?;
    while branch.advance(reader.draft.sink)? {
        reader.take(&branch.lines.text())?;
    }
    reader.draft.finish()
}

struct Reader<'r, 's> {
    draft: Draft<'s>,
    subagents: &'r mut Subagents,
    depth: u32,
    /// The lines of results that came before their calls.
    early: HashMap<String, String>,
    /// The replies whose usage has been counted.
    seen: HashSet<String>,
}

impl Reader<'_, '_> {
    fn take(&mut self, line: &str) -> Result<(), Halt> {
        let record = Fields::parse(line).unwrap_or_default();
        let (data, at, call) = (record.object("providerData"), record.time("timestamp"), record.word("callId"));
        match (record.word("type"), record.word("role")) {
            ("message", _) if data.is("isCompactInternal") => {
                let last = self.draft.turn.items.last();
                if !last.is_some_and(|item| matches!(item.kind, ItemKind::Notice { .. })) {
                    self.draft.compaction(at);
                }
            }
            ("message", "user") => {
                let text = typed(&record.texts("content"));
                if !text.is_empty() && !data.is("isMeta") {
                    self.early.clear();
                    self.draft.begin(format!("{}@{at}", record.word("id")), at)?;
                    self.draft.prompt(text, at);
                }
            }
            ("message", "assistant") => self.draft.say(ItemKind::Message, record.joined("content"), at)?,
            ("reasoning", _) => self.draft.say(ItemKind::Reasoning, record.joined("rawContent"), at)?,
            ("function_call", _) => {
                self.call(&record, at)?;
                if let Some(result) = self.early.remove(call) {
                    self.take(&result)?;
                }
            }
            ("function_call_result", _) if self.draft.open_call(call).is_none() => {
                self.early.insert(call.to_owned(), line.to_owned());
            }
            ("function_call_result", _) => self.result(&record, &data.object("toolResult"), at)?,
            _ => {}
        }
        let reply = [data.word("messageId"), record.word("id")].into_iter().find(|id| !id.is_empty());
        if data.has("rawUsage") && reply.is_none_or(|id| self.seen.insert(id.to_owned())) {
            let model = data.get("requestModelName").unwrap_or_else(|| data.text("model"));
            self.draft.spend(&model, usage(&data.object("rawUsage")));
        }
        Ok(())
    }

    fn call(&mut self, record: &Fields, at: Timestamp) -> Result<(), Halt> {
        let arguments: Value = serde_json::from_str(&record.text("arguments")).unwrap_or_default();
        let (name, input) = match record.word("name") {
            "DeferExecuteTool" => (tools::text(&arguments["toolName"]), &arguments["params"]),
            name => (name, &arguments),
        };
        match name {
            "TodoWrite" => self.draft.checklist(input.get("newTodos").unwrap_or(&input["todos"]), "content", at),
            _ if tools::is_hidden(name) => {}
            _ => self.draft.call(record.word("callId"), tools::describe(name, input), at)?,
        }
        Ok(())
    }

    fn result(&mut self, record: &Fields, details: &Fields, at: Timestamp) -> Result<(), Halt> {
        let failed = details.has("error") || !["", "completed"].contains(&record.word("status"));
        let place = self.draft.result(record.word("callId"), record.joined("output"), failed, at);
        let agent = details.object("subAgent").word("sessionId");
        let is_named = !agent.is_empty() && self.depth < MAX_DEPTH;
        match (place, is_named.then(|| folders::subagent_file(&self.subagents.folder, agent)).flatten()) {
            (Some(place), Some(file)) if self.subagents.read.insert(file.clone()) => {
                self.draft.nest(place, &mut |sink| read(&file, self.subagents, self.depth + 1, sink))
            }
            _ => Ok(()),
        }
    }
}

fn usage(used: &Fields) -> Usage {
    Usage {
        input_tokens: used.count("prompt_tokens"),
        cached_tokens: used.object("prompt_tokens_details").count("cached_tokens"),
        output_tokens: used.count("completion_tokens"),
        ..Usage::default()
    }
}
