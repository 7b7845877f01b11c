use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{BlobId, Chip, Image, ItemId, Paste, Timestamp, TurnNumber};

/// A piece of a turn, without its text, which streams apart from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Item {
    pub id: ItemId,
    pub turn: TurnNumber,
    /// The subagent's tool call that this item belongs to.
    pub parent: Option<ItemId>,
    pub status: ItemStatus,
    pub kind: ItemKind,
    /// Set when the text is only the end of a longer output: the blob holds all of it.
    pub full_text: Option<Blob>,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
}

/// An item with its text so far.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct ItemView {
    pub item: Item,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ItemStatus {
    Running,
    Completed,
    Failed,
    /// The user, or the access level, did not allow it.
    Refused,
    /// It was cut off, or the harness never said how it ended.
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ItemKind {
    /// The text is the user's. `steer` marks words added while the turn ran.
    Prompt { images: Vec<Image>, pastes: Vec<Paste>, chips: Vec<Chip>, steer: bool },
    /// The text is Markdown.
    Message,
    /// The text is Markdown.
    Reasoning,
    /// The text is the tool's output.
    Tool { call: ToolCall },
    /// A written plan (the text, in Markdown), a checklist, or both.
    Plan { steps: Vec<PlanStep> },
    /// The text holds details, in the harness's words.
    Notice { notice: Notice },
    /// What the browser showed. The image is named after the page's address.
    Screenshot { image: Image },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct ToolCall {
    pub action: ToolAction,
    /// The harness's own name for the tool.
    pub name: String,
    /// What it acts on: a command line, path, pattern, URL or a subagent's task.
    pub target: String,
    /// The arguments as JSON, when `target` and `changes` do not already show them.
    pub input: Option<String>,
    pub changes: Vec<FileChange>,
    pub exit_code: Option<i32>,
    /// It may go on after its turn has ended.
    pub background: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ToolAction {
    Command,
    Read,
    Search,
    Edit,
    Fetch,
    Subagent,
    Question,
    #[default]
    Other,
}

impl ToolAction {
    /// In English and Simplified Chinese.
    pub fn verb(self) -> (&'static str, &'static str) {
        match self {
            Self::Command => ("Run", "运行"),
            Self::Read => ("Read", "读取"),
            Self::Search => ("Search", "搜索"),
            Self::Edit => ("Edit", "编辑"),
            Self::Fetch => ("Fetch", "获取"),
            Self::Subagent => ("Subagent", "子智能体"),
            Self::Question => ("Ask", "提问"),
            Self::Other => ("Tool", "工具"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct FileChange {
    pub path: String,
    pub kind: ChangeKind,
    /// Unified hunks, with no file header. A bare `@@` starts a hunk whose line numbers are unknown.
    pub diff: String,
    /// Set when `diff` is only the start of a longer one: the blob holds all of it.
    pub full_diff: Option<Blob>,
    pub added: u32,
    pub removed: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Add,
    Update,
    Delete,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct PlanStep {
    pub text: String,
    pub status: StepStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    Pending,
    Active,
    Done,
}

/// Something that happened around the conversation. Each front end words it in the user's language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    /// The harness shortens the conversation. The item runs until it has.
    Compaction,
    /// The harness tries the model again; the text says why.
    Retry,
    /// The thread could not be resumed, so a new one was given a packet; the text says why.
    ThreadReplaced,
    /// The harness cannot take turns back, so after an undo a new thread was given a packet of what remains.
    ThreadRewound,
    /// No thread could be forked with the session, so a new one was given a packet.
    ThreadForked,
    /// The conversation passed to another account's thread; the text is its name, or empty for the harness's own.
    AccountSwitched,
    /// The turn ended with no content; the text is the end of the harness's stderr.
    EmptyTurn,
    /// The harness did not answer a stop, so its process was ended.
    ForcedStop,
    /// The turn was ended, since there was no room to save it.
    DiskFull,
    /// The turn was ended, since it could not be saved for another reason, which its failure gives.
    NotSaved,
    /// The session's folder was not there when the turn ended; the text is its path.
    FolderGone,
    /// A hook refused something; the text says which, what and why.
    HookRefused,
    /// A hook that could refuse nothing failed; the text says which, and how.
    HookFailed,
    /// A hook gave the model context; the text is its name, then that.
    HookContext,
    /// A warning in the harness's own words.
    Warning,
}

impl Notice {
    /// In English and Simplified Chinese.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Compaction => ("Compacting the conversation", "正在压缩对话"),
            Self::Retry => ("Trying the model again", "正在重试模型"),
            Self::ThreadReplaced => {
                ("The thread could not be resumed; a new one was given a packet", "无法恢复线程，已用交接包开启新线程")
            }
            Self::ThreadForked => (
                "In this fork, a new thread was given a packet of the earlier turns",
                "分叉后，已用之前各轮的交接包开启新线程",
            ),
            Self::ThreadRewound => (
                "After the undo, a new thread was given a packet of what remains",
                "撤销后，已用其余对话的交接包开启新线程",
            ),
            Self::AccountSwitched => ("The conversation passed to another account", "对话已转到另一个账号"),
            Self::EmptyTurn => ("The turn ended with no content", "本轮结束，但没有任何内容"),
            Self::ForcedStop => ("The harness did not stop, so it was ended", "智能体没有响应停止，已被强制结束"),
            Self::DiskFull => (
                "The disk was full, so the turn was ended. Free some space, then retry",
                "磁盘已满，本轮已结束。请释放一些空间后重试",
            ),
            Self::NotSaved => (
                "The turn could not be saved, so it was ended. Check Reins's data folder, then retry",
                "本轮无法保存，已被结束。请检查 Reins 的数据目录后重试",
            ),
            Self::FolderGone => {
                ("The project folder is gone. Put it back to go on", "项目文件夹已不存在。请将其放回原处以继续")
            }
            Self::HookRefused => ("A hook refused", "钩子已拒绝"),
            Self::HookFailed => ("A hook failed", "钩子运行失败"),
            Self::HookContext => ("A hook added context", "钩子添加了上下文"),
            Self::Warning => ("Warning", "警告"),
        }
    }
}

/// Bytes kept outside the log and fetched on demand.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Blob {
    pub id: BlobId,
    pub bytes: u64,
}
