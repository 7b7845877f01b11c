//! The terminal's words for the protocol's values, in English and Simplified Chinese.

use reins_protocol::{ErrorCode, FailureClass, Hazard, Notice, TurnStatus};

use crate::output::Output;

/// A phrase in both languages.
pub type Words = (&'static str, &'static str);

pub fn status(status: TurnStatus) -> Words {
    match status {
        TurnStatus::Running => ("running", "运行中"),
        TurnStatus::Completed => ("completed", "已完成"),
        TurnStatus::Cancelled => ("cancelled", "已取消"),
        TurnStatus::Failed => ("failed", "失败"),
        TurnStatus::Interrupted => ("interrupted", "已中断"),
    }
}

pub fn notice(notice: Notice) -> Words {
    match notice {
        Notice::Compaction => ("Compacting the conversation", "正在压缩对话"),
        Notice::Retry => ("Trying the model again", "正在重试模型"),
        Notice::ThreadReplaced => {
            ("The thread could not be resumed; a new one was given a packet", "无法恢复线程，已用交接包开启新线程")
        }
        Notice::ThreadForked => (
            "In this fork, a new thread was given a packet of the earlier turns",
            "分叉后，已用之前各轮的交接包开启新线程",
        ),
        Notice::ThreadRewound => (
            "After the undo, a new thread was given a packet of what remains",
            "撤销后，已用其余对话的交接包开启新线程",
        ),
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

pub fn next_step(class: FailureClass) -> Words {
    match class {
        FailureClass::Connection => {
            ("Check the network and any proxy, then retry.", "请检查网络和代理设置，然后重试。")
        }
        FailureClass::Login => ("Sign in to the harness, then retry.", "请先登录该智能体，然后重试。"),
        FailureClass::Quota => ("A usage limit was reached. Retry later.", "已达到用量上限，请稍后重试。"),
        FailureClass::Rejected => {
            ("The service refused the conversation. Start a new session.", "服务拒绝了这段对话，请新建会话。")
        }
        FailureClass::Service => ("The service is failing. Retry in a moment.", "服务出现故障，请稍后重试。"),
        FailureClass::Unknown => ("Retry, or start a new session.", "请重试，或新建会话。"),
    }
}

pub fn hazard(hazard: Hazard, output: &Output) -> String {
    let chinese = match hazard {
        Hazard::ActsUnasked => "会不经询问就运行某些命令或编辑文件，Reins 无法让它先询问",
    };
    [("Full access only: it ", "仅限完全访问：它"), (hazard.describe(), chinese)]
        .map(|words| output.say(words))
        .concat()
}

/// The kernel's own message follows it, in English.
pub fn error_in_chinese(code: ErrorCode) -> &'static str {
    match code {
        ErrorCode::Usage => "用法有误",
        ErrorCode::Invalid => "输入无效",
        ErrorCode::NotFound => "未找到",
        ErrorCode::Exists => "名称已被占用",
        ErrorCode::InTheWay => "有文件阻碍了此操作",
        ErrorCode::Download => "下载失败",
        ErrorCode::NotInstalled => "未安装该智能体",
        ErrorCode::Unsupported => "该智能体不支持此操作",
        ErrorCode::AccessUnsupported => "该智能体无法保证此权限级别",
        ErrorCode::Untrusted => "项目尚未受信任",
        ErrorCode::InsideSession => "不能在会话内部执行此操作",
        ErrorCode::Busy => "会话正忙",
        ErrorCode::InTerminal => "会话正在终端中继续",
        ErrorCode::TooLate => "已经结束",
        ErrorCode::Worktree => "工作树不可用",
        ErrorCode::Harness => "智能体出错",
        ErrorCode::Provider => "模型服务出错",
        ErrorCode::Hook => "被钩子拒绝",
        ErrorCode::Gate => "门禁未通过",
        ErrorCode::Plugin => "插件未能运行",
        ErrorCode::Keyring => "无法使用钥匙串",
        ErrorCode::Git => "git 操作未完成",
        ErrorCode::MergeConflict => "存在合并冲突",
        ErrorCode::Settings => "设置文件有误",
        ErrorCode::TooManyFiles => "文件过多，无法创建快照",
        ErrorCode::SnapshotGone => "快照已不存在",
        ErrorCode::DiskFull => "磁盘已满，请释放一些空间后重试",
        ErrorCode::ReadOnly => "该位置是只读的，请使其可写后重试",
        ErrorCode::FolderGone => "会话的文件夹已不存在，请将其放回原处后重试",
        ErrorCode::DatabaseLocked => "数据库被锁定",
        ErrorCode::DatabaseTooNew => "数据来自更新版本的 Reins",
        ErrorCode::DatabaseDamaged => "数据库已损坏",
        ErrorCode::StorageBusy => "数据正在使用中",
        ErrorCode::Storage => "无法读写数据",
        ErrorCode::Disconnected => "连接已断开",
        ErrorCode::Unconfirmed => "无法确认是否已执行",
        ErrorCode::Internal => "内部错误",
    }
}
