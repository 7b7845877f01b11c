//! A session as spans on a time axis. All of it is derived from the log.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{
    Answer, ContextUse, HarnessId, ItemId, ItemView, Request, Seq, Timestamp, ToolAction, Turn, TurnNumber, Usage,
};

/// Milliseconds of work since the session began. It stands still while the session is idle, and never runs backwards.
pub type ActiveTime = i64;
/// A span's place in its session, from 1. Spans start in this order.
pub type SpanId = u32;

/// The most that one silence counts for in a turn. Past it, the machine slept or its clock was set.
pub const LONGEST_SILENCE_MS: i64 = 60 * 60 * 1000;

/// A session and its children on one axis, which runs while any of them works.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct TeamTrajectory {
    /// The axis runs from 0 to here, in milliseconds.
    pub end: i64,
    /// The lead, then its latest 32 children that have had a turn, oldest first.
    pub tracks: Vec<TeamTrack>,
    /// How many older children there are.
    pub left_out: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct TeamTrack {
    pub session: crate::SessionId,
    /// A member's name, or else the session's title.
    pub name: String,
    pub harness: HarnessId,
    /// Its latest 100 turns, then the spans in them. Where those are many, only the long ones.
    pub bars: Vec<TeamBar>,
}

/// A span's place on the shared axis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct TeamBar {
    pub from: i64,
    pub to: i64,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Lane {
    Prompts,
    Model,
    Tools,
    /// Waiting for the user.
    Waiting,
    /// Subagents, and all that they do.
    Subagents,
}

impl Lane {
    pub const ALL: [Self; 5] = [Self::Prompts, Self::Model, Self::Tools, Self::Waiting, Self::Subagents];
}

/// Stored by its place in this list, so a new kind goes at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum SpanKind {
    /// A whole turn. Its item is the prompt, unless the harness began it.
    Turn,
    /// Words added while a turn ran.
    Steer,
    /// The wait for the model's next output: after the prompt, and after each tool.
    Latency,
    Reasoning,
    Message,
    Plan,
    Compaction,
    Retry,
    /// Any other notice.
    Notice,
    Tool,
    Subagent,
    Approval,
    Question,
}

impl SpanKind {
    pub const ALL: [Self; 13] = [
        Self::Turn,
        Self::Steer,
        Self::Latency,
        Self::Reasoning,
        Self::Message,
        Self::Plan,
        Self::Compaction,
        Self::Retry,
        Self::Notice,
        Self::Tool,
        Self::Subagent,
        Self::Approval,
        Self::Question,
    ];
}

/// Stored by its place in this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum SpanStatus {
    Running,
    Completed,
    Failed,
    Refused,
    /// Cancelled, cut off or withdrawn.
    Stopped,
    /// Reins itself ended while the turn ran.
    Interrupted,
    /// The harness took it back. The time was still spent.
    Retracted,
}

impl SpanStatus {
    pub const ALL: [Self; 7] = [
        Self::Running,
        Self::Completed,
        Self::Failed,
        Self::Refused,
        Self::Stopped,
        Self::Interrupted,
        Self::Retracted,
    ];
}

/// Why a span is pointed out. A failure is marked at the span's end, and the others at its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum SpanMark {
    Failure,
    Retry,
    Compaction,
    Notice,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Span {
    pub id: SpanId,
    pub kind: SpanKind,
    pub lane: Lane,
    /// Spans that overlap in a lane have different rows, from 0. A subagent's spans share its row.
    pub row: u32,
    /// The subagent that it belongs to.
    pub parent: Option<SpanId>,
    pub status: SpanStatus,
    pub mark: Option<SpanMark>,
    pub turn: TurnNumber,
    pub harness: Option<HarnessId>,
    /// Where it is in the chat. For a request, the tool call that it is about; for a latency, the item before it.
    pub item: Option<ItemId>,
    pub start: ActiveTime,
    /// None while it runs. It may equal `start`.
    pub end: Option<ActiveTime>,
    /// How much of it was spent waiting for the user, which does not count as its own time.
    pub waited: i64,
    /// It may outlast its turn.
    pub background: bool,
    /// The clock at its start.
    pub started_at: Timestamp,
    /// For a tool call or an approval: the tool's name, and what it does.
    pub tool: Option<String>,
    pub action: Option<ToolAction>,
    /// One short line of its target or text. It may be empty.
    pub label: String,
}

/// A span must pass every part. An empty list passes all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct SpanFilter {
    pub lanes: Vec<Lane>,
    pub kinds: Vec<SpanKind>,
    pub statuses: Vec<SpanStatus>,
    pub marks: Vec<SpanMark>,
    pub turn: Option<TurnNumber>,
    /// A tool's name.
    pub tool: Option<String>,
    /// Only the spans of these items, such as those that `session_find` gave.
    pub items: Option<Vec<ItemId>>,
}

/// The extent of a trajectory, read at one moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Trajectory {
    /// The last event that it reflects.
    pub seq: Seq,
    /// The axis runs from 0 to here.
    pub end: ActiveTime,
    /// The clock at `end`.
    pub clock: Timestamp,
    /// A turn runs, so the axis is growing with the clock.
    pub live: bool,
    pub spans: u32,
    pub turns: TurnNumber,
    /// Every lane, in order.
    pub lanes: Vec<LaneExtent>,
    pub usage: Usage,
    /// The largest context window, or use of it, that was reported.
    pub most_context: u64,
    /// Tiles that end before this are as they were at the event `since`. With none, all are.
    pub changed_from: Option<ActiveTime>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct LaneExtent {
    pub lane: Lane,
    /// 0 if it is empty.
    pub rows: u32,
}

