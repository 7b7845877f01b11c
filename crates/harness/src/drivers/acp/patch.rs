//! Reads the `*** Begin Patch` format, in which OpenAI's models write edits.

use reins_protocol::{ChangeKind, FileChange};

use crate::drivers::diff;

const HEADERS: [(&str, ChangeKind); 3] = [
    ("*** Add File:", ChangeKind::Add),
    ("*** Update File:", ChangeKind::Update),
    ("*** Delete File:", ChangeKind::Delete),
];

/// Headers are matched loosely, since a file that is missed here would escape the access level.
pub fn changes(patch: &str) -> Vec<FileChange> {
    let mut files: Vec<(&str, ChangeKind, String)> = Vec::new();
    for line in patch.lines() {
        let after = |header: &str| line.trim().strip_prefix(header).map(str::trim);
        if let Some((path, kind)) = HEADERS.iter().find_map(|(header, kind)| Some((after(header)?, *kind))) {
            files.push((path, kind, String::new()));
        } else if let Some(destination) = after("*** Move to:") {
            if let Some((_, kind, _)) = files.last_mut() {
                *kind = ChangeKind::Delete;
            }
            files.push((destination, ChangeKind::Add, String::new()));
        } else if let Some((_, _, hunks)) = files.last_mut().filter(|_| !line.starts_with("***")) {
            let is_hunk_header = line.starts_with("@@");
            if is_hunk_header || hunks.is_empty() {
                hunks.push_str("@@\n");
            }
            if !is_hunk_header {
                hunks.extend([line, "\n"]);
            }
        }
    }
    files.into_iter().map(|(path, kind, hunks)| diff::from_hunks(path, kind, &hunks)).collect()
}
