//! Letting go of old snapshots, and of the objects that only they needed.
//!
//! Whoever takes or reads a snapshot shares a lock that removal needs alone. Removal goes in short rounds, so that no
//! turn waits long for it, and each round first marks what was taken since the one before.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant, UNIX_EPOCH};

use reins_protocol::{ErrorCode, ReinsError, SessionId, Timestamp};
use rusqlite::{Connection, TransactionBehavior};

use super::database::{Fallible, empty_log, pragma};
use super::lock::FileLock;
use super::objects::{IN_PARTS, PART, part_ids, read_tree};
use super::tree::Held;
use super::{ContentId, USE_LOCK};

pub const DAY: Timestamp = 24 * 60 * 60 * 1000;
/// For a session's snapshots, and each project's latest. Any other is kept for a day.
pub const KEPT_FOR: Timestamp = 30 * DAY;
/// Past this the oldest go first, but none of the last day.
pub const MAX_STORE_BYTES: u64 = 5_000_000_000;
const DAMAGED_KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const ROUND: Duration = Duration::from_millis(30);
/// Enough for those who wait to get in.
const BETWEEN_ROUNDS: Duration = Duration::from_millis(5);

pub struct Prune<'a> {
    pub folder: &'a Path,
    pub now: Timestamp,
    pub max_bytes: u64,
    /// How long to wait each time for snapshots to be out of use.
    pub patience: Duration,
}

/// Ends these sessions' claims. With a project's last session go the snapshots of it that no session owns.
pub fn forget(db: &mut Connection, sessions: &[SessionId]) -> Fallible<bool> {
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let mut forgotten = 0;
    for session in sessions {
        forgotten += transaction.execute("UPDATE snapshots SET used = 0 WHERE session = ?", [session.as_str()])?;
    }
    transaction.execute(
        "UPDATE snapshots SET used = 0 WHERE session = '' AND project IN
            (SELECT project FROM snapshots WHERE session != '' GROUP BY project HAVING max(used) = 0)",
        [],
    )?;
    transaction.commit()?;
    Ok(forgotten > 0)
}

