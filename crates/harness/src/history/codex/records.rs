//! A rollout tells most things twice: as `response_item`s, which the model is sent, and as events, which the user was
//! shown. Prompts are taken only from events, so nothing that Codex adds for the model can pass for one.

use reins_protocol::{ItemKind, SkipReason, Timestamp, TurnStatus, Usage};
use serde_json::Value;

use super::{Codex, calls};
use crate::history::draft::{Draft, MAX_DEPTH};
use crate::history::fields::Fields;
use crate::history::typed::typed;
use crate::history::{Halt, Sink};

/// A fork in the older format writes its copies at once, with new times. No real turn ends this soon after.
const COPYING_MS: Timestamp = 500;

pub struct Reader<'c, 's> {
    pub draft: Draft<'s>,
    pub depth: u32,
    codex: &'c Codex,
    thread: &'c str,
    /// The file has an event for each item. In the older format only the model's view has them all.
    has_items: bool,
    /// The file is another thread's.
    is_base: bool,
    copied_until: Timestamp,
    /// A turn has been announced, and has not ended.
    in_task: bool,
    prompts: u32,
    model: String,
    /// The running total, as it was last given. It is repeated with each change of the rate limits.
    total: String,
}

impl<'c, 's> Reader<'c, 's> {
    pub fn new(codex: &'c Codex, thread: &'c str, depth: u32, sink: &'s mut dyn Sink) -> Self {
        Self {
            draft: Draft::new(sink, thread),
            depth,
            codex,
            thread,
            has_items: false,
            is_base: false,
            copied_until: Timestamp::MIN,
            in_task: false,
            prompts: 0,
            model: String::new(),
            total: String::new(),
        }
    }

    /// Takes the header of the file whose records come next, and says whether it is in the newer format.
    pub fn enter(&mut self, meta: &Fields, at: Timestamp) -> bool {
        self.has_items = meta.word("history_mode") == "paginated";
        self.is_base = meta.word("id") != self.thread;
        if !self.has_items && meta.has("forked_from_id") {
            self.copied_until = at.saturating_add(COPYING_MS);
        }
        self.has_items
    }

    pub fn finish(self) -> Result<(), Halt> {
        self.draft.finish()
    }

    pub fn take(&mut self, record: &Fields) -> Result<(), Halt> {
        let (payload, at) = (|| record.object("payload"), record.time("timestamp"));
        match record.word("type") {
            "event_msg" => self.event(&payload(), at)?,
            "response_item" => self.response(&payload(), at)?,
            "turn_context" => self.model = payload().text("model"),
            "compacted" => self.draft.compaction(at),
            "world_state" | "token_usage_record" => {}
            kind => self.draft.sink.skip(SkipReason::UnknownRecord, kind),
        }
        Ok(())
    }

    fn begin(&mut self, id: &str, at: Timestamp) -> Result<(), Halt> {
        self.prompts += 1;
        // Some versions number their turns from 0 in each process.
        let key = if id.len() > 16 { id.to_owned() } else { format!("{}#{}@{at}", self.thread, self.prompts) };
        self.draft.begin(key, at)?;
        self.draft.turn.copied = self.is_base;
        Ok(())
    }

