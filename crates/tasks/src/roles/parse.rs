//! A role's file: an optional front matter of `key: value` lines between two `---`, and then its instructions.

use reins_protocol::{Role, SettingsProblem, unquoted};

const FENCE: &str = "---";
const MAX_DESCRIPTION: usize = 300;

pub(super) fn problem(line: Option<usize>, message: impl Into<String>) -> SettingsProblem {
    SettingsProblem { line: line.map(|index| index as u32 + 1), message: message.into() }
}

/// Fills in what the role's text says.
pub(super) fn parse(role: &mut Role) -> Result<(), SettingsProblem> {
    let text = role.text.clone();
    let lines: Vec<_> = text.lines().collect();
    if let Some(index) = lines.iter().position(|line| line.contains(|c: char| c.is_control() && c != '\t')) {
        return Err(problem(Some(index), "This line has a control character; save the file as plain text"));
    }
    let is_fence = |line: &&str| line.trim() == FENCE;
    let mut body = lines.iter().position(|line| !line.trim().is_empty()).unwrap_or_default();
    if lines.get(body).is_some_and(is_fence) {
        let (opening, first) = (body, body + 1);
        let length = lines[first..].iter().position(is_fence);
        let end = first + length.ok_or_else(|| problem(Some(opening), "This `---` is never closed by another"))?;
        let mut seen = Vec::new();
        for (index, line) in lines.iter().enumerate().take(end).skip(first) {
            assign(role, line.trim(), &mut seen).map_err(|message| problem(Some(index), message))?;
        }
        body = end + 1;
    } else if let Some(index) = lines.iter().position(|line| entry(line).is_some_and(|(key, _)| key == "readonly")) {
        // Taken for instructions, it would give a writer to someone who asked for a reader.
        return Err(problem(Some(index), "`read-only` belongs between two `---` lines at the very top of the file"));
    }
    role.instructions = lines[body..].join("\n").trim().to_owned();
    match role.instructions.is_empty() {
        true => Err(problem(None, "It has no instructions; write them below the front matter")),
        false => Ok(()),
    }
}

/// The key has only its letters, in lower case.
fn entry(line: &str) -> Option<(String, &str)> {
    let (key, value) = line.split_once([':', '：'])?;
    let key = key.trim().to_lowercase();
    let is_word = key.starts_with(char::is_alphabetic);
    is_word.then(|| (key.replace(|c: char| c == '-' || c == '_' || c.is_whitespace(), ""), value.trim()))
}

fn assign(role: &mut Role, line: &str, seen: &mut Vec<String>) -> Result<(), String> {
    if line.is_empty() || line.starts_with('#') {
        return Ok(());
    }
    let (key, value) = entry(line).ok_or("Each line of the front matter must be `key: value`")?;
    if seen.contains(&key) {
        return Err("This key is set twice".to_owned());
    }
    match key.as_str() {
        "description" if value.chars().count() > MAX_DESCRIPTION => {
            return Err(format!("`description` must have at most {MAX_DESCRIPTION} characters"));
        }
        "description" => role.description = unquoted(value).to_owned(),
        "readonly" => {
            let word = unquoted(value.split('#').next().unwrap_or_default().trim()).to_lowercase();
            role.read_only = match word.as_str() {
                "true" | "yes" => true,
                "false" | "no" => false,
                _ => return Err("`read-only` must be true or false".to_owned()),
            };
        }
        // A misspelt `read-only` must not pass.
        _ => return Err("The front matter takes only `description` and `read-only`".to_owned()),
    }
    seen.push(key);
    Ok(())
}
