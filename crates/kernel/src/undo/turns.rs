//! Which turns a request means, and what went on while they ran.

use reins_protocol::*;
use reins_store::{Activity, CallTime, Store};
use reins_workspace::undo::{PastTurn, Period, RivalTurn, SLACK_MS};

/// As much of a session's end as holds the turns that are meant, and at least its last turn.
pub(super) async fn latest(store: &Store, of: &Session, target: UndoTarget, scope: UndoScope) -> Result<Vec<Turn>> {
    let (mut reach, wanted) = match target {
        UndoTarget::Last { count } => (count.max(1), count as usize),
        UndoTarget::From { turn } => (of.turns.saturating_sub(turn).saturating_add(1), 0),
        UndoTarget::Redo => (1, 0),
    };
    loop {
        let first = of.turns.saturating_sub(reach) + 1;
        let turns = store.turns(&of.id, first, TurnNumber::MAX).await?;
        if first == 1 || turns.iter().filter(|turn| remains(turn, scope)).count() >= wanted {
            return Ok(turns);
        }
        reach = reach.saturating_mul(4);
    }
}

/// With both, it is the turns that are still in the conversation that count: the files of a turn that left it were
/// kept on purpose.
fn remains(turn: &Turn, scope: UndoScope) -> bool {
    !if scope.has_conversation() { turn.undone.conversation } else { turn.undone.files }
}

/// Oldest first.
pub(super) fn chosen(mut turns: Vec<Turn>, target: UndoTarget, scope: UndoScope) -> Result<Vec<Turn>> {
    let last = turns.last().map_or(0, |turn| turn.number);
    turns.retain(|turn| remains(turn, scope));
    match target {
        UndoTarget::Last { count: 0 } => {
            return Err(ReinsError::invalid("The number of turns to undo is 0").hint("Give 1 or more."));
        }
        UndoTarget::Last { count } => turns = turns.split_off(turns.len().saturating_sub(count as usize)),
        UndoTarget::From { turn } if turn == 0 || turn > last => {
            return Err(ReinsError::new(ErrorCode::NotFound, format!("This session has no turn {turn}"))
                .hint("`reins session show` lists its turns."));
        }
        UndoTarget::From { turn: first } => turns.retain(|turn| turn.number >= first),
        UndoTarget::Redo => turns.clear(),
    }
    if turns.is_empty() {
        let hint = if last == 0 { "The session has had no turn yet." } else { "Those turns are undone already." };
        return Err(ReinsError::new(ErrorCode::NotFound, "There is nothing to undo").hint(hint));
    }
    Ok(turns)
}

/// The time about which the store is asked. It is a little wider than the turns, since calls near them count.
pub(super) fn time_of(turns: &[Turn]) -> (Timestamp, Timestamp) {
    // They are not in order if the clock was set back meanwhile.
    let times = || turns.iter().flat_map(|turn| [turn.started_at, turn.ended_at.unwrap_or(Timestamp::MAX)]);
    (times().min().unwrap_or(0) - SLACK_MS, times().max().unwrap_or(0).saturating_add(SLACK_MS))
}

/// The turn as the engine takes it, or why its files cannot go back. Its snapshots may yet prove to be pruned.
pub(super) fn past(turn: &Turn, activity: &Activity) -> Result<PastTurn, UndoGap> {
    let Some((before, after)) = turn.snapshots.pair() else {
        let message = match &turn.snapshots.no_undo {
            None | Some(NoUndo::Unfinished) => "It was cut off before its second snapshot".to_owned(),
            Some(NoUndo::TooManyFiles) => "The folder has over 500,000 files, so it is not copied".to_owned(),
            Some(NoUndo::Imported) => "It was imported, so Reins has no snapshot of it".to_owned(),
            Some(NoUndo::DiskFull) => "The disk was too full for a snapshot".to_owned(),
            Some(NoUndo::Failed { message }) => message.clone(),
        };
        return Err(UndoGap { turn: turn.number, pruned: false, message });
    };
    let (from, until) = time_of(std::slice::from_ref(turn));
    let is_near = |period: &Period| period.from <= until && from <= period.until;
    let near = |calls: &[CallTime]| calls.iter().map(|&(from, until)| Period { from, until }).filter(is_near).collect();
    let mut rivals = Vec::new();
    for other in &activity.others {
        rivals.extend(other.turns.iter().filter(|turn| is_near(&period(turn))).map(|turn| RivalTurn {
            session: other.session.id.clone(),
            folder: other.session.cwd.clone().into(),
            before: turn.snapshots.before.clone(),
            after: turn.snapshots.after.clone(),
            period: period(turn),
            calls: near(&other.calls),
        }));
    }
    Ok(PastTurn {
        before: before.clone(),
        after: after.clone(),
        period: period(turn),
        calls: near(&activity.calls),
        saved_meanwhile: turn.snapshots.saved_meanwhile.clone(),
        rivals,
    })
}

pub(super) fn pruned(turn: TurnNumber) -> UndoGap {
    UndoGap { turn, pruned: true, message: "Its snapshots have been pruned".to_owned() }
}

pub(super) fn shared(turn: TurnNumber) -> UndoGap {
    let message = "They are the work of the session that this one was forked from, in the same folder".to_owned();
    UndoGap { turn, pruned: false, message }
}

fn period(turn: &Turn) -> Period {
    Period { from: turn.started_at, until: turn.ended_at.unwrap_or(Timestamp::MAX).max(turn.started_at) }
}
