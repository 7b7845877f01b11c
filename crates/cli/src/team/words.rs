//! How a team's values read in a terminal.

use reins_protocol::*;

use crate::language::Words;
use crate::output::Output;
use crate::page::Tint;

pub fn task_state(state: TaskState) -> (Words, Tint, char) {
    match state {
        TaskState::Pending => (("pending", "待开始"), Tint::Faint, '○'),
        TaskState::Working => (("working", "进行中"), Tint::Cyan, '●'),
        TaskState::Waiting => (("waiting for a reply", "等待回复"), Tint::Yellow, '◌'),
        TaskState::Checking => (("checking", "检查中"), Tint::Cyan, '●'),
        TaskState::Merging => (("merging", "合并中"), Tint::Cyan, '●'),
        TaskState::Conflicted => (("in conflict", "有冲突"), Tint::Yellow, '!'),
        TaskState::Done => (("done", "已完成"), Tint::Green, '✓'),
        TaskState::Failed => (("failed", "失败"), Tint::Red, '✗'),
        TaskState::Cancelled => (("cancelled", "已取消"), Tint::Faint, '■'),
    }
}

pub fn member_state(state: MemberState) -> (Words, Tint) {
    match state {
        MemberState::Starting => (("starting", "启动中"), Tint::Cyan),
        MemberState::Idle => (("idle", "空闲"), Tint::Faint),
        MemberState::Working => (("working", "工作中"), Tint::Cyan),
        MemberState::Asking => (("asking you", "等你处理"), Tint::Yellow),
        MemberState::Failed => (("failed", "失败"), Tint::Red),
        MemberState::Removed => (("removed", "已移除"), Tint::Faint),
    }
}

pub fn pause(pause: TeamPause) -> Words {
    match pause {
        TeamPause::User => ("The team is paused.", "团队已暂停。"),
        TeamPause::Restarted => ("The team is paused, since Reins was restarted.", "Reins 重启过，团队已暂停。"),
        TeamPause::Turns => ("The team is paused: its turns are spent.", "轮次预算已用完，团队已暂停。"),
        TeamPause::Time => ("The team is paused: its time is spent.", "时间预算已用完，团队已暂停。"),
        TeamPause::Cost => ("The team is paused: its money is spent.", "费用预算已用完，团队已暂停。"),
        TeamPause::SwitchedOff => {
            ("The team is paused: teams are off in the settings.", "设置中已关闭团队，团队已暂停。")
        }
    }
}

pub fn problem(problem: &TaskProblem, output: &Output) -> String {
    let (words, detail) = match problem {
        TaskProblem::TimedOut => (("it ran out of time", "已超时"), String::new()),
        TaskProblem::TurnsFailed { message } => (("its turns kept failing: ", "多轮连续失败："), message.clone()),
        TaskProblem::ChecksFailed => (("its checks still fail", "检查仍未通过"), String::new()),
        TaskProblem::GaveUp { reason } => (("its owner gave up: ", "执行者已放弃："), reason.clone()),
        TaskProblem::Stopped => (("you stopped it", "已被你停止"), String::new()),
        TaskProblem::Interrupted => (("Reins ended while it ran", "运行期间 Reins 已退出"), String::new()),
        TaskProblem::NeedCancelled { need } => {
            (("it needs the cancelled #", "所依赖的任务已取消：#"), need.to_string())
        }
        TaskProblem::Conflict { files } => (("conflicts in ", "冲突文件："), files.join(", ")),
        TaskProblem::Broken { message } => (("", ""), message.clone()),
    };
    format!("{}{detail}", output.say(words))
}

pub fn party(team: &Team, party: Party, output: &Output) -> String {
    match party {
        Party::User => output.say(("you", "你")).to_owned(),
        Party::Lead => output.say(("lead", "负责人")).to_owned(),
        Party::Reins => "Reins".to_owned(),
        Party::Member { member } => team.member(member).map_or(member.to_string(), |member| member.spec.name.clone()),
    }
}

pub fn message(team: &Team, TeamMessage { from, to, text, .. }: &TeamMessage, output: &Output) -> String {
    format!("{} → {}: {text}", party(team, *from, output), party(team, *to, output))
}

pub fn trouble(team: &Team, trouble: &Trouble, output: &Output) -> String {
    let (words, list) = match trouble {
        Trouble::BackAndForth { between } => (
            ("These keep writing to each other while no task moves: ", "以下成员反复互发消息，但任务没有进展："),
            between.iter().map(|one| party(team, *one, output)).collect::<Vec<_>>().join(", "),
        ),
        Trouble::EveryoneWaits { tasks } => {
            (("Everyone waits, and these tasks are left: ", "所有人都在等待，尚未完成的任务："), numbers(tasks))
        }
    };
    format!("{}{list}", output.say(words))
}

pub fn numbers(tasks: &[TaskId]) -> String {
    tasks.iter().map(|task| format!("#{task}")).collect::<Vec<_>>().join(" ")
}

/// Why the team does not go on by itself, and the commands that make it.
pub fn holdups(team: &Team, lead: &SessionId, output: &Output) -> Vec<String> {
    let mut lines: Vec<_> = team.troubles.iter().map(|one| trouble(team, one, output)).collect();
    let step_in = |one: &Trouble| match one {
        Trouble::BackAndForth { .. } => format!("  reins team message {lead} MEMBER TEXT"),
        Trouble::EveryoneWaits { .. } => format!("  reins team retry|assign|cancel|message {lead} …"),
    };
    lines.extend(team.troubles.iter().map(step_in));
    if let Some(why) = team.pause {
        lines.push(output.say(pause(why)).to_owned());
        let raise = match why {
            TeamPause::Turns => Some("--turns N"),
            TeamPause::Time => Some("--minutes N"),
            TeamPause::Cost => Some("--cost USD"),
            _ => None,
        };
        lines.extend(raise.map(|flag| format!("  reins team budget {lead} {flag}")));
        lines.push(format!("  reins team resume {lead}"));
    }
    lines
}
