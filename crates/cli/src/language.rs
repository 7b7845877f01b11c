//! The terminal's words for the protocol's values, in English and Simplified Chinese.

use reins_protocol::{ErrorCode, FailureClass, Hazard, TurnStatus};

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
