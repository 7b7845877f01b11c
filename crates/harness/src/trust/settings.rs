//! Picks out of a settings file the parts that grant something.

use serde_json::{Map, Value};

use super::sources::{ALWAYS_HARMLESS, Keys};

pub struct Grant {
    /// Where in the file it is: moving a command to another hook changes when it runs.
    pub place: String,
    pub shown: String,
    /// What may be a command line, and so name scripts.
    pub command: Option<String>,
}

pub fn json(text: &str, harmless: Keys) -> Result<Vec<Grant>, String> {
    let value = jsonc_parser::parse_to_serde_value(text, &Default::default())
        .map_err(|error| format!("(could not be checked: the JSON has a mistake on line {})", error.line_display()))?;
    Ok(grants(&value, harmless))
}

pub fn toml(text: &str, harmless: Keys) -> Result<Vec<Grant>, String> {
    let value = toml_edit::de::from_str(text).map_err(|error| {
        let before = error.span().map_or(0, |span| span.start);
        let line = reins_protocol::line_at(text, before);
        format!("(could not be checked: the TOML has a mistake on line {line})")
    })?;
    Ok(grants(&value, harmless))
}

fn grants(value: &Value, harmless: Keys) -> Vec<Grant> {
    let keys = harmless.split_whitespace().chain(ALWAYS_HARMLESS.split_whitespace());
    let mut walk = Walk { harmless: keys.map(|key| key.split('.').collect()).collect(), path: vec![], grants: vec![] };
    walk.value(value);
    walk.grants
}

struct Walk<'a> {
    harmless: Vec<Vec<&'static str>>,
    path: Vec<&'a str>,
    grants: Vec<Grant>,
}

impl<'a> Walk<'a> {
    fn value(&mut self, value: &'a Value) {
        let here = |key: &Vec<&str>| {
            key.len() == self.path.len() && key.iter().zip(&self.path).all(|(part, ours)| *part == "*" || part == ours)
        };
        if self.harmless.iter().any(here) {
            return;
        }
        match value {
            Value::Null => {}
            Value::Object(table) => self.table(table),
            // Rules are a set, and each is shown by itself. Another list may be a command's words, in order.
            Value::Array(list) if self.is_rule() || list.iter().all(Value::is_object) => {
                list.iter().for_each(|entry| self.value(entry));
            }
            Value::Array(_) => self.setting(&value.to_string(), words([value])),
            Value::String(text) => self.setting(text, (!self.is_rule()).then(|| text.clone())),
            _ => self.setting(&value.to_string(), None),
        }
    }

    fn is_rule(&self) -> bool {
        self.path.first() == Some(&"permissions")
    }

    fn table(&mut self, table: &'a Map<String, Value>) {
        let line = match (table.get("command"), table.get("args")) {
            (Some(Value::String(line)), None) => Some(line.clone()),
            (Some(program), args) => words([program].into_iter().chain(args)),
            (None, _) => None,
        };
        for (key, value) in
            table.iter().filter(|(key, _)| line.is_none() || !matches!(key.as_str(), "command" | "args"))
        {
            self.path.push(key);
            self.value(value);
            self.path.pop();
        }
        if let Some(line) = line {
            self.grants.push(Grant { place: self.path.join("."), shown: line.clone(), command: Some(line) });
        }
    }

    fn setting(&mut self, value: &str, command: Option<String>) {
        let place = self.path.join(".");
        self.grants.push(Grant { shown: format!("{place}={value}"), place, command });
    }
}

/// Strings and lists of strings, as one command line.
fn words<'a>(values: impl IntoIterator<Item = &'a Value>) -> Option<String> {
    let flat = values.into_iter().flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    let quoted = |word: &str| {
        let is_plain = !word.is_empty() && !word.contains(|c: char| c.is_whitespace() || c == '\'' || c == '"');
        if is_plain { Some(word.to_owned()) } else { shlex::try_quote(word).ok().map(Into::into) }
    };
    Some(flat.map(|word| quoted(word.as_str()?)).collect::<Option<Vec<_>>>()?.join(" "))
}

/// Harnesses forgive YAML that a parser would refuse, so this goes by lines: an entry runs until the next line that
/// starts at the margin. An entry with no plain key could spell any key, so it counts.
pub fn front_matter(text: &str, keys: Keys) -> Vec<Grant> {
    let Some(rest) = text.trim_start().strip_prefix("---") else { return Vec::new() };
    let mut entries = Vec::<String>::new();
    for line in significant(rest).take_while(|line| *line != "---") {
        match entries.last_mut() {
            Some(entry) if line.starts_with([' ', '\t', '-']) => entry.extend(["\n", line]),
            _ => entries.push(line.to_owned()),
        }
    }
    let counts = |entry: &String| {
        let key = entry.split(':').next().unwrap_or_default().trim_end();
        let is_plain = !entry.starts_with(' ') && !key.contains(['"', '\'', '{', '[', '<', '?', '&', '*', '!', '\t']);
        !is_plain || keys.split_whitespace().any(|wanted| wanted == key)
    };
    let grant = |shown: String| {
        let commands = shown.lines().filter_map(|line| line.split_once("command:").or(line.split_once("args:")));
        let command = commands.map(|(_, line)| line.replace(['[', ']', ','], " ")).collect::<Vec<_>>().join("\n");
        Grant { place: String::new(), shown, command: Some(command) }
    };
    entries.into_iter().filter(counts).map(grant).collect()
}

pub fn lines(text: &str) -> Vec<Grant> {
    let shown = significant(text).collect::<Vec<_>>().join("\n");
    if shown.is_empty() { Vec::new() } else { vec![Grant { place: String::new(), shown, command: None }] }
}

fn significant(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).map(str::trim_end).filter(|line| !line.is_empty() && !line.trim_start().starts_with('#'))
}
