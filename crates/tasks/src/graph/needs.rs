//! The rules for what tasks need of each other, in a team's graph, a project's ledger and a workflow.

use std::collections::{HashMap, HashSet, VecDeque};

use reins_protocol::{Result, Task, TaskId, TaskState};

use super::limits::{MAX_NEEDS, refuse};

/// The needs as they are saved. `find` gives a task that may be needed, or says why there is none.
pub(crate) fn admit_needs<'a>(
    task: TaskId,
    mut needs: Vec<TaskId>,
    find: impl Fn(TaskId) -> Result<&'a Task>,
) -> Result<Vec<TaskId>> {
    if needs.len() > MAX_NEEDS {
        return refuse(format!("A task can need at most {MAX_NEEDS} others"), "Gather some behind one task.");
    }
    needs.sort_unstable();
    needs.dedup();
    if let Some(cycle) = cycle(task, &needs, |id| find(id).ok()) {
        let cycle = cycle.iter().map(TaskId::to_string).collect::<Vec<_>>().join(" → ");
        return refuse(format!("Tasks cannot need each other in a cycle: {cycle}"), "Take one of those needs out.");
    }
    for need in &needs {
        if find(*need)?.progress.state == TaskState::Cancelled {
            return refuse(format!("Task {task} would need task {need}, which was cancelled"), "Retry that one first.");
        }
    }
    Ok(needs)
}

/// What cancelling `first` cancels, each with the need that it follows. A conflict's task and the task that it resolves
/// go together.
pub fn cancelled_with<'a>(tasks: impl Iterator<Item = &'a Task>, first: Vec<TaskId>) -> Vec<(TaskId, Option<TaskId>)> {
    let (mut followers, mut left) = (HashMap::<TaskId, Vec<TaskId>>::new(), HashSet::new());
    for task in tasks {
        for need in task.spec.needs.iter().chain(&task.resolves) {
            followers.entry(*need).or_default().push(task.id);
        }
        followers.entry(task.id).or_default().extend(task.resolves);
        if !matches!(task.progress.state, TaskState::Done | TaskState::Cancelled) {
            left.insert(task.id);
        }
    }
    let mut queue: VecDeque<_> = first.into_iter().map(|task| (task, None)).collect();
    let mut cancelled = Vec::new();
    while let Some((id, cause)) = queue.pop_front() {
        if left.remove(&id) {
            cancelled.push((id, cause));
            queue.extend(followers.remove(&id).into_iter().flatten().map(|follower| (follower, Some(id))));
        }
    }
    cancelled
}

/// The shortest way from `task` back to itself, if it had these needs.
pub fn cycle<'a>(task: TaskId, needs: &[TaskId], find: impl Fn(TaskId) -> Option<&'a Task>) -> Option<Vec<TaskId>> {
    let mut needed_by = HashMap::new();
    let mut queue = VecDeque::from([task]);
    while let Some(at) = queue.pop_front() {
        let next = if at == task { needs } else { find(at).map_or(&[][..], |at| &at.spec.needs) };
        for need in next {
            if *need == task {
                let mut path: Vec<_> = std::iter::successors(Some(at), |at| needed_by.get(at).copied()).collect();
                path.reverse();
                path.push(task);
                return Some(path);
            }
            needed_by.entry(*need).or_insert_with(|| {
                queue.push_back(*need);
                at
            });
        }
    }
    None
}
