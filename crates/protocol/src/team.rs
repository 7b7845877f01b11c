//! A session's task graph, with those who work on it: the members of its team, and its delegates.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{
    Briefing, HarnessId, SessionConfig, SessionId, Task, TaskId, TaskProgress, TaskSpec, Timestamp, TurnNumber,
};

/// A member's place in its team, from 1.
pub type MemberId = u32;
/// A message's place in its team, from 1.
pub type MessageId = u32;
/// Numbers the prompts that a team sends, from 1, so that a crash can neither lose one nor double it.
pub type DeliveryId = u32;

pub const MAX_MEMBERS: usize = 6;

/// What the `team` events of the lead's log add up to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Team {
    /// How many changes it reflects.
    pub step: u32,
    pub members: Vec<Member>,
    pub tasks: Vec<Task>,
    pub messages: Vec<TeamMessage>,
    pub budget: Budget,
    /// By the members, and by the lead in turns that the team began.
    pub spent: Spent,
    pub pause: Option<TeamPause>,
    pub troubles: Vec<Trouble>,
    /// None without git, and until there is a member.
    pub branch: Option<TeamBranch>,
    /// The prompts whose turns have not ended.
    pub deliveries: Vec<Delivery>,
    pub last_delivery: DeliveryId,
    /// The project has no git, so writers take turns.
    pub unbranched: bool,
    /// Work has run since then, and that time is not yet in `spent`.
    pub busy_since: Option<Timestamp>,
    /// The last message before a task moved or someone stepped in. Later ones count towards a back-and-forth.
    pub moved_after: MessageId,
}

impl Team {
    pub fn member(&self, id: MemberId) -> Option<&Member> {
        self.members.get((id as usize).checked_sub(1)?)
    }

    pub fn task(&self, id: TaskId) -> Option<&Task> {
        self.tasks.get((id as usize).checked_sub(1)?)
    }

    pub fn message(&self, id: MessageId) -> Option<&TeamMessage> {
        self.messages.get((id as usize).checked_sub(1)?)
    }

    pub fn delivery(&self, id: DeliveryId) -> Option<&Delivery> {
        self.deliveries.iter().find(|delivery| delivery.id == id)
    }

    pub fn owner(&self, task: &Task) -> Option<&Member> {
        self.member(task.progress.owner?)
    }

