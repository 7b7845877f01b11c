//! One server, in any harness's words.

use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use reins_agent::mcp::{Part, names_a_secret, parts};
use reins_protocol::McpServer;
use reins_redact::redact;
use serde_json::{Map, Value};

use super::secrets::{self, URL, variable_for};

/// Past Reins's own, which is 120. A shorter one is often meant for the server's start, and not for a call.
const TIMEOUTS: std::ops::RangeInclusive<u64> = 121..=86_400;
/// Nothing is lost with these.
const LABELS: [&str; 7] = ["name", "servername", "description", "source", "envvars", "startuptimeoutsec", "$schema"];

/// `${env:A}` of Cursor and VS Code, `{env:A}` of OpenCode, and the JavaScript of DeepSeek Harness.
static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\$?\{env:(\w+)\}|\$\{process\.env\.(\w+)\}|^process\.env\.(\w+)$"));
/// What a harness would ask the user for, or read from a file. Reins reads no such file.
static FETCHED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$\{input:[^}]*\}|\{file:[^}]*\}|^![\w./~-]+ .*"));
/// What a README has where the reader's secret goes.
static BLANK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^[<{\[]+[\w -]+[>}\]]+$|(^|[-_ ])your[-_ ]|[-_ ]here$|x{6}$|\.\.\.$|^你的"));

#[expect(clippy::expect_used, reason = "the patterns are constants")]
fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// It holds its secrets.
#[derive(Clone, Default, PartialEq)]
pub struct Entry {
    pub name: String,
    pub server: McpServer,
    /// The variables and headers whose values would be misread as references.
    pub marked: Vec<String>,
    pub left_out: Vec<String>,
    pub problem: Option<String>,
}

impl Entry {
    pub(super) fn off_in(self, except_projects: Vec<String>) -> Self {
        Self { server: McpServer { except_projects, ..self.server }, ..self }
    }
}

/// Its keys, in lower case and without `_` and `-`. Each that is taken leaves.
struct Fields(Vec<(String, String, Value)>);

impl Fields {
    fn of(object: &Map<String, Value>) -> Self {
        // Cline keeps the connection in a table of its own.
        let inner = object.get("transport").and_then(Value::as_object);
        let outer = object.iter().filter(|(key, _)| inner.is_none() || *key != "transport");
        let fields = outer.chain(inner.into_iter().flatten()).filter(|(_, value)| !value.is_null());
        Self(fields.map(|(key, value)| (folded(key), key.clone(), value.clone())).collect())
    }

    fn take(&mut self, names: &[&str]) -> Option<Value> {
        let index = names.iter().find_map(|name| self.0.iter().position(|(key, ..)| key == name))?;
        Some(self.0.remove(index).2)
    }

