//! How the trajectory's values read in a terminal.

use reins_protocol::{Lane, SpanKind, SpanMark, SpanStatus, Usage};

use crate::language::Words;
use crate::page::{Page, Tint};

pub fn lane(lane: Lane) -> (Words, Tint) {
    match lane {
        Lane::Prompts => (("Prompts", "提示词"), Tint::Cyan),
        Lane::Model => (("Model", "模型"), Tint::Blue),
        Lane::Tools => (("Tools", "工具"), Tint::Green),
        Lane::Waiting => (("Waiting", "等待"), Tint::Yellow),
        Lane::Subagents => (("Subagents", "子智能体"), Tint::Magenta),
    }
}

pub fn mark(mark: SpanMark) -> (Words, Tint, char) {
    match mark {
        SpanMark::Failure => (("failures", "失败"), Tint::Red, '✗'),
        SpanMark::Retry => (("retries", "重试"), Tint::Yellow, '↻'),
        SpanMark::Compaction => (("compactions", "压缩"), Tint::Magenta, '◆'),
        SpanMark::Notice => (("notices", "通知"), Tint::Cyan, '!'),
    }
}

pub fn kind(kind: SpanKind) -> Words {
    match kind {
        SpanKind::Turn => ("turn", "轮次"),
        SpanKind::Steer => ("steer", "补充内容"),
        SpanKind::Latency => ("latency", "等待模型"),
        SpanKind::Reasoning => ("reasoning", "思考"),
        SpanKind::Message => ("message", "回复"),
        SpanKind::Plan => ("plan", "计划"),
        SpanKind::Compaction => ("compaction", "压缩"),
        SpanKind::Retry => ("retry", "重试"),
        SpanKind::Notice => ("notice", "通知"),
        SpanKind::Tool => ("tool", "工具"),
        SpanKind::Subagent => ("subagent", "子智能体"),
        SpanKind::Approval => ("approval", "审批"),
        SpanKind::Question => ("question", "提问"),
    }
}

/// Success goes without saying.
pub fn status(status: SpanStatus) -> (Words, Tint) {
    match status {
        SpanStatus::Completed => (("", ""), Tint::Plain),
        SpanStatus::Running => (("running", "运行中"), Tint::Cyan),
        SpanStatus::Failed => (("failed", "失败"), Tint::Red),
        SpanStatus::Refused => (("refused", "已拒绝"), Tint::Yellow),
        SpanStatus::Stopped => (("stopped", "已停止"), Tint::Faint),
        SpanStatus::Interrupted => (("interrupted", "已中断"), Tint::Red),
        SpanStatus::Retracted => (("retracted", "已撤回"), Tint::Faint),
    }
}

pub fn duration(page: &Page, ms: i64) -> String {
    // A clock that was set back can put an end before its start.
    let ms = ms.max(0);
    let [milli, second, minute, hour] =
        [("ms", "毫秒"), ("s", "秒"), ("m", "分"), ("h", "小时")].map(|unit| page.say(unit));
    let (seconds, space) = (ms / 1000, page.say((" ", "")));
    let two = |big: i64, unit: &str, small: i64, small_unit: &str| match small {
        0 => format!("{big}{unit}"),
        _ => format!("{big}{unit}{space}{small}{small_unit}"),
    };
    match ms {
        1..1000 => format!("{ms}{milli}"),
        ..60_000 => format!("{}{second}", (ms / 100) as f64 / 10.0),
        60_000..3_600_000 => two(seconds / 60, minute, seconds % 60, second),
        _ => two(seconds / 3600, hour, seconds / 60 % 60, minute),
    }
}

pub fn count(count: u64) -> String {
    let units = [(1e9, "B"), (1e6, "M"), (1e3, "k")];
    let unit = units.into_iter().find(|(size, _)| count as f64 >= *size);
    unit.map_or(count.to_string(), |(size, unit)| format!("{}{unit}", (count as f64 / size * 10.0).floor() / 10.0))
}

pub fn tokens(usage: &Usage) -> u64 {
    usage.input_tokens.saturating_add(usage.output_tokens)
}

/// Empty if neither dollars nor credits were reported.
pub fn cost(page: &Page, usage: &Usage) -> String {
    let dollars = usage.cost_usd.map(|cost| format!("${cost:.*}", if cost < 0.1 { 4 } else { 2 }));
    let credits = usage.credits.map(|credits| format!("{credits:.2} {}", page.say(("credits", "积分"))));
    dollars.into_iter().chain(credits).collect::<Vec<_>>().join(" + ")
}

/// A number and its noun, which English words differently for one.
pub fn counted(page: &Page, number: u32, one: &'static str, many: Words) -> String {
    format!("{number} {}", page.say(if number == 1 { (one, many.1) } else { many }))
}

pub fn clock(at: i64, format: &str) -> String {
    let zoned = jiff::Timestamp::from_millisecond(at).map(|at| at.to_zoned(jiff::tz::TimeZone::system()));
    zoned.map(|at| at.strftime(format).to_string()).unwrap_or_default()
}