    pub fn is_delegated(&self, task: &Task) -> bool {
        self.owner(task).is_some_and(|owner| owner.delegate)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Party {
    User,
    Lead,
    Member {
        member: MemberId,
    },
    /// The scheduler, which tells the lead how tasks ended.
    Reins,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct MemberSpec {
    /// Unique in its team, in any letter case.
    pub name: String,
    pub role: String,
    /// What it is told before its first task.
    pub instructions: String,
    /// Its access is never more than the lead's. Unless that is read-only, it is a writer.
    pub config: SessionConfig,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Member {
    pub id: MemberId,
    pub spec: MemberSpec,
    /// It was made for one delegation. It works in the lead's folder, has no mailbox, and is outside the team's
    /// budget and pause.
    pub delegate: bool,
    /// The lead's turn in which it was added, or the latest before that.
    pub turn: TurnNumber,
    /// Its id is chosen here. The session is made after this is saved.
    pub session: SessionId,
    pub state: MemberState,
    pub spent: Spent,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum MemberState {
    /// Its session or its worktree is being made.
    #[default]
    Starting,
    Idle,
    Working,
    /// A request of its waits for the user.
    Asking,
    /// It gets nothing until it is retried or replaced.
    Failed,
    Removed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct TeamMessage {
    pub id: MessageId,
    pub from: Party,
    pub to: Party,
    /// Redacted.
    pub text: String,
    pub at: Timestamp,
    pub delivered: bool,
    /// Set on those from Reins.
    pub about: Option<TeamNews>,
    /// It does not wake the lead until the lead has had a later turn than this.
    pub after_turn: Option<TurnNumber>,
}

/// What a message from Reins reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TeamNews {
    Task {
        task: TaskId,
    },
    Member {
        member: MemberId,
    },
    /// It changed files in a turn with no task, so they are not merged.
    Strayed {
        member: MemberId,
    },
    AllEnded,
    Trouble,
    /// A turn on messages was cut off.
    CutOff,
}

/// One prompt for the lead or a member. It is saved before it is sent, and the prompt bears its id in a chip.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Delivery {
    pub id: DeliveryId,
    pub to: Party,
    pub task: Option<TaskId>,
    pub messages: Vec<MessageId>,
    pub at: Timestamp,
    /// With none, it holds only messages.
    pub briefing: Option<Briefing>,
    /// When its turn times out. The lead's never does.
    pub due: Option<Timestamp>,
    /// Since when its turn has waited for the user.
    pub asked_at: Option<Timestamp>,
    /// Its turn is to be stopped.
    pub stopping: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Budget {
    pub turns: u32,
    /// In which any work ran.
    pub minutes: u32,
    /// Only what harnesses report counts.
    pub cost_usd: f64,
}

impl Default for Budget {
    fn default() -> Self {
        Self { turns: 100, minutes: 120, cost_usd: 25.0 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Spent {
    pub turns: u32,
    pub millis: u64,
    /// None if no turn has reported any.
    pub cost_usd: Option<f64>,
}

/// While a team is paused, nothing new starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum TeamPause {
    User,
    Restarted,
    Turns,
    Time,
    Cost,
    /// Teams are off in the settings.
    SwitchedOff,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Trouble {
    /// They keep writing to each other while no task moves. Their messages are held until someone steps in.
    BackAndForth { between: Vec<Party> },
    /// These tasks are left, and nobody can go on with any.
    EveryoneWaits { tasks: Vec<TaskId> },
}

/// Where finished work is merged. It is the worktree of a session of its own, which is reviewed and merged like any.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct TeamBranch {
    pub session: SessionId,
    pub name: String,
}

/// One saved step of a team.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TeamChange {
    /// Adds it, or replaces its spec.
    Member {
        member: Box<Member>,
    },
    MemberState {
        member: MemberId,
        state: MemberState,
    },
    /// Adds it, or replaces it.
    Task {
        task: Box<Task>,
    },
    Progress {
        task: TaskId,
        progress: Box<TaskProgress>,
    },
    Message {
        message: TeamMessage,
    },
    /// Messages that were read through a tool.
    Read {
        messages: Vec<MessageId>,
    },
    /// Adds it, or replaces it.
    Sending {
        delivery: Delivery,
    },
    /// With nothing spent, the prompt never reached the session, and its messages wait again.
    Settled {
        delivery: DeliveryId,
        spent: Option<Spent>,
    },
    /// Time in which any work ran.
    Worked {
        millis: u64,
        busy_since: Option<Timestamp>,
    },
    Budget {
        budget: Budget,
    },
    Pause {
        pause: Option<TeamPause>,
    },
    Troubles {
        troubles: Vec<Trouble>,
    },
    Branch {
        branch: TeamBranch,
    },
    Unbranched,
}

/// What the user, the lead or a member asks of a team. Each is refused unless that party may do it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TeamAction {
    /// A delegate, and its one task. With a review among the checks, that is a review loop.
    Delegate {
        config: SessionConfig,
        task: TaskSpec,
    },
    /// A further task for a delegate whose last one has ended.
    FollowUp {
        member: MemberId,
        prompt: String,
    },
    AddMember {
        member: MemberSpec,
    },
    /// Its unfinished tasks lose their owner.
    RemoveMember {
        member: MemberId,
    },
    /// It takes up its failed tasks again.
    RetryMember {
        member: MemberId,
    },
    /// Its session is handed to another harness, which takes up its tasks.
    ReplaceMember {
        member: MemberId,
        harness: HarnessId,
        model: Option<String>,
    },
    AddTask {
        task: TaskSpec,
        owner: Option<MemberId>,
    },
    /// Only before it has started.
    SetNeeds {
        task: TaskId,
        needs: Vec<TaskId>,
    },
    Assign {
        task: TaskId,
        owner: Option<MemberId>,
    },
    Claim {
        task: TaskId,
    },
    RetryTask {
        task: TaskId,
    },
    /// Those that need it are cancelled too.
    CancelTask {
        task: TaskId,
    },
    GiveUp {
        reason: String,
    },
    /// With `awaits_reply`, the sender's task waits for a message when its turn ends, and is not checked.
    Message {
        to: Party,
        text: String,
        awaits_reply: bool,
    },
    /// The caller has read these messages of its own through a tool, so they wake nobody.
    Read {
        messages: Vec<MessageId>,
    },
    SetBudget {
        budget: Budget,
    },
    Pause,
    Resume,
}

/// The ids of what an action made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct TeamReceipt {
    pub member: Option<MemberId>,
    pub task: Option<TaskId>,
}

/// A change, for the scrubber.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct TeamStep {
    pub step: u32,
    pub at: Timestamp,
}

/// What a session's row says of its task graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct TeamSummary {
    pub members: u32,
    pub delegates: u32,
    /// Something runs, or will without the user doing anything.
    pub active: bool,
    /// It is paused with work left, or in trouble.
    pub needs_user: bool,
}
