//! Finds the documents for a task, and the lines that hold some words. No model is asked, so it can say why.

use std::cmp::Reverse;

use reins_protocol::{
    RuleBook, RuleDocument, RuleHit, RuleOutcome, RuleQuery, RuleRoute, RuleSearch, RuleSource, RuleVerdict, ScanLimit,
    ScanLimitKind, TaskMode,
};

use super::words::{Tokens, folded};
use crate::edited_file::one_line;

const MAX_TASK: usize = 2000;
const MAX_CHOSEN: usize = 5;
const MAX_HITS: usize = 50;
const MAX_HIT: usize = 240;

/// The words that suggest each mode, with commas between them.
const MODE_WORDS: [(TaskMode, &str); 6] = [
    (
        TaskMode::Research,
        "research,investigate,explore,explain,how does,find out,compare,调研,研究,调查,了解,解释,对比",
    ),
    (TaskMode::Implementation, "implementation,implement,add,create,refactor,feature,实现,新增,添加,编写,重构"),
    (TaskMode::Debug, "debug,bug,fix,crash,fail,broken,flaky,调试,修复,排查,报错,崩溃,失败,故障"),
    (TaskMode::Review, "review,audit,critique,评审,审查,审核,审阅,审计,走查"),
    (TaskMode::Migration, "migration,migrate,upgrade,backfill,迁移,升级,移植"),
    (TaskMode::Operation, "operation,deploy,release,publish,rollback,roll back,运维,部署,发布,发版,上线,回滚"),
];

fn limit(kind: ScanLimitKind, limit: usize) -> ScanLimit {
    ScanLimit { kind, limit: limit as u32, place: None }
}

fn within_limit(task: &str, limits: &mut Vec<ScanLimit>) -> String {
    if task.chars().nth(MAX_TASK).is_some() {
        limits.push(limit(ScanLimitKind::TaskCharacters, MAX_TASK));
    }
    task.chars().take(MAX_TASK).collect()
}

/// A verdict on every document.
pub fn route(book: &RuleBook, query: &RuleQuery) -> RuleRoute {
    let mut limits = book.limits.clone();
    let task = Tokens::of(&within_limit(&query.task, &mut limits));
    let (mode, modes, mode_words) = modes_of(&task, query.mode.or_else(|| TaskMode::named(&query.task)));
    let mut documents: Vec<_> = book.documents.iter().map(|document| judge(document, &task, &modes)).collect();
    // A keyword says more than a mode does. The project's are counted apart, so that they cannot crowd others out.
    documents.sort_by_key(|verdict| {
        let score = 2 * verdict.keywords.len() + verdict.modes.len();
        (verdict.outcome, verdict.source == RuleSource::Project, Reverse(score), verdict.source)
    });
    let is_chosen = |verdict: &&mut RuleVerdict| verdict.outcome == RuleOutcome::Chosen;
    let (project, others): (Vec<_>, Vec<_>) =
        documents.iter_mut().filter(is_chosen).partition(|verdict| verdict.source == RuleSource::Project);
    for verdict in others.into_iter().skip(MAX_CHOSEN).chain(project.into_iter().skip(MAX_CHOSEN)) {
        verdict.outcome = RuleOutcome::Outranked;
    }
    documents.sort_by_key(|verdict| verdict.outcome);
    if documents.iter().any(|verdict| verdict.outcome == RuleOutcome::Outranked) {
        limits.push(limit(ScanLimitKind::Chosen, MAX_CHOSEN));
    }
    RuleRoute { mode, mode_words, documents, limits }
}

/// The task's mode, the modes whose documents that calls for, and the words that suggested them.
fn modes_of(task: &Tokens, given: Option<TaskMode>) -> (Option<TaskMode>, Vec<TaskMode>, Vec<String>) {
    if let Some(mode) = given.filter(|mode| *mode != TaskMode::Mixed) {
        return (given, vec![mode], Vec::new());
    }
    let suggested = MODE_WORDS.iter().filter_map(|(mode, words)| {
        Some((*mode, words.split(',').find(|word| task.holds(&Tokens::of(word)))?.to_owned()))
    });
    let (mut modes, words): (Vec<_>, Vec<_>) = suggested.unzip();
    let mode = given.or(if modes.len() > 1 { Some(TaskMode::Mixed) } else { modes.first().copied() });
    match mode {
        Some(TaskMode::Mixed) if modes.is_empty() => modes = TaskMode::ALL.to_vec(),
        Some(TaskMode::Mixed) => modes.push(TaskMode::Mixed),
        _ => {}
    }
    (mode, modes, words)
}

fn judge(document: &RuleDocument, task: &Tokens, modes: &[TaskMode]) -> RuleVerdict {
    let name = document.name.rsplit('/').next().unwrap_or_default().to_owned();
    let candidates = document.keywords.iter().chain(Some(&name).filter(|name| !document.keywords.contains(name)));
    let keywords: Vec<_> = candidates.filter(|keyword| task.holds(&Tokens::of(keyword))).cloned().collect();
    let modes: Vec<_> = modes.iter().copied().filter(|mode| document.modes.contains(mode)).collect();
    let outcome = if document.problem.is_some() {
        RuleOutcome::Unreadable
    } else if document.body.is_empty() {
        RuleOutcome::Off
    } else if keywords.is_empty() && modes.is_empty() {
        RuleOutcome::NoMatch
    } else {
        RuleOutcome::Chosen
    };
    let RuleDocument { name, source, path, when, problem, .. } = document;
    let (name, path, when, problem) = (name.clone(), path.clone(), when.clone(), problem.clone());
    RuleVerdict { name, source: *source, path, when, outcome, keywords, modes, problem }
}

/// The lines that hold every word, in any letter case, of the rules and documents that are in force.
pub fn search(book: &RuleBook, words: &str) -> RuleSearch {
    let mut limits = book.limits.clone();
    let words = folded(&within_limit(words, &mut limits));
    let words: Vec<_> = words.split_whitespace().collect();
    let is_hit = |line: &str| {
        let line = folded(line);
        !words.is_empty() && words.iter().all(|word| line.contains(word))
    };
    let in_force = |document: &&RuleDocument| document.is_usable() && (book.defaults_on || *document != &book.defaults);
    let found = super::all(book).filter(in_force).flat_map(|document| {
        let lines = (1..).zip(document.text.lines()).filter(|(_, text)| is_hit(text));
        lines.map(move |(line, text)| RuleHit {
            name: document.name.clone(),
            source: document.source,
            line,
            text: one_line(text, MAX_HIT),
        })
    });
    let mut hits: Vec<_> = found.take(MAX_HITS + 1).collect();
    if hits.len() > MAX_HITS {
        hits.truncate(MAX_HITS);
        limits.push(limit(ScanLimitKind::Hits, MAX_HITS));
    }
    RuleSearch { hits, limits }
}
