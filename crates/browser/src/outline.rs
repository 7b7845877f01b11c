//! From a frame's accessibility tree to the few lines that say what is on it.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

const NAME_CHARS: usize = 200;
const TEXT_CHARS: usize = 1000;
pub const MOST_LINES: usize = 20_000;

const OPERABLE: &[&str] = &[
    "button",
    "checkbox",
    "combobox",
    "link",
    "listbox",
    "menuitem",
    "menuitemcheckbox",
    "menuitemradio",
    "option",
    "radio",
    "searchbox",
    "slider",
    "spinbutton",
    "switch",
    "tab",
    "textbox",
    "treeitem",
    "ColorWell",
    "Date",
    "DateTime",
    "DisclosureTriangle",
    "InputTime",
];
/// Shown even with no name, since they say where the rest is.
const LANDMARKS: &[&str] = &["alert", "alertdialog", "dialog", "form", "main", "navigation", "row", "table", "Iframe"];
/// Their name is that of what they hold, or they hold nothing.
const UNSHOWN: &[&str] = &["RootWebArea", "LabelText", "LayoutTableCell", "LineBreak", "ListMarker"];
/// What is inside is the browser's own, and the value says it all.
const CLOSED: &[&str] = &["ColorWell", "Date", "DateTime", "InputTime", "LineBreak", "ListMarker", "StaticText"];
const INLINE: &[&str] =
    &["code", "deletion", "emphasis", "insertion", "mark", "strong", "subscript", "superscript", "time"];
const STATES: &[&str] = &["checked", "disabled", "expanded", "invalid", "pressed", "required", "selected"];

#[derive(Deserialize)]
pub struct Tree {
    nodes: Vec<Node>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Node {
    node_id: String,
    ignored: bool,
    role: Held,
    name: Held,
    value: Held,
    properties: Vec<Property>,
    child_ids: Vec<String>,
    #[serde(rename = "backendDOMNodeId")]
    element: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Held {
    value: Value,
}

#[derive(Deserialize)]
struct Property {
    name: String,
    value: Held,
}

pub struct Line {
    pub depth: usize,
    /// All that comes from the page is in quotes, and on one line.
    pub words: String,
    pub element: Element,
}

#[derive(Clone, Copy)]
pub enum Element {
    Inert,
    Operable(i64),
    Frame(i64),
}

/// What a node's ancestors mean for it.
#[derive(Clone, Copy, Default)]
struct Within<'a> {
    depth: usize,
    /// The name of the nearest one that has a line. Text that only repeats it is left out.
    name: &'a str,
    /// Neighbouring text in the same block is joined.
    block: &'a str,
    /// The options of a `select` are chosen by typing.
    menu: bool,
}

impl Held {
    fn text(&self) -> &str {
        self.value.as_str().unwrap_or_default()
    }
}

impl Node {
    fn property(&self, name: &str) -> &Value {
        self.properties.iter().find(|property| property.name == name).map_or(&Value::Null, |found| &found.value.value)
    }

    fn words(&self) -> String {
        let mut words = self.role.text().to_lowercase();
        if !self.name.text().trim().is_empty() {
            words += &format!(" {}", quoted(self.name.text()));
        }
        match &self.value.value {
            Value::String(value) if !value.is_empty() => words += &format!(" = {}", quoted_up_to(value, TEXT_CHARS)),
            Value::Number(value) => words += &format!(" = {value}"),
            _ => {}
        }
        for state in STATES {
            match self.property(state) {
                on if *on == true || *on == "true" => words += &format!(" {state}"),
                Value::Bool(false) if *state == "expanded" => words += " collapsed",
                mixed if *mixed == "mixed" => words += " mixed",
                _ => {}
            }
        }
        words
    }
}

impl Tree {
    pub fn title(&self) -> String {
        quoted(self.nodes.first().map_or("", |root| root.name.text()))
    }

    pub fn lines(&self) -> Vec<Line> {
        // A node is taken out when it is met, so a tree that is none cannot loop.
        let mut unmet: HashMap<&str, &Node> = self.nodes.iter().map(|node| (node.node_id.as_str(), node)).collect();
        let mut stack: Vec<_> = self.nodes.iter().take(1).map(|root| (&root.node_id, Within::default())).collect();
        let (mut lines, mut run) = (Vec::new(), (Within::default(), String::new()));
        while let Some((id, mut within)) = stack.pop().filter(|_| lines.len() < MOST_LINES) {
            let Some(node) = unmet.remove(id.as_str()) else { continue };
            let (role, name) = (if node.ignored { "" } else { node.role.text() }, node.name.text());
            let is_focusable = *node.property("focusable") == true && !matches!(role, "" | "RootWebArea" | "dialog");
            let element = match node.element {
                Some(element) if role.starts_with("Iframe") => Element::Frame(element),
                Some(element) if !within.menu && (is_focusable || OPERABLE.contains(&role)) => {
                    Element::Operable(element)
                }
                _ => Element::Inert,
            };
            let is_named = !role.is_empty() && !name.trim().is_empty() && !UNSHOWN.contains(&role);
            if matches!(role, "StaticText" | "LineBreak") {
                if within.block != run.0.block {
                    end_run(&mut run, &mut lines);
                }
                run.0 = within;
                run.1 += name;
            } else if is_named || LANDMARKS.contains(&role) || !matches!(element, Element::Inert) {
                end_run(&mut run, &mut lines);
                lines.push(Line { depth: within.depth, words: node.words(), element });
                within.depth += 1;
                within.name = if name.chars().count() <= NAME_CHARS { name } else { "" };
            }
            if !INLINE.contains(&role) {
                within.block = id;
            }
            within.menu |= role == "MenuListPopup";
            if !CLOSED.contains(&role) && *node.property("editable") != "plaintext" {
                stack.extend(node.child_ids.iter().rev().map(|child| (child, within)));
            }
        }
        end_run(&mut run, &mut lines);
        lines
    }
}

fn end_run((within, text): &mut (Within, String), lines: &mut Vec<Line>) {
    let text = std::mem::take(text);
    if within.name.contains(text.trim()) {
        return;
    }
    let characters: Vec<char> = text.trim().chars().collect();
    for piece in characters.chunks(TEXT_CHARS).take(MOST_LINES) {
        let words = format!("text {}", quoted_up_to(&String::from_iter(piece), TEXT_CHARS));
        lines.push(Line { depth: within.depth, words, element: Element::Inert });
    }
}

pub fn quoted(text: &str) -> String {
    quoted_up_to(text, NAME_CHARS)
}

/// On one line, and without the characters that hide text or turn it round.
pub fn quoted_up_to(text: &str, most: usize) -> String {
    let is_hidden = |c: &char| {
        c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{E0000}'..='\u{E007F}')
    };
    let spaced = text.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut characters = spaced.filter(|c| !is_hidden(c));
    let mut shown: String = characters.by_ref().take(most).collect();
    shown.extend(characters.next().map(|_| '…'));
    Value::String(shown).to_string()
}
