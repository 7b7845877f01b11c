//! What the graph asks of the world, and what it hears back.

use reins_protocol::{
    CheckResult, DeliveryId, MemberId, MemberState, Result, SessionConfig, SessionId, Spent, Task, TaskId, TaskState,
    Team, TeamBranch, TeamPause, Timestamp, TurnNumber,
};

use super::view::delivery_to;

/// What is true outside the graph at this moment.
#[derive(Clone, Debug)]
pub struct Context {
    pub now: Timestamp,
    /// The lead's latest turn.
    pub turn: TurnNumber,
    pub lead: SessionConfig,
    /// The lead is in a turn, or has prompts queued. Its messages wait, as it may yet read them through a tool.
    pub lead_busy: bool,
    pub teams_on: bool,
    /// An unused id, for a member that an action adds.
    pub new_session: SessionId,
}

/// A job that the saved state calls for. Each can be repeated after a crash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Effect {
    OpenBranch,
    /// Make its session if there is none, and hand that over if it is with another harness or model than the spec's.
    Prepare(MemberId),
    /// Send the prompt unless the session has it already, and wait for its turn to end.
    Deliver(DeliveryId),
    /// Stop that turn. The `Deliver` job reports its end.
    Stop(DeliveryId),
    Check(TaskId),
    Merge(TaskId),
}

#[derive(Clone, Debug)]
pub enum Outcome {
    /// With none, the project has no git.
    BranchOpened(Result<Option<TeamBranch>>),
    /// `config` is the member's as it was when the job began, since it may have been replaced meanwhile.
    Prepared {
        member: MemberId,
        config: SessionConfig,
        result: Result<()>,
    },
    /// A request of that turn began, or ceased, to wait for the user.
    Asking {
        delivery: DeliveryId,
        asking: bool,
    },
    TurnEnded {
        delivery: DeliveryId,
        end: TurnEnd,
        spent: Spent,
        changed_files: bool,
    },
    /// An error is one that the task's owner cannot repair.
    Checked {
        task: TaskId,
        results: Result<Vec<CheckResult>>,
    },
    Merged {
        task: TaskId,
        result: Result<Landing>,
    },
    /// The user stopped the lead. What it delegated is cancelled, and its team stops and is paused.
    LeadStopped,
    LeadDeleted,
    /// A runner has taken the team up, and has reported how each open delivery ended.
    Restarted,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TurnEnd {
    Completed {
        result: String,
    },
    Failed {
        message: String,
    },
    Cancelled,
    Interrupted,
    /// The prompt never reached the session. With no error, a crash or a stop came first.
    NotSent {
        error: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Landing {
    /// With the results of the gate, if there is one.
    Merged(Vec<CheckResult>),
    GateFailed(Vec<CheckResult>),
    Conflict(Vec<String>),
}

/// The jobs that should be running. The caller starts those that are not.
pub fn effects(team: &Team) -> Vec<Effect> {
    let mut effects = Vec::new();
    let starting = team.members.iter().filter(|member| member.state == MemberState::Starting);
    // Under any other pause, the user can build a team before setting it going.
    for member in starting.filter(|member| member.delegate || team.pause != Some(TeamPause::Restarted)) {
        if !member.delegate && team.branch.is_none() && !team.unbranched {
            if !effects.contains(&Effect::OpenBranch) {
                effects.push(Effect::OpenBranch);
            }
        } else if delivery_to(team, member.id).is_none() {
            effects.push(Effect::Prepare(member.id));
        }
    }
    for delivery in &team.deliveries {
        effects.push(Effect::Deliver(delivery.id));
        effects.extend(delivery.stopping.then_some(Effect::Stop(delivery.id)));
    }
    let may_start =
        |state| move |task: &&Task| task.progress.state == state && (team.pause.is_none() || team.is_delegated(task));
    effects.extend(team.tasks.iter().filter(may_start(TaskState::Checking)).map(|task| Effect::Check(task.id)));
    let first = team.tasks.iter().filter(may_start(TaskState::Merging)).min_by_key(|task| task.progress.passed);
    effects.extend(first.map(|task| Effect::Merge(task.id)));
    effects
}

/// Whether a running job should be cancelled. A pause cancels none: it only keeps new ones from starting.
pub fn is_void(team: &Team, effect: Effect) -> bool {
    let has_left = |task, state| team.task(task).is_none_or(|task| task.progress.state != state);
    match effect {
        Effect::OpenBranch | Effect::Prepare(_) => false,
        Effect::Deliver(delivery) | Effect::Stop(delivery) => team.delivery(delivery).is_none(),
        Effect::Check(task) => has_left(task, TaskState::Checking),
        Effect::Merge(task) => has_left(task, TaskState::Merging),
    }
}
