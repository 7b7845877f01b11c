//! Reads what a model passed. Models send an empty string for none, and a number or a flag in quotes.

use reins_protocol::*;
use reins_session::bridge::text_argument;
use serde_json::Value;

use super::require_named;
use crate::graph::DEFAULT_ROUNDS;

const MAX_LIST: usize = 64;

#[derive(Clone, Copy)]
pub struct Arguments<'a>(pub &'a Value);

impl<'a> Arguments<'a> {
    pub fn text(self, name: &str) -> Result<Option<&'a str>> {
        text_argument(self.0, name)
    }

    pub fn required(self, name: &str) -> Result<&'a str> {
        self.text(name)?.ok_or_else(|| missing(name))
    }

    pub fn model(self) -> Result<Option<String>> {
        Ok(self.text("model")?.map(str::to_owned))
    }

    pub fn number(self, name: &str) -> Result<Option<u32>> {
        self.parsed(name, "a whole number")
    }

    pub fn flag(self, name: &str) -> Result<Option<bool>> {
        self.parsed(name, "true or false")
    }

    fn parsed<T: std::str::FromStr>(self, name: &str, kind: &str) -> Result<Option<T>> {
        let parse = |word: String| word.parse().map_err(|_| ReinsError::invalid(format!("`{name}` must be {kind}")));
        word(&self.0[name]).map(parse).transpose()
    }

    /// One value by itself is a list of one.
    pub fn list(self, name: &str) -> Result<&'a [Value]> {
        match &self.0[name] {
            Value::Array(all) if all.len() > MAX_LIST => {
                Err(ReinsError::invalid(format!("`{name}` can hold at most {MAX_LIST} entries")))
            }
            Value::Array(all) => Ok(all),
            one if word(one).is_none() => Ok(&[]),
            one => Ok(std::slice::from_ref(one)),
        }
    }

    pub fn words(self, name: &str) -> Result<Vec<String>> {
        let all = self.list(name)?;
        if all.iter().any(|entry| entry.is_object() || entry.is_array()) {
            return Err(ReinsError::invalid(format!("`{name}` must be a list of strings")));
        }
        Ok(all.iter().filter_map(word).collect())
    }

    /// A field that is misspelt is refused, or a task could lose its needs or its checks unseen.
    pub fn objects(self, name: &str, fields: &[&str]) -> Result<Vec<Self>> {
        let read = |entry: &'a Value| match entry.as_object() {
            Some(given) if given.keys().all(|key| fields.contains(&key.as_str())) => Ok(Self(entry)),
            _ => Err(ReinsError::invalid(format!(
                "Each of `{name}` must be an object with only these fields: {}",
                fields.join(", ")
            ))),
        };
        self.list(name)?.iter().map(read).collect()
    }

    pub fn access(self) -> Result<Option<Access>> {
        let level = |name: &str| {
            let found =
                Access::ALL.into_iter().find(|level| level.name().eq_ignore_ascii_case(&name.replace('_', "-")));
            found.ok_or_else(|| ReinsError::invalid("`access` must be read-only, ask, edits or full"))
        };
        self.text("access")?.map(level).transpose()
    }

    pub fn task(self, team: &Team) -> Result<&Task> {
        find_task(team, &word(&self.0["task"]).ok_or_else(|| missing("task"))?)
    }

    pub fn tasks(self, name: &str, team: &Team) -> Result<Vec<TaskId>> {
        let mut ids = Vec::new();
        for word in self.words(name)? {
            let id = find_task(team, &word)?.id;
            if !ids.contains(&id) {
                ids.push(id);
            }
        }
        Ok(ids)
    }

    /// A task with no needs yet, whose one check is its reviewer, if it has one.
    pub fn task_spec(self, named: &[HarnessId]) -> Result<TaskSpec> {
        let reviewer = self.text("reviewer")?.map(|reviewer| require_named(reviewer, named)).transpose()?;
        let review = reviewer.map(|harness| Check::Review { review: ReviewCheck::by(Some(harness), None) });
        Ok(TaskSpec {
            prompt: self.required("prompt")?.to_owned(),
            checks: review.into_iter().collect(),
            rounds: self.number("rounds")?.unwrap_or(DEFAULT_ROUNDS),
            timeout: self.number("timeout")?.unwrap_or_default(),
            ..TaskSpec::default()
        })
    }

    pub fn message(self, team: &Team) -> Result<TeamAction> {
        let to = match self.required("to")?.trim_start_matches('@') {
            name if name.eq_ignore_ascii_case("lead") => Party::Lead,
            name if name.eq_ignore_ascii_case("user") => Party::User,
            name => Party::Member { member: find_member(team, name)?.id },
        };
        let (text, awaits_reply) = (self.required("text")?.to_owned(), self.flag("await_reply")?.unwrap_or_default());
        Ok(TeamAction::Message { to, text, awaits_reply })
    }

    pub fn update(self, team: &Team, named: &[HarnessId]) -> Result<TeamAction> {
        let given = self.text("member")?.map(|name| find_member(team, name)).transpose()?.map(|member| member.id);
        let member = || given.ok_or_else(|| missing("member"));
        Ok(match self.required("action")? {
            "assign" => TeamAction::Assign { task: self.task(team)?.id, owner: given },
            "needs" => TeamAction::SetNeeds { task: self.task(team)?.id, needs: self.tasks("needs", team)? },
            "retry" if word(&self.0["task"]).is_none() => TeamAction::RetryMember { member: member()? },
            "retry" => {
                let task = self.task(team)?;
                if let Some(delegate) = team.owner(task).filter(|owner| owner.delegate) {
                    require_named(delegate.spec.config.harness.as_str(), named)?;
                }
                TeamAction::RetryTask { task: task.id }
            }
            "replace" => {
                let harness = require_named(self.required("harness")?, named)?;
                TeamAction::ReplaceMember { member: member()?, harness, model: self.model()? }
            }
            "remove" => TeamAction::RemoveMember { member: member()? },
            _ => return Err(ReinsError::invalid("`action` must be assign, needs, retry, replace or remove")),
        })
    }
}

fn word(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        other => Some(other.to_string()),
    }
}

fn missing(name: &str) -> ReinsError {
    ReinsError::invalid(format!("`{name}` is missing"))
}

pub(super) fn same_name(one: &str, other: &str) -> bool {
    one.to_lowercase() == other.to_lowercase()
}

/// By its number, or else the latest with that title.
pub(super) fn find_task<'t>(team: &'t Team, word: &str) -> Result<&'t Task> {
    let numbered = word.trim_start_matches('#').parse().ok().and_then(|id| team.task(id));
    numbered.or_else(|| team.tasks.iter().rfind(|task| same_name(&task.spec.title, word))).ok_or_else(|| {
        ReinsError::new(ErrorCode::NotFound, format!("There is no task `{word:.80}`")).hint("Give its number.")
    })
}

pub(super) fn find_member<'t>(team: &'t Team, name: &str) -> Result<&'t Member> {
    let mut members = team.members.iter().filter(|member| !member.delegate && member.state != MemberState::Removed);
    let names: Vec<_> = members.clone().map(|member| member.spec.name.as_str()).collect();
    members.find(|member| same_name(&member.spec.name, name)).ok_or_else(|| {
        let hint = if names.is_empty() { "It has none yet.".into() } else { format!("It has: {}.", names.join(", ")) };
        ReinsError::new(ErrorCode::NotFound, format!("Your team has no member `{name:.80}`")).hint(hint)
    })
}
