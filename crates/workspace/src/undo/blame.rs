//! Whose work a change between a turn's two snapshots is.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use reins_protocol::{KeptReason, RestoreKind, Result, SessionId, SnapshotId, Timestamp, now};

use super::history::{History, Record};
use super::plan::{Change, Reversal, shown};
use crate::git::Git;
use crate::snapshots::{Difference, Node, Snapshots};

/// A change this close to a tool call is that call's. Some file systems keep times no finer.
pub const SLACK_MS: Timestamp = 2000;

/// From one time to another. What has not ended lasts until `Timestamp::MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub from: Timestamp,
    pub until: Timestamp,
}

impl Period {
    fn overlaps(self, other: Self) -> bool {
        self.from < other.until && other.from < self.until
    }

    /// Whether it comes within the slack of the time from `from` to `until`.
    pub fn nears(self, from: Timestamp, until: Timestamp) -> bool {
        self.from.saturating_sub(SLACK_MS) <= until && from <= self.until.saturating_add(SLACK_MS)
    }
}

/// A turn to be undone, and what else went on while it ran.
#[derive(Clone, Debug)]
pub struct PastTurn {
    pub before: SnapshotId,
    pub after: SnapshotId,
    pub period: Period,
    /// When the tool calls of the session and its subagents were open.
    pub calls: Vec<Period>,
    /// Files that were saved between those calls, and written again by one.
    pub saved_meanwhile: Vec<String>,
    /// It may hold turns that did not overlap this one.
    pub rivals: Vec<RivalTurn>,
}

/// A turn of another session, in the same folder, or one that holds it or lies in it.
#[derive(Clone, Debug)]
pub struct RivalTurn {
    pub session: SessionId,
    pub folder: PathBuf,
    pub before: Option<SnapshotId>,
    pub after: Option<SnapshotId>,
    pub period: Period,
    pub calls: Vec<Period>,
}

/// Every change of the turn, each with the doubt, if any, that it is the turn's own. `restores` ran while it did.
pub(super) fn reversals(
    snapshots: &Snapshots,
    root: &Path,
    turn: &PastTurn,
    restores: &[Record],
) -> Result<Vec<Reversal>> {
    let differences = snapshots.diff(&turn.before, &turn.after)?;
    // The second snapshot is taken a moment after the turn's end, and may have caught the start of another.
    let until = differences.iter().map(|change| change.after.changed_at).fold(turn.period.until, Timestamp::max);
    let watched = Period { from: turn.period.from, until };

    let mut doubts = vec![None; differences.len()];
    for rival in turn.rivals.iter().filter(|rival| rival.period.overlaps(watched)) {
        for index in may_have_made(snapshots, root, turn, rival, &differences) {
            doubts[index].get_or_insert_with(|| other_session(&rival.session));
        }
    }
    let times = times_of(&differences, turn.period.from);
    let judged =
        differences.into_iter().zip(doubts).zip(times).map(|((Difference { path, before, after }, doubt), at)| {
            let restored = restores.iter().find(|record| record.wrote(&path)).map(|record| match record.logged_in() {
                Some(session) => other_session(session),
                None => KeptReason::NoToolCall,
            });
            let is_a_calls =
                turn.calls.iter().any(|call| call.nears(at, at)) && !turn.saved_meanwhile.contains(&shown(&path));
            let doubt = doubt.or(restored).or((!is_a_calls).then_some(KeptReason::NoToolCall));
            Reversal { path, made: after.node, was: before.node, doubt }
        });
    let mut reversals: Vec<_> = judged.collect();
    keep_moved_together(&mut reversals);
    Ok(reversals)
}

/// When each change was made. What a renamed folder holds keeps its old time, and the old name has only that of the
/// folder around it, which anything there changes. So both go by the time of the new folder.
fn times_of(differences: &[Difference], turn_began: Timestamp) -> Vec<Timestamp> {
    let gone = || differences.iter().filter(|change| change.after.node == Node::Absent);
    let was_at: HashMap<_, _> = gone().map(|it| ((it.path.file_name(), &it.before.node), it.path.as_path())).collect();
    let gone: HashSet<_> = gone().map(|change| change.path.as_path()).collect();
    let made = differences.iter().filter(|change| change.before.node == Node::Absent);
    let made: HashMap<_, _> = made.map(|change| (change.path.as_path(), change.after.changed_at)).collect();

    let (mut times, mut renamed) = (Vec::new(), HashMap::new());
    for Difference { path, after, .. } in differences {
        let mut at = after.changed_at;
        if let Some(old) = was_at.get(&(path.file_name(), &after.node)).filter(|_| at < turn_began) {
            at = path.ancestors().skip(1).filter_map(|folder| made.get(folder)).copied().fold(at, Timestamp::max);
            renamed.extend(old.ancestors().skip(1).filter(|folder| gone.contains(folder)).last().map(|it| (it, at)));
        }
        times.push(at);
    }
    let own_or_folders = |(change, at): (&Difference, Timestamp)| {
        change.path.ancestors().find_map(|folder| renamed.get(folder)).copied().unwrap_or(at)
    };
    differences.iter().zip(times).map(own_or_folders).collect()
}

