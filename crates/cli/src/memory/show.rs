//! What `reins memory` prints.

use reins_protocol::{
    MemoryDraft, MemoryEntry, MemoryFinding, MemoryFindingKind, MemoryMode, MemoryOutcome, MemoryProposal,
    MemorySettings, MemoryStatus, MemoryView, title_of,
};
use serde::Serialize;
use serde_json::{Value, json};

use crate::language::Words;
use crate::output::{Output, table};

pub const IS_OFF: Words = (
    "Memory is off, so no thread is given it. `reins memory mode ask` switches it on.",
    "记忆已关闭，不会提供给任何线程。可用 `reins memory mode ask` 开启。",
);

/// For a harness, since a hand edit has passed no check.
pub fn redact(MemoryDraft { text, why, when, handoff, .. }: &mut MemoryDraft) {
    for part in [Some(text), why.as_mut(), when.as_mut(), handoff.as_mut()].into_iter().flatten() {
        *part = reins_redact::redact(part).into_owned();
    }
}

/// Scripts get `kind` and `text` beside `id`.
fn flat(value: &impl Serialize) -> Value {
    let Ok(Value::Object(mut fields)) = serde_json::to_value(value) else { return Value::Null };
    if let Some(Value::Object(content)) = fields.remove("content") {
        fields.extend(content);
    }
    Value::Object(fields)
}

fn in_full(content: &MemoryDraft, output: &Output) -> String {
    let details = [
        (("why", "原因"), &content.why),
        (("when", "时机"), &content.when),
        (("handoff", "交接"), &content.handoff),
        (("replaces", "取代"), &content.replaces),
    ];
    let details =
        details.into_iter().filter_map(|(name, value)| Some(format!("\n{}: {}", output.say(name), value.as_ref()?)));
    format!("  {}\n", (content.text.clone() + &details.collect::<String>()).replace('\n', "\n  "))
}

/// A list that lacks a file must not pass for all that there is.
fn warn_of_broken(view: &MemoryView, output: &Output) {
    for finding in view.findings.iter().filter(|finding| finding.kind == MemoryFindingKind::Broken && !output.json) {
        output.progress(&format!("{}: {}\n", finding.path, finding.detail));
    }
}

pub fn entries(view: &MemoryView, output: &Output) {
    warn_of_broken(view, output);
    let row = |MemoryEntry { id, content, state, .. }: &MemoryEntry| {
        [id.clone(), content.kind.name().to_owned(), state.name().to_owned(), title_of(&content.text)]
    };
    output.result(&view.entries.iter().map(flat).collect::<Vec<_>>(), || match view.entries.is_empty() {
        true => output.say(("No entries.", "没有条目。")).to_owned(),
        false => table(&view.entries.iter().map(row).collect::<Vec<_>>()),
    });
}

pub fn entry(entry: &MemoryEntry, output: &Output) {
    let MemoryEntry { id, content, state, source, date, path, line, .. } = entry;
    output.result(&flat(entry), || {
        let origin = json!(source.origin);
        let facts =
            [Some(id.as_str()), Some(content.kind.name()), Some(state.name()), date.as_deref(), origin.as_str()];
        let facts: Vec<_> = facts.into_iter().flatten().chain(source.harness.as_ref().map(|id| id.as_str())).collect();
        format!("{}\n{}{path}:{line}", facts.join("  "), in_full(content, output))
    });
}

pub fn given(view: &MemoryView, mode: MemoryMode, output: &Output) {
    warn_of_broken(view, output);
    let given = view.given.as_deref().filter(|_| mode != MemoryMode::Off);
    let nothing =
        if mode == MemoryMode::Off { IS_OFF } else { ("Nothing is remembered yet.", "还没有任何记忆。") };
    output.result(&json!({ "given": given, "usage": view.usage }), || given.unwrap_or(output.say(nothing)).to_owned());
}