    fn text(&mut self, names: &[&str]) -> Option<String> {
        self.take(names).as_ref().and_then(scalar).map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    fn switch(&mut self, name: &str) -> Option<bool> {
        self.text(&[name])?.to_lowercase().parse().ok()
    }

    fn pairs(&mut self, names: &[&str], separator: char) -> Result<Vec<(String, String)>, String> {
        let wrong = || format!("`{}` must be a table of names and values", names[0]);
        let listed = |entry: &Value| match entry {
            Value::String(text) => text.split_once(separator).map(|(name, value)| (name.to_owned(), value.to_owned())),
            entry => entry.get("name").and_then(scalar).zip(entry.get("value").and_then(scalar)),
        };
        let pairs: Option<Vec<_>> = match self.take(names) {
            None => Some(Vec::new()),
            Some(Value::Object(table)) => {
                let set = table.iter().filter(|(_, value)| !value.is_null());
                set.map(|(name, value)| Some((name.clone(), scalar(value)?))).collect()
            }
            Some(Value::Array(entries)) => entries.iter().map(listed).collect(),
            Some(_) => None,
        };
        Ok(pairs.ok_or_else(wrong)?.into_iter().map(|(name, value)| (name.trim().to_owned(), value)).collect())
    }
}

pub fn folded(key: &str) -> String {
    key.trim().to_lowercase().replace(['_', '-'], "")
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// Whether it says how to reach a server, and so is one.
pub fn is_server(value: &Value) -> bool {
    let names_one = |(key, _, value): &(String, String, Value)| {
        ["command", "url", "serverurl", "httpurl"].contains(&key.as_str()) && !value.is_object()
    };
    value.as_object().is_some_and(|object| Fields::of(object).0.iter().any(names_one))
}

pub fn is_enabled(value: &Value) -> bool {
    value.as_object().is_some_and(|object| enabled(&mut Fields::of(object)))
}

fn enabled(fields: &mut Fields) -> bool {
    let (on, off) = (fields.switch("enabled"), fields.switch("disabled"));
    on != Some(false) && off != Some(true)
}

/// The nearest name that Reins allows. It is empty if nothing of `wanted` can be kept.
pub fn allowed_name(wanted: &str) -> String {
    let mut name = String::new();
    for c in wanted.chars().map(|c| c.to_ascii_lowercase()) {
        match c {
            'a'..='z' | '0'..='9' => name.push(c),
            _ if name.is_empty() || name.ends_with(['-', '_']) => {}
            _ => name.push(if c == '_' { '_' } else { '-' }),
        }
    }
    name.truncate(32);
    name.trim_end_matches(['-', '_']).to_owned()
}

pub fn read(name: &str, value: &Value, home: Option<&Path>) -> Entry {
    let mut entry = Entry { name: allowed_name(name), ..Entry::default() };
    entry.problem = match value.as_object() {
        Some(object) => fill(&mut entry, Fields::of(object), home).err(),
        None => Some("It is not a table with a `command` or a `url`".to_owned()),
    };
    if entry.name.is_empty() {
        "server".clone_into(&mut entry.name);
    }
    entry
}

fn fill(entry: &mut Entry, mut fields: Fields, home: Option<&Path>) -> Result<(), String> {
    let in_place = |text: &str| {
        let text = text.replace("${workspaceFolder}", ".").replace("${workspaceRoot}", ".");
        let text = VARIABLE.replace_all(&text, "$${${1}${2}${3}}").into_owned();
        let Some(home) = home.and_then(Path::to_str) else { return text };
        text.replace("${userHome}", home).replace("${HOME}", home)
    };
    entry.server.enabled = enabled(&mut fields);
    let kind = folded(&fields.text(&["type", "transport", "transporttype"]).unwrap_or_default());
    if !["", "stdio", "local", "http", "streamablehttp", "remote", "sse"].contains(&kind.as_str()) {
        return Err("Its transport is not stdio, Streamable HTTP or SSE".to_owned());
    }
    let is_remote = !["", "stdio", "local"].contains(&kind.as_str());
    let command = command(&mut fields)?;
    let url = fields.text(&["httpurl", "url", "serverurl"]);
    match (command, url) {
        (Some(words), url) if url.is_none() || !is_remote => {
            entry.server.command = Some(words.iter().map(|word| in_place(word)).collect());
        }
        (_, Some(url)) => entry.server.url = Some(url),
        _ => return Err("It has neither a `command` nor a `url`".to_owned()),
    }
    if entry.name.is_empty() {
        entry.name = allowed_name(&fields.text(&["name"]).unwrap_or_default());
    }
    if entry.name.is_empty() {
        entry.name = guessed_name(&entry.server);
    }

    let Entry { name: own_name, server, marked, .. } = entry;
    let mut value_of = |place: &str, text: &str| {
        let is_template = text.starts_with('`') && text.contains("${process.env.");
        let text = in_place(if is_template { text.trim_matches('`') } else { text });
        // Harnesses that take `$NAME` for a variable do so for upper case. This is a password.
        let is_mistaken =
            |part: &Part| matches!(part, Part::Variable { name, .. } if name.contains(char::is_lowercase));
        if names_a_secret(place) && !text.contains("${") && parts(&text).iter().any(is_mistaken) {
            marked.push(place.to_owned());
        }
        FETCHED.replace_all(&text, |_: &Captures| format!("${{{}}}", variable_for(own_name, place))).into_owned()
    };
    if let Some(words) = &mut server.command {
        let variables = [fields.pairs(&["env", "environment"], '=')?, lift_from_container(words)].concat();
        server.env = variables.iter().map(|(name, value)| format!("{name}={}", value_of(name, value))).collect();
        server.cwd = fields.text(&["cwd"]).map(|cwd| in_place(&cwd)).filter(|cwd| cwd != ".");
    } else {
        let mut headers = fields.pairs(&["headers", "httpheaders"], ':')?;
        let from_variables = fields.pairs(&["envhttpheaders"], ':')?;
        headers.extend(from_variables.into_iter().map(|(name, variable)| (name, format!("${{{variable}}}"))));
        let token = fields.text(&["bearertokenenvvar"]).map(|variable| format!("${{{variable}}}"));
        let token = token.or(fields.text(&["bearertoken"]));
        headers.extend(token.map(|token| ("Authorization".to_owned(), format!("Bearer {token}"))));
        server.headers =
            headers.iter().map(|(name, value)| format!("{name}: {}", value_of(name, value.trim()))).collect();
        server.url = server.url.take().map(|url| value_of(URL, &url));
        server.sse = kind == "sse";
    }
    server.timeout = timeout(&mut fields);

    entry.server = secrets::replaced(&entry.server, &[], None, |place, secret| match BLANK.is_match(secret) {
        true => format!("${{{}}}", variable_for(&entry.name, place)),
        false => secret.to_owned(),
    });
    let says_something =
        |value: &Value| !["[]", "{}", "false", "\"\"", "[\"*\"]"].contains(&value.to_string().as_str());
    let rest = fields.0.iter().filter(|(key, _, value)| !LABELS.contains(&key.as_str()) && says_something(value));
    entry.left_out = rest.map(|(_, key, _)| redact(key).chars().take(40).collect()).take(20).collect();
    Ok(())
}

fn command(fields: &mut Fields) -> Result<Option<Vec<String>>, String> {
    let words = |value: Value| match value {
        Value::Array(words) => words.iter().map(scalar).collect::<Option<Vec<_>>>(),
        Value::String(line) => Some(split(&line)),
        _ => None,
    };
    let arguments = fields.take(&["args"]).map_or(Some(Vec::new()), words).ok_or("`args` must be a list of text")?;
    let start = match fields.take(&["command"]) {
        None => return Ok(None),
        Some(Value::String(text)) => {
            // Cursor and others take a whole command line here, and a path may have spaces.
            let (text, line) = (text.trim(), split(&text));
            let is_program = |word: &String| !word.contains(['/', '\\']) || Path::new(word).is_file();
            match !Path::new(text).is_file() && (text.starts_with(['"', '\'']) || line.first().is_none_or(is_program)) {
                true => line,
                false => vec![text.to_owned()],
            }
        }
        Some(other) => words(other).ok_or("`command` must be text, or a list of text")?,
    };
    Ok((!start.is_empty()).then(|| [start, arguments].concat()))
}

/// A backslash is more often a Windows path's than an escape.
fn split(line: &str) -> Vec<String> {
    let quoted = line.contains(['"', '\'']).then(|| shlex::split(&line.replace('\\', "\\\\"))).flatten();
    quoted.unwrap_or_else(|| line.split_whitespace().map(str::to_owned).collect())
}

/// `docker run -e NAME` passes its own variable on, which keeps a secret off the command line.
fn lift_from_container(words: &mut [String]) -> Vec<(String, String)> {
    let program = words.first().and_then(|program| Path::new(program).file_stem());
    if !program.is_some_and(|program| program == "docker" || program == "podman") {
        return Vec::new();
    }
    let mut lifted = Vec::new();
    for index in 1..words.len() {
        if let ("-e" | "--env", Some((name, value))) = (words[index - 1].as_str(), words[index].split_once('='))
            && (value.contains("${") || secrets::looks_secret(name, value))
        {
            let name = name.to_owned();
            lifted.push((name.clone(), value.to_owned()));
            words[index] = name;
        }
    }
    lifted
}

/// A plain `timeout` is in seconds for some harnesses and in milliseconds for others.
fn timeout(fields: &mut Fields) -> Option<u32> {
    let mut number = |name| fields.text(&[name])?.parse::<f64>().ok().map(|number| number as u64);
    let plain = number("timeout").map(|number| if number > 3600 { number / 1000 } else { number });
    let seconds = number("tooltimeoutsec").or(number("toolcalltimeoutms").map(|ms| ms / 1000)).or(plain);
    u32::try_from(seconds.filter(|seconds| TIMEOUTS.contains(seconds))?).ok()
}

/// From its host, or from the package that it runs.
fn guessed_name(server: &McpServer) -> String {
    const RUNNERS: [&str; 12] =
        ["npx", "bunx", "uvx", "uv", "pipx", "node", "python", "python3", "docker", "run", "cmd", "c"];
    let host = server.url.as_deref().and_then(|url| url.split_once("://")?.1.split(['/', '?']).next());
    let host = host.and_then(|host| host.rsplit('@').next()?.split(':').next());
    let label = host.and_then(|host| host.split('.').find(|label| !["www", "mcp", "api"].contains(label)));
    let words = server.command.iter().flatten().filter(|word| !word.starts_with('-') && redact(word) == word.as_str());
    let mut stems = words.filter_map(|word| word.rsplit(['/', '\\']).next()?.split(['@', '.']).next());
    let name = allowed_name(label.or_else(|| stems.find(|stem| !RUNNERS.contains(stem))).unwrap_or_default());
    if name.is_empty() { "server".to_owned() } else { name }
}
