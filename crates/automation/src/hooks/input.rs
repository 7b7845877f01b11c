//! What a hook reads on stdin. It is a promise to the user's scripts, so it is spelt out here and not derived from
//! our own types: fields may be added, and any other change needs a new `VERSION`.

use reins_protocol::*;
use reins_session::Moment;
use serde_json::{Value, json};

const VERSION: u32 = 1;

/// Something that hooks may run for.
pub struct Occasion {
    pub event: HookEvent,
    /// The fields of its own.
    pub fields: Value,
    /// Its kind and name, if it is about a tool.
    pub tool: Option<[String; 2]>,
    /// The harness that it is about, beside the session's.
    pub receiver: Option<HarnessId>,
    /// What a guard would refuse, in words. With none, nothing can be.
    pub subject: Option<&'static str>,
}

impl Occasion {
    fn new(event: HookEvent, subject: Option<&'static str>, fields: Value) -> Self {
        Self { event, fields, tool: None, receiver: None, subject }
    }

    pub fn session_start() -> Self {
        Self::new(HookEvent::SessionStart, None, json!({}))
    }

    /// In the order in which they are judged.
    pub fn of(moment: &Moment) -> Vec<Self> {
        let prompt = |text: &str, steer| {
            Self::new(HookEvent::Prompt, Some("the prompt"), json!({ "prompt": text, "steer": steer }))
        };
        match moment {
            Moment::Prompt { text, steer } => vec![prompt(text, *steer)],
            Moment::Handoff { to, mode, prompt: text } => {
                let fields = json!({ "to": to.harness, "to_access": to.access.name(), "mode": mode.name() });
                let handoff = Self::new(HookEvent::Handoff, Some("the handoff"), fields);
                let words = (!text.trim().is_empty()).then(|| prompt(text, false));
                let both = [handoff].into_iter().chain(words);
                both.map(|occasion| Self { receiver: Some(to.harness.clone()), ..occasion }).collect()
            }
            Moment::Approval { call, reason } => {
                let fields = json!({ "tool": tool(call), "reason": reason });
                vec![Self { tool: Some(names(call)), ..Self::new(HookEvent::Approval, Some("the call"), fields) }]
            }
            Moment::ToolEnded { call, status, output } => {
                let fields =
                    json!({ "tool": tool(call), "status": status, "exit_code": call.exit_code, "output": output });
                vec![Self { tool: Some(names(call)), ..Self::new(HookEvent::ToolEnd, None, fields) }]
            }
            Moment::TurnEnded { status } => {
                vec![Self::new(HookEvent::TurnEnd, None, json!({ "status": status, "text": "" }))]
            }
        }
    }

    pub fn gate_result(verdict: Verdict, results: &[CheckResult]) -> Self {
        let check = |result: &CheckResult| {
            let (kind, command) = match &result.check {
                Check::UnfinishedTurn => ("unfinished_turn", None),
                Check::ConflictMarkers => ("conflict_markers", None),
                Check::Secrets => ("secrets", None),
                Check::Command { command, .. } => ("command", Some(command)),
                Check::Review { .. } => ("review", None),
                Check::Attest { .. } => ("attest", None),
            };
            let CheckResult { status, exit_code, output, .. } = result;
            json!({ "kind": kind, "command": command, "status": status, "exit_code": exit_code, "output": output })
        };
        let fields = json!({ "verdict": verdict, "checks": results.iter().map(check).collect::<Vec<_>>() });
        Self::new(HookEvent::GateResult, (verdict == Verdict::Passed).then_some("the gate's pass"), fields)
    }

    /// Made as a real one is, so that the two cannot differ in shape.
    pub fn sample(event: HookEvent) -> Option<Self> {
        let (name, target) = ("shell".to_owned(), "npm test".to_owned());
        let call = ToolCall { action: ToolAction::Command, name, target: target.clone(), ..ToolCall::default() };
        let moment = match event {
            HookEvent::SessionStart => return Some(Self::session_start()),
            HookEvent::GateResult => {
                let check = CheckResult::waiting(Check::Command { command: target, timeout: DEFAULT_CHECK_SECONDS });
                let passed = CheckResult { status: CheckStatus::Passed, exit_code: Some(0), ..check };
                return Some(Self::gate_result(Verdict::Passed, &[passed]));
            }
            HookEvent::Prompt => Moment::Prompt { text: "Fix the failing test".into(), steer: false },
            HookEvent::Approval => Moment::Approval { call, reason: None },
            HookEvent::ToolEnd => {
                let call = ToolCall { exit_code: Some(0), ..call };
                Moment::ToolEnded { call, status: ItemStatus::Completed, output: "3 passed\n".into() }
            }
            HookEvent::TurnEnd => Moment::TurnEnded { status: TurnStatus::Completed },
            HookEvent::Handoff => {
                let to = SessionConfig::new("codex".into());
                Moment::Handoff { to, mode: HandoffMode::Continue, prompt: String::new() }
            }
        };
        Self::of(&moment).into_iter().next()
    }

    pub fn input(&self, about: &About<'_>) -> Value {
        let About { session, parent, project, cwd, config, turn } = about;
        let mut input = json!({
            "version": VERSION,
            "event": self.event.name(),
            "session": session,
            "parent": parent,
            "turn": turn,
            "harness": config.harness,
            "model": config.model,
            "access": config.access.name(),
            "project": project,
            "cwd": cwd,
        });
        if let (Some(input), Some(fields)) = (input.as_object_mut(), self.fields.as_object()) {
            input.extend(fields.clone());
        }
        input
    }
}

/// Where an occasion arises.
pub struct About<'a> {
    pub session: &'a SessionId,
    pub parent: Option<&'a SessionId>,
    pub project: &'a str,
    pub cwd: &'a str,
    pub config: &'a SessionConfig,
    pub turn: TurnNumber,
}

impl<'a> About<'a> {
    pub fn of(session: &'a Session, turn: TurnNumber) -> Self {
        let Session { id, parent, cwd, config, .. } = session;
        Self { session: id, parent: parent.as_ref(), project: session.project(), cwd, config, turn }
    }
}

fn names(call: &ToolCall) -> [String; 2] {
    [json!(call.action).as_str().unwrap_or_default().to_owned(), call.name.clone()]
}

fn tool(call: &ToolCall) -> Value {
    let change = |change: &FileChange| json!({ "path": change.path, "kind": change.kind, "diff": change.diff });
    let input = call.input.as_ref().map(|text| serde_json::from_str(text).unwrap_or_else(|_| json!(text)));
    let changes: Vec<_> = call.changes.iter().map(change).collect();
    json!({ "kind": call.action, "name": call.name, "target": call.target, "input": input, "changes": changes })
}