impl Prune<'_> {
    pub fn run(&self, db: &mut Connection) -> Fallible<()> {
        let _pruning = self.lock("locks/prune")?;
        self.remove_damaged();
        self.remove(
            db,
            "used < ?1 - ?2 OR session = '' AND used < ?1 - ?3 AND rowid NOT IN
                (SELECT max(rowid) FROM snapshots WHERE began > 0 AND used > 0 GROUP BY project)",
        )?;
        // What a snapshot alone needs is not known until it is swept, so they go a tenth at a time.
        let oldest = "rowid IN (SELECT rowid FROM snapshots WHERE used < ?1 - min(?2, ?3) ORDER BY used
            LIMIT (SELECT count(*) / 10 + 1 FROM snapshots))";
        while used_bytes(db)? > self.max_bytes && self.remove(db, oldest)? {}
        Ok(())
    }

    /// Gives whether any snapshot met the condition.
    fn remove(&self, db: &mut Connection, condition: &str) -> Fallible<bool> {
        let times = (self.now, KEPT_FOR, DAY);
        let any = db.prepare(&format!("SELECT 1 FROM snapshots WHERE {condition}"))?.exists(times)?;
        if any {
            let _alone = self.lock(USE_LOCK)?;
            let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            transaction.execute(&format!("DELETE FROM snapshots WHERE {condition}"), times)?;
            transaction.execute("UPDATE state SET untidy = 1", [])?;
            transaction.commit()?;
        }
        if db.query_row("SELECT untidy FROM state", [], |row| row.get(0))? {
            self.sweep(db)?;
        }
        Ok(any)
    }

    fn sweep(&self, db: &mut Connection) -> Fallible<()> {
        let mut needed = Needed::default();
        needed.mark(db)?;
        let mut unneeded = ids(db, "SELECT id FROM objects")?;
        unneeded.retain(|id| !needed.objects.contains(id));
        while !unneeded.is_empty() {
            let alone = self.lock(USE_LOCK)?;
            needed.mark(db)?;
            let (transaction, began) = (db.transaction_with_behavior(TransactionBehavior::Immediate)?, Instant::now());
            while let Some(id) = unneeded.pop() {
                if !needed.objects.contains(&id) {
                    transaction.prepare_cached("DELETE FROM objects WHERE id = ?")?.execute([id.0])?;
                }
                if began.elapsed() > ROUND {
                    break;
                }
            }
            transaction.commit()?;
            drop(alone);
            sleep(BETWEEN_ROUNDS);
        }
        while number(db, "PRAGMA freelist_count")? > 0 {
            pragma(db, "incremental_vacuum(2000)")?;
            sleep(BETWEEN_ROUNDS);
        }
        db.execute("UPDATE state SET untidy = 0", [])?;
        Ok(empty_log(db)?)
    }

    fn lock(&self, name: &str) -> Fallible<FileLock> {
        FileLock::alone(&self.folder.join(name), self.patience, || true)?.ok_or_else(|| {
            let error = ReinsError::new(ErrorCode::StorageBusy, "Snapshots are being taken, restored or pruned");
            error.hint("Try again in a moment.").into()
        })
    }

    /// The marks stay, since they say which file is the one in use.
    fn remove_damaged(&self) {
        let marks = (1..).map(|number: u32| self.folder.join(format!("{number}.damaged")));
        let now = UNIX_EPOCH + Duration::from_millis(self.now.unsigned_abs());
        for (mark, facts) in marks.map_while(|mark| fs::metadata(&mark).ok().map(|facts| (mark, facts))) {
            if facts.modified().is_ok_and(|at| now.duration_since(at).is_ok_and(|age| age > DAMAGED_KEPT_FOR)) {
                for extension in ["db", "db-wal", "db-shm"] {
                    let _ = fs::remove_file(mark.with_extension(extension));
                }
            }
        }
    }
}

#[derive(Default)]
struct Needed {
    objects: HashSet<ContentId>,
    /// Apart from `objects`, since a file may hold the very bytes of a tree.
    opened_trees: HashSet<ContentId>,
}

impl Needed {
    /// Adds what the snapshots need that it has not seen yet.
    fn mark(&mut self, db: &Connection) -> Fallible<()> {
        let mut trees = ids(db, "SELECT root FROM snapshots")?;
        while let Some(id) = trees.pop() {
            if self.opened_trees.contains(&id) {
                continue;
            }
            let tree = match read_tree(db, &id) {
                Err(failure) if failure.is_gone() => continue,
                read => read?,
            };
            self.opened_trees.insert(id);
            self.add(db, id)?;
            for child in tree.children {
                match child.held {
                    Held::Folder(inner) => trees.push(inner),
                    Held::File(content) if child.stamp.size > PART as u64 => self.add(db, content)?,
                    Held::File(content) => drop(self.objects.insert(content)),
                    Held::Link(_) | Held::Outside(_) => {}
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, db: &Connection, id: ContentId) -> Fallible<()> {
        if self.objects.insert(id) {
            let mut query = db.prepare_cached("SELECT data FROM objects WHERE id = ? AND form = ?")?;
            for parts in query.query_map((id.0, IN_PARTS), |row| row.get::<_, Vec<u8>>(0))? {
                self.objects.extend(part_ids(&parts?));
            }
        }
        Ok(())
    }
}

fn ids(db: &Connection, sql: &str) -> rusqlite::Result<Vec<ContentId>> {
    db.prepare(sql)?.query_map([], |row| row.get(0).map(ContentId))?.collect()
}

fn number(db: &Connection, sql: &str) -> rusqlite::Result<u64> {
    db.query_row(sql, [], |row| row.get(0).map(i64::unsigned_abs))
}

fn used_bytes(db: &Connection) -> rusqlite::Result<u64> {
    Ok(number(db, "PRAGMA page_count")? * number(db, "PRAGMA page_size")?)
}
