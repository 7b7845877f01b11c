//! Getting back what a restore replaced or deleted, when it is too late for a redo.

use std::fs;
use std::io;
use std::path::Path;

use reins_protocol::{ErrorCode, ReinsError, Restore, Result};

use super::history::{History, Record};
use super::plan::{Change, Contents, shown};
use super::steps::Writer;
use crate::snapshots::{Node, Snapshots};

/// A project's restores that displaced something which is still held, newest first.
pub fn restores(snapshots: &Snapshots, root: &Path) -> Result<Vec<Restore>> {
    let all = History::of(snapshots, root).held_records(snapshots, "")?.into_iter().map(Record::summary);
    Ok(all.filter(|restore| restore.displaced > 0).collect())
}

/// Copies what a restore displaced into a new or empty folder, and counts it. The start of an id will do.
pub fn copy_displaced(snapshots: &Snapshots, root: &Path, id: &str, folder: &Path) -> Result<u32> {
    let _hold = snapshots.hold()?;
    let start = id.trim().to_ascii_lowercase();
    let records =
        if start.is_empty() { Vec::new() } else { History::of(snapshots, root).held_records(snapshots, &start)? };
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
