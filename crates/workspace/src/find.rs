//! Fuzzy search over a project's paths.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use reins_protocol::{FileMatch, FileMatches};

use crate::index::Index;

const MAX_ENTRIES: usize = 300_000;
const MAX_PROJECTS: usize = 4;
const MAX_RESULTS: usize = 500;
const MAX_QUERY_CHARS: usize = 256;

/// Each has its own lock, so that the walk of one project holds up no search in another.
type Slot = Arc<Mutex<Option<Index>>>;

/// Remembers the paths of the projects that were searched last.
#[derive(Default)]
pub struct Finder(Mutex<Vec<(PathBuf, Slot)>>);

impl Finder {
    /// Each word of the query must match, in any order and letter case. Punctuation is text.
    pub fn find(&self, root: &Path, query: &str, limit: usize) -> FileMatches {
        let slot = self.slot(root);
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        slot.take_if(|index| !index.is_current());
        let index = slot.get_or_insert_with(|| Index::walk(root, MAX_ENTRIES));
        FileMatches { files: best(&index.files, query, limit.min(MAX_RESULTS)), complete: index.complete }
    }

    fn slot(&self, root: &Path) -> Slot {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = slots.iter().position(|(path, _)| path == root);
        let (path, slot) = known.map_or_else(|| (root.to_owned(), Slot::default()), |at| slots.remove(at));
        slots.insert(0, (path, Arc::clone(&slot)));
        slots.truncate(MAX_PROJECTS);
        slot
    }
}

fn best(paths: &[Box<str>], query: &str, limit: usize) -> Vec<FileMatch> {
    let query: String = query.trim().trim_start_matches("./").chars().take(MAX_QUERY_CHARS).collect();
    if query.is_empty() {
        return paths.iter().take(limit).map(|path| FileMatch { path: path.to_string(), matched: vec![] }).collect();
    }
    let mut scorer = Scorer::new(&query.replace('\\', "/"));
    let mut ranked: Vec<_> =
        paths.iter().enumerate().filter_map(|(at, path)| Some((Reverse(scorer.rank(path)?), path.len(), at))).collect();
    if ranked.len() > limit {
        ranked.select_nth_unstable(limit);
        ranked.truncate(limit);
    }
    ranked.sort_unstable();
    let describe =
        |(_, _, at): (_, _, usize)| FileMatch { path: paths[at].to_string(), matched: scorer.mark(&paths[at]) };
    ranked.into_iter().map(describe).collect()
}

struct Scorer {
    pattern: Pattern,
    matcher: Matcher,
    buffer: Vec<char>,
}

impl Scorer {
    fn new(query: &str) -> Self {
        let pattern = Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
        Self { pattern, matcher: Matcher::new(Config::DEFAULT.match_paths()), buffer: Vec::new() }
    }

    /// A match in the file's name counts twice, since that is what people type.
    fn rank(&mut self, path: &str) -> Option<u32> {
        Some(self.score(path)? + self.score(name_of(path)).unwrap_or(0))
    }

    fn score(&mut self, text: &str) -> Option<u32> {
        self.pattern.score(code_points(text, &mut self.buffer), &mut self.matcher)
    }

    fn mark(&mut self, path: &str) -> Vec<u32> {
        let text = Some(name_of(path)).filter(|name| self.score(name).is_some()).unwrap_or(path);
        let skipped = path[..path.len() - text.len()].chars().count() as u32;
        let mut matched = Vec::new();
        self.pattern.indices(code_points(text, &mut self.buffer), &mut self.matcher, &mut matched);
        matched.sort_unstable();
        matched.dedup();
        matched.into_iter().map(|at| at + skipped).collect()
    }
}

fn name_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// `Utf32Str::new` counts graphemes, which the page could not map back to the path.
fn code_points<'a>(text: &'a str, buffer: &'a mut Vec<char>) -> Utf32Str<'a> {
    if text.is_ascii() {
        return Utf32Str::Ascii(text.as_bytes());
    }
    buffer.clear();
    buffer.extend(text.chars());
    Utf32Str::Unicode(buffer)
}
