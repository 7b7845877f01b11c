use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct FileMatches {
    /// The best comes first.
    pub files: Vec<FileMatch>,
    /// False if the project is too big to search in full.
    pub complete: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct FileMatch {
    /// From the project's folder, with `/` on every system.
    pub path: String,
    /// Which of the path's code points the query matched, in order.
    pub matched: Vec<u32>,
}

/// What a folder holds, by name, each list in natural order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct FolderEntries {
    pub folders: Vec<String>,
    pub files: Vec<String>,
    /// False if there were too many to list.
    pub complete: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct FileView {
    /// Where it really is, with links followed.
    pub path: String,
    pub bytes: u64,
    pub content: FileContent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FileContent {
    Text {
        text: String,
    },
    Image {
        media_type: String,
        base64: String,
    },
    Binary,
    TooLarge,
    Folder,
    /// A pipe, socket or device, which is not read.
    Special,
    /// It lies outside the project, and has not been read.
    Outside,
}
