//! One undo or redo: what the log says of it, then its files, then its marker. A preview is the same without writing.

use reins_protocol::*;
use reins_session::Hold;
use reins_store::Activity;
use reins_workspace::snapshots::Snapshots;
use reins_workspace::undo::{Plan, Restorer, shown};
use tokio::runtime::Handle;

use super::turns;
use crate::Kernel;

const MAX_PICKS: usize = 500_000;
const MARKED_FILES: usize = 200;
const OUTSIDE_SHOWN: usize = 100;

pub(super) struct Job {
    session: Session,
    /// Complete but for its id and what it says of files.
    marker: UndoMarker,
    files: FileWork,
}

enum FileWork {
    None,
    Undo { turns: Vec<Turn>, activity: Activity, picks: Vec<String> },
    Redo { restore: String },
}

impl Kernel {
    pub(super) async fn undo_job(&self, id: &SessionId, request: UndoRequest) -> Result<Job> {
        let UndoRequest { target, scope, picks, seen } = request;
        let session = self.store().session(id).await?.unless_deleted()?;
        if session.last_status == Some(TurnStatus::Running) {
            return Err(ReinsError::new(ErrorCode::Busy, "A turn is running in this session")
                .hint("Wait for it to end, or stop it, and then undo."));
        }
        if seen.is_some_and(|seen| seen != session.turns) {
            return Err(ReinsError::new(ErrorCode::TooLate, "The session has had another turn since that preview")
                .hint("Look at the preview again."));
        }
        if picks.len() > MAX_PICKS {
            return Err(ReinsError::invalid("At most 500,000 paths can be picked").hint("Pick their folders."));
        }
        if target == UndoTarget::Redo {
            let undo = self.store().redoable(id).await?.ok_or_else(nothing_to_redo)?;
            let files = if undo.written > 0 { FileWork::Redo { restore: undo.id.clone() } } else { FileWork::None };
            let marker = UndoMarker { redoes: Some(undo.id.clone()), ..undo };
            return Ok(Job { session, marker, files });
        }

        let mut turns = turns::chosen(turns::latest(self.store(), &session, target, scope).await?, target, scope)?;
        let numbers = |turns: &[Turn]| turns.iter().map(|turn| turn.number).collect::<Vec<_>>();
        let conversation_turns = if scope.has_conversation() { numbers(&turns) } else { Vec::new() };
        turns.retain(|turn| scope.has_files() && !turn.undone.files);
        let marker = UndoMarker { conversation_turns, file_turns: numbers(&turns), ..UndoMarker::default() };
        if turns.is_empty() {
            return Ok(Job { session, marker, files: FileWork::None });
        }
        let (from, until) = turns::time_of(&turns);
        let activity = self.store().activity(id, from, until).await?;
        Ok(Job { session, marker, files: FileWork::Undo { turns, activity, picks } })
    }
}

impl Job {
    /// With no hold, it is a preview.
    pub async fn run(self, kernel: &Kernel, hold: Option<Hold>) -> Result<UndoPlan> {
        let mut report = self.empty_report();
        if matches!(self.files, FileWork::None) {
            if let Some(hold) = hold {
                hold.mark_undo(self.marker_for(&uuid::Uuid::new_v4().simple().to_string(), &report)).await?;
            }
            return Ok(report);
        }
        kernel.require_worktree(&self.session).await?;
        kernel.require_no_git_work(&self.session)?;
        let (Session { id, cwd, .. }, snapshots) = (self.session.clone(), kernel.snapshots());
        let restore = move |restorer: &Restorer| {
            self.restore(restorer, &snapshots, hold.as_ref(), &mut report)?;
            Ok(report)
        };
        let mut report = kernel.with_restorer(&cwd, Some(id), restore).await?;
        name_other_sessions(kernel, &mut report).await;
        Ok(report)
    }

    fn restore(
        &self,
        restorer: &Restorer,
        snapshots: &Snapshots,
        hold: Option<&Hold>,
        report: &mut UndoPlan,
    ) -> Result<()> {
        let log = |id: &str, report: &UndoPlan| {
            hold.map_or(Ok(()), |hold| Handle::current().block_on(hold.mark_undo(self.marker_for(id, report))))
        };
        let Some(mut plan) = self.plan(restorer, snapshots, &mut report.gaps)? else {
            return match report.gaps.last() {
                Some(gap) if self.marker.conversation_turns.is_empty() => Err(no_files(gap)),
                _ => log(&uuid::Uuid::new_v4().simple().to_string(), report),
            };
        };
        let outside = snapshots.outside(plan.snapshot())?.into_iter();
        let notable = outside.filter(|(_, why)| *why != OutsideReason::Repository).take(OUTSIDE_SHOWN);
        report.outside = notable.map(|(path, why)| OutsidePath { path: shown(&path), why }).collect();
        if hold.is_none() {
            describe(&plan, report);
            return Ok(());
        }
        let kind = if report.redo { RestoreKind::Redo } else { RestoreKind::Undo };
        let id = restorer.apply(&mut plan, kind, |id, done| {
            describe(done, report);
            log(id, report)
        })?;
        report.restore = plan.writes().then_some(id);
        Ok(())
    }

