//! `SKILL.md`, read as people write it, and written so that a strict YAML parser takes it.
//!
//! Only the entries that need it are rewritten, so a sound file keeps its bytes.

use reins_protocol::{ReinsError, Result};
use yaml_serde::{Mapping, Value};

use super::{one_line, shown};

pub const FILE: &str = "SKILL.md";
pub const MAX_BYTES: u64 = 1 << 20;
const MAX_FRONT_BYTES: usize = 32 << 10;
/// The format's own limits, past which some harnesses skip a skill.
const MAX_NAME: usize = 64;
const MAX_DESCRIPTION: usize = 1024;

#[derive(Clone, Debug)]
pub struct Manifest {
    /// As it was written, which may be no name for a folder.
    pub name: String,
    pub description: String,
    pub on_request: bool,
    pub body: String,
    /// What is wrong with the file as it was, each as a clause.
    pub faults: Vec<&'static str>,
    /// Each is a key's line with those that belong to it.
    entries: Vec<String>,
}

pub fn is_manifest(file_name: &str) -> bool {
    file_name.eq_ignore_ascii_case(FILE)
}

impl Manifest {
    /// One with no name takes that of its `folder`, or else its first heading.
    pub fn read(bytes: &[u8], folder: Option<&str>) -> Result<Self> {
        if bytes.len() as u64 > MAX_BYTES {
            return Err(ReinsError::invalid("it is over 1 MB").hint("Move the details to files beside it."));
        }
        let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
        if is_damaged || text.contains('\0') {
            return Err(ReinsError::invalid("it is not UTF-8 text").hint("Save it as UTF-8."));
        }
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let (front, body) = split(&text)?;
        let mut faults = Vec::new();
        if !front.is_empty() && !bytes.starts_with(b"---") {
            faults.push("it has a byte order mark or blanks before its front matter");
        }

        let mut entries = entries(front);
        let is_sound = |fields: &Mapping| {
            let is_text = |key: &&str| fields.get(*key).is_some_and(Value::is_string);
            ["name", "description"].iter().all(is_text)
        };
        if !parse(front).is_ok_and(|fields| is_sound(&fields)) {
            let repaired: Vec<_> = entries.iter().map(|entry| repair(entry)).collect();
            faults.extend((repaired != entries).then_some("its front matter is not strict YAML"));
            entries = repaired;
        }
        let fields = parse(&entries.concat()).map_err(|cause| {
            ReinsError::invalid(format!("its front matter is not YAML ({})", shown(&cause.to_string())))
                .hint("Write one `key: value` to a line between the two `---`.")
        })?;
        let text_of = |key: &str| Some(one_line(fields.get(key)?.as_str()?)).filter(|text| !text.is_empty());
        let mut manifest = Self {
            name: text_of("name").unwrap_or_default(),
            description: text_of("description").unwrap_or_default(),
            on_request: fields.get("disable-model-invocation").and_then(Value::as_bool).unwrap_or(false),
            body: body.to_owned(),
            faults,
            entries,
        };
        manifest.complete(folder)?;
        Ok(manifest)
    }

    /// Gives it a name that is safe for a folder on every system, or refuses.
    pub fn settle_name(&mut self) -> Result<()> {
        let name = slug(&self.name);
        let stem = name.split('.').next().unwrap_or_default().as_bytes();
        let is_device = matches!(
            stem,
            b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
        );
        let is_safe = name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
            && name.starts_with(char::is_alphanumeric)
            && !name.ends_with('.')
            && name.chars().count() <= MAX_NAME;
        if is_device || !is_safe {
            return Err(ReinsError::invalid(format!("`{}` is not a safe name for a folder", shown(&self.name)))
                .hint("Give it a `name` of up to 64 letters, digits and hyphens."));
        }
        if name != self.name {
            self.faults.push("its name has capitals or spaces");
            self.set("name", &name);
            self.name = name;
        }
        Ok(())
    }

    pub fn text(&self) -> String {
        format!("---\n{}---\n{}", self.entries.concat(), self.body)
    }

