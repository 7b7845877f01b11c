//! TOML and JSON as one tree whose nodes know their line, which evidence needs.

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use toml_edit::{Document, Item, TableLike};

/// What a web page or an input method puts in place of TOML's own spaces and punctuation.
const LOOKALIKES: [char; 6] = ['\u{A0}', '\u{3000}', '“', '”', '＝', '，'];

pub struct Node {
    /// From 1. In a table, it is the line of the key.
    pub line: u32,
    value: Value,
}

enum Value {
    Text(String),
    Number(i64),
    List(Vec<Node>),
    Table(Vec<(String, Node)>),
    Other,
}

static ABSENT: Node = Node { line: 0, value: Value::Other };

/// Where a text does not parse, and why.
pub struct Mistake {
    pub line: Option<u32>,
    pub message: String,
}

impl Node {
    pub fn from_toml(text: &str) -> Result<Self, Mistake> {
        let lines = Lines::of(text);
        let document = Document::parse(text).map_err(|error| {
            let line = error.span().map(|span| lines.at(span.start));
            let lookalike = line.and_then(|line| text.lines().nth(line as usize - 1)?.matches(LOOKALIKES).next());
            let advice = lookalike.map(|found| format!("; retype the {found:?} on this line as plain ASCII"));
            let message = format!("This is not valid TOML: {}{}", error.message().trim(), advice.unwrap_or_default());
            Mistake { line, message }
        })?;
        Ok(lines.table(document.as_table(), 1))
    }

    pub fn from_json(text: &str) -> Result<Self, Mistake> {
        let parsed =
            jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).map_err(|error| Mistake {
                line: Some(error.line_display() as u32),
                message: format!("This is not valid JSON: {}", error.kind()),
            })?;
        Ok(parsed.value.map_or(Self { line: 1, value: Value::Other }, |value| Lines::of(text).json(&value)))
    }

    /// By its key in any letter case. What is absent is an empty node, so that lookups can be chained.
    pub fn get(&self, key: &str) -> &Self {
        self.entries().find(|(name, _)| name.eq_ignore_ascii_case(key)).map_or(&ABSENT, |(_, node)| node)
    }

    pub fn exists(&self) -> bool {
        self.line > 0
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        let entries = if let Value::Table(entries) = &self.value { entries.as_slice() } else { &[] };
        entries.iter().map(|(key, node)| (key.as_str(), node))
    }

    pub fn list(&self) -> Option<&[Self]> {
        if let Value::List(items) = &self.value { Some(items) } else { None }
    }

    pub fn items(&self) -> &[Self] {
        self.list().unwrap_or_default()
    }

    /// The texts of a list, each with its line.
    pub fn texts(&self) -> impl Iterator<Item = (&str, u32)> {
        self.items().iter().filter_map(|item| Some((item.text()?, item.line)))
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text.trim()) } else { None }
    }

    pub fn number(&self) -> Option<i64> {
        if let Value::Number(number) = self.value { Some(number) } else { self.text()?.parse().ok() }
    }
}

/// The offset of each line break.
struct Lines(Vec<usize>);

impl Lines {
    fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(at, _)| at).collect())
    }

    fn at(&self, offset: usize) -> u32 {
        self.0.partition_point(|end| *end < offset) as u32 + 1
    }

    fn start(&self, span: Option<std::ops::Range<usize>>, otherwise: u32) -> u32 {
        span.map_or(otherwise, |span| self.at(span.start))
    }

    fn table(&self, table: &dyn TableLike, line: u32) -> Node {
        let entry = |(key, item): (&str, &Item)| {
            let line = self.start(table.key(key).and_then(|key| key.span()), line);
            let node = match item {
                Item::Table(table) => self.table(table, line),
                Item::ArrayOfTables(tables) => {
                    let tables = tables.iter().map(|table| self.table(table, self.start(table.span(), line)));
                    Node { line, value: Value::List(tables.collect()) }
                }
                Item::Value(value) => self.toml(value, line),
                Item::None => Node { line, value: Value::Other },
            };
            (key.to_owned(), node)
        };
        Node { line, value: Value::Table(table.iter().map(entry).collect()) }
    }

    fn toml(&self, value: &toml_edit::Value, line: u32) -> Node {
        let value = match value {
            toml_edit::Value::InlineTable(table) => return self.table(table, line),
            toml_edit::Value::String(text) => Value::Text(text.value().clone()),
            toml_edit::Value::Integer(number) => Value::Number(*number.value()),
            toml_edit::Value::Array(items) => {
                Value::List(items.iter().map(|item| self.toml(item, self.start(item.span(), line))).collect())
            }
            _ => Value::Other,
        };
        Node { line, value }
    }

    fn json(&self, json: &ast::Value) -> Node {
        let entry = |property: &ast::ObjectProp| {
            (property.name.as_str().to_owned(), Node { line: self.at(property.start()), ..self.json(&property.value) })
        };
        let value = match json {
            ast::Value::StringLit(text) => Value::Text(text.value.to_string()),
            ast::Value::Array(list) => Value::List(list.elements.iter().map(|item| self.json(item)).collect()),
            ast::Value::Object(object) => Value::Table(object.properties.iter().map(entry).collect()),
            _ => Value::Other,
        };
        Node { line: self.at(json.start()), value }
    }
}
