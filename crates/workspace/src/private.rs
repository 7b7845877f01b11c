//! Keeps what ignored files hold out of whatever leaves a session.

use reins_protocol::{ToolAction, ToolCall, is_named_private};

use crate::snapshots::Ignored;

const FOLDERS_FOLLOWED: usize = 4;
const HERE: [&str; 6] = ["\"$PWD\"", "\"$(pwd)\"", "$PWD", "${PWD}", "$(pwd)", "`pwd`"];

/// Empties a call that names an ignored or private file, and says whether it did. Its output must then go too.
pub fn withhold(call: &mut ToolCall, ignored: &Ignored) -> bool {
    let Some(note) = note_in_place_of(call, ignored) else { return false };
    (call.target, call.input, call.changes) = (note, None, Vec::new());
    true
}

/// None for a call that may be shown.
pub fn note_in_place_of(call: &ToolCall, ignored: &Ignored) -> Option<String> {
    let path = paths_of(call).into_iter().find(|path| is_named_private(path) || ignored.holds(path))?;
    Some(format!("[left out, since it names the ignored or private {path:?}]"))
}

/// The files that a call may have read or written.
fn paths_of(call: &ToolCall) -> Vec<String> {
    let mut paths = match call.action {
        ToolAction::Subagent | ToolAction::Question => return Vec::new(),
        ToolAction::Command => return arguments(&call.target),
        _ => vec![call.target.clone()],
    };
    paths.extend(call.changes.iter().map(|change| change.path.clone()));
    // Each string of its JSON.
    paths.extend(call.input.as_deref().unwrap_or_default().split('"').map(str::to_owned));
    paths
}

/// What may be a path in a command: each word, each quoted run of words, and those again under a folder that it
/// changes to. The program is left out: running one from an ignored folder does not show what it holds.
fn arguments(command: &str) -> Vec<String> {
    // An escaped space does not end a word.
    let command = command.replace("\\ ", "\0");
    let command = HERE.into_iter().fold(command, |command, here| command.replace(here, "."));
    let is_break = |c: char| c.is_whitespace() || "\"'`<>|;&()=,".contains(c);
    let mut paths: Vec<&str> = command.split(is_break).filter(|word| !word.is_empty()).skip(1).collect();
    for quote in ['"', '\''] {
        paths.extend(command.split(quote).skip(1).filter(|run| run.trim().contains(' ')));
    }
    let mut all: Vec<String> = paths.iter().map(|path| path.replace('\0', " ")).collect();
    for rest in command.split("cd ").skip(1).take(FOLDERS_FOLLOWED) {
        let folder = match rest.strip_prefix(['"', '\'']) {
            Some(quoted) => quoted.split(['"', '\'']).next(),
            None => rest.split(is_break).next(),
        };
        if let Some(folder) = folder {
            all.extend(paths.iter().map(|path| format!("{folder}/{path}").replace('\0', " ")));
        }
    }
    all
}
