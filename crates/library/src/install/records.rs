//! What Reins remembers of its installs: whose each part is, what was there before, and the steps to go back by.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use reins_protocol::{HarnessId, InstallTarget, ReinsError, Result};
use serde::{Deserialize, Serialize};

use super::content::Content;
use super::form::Form;

pub const FILE: &str = "installed.json";
/// For each target.
pub const MAX_STEPS: usize = 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Records {
    /// By real path.
    pub receipts: BTreeMap<PathBuf, Receipt>,
    /// Those that we made.
    pub folders: BTreeSet<PathBuf>,
    /// Oldest first.
    pub steps: Vec<Step>,
}

/// Whom a part was installed for. Several may share a file, and the part goes with the last of them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Owner {
    pub harness: HarnessId,
    /// The harness's home, or the project.
    pub folder: PathBuf,
    pub per_project: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub form: Form,
    pub owners: BTreeSet<Owner>,
    pub seal: String,
    pub kept: Vec<String>,
    pub origin: Option<Origin>,
}

/// For a file that we made or took over: what comes back if only the text that we began with is left.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub was: Saved,
    pub began_with: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub target: InstallTarget,
    pub undos: Vec<Undo>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Undo {
    pub path: PathBuf,
    pub form: Form,
    /// Those that the step was about.
    pub owners: BTreeSet<Owner>,
    /// None if only the receipt changed.
    pub before: Option<Saved>,
    /// A digest.
    pub after: String,
    pub receipt: Option<Receipt>,
}

/// A [`Content`] with its bytes in a backup.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Saved {
    Absent,
    /// The path is relative to our folder.
    File {
        backup: PathBuf,
        mode: Option<u32>,
    },
    Link(PathBuf),
}

impl Saved {
    pub fn of(content: &Content, backup: PathBuf) -> Self {
        match content {
            Content::Absent => Self::Absent,
            Content::File { mode, .. } => Self::File { backup, mode: *mode },
            Content::Link(target) => Self::Link(target.clone()),
        }
    }

    pub fn load(&self, folder: &Path) -> io::Result<Content> {
        Ok(match self {
            Self::Absent => Content::Absent,
            Self::File { backup, mode } => Content::File { bytes: std::fs::read(folder.join(backup))?, mode: *mode },
            Self::Link(target) => Content::Link(target.clone()),
        })
    }

    /// The backup, or where the link led.
    pub fn place(&self, folder: &Path) -> Option<PathBuf> {
        match self {
            Self::Absent => None,
            Self::File { backup, .. } => Some(folder.join(backup)),
            Self::Link(target) => Some(target.clone()),
        }
    }
}

impl Receipt {
    pub fn target(&self) -> InstallTarget {
        match self.form {
            Form::Hooks | Form::Approvals => InstallTarget::Hooks,
            Form::Block | Form::Whole(_) | Form::Exclude => InstallTarget::Rules,
        }
    }
}

impl Records {
    /// With the file as it was read.
    pub fn read(folder: &Path) -> Result<(Self, Content)> {
        let path = folder.join(FILE);
        let content =
            Content::read(&path).map_err(|error| ReinsError::io(format_args!("read {}", path.display()), &error))?;
        if content == Content::Absent {
            return Ok((Self::default(), content));
        }
        let records = serde_json::from_slice(content.bytes()).map_err(|error| {
            ReinsError::invalid(format!("{} is damaged: {error}", path.display()))
                .hint("Move it away. Reins then still finds what it installed, but cannot restore earlier steps.")
        })?;
        Ok((records, content))
    }

    pub fn push(&mut self, step: Step) {
        let target = step.target;
        self.steps.push(step);
        if self.steps.iter().filter(|step| step.target == target).count() > MAX_STEPS
            && let Some(oldest) = self.steps.iter().position(|step| step.target == target)
        {
            self.steps.remove(oldest);
        }
    }

    /// Those that a restore or an uninstall may still need.
    pub fn backups(&self, folder: &Path) -> Vec<PathBuf> {
        let undos = || self.steps.iter().flat_map(|step| &step.undos);
        let receipts = self.receipts.values().chain(undos().filter_map(|undo| undo.receipt.as_ref()));
        let origins = receipts.filter_map(|receipt| Some(&receipt.origin.as_ref()?.was));
        origins.chain(undos().filter_map(|undo| undo.before.as_ref())).filter_map(|was| was.place(folder)).collect()
    }
}
