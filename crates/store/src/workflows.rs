//! Runs of workflows. A run's log holds little but its own changes, so it is read whole.

use reins_protocol::*;
use rusqlite::params;

use crate::log::known_event;
use crate::sessions::find;
use crate::{Store, json};

/// The quotes of a title are escaped, so none can match.
pub(crate) const RUNS: &str = r#"SELECT body FROM sessions INDEXED BY sessions_of_workflows
    WHERE instr(body, '"workflow":{') AND (?1 IS NULL OR cwd = ?1) AND deleted_at IS NULL
    ORDER BY updated_at DESC, key DESC LIMIT ?2"#;

pub(crate) fn project(session: &mut Session, at: Timestamp, change: &WorkflowChange) {
    // A crash is noticed at any later time, and that is no sign of life.
    let is_settling = match change {
        WorkflowChange::Step { progress, .. } => progress.task.state == TaskState::Pending,
        change => *change == WorkflowChange::Status { status: WorkflowStatus::Interrupted },
    };
    if !is_settling {
        session.updated_at = at;
    }
    match (change, &mut session.workflow) {
        (WorkflowChange::Started { run }, summary) => {
            *summary = Some(WorkflowSummary { name: run.name.clone(), status: run.status, unattended: run.unattended });
        }
        (WorkflowChange::Status { status }, Some(summary)) => {
            summary.status = *status;
            session.unread = !matches!(status, WorkflowStatus::Running | WorkflowStatus::Cancelled);
        }
        _ => {}
    }
}

impl Store {
    /// None if the session is no run. It comes with the session's last event at that moment.
    pub async fn workflow_run(&self, id: &SessionId) -> Result<Option<(WorkflowRun, Seq)>> {
        let id = id.clone();
        self.read(move |db| {
            let (found, mut run) = (find(db, &id)?, None::<WorkflowRun>);
            if found.session.workflow.is_none() {
                return Ok(None);
            }
            let mut query = db.prepare_cached(
                "SELECT version, body, at FROM events WHERE session = ? AND seq <= ? AND text_of IS NULL ORDER BY seq",
            )?;
            for row in query.query_map(params![found.key, found.head], |row| Ok((known_event(row)?, row.get(2)?)))? {
                let (Some(Event::Workflow { change }), at) = row? else { continue };
                match (*change, &mut run) {
                    (WorkflowChange::Started { run: first }, run) => *run = Some(*first),
                    (change, Some(run)) => run.apply(&change, at),
                    (_, None) => {}
                }
            }
            Ok(run.map(|run| (WorkflowRun { session: id, ..run }, found.head)))
        })
        .await
    }

    /// Of one project or of all, newest first.
    pub async fn workflow_runs(&self, cwd: Option<String>, limit: u32) -> Result<Vec<Session>> {
        self.read(move |db| Ok(json::all(db, RUNS, params![cwd, limit])?)).await
    }
}
