//! What the user and a harness may do to a long task. After an error the book is half changed, and is not saved.

use reins_protocol::*;
use reins_redact::redact;
use reins_store::Book;

use super::evidence::{criteria, keep, require_met};
use super::wording::numbers;
use super::{find, find_mut, waits_for};
use crate::gates::validate_check;
use crate::graph::limits::{MAX_CHECKS, MAX_TASKS, admit, check_text, refuse};
use crate::graph::needs::{admit_needs, cancelled_with};

/// All of it reaches a reviewer.
const MAX_GOAL_BYTES: usize = 16 << 10;
const MAX_CHECKPOINT_BYTES: usize = 4 << 10;
const MAX_LINE_BYTES: usize = 1 << 10;
const MAX_CHECKPOINTS: usize = 500;

/// Who makes a change, and when.
pub struct Hand {
    /// With none, the user.
    pub harness: Option<HarnessId>,
    /// The fingerprint of the files, for attesting and completing.
    pub files: Option<String>,
    pub now: Timestamp,
}

impl Hand {
    fn party(&self) -> Party {
        if self.harness.is_some() { Party::Lead } else { Party::User }
    }
}

pub fn open(book: &mut Book, draft: TaskDraft, folder: String, hand: &Hand) -> Result<()> {
    if book.tasks.len() >= MAX_TASKS {
        return refuse(format!("A project can have at most {MAX_TASKS} tasks"), "Remove some that have ended.");
    }
    let TaskDraft { title, goal, next_step, criteria, needs } = draft;
    let mut spec = worded(title, &goal, hand)?;
    spec.needs = needs_of(book, needs)?;
    add_criteria(&mut spec.checks, criteria)?;
    let task = Task { id: book.id, spec, by: hand.party(), resolves: None, progress: TaskProgress::default() };
    book.tasks.push(LongTask { task, next_step: step(&next_step)?, folder, revision: 0, updated_at: hand.now });
    Ok(())
}

pub fn require_open(long: &LongTask) -> Result<()> {
    let (how, hint) = match long.task.progress.state {
        TaskState::Done => ("is done", "Open a new task for what is left."),
        TaskState::Cancelled => ("was cancelled", "The user can reopen it."),
        _ => return Ok(()),
    };
    Err(ReinsError::new(ErrorCode::TooLate, format!("Task {} {how}", long.task.id)).hint(hint))
}

/// As in a team, work on a task starts only when all that it needs is done.
pub fn require_startable(tasks: &[LongTask], id: TaskId) -> Result<()> {
    let long = find(tasks, id)?;
    require_open(long)?;
    match &waits_for(tasks, long)[..] {
        [] => Ok(()),
        needs => {
            let message = format!("Task {id} needs work that is not done: {}", numbers(needs));
            Err(ReinsError::new(ErrorCode::Gate, message).hint("Complete that first."))
        }
    }
}

/// A session is about to be attached.
pub fn start(book: &mut Book, now: Timestamp) -> Result<()> {
    require_startable(&book.tasks, book.id)?;
    let long = find_mut(&mut book.tasks, book.id)?;
    (long.task.progress.state, long.updated_at) = (TaskState::Working, now);
    long.task.progress.started_at.get_or_insert(now);
    Ok(())
}

pub fn act(book: &mut Book, action: TaskAction, hand: &Hand) -> Result<()> {
    if let Some(what) = hand.harness.as_ref().and(only_the_users(&action)) {
        return Err(ReinsError::new(ErrorCode::InsideSession, format!("Only the user can {what}")).hint("Ask them to."));
    }
    let mut long = find(&book.tasks, book.id)?.clone();
    if !matches!(action, TaskAction::Reopen | TaskAction::Remove) {
        require_open(&long)?;
    }
    match action {
        TaskAction::Edit { title, goal, needs } => {
            let old = &mut long.task.spec;
            let new = worded(title.unwrap_or(old.title.clone()), goal.as_ref().unwrap_or(&old.prompt), hand)?;
            long.revision += u32::from((&new.title, &new.prompt) != (&old.title, &old.prompt));
            (old.title, old.prompt) = (new.title, new.prompt);
            if let Some(needs) = needs {
                old.needs = needs_of(book, needs)?;
            }
        }
        TaskAction::Progress { checkpoint, next_step } => {
            checkpoint.map(|text| add_checkpoint(book, &text, hand)).transpose()?;
            if let Some(text) = next_step {
                long.next_step = step(&text)?;
            }
        }
        TaskAction::Criteria { add, remove } => {
            let checks = &mut long.task.spec.checks;
            if !remove.iter().all(|check| checks.contains(check)) {
                return Err(no_such_criterion(book.id));
            }
            checks.retain(|check| !remove.contains(check));
            add_criteria(checks, add)?;
            book.history.evidence.retain(|evidence| checks.contains(&evidence.result.check));
        }
        TaskAction::Attest { statement, holds } => attest(book, &long, Check::Attest { statement }, holds, hand)?,
        TaskAction::Complete => {
            require_startable(&book.tasks, book.id)?;
            require_met(book.id, &criteria(&long, &book.history, hand.files.as_deref()))?;
            (long.task.progress.state, long.task.progress.ended_at) = (TaskState::Done, Some(hand.now));
            long.next_step.clear();
        }
        TaskAction::Cancel => return cancel(book, hand.now),
        TaskAction::Reopen => {
            if long.task.progress.state != TaskState::Cancelled {
                return refuse(format!("Task {} was not cancelled", book.id), "Only such a task can be reopened.");
            }
            needs_of(book, long.task.spec.needs.clone())?;
            long.task.progress = TaskProgress::default();
        }
        TaskAction::Remove => return remove(book),
    }
    *find_mut(&mut book.tasks, book.id)? = LongTask { updated_at: hand.now, ..long };
    Ok(())
}

