//! Makes one shape of [`FileChange`] from the many ways in which harnesses describe an edit.

use std::fmt::Write;
use std::time::Duration;

use reins_protocol::{ChangeKind, FileChange};
use similar::TextDiff;

/// Past this, `similar` settles for a coarser diff.
const PATIENCE: Duration = Duration::from_millis(300);

/// From unified hunks. A file header before them is dropped.
pub fn from_hunks(path: &str, kind: ChangeKind, hunks: &str) -> FileChange {
    let start = if hunks.starts_with("@@") { 0 } else { hunks.find("\n@@").map_or(0, |found| found + 1) };
    let diff = hunks[start..].to_owned();
    let count = |sign| u32::try_from(diff.lines().filter(|line| line.starts_with(sign)).count()).unwrap_or(u32::MAX);
    FileChange { path: path.to_owned(), kind, added: count('+'), removed: count('-'), diff, full_diff: None }
}

pub fn added(path: &str, content: &str) -> FileChange {
    from_hunks(path, ChangeKind::Add, &hunks("", content, true))
}

pub fn deleted(path: &str, content: &str) -> FileChange {
    from_hunks(path, ChangeKind::Delete, &hunks(content, "", true))
}

/// From a whole file, before and after.
pub fn rewritten(path: &str, old: &str, new: &str) -> FileChange {
    from_hunks(path, ChangeKind::Update, &hunks(old, new, true))
}

/// From a piece of a file, before and after, whose place in the file is unknown.
pub fn replaced(path: &str, old: &str, new: &str) -> FileChange {
    from_hunks(path, ChangeKind::Update, &hunks(old, new, false))
}

fn hunks(old: &str, new: &str, numbered: bool) -> String {
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(old, new);
    let mut text = String::new();
    for hunk in diff.unified_diff().iter_hunks() {
        let header = if numbered { hunk.header().to_string() } else { "@@".to_owned() };
        let _ = writeln!(text, "{header}");
        for change in hunk.iter_changes() {
            let _ = writeln!(text, "{}{}", change.tag(), change.value().trim_end_matches('\n'));
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_counted_without_the_file_header() {
        let change = from_hunks("a", ChangeKind::Update, "--- a/a\n+++ b/a\n@@ -1 +1,2 @@\n--- x\n+y\n+++z\n");
        assert_eq!((change.diff.as_str(), change.added, change.removed), ("@@ -1 +1,2 @@\n--- x\n+y\n+++z\n", 2, 1));
    }

    #[test]
    fn only_whole_files_get_line_numbers() {
        assert_eq!(added("a", "one\ntwo").diff, "@@ -0,0 +1,2 @@\n+one\n+two\n");
        assert_eq!(deleted("a", "one\n").diff, "@@ -1 +0,0 @@\n-one\n");
        assert_eq!(rewritten("a", "one\ntwo\n", "one\n2\n").diff, "@@ -1,2 +1,2 @@\n one\n-two\n+2\n");
        assert_eq!(replaced("a", "two", "2").diff, "@@\n-two\n+2\n");
    }
}
