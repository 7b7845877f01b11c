//! The bridge's one tool for long tasks. Every word of its description is paid for in each request of each session.

use reins_protocol::*;
use reins_session::bridge::ToolSpec;
use serde_json::json;

use crate::tools::{Arguments, require_named};

const ACTIONS: [&str; 6] = ["show", "open", "take", "update", "verify", "complete"];

pub fn spec() -> ToolSpec {
    let (text, texts) = (json!({"type": "string"}), json!({"type": "array", "items": {"type": "string"}}));
    let fields = json!({
        "action": {"type": "string", "enum": ACTIONS}, "task": text, "goal": text, "needs": texts,
        "checkpoint": text, "next": text, "commands": texts, "reviewer": text, "attest": texts,
    });
    ToolSpec {
        name: "ledger",
        description: "The project's long tasks, kept across sessions. show lists them, or gives one. open one only for \
            work that outlasts this session, or take one; then update it with a checkpoint, the next step or more \
            criteria: commands that must exit 0, a reviewer harness, what the user must attest. complete needs a \
            fresh verify.",
        parameters: json!({"type": "object", "properties": fields, "required": ["action"]}),
        only_reads: false,
        shown: &["checkpoint", "goal", "action"],
    }
}

/// What a call asks. The last three are about the session's own task.
#[derive(Debug, PartialEq)]
pub enum Request {
    Show(Option<TaskId>),
    Open(TaskDraft),
    Take(TaskId),
    Update { checkpoint: Option<String>, next_step: Option<String>, criteria: Vec<Check> },
    Verify,
    Complete,
}

impl Request {
    /// `own` is the task that the session is attached to, and `named` the harnesses that the user has named in it.
    pub fn read(arguments: Arguments<'_>, own: Option<TaskId>, named: &[HarnessId]) -> Result<Self> {
        // A field that is misspelt or misplaced would lose a checkpoint or a criterion unseen.
        let only = |fields: &[&str]| {
            let given = arguments.0.as_object().into_iter().flat_map(|given| given.keys());
            let mut stray = given.filter(|key| *key != "action" && !fields.contains(&key.as_str()));
            match stray.find(|key| !arguments.list(key).is_ok_and(<[_]>::is_empty)) {
                Some(key) => Err(ReinsError::invalid(format!("This action takes no `{key:.40}`"))
                    .hint(format!("It takes: {}.", fields.join(", ")))),
                None => Ok(()),
            }
        };
        let text = |name: &str| arguments.text(name).map(|text| text.map(str::to_owned));
        let task = numbers(arguments, "task")?.pop();
        let action = arguments.required("action")?;
        if matches!(action, "update" | "verify" | "complete") && (own.is_none() || task.is_some() && task != own) {
            return Err(ReinsError::invalid("This session is not attached to that task").hint("`take` it first."));
        }
        match action {
            "show" => only(&["task"]).map(|()| Self::Show(task)),
            "take" => only(&["task"]).and(task.map(Self::Take).ok_or_else(|| ReinsError::invalid("`task` is missing"))),
            "verify" => only(&["task"]).map(|()| Self::Verify),
            "complete" => only(&["task"]).map(|()| Self::Complete),
            "open" => {
                only(&["goal", "needs", "next", "commands", "reviewer", "attest"])?;
                Ok(Self::Open(TaskDraft {
                    title: String::new(),
                    goal: arguments.required("goal")?.to_owned(),
                    next_step: text("next")?.unwrap_or_default(),
                    criteria: criteria(arguments, named)?,
                    needs: numbers(arguments, "needs")?,
                }))
            }
            "update" => {
                only(&["task", "checkpoint", "next", "commands", "reviewer", "attest"])?;
                let (checkpoint, next_step, criteria) =
                    (text("checkpoint")?, text("next")?, criteria(arguments, named)?);
                if checkpoint.is_none() && next_step.is_none() && criteria.is_empty() {
                    return Err(ReinsError::invalid("Give a `checkpoint`, the `next` step or a criterion"));
                }
                Ok(Self::Update { checkpoint, next_step, criteria })
            }
            _ => Err(ReinsError::invalid(format!("`action` must be one of: {}", ACTIONS.join(", ")))
                .hint("Only the user can attest, cancel a task, or change its goal or criteria.")),
        }
    }
}

fn numbers(arguments: Arguments<'_>, name: &str) -> Result<Vec<TaskId>> {
    let number = |word: &String| word.trim_start_matches('#').parse::<TaskId>().ok();
    let all: Option<Vec<_>> = arguments.words(name)?.iter().map(number).collect();
    all.ok_or_else(|| ReinsError::invalid(format!("`{name}` takes the number of a task")))
}

fn criteria(arguments: Arguments<'_>, named: &[HarnessId]) -> Result<Vec<Check>> {
    let command = |command| Check::Command { command, timeout: DEFAULT_CHECK_SECONDS };
    let reviewer = arguments.text("reviewer")?.map(|reviewer| require_named(reviewer, named)).transpose()?;
    let review = reviewer.map(|harness| Check::Review { review: ReviewCheck::by(Some(harness), None) });
    let attested = arguments.words("attest")?.into_iter().map(|statement| Check::Attest { statement });
    Ok(arguments.words("commands")?.into_iter().map(command).chain(review).chain(attested).collect())
}