/// Each is shown whole, since accepting vouches for every word.
pub fn inbox(view: &MemoryView, output: &Output) {
    warn_of_broken(view, output);
    let block = |MemoryProposal { id, content, source, project, untrusted, promote_to, .. }: &MemoryProposal| {
        let facts = [
            Some(id.as_str()),
            Some(content.kind.name()),
            source.harness.as_ref().map(|id| id.as_str()),
            Some(project.as_deref().unwrap_or(output.say(("every project", "所有项目")))),
            promote_to.as_ref().map(|_| "→"),
            promote_to.as_deref(),
            untrusted
                .then(|| output.say(("(may come from a tool's output or a web page)", "（可能来自工具输出或网页）"))),
        ];
        format!("{}\n{}\n", facts.into_iter().flatten().collect::<Vec<_>>().join("  "), in_full(content, output))
    };
    output.result(&view.inbox.iter().map(flat).collect::<Vec<_>>(), || match view.inbox.is_empty() {
        true => output.say(("No proposal waits.", "没有待处理的提议。")).to_owned(),
        false => view.inbox.iter().map(block).collect::<String>() + "reins memory accept|reject ID",
    });
}

pub fn outcome(outcome: &MemoryOutcome, output: &Output) {
    let words = match outcome.status {
        MemoryStatus::Saved | MemoryStatus::Maintained => ("Saved", "已保存"),
        MemoryStatus::Proposed => {
            ("Proposed; it waits in `reins memory inbox`", "已提议，在 `reins memory inbox` 中等待处理")
        }
        MemoryStatus::Merged => ("It is there already", "已有相同内容"),
        MemoryStatus::Rejected => ("Rejected, and not to be proposed again", "已拒绝，不会再次提议"),
        MemoryStatus::Forgotten => ("Forgotten", "已遗忘"),
        MemoryStatus::Ignored => ("Not kept: this kind of learning is switched off", "未保存：此类学习已关闭"),
    };
    let facts = [Some(output.say(words)), outcome.id.as_deref(), outcome.path.as_deref()];
    output.result(outcome, || facts.into_iter().flatten().collect::<Vec<_>>().join("  "));
}

fn kind_of(finding: &MemoryFinding) -> Words {
    match finding.kind {
        MemoryFindingKind::Broken => ("broken", "无法解析"),
        MemoryFindingKind::Unindexed => ("unindexed", "未索引"),
        MemoryFindingKind::Stale => ("stale", "过时"),
        MemoryFindingKind::Duplicated => ("duplicated", "重复"),
        MemoryFindingKind::Circular => ("circular", "循环"),
        MemoryFindingKind::OverLimit => ("over the limit", "超出限制"),
        MemoryFindingKind::Secret => ("secret", "含密钥"),
    }
}

pub fn findings(left: &[MemoryFinding], fixed: Option<&[MemoryFinding]>, output: &Output) {
    let line = |finding: &MemoryFinding| {
        let entry = finding.entry.as_ref().map(|id| format!(" {id}")).unwrap_or_default();
        format!("{}: {}{entry}: {}\n", finding.path, output.say(kind_of(finding)), finding.detail)
    };
    let mut report = json!({ "ok": left.is_empty(), "findings": left });
    if let Some(fixed) = fixed {
        report["fixed"] = json!(fixed);
    }
    output.result(&report, || {
        let put_right = |finding| format!("{} {}", output.say(("Put right:", "已修复：")), line(finding));
        let verdict = match left.iter().any(|finding| finding.fixable) {
            true => (
                "`reins memory maintain` puts right what it can.",
                "`reins memory maintain` 可修复其中能自动处理的问题。",
            ),
            false if left.is_empty() => ("Memory is in order.", "记忆一切正常。"),
            false => ("", ""),
        };
        fixed.unwrap_or_default().iter().map(put_right).chain(left.iter().map(line)).collect::<String>()
            + output.say(verdict)
    });
}

pub fn settings(settings: MemorySettings, output: &Output) {
    let paused = if settings.pause_profile {
        ("Learning about you is paused.", "已暂停学习关于你的信息。")
    } else {
        ("", "")
    };
    let by_model = ("The small model distils every 10 turns.", "小模型每 10 轮提炼一次。");
    let notes = [output.say(paused), if settings.distil_with_model { output.say(by_model) } else { "" }];
    output.result(&settings, || format!("{}\n{}", settings.mode.name(), notes.join(" ").trim()));
}

pub fn folders(view: &MemoryView, output: &Output) {
    let report = json!({ "folder": view.folder, "project": view.project, "project_folder": view.project_folder });
    output.result(&report, || format!("{}\n{}", view.folder, view.project_folder.as_deref().unwrap_or_default()));
}
