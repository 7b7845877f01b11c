//! Every word here is paid for in each request of each session.

use reins_session::bridge::ToolSpec;
use serde_json::{Value, json};

/// What a session is to a task graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seat {
    Lead,
    Member,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TeamTool {
    Delegate,
    FollowUp,
    Wait,
    Cancel,
    Add,
    Update,
    Status,
    Message,
    Claim,
    GiveUp,
}

impl TeamTool {
    pub fn offered(seat: Seat, teams_on: bool) -> &'static [Self] {
        use TeamTool::*;
        match (seat, teams_on) {
            (Seat::Lead, true) => &[Delegate, FollowUp, Wait, Cancel, Add, Update, Status, Message],
            (Seat::Lead, false) => &[Delegate, FollowUp, Wait, Cancel],
            (Seat::Member, true) => &[Status, Message, Claim, GiveUp],
            (Seat::Member, false) => &[],
        }
    }

    pub fn spec(self, seat: Seat) -> ToolSpec {
        let (text, number, flag) = (json!({"type": "string"}), json!({"type": "integer"}), json!({"type": "boolean"}));
        let texts = json!({"type": "array", "items": text});
        let access = json!({"type": "string", "enum": ["read-only", "ask", "edits", "full"]});
        let list = |fields, required| json!({"type": "array", "items": object(fields, required)});
        let (name, description, fields, required): (_, _, _, &[&str]) = match self {
            Self::Delegate => (
                "delegate",
                "Hands a task to a harness that the user named, and returns its final message. It works in this \
                 folder and knows only the prompt. timeout is in seconds. A reviewer, another named harness, sends \
                 findings back up to rounds times. With wait false, the result comes as a later prompt.",
                json!({
                    "harness": text, "prompt": text, "model": text, "access": access, "timeout": number,
                    "reviewer": text, "rounds": number, "wait": flag,
                }),
                &["harness", "prompt"],
            ),
            Self::FollowUp => (
                "follow_up",
                "Continues with the delegate of a task that has ended.",
                json!({"task": text, "prompt": text, "wait": flag}),
                &["task", "prompt"],
            ),
            Self::Wait => (
                "wait_tasks",
                "Waits for delegated or team tasks (default: all) or a message, and returns the results.",
                json!({"tasks": texts, "seconds": number}),
                &[],
            ),
            Self::Cancel => {
                ("cancel_task", "Cancels a task, and those that need it.", json!({"task": text}), &["task"])
            }
            Self::Add => (
                "team_add",
                "Builds your team from harnesses that the user named. members (at most 6): {name, harness, role}; \
                 roles include architect, implementer, tester, reviewer. tasks: {name, prompt, owner, needs, \
                 checks}; each starts when the tasks it needs are done, and is done when its checks (shell \
                 commands) pass. In git, work is merged into a team branch. You are woken when all have ended.",
                json!({
                    "members": list(
                        json!({"name": text, "harness": text, "role": text, "model": text, "access": access}),
                        &["name"],
                    ),
                    "tasks": list(
                        json!({
                            "name": text, "prompt": text, "owner": text, "needs": texts, "checks": texts,
                            "reviewer": text, "rounds": number, "timeout": number,
                        }),
                        &["name", "prompt"],
                    ),
                }),
                &[],
            ),
            Self::Update => (
                "team_update",
                "Actions: assign (task, member), needs (task, needs), retry (task or member), replace (member, \
                 harness), remove (member).",
                json!({
                    "action": {"type": "string", "enum": ["assign", "needs", "retry", "replace", "remove"]},
                    "task": text, "member": text, "needs": texts, "harness": text, "model": text,
                }),
                &["action"],
            ),
            Self::Status => {
                ("team_status", "Shows your team's members and tasks, and your new messages.", json!({}), &[])
            }
            Self::Message if seat == Seat::Lead => {
                ("team_message", "Writes to a team member.", json!({"to": text, "text": text}), &["to", "text"])
            }
            Self::Message => (
                "team_message",
                "Writes to a member by name, or to lead or user. If you cannot go on without an answer, set \
                 await_reply and end your turn: your task stays open, and the answer wakes you.",
                json!({"to": text, "text": text, "await_reply": flag}),
                &["to", "text"],
            ),
            Self::Claim => (
                "team_claim",
                "Takes a task that has no owner. It is sent to you when it can start.",
                json!({"task": text}),
                &["task"],
            ),
            Self::GiveUp => (
                "team_give_up",
                "Fails your task, and tells the lead why. Otherwise, ending your turn submits it.",
                json!({"reason": text}),
                &["reason"],
            ),
        };
        let shown: &[&str] = match self {
            Self::Delegate => &["harness"],
            _ => &["to", "action", "task", "reason"],
        };
        let only_reads = matches!(self, Self::Wait | Self::Status);
        ToolSpec { name, description, parameters: object(fields, required), only_reads, shown }
    }
}

fn object(fields: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": fields, "required": required})
}