    fn complete(&mut self, folder: Option<&str>) -> Result<()> {
        let lines = || self.body.lines().map(str::trim);
        let heading = lines().find_map(|line| line.strip_prefix("# ")).map(one_line);
        let prose = lines().find(|line| line.starts_with(char::is_alphanumeric)).map(one_line);
        let lacks = |key: &str| {
            ReinsError::invalid(format!("it has no {key}"))
                .hint("Begin it with `name:` and `description:` lines between two lines of `---`.")
        };
        if self.name.is_empty() {
            let name = folder.map(one_line).or_else(|| heading.clone()).ok_or_else(|| lacks("name"))?;
            self.faults.push("it has no name");
            self.set("name", &name);
            self.name = name;
        }
        let description = if self.description.is_empty() {
            self.faults.push("it has no description");
            prose.or(heading).ok_or_else(|| lacks("description"))?
        } else if self.description.chars().count() > MAX_DESCRIPTION {
            self.faults.push("its description is over 1,024 characters");
            self.description.clone()
        } else {
            return Ok(());
        };
        let description: String = description.chars().take(MAX_DESCRIPTION).collect();
        self.set("description", &description);
        self.description = description;
        Ok(())
    }

    fn set(&mut self, key: &str, value: &str) {
        let line = quoted(key, value);
        match self.entries.iter_mut().find(|entry| key_of(entry).is_some_and(|(its, _)| its == key)) {
            Some(entry) => *entry = line,
            None => self.entries.push(line),
        }
    }
}

/// The form in which names are compared.
pub fn slug(name: &str) -> String {
    name.to_lowercase().split_whitespace().collect::<Vec<_>>().join("-")
}

/// The front matter, which may be empty, and the body.
fn split(text: &str) -> Result<(&str, &str)> {
    let Some(("---", rest)) = text.trim_start().split_once('\n').map(|(first, rest)| (first.trim_end(), rest)) else {
        return Ok(("", text));
    };
    let mut end = 0;
    for line in rest.split_inclusive('\n') {
        if end > MAX_FRONT_BYTES {
            return Err(ReinsError::invalid("its front matter is over 32 KB").hint("Move the text below it."));
        } else if matches!(line.trim_end(), "---" | "...") {
            return Ok((&rest[..end], &rest[end + line.len()..]));
        }
        end += line.len();
    }
    Err(ReinsError::invalid("its front matter never ends").hint("Close it with a line of `---`."))
}

fn parse(yaml: &str) -> Result<Mapping, yaml_serde::Error> {
    Ok(yaml_serde::from_str::<Option<Mapping>>(yaml)?.unwrap_or_default())
}

/// The key that `text` starts with, and all that follows its colon.
fn key_of(text: &str) -> Option<(&str, &str)> {
    let (key, rest) = text.split_at(text.find([':', '：'])?);
    let (key, value) = (key.trim_end_matches(' ').trim_matches(['"', '\'']), rest.strip_prefix([':', '：'])?);
    let is_word = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    (is_word && (is_required(key) || value.starts_with(char::is_whitespace))).then_some((key, value))
}

fn is_required(key: &str) -> bool {
    key.eq_ignore_ascii_case("name") || key.eq_ignore_ascii_case("description")
}

fn entries(front: &str) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    for line in front.split_inclusive('\n') {
        match entries.last_mut() {
            Some(entry) if key_of(line).is_none() && !line.starts_with('#') => entry.push_str(line),
            _ => entries.push(line.to_owned()),
        }
    }
    entries
}

/// Takes a value that YAML refuses, or would read as no text, for the text that its writer meant.
fn repair(entry: &str) -> String {
    let Some((key, value)) = key_of(entry) else { return entry.to_owned() };
    if is_required(key) {
        let key = key.to_ascii_lowercase();
        let is_text = |entry: &&str| {
            let is_meant = |read: &Value| read.is_string() || value.trim().is_empty();
            parse(entry).is_ok_and(|fields| fields.get(key.as_str()).is_some_and(is_meant))
        };
        let respelled = format!("{key}: {}\n", value.trim_start_matches([' ', '\t', '\u{a0}', '\u{3000}']).trim_end());
        return [entry, respelled.as_str()]
            .into_iter()
            .find(is_text)
            .map_or_else(|| quoted(&key, value), str::to_owned);
    }
    match value.split_once('\n') {
        _ if parse(entry).is_ok() => entry.to_owned(),
        // It holds other keys, and must go on doing so.
        Some((first, nested)) if first.trim().is_empty() => {
            let line = |line: &str| {
                let (indent, rest) = line.split_at(line.len() - line.trim_start_matches([' ', '\t']).len());
                indent.replace('\t', "  ") + &repair(rest)
            };
            format!("{key}:\n") + &nested.split_inclusive('\n').map(line).collect::<String>()
        }
        _ => quoted(key, value),
    }
}

/// A JSON string is a YAML one.
fn quoted(key: &str, value: &str) -> String {
    format!("{key}: {}\n", serde_json::Value::from(one_line(value)))
}
