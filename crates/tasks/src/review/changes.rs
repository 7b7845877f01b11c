//! The diff as a reviewer may see it: redacted, bounded, and with nothing from an ignored or private file.

use std::collections::BTreeMap;

use reins_protocol::{Result, ReviewFile, is_named_private};
use reins_session::packet::shorten;
use reins_workspace::review::{self, Contents};

use super::verdict::on_one_line;
use crate::gates::Baseline;

const DIFF_BYTES: usize = 128 << 10;
/// No file gets less than this, until the room is used up.
const LEAST_SHARE: usize = 4 << 10;
const MOST_NAMED: usize = 500;
const PATH_BYTES: usize = 300;

pub struct Changes {
    /// All that changed, shown or not, without the ignored ones.
    pub paths: Vec<String>,
    pub diff: String,
}

impl Changes {
    /// A file is compared with the first baseline from which it differs. This blocks on git and the file system.
    pub fn since(baselines: &[Baseline], contents: &Contents) -> Result<Self> {
        let mut changed = BTreeMap::new();
        for baseline in baselines {
            for file in listed(baseline, contents)? {
                // Build output is no part of the work.
                if !file.private || is_named_private(&file.path) {
                    changed.entry(file.path.clone()).or_insert(file);
                }
            }
        }
        let paths: Vec<_> = changed.keys().cloned().collect();
        // Compared apart, or a private file that was moved would be shown as the old side of another.
        let (private, open): (Vec<_>, Vec<_>) = changed.into_values().take(MOST_NAMED).partition(|file| file.private);
        let mut files = Vec::new();
        contents.compare(open, |batch| {
            files.extend(batch);
            true
        })?;
        files.extend(private);

        let (mut diff, mut room) = (String::new(), DIFF_BYTES);
        for (index, file) in files.iter().enumerate() {
            let share = (room / (files.len() - index)).max(room / 4).max(LEAST_SHARE).min(room);
            let hunks = if share < LEAST_SHARE { None } else { contents.redacted_diff(file)? };
            let shown = hunks.as_deref().map(|hunks| shorten(hunks, share)).unwrap_or_default();
            let note = match &hunks {
                _ if file.private => "; private, so do not open it",
                None => "; not shown, so read the file",
                Some(hunks) if hunks.len() > share => "; cut in the middle, so read the file",
                Some(_) => "",
            };
            room = room.saturating_sub(shown.len());
            diff += &format!("=== {} ({}{note})\n{shown}\n", on_one_line(&file.path, PATH_BYTES), how(file));
        }
        if paths.len() > MOST_NAMED {
            diff += &format!("=== {} more files changed, and are not listed\n", paths.len() - MOST_NAMED);
        }
        if paths.is_empty() {
            diff += "No file changed.";
        }
        Ok(Self { paths, diff: diff.trim_end().to_owned() })
    }
}

fn listed(baseline: &Baseline, Contents { root, snapshots, .. }: &Contents) -> Result<Vec<ReviewFile>> {
    match baseline {
        Baseline::Branch { git, base } => review::against(git, Some(review::fork_point(git, base)?)),
        Baseline::Snapshot(before) => review::between(snapshots, &[(before.clone(), snapshots.take(root, None)?)]),
        Baseline::Staged { .. } | Baseline::Nothing => Err(reins_protocol::ReinsError::new(
            reins_protocol::ErrorCode::SnapshotGone,
            "What changed is not known, since there is neither a commit nor a snapshot from before the work",
        )
        .hint("Put the project in git, or switch the review off.")),
    }
}

fn how(file: &ReviewFile) -> String {
    match (&file.old, &file.new, &file.renamed_from) {
        (_, _, Some(from)) => format!("moved from {}", on_one_line(from, PATH_BYTES)),
        (None, _, _) => "added".into(),
        (_, None, _) => "deleted".into(),
        (Some(old), Some(new), _) if old.mode != new.mode => format!("changed from {:?} to {:?}", old.mode, new.mode),
        _ => "changed".into(),
    }
}

#[cfg(test)]
mod tests {
    use reins_workspace::snapshots::Snapshots;

    use super::*;

    #[test]
    fn the_diff_is_bounded_and_holds_nothing_private() {
        let (home, project) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let contents = Contents { root: project.path().into(), snapshots: Snapshots::new(home.path()), git: None };
        let write = |path: &str, text: &str| std::fs::write(project.path().join(path), text).unwrap();
        write(".gitignore", "*.log\n");
        let before = Baseline::Snapshot(contents.snapshots.take(project.path(), None).unwrap());
        write("a.rs", "TOKEN=swordfish\nfine\n");
        write(".env", "plainly private\n");
        write("build.log", "plainly ignored\n");
        write("big.txt", &"a long line of text\n".repeat(20_000));
        write("z.rs", "the last\n");

        let Changes { paths, diff } = Changes::since(&[before], &contents).unwrap();
        assert_eq!(paths, [".env", "a.rs", "big.txt", "z.rs"]);
        assert!(diff.len() < DIFF_BYTES && !diff.contains("plainly") && !diff.contains("swordfish"));
        for shown in ["=== a.rs (added)", "+fine", "big.txt (added; cut", "+the last", ".env (added; private"] {
            assert!(diff.contains(shown), "{shown}");
        }
    }
}
