//! The rules that every harness is given, and the documents that it reads when a task needs them.

use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum TaskMode {
    Research,
    Implementation,
    Debug,
    Review,
    Migration,
    Operation,
    Mixed,
}

impl TaskMode {
    pub const ALL: [Self; 7] = [
        Self::Research,
        Self::Implementation,
        Self::Debug,
        Self::Review,
        Self::Migration,
        Self::Operation,
        Self::Mixed,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Research => "research",
            Self::Implementation => "implementation",
            Self::Debug => "debug",
            Self::Review => "review",
            Self::Migration => "migration",
            Self::Operation => "operation",
            Self::Mixed => "mixed",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|mode| mode.name().eq_ignore_ascii_case(name.trim()))
    }
}

/// In order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum RuleSource {
    User,
    BuiltIn,
    Project,
}

/// Rules that every thread is given, or a document that is read on demand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct RuleDocument {
    /// In lower case. That of a project's document begins with `project/`, so it replaces no other.
    pub name: String,
    pub source: RuleSource,
    /// Where it is or, for the user's own rules, would be.
    pub path: Option<String>,
    /// When to read it.
    pub when: String,
    pub keywords: Vec<String>,
    pub modes: Vec<TaskMode>,
    /// The whole file, with LF line ends.
    pub text: String,
    /// Without the front matter. A document with none is switched off.
    pub body: String,
    /// It takes the place of the built-in one of its name.
    pub overrides: bool,
    /// What of its front matter means nothing to Reins.
    pub ignored: Vec<String>,
    /// Why it is not used, in English.
    pub problem: Option<String>,
}

impl RuleDocument {
    pub fn is_usable(&self) -> bool {
        self.problem.is_none() && !self.body.is_empty()
    }
}

/// A scan stopped short, so its result may lack something.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct ScanLimit {
    pub kind: ScanLimitKind,
    pub limit: u32,
    /// The folder in which it was hit.
    pub place: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ScanLimitKind {
    Entries,
    Depth,
    Documents,
    Kilobytes,
    TaskCharacters,
    Chosen,
    Hits,
    Manifests,
    Repositories,
}

impl ScanLimit {
    pub fn describe(&self) -> String {
        let Self { kind, limit, place } = self;
        let what = match kind {
            ScanLimitKind::Entries => format!("Only {limit} files and folders were looked at"),
            ScanLimitKind::Depth => format!("Folders more than {limit} deep were not opened"),
            ScanLimitKind::Documents => format!("Only {limit} documents were read"),
            ScanLimitKind::Kilobytes => format!("Only {limit} KB were read"),
            ScanLimitKind::TaskCharacters => format!("Only the first {limit} characters of the task were used"),
            ScanLimitKind::Chosen => format!("Only the best {limit} documents were chosen"),
            ScanLimitKind::Hits => format!("Only the first {limit} lines are shown"),
            ScanLimitKind::Manifests => format!("Only {limit} manifests were read"),
            ScanLimitKind::Repositories => format!("Only {limit} repositories are mapped"),
        };
        place.as_ref().map_or_else(|| what.clone(), |place| format!("{what} in {place}"))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct RuleBook {
    pub defaults_on: bool,
    pub defaults: RuleDocument,
    pub personal: RuleDocument,
    /// The project's `.reins/rules/project.md`.
    pub project: Option<RuleDocument>,
    /// The user's, the built-in ones, then the project's.
    pub documents: Vec<RuleDocument>,
    pub limits: Vec<ScanLimit>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct RuleQuery {
    pub task: String,
    /// With none, the task's words decide.
    pub mode: Option<TaskMode>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct RuleRoute {
    /// As given, or as the task's words suggest.
    pub mode: Option<TaskMode>,
    /// The task's words that suggested it.
    pub mode_words: Vec<String>,
    /// Those that were chosen come first, the best at their head.
    pub documents: Vec<RuleVerdict>,
    pub limits: Vec<ScanLimit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct RuleVerdict {
    pub name: String,
    pub source: RuleSource,
    pub path: Option<String>,
    pub when: String,
    pub outcome: RuleOutcome,
    /// Its keywords that the task holds.
    pub keywords: Vec<String>,
    /// Its modes that the task has.
    pub modes: Vec<TaskMode>,
    pub problem: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum RuleOutcome {
    Chosen,
    /// It matches, but enough others match better.
    Outranked,
    NoMatch,
    /// It is empty.
    Off,
    Unreadable,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct RuleSearch {
    pub hits: Vec<RuleHit>,
    pub limits: Vec<ScanLimit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct RuleHit {
    pub name: String,
    pub source: RuleSource,
    /// From 1.
    pub line: u32,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct RulesView {
    pub book: RuleBook,
    /// Both answer the query, if there was one.
    pub route: Option<RuleRoute>,
    pub search: Option<RuleSearch>,
}
