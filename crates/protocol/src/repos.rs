//! The map of the user's repositories: what each is for, and how they are related.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::ScanLimit;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct RepoMap {
    /// Of the map's file.
    pub path: String,
    pub repositories: Vec<MappedRepo>,
    pub relations: Vec<RepoRelation>,
    pub findings: Vec<RepoFinding>,
    pub limits: Vec<ScanLimit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct MappedRepo {
    /// In lower case.
    pub name: String,
    pub path: String,
    pub purpose: String,
}

/// It reads "`from` `kind` `to`".
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
pub struct RelationKey {
    pub from: String,
    pub kind: RelationKind,
    pub to: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct RepoRelation {
    pub key: RelationKey,
    pub state: RelationState,
    pub evidence: Vec<RepoEvidence>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum RelationKind {
    DependsOn,
    /// Only to be built or tested.
    DevDependsOn,
    /// As a member of its workspace.
    Contains,
    Calls,
    Deploys,
    Documents,
    Forks,
}

impl RelationKind {
    pub const ALL: [Self; 7] =
        [Self::DependsOn, Self::DevDependsOn, Self::Contains, Self::Calls, Self::Deploys, Self::Documents, Self::Forks];

    pub fn name(self) -> &'static str {
        match self {
            Self::DependsOn => "depends-on",
            Self::DevDependsOn => "dev-depends-on",
            Self::Contains => "contains",
            Self::Calls => "calls",
            Self::Deploys => "deploys",
            Self::Documents => "documents",
            Self::Forks => "forks",
        }
    }

    /// In any letter case, and with spaces or `_` for `-`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim().replace([' ', '_'], "-");
        Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(&name))
    }
}

impl std::fmt::Display for RelationKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {} {}", self.from, self.kind.name(), self.to)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum RelationState {
    Accepted,
    /// A guess. No harness is told of it.
    Proposed,
    /// It is kept so that it is not proposed again.
    Rejected,
}

impl RelationState {
    pub const ALL: [Self; 3] = [Self::Accepted, Self::Proposed, Self::Rejected];

    pub fn name(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::Proposed => "proposed",
            Self::Rejected => "rejected",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct RepoEvidence {
    /// Within the repository `from`, with `/` between folders.
    pub file: String,
    /// From 1.
    pub line: u32,
    pub via: EvidenceVia,
    /// What the line names: a dependency or, in the user's own evidence, any words of it.
    pub text: String,
}

/// The strongest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum EvidenceVia {
    /// The user pointed to it.
    Manual,
    Path,
    Git,
    Workspace,
    Replace,
    /// Only the names match, which makes a guess.
    Name,
}

impl EvidenceVia {
    pub const ALL: [Self; 6] = [Self::Manual, Self::Path, Self::Git, Self::Workspace, Self::Replace, Self::Name];

    pub fn name(self) -> &'static str {
        match self {
            Self::Manual => "manual",
            Self::Path => "path",
            Self::Git => "git",
            Self::Workspace => "workspace",
            Self::Replace => "replace",
            Self::Name => "name",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct RepoFinding {
    pub kind: RepoFindingKind,
    /// In the map's file.
    pub line: Option<u32>,
    /// In English.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum RepoFindingKind {
    /// The file does not parse, so it is neither used nor written.
    Broken,
    /// An entry or key is passed over.
    Malformed,
    Duplicate,
    /// A relation names a repository that is not in the map.
    Dangling,
    Cycle,
    NoEvidence,
    MissingFolder,
    EvidenceGone,
    EvidenceMoved,
    /// The manifests show a relation that the map lacks.
    Unrecorded,
    /// A manifest could not be read.
    Unreadable,
}

impl RepoFindingKind {
    /// It is worth knowing, and the map may still be right.
    pub fn is_advice(self) -> bool {
        matches!(self, Self::Cycle | Self::NoEvidence | Self::Unreadable)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum RepoChange {
    /// Maps the repositories in these folders or, with none, Reins's projects; then reads every one's manifests.
    Discover {
        folders: Vec<String>,
        dry_run: bool,
    },
    Add {
        path: String,
        name: Option<String>,
        purpose: Option<String>,
    },
    Describe {
        name: String,
        purpose: String,
    },
    /// Its relations go too, and no discovery brings it back.
    Remove {
        name: String,
    },
    /// `evidence` is `FILE:LINE`.
    Relate {
        key: RelationKey,
        evidence: Option<String>,
    },
    Decide {
        key: RelationKey,
        state: RelationState,
    },
    Unrelate {
        key: RelationKey,
    },
}
