//! What was done: files, git, commands and the gate.

use std::fmt::Write;

use reins_protocol::{
    Check, CheckResult, CheckStatus, GitStatus, ItemKind, ItemStatus, ItemView, PacketPart, ReviewFile, ReviewForm,
    ReviewMode, SnapshotId, ToolCall, TurnNumber, Verdict,
};
use reins_store::Material;
use reins_workspace::private::note_in_place_of;
use reins_workspace::snapshots::Ignored;

use super::entry::{Entry, Section, Source};
use super::text::{clean, shorten};
use super::words::outcome;
use crate::bridge::is_reading;

const PASSED_OUTPUT_BYTES: usize = 400;
const FAILED_OUTPUT_BYTES: usize = 1600;

/// What the log cannot tell: how the project stands now.
#[derive(Default)]
pub struct Work {
    pub snapshot: Option<SnapshotId>,
    /// The snapshot's, to tell whether the gate ran on these files.
    pub fingerprint: Option<String>,
    /// What the files are compared with, such as "since before turn 3". With none, what changed is not known.
    pub compared: Option<String>,
    pub files: Vec<ChangedFile>,
    /// How many more have changed.
    pub unlisted: u32,
    pub git: Option<GitStatus>,
    pub commit: Option<String>,
}

pub struct ChangedFile {
    pub file: ReviewFile,
    /// The last that changed it, if that is known.
    pub turn: Option<TurnNumber>,
    pub diff: Option<String>,
}

/// The turn's prompt or, if that was not read, any item of it.
fn source_in(material: &Material, turn: TurnNumber) -> Option<Source> {
    let lists = [&material.prompts, &material.recent, &material.commands];
    let mut items = lists.into_iter().flat_map(|list| &list.items).chain(&material.opening);
    items.find(|view| view.item.turn == turn).map(|view| (&view.item).into())
}

fn source_of(material: &Material, ChangedFile { file, turn, .. }: &ChangedFile) -> Option<Source> {
    let edits = |view: &&ItemView| match &view.item.kind {
        ItemKind::Tool { call } if turn.is_none_or(|turn| turn == view.item.turn) => {
            call.changes.iter().any(|change| std::path::Path::new(&change.path).ends_with(&file.path))
        }
        _ => false,
    };
    material.recent.items.iter().find(edits).map(|view| (&view.item).into()).or_else(|| source_in(material, (*turn)?))
}

pub fn files(material: &Material, work: &Work) -> Section {
    let Some(compared) = &work.compared else {
        let unknown = Entry::new("Which files changed is not known: there is no snapshot to compare with.", None, 200);
        return Section::new(PacketPart::Files, "Files changed", [unknown]);
    };
    let entries = work.files.iter().map(|changed| {
        let file = &changed.file;
        let how = match (&file.renamed_from, &file.old, &file.new) {
            (Some(from), ..) => format!("renamed from {:?}", clean(from)),
            (_, None, _) => "added".to_owned(),
            (_, _, None) => "deleted".to_owned(),
            _ => "changed".to_owned(),
        };
        let size = match file.form {
            _ if file.private => "ignored or private, so its content is not passed on".to_owned(),
            ReviewForm::Text => format!("+{} -{}", file.added, file.removed),
            _ => "not compared".to_owned(),
        };
        let mode = match file.old.as_ref().zip(file.new.as_ref()).map(|(old, new)| (old.mode, new.mode)) {
            Some((old, new)) if old == new => "",
            Some((_, ReviewMode::Executable)) => ", now executable",
            Some((_, ReviewMode::Link)) => ", now a link",
            Some((ReviewMode::Executable, _)) => ", no longer executable",
            Some((ReviewMode::Link, _)) => ", no longer a link",
            _ => "",
        };
        Entry::new(&format!("- {:?}: {how}{mode}, {size}", clean(&file.path)), source_of(material, changed), 600)
    });
    let none = work.files.is_empty().then(|| Entry::new("None.", None, 200));
    let mut section = Section::new(PacketPart::Files, format!("Files changed {compared}"), entries.chain(none));
    section.unmade = work.unlisted;
    section
}

pub fn diff(material: &Material, work: &Work, budget: usize) -> Section {
    let texts = || work.files.iter().filter(|changed| !changed.file.private && !changed.file.hunks.is_empty());
    let entries = texts().filter_map(|changed| {
        let text = format!("Diff of {:?}:\n{}", clean(&changed.file.path), clean(changed.diff.as_ref()?));
        Some(Entry::new(&text, source_of(material, changed), budget / 8))
    });
    let mut section = Section::new(PacketPart::Diff, "Diff", entries);
    section.unmade = texts().filter(|changed| changed.diff.is_none()).count() as u32;
    section
}

