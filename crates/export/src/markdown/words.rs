//! The page's own words, in English and Simplified Chinese.

use reins_protocol::{ChangeKind, ItemStatus, Notice, TurnStatus};

pub type Words = (&'static str, &'static str);

pub fn turn_status(status: TurnStatus) -> Words {
    match status {
        TurnStatus::Running => ("Still running when it was exported", "导出时仍在运行"),
        TurnStatus::Completed => ("Completed", "已完成"),
        TurnStatus::Cancelled => ("Cancelled", "已取消"),
        TurnStatus::Failed => ("Failed", "失败"),
        TurnStatus::Interrupted => ("Interrupted", "已中断"),
    }
}

/// One that completed needs no remark.
pub fn item_status(status: ItemStatus) -> Option<Words> {
    match status {
        ItemStatus::Completed => None,
        ItemStatus::Running => Some(("still running", "仍在运行")),
        ItemStatus::Failed => Some(("failed", "失败")),
        ItemStatus::Refused => Some(("refused", "已拒绝")),
        ItemStatus::Stopped => Some(("stopped", "已停止")),
    }
}

pub fn change(kind: ChangeKind) -> Words {
    match kind {
        ChangeKind::Add => ("New file", "新文件"),
        ChangeKind::Update => ("Changed file", "修改的文件"),
        ChangeKind::Delete => ("Deleted file", "删除的文件"),
    }
}

/// An export tells of what is over.
pub fn notice(notice: Notice) -> Words {
    match notice {
        Notice::Compaction => ("The conversation was compacted", "对话已压缩"),
        Notice::Retry => ("The model was tried again", "已重试模型"),
        Notice::ThreadReplaced => ("A new thread took over", "已由新线程接手"),
        Notice::ThreadForked => ("A new thread took over in the fork", "分叉后已由新线程接手"),
        Notice::ThreadRewound => ("A new thread took over after an undo", "撤销后已由新线程接手"),
        _ => notice.words(),
    }
}