/// A new file stays if a deletion of the same name does: it may be that file, moved and edited.
fn keep_moved_together(reversals: &mut [Reversal]) {
    let is_file = |node: &Node| matches!(node, Node::File { .. });
    let deletions = reversals.iter().filter(|it| it.made == Node::Absent && is_file(&it.was));
    let doubted: HashMap<_, _> =
        deletions.filter_map(|it| Some((it.path.file_name()?.to_owned(), it.doubt.clone()?))).collect();
    for new in reversals.iter_mut().filter(|it| it.was == Node::Absent && is_file(&it.made) && it.doubt.is_none()) {
        new.doubt = new.path.file_name().and_then(|name| doubted.get(name)).cloned();
    }
}

/// Notes the files that a session's merge has just written in the project, whose `HEAD` was at `before`. To a turn that
/// runs there meanwhile, they are another session's work.
pub fn note_landing(snapshots: &Snapshots, project: &Git, before: &str, session: SessionId) -> Result<()> {
    let Some(latest) = snapshots.latest(project.folder())? else { return Ok(()) };
    let paths = project.read(["diff-tree", "-r", "-z", "--name-only", "--relative", before, "HEAD"]).fields()?;
    // With nothing displaced, it is listed among no restores.
    let change = |path: String| Change { path: path.into(), from: Node::Absent, to: Node::Absent };
    let mut changes: Vec<_> = paths.into_iter().map(change).collect();
    changes.sort_by(|one, other| one.path.cmp(&other.path));
    let (id, session) = (uuid::Uuid::new_v4().simple().to_string(), Some(session));
    let record = Record { id, root: None, kind: RestoreKind::Redo, session, at: now(), before: latest, changes };
    History::of(snapshots, project.folder()).save(&record)
}

/// The kernel fills in the title.
fn other_session(session: &SessionId) -> KeptReason {
    KeptReason::OtherSession { session: session.clone(), title: String::new() }
}

/// A rival is cleared of a change if it ran no tool up to then, or if the path stayed as it was while both turns ran.
/// A call that had closed by the change time does not clear it: that time is only the last of perhaps several.
fn may_have_made(
    snapshots: &Snapshots,
    root: &Path,
    turn: &PastTurn,
    rival: &RivalTurn,
    differences: &[Difference],
) -> Vec<usize> {
    let in_reach = |(index, change): (usize, &Difference)| {
        let path = root.join(&change.path).strip_prefix(&rival.folder).ok()?.to_owned();
        let ran_a_tool = rival.calls.iter().any(|call| call.nears(turn.period.from, change.after.changed_at));
        ran_a_tool.then_some((index, path))
    };
    let (suspects, paths): (Vec<_>, Vec<_>) = differences.iter().enumerate().filter_map(in_reach).unzip();

    // Where the rival's snapshot is missing, the turn's own stands in, which can only widen the doubt.
    let seen_by_rival = |snapshot: &Option<SnapshotId>, bounds_the_overlap: bool| {
        let found = snapshot.as_ref().filter(|_| bounds_the_overlap).map(|id| snapshots.lookup_all(id, &paths));
        found.and_then(Result::ok).unwrap_or_default()
    };
    let first = seen_by_rival(&rival.before, rival.period.from > turn.period.from);
    let last = seen_by_rival(&rival.after, rival.period.until < turn.period.until);
    let changed_in_overlap = |(place, index): (usize, usize)| {
        let [first, last] = [&first, &last]
            .map(|seen| seen.get(place).map(|entry| &entry.node).filter(|node| !matches!(node, Node::Outside(_))));
        let Difference { before, after, .. } = &differences[index];
        (first.unwrap_or(&before.node) != last.unwrap_or(&after.node)).then_some(index)
    };
    suspects.into_iter().enumerate().filter_map(changed_in_overlap).collect()
}
