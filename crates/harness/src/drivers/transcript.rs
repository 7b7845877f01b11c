//! Prints reports a line each, so that a test can snapshot what a driver made of a recording.

use std::fmt::{Display, Write};

use reins_protocol::{HarnessOptions, ItemKind, Question, RateLimit, RequestKind, ToolCall, Usage};

use crate::{Report, TurnEnd};

/// Longer text is cut, since a snapshot is for reading.
const MAX_CHARS: usize = 160;

pub fn transcript(reports: &[Report]) -> String {
    // Points are ids that say nothing to a reader. The scenarios show that they work.
    reports.iter().filter(|report| !matches!(report, Report::Point(_))).map(|report| line(report) + "\n").collect()
}

fn line(report: &Report) -> String {
    match report {
        Report::Opened { thread } => format!("opened {thread}"),
        Report::Options(offered) => options(offered),
        Report::Point(point) => format!("point {point}"),
        Report::TurnStarted => "turn started".to_owned(),
        Report::TurnEnded(TurnEnd::Failed(failure)) => {
            format!("turn failed {:?} {}", failure.class, quote(&failure.message))
        }
        Report::TurnEnded(end) => format!("turn {end:?}").to_lowercase(),
        Report::Item { key, parent, kind, status } => {
            format!("item {key}{} {status:?} {}", labelled("in", parent), item(kind))
        }
        Report::Append { key, text } => format!("  append {key} {}", quote(text)),
        Report::SetText { key, text } => format!("  text {key} {}", quote(text)),
        Report::Retract { key } => format!("retract {key}"),
        Report::Request { key, item, kind } => format!("request {key}{} {}", labelled("on", item), request(kind)),
        Report::Withdraw { key } => format!("withdraw {key}"),
        Report::Used(usage) => used(usage),
        Report::UsedBy { model, usage } => format!("{} by {model}", used(usage)),
        Report::Limits(windows) => format!("limits {}", list(windows.iter().map(limit))),
        Report::Context(context) => format!("context {}/{}", context.used, context.window),
        Report::PlanMode(on) => format!("plan mode {on}"),
    }
}

fn used(usage: &Usage) -> String {
    let cost = usage.cost_usd.map(|cost| format!(" ${cost:.6}")).unwrap_or_default();
    let credits = labelled("credits", &usage.credits);
    format!("used in={} cached={} out={}{cost}{credits}", usage.input_tokens, usage.cached_tokens, usage.output_tokens)
}

fn limit(RateLimit { id, label, minutes, used_percent, resets_at }: &RateLimit) -> String {
    let details = [
        labelled("label", label),
        labelled("minutes", minutes),
        labelled("used", used_percent),
        labelled("resets", resets_at),
    ];
    format!("{id}{}", details.concat())
}

fn options(options: &HarnessOptions) -> String {
    let models = options.models.iter().map(|model| format!("{}({})", model.id, model.efforts.join(" ")));
    let commands = options.commands.iter().map(|command| command.name.clone());
    format!(
        "options models=[{}] commands=[{}]{}",
        list(models),
        list(commands),
        labelled("default", &options.default_model)
    )
}

fn item(kind: &ItemKind) -> String {
    match kind {
        ItemKind::Prompt { .. } => "prompt".to_owned(),
        ItemKind::Message => "message".to_owned(),
        ItemKind::Reasoning => "reasoning".to_owned(),
        ItemKind::Tool { call } => tool(call),
        ItemKind::Plan { steps } => {
            format!("plan [{}]", list(steps.iter().map(|step| format!("{:?} {}", step.status, quote(&step.text)))))
        }
        ItemKind::Notice { notice } => format!("notice {notice:?}"),
        ItemKind::Screenshot { .. } => "screenshot".to_owned(),
    }
}

fn tool(call: &ToolCall) -> String {
    let mut text = format!("{:?} {} {}", call.action, call.name, quote(&call.target));
    text += &labelled("input", &call.input.as_deref().map(cut));
    text += &labelled("exit", &call.exit_code);
    if call.background {
        text += " background";
    }
    for change in &call.changes {
        let (kind, path, diff) = (change.kind, &change.path, quote(&change.diff));
        let _ = write!(text, " | {kind:?} {path} +{} -{} {diff}", change.added, change.removed);
    }
    text
}

fn request(kind: &RequestKind) -> String {
    match kind {
        RequestKind::Approval { call, reason, scope, .. } => {
            let [reason, scope] = [reason, scope].map(|text| text.as_deref().map(quote));
            format!("approval {}{}{}", tool(call), labelled("reason", &reason), labelled("scope", &scope))
        }
        RequestKind::Plan { plan } => format!("plan {}", quote(plan)),
        RequestKind::Questions { questions } => format!("questions {}", list(questions.iter().map(question))),
    }
}

fn question(question: &Question) -> String {
    let labels = list(question.options.iter().map(|option| option.label.clone()));
    format!("{} {} [{labels}]", quote(&question.text), if question.multiple { "any of" } else { "one of" })
}

fn labelled(label: &str, value: &Option<impl Display>) -> String {
    value.as_ref().map(|value| format!(" {label}={value}")).unwrap_or_default()
}

fn list(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}

fn quote(text: &str) -> String {
    format!("{:?}", cut(text))
}

fn cut(text: &str) -> String {
    text.char_indices().nth(MAX_CHARS).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
