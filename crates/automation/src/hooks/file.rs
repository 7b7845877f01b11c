//! Reads the `[hooks.NAME]` tables of the settings or of a project. A mistake is kept with its hook, so that no guard
//! is lost without a word.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use reins_protocol::{DEFAULT_HOOK_SECONDS, Hook, HookEvent, HookInfo, MAX_HOOK_SECONDS, SettingsProblem, line_at};
use reins_redact::redact;
use reins_workspace::project_file;
use toml_edit::{Document, Item, TableLike, Value};

const MOST_HOOKS: usize = 50;
const MOST_NAME_CHARS: usize = 40;
const MOST_COMMAND_BYTES: usize = 8 << 10;
const MOST_SKIMMED_BYTES: u64 = 4 << 20;
const KINDS: [&str; 8] = ["command", "read", "search", "edit", "fetch", "subagent", "question", "other"];
const KEYS: [&str; 8] = ["event", "command", "timeout", "guard", "enabled", "harnesses", "projects", "tools"];

/// In the order of the file, in which they also run.
pub fn read(text: &str) -> Vec<HookInfo> {
    if !speaks_of_hooks(text) {
        return Vec::new();
    }
    let document = match Document::parse(text) {
        Ok(document) => document,
        Err(error) => {
            let line = error.span().map(|span| line_at(text, span.start));
            return vec![nameless(line, format!("This is not valid TOML: {}", error.message().trim()))];
        }
    };
    let mut found: Vec<HookInfo> = Vec::new();
    for (key, item) in document.as_table().iter().filter(|(key, _)| is_hooks(key)) {
        let Some(table) = item.as_table_like().filter(|_| key.eq_ignore_ascii_case("hooks")) else {
            let line = line_of(text, document.as_table(), key);
            found.push(nameless(line, format!("`{key}` must be a table for each hook, as in [hooks.NAME]")));
            continue;
        };
        for (name, item) in table.iter() {
            let line = line_of(text, table, name);
            if found.len() >= MOST_HOOKS {
                found.push(nameless(line, format!("A file may have at most {MOST_HOOKS} hooks")));
                return found;
            }
            let mut info = read_one(text, name, line, item);
            if found.iter().any(|other| other.name == info.name) {
                info.mistakes.push(SettingsProblem { line, message: format!("`hooks.{}` is set twice", info.name) });
            }
            found.push(info);
        }
    }
    found
}

/// Those in the project's file, and in those of the folders above it in its repository. This blocks.
pub fn read_project(project: &Path) -> Vec<HookInfo> {
    project_file::folders_around(project).flat_map(read_folder).collect()
}

pub(super) fn read_folder(project: &Path) -> Vec<HookInfo> {
    let found = match project_file::read(project) {
        Ok(text) => read(&text),
        Err(error) => {
            unreadable(&project.join(project_file::PATH), "", SettingsProblem { line: None, message: error.message })
        }
    };
    found.into_iter().map(|info| HookInfo { in_project: true, ..info }).collect()
}

/// For a file that is not text to us: it may hold guards if its bytes, or the text that it had `earlier`, name any.
pub fn unreadable(path: &Path, earlier: &str, SettingsProblem { line, message }: SettingsProblem) -> Vec<HookInfo> {
    let mut bytes = Vec::new();
    // Opening a pipe would wait for a writer.
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(MOST_SKIMMED_BYTES).read_to_end(&mut bytes));
    }
    // ASCII in UTF-16 has these between its letters.
    bytes.retain(|byte| *byte != 0);
    let may_guard = speaks_of_hooks(earlier) || speaks_of_hooks(&String::from_utf8_lossy(&bytes));
    may_guard.then(|| nameless(line, message)).into_iter().collect()
}