    fn event(&mut self, event: &Fields, at: Timestamp) -> Result<(), Halt> {
        match event.word("type") {
            "task_started" => {
                if self.in_task {
                    self.draft.turn.status = TurnStatus::Cancelled;
                }
                self.in_task = true;
                self.begin(event.word("turn_id"), at)?;
            }
            "task_complete" => {
                self.in_task = false;
                self.draft.turn.point = event.get("turn_id").filter(|_| self.has_items);
                if event.has("error") {
                    self.draft.fail(None, &event.object("error").text("message"));
                }
            }
            "turn_aborted" => (self.in_task, self.draft.turn.status) = (false, TurnStatus::Cancelled),
            "user_message" if !self.has_items => {
                if !self.in_task {
                    self.begin("", at)?;
                }
                self.draft.prompt(typed(&event.texts("message")), at);
            }
            "token_count" => self.count(&event.object("info"), at),
            "item_completed" if self.has_items => {
                let started = event.get("started_at_ms").unwrap_or(at);
                self.item(&event.object("item"), started, at)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn count(&mut self, info: &Fields, at: Timestamp) {
        let Some(total) = info.raw("total_token_usage").filter(|total| *total != self.total) else { return };
        total.clone_into(&mut self.total);
        self.draft.turn.copied = self.is_base || at < self.copied_until;
        if self.draft.turn.copied {
            return;
        }
        let last = info.object("last_token_usage");
        let [input_tokens, cached_tokens, output_tokens] =
            ["input_tokens", "cached_input_tokens", "output_tokens"].map(|name| last.count(name));
        self.draft.spend(&self.model, Usage { input_tokens, cached_tokens, output_tokens, ..Usage::default() });
    }

    fn item(&mut self, item: &Fields, started: Timestamp, at: Timestamp) -> Result<(), Halt> {
        let id = item.word("id");
        match item.word("type") {
            "UserMessage" => self.draft.prompt(typed(&item.texts("content")), at),
            "AgentMessage" => self.draft.say(ItemKind::Message, item.joined("content"), at)?,
            "Reasoning" => {
                let parts: Vec<String> = item.get("summary_text").unwrap_or_default();
                self.draft.say(ItemKind::Reasoning, parts.join("\n\n"), at)?;
            }
            "Plan" => self.draft.say(ItemKind::Plan { steps: Vec::new() }, item.text("text"), at)?,
            _ => {
                let Some((call, output)) = calls::of_item(item) else { return Ok(()) };
                match self.draft.open_call(id) {
                    Some(open) => *open = call,
                    None => self.draft.call(id, call, started)?,
                }
                let place = self.draft.result(id, output, ["failed", "declined"].contains(&item.word("status")), at);
                let children: Vec<String> = item.get("receiver_thread_ids").unwrap_or_default();
                for child in children.into_iter().chain(item.get("agent_thread_id")) {
                    self.nest(place, child)?;
                }
            }
        }
        Ok(())
    }

    fn response(&mut self, item: &Fields, at: Timestamp) -> Result<(), Halt> {
        let (kind, id, name) = (item.word("type"), item.word("call_id"), item.word("name"));
        let arguments = || serde_json::from_str::<Value>(&item.text("arguments")).unwrap_or_default();
        match kind {
            "function_call" if name == "update_plan" => self.draft.checklist(&arguments()["plan"], "step", at),
            // Even where there are items, since a command that is cut off has none.
            "function_call" if !self.has_items || name == "exec_command" => {
                self.draft.call(id, calls::of_function(name, &arguments()), at)?;
            }
            _ if self.has_items => {}
            "message" if item.word("role") == "assistant" => {
                self.draft.say(ItemKind::Message, item.joined("content"), at)?;
            }
            "reasoning" => self.draft.say(ItemKind::Reasoning, item.joined("summary"), at)?,
            "local_shell_call" => self.draft.call(id, calls::of_function("shell", &item.value("action")), at)?,
            "custom_tool_call" => self.draft.call(id, calls::of_free_form(name, item.text("input")), at)?,
            "function_call_output" | "custom_tool_call_output" => {
                let Some(call) = self.draft.open_call(id) else { return Ok(()) };
                let (output, exit_code) = calls::outcome(item.joined("output"));
                call.exit_code = exit_code.filter(|_| call.changes.is_empty());
                let child = (call.name == "spawn_agent").then(|| Fields::parse(&output)?.get("agent_id")).flatten();
                let place = self.draft.result(id, output, exit_code.is_some_and(|code| code != 0), at);
                child.map_or(Ok(()), |child| self.nest(place, child))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn nest(&mut self, place: Option<usize>, child: String) -> Result<(), Halt> {
        let (codex, depth) = (self.codex, self.depth + 1);
        match (place, codex.rollouts.get(&child)) {
            (Some(place), Some(path)) if depth <= MAX_DEPTH => {
                self.draft.nest(place, &mut |sink| codex.read_thread(&child, path, depth, sink))
            }
            _ => Ok(()),
        }
    }
}
