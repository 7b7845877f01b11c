//! Each project's long tasks, and the sessions that are attached to them. They are in no session's log.

use reins_protocol::{LongTask, Result, SessionId, TaskHistory, TaskId, TurnNumber};
use rusqlite::{Connection, OptionalExtension};

use crate::json::{self, Json};
use crate::{Durability, Store};

/// A project's long tasks, with the history of one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Book {
    /// Oldest first.
    pub tasks: Vec<LongTask>,
    /// The task that was asked for, or else the number of the next.
    pub id: TaskId,
    pub history: TaskHistory,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attached {
    pub project: String,
    pub task: TaskId,
    /// The session's latest turn when the user attached it. None if it took the task up itself.
    pub after_turn: Option<TurnNumber>,
}

impl Store {
    pub async fn book(&self, project: String, id: Option<TaskId>) -> Result<Book> {
        self.read(move |db| Ok(read_book(db, &project, id)?)).await
    }

    /// The most recently changed comes first.
    pub async fn open_long_tasks(&self, project: String) -> Result<Vec<LongTask>> {
        let sql = "SELECT head FROM long_tasks WHERE project = ? AND open ORDER BY updated_at DESC, id DESC";
        self.read(move |db| Ok(json::all(db, sql, [project])?)).await
    }

    /// One transaction, so a change sees all that any process has made before it. If it fails, nothing is saved.
    pub async fn change_book(
        &self,
        project: String,
        id: Option<TaskId>,
        change: impl FnOnce(&mut Book) -> Result<()> + Send + 'static,
    ) -> Result<TaskId> {
        self.write(Durability::PowerCut, move |db| {
            let old = read_book(db, &project, id)?;
            let mut new = old.clone();
            change(&mut new)?;
            for long in new.tasks.iter().filter(|long| !old.tasks.contains(long)) {
                db.execute(
                    "INSERT INTO long_tasks VALUES (?1, ?2, ?3, ?4, ?5, NULL)
                     ON CONFLICT DO UPDATE SET open = ?3, updated_at = ?4, head = ?5",
                    (&project, long.task.id, !long.task.progress.state.has_ended(), long.updated_at, Json(long)),
                )?;
            }
            let row = (&project, new.id);
            if !new.tasks.iter().any(|long| long.task.id == new.id) {
                // The row stays, so that its number is never used again.
                let blank = "UPDATE long_tasks SET open = 0, head = NULL, history = NULL WHERE project = ? AND id = ?";
                db.execute(blank, row)?;
                db.execute("DELETE FROM task_sessions WHERE project = ? AND task = ?", row)?;
            } else if new.history != old.history {
                let sql = "UPDATE long_tasks SET history = ? WHERE project = ? AND id = ?";
                db.execute(sql, (Json(&new.history), row.0, row.1))?;
            }
            Ok(new.id)
        })
        .await
    }

    pub async fn attached(&self, session: &SessionId) -> Result<Option<Attached>> {
        let session = session.clone();
        self.read(move |db| {
            let mut query = db.prepare_cached("SELECT project, task, after_turn FROM task_sessions WHERE id = ?")?;
            let found = query.query_row([session.as_str()], |row| {
                Ok(Attached { project: row.get(0)?, task: row.get(1)?, after_turn: row.get(2)? })
            });
            Ok(found.optional()?)
        })
        .await
    }

    pub async fn set_attached(&self, session: &SessionId, attached: Option<Attached>) -> Result<()> {
        let session = session.clone();
        self.write(Durability::Crash, move |db| {
            db.execute("DELETE FROM task_sessions WHERE id = ?", [session.as_str()])?;
            if let Some(Attached { project, task, after_turn }) = attached {
                let row = (session.as_str(), project, task, after_turn);
                db.execute("INSERT INTO task_sessions VALUES (?, ?, ?, ?)", row)?;
            }
            Ok(())
        })
        .await
    }

    /// In the order in which they were attached, those in the bin too.
    pub async fn sessions_of_task(&self, project: String, task: TaskId) -> Result<Vec<reins_protocol::Session>> {
        let sql = "SELECT body FROM task_sessions JOIN sessions USING (id)
                   WHERE project = ? AND task = ? AND deleted_at IS NOT 0 ORDER BY task_sessions.rowid";
        self.read(move |db| Ok(json::all(db, sql, (project, task))?)).await
    }
}

fn read_book(db: &Connection, project: &str, id: Option<TaskId>) -> rusqlite::Result<Book> {
    let tasks =
        json::all(db, "SELECT head FROM long_tasks WHERE project = ? AND head NOT NULL ORDER BY id", [project])?;
    let next = "SELECT coalesce(max(id), 0) + 1 FROM long_tasks WHERE project = ?";
    let id = id.map_or_else(|| db.query_row(next, [project], |row| row.get(0)), Ok)?;
    let sql = "SELECT history FROM long_tasks WHERE project = ? AND id = ? AND history NOT NULL";
    Ok(Book { tasks, id, history: json::one(db, sql, (project, id))?.unwrap_or_default() })
}