    /// None if no turn has snapshots to go by.
    fn plan(&self, restorer: &Restorer, snapshots: &Snapshots, gaps: &mut Vec<UndoGap>) -> Result<Option<Plan>> {
        match &self.files {
            FileWork::None => Ok(None),
            FileWork::Redo { restore } => {
                let plan = restorer.plan_redo(restore)?;
                if plan.is_none() {
                    gaps.extend(self.marker.file_turns.iter().copied().map(turns::pruned));
                }
                Ok(plan)
            }
            FileWork::Undo { turns, activity, picks } => {
                let mut usable = Vec::new();
                // A turn with nothing noted never reached its harness, and so changed nothing.
                for turn in turns.iter().filter(|turn| turn.snapshots != TurnSnapshots::default()) {
                    match turns::past(turn, activity) {
                        _ if self.session.shares_work_of(turn.number) => gaps.push(turns::shared(turn.number)),
                        Ok(past) if snapshots.has(&past.before)? && snapshots.has(&past.after)? => usable.push(past),
                        Ok(_) => gaps.push(turns::pruned(turn.number)),
                        Err(gap) => gaps.push(gap),
                    }
                }
                (!usable.is_empty()).then(|| restorer.plan_undo(&usable, picks)).transpose()
            }
        }
    }

    fn empty_report(&self) -> UndoPlan {
        let UndoMarker { redoes, conversation_turns, file_turns, .. } = &self.marker;
        let (scope, turns) = match (conversation_turns.is_empty(), file_turns.is_empty()) {
            (true, _) => (UndoScope::Files, file_turns),
            (false, true) => (UndoScope::Conversation, conversation_turns),
            (false, false) => (UndoScope::Both, conversation_turns),
        };
        UndoPlan {
            redo: redoes.is_some(),
            scope,
            turns: turns.clone(),
            last_turn: self.session.turns,
            files: Vec::new(),
            safe: 0,
            merged: 0,
            kept: 0,
            gaps: Vec::new(),
            outside: Vec::new(),
            restore: None,
        }
    }

    fn marker_for(&self, id: &str, report: &UndoPlan) -> UndoMarker {
        let written = report.files.iter().filter(|file| file.verdict != FileVerdict::Kept);
        let mut marker = UndoMarker {
            id: id.to_owned(),
            files: written.take(MARKED_FILES).map(|file| file.path.clone()).collect(),
            written: report.safe + report.merged,
            kept: report.kept,
            ..self.marker.clone()
        };
        // The log must not say that the files of a turn with no undo went back.
        if !report.redo {
            marker.file_turns.retain(|turn| report.gaps.binary_search_by_key(turn, |gap| gap.turn).is_err());
        }
        marker
    }
}

fn describe(plan: &Plan, report: &mut UndoPlan) {
    report.files = plan.files();
    let count = |verdict| report.files.iter().filter(|file| file.verdict == verdict).count() as u32;
    [report.safe, report.merged, report.kept] = [FileVerdict::Safe, FileVerdict::Merged, FileVerdict::Kept].map(count);
}

async fn name_other_sessions(kernel: &Kernel, report: &mut UndoPlan) {
    let mut titles = std::collections::HashMap::new();
    for file in &mut report.files {
        let Some(KeptReason::OtherSession { session, title }) = &mut file.reason else { continue };
        if !titles.contains_key(&*session) {
            let found = kernel.store().session(session).await;
            titles.insert(session.clone(), found.map(|other| other.title).unwrap_or_default());
        }
        *title = titles.get(&*session).cloned().unwrap_or_default();
    }
}

fn nothing_to_redo() -> ReinsError {
    ReinsError::new(ErrorCode::NotFound, "There is nothing to redo")
        .hint("An undo can be redone until the next turn. After that, `reins recover` copies out what it displaced.")
}

fn no_files(UndoGap { turn, message, .. }: &UndoGap) -> ReinsError {
    ReinsError::new(ErrorCode::Unsupported, format!("The files of turn {turn} cannot be restored. {message}"))
        .hint("Its conversation can still be undone.")
}
