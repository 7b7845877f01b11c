//! Getting back what a restore replaced or deleted, when it is too late for a redo.

use std::fs;
use std::io;
use std::path::Path;

use reins_protocol::{ErrorCode, ReinsError, Restore, Result};

use super::history::{History, Record};
use super::plan::{Change, Contents, shown};
use super::steps::Writer;
use crate::snapshots::{Node, Snapshots};

/// The restores that displaced something which is still held, each with the folder that it worked in, newest first.
pub fn restores(snapshots: &Snapshots) -> Result<Vec<(String, Restore)>> {
    let with_root = |mut record: Record| (record.root.take().unwrap_or_default(), record.summary());
    let mut all: Vec<_> = held(snapshots, "")?.into_iter().map(with_root).filter(|(_, it)| it.displaced > 0).collect();
    all.sort_by_key(|(_, restore)| std::cmp::Reverse(restore.at));
    Ok(all)
}

fn held(snapshots: &Snapshots, id: &str) -> Result<Vec<Record>> {
    let each: Result<Vec<_>> = History::all(snapshots).map(|history| history.held_records(snapshots, id)).collect();
    Ok(each?.into_iter().flatten().collect())
}

/// Copies what a restore displaced into a new or empty folder, and counts it. The start of an id will do.
pub fn copy_displaced(snapshots: &Snapshots, root: &Path, id: &str, folder: &Path) -> Result<u32> {
    let _hold = snapshots.hold()?;
    let start = id.trim().to_ascii_lowercase();
    let records = if start.is_empty() { Vec::new() } else { held(snapshots, &start)? };
    let record = match records.as_slice() {
        [record] => record,
        [] => {
            return Err(ReinsError::new(ErrorCode::NotFound, format!("This project has no restore {id:?}"))
                .hint("`reins recover` lists those that are still kept."));
        }
        _ => {
            return Err(ReinsError::invalid(format!("Several restores start with {id:?}")).hint("Give more of the id."));
        }
    };

    let failed = |error: io::Error| ReinsError::io(format_args!("write to {}", folder.display()), &error);
    fs::create_dir_all(folder).map_err(failed)?;
    if fs::read_dir(folder).map_err(failed)?.next().is_some() {
        return Err(
            ReinsError::new(ErrorCode::Exists, format!("{} is not empty", folder.display())).hint("Name a new folder.")
        );
    }
    let (folder, contents) = (dunce::canonicalize(folder).map_err(failed)?, Contents::new(snapshots));
    let writer = Writer::new(&folder, &record.id, &contents).map_err(failed)?;
    // All before the first link is made, so that none is made through one.
    let mut parents = record.displaced().filter_map(|change| change.path.parent());
    parents.try_for_each(|parent| fs::create_dir_all(folder.join(parent))).map_err(failed)?;
    for (number, Change { path, from, .. }) in record.displaced().enumerate() {
        if !writer.take(number, &Change { path: path.clone(), from: Node::Absent, to: from.clone() }).map_err(failed)? {
            return Err(ReinsError::new(ErrorCode::Exists, format!("Something else took the name {:?}", shown(path)))
                .hint("Name a new folder, on a disk that tells upper case from lower."));
        }
    }
    // A rule such as `/.env` does not reach in here, and the next commit would take the copy along.
    let rules = folder.join(".gitignore");
    if dunce::canonicalize(root).is_ok_and(|root| folder.starts_with(root)) && rules.symlink_metadata().is_err() {
        fs::write(rules, "*\n").map_err(failed)?;
    }
    Ok(record.displaced().count() as u32)
}
