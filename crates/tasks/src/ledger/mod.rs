//! A project's long tasks: the graph's tasks, kept apart from any session, with no scheduler and no I/O.
//!
//! [`open`], [`start`] and [`act`] change a `Book`, which the store then saves in the same transaction. The gate's runner
//! carries out a [`run_for`] a task, [`record`] keeps that as evidence, and [`criteria`] says what the evidence is worth
//! now. See `docs/ledger.md`.

mod changes;
mod evidence;
mod tool;
pub mod wording;

#[cfg(test)]
mod tests;

use reins_protocol::{ErrorCode, LongTask, ReinsError, Result, TaskId, TaskState};

pub use self::changes::{Hand, act, open, require_open, require_startable, start};
pub use self::evidence::{criteria, record, run_for};
pub use self::tool::{Request, spec};

pub fn find(tasks: &[LongTask], id: TaskId) -> Result<&LongTask> {
    tasks.iter().find(|long| long.task.id == id).ok_or_else(|| no_such_task(id))
}

fn find_mut(tasks: &mut [LongTask], id: TaskId) -> Result<&mut LongTask> {
    tasks.iter_mut().find(|long| long.task.id == id).ok_or_else(|| no_such_task(id))
}

fn no_such_task(id: TaskId) -> ReinsError {
    ReinsError::new(ErrorCode::NotFound, format!("This project has no task {id}")).hint("List its tasks.")
}

/// Those of a task's needs that are not done.
pub fn waits_for(tasks: &[LongTask], long: &LongTask) -> Vec<TaskId> {
    let is_done = |id| find(tasks, id).is_ok_and(|need| need.task.progress.state == TaskState::Done);
    long.task.spec.needs.iter().copied().filter(|need| !is_done(*need)).collect()
}
