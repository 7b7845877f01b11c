//! Whether a call may run.
//!
//! The first of these that applies decides: a deny rule; read-only or plan mode; an ask rule; the access level; an
//! allow rule. What is left asks. Deny and ask rules are matched generously, and allow rules strictly.

mod command;
mod disguises;
#[cfg(any(all(test, unix), feature = "fuzz"))]
pub mod fuzz;
mod paths;
mod readers;
mod rule;
#[cfg(test)]
mod spelling_tests;
#[cfg(test)]
#[cfg(unix)]
mod tests;

use std::path::Path;

use reins_harness::{PLAN_MODE, READ_ONLY};
use reins_protocol::{Access, PermissionSettings, RequestKind, SessionConfig, ToolAction, ToolCall};

use self::paths::{Place, Project};
use self::rule::{Reach, Rule, Rules, Subject};
use crate::tools::Need;

/// A longer rule could not be read at a glance, so "Always" does not offer it.
const MAX_OFFERED_LENGTH: usize = 160;
const MAX_OFFERED: usize = 4;

/// The error says what is wrong with the rule.
pub fn check_rule(text: &str) -> Result<(), String> {
    Rule::parse(text, None, Reach::Strict).map(drop)
}

#[derive(Clone, Debug, PartialEq)]
pub enum Decision {
    Allow,
    Ask(RequestKind),
    /// Worded for the model.
    Refuse(String),
}

/// What the rules and the defaults say to a call, before the session's access is considered.
#[derive(Default)]
struct Finding<'a> {
    denied_by: Option<&'a str>,
    asked_by: Option<&'a str>,
    /// It might change something, so that read-only and plan mode refuse it.
    may_write: bool,
    allowed: bool,
    /// It is an edit that the level `edits` lets through.
    ordinary_edit: bool,
    /// Why no rule allowed it, where the user might wonder.
    note: Option<&'static str>,
    /// The rules that would allow it.
    offered: Vec<String>,
    scope: String,
}

const OUTSIDE: &str = "This is outside the project.";

/// The rules of one moment, in one project. Its methods look at the file system.
pub struct Judge {
    project: Project,
    allow: Rules,
    ask: Rules,
    deny: Rules,
}

impl Judge {
    pub fn new(settings: &PermissionSettings, project: &Path) -> Self {
        let project = Project::new(project);
        Self {
            allow: Rules::new(&settings.allow, &project, Reach::Strict),
            ask: Rules::new(&settings.ask, &project, Reach::Generous),
            deny: Rules::new(&settings.deny, &project, Reach::Generous),
            project,
        }
    }

    pub fn decide(&self, config: &SessionConfig, need: &Need, shown: &ToolCall) -> Decision {
        let finding = match need {
            Need::Nothing => return Decision::Allow,
            Need::Read(path) => self.read(&self.project.place(path)),
            Need::Edit(path) => self.edit(&self.project.place(path)),
            Need::Command { line, powershell } => self.command(line, *powershell),
            Need::Fetch(host) => Finding {
                offered: Vec::from_iter((!host.contains('*')).then(|| format!("fetch({host})"))),
                scope: format!("fetch {host}"),
                ..self.by_rules(Subject::Fetch(host))
            },
            // A server's own word that a tool only reads is not taken.
            Need::Mcp(name) => Finding {
                may_write: true,
                offered: vec![name.clone()],
                scope: format!("tool {name}"),
                ..self.by_rules(Subject::Mcp(name))
            },
        };
        finding.decide(config, shown)
    }

    /// Whether a search that was allowed may look into a file that it has come across.
    pub fn may_read(&self, config: &SessionConfig, path: &Path) -> bool {
        let is_link = path.is_symlink();
        if !is_link && !self.restricts_reading() {
            return true;
        }
        let Finding { denied_by, asked_by, allowed, .. } = self.read(&self.project.place(path));
        denied_by.or(asked_by).is_none() && (allowed || !is_link || config.access == Access::Full)
    }

    fn restricts_reading(&self) -> bool {
        self.deny.about_reading().or(self.ask.about_reading()).is_some()
    }

    fn by_rules(&self, subject: Subject) -> Finding<'_> {
        Finding {
            denied_by: self.deny.find(subject),
            asked_by: self.ask.find(subject),
            allowed: self.allow.find(subject).is_some(),
            ..Finding::default()
        }
    }

    fn read(&self, place: &Place) -> Finding<'_> {
        let found = self.by_rules(Subject::Read(place));
        Finding {
            allowed: found.allowed || place.inside.is_some(),
            note: Some(OUTSIDE),
            scope: format!("read {}", place.name()),
            ..found
        }
    }

    fn edit(&self, place: &Place) -> Finding<'_> {
        let subject = Subject::Edit(place);
        let found = Finding { may_write: true, scope: format!("edit {}", place.name()), ..self.by_rules(subject) };
        match &place.inside {
            None => Finding { note: Some(OUTSIDE), ..found },
            Some(_) if self.project.can_name_commands(place) => Finding {
                allowed: self.allow.has_exact(subject),
                note: Some("This file can name commands that run later."),
                ..found
            },
            Some(inside) => {
                let offered = paths::pattern_for(inside).map(|pattern| format!("edit({pattern})"));
                Finding { ordinary_edit: true, offered: Vec::from_iter(offered), ..found }
            }
        }
    }
}

impl Finding<'_> {
    fn decide(self, config: &SessionConfig, shown: &ToolCall) -> Decision {
        if let Some(rule) = self.denied_by {
            return Decision::Refuse(format!("The user's rule `{rule}` denies this. Do not try another way round it."));
        }
        if self.may_write && (config.access == Access::ReadOnly || config.plan) {
            let why = if config.access == Access::ReadOnly { READ_ONLY } else { PLAN_MODE };
            return Decision::Refuse(match shown.action {
                ToolAction::Command => format!("{why} {}", readers::advice()),
                _ => why.to_owned(),
            });
        }
        let by_level = config.access == Access::Full || config.access == Access::Edits && self.ordinary_edit;
        let (reason, rules) = match self.asked_by {
            // An allow rule would lose to it, so none is offered.
            Some(rule) => (Some(format!("Your rule {rule} has this asked.")), Vec::new()),
            None if by_level || self.allowed => return Decision::Allow,
            None if self.offered.len() <= MAX_OFFERED && self.offered.iter().all(|rule| is_fit_to_save(rule)) => {
                (self.note.map(str::to_owned), self.offered)
            }
            None => (self.note.map(str::to_owned), Vec::new()),
        };
        Decision::Ask(RequestKind::Approval { call: shown.clone(), reason, scope: Some(self.scope), rules })
    }
}

fn is_fit_to_save(rule: &str) -> bool {
    let is_visible = |c: char| c == ' ' || c.is_ascii_graphic() || c.is_alphanumeric();
    rule.chars().count() <= MAX_OFFERED_LENGTH
        && rule.chars().all(is_visible)
        && reins_redact::redact(rule) == rule
        && check_rule(rule).is_ok()
}