/// It quotes no commit message, which would be the author's words.
pub fn git(work: &Work) -> Section {
    let entry = work.git.as_ref().map(|git| {
        let mut text = git.branch.as_ref().map_or("HEAD is detached".to_owned(), |name| format!("On branch {name}"));
        let commit = work.commit.as_ref().map(|commit| format!(", at {}.", commit.get(..12).unwrap_or(commit)));
        text += commit.as_deref().unwrap_or(", with no commit yet.");
        for other in git.base.iter().chain(&git.pushed) {
            let _ = write!(text, "\nAgainst {}: {} ahead, {} behind.", other.name, other.ahead, other.behind);
        }
        let _ = write!(text, "\nUncommitted files: {}.", git.changed);
        if git.merging {
            let _ = write!(text, "\nA merge is under way. Unresolved: {:?}", git.conflicts);
        }
        Entry::new(&clean(&text), None, 1000)
    });
    Section::new(PacketPart::Git, "Git", entry)
}

pub fn call_of(view: &ItemView) -> Option<(&ItemView, &ToolCall)> {
    match &view.item.kind {
        ItemKind::Tool { call } => Some((view, call)),
        _ => None,
    }
}

pub fn has_failed(view: &ItemView) -> bool {
    view.item.status == ItemStatus::Failed || call_of(view).is_some_and(|(_, call)| call.exit_code.unwrap_or(0) != 0)
}

/// A command that names an ignored file may have printed it, or written it, so neither it nor its output is given.
pub fn commands(material: &Material, ignored: &Ignored, with_outputs: bool) -> Section {
    let calls = material.commands.items.iter().filter_map(call_of).filter(|(_, call)| !is_reading(call));
    let entries = calls.map(|(view, call)| {
        let ending = call.exit_code.map_or(outcome(view.item.status).to_owned(), |code| format!(" (exit {code})"));
        let (command, output) = match note_in_place_of(call, ignored) {
            Some(note) => (shorten(&note, 300), ""),
            None => (shorten(&call.target, 600), if with_outputs { view.text.as_str() } else { "" }),
        };
        let mut entry = with_output(format!("Command{ending}: {command}"), output, has_failed(view));
        (entry.source, entry.heading) = (Some((&view.item).into()), Some(format!("Turn {}", view.item.turn)));
        entry
    });
    let mut section = Section::new(PacketPart::Commands, "Commands", entries);
    section.more = material.commands.more;
    section
}

/// The end of an output is what says how it went.
fn with_output(line: String, output: &str, has_failed: bool) -> Entry {
    let output = clean(output);
    let room = if has_failed { FAILED_OUTPUT_BYTES } else { PASSED_OUTPUT_BYTES };
    let start = output.ceil_char_boundary(output.len().saturating_sub(room));
    let text = format!("{line}\n{}{}", if start > 0 { "[…] " } else { "" }, &output[start..]);
    let mut entry = Entry::new(text.trim_end(), None, 2 * FAILED_OUTPUT_BYTES);
    entry.is_partial = start > 0;
    entry
}

pub fn gate(material: &Material, fingerprint: Option<&str>) -> Section {
    let Some((seq, run)) = &material.gate else { return Section::new(PacketPart::Gate, "Gate", []) };
    let verdict = match run.verdict {
        Verdict::Passed => "passed",
        Verdict::Failed => "failed",
        Verdict::Stale => "does not count, since files changed while it ran",
        Verdict::Unverified | Verdict::Running | Verdict::Cancelled | Verdict::Interrupted => "did not finish",
    };
    let mut summary = format!("The gate's run after turn {} {verdict}.", run.turn);
    if fingerprint.is_some_and(|now| now != run.files) {
        summary += " The files have changed since, so it says nothing of them as they are now.";
    }
    if let Some(problem) = &run.problem {
        summary += &format!(" {}", shorten(&problem.message, 400));
    }
    let mut results: Vec<_> = run.results.iter().collect();
    results.sort_by_key(|result| result.status == CheckStatus::Passed);
    let mut entries = vec![Entry::new(&summary, None, 1000)];
    entries.extend(results.into_iter().map(check));
    let source = source_in(material, run.turn).map(|source| Source { seq: Some(*seq), ..source });
    entries.iter_mut().for_each(|entry| entry.source = source);
    Section::new(PacketPart::Gate, "Gate", entries)
}

fn check(result: &CheckResult) -> Entry {
    let name = match &result.check {
        Check::UnfinishedTurn => "the turn completed".to_owned(),
        Check::ConflictMarkers => "no conflict markers".to_owned(),
        Check::Secrets => "no secrets".to_owned(),
        Check::Command { command, .. } => shorten(command, 400),
        Check::Review { .. } => "a review by another harness".to_owned(),
        Check::Attest { statement } => shorten(statement, 400),
    };
    let status = match result.status {
        CheckStatus::Passed => "passed",
        CheckStatus::Failed => "failed",
        CheckStatus::TimedOut => "timed out",
        CheckStatus::Waiting | CheckStatus::Running | CheckStatus::Cancelled => "not finished",
    };
    with_output(format!("Check ({status}): {name}"), &result.output, result.status != CheckStatus::Passed)
}
