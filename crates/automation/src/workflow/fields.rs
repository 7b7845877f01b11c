//! Reads the keys of a TOML table in any letter case, and notes each mistake with its line instead of stopping.

use std::cell::RefCell;
use std::ops::{Range, RangeInclusive};

use reins_protocol::WorkflowMistake;
use toml_edit::{Item, TableLike, Value};

use super::template::{same, unknown};

const MAX_MISTAKES: usize = 100;

pub(super) struct Source<'a> {
    text: &'a str,
    line_ends: Vec<usize>,
    mistakes: RefCell<Vec<WorkflowMistake>>,
}

#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub text: &'a str,
    /// Where the text itself begins.
    pub line: u32,
    /// Its line breaks are the file's own, and no escapes.
    spans_lines: bool,
}

pub(super) struct Fields<'a> {
    pub source: &'a Source<'a>,
    pub line: u32,
    /// Each key as it is written, with its line.
    pub entries: Vec<(&'a str, u32, &'a Item)>,
}

impl Text<'_> {
    pub fn line_after(&self, lines: u32) -> u32 {
        self.line + if self.spans_lines { lines } else { 0 }
    }
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, line_ends: text.match_indices('\n').map(|(at, _)| at).collect(), mistakes: RefCell::default() }
    }

    pub fn line(&self, span: Option<Range<usize>>) -> Option<u32> {
        span.map(|span| self.line_ends.partition_point(|end| *end < span.start) as u32 + 1)
    }

    pub fn mistake(&self, line: u32, message: impl Into<String>) {
        let mut mistakes = self.mistakes.borrow_mut();
        if mistakes.len() < MAX_MISTAKES {
            mistakes.push(WorkflowMistake { line, message: message.into() });
        }
    }

    pub fn mistakes(&self) -> Vec<WorkflowMistake> {
        let mut mistakes = self.mistakes.take();
        mistakes.sort();
        mistakes.dedup();
        mistakes
    }

    pub fn fields(&'a self, table: &'a dyn TableLike, line: u32) -> Fields<'a> {
        let line_of = |key| self.line(table.key(key).and_then(|key| key.span())).unwrap_or(line);
        Fields { source: self, line, entries: table.iter().map(|(key, item)| (key, line_of(key), item)).collect() }
    }

    fn text_of<'v>(&self, value: &'v Value, near: u32) -> Option<Text<'v>> {
        let written = value.span().and_then(|span| self.text.get(span)).unwrap_or_default();
        // TOML drops a line break that follows the opening quotes.
        let starts_below = written.starts_with("\"\"\"\n") || written.starts_with("'''\n");
        let line = self.line(value.span()).unwrap_or(near) + u32::from(starts_below);
        Some(Text { text: value.as_str()?, line, spans_lines: written.contains('\n') })
    }
}

impl<'a> Fields<'a> {
    pub fn only(&self, known: &[&str]) {
        let mut seen = Vec::new();
        for (key, line, _) in &self.entries {
            match known.iter().position(|known| same(known, key)) {
                None => self.source.mistake(*line, unknown("key", key, known.iter().copied())),
                Some(index) if seen.contains(&index) => self.source.mistake(*line, format!("`{key}` is given twice")),
                Some(index) => seen.push(index),
            }
        }
    }

    pub fn get(&self, key: &str) -> Option<(&'a Item, u32)> {
        self.entries.iter().find(|(name, ..)| same(name, key)).map(|(_, line, item)| (*item, *line))
    }

    pub fn line_of(&self, key: &str) -> u32 {
        self.get(key).map_or(self.line, |(_, line)| line)
    }

    fn typed<T>(&self, key: &str, wanted: &str, read: impl FnOnce(&'a Item, u32) -> Option<T>) -> Option<T> {
        let (item, line) = self.get(key)?;
        let value = read(item, line);
        if value.is_none() {
            self.source.mistake(line, format!("`{key}` must be {wanted}"));
        }
        value
    }

    pub fn text(&self, key: &str) -> Option<Text<'a>> {
        self.typed(key, "text in quotes", |item, line| self.source.text_of(item.as_value()?, line))
    }

    /// A list of texts, or one alone.
    pub fn texts(&self, key: &str) -> Vec<Text<'a>> {
        let read = |item: &'a Item, line: u32| -> Option<Vec<Text<'a>>> {
            match item.as_value()? {
                Value::Array(list) => list.iter().map(|value| self.source.text_of(value, line)).collect(),
                one => self.source.text_of(one, line).map(|text| vec![text]),
            }
        };
        self.typed(key, "a list of texts, as in [\"a\", \"b\"]", read).unwrap_or_default()
    }

    pub fn number(&self, key: &str, range: RangeInclusive<u32>, unit: &str) -> Option<u32> {
        let wanted = format!("a number{unit} from {} to {}", range.start(), range.end());
        self.typed(key, &wanted, |item, _| u32::try_from(item.as_integer()?).ok().filter(|given| range.contains(given)))
    }

    pub fn flag(&self, key: &str) -> bool {
        self.typed(key, "true or false", |item, _| item.as_bool()).unwrap_or_default()
    }

    pub fn table(&self, key: &str, example: &str) -> Option<Fields<'a>> {
        let wanted = format!("a table, as in {example}");
        self.typed(key, &wanted, |item, line| Some(self.source.fields(item.as_table_like()?, line)))
    }

    pub fn tables(&self, key: &str) -> Vec<Fields<'a>> {
        let read = |item: &'a Item, line: u32| -> Option<Vec<Fields<'a>>> {
            let at = |span| self.source.line(span).unwrap_or(line);
            match item.as_array_of_tables() {
                Some(tables) => Some(tables.iter().map(|table| self.source.fields(table, at(table.span()))).collect()),
                None => (item.as_array()?.iter())
                    .map(|value| Some(self.source.fields(value.as_inline_table()?, at(value.span()))))
                    .collect(),
            }
        };
        self.typed(key, &format!("written as [[{key}]], with two brackets"), read).unwrap_or_default()
    }
}
