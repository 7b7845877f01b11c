//! What Reins asks of Claude Code outside the conversation: the handshake, the model, the mode.
//!
//! Claude Code takes its input in order, so nothing here waits for an answer before the prompt is sent.

use std::collections::HashMap;

use reins_protocol::{Model, SessionConfig, SlashCommand};
use serde_json::{Value, json};

use super::launch::{BARE_MODE, permission_mode};
use super::policy::forbids_writing;
use super::{Claude, wire};
use crate::drivers::stdio::Outbox;
use crate::failure::classify;
use crate::{Report, ThreadError};

/// What to do with the answer.
pub enum Asked {
    Handshake,
    Interrupt,
    TaskOutput(String),
    /// A refusal is shown, after these words.
    Setting(&'static str),
    Nothing,
}

#[derive(Default)]
pub struct Control {
    sent: u64,
    waiting: HashMap<String, Asked>,
}

impl Control {
    pub fn ask(&mut self, asked: Asked, request: Value, out: &mut Outbox) {
        self.sent += 1;
        let id = format!("reins{}", self.sent);
        out.send(json!({"type": "control_request", "request_id": id, "request": request}));
        self.waiting.insert(id, asked);
    }

    fn apply(&mut self, failure: &'static str, settings: Value, out: &mut Outbox) {
        self.ask(Asked::Setting(failure), json!({"subtype": "apply_flag_settings", "settings": settings}), out);
    }
}

impl Claude {
    pub(super) fn handshake(&mut self, out: &mut Outbox) {
        let mut request = json!({
            "subtype": "initialize",
            "hooks": {"PreToolUse": [{"hookCallbackIds": ["access"], "onFailure": "block"}]},
            "forwardSubagentText": true,
        });
        // Its messages come on the pipe, so it needs no port, token or file.
        if let Some(bridge) = &self.bridge {
            request["sdkMcpServers"] = json!([bridge.server()]);
        }
        if let Some(instructions) = &self.instructions {
            request["appendSystemPrompt"] = json!(instructions);
        }
        self.control.ask(Asked::Handshake, request, out);
        // Left alone, a model sends brief updates in place of its reasoning.
        let reasoning = json!({"subtype": "set_max_thinking_tokens", "thinking_display": "summarized"});
        self.control.ask(Asked::Nothing, reasoning, out);
        if self.config.effort.is_some() {
            self.send_effort(out);
        }
        if forbids_writing(&self.config) {
            self.send_restriction(out);
        }
        // Reins chose a new thread's id. Whether an old one still exists shows only in the answer.
        if !self.resuming {
            out.report(Report::Opened { thread: self.thread.clone() });
        }
    }

    pub(super) fn response(&mut self, response: wire::Response, out: &mut Outbox) {
        let answer = if response.subtype == "error" { Err(response.error) } else { Ok(response.response) };
        match (self.control.waiting.remove(&response.request_id), answer) {
            (Some(Asked::Handshake), Ok(answer)) => {
                self.opened(serde_json::from_value(answer).unwrap_or_default(), out)
            }
            (Some(Asked::Handshake), Err(error)) => {
                let message = format!("Claude Code refused the handshake: {error}");
                out.error = Some(ThreadError::Failed(classify(None, None, &message)));
            }
            (Some(Asked::Interrupt), Ok(answer)) => {
                for uuid in answer["cancelled"].as_array().into_iter().flatten().filter_map(Value::as_str) {
                    self.lifecycle(uuid, "cancelled", out);
                }
            }
            (Some(Asked::TaskOutput(task)), answer) => {
                self.task_output(&task, answer.ok().and_then(|answer| serde_json::from_value(answer).ok()), out);
            }
            (Some(Asked::Setting(failure)), Err(error)) => self.warn(&format!("{failure}: {error}"), out),
            _ => {}
        }
    }

    fn opened(&mut self, handshake: wire::Handshake, out: &mut Outbox) {
        if std::mem::take(&mut self.resuming) {
            out.report(Report::Opened { thread: self.thread.clone() });
        }
        let model = |model: wire::Model| Model {
            id: model.value,
            name: model.display_name,
            description: model.description,
            efforts: model.supported_effort_levels,
        };
        self.options.models = handshake.models.into_iter().map(model).collect();
        self.options.default_model =
            self.options.models.iter().map(|model| model.id.clone()).find(|id| id == "default");
        self.offer_commands(handshake.commands, out);
    }

    pub(super) fn offer_commands(&mut self, commands: Vec<wire::Command>, out: &mut Outbox) {
        let command = |command: wire::Command| SlashCommand {
            name: command.name,
            description: command.description,
            argument_hint: Some(command.argument_hint).filter(|hint| !hint.is_empty()),
        };
        self.options.commands = commands.into_iter().map(command).collect();
        out.report(Report::Options(self.options.clone()));
    }

    pub(super) fn configure(&mut self, wanted: SessionConfig, out: &mut Outbox) {
        self.adopt(SessionConfig { access: wanted.access, ..self.config.clone() }, out);
        self.wanted = wanted;
        self.judge_again(out);
    }

    /// Called before each prompt.
    pub(super) fn catch_up(&mut self, out: &mut Outbox) {
        let before = self.adopt(self.wanted.clone(), out);
        if self.config.model != before.model {
            let request = json!({"subtype": "set_model", "model": self.config.model});
            self.control.ask(Asked::Setting("The model was not changed"), request, out);
        }
        if self.config.effort != before.effort {
            self.send_effort(out);
        }
        if self.config.plan != before.plan {
            self.send_mode(out);
        }
    }

    /// The model may enter plan mode by itself. It leaves only with the user's approval, in [`Self::set_plan`].
    pub(super) fn mode_changed(&mut self, mode: Option<&str>, out: &mut Outbox) {
        match mode {
            Some("plan") => self.set_plan(true, out),
            Some(mode) if mode != permission_mode(&self.config) => self.send_mode(out),
            _ => {}
        }
    }

    pub(super) fn set_plan(&mut self, plan: bool, out: &mut Outbox) {
        if self.config.plan != plan {
            self.adopt(SessionConfig { plan, ..self.config.clone() }, out);
            self.wanted.plan = plan;
            out.report(Report::PlanMode(plan));
        }
    }

    /// Returns what held before.
    fn adopt(&mut self, config: SessionConfig, out: &mut Outbox) -> SessionConfig {
        let before = std::mem::replace(&mut self.config, config);
        if forbids_writing(&before) != forbids_writing(&self.config) {
            self.send_restriction(out);
        }
        before
    }

    fn send_mode(&mut self, out: &mut Outbox) {
        let request = json!({"subtype": "set_permission_mode", "mode": permission_mode(&self.config)});
        self.control.ask(Asked::Setting("The permission mode was not changed"), request, out);
    }

    fn send_effort(&mut self, out: &mut Outbox) {
        self.control.apply("The effort was not changed", json!({"effortLevel": self.config.effort}), out);
    }

    /// The commands that a skill embeds pass no hook, and the user's settings may ask for bare mode, which has no
    /// hooks at all. `null` gives a setting back to the user's files.
    fn send_restriction(&mut self, out: &mut Outbox) {
        let restricted = forbids_writing(&self.config).then_some(true);
        let settings = json!({"disableSkillShellExecution": restricted, "env": {BARE_MODE: "0"}});
        self.control.apply("The access level may not hold", settings, out);
    }
}
