//! Tells a folder from another that has taken its place.

use std::path::Path;

/// A harness stays in the folder that it was started in, even once that has been moved or deleted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FolderId(u64, u64);

impl FolderId {
    /// With none, no folder is there.
    pub fn of(path: &Path) -> Option<Self> {
        path.metadata().ok().filter(|found| found.is_dir()).map(|found| Self::from_metadata(&found))
    }

    #[cfg(unix)]
    fn from_metadata(found: &std::fs::Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self(found.dev(), found.ino())
    }

    /// Windows lets nobody move or delete a folder that a process works in.
    #[cfg(not(unix))]
    fn from_metadata(_: &std::fs::Metadata) -> Self {
        Self::default()
    }
}