/// Every key of a hook's table, with no value where the default stands.
pub fn keys_of(hook: &Hook) -> [(&'static str, Option<Value>); 8] {
    let list = |words: &Vec<String>| (!words.is_empty()).then(|| words.iter().collect::<Value>());
    [
        ("event", Some(hook.event.name().into())),
        ("command", Some(hook.command.as_str().into())),
        ("timeout", (hook.timeout != DEFAULT_HOOK_SECONDS).then(|| i64::from(hook.timeout).into())),
        ("guard", (hook.guard != hook.event.can_refuse()).then(|| hook.guard.into())),
        ("enabled", (!hook.enabled).then(|| false.into())),
        ("harnesses", list(&hook.harnesses)),
        ("projects", list(&hook.projects)),
        ("tools", list(&hook.tools)),
    ]
}

/// Whether a line begins with a key or a header of theirs. It needs no parser, so it works on a broken file too.
fn speaks_of_hooks(text: &str) -> bool {
    text.split(['\n', '\r']).any(|line| {
        let key = line.split(['=', '#']).next().unwrap_or_default();
        key.split(|c: char| !c.is_ascii_alphabetic()).find(|word| !word.is_empty()).is_some_and(is_hooks)
    })
}

/// The singular too, since a guard under `[hook.NAME]` must not just be ignored.
fn is_hooks(key: &str) -> bool {
    key.eq_ignore_ascii_case("hooks") || key.eq_ignore_ascii_case("hook")
}

fn nameless(line: Option<u32>, message: String) -> HookInfo {
    HookInfo { name: String::new(), in_project: false, hook: None, mistakes: vec![SettingsProblem { line, message }] }
}

fn read_one(text: &str, name: &str, line: Option<u32>, item: &Item) -> HookInfo {
    let name: String = redact(name).to_lowercase().chars().filter(|c| !c.is_control()).take(80).collect();
    let mut mistakes = Vec::new();
    let mut wrong = |line, key: &str, why: &str| {
        let dot = if key.is_empty() { "" } else { "." };
        mistakes.push(SettingsProblem { line, message: format!("`hooks.{name}{dot}{:.40}` {why}", redact(key)) });
    };
    let fits = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    if !(1..=MOST_NAME_CHARS).contains(&name.chars().count()) || !name.chars().all(fits) {
        wrong(line, "", "needs a name of up to 40 letters, digits, `-` and `_`");
    }
    let Some(table) = item.as_table_like() else {
        wrong(line, "", "must be a table, as in [hooks.NAME], with an `event` and a `command`");
        return HookInfo { name, in_project: false, hook: None, mistakes };
    };
    let find = |wanted: &str| table.iter().find(|(key, _)| key.eq_ignore_ascii_case(wanted));
    let event = find("event").and_then(|(_, item)| HookEvent::named(item.as_str()?));
    // With no event, the other keys are still checked, against the one that takes them all.
    let mut hook = Hook::new(event.unwrap_or(HookEvent::Approval), String::new());
    for (key, item) in table.iter() {
        let outcome = match find(key) {
            Some((first, _)) if first != key => Err("is set twice".to_owned()),
            _ => assign(&mut hook, &key.to_lowercase(), item),
        };
        if let Err(why) = outcome {
            wrong(line_of(text, table, key), key, &why);
        }
    }
    for key in ["event", "command"].into_iter().filter(|key| find(key).is_none()) {
        wrong(line, "", &format!("has no `{key}`"));
    }
    HookInfo { name, in_project: false, hook: event.map(|_| hook), mistakes }
}

/// An error is what follows the key's name in the message.
fn assign(hook: &mut Hook, key: &str, item: &Item) -> Result<(), String> {
    let switch = || item.as_bool().ok_or("must be true or false, without quotes");
    match key {
        "event" if item.as_str().and_then(HookEvent::named).is_some() => {}
        "event" => return Err(format!("must be one of {}", HookEvent::ALL.map(HookEvent::name).join(", "))),
        "command" => {
            let line = item.as_str().unwrap_or_default().trim().replace("\r\n", "\n");
            if line.is_empty() || line.len() > MOST_COMMAND_BYTES {
                return Err("must be a command line in quotes, of up to 8 KB".into());
            }
            if line.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')) {
                return Err("has a control character; put a path with backslashes in 'single quotes'".into());
            }
            hook.command = line;
        }
        "timeout" => {
            let seconds = item.as_integer().and_then(|seconds| u32::try_from(seconds).ok());
            hook.timeout = seconds
                .filter(|seconds| (1..=MAX_HOOK_SECONDS).contains(seconds))
                .ok_or_else(|| format!("must be a number of seconds from 1 to {MAX_HOOK_SECONDS}, without quotes"))?;
        }
        "guard" if switch()? && !hook.event.can_refuse() => {
            return Err(format!("cannot be true, since nothing is refused at {}", hook.event.name()));
        }
        "guard" => hook.guard = switch()?,
        "enabled" => hook.enabled = switch()?,
        "harnesses" => hook.harnesses = words(item)?.iter().map(|id| id.to_lowercase()).collect(),
        "projects" => {
            let folders = words(item)?;
            if !folders.iter().all(|folder| folder.starts_with('~') || Path::new(folder).is_absolute()) {
                return Err("must be whole paths, or begin with ~".into());
            }
            hook.projects = folders;
        }
        "tools" if !hook.event.has_tool() => return Err("is only for the events approval and tool_end".into()),
        "tools" => {
            hook.tools = words(item)?;
            // Any other word may be a harness's name for a tool, but a guard with a slip here would never run.
            let is_slip = |word: &String, kind| {
                !word.ends_with('*') && strsim::damerau_levenshtein(&word.to_lowercase(), kind) == 1
            };
            if let Some(kind) = KINDS.into_iter().find(|kind| hook.tools.iter().any(|word| is_slip(word, kind))) {
                return Err(format!("has a word that is nearly `{kind}`. Correct it, or end it in `*` if it is meant"));
            }
        }
        _ => return Err(format!("is not one of a hook's keys: {}", KEYS.join(", "))),
    }
    Ok(())
}

/// A list, or one word by itself.
fn words(item: &Item) -> Result<Vec<String>, &'static str> {
    let values: Vec<_> = match item.as_array() {
        Some(list) => list.iter().map(Value::as_str).collect(),
        None => vec![item.as_str()],
    };
    let word = |value: Option<&str>| value.map(|word| word.trim().to_owned()).filter(|word| !word.is_empty());
    values.into_iter().map(word).collect::<Option<_>>().ok_or("must be a list of text in quotes")
}

fn line_of(text: &str, table: &dyn TableLike, key: &str) -> Option<u32> {
    let span = table.key(key).and_then(|key| key.span()).or_else(|| table.get(key)?.span());
    span.map(|span| line_at(text, span.start))
}
