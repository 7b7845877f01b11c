//! Our handlers in a harness's JSON file of hooks. JSON has no comments to mark them, so their command does.

use std::path::Path;

use reins_harness::native::HookFiles;
use reins_protocol::{HarnessId, ReinsError, Result};
use serde_json::{Map, Value, json};

use super::form::{Parsed, Part};
use super::json::{self, Key};

pub const TIMEOUT_SECONDS: u32 = 5;
const HOOKS: &str = "hooks";

/// The tail keeps a `reins` that was removed from failing, since some exit statuses would block the prompt.
pub fn command(helper: &Path, home: &Path, harness: &HarnessId, files: &HookFiles) -> Result<String> {
    let in_cmd = cfg!(windows) && files.runs_in_cmd;
    let quote = |path: &Path| {
        // No quoting of these means the same in every shell.
        let is_awkward = |c: char| c.is_control() || if cfg!(windows) { in_cmd && c == '%' } else { c == '\\' };
        let text = path.to_str().filter(|text| !text.contains(is_awkward)).ok_or_else(|| {
            ReinsError::invalid(format!("A hook's command cannot name {}", path.display()))
                .hint("Move it to a folder with a plainer name.")
        })?;
        Ok::<_, ReinsError>(match in_cmd {
            true => format!("\"{text}\""),
            false => format!("'{}'", text.replace('\\', "/").replace('\'', "'\"'\"'")),
        })
    };
    let tail = if in_cmd { "2>NUL || exit 0" } else { "2>/dev/null || true" };
    Ok(format!("{} hook {harness} --home {} {tail}", quote(helper)?, quote(home)?))
}

pub fn part(files: &HookFiles, command: &str) -> Part {
    let mut events = Map::new();
    for event in files.events {
        let mut group = json!({"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}]});
        if let Some(matcher) = event.matcher {
            group["matcher"] = matcher.into();
        }
        events.insert(event.name.to_owned(), json!([group]));
    }
    Part::new(Value::Object(events).to_string())
}

fn is_ours(handler: &Value) -> bool {
    let command = handler["command"].as_str().unwrap_or_default();
    command.split_once(" hook ").is_some_and(|(program, rest)| {
        program.to_lowercase().contains("reins") && rest.split(' ').nth(1) == Some("--home")
    })
}

fn members(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn is_empty(value: &Value) -> bool {
    value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(Map::is_empty)
}

/// The event, and the indexes of the group and the handler, of each of ours.
pub fn places(root: &Value) -> Vec<(String, usize, usize)> {
    let mut found = Vec::new();
    for (event, groups) in root[HOOKS].as_object().into_iter().flatten() {
        for (index, group) in members(groups).iter().enumerate() {
            let ours = members(&group[HOOKS]).iter().enumerate().filter(|(_, handler)| is_ours(handler));
            found.extend(ours.map(|(handler, _)| (event.clone(), index, handler)));
        }
    }
    found
}

pub fn find(text: &str) -> Parsed<Option<Part>> {
    let root = json::parse(text)?;
    let mut events = Map::new();
    for (event, group, handler) in places(&root) {
        let mut ours = root[HOOKS][&event][group].clone();
        ours[HOOKS] = json!([ours[HOOKS][handler]]);
        if let Value::Array(groups) = events.entry(event).or_insert_with(|| json!([])) {
            groups.push(ours);
        }
    }
    Ok((!events.is_empty()).then(|| Part::new(Value::Object(events).to_string())))
}

pub fn empty_containers(text: &str) -> Vec<String> {
    let root = json::parse(text).unwrap_or_default();
    let events = root[HOOKS].as_object().into_iter().flatten().filter(|(_, groups)| is_empty(groups));
    events.map(|(event, _)| event.clone()).chain(is_empty(&root[HOOKS]).then(|| HOOKS.to_owned())).collect()
}

pub fn put(text: &str, part: Option<&Part>, kept: &[String]) -> Parsed<String> {
    let mut text = without_ours(text, kept)?;
    let Some(part) = part else { return Ok(text) };
    if json::parse(&text)?.as_object().ok_or("it is not a JSON object")?.get(HOOKS).is_none() {
        text = json::add(&text, &[], "\"hooks\": {}")?;
    }
    for (event, groups) in json::parse(&part.text)?.as_object().into_iter().flatten() {
        match json::parse(&text)?[HOOKS].as_object().ok_or("`hooks` is not an object")?.get(event) {
            None => text = json::add(&text, &[Key::Name(HOOKS)], &format!("{}: []", json!(event)))?,
            Some(Value::Array(_)) => {}
            Some(_) => return Err(format!("`hooks.{event}` is not a list")),
        }
        // Last, since Codex knows the user's own hooks by their index.
        for group in members(groups) {
            text = json::add(&text, &[Key::Name(HOOKS), Key::Name(event)], &group.to_string())?;
        }
    }
    Ok(text)
}

/// What held nothing but ours goes too.
fn without_ours(text: &str, kept: &[String]) -> Parsed<String> {
    const MAX_HANDLERS: usize = 64;
    let (mut text, ours) = (text.to_owned(), places(&json::parse(text)?));
    if ours.len() > MAX_HANDLERS {
        return Err(format!("it has over {MAX_HANDLERS} hooks that run Reins"));
    }
    for (event, group, handler) in ours.iter().rev() {
        let path = [Key::Name(HOOKS), Key::Name(event), Key::Index(*group), Key::Name(HOOKS), Key::Index(*handler)];
        let root = json::parse(&text)?;
        let goes = |name: &str, members: usize| members == 1 && !kept.iter().any(|kept| kept == name);
        let depth = if members(&root[HOOKS][event][group][HOOKS]).len() > 1 {
            4
        } else if !goes(event, members(&root[HOOKS][event]).len()) {
            2
        } else {
            usize::from(!goes(HOOKS, root[HOOKS].as_object().map_or(0, Map::len)))
        };
        text = json::remove(&text, &path[..depth], path[depth])?;
    }
    Ok(text)
}
