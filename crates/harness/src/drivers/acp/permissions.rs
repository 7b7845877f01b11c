//! Approvals, and with them the access levels: the agent asks, and Reins judges.

use std::mem::{replace, take};

use reins_protocol::{Access, Answer, RequestKind, ToolAction};
use serde_json::{Value, json};

use super::updates::Shown;
use super::{Acp, wire};
use crate::Report;
use crate::drivers::access::{self, Verdict};
use crate::drivers::jsonrpc::reply;
use crate::drivers::stdio::Outbox;

pub struct Pending {
    id: Value,
    tool_id: String,
    options: Vec<wire::PermissionOption>,
}

impl Pending {
    /// Ids differ from agent to agent, so an option is found by its kind.
    fn option(&self, kind: &str) -> Option<&str> {
        self.options.iter().find(|option| option.kind == kind).map(|option| option.option_id.as_str())
    }

    fn reply(&self, option: Option<&str>) -> Value {
        let outcome =
            option.map_or(json!({"outcome": "cancelled"}), |id| json!({"outcome": "selected", "optionId": id}));
        reply(&self.id, json!({"outcome": outcome}))
    }

    /// `allow_always` can leave a wide rule in the agent's settings, so it serves only where nothing else is offered.
    fn allow(&self) -> Value {
        self.reply(self.option("allow_once").or(self.option("allow_always")))
    }
}

impl Acp {
    pub(super) fn permission(&mut self, id: Value, request: wire::Permission, out: &mut Outbox) {
        let pending = Pending { id, tool_id: request.tool_call.tool_call_id.clone(), options: request.options };
        if self.thread.is_none() || self.turn.as_ref().is_some_and(|turn| turn.interrupted) {
            return out.send(pending.reply(None));
        }
        self.tool_update(request.tool_call, out);
        let Some(shown) = self.timeline.tool(&pending.tool_id) else { return out.send(pending.reply(None)) };
        match self.verdict(shown) {
            Verdict::Allow => out.send(pending.allow()),
            Verdict::Refuse(why) => {
                if let Some(turn) = &mut self.turn
                    && !replace(&mut turn.level_explained, true)
                {
                    turn.follow_with(why);
                }
                self.refuse(&pending, out);
            }
            Verdict::Ask => {
                let (item, call) = (Some(shown.key.clone()), shown.call.clone());
                let kind = RequestKind::Approval { scope: Some(access::exact_scope(&call)), call, reason: None };
                let key = self.new_key("request");
                self.requests.insert(key.clone(), pending);
                out.report(Report::Request { key, item, kind });
            }
        }
    }

    fn verdict(&self, Shown { tool, call, .. }: &Shown) -> Verdict {
        if let Some(verdict) = self.profile.verdict(tool, &self.config, &self.project) {
            return verdict;
        }
        // A read's target may be a title or a list, and either would pass for a path in the project.
        let is_inside = |path: &String| access::within(&self.project, path).is_some();
        if call.action == ToolAction::Read && self.config.access != Access::Full {
            return if !tool.paths.is_empty() && tool.paths.iter().all(is_inside) {
                Verdict::Allow
            } else {
                Verdict::Ask
            };
        }
        access::judge(&self.config, &self.project, call)
    }

    pub(super) fn answer(&mut self, key: &str, answer: Answer, out: &mut Outbox) {
        let Some(pending) = self.requests.remove(key) else { return };
        match answer {
            Answer::Allow | Answer::AllowSession => out.send(pending.allow()),
            Answer::Refuse { reason: Some(why) } if !why.trim().is_empty() => {
                if let (Some(turn), Some(shown)) = (&mut self.turn, self.timeline.tool(&pending.tool_id)) {
                    turn.follow_with(&format!("I refused the tool call \"{}\": {why}", shown.tool.title));
                }
                self.refuse(&pending, out);
                // Otherwise the model carries on its own way, and hears the reason only when it has finished.
                if self.profile.survives_cancel() && self.requests.is_empty() {
                    self.interrupt(out);
                }
            }
            Answer::Refuse { .. } | Answer::Reply { .. } => self.refuse(&pending, out),
        }
    }

    fn refuse(&mut self, pending: &Pending, out: &mut Outbox) {
        out.send(pending.reply(pending.option("reject_once")));
        self.timeline.refuse_tool(&pending.tool_id, out);
    }

    /// Some agents do not end a cancelled prompt until its requests are answered.
    pub(super) fn drop_requests(&mut self, out: &mut Outbox) {
        out.sent.extend(take(&mut self.requests).into_values().map(|pending| pending.reply(None)));
    }
}
