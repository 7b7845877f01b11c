//! The dialogs that extensions open. Ours opens one for every tool call, and one for the model's questions.

use std::mem::take;

use reins_protocol::{Answer, ItemStatus, Notice, Question, RequestKind, ToolCall};
use serde::Deserialize;
use serde_json::{Value, json};

use super::wire::Dialog;
use super::{Pi, policy, questions, tools};
use crate::drivers::access::Verdict;
use crate::drivers::stdio::{Later, Outbox};
use crate::{Key, Report};

/// The one answer on which the extension lets a call run. Any other is the reason that the model is given.
const ALLOW: &str = "allow";
const NOT_ALLOWED: &str = "The user did not allow this.";
const NOT_ANSWERED: &str = "The user chose not to answer.";

pub enum Waiting {
    Approval(Box<Approval>),
    Questions(Vec<Question>),
    /// One of the user's own extensions asks.
    Foreign(Box<Dialog>),
}

pub struct Approval {
    item: Key,
    tool: ToolCall,
    input: Value,
    is_device: bool,
}

/// What our extension puts in a dialog's title, after `reins:KIND `.
#[derive(Deserialize)]
struct Body {
    id: String,
    #[serde(default)]
    name: String,
    input: Value,
    /// Its session file.
    subagent: Option<String>,
}

impl Pi {
    pub(super) fn dialog(&mut self, dialog: Dialog, out: &mut Outbox) {
        match dialog.method.as_str() {
            "notify" => match (dialog.notify_type.as_deref(), &dialog.message) {
                (Some("warning" | "error"), Some(message)) => self.notice(Notice::Warning, message, out),
                (_, Some(message)) if self.runs_a_command() => self.show_output(message, out),
                _ => {}
            },
            "cancel" => {
                if let Some((key, _)) = self.dialogs.remove_entry(&dialog.target_id) {
                    out.report(Report::Withdraw { key });
                }
            }
            "setStatus" if dialog.status_key == "reins:point" && self.thread.options.capabilities.rewind => {
                out.reports.extend(dialog.status_text.map(Report::Point));
            }
            // These draw in a terminal, and take no reply.
            "setStatus" | "setWidget" | "setTitle" | "set_editor_text" => {}
            // Until the thread is open, no answer can come.
            "select" | "confirm" | "input" | "editor" if self.thread.id.is_some() && !self.is_cancelled() => {
                self.open_dialog(dialog, out);
            }
            _ => dismiss(&dialog.id, out),
        }
    }

    fn open_dialog(&mut self, dialog: Dialog, out: &mut Outbox) {
        let id = dialog.id.clone();
        let Some((kind, body)) = dialog.title.strip_prefix("reins:").and_then(|rest| rest.split_once(' ')) else {
            let kind = RequestKind::Questions { questions: vec![questions::of_extension(&dialog)] };
            return self.ask(id, None, kind, Waiting::Foreign(Box::new(dialog)), out);
        };
        match (kind, serde_json::from_str::<Body>(body)) {
            ("call", Ok(body)) => self.approve(id, body, out),
            ("bridge", Ok(body)) => {
                let Some(bridge) = &self.bridge else { return dismiss(&id, out) };
                let call = bridge.result(&body.name, body.input);
                out.later.push(Later::new(async move {
                    json!({"type": "extension_ui_response", "id": id, "value": call.await.to_string()})
                }));
            }
            ("ask", Ok(body)) => {
                let questions = questions::of_model(&body.input);
                let item = self.calls.iter().rfind(|call| call.id == body.id).map(|call| call.key.clone());
                let kind = RequestKind::Questions { questions: questions.clone() };
                self.ask(id, item, kind, Waiting::Questions(questions), out);
            }
            _ => respond(&id, "value", "Reins could not read the arguments of this call.".into(), out),
        }
    }

    fn ask(&mut self, key: Key, item: Option<Key>, kind: RequestKind, waiting: Waiting, out: &mut Outbox) {
        out.report(Report::Request { key: key.clone(), item, kind });
        self.dialogs.insert(key, waiting);
    }