/// A stretch of the axis, cut into equal cells. A cell is the finest detail wanted: a few pixels, or a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct TileRange {
    pub from: ActiveTime,
    /// The first time that is not in it.
    pub to: ActiveTime,
    /// 1 to 2,048.
    pub cells: u32,
}

/// What lies in a [`TileRange`]. Each span that touches it is either in `spans` or part of `blocks`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Tile {
    /// All of a lane's spans if they are fewer than half of the cells; otherwise those that run or cover four cells.
    pub spans: Vec<Span>,
    pub blocks: Vec<SpanBlock>,
    pub marks: Vec<MarkGroup>,
    /// How things stood at `from`, then the last change in each cell. They are not filtered.
    pub samples: Vec<UsageSample>,
    /// The last one before `from`, if any, then one for each cell that has any.
    pub breaks: Vec<ClockBreak>,
}

/// The short spans of one lane in one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct SpanBlock {
    pub lane: Lane,
    pub cell: u32,
    /// How many start in the cell.
    pub count: u32,
    /// How much of the cell they fill, in percent.
    pub fill: u32,
    /// The first of them.
    pub span: SpanId,
}

/// The marks of one kind in one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct MarkGroup {
    pub mark: SpanMark,
    pub count: u32,
    /// The first of them.
    pub at: ActiveTime,
    pub span: SpanId,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct UsageSample {
    pub at: ActiveTime,
    /// All that the session had used by then.
    pub usage: Usage,
    pub context: Option<ContextUse>,
}

/// Where the axis leaves time out. From here on, the clock is `clock` plus the active time since `at`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct ClockBreak {
    pub at: ActiveTime,
    pub clock: Timestamp,
    /// The milliseconds left out: 0 for the session's start, and negative if the clock was set back.
    pub skipped: i64,
}

/// Where a list of spans begins, and which way it goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SpanCursor {
    /// Forwards. 0 is before the first span.
    After { span: SpanId },
    /// Backwards.
    Before { span: SpanId },
    /// Forwards, from the first that starts at this time or later.
    From { at: ActiveTime },
    /// Backwards, from the last that starts at this time or earlier.
    Until { at: ActiveTime },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct SpanDetail {
    pub span: Span,
    pub turn: Option<Turn>,
    /// The input is in the item, and the output is its text. A turn has its prompt here.
    pub item: Option<ItemView>,
    /// A turn's last message.
    pub reply: Option<String>,
    pub request: Option<Request>,
    pub answer: Option<Answer>,
    /// Its first events and its last, oldest first. A latency has the two that it lies between.
    pub events: Vec<StoredEvent>,
    /// Some events between those were left out.
    pub more_events: bool,
}

/// A row of the log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct StoredEvent {
    pub seq: Seq,
    pub at: Timestamp,
    pub version: u32,
    /// As it is stored, or its first 32 KB.
    pub json: String,
    pub cut: bool,
}

/// How a session stood at one point of the axis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Moment {
    pub clock: Timestamp,
    pub usage: Usage,
    pub context: Option<ContextUse>,
    /// Those that were running, and the latest of those that had ended; oldest first.
    pub spans: Vec<SpanThen>,
}

/// A span as it stood: one that had not ended yet is `running`, and has no end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct SpanThen {
    pub span: Span,
    /// The last 8 KB of its text so far.
    pub text: String,
}

/// Where the time and the tokens went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct TrajectorySummary {
    /// The sum of `lanes`.
    pub ms: i64,
    /// Every lane but the prompts'. Each moment counts once: for the user if a request waits, or else for a tool, a
    /// subagent, the model, or background work, in that order.
    pub lanes: Vec<LaneTime>,
    pub turns: u32,
    pub usage: Usage,
    /// Only those that occur.
    pub marks: Vec<MarkCount>,
    /// The 20 that took longest.
    pub tools: Vec<ToolTime>,
    /// The one with the most tokens comes first.
    pub models: Vec<ModelUsage>,
    /// Up to 10. Turns, requests and background commands are left out.
    pub slowest: Vec<Span>,
    /// Up to 10, by cost and then by tokens.
    pub costliest: Vec<TurnCost>,
    /// The latest 50, oldest first. None if the task never changed hands.
    pub holders: Vec<Holder>,
}

/// A harness, for as long as it held the task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Holder {
    pub harness: HarnessId,
    /// Set if it begins with a handoff.
    pub mode: Option<crate::HandoffMode>,
    /// Its first turn.
    pub span: Span,
    pub last_turn: TurnNumber,
    /// How long its turns took.
    pub ms: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct LaneTime {
    pub lane: Lane,
    pub ms: i64,
    pub spans: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct MarkCount {
    pub mark: SpanMark,
    pub count: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct ToolTime {
    pub name: String,
    pub calls: u32,
    pub failed: u32,
    /// The sum of the calls' own times, so calls that overlap each count.
    pub ms: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct ModelUsage {
    pub harness: HarnessId,
    /// None if nobody named it.
    pub model: Option<String>,
    pub usage: Usage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct TurnCost {
    pub span: Span,
    pub usage: Usage,
}
