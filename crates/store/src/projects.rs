//! The folders that the user has worked in, and what they trust in each.

use reins_protocol::{Result, now};
use rusqlite::OptionalExtension;

use crate::{Durability, Store};

impl Store {
    /// The most recently used comes first.
    pub async fn projects(&self) -> Result<Vec<String>> {
        self.read(|db| {
            let mut query = db.prepare_cached("SELECT path FROM projects ORDER BY used_at DESC")?;
            Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
        })
        .await
    }

    /// Marks a project as just used. Returns whether it is new.
    pub async fn use_project(&self, path: String) -> Result<bool> {
        self.write(Durability::Crash, move |db| {
            let known = db.execute("UPDATE projects SET used_at = ? WHERE path = ?", (now(), &path))? > 0;
            if !known {
                db.execute("INSERT INTO projects (path, used_at) VALUES (?, ?)", (&path, now()))?;
            }
            Ok(!known)
        })
        .await
    }

    pub async fn trusted_fingerprint(&self, path: String) -> Result<Option<String>> {
        self.read(move |db| {
            let found = db.query_row("SELECT trusted FROM projects WHERE path = ?", [path], |row| row.get(0));
            Ok(found.optional()?.flatten())
        })
        .await
    }

    pub async fn trust_project(&self, path: String, fingerprint: String) -> Result<()> {
        self.write(Durability::PowerCut, move |db| {
            let sql = "INSERT INTO projects VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET trusted = ?3";
            db.execute(sql, (path, now(), fingerprint))?;
            Ok(())
        })
        .await
    }
}
