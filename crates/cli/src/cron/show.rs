//! Schedules and their runs as text and JSON.

use jiff::tz::TimeZone;
use reins_protocol::{Schedule, ScheduleJob, ScheduleRun, Schedules, Timestamp, title_of};
use serde_json::{Value, json};

use crate::language::{self, Words};
use crate::output::{Output, table};

const UNATTENDED: Words = (
    "Nothing is running schedules now. Open the app or `reins serve`, or run `reins service install`.",
    "目前没有进程在运行定时任务。请打开应用或 `reins serve`，或运行 `reins service install`。",
);

fn local(time: Timestamp, format: &str) -> String {
    let time = jiff::Timestamp::from_millisecond(time).unwrap_or_default();
    time.to_zoned(TimeZone::system()).strftime(format).to_string()
}

fn moment(time: Timestamp) -> String {
    local(time, "%Y-%m-%d %H:%M %Z")
}

pub fn schedule_json(Schedule { id, draft, enabled, failures, halt, next, runs }: &Schedule) -> Value {
    let next: Vec<_> = next.iter().map(|time| local(*time, "%Y-%m-%dT%H:%M:%S%:z")).collect();
    json!({
        "id": id, "name": draft.name, "when": draft.when, "cwd": draft.cwd, "access": draft.access, "job": draft.job,
        "enabled": enabled, "failures": failures, "halt": halt, "next": next, "last": runs.first(),
    })
}

pub fn one(Schedule { id, draft, next, .. }: &Schedule, output: &Output) -> String {
    let what = match &draft.job {
        ScheduleJob::Prompt { harness, .. } => harness.as_str(),
        ScheduleJob::Workflow { workflow, .. } => workflow.as_str(),
    };
    let head = format!("{id}  {}\n{} · {what} · {} · {}", draft.name, draft.when, draft.access.name(), draft.cwd);
    let times: String = next.iter().map(|time| format!("  {}\n", moment(*time))).collect();
    let label = if next.is_empty() { ("It is off.", "已关闭。") } else { ("Next:", "接下来：") };
    format!("{head}\n{}\n{times}", output.say(label))
}

pub fn list(schedules: &[Schedule], output: &Output) -> String {
    if schedules.is_empty() {
        return output
            .say(("No schedules. Add one with `reins cron add`.", "还没有定时任务。可用 `reins cron add` 添加。"))
            .into();
    }
    let head =
        [("ID", "ID"), ("NAME", "名称"), ("WHEN", "时间"), ("ACCESS", "权限"), ("NEXT", "下次"), ("LAST", "上次")];
    let row = |Schedule { id, draft, next, runs, .. }: &Schedule| {
        let next = next.first().map_or_else(|| output.say(("off", "已关闭")).to_owned(), |time| moment(*time));
        let last = runs.first().map_or("", |run| output.say(language::status(run.status)));
        [id.clone(), draft.name.clone(), draft.when.clone(), draft.access.name().to_owned(), next, last.to_owned()]
    };
    let rows: Vec<_> =
        [head.map(|words| output.say(words).to_owned())].into_iter().chain(schedules.iter().map(row)).collect();
    let halted = |schedule: &Schedule| {
        let said = output.say((" was switched off after three failures in a row: ", " 连续失败三次，已自动关闭："));
        schedule.halt.as_ref().map(|halt| format!("\n{}{said}{}\n", schedule.draft.name, halt.reason))
    };
    format!("{}{}", table(&rows), schedules.iter().filter_map(halted).collect::<String>())
}

pub fn history(runs: &[ScheduleRun], output: &Output) -> String {
    let row = |run: &ScheduleRun| {
        let skipped = (run.skipped > 0)
            .then(|| format!("{}{}", output.say(("times skipped meanwhile: ", "期间跳过的次数：")), run.skipped));
        let notes: Vec<_> = run.message.as_deref().map(title_of).into_iter().chain(skipped).collect();
        [
            format!("#{}", run.number),
            moment(run.started_at),
            output.say(language::status(run.status)).to_owned(),
            run.session.as_ref().map_or_else(|| "-".to_owned(), ToString::to_string),
            notes.join(" · "),
        ]
    };
    match runs {
        [] => output.say(("It has not run yet.", "尚未运行过。")).to_owned(),
        _ => table(&runs.iter().map(row).collect::<Vec<_>>()),
    }
}

pub fn warn(all: &Schedules, output: &Output) {
    for problem in &all.problems {
        output.progress(&format!("{}{problem}\n", output.say(("Could not read ", "无法读取 "))));
    }
    if !output.json && !all.attended && all.schedules.iter().any(|schedule| schedule.enabled) {
        output.progress(&format!("{}\n", output.say(UNATTENDED)));
    }
}
