//! What happens next in a run. It follows from the saved state alone, so going on after a crash is the ordinary path.

use reins_protocol::*;
use reins_tasks::graph::cancelled_with;

use super::definition::{Workflow, index_of, task_id};

pub(super) fn change(index: usize, progress: StepProgress) -> WorkflowChange {
    WorkflowChange::Step { index: index as u32, progress: Box::new(progress) }
}

fn state(step: &StepRun) -> TaskState {
    step.progress.task.state
}

fn is_under_way(step: &StepRun) -> bool {
    matches!(state(step), TaskState::Working | TaskState::Waiting)
}

/// The steps that need it can go on.
pub(super) fn is_settled(step: &StepRun) -> bool {
    state(step) == TaskState::Done || state(step) == TaskState::Failed && step.step.may_fail
}

fn ended(step: &StepRun, state: TaskState, problem: Option<TaskProblem>) -> StepProgress {
    let task = TaskProgress { state, problem, ended_at: Some(now()), ..step.progress.task.clone() };
    StepProgress { task, delivery: None, ..step.progress.clone() }
}

/// The changes that are due, and the steps that they start.
pub(super) fn due(workflow: &Workflow, run: &WorkflowRun) -> (Vec<WorkflowChange>, Vec<usize>) {
    let (mut changes, mut starts) = (Vec::new(), Vec::new());
    let mut tasks = workflow.tasks();
    tasks.iter_mut().zip(&run.steps).for_each(|(task, step)| task.progress.state = state(step));
    let has_failed = |(_, step): &(usize, &StepRun)| state(step) == TaskState::Failed && !is_settled(step);
    let failed = run.steps.iter().enumerate().filter(has_failed).map(|(index, _)| task_id(index)).collect();
    for (task, need) in cancelled_with(tasks.iter(), failed) {
        if let Some(need) = need {
            let step = &run.steps[index_of(task)];
            let problem = TaskProblem::NeedCancelled { need };
            changes.push(change(index_of(task), ended(step, TaskState::Cancelled, Some(problem))));
        }
    }

    // A pause costs nothing, and may last for days.
    let takes_room = |step: &StepRun| step.step.kind != WorkflowStepKind::Pause;
    let mut at_work = run.steps.iter().filter(|step| is_under_way(step) && takes_room(step)).count();
    for (index, (step, written)) in run.steps.iter().zip(&workflow.steps).enumerate() {
        if state(step) != TaskState::Pending || !written.needs.iter().all(|need| is_settled(&run.steps[*need])) {
            continue;
        }
        let has_begun = step.progress.task.started_at.is_some();
        if !has_begun && written.condition.as_ref().is_some_and(|(condition, _)| !condition.holds(run)) {
            changes.push(change(index, StepProgress { skipped: true, ..ended(step, TaskState::Done, None) }));
        } else if !takes_room(step) || at_work < workflow.parallel as usize {
            at_work += usize::from(takes_room(step));
            let mut progress = step.progress.clone();
            progress.task.state = TaskState::Working;
            progress.task.started_at.get_or_insert_with(now);
            changes.push(change(index, progress));
            starts.push(index);
        }
    }
    (changes, starts)
}

fn with_status(
    run: &WorkflowRun,
    status: WorkflowStatus,
    changed: impl Fn(&StepRun) -> Option<StepProgress>,
) -> Vec<WorkflowChange> {
    let steps = run.steps.iter().enumerate().filter_map(|(index, step)| Some(change(index, changed(step)?)));
    steps.chain([WorkflowChange::Status { status }]).collect()
}

/// For a run in which nothing is at work any more.
pub(super) fn finish(run: &WorkflowRun, is_cancelled: bool) -> Vec<WorkflowChange> {
    match run.steps.iter().all(is_settled) {
        true => vec![WorkflowChange::Status { status: WorkflowStatus::Passed }],
        false if is_cancelled => cancel(run),
        false => vec![WorkflowChange::Status { status: WorkflowStatus::Failed }],
    }
}

/// For a run in which nothing is at work any more.
pub fn cancel(run: &WorkflowRun) -> Vec<WorkflowChange> {
    with_status(run, WorkflowStatus::Cancelled, |step| {
        (!state(step).has_ended()).then(|| ended(step, TaskState::Cancelled, Some(TaskProblem::Stopped)))
    })
}

/// A step that was cut off keeps its retries and its delivery, whose turn may have ended well.
pub fn interrupt(run: &WorkflowRun) -> Vec<WorkflowChange> {
    with_status(run, WorkflowStatus::Interrupted, |step| {
        let mut progress = is_under_way(step).then(|| step.progress.clone())?;
        progress.task.state = TaskState::Pending;
        Some(progress)
    })
}

/// In a run that has ended, a step that failed it or was cancelled begins again, with all its retries. One that was only
/// interrupted goes on as if it had not been.
pub fn resume(run: &WorkflowRun) -> Vec<WorkflowChange> {
    let has_ended = matches!(run.status, WorkflowStatus::Failed | WorkflowStatus::Cancelled);
    with_status(run, WorkflowStatus::Running, |step| {
        let StepProgress { session, folder, .. } = &step.progress;
        let briefing = if session.is_some() { Briefing::Resume } else { Briefing::Begin };
        (has_ended && !is_settled(step)).then(|| StepProgress {
            task: TaskProgress { briefing, ..TaskProgress::default() },
            session: session.clone(),
            folder: folder.clone(),
            ..StepProgress::default()
        })
    })
}
