//! Oh My Pi's usual form of edit: a `[PATH#TAG]` line for each file, then operations on its numbered lines.

use reins_protocol::{ChangeKind, FileChange};

use crate::drivers::diff;

/// Every file that the patch touches, with the lines that it adds. With any line that is not understood there is no
/// telling, and so no answer.
pub fn changes(patch: &str) -> Option<Vec<FileChange>> {
    let mut files = Vec::<(&str, ChangeKind, String)>::new();
    // Some parsers also end a line at a lone carriage return.
    for line in patch.split(['\n', '\r']).filter(|line| !line.is_empty()) {
        if let Some(header) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            files.push((header.rsplit_once('#')?.0, ChangeKind::Update, String::new()));
        } else if !matches!(line, "*** Begin Patch" | "*** End Patch") {
            let (_, kind, hunks) = files.last_mut()?;
            match line.split_once(' ').unwrap_or((line, "")) {
                _ if line.starts_with('+') => hunks.extend([line, "\n"]),
                ("PUT", _) => hunks.push_str("@@\n"),
                ("CUT", _) => {}
                ("REM", "") => *kind = ChangeKind::Delete,
                ("MV", destination) => {
                    *kind = ChangeKind::Delete;
                    let hunks = std::mem::take(hunks);
                    files.push((destination, ChangeKind::Add, hunks));
                }
                _ => return None,
            }
        }
    }
    let changes: Vec<_> = files.iter().map(|(path, kind, hunks)| diff::from_hunks(path, *kind, hunks)).collect();
    (!changes.is_empty()).then_some(changes)
}
