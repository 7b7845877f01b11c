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

pub fn notice(notice: Notice) -> Words {
    match notice {
        Notice::Compaction => ("The conversation was compacted", "对话已压缩"),
        Notice::Retry => ("The model was tried again", "已重试模型"),
        Notice::ThreadReplaced => ("A new thread took over", "已由新线程接手"),
        Notice::ThreadForked => ("A new thread took over in the fork", "分叉后已由新线程接手"),
        Notice::ThreadRewound => ("A new thread took over after an undo", "撤销后已由新线程接手"),
        Notice::AccountSwitched => ("The conversation passed to another account", "对话已转到另一个账号"),
        Notice::EmptyTurn => ("The turn ended with no content", "本轮结束，但没有任何内容"),
        Notice::ForcedStop => ("The harness did not stop, so it was ended", "智能体没有响应停止，已被强制结束"),
        Notice::DiskFull => (
            "The disk was full, so the turn was ended. Free some space, then retry",
            "磁盘已满，本轮已结束。请释放一些空间后重试",
        ),
        Notice::NotSaved => (
            "The turn could not be saved, so it was ended. Check Reins's data folder, then retry",
            "本轮无法保存，已被结束。请检查 Reins 的数据目录后重试",
        ),
        Notice::FolderGone => {
            ("The project folder is gone. Put it back to go on", "项目文件夹已不存在。请将其放回原处以继续")
        }
        Notice::HookRefused => ("A hook refused", "钩子已拒绝"),
        Notice::HookFailed => ("A hook failed", "钩子运行失败"),
        Notice::HookContext => ("A hook added context", "钩子添加了上下文"),
        Notice::Warning => ("Warning", "警告"),
    }
}