/// All that could make a task easier to complete, or make it go away.
fn only_the_users(action: &TaskAction) -> Option<&'static str> {
    match action {
        TaskAction::Progress { .. } | TaskAction::Complete => None,
        TaskAction::Criteria { remove, .. } => (!remove.is_empty()).then_some("remove a criterion"),
        TaskAction::Edit { .. } => Some("change a task's goal or needs"),
        TaskAction::Attest { .. } => Some("attest"),
        TaskAction::Cancel | TaskAction::Reopen | TaskAction::Remove => Some("cancel, reopen or remove a task"),
    }
}

fn worded(title: String, goal: &str, hand: &Hand) -> Result<TaskSpec> {
    check_text("A task's goal", goal, MAX_GOAL_BYTES)?;
    admit(TaskSpec { title, prompt: plain(goal), ..TaskSpec::default() }, hand.party())
}

fn plain(text: &str) -> String {
    text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n")
}

fn step(text: &str) -> Result<String> {
    if !text.trim().is_empty() {
        check_text("The next step", text, MAX_LINE_BYTES)?;
    }
    Ok(one_line(&redact(text)))
}

fn needs_of(book: &Book, needs: Vec<TaskId>) -> Result<Vec<TaskId>> {
    admit_needs(book.id, needs, |id| find(&book.tasks, id).map(|long| &long.task))
}

fn add_checkpoint(book: &mut Book, text: &str, hand: &Hand) -> Result<()> {
    check_text("A checkpoint", text, MAX_CHECKPOINT_BYTES)?;
    if book.history.checkpoints.len() >= MAX_CHECKPOINTS {
        return refuse(format!("A task can have at most {MAX_CHECKPOINTS} checkpoints"), "Go on in a new task.");
    }
    let text = redact(&plain(text)).into_owned();
    book.history.checkpoints.push(TaskCheckpoint { text, by: hand.harness.clone(), at: hand.now });
    Ok(())
}

/// One that is there already is passed over, so a definition names one criterion.
fn add_criteria(checks: &mut Vec<Check>, more: Vec<Check>) -> Result<()> {
    for check in more {
        let check = match check {
            Check::Attest { statement } => {
                check_text("A statement to attest", &statement, MAX_LINE_BYTES)?;
                Check::Attest { statement: one_line(&redact(&statement)) }
            }
            // It would pass unread.
            Check::Review { review: ReviewCheck { risk: Some(_), .. } } => {
                return refuse("A criterion's review cannot depend on risk", "Leave the risk out.");
            }
            check => validate_check(&check).map(|()| check)?,
        };
        if !checks.contains(&check) {
            checks.push(check);
        }
        if checks.len() > MAX_CHECKS {
            return refuse(format!("A task can have at most {MAX_CHECKS} criteria"), "Put some of them in one script.");
        }
    }
    Ok(())
}

fn no_such_criterion(task: TaskId) -> ReinsError {
    ReinsError::new(ErrorCode::NotFound, format!("Task {task} has no such criterion")).hint("Look at it again.")
}

fn attest(book: &mut Book, long: &LongTask, check: Check, holds: bool, hand: &Hand) -> Result<()> {
    if !long.task.spec.checks.contains(&check) {
        return Err(no_such_criterion(book.id));
    }
    book.history.evidence.retain(|evidence| evidence.result.check != check);
    if holds {
        let files = hand.files.clone().ok_or_else(|| ReinsError::internal("The files were not read"))?;
        let result = CheckResult { status: CheckStatus::Passed, ..CheckResult::waiting(check) };
        let (task, revision) = (book.id, long.revision);
        keep(&mut book.history, TaskEvidence { task, revision, result, files, changed: Vec::new(), at: hand.now });
    }
    Ok(())
}

fn cancel(book: &mut Book, now: Timestamp) -> Result<()> {
    for (id, need) in cancelled_with(book.tasks.iter().map(|long| &long.task), vec![book.id]) {
        let long = find_mut(&mut book.tasks, id)?;
        let progress = &mut long.task.progress;
        (progress.state, progress.ended_at, long.updated_at) = (TaskState::Cancelled, Some(now), now);
        progress.problem = need.map(|need| TaskProblem::NeedCancelled { need });
    }
    Ok(())
}

fn remove(book: &mut Book) -> Result<()> {
    let id = book.id;
    if !find(&book.tasks, id)?.task.progress.state.has_ended() {
        return refuse(format!("Task {id} is open"), "Cancel it first.");
    }
    book.tasks.retain(|long| long.task.id != id);
    // It was done, or else those that need it were cancelled with it.
    book.tasks.iter_mut().for_each(|long| long.task.spec.needs.retain(|need| *need != id));
    Ok(())
}
