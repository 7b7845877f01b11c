use serde::{Deserialize, Serialize};
use specta::Type;

/// A folder that the user works in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Project {
    /// Absolute, with links resolved.
    pub path: String,
    pub name: String,
}

/// What a project's files would have a harness run, and whether the user has agreed to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct ProjectTrust {
    /// Also true when there is nothing to trust.
    pub trusted: bool,
    pub commands: Vec<ProjectCommand>,
    /// Changes whenever the commands do. Trust is given to this value, so it covers only what the user saw.
    pub fingerprint: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
pub struct ProjectCommand {
    /// Relative to the project, with forward slashes.
    pub file: String,
    /// The command line, or the setting that grants something, as the file has it.
    pub command: String,
}

/// A folder's subfolders, for choosing a project where there is no system dialog.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct FolderListing {
    pub path: String,
    pub parent: Option<String>,
    pub folders: Vec<Project>,
}
