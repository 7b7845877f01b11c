//! Long tasks as text and as JSON.

use reins_protocol::*;
use serde_json::{Value, json};

use crate::gate;
use crate::language::Words;
use crate::output::{Output, table};
use crate::page::{cut, one_line};
use crate::team::words::numbers;

const COLUMN: usize = 48;
const OUTPUT_LINES: usize = 10;

pub fn row(LongTask { task, next_step, updated_at, .. }: &LongTask) -> Value {
    json!({
        "id": task.id, "title": task.spec.title, "state": task.progress.state, "next_step": next_step,
        "needs": task.spec.needs, "updated_at": updated_at,
    })
}

pub fn json(detail: &TaskDetail) -> Value {
    let TaskDetail { long, criteria, checkpoints, waits_for, sessions, verifying, problem } = detail;
    let mut whole = json!({
        "goal": long.task.spec.prompt, "criteria": criteria, "met": is_met(detail), "checkpoints": checkpoints,
        "waits_for": waits_for, "sessions": sessions, "verifying": verifying, "problem": problem,
    });
    if let (Value::Object(whole), Value::Object(row)) = (&mut whole, row(long)) {
        whole.extend(row);
    }
    whole
}

pub fn is_met(TaskDetail { criteria, .. }: &TaskDetail) -> bool {
    !criteria.is_empty() && criteria.iter().all(|criterion| criterion.verdict == Verdict::Passed)
}

pub fn list(tasks: &[LongTask], output: &Output) -> String {
    if tasks.is_empty() {
        let words =
            ("No open tasks. `reins task add GOAL` opens one.", "没有进行中的任务。可用 `reins task add 目标` 新建。");
        return output.say(words).to_owned();
    }
    let line = |LongTask { task, next_step, .. }: &LongTask| {
        let next = if next_step.is_empty() { String::new() } else { format!("→ {}", cut(next_step, COLUMN)) };
        [format!("#{}", task.id), output.say(state(task)).to_owned(), cut(&task.spec.title, COLUMN), next]
    };
    table(&tasks.iter().map(line).collect::<Vec<_>>())
}

/// Where it stands.
pub fn summary(detail: &TaskDetail, output: &Output) -> String {
    let LongTask { task, next_step, .. } = &detail.long;
    let mut lines = vec![format!("#{} {} ({})", task.id, task.spec.title, output.say(state(task)))];
    if !detail.waits_for.is_empty() {
        lines.push(format!("{}{}", output.say(("Waits for: ", "等待：")), numbers(&detail.waits_for)));
    }
    if !next_step.is_empty() {
        lines.push(format!("{}{next_step}", output.say(("Next step: ", "下一步："))));
    }
    if detail.criteria.is_empty() {
        lines.push(
            output.say(("It has no criteria, so it cannot complete.", "没有验收标准，因此无法完成。")).to_owned(),
        );
    }
    for (Criterion { check, verdict, evidence }, number) in detail.criteria.iter().zip(1..) {
        let (sign, words) = match (verdict, check) {
            (Verdict::Passed, _) => ('✓', ("met", "已满足")),
            (Verdict::Failed, _) => ('✗', ("failed", "未通过")),
            (Verdict::Stale, _) => ('!', ("stale", "已过期")),
            (_, Check::Attest { .. }) => ('·', ("for you to attest", "待你确认")),
            _ => ('·', ("not verified", "未验证")),
        };
        let by = match check {
            Check::Review { review: ReviewCheck { harness: Some(harness), .. } } => format!(" · {harness}"),
            _ => String::new(),
        };
        lines.push(format!("  {sign} {number}. {}{by} ({})", gate::name(check, output), output.say(words)));
        if let Some(TaskEvidence { changed, .. }) = evidence.as_ref().filter(|evidence| !evidence.changed.is_empty()) {
            let words = ("Written during the run: ", "运行期间被写入：");
            lines.push(format!("       {}{}", output.say(words), changed.join(", ")));
        }
    }
    lines.extend(detail.problem.iter().map(ToString::to_string));
    lines.join("\n")
}

pub fn whole(detail: &TaskDetail, output: &Output) -> String {
    let mut parts = vec![summary(detail, output)];
    let mut section = |title: Words, lines: Vec<String>| {
        if !lines.is_empty() {
            parts.push(format!("{}\n  {}", output.say(title), lines.join("\n").replace('\n', "\n  ")));
        }
    };
    section(("Goal", "目标"), vec![detail.long.task.spec.prompt.clone()]);
    let failed = detail.criteria.iter().filter(|criterion| criterion.verdict == Verdict::Failed);
    let failure = |TaskEvidence { result, .. }: &TaskEvidence| {
        let lines: Vec<_> = result.output.lines().collect();
        let from = if result.review.is_some() { 0 } else { lines.len().saturating_sub(OUTPUT_LINES) };
        format!("{}\n{}", gate::result_line(result, output), lines[from..].join("\n")).trim_end().to_owned()
    };
    section(("Failures", "未通过的检查"), failed.filter_map(|one| one.evidence.as_ref()).map(failure).collect());
    let checkpoint = |TaskCheckpoint { text, by, .. }: &TaskCheckpoint| {
        format!("{}: {}", by.as_ref().map_or(output.say(("you", "你")), HarnessId::as_str), text.replace('\n', "\n  "))
    };
    section(("Checkpoints", "进度记录"), detail.checkpoints.iter().map(checkpoint).collect());
    let session =
        |one: &AttachedSession| format!("{}  {}  {}", one.id, one.harness, cut(&one_line(&one.title), COLUMN));
    section(("Sessions", "会话"), detail.sessions.iter().map(session).collect());
    parts.join("\n\n")
}

fn state(task: &Task) -> Words {
    match task.progress.state {
        TaskState::Pending => ("not started", "未开始"),
        TaskState::Done => ("done", "已完成"),
        TaskState::Cancelled => ("cancelled", "已取消"),
        _ => ("in progress", "进行中"),
    }
}