    fn approve(&mut self, id: Key, body: Body, out: &mut Outbox) {
        let mut subagents = self.subagents.iter().filter(|_| body.subagent.is_some());
        let agent = subagents.find(|(_, known)| known.session_file == body.subagent).map(|(id, _)| id.clone());
        if let Some(place) = self.find_call(agent.as_deref(), &body.id)
            && take(&mut self.calls[place].clears_inner_call)
            && self.calls[place].tool.name.trim_start_matches("xd://") == body.name
        {
            return respond(&id, "value", ALLOW.into(), out);
        }

        let mut tool = tools::describe(self.dialect, &body.name, &body.input);
        tools::preview_write(&self.project, &mut tool, &body.input);
        let is_device = tools::device(self.dialect, &body.name, &body.input).is_some();
        let call = self.open_call(agent.as_deref(), &body.id, tool.clone());
        call.report(ItemStatus::Running, out);
        let approval = Approval { item: call.key.clone(), tool, input: body.input, is_device };
        if !self.settle_by_level(&id, &approval, out) {
            let scope = policy::scope(&approval.tool);
            let kind = RequestKind::Approval { call: approval.tool.clone(), reason: None, scope, rules: Vec::new() };
            self.ask(id, Some(approval.item.clone()), kind, Waiting::Approval(Box::new(approval)), out);
        }
    }

    /// Answers for the user, and says so, if the access level decides.
    fn settle_by_level(&mut self, id: &str, approval: &Approval, out: &mut Outbox) -> bool {
        let verdict = match self.bridge.as_ref().and_then(|bridge| bridge.tool_named(&approval.tool.name)) {
            Some(_) => Verdict::Allow,
            None => policy::judge(self.dialect, &self.config, &self.project, &approval.tool, &approval.input),
        };
        match verdict {
            Verdict::Allow => self.decide(id, approval, Ok(()), out),
            Verdict::Refuse(reason) => self.decide(id, approval, Err(reason.to_owned()), out),
            Verdict::Ask => return false,
        }
        true
    }

    fn decide(&mut self, id: &str, approval: &Approval, decision: Result<(), String>, out: &mut Outbox) {
        if let Some(call) = self.calls.iter_mut().find(|call| call.key == approval.item) {
            call.is_refused = decision.is_err();
            call.clears_inner_call = approval.is_device && decision.is_ok();
        }
        respond(id, "value", decision.err().unwrap_or_else(|| ALLOW.to_owned()).into(), out);
    }

    /// A new access level also holds for what is already waiting.
    pub(super) fn judge_again(&mut self, out: &mut Outbox) {
        for (key, waiting) in take(&mut self.dialogs) {
            if matches!(&waiting, Waiting::Approval(approval) if self.settle_by_level(&key, approval, out)) {
                out.report(Report::Withdraw { key });
            } else {
                self.dialogs.insert(key, waiting);
            }
        }
    }

    pub(super) fn answer(&mut self, key: &str, answer: Answer, out: &mut Outbox) {
        let Some(waiting) = self.dialogs.remove(key) else { return };
        match (waiting, answer) {
            (Waiting::Approval(approval), Answer::Allow | Answer::AllowSession | Answer::AllowAlways { .. }) => {
                self.decide(key, &approval, Ok(()), out);
            }
            (Waiting::Approval(approval), answer) => {
                self.decide(key, &approval, Err(refusal(NOT_ALLOWED, answer)), out)
            }
            (Waiting::Questions(asked), Answer::Reply { answers }) => {
                respond(key, "value", questions::tell_model(&asked, &answers).into(), out);
            }
            (Waiting::Questions(_), answer) => respond(key, "value", refusal(NOT_ANSWERED, answer).into(), out),
            (Waiting::Foreign(dialog), answer) => match questions::tell_extension(&dialog, &answer) {
                Some((field, value)) => respond(key, field, value, out),
                None => dismiss(key, out),
            },
        }
    }

    /// Pi drops a dialog on an abort without a word, and Oh My Pi's abort can wait for one.
    pub(super) fn dismiss_dialogs(&mut self, out: &mut Outbox) {
        take(&mut self.dialogs).keys().for_each(|id| dismiss(id, out));
    }
}

fn refusal(what: &str, answer: Answer) -> String {
    match answer {
        Answer::Refuse { reason: Some(reason) } if !reason.trim().is_empty() => format!("{what} They said: {reason}"),
        _ => what.to_owned(),
    }
}

fn respond(id: &str, field: &str, value: Value, out: &mut Outbox) {
    out.send(json!({"type": "extension_ui_response", "id": id, field: value}));
}

fn dismiss(id: &str, out: &mut Outbox) {
    respond(id, "cancelled", true.into(), out);
}
