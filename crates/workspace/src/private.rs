//! Keeps what ignored files hold out of whatever leaves a session.

use reins_protocol::{ToolAction, ToolCall, is_named_private};

use crate::snapshots::Ignored;

const FOLDERS_FOLLOWED: usize = 4;
const BUILD_TOOLS: &str = "npm npx pnpm yarn bun deno cargo go make cmake ninja just gradle gradlew mvn mvnw dotnet swift \
    zig flutter mix uv poetry docker vite next";
const SUBCOMMANDS: usize = 2;
/// Their first operand is a program.
const RUNNERS: &str = "node python python3 java";
const QUOTES: [char; 2] = ['"', '\''];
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
/// changes to.
fn arguments(command: &str) -> Vec<String> {
    // An escaped space does not end a word.
    let command = command.replace("\\ ", "\0").replace("\\\n", " ");
    let command = HERE.into_iter().fold(command, |command, here| command.replace(here, "."));
    let (mut paths, mut is_open) = (Vec::new(), [false; 2]);
    for piece in unwrapped(&command).split(['|', ';', '&', '\n']) {
        // After a sign that is quoted, as in `grep '^;' file`, no other command begins.
        let is_quoted =
            is_open.contains(&true) || piece.split_whitespace().next().is_some_and(|it| it.contains(QUOTES));
        paths.extend(if is_quoted { words(piece).collect() } else { operands(piece) });
        for (is_open, quote) in is_open.iter_mut().zip(QUOTES) {
            *is_open ^= piece.matches(quote).count() % 2 == 1;
        }
    }
    for quote in QUOTES {
        paths.extend(command.split(quote).skip(1).filter(|run| run.trim().contains(' ')));
    }
    let mut all: Vec<String> = paths.iter().map(|path| path.replace('\0', " ")).collect();
    for rest in command.split("cd ").skip(1).take(FOLDERS_FOLLOWED) {
        let folder = match rest.strip_prefix(QUOTES) {
            Some(quoted) => quoted.split(QUOTES).next(),
            None => rest.split(is_break).next(),
        };
        if let Some(folder) = folder {
            all.extend(paths.iter().map(|path| format!("{folder}/{path}").replace('\0', " ")));
        }
    }
    all
}

/// Some harnesses give the whole line, as in `/bin/bash -lc 'npm test'`.
fn unwrapped(command: &str) -> &str {
    match command.trim().splitn(3, ' ').collect::<Vec<_>>()[..] {
        [shell, "-c" | "-lc", line] if shell.ends_with("sh") => {
            line.strip_prefix(QUOTES).and_then(|line| line.strip_suffix(QUOTES)).unwrap_or(line)
        }
        _ => command,
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_break).filter(|word| !word.is_empty())
}

fn is_break(c: char) -> bool {
    c.is_whitespace() || "\"'`<>|;&()=,".contains(c)
}

/// The words of a simple command, but for what it runs and a build tool's subcommands. Running something from an
/// ignored folder does not show what that holds, and `npm run build` does not read `build/`.
fn operands(simple: &str) -> Vec<&str> {
    let is_assignment = |word: &&str| word.contains('=') && !word.contains(['(', '`', '"', '\'']);
    let pieces: Vec<_> = simple.split_whitespace().collect();
    let (assignments, rest) = pieces.split_at(pieces.iter().copied().take_while(is_assignment).count());
    let mut rest = rest.iter().copied().flat_map(words);
    let program = rest.next().unwrap_or_default();
    let name = program.rsplit('/').next().unwrap_or(program);
    let mut operands: Vec<_> = rest.collect();
    if BUILD_TOOLS.split(' ').any(|tool| tool == name) {
        // What comes later may be another program's, as in `uv run grep a folder`.
        let mut plain = 0;
        operands.retain(|word| {
            plain += usize::from(!word.starts_with('-'));
            plain > SUBCOMMANDS || word.contains(['.', '/', '\\'])
        });
    } else if matches!(name, "source" | ".") {
        operands.retain(|word| !word.ends_with("/activate"));
    } else if RUNNERS.split(' ').any(|runner| runner == name)
        && let Some(run) = operands.iter().position(|word| !word.starts_with('-'))
        && !is_named_private(operands[run])
    {
        operands.remove(run);
    }
    operands.extend(assignments.iter().copied().flat_map(words));
    operands
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn building_and_running_are_shown_and_reading_is_not() {
        let project = tempfile::tempdir().unwrap();
        std::fs::write(project.path().join(".gitignore"), "build\n.venv\nlocal.yml").unwrap();
        for path in
            ["build/app.js", ".venv/bin/activate", ".venv/bin/pytest", "local.yml"].map(|it| project.path().join(it))
        {
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, "").unwrap();
        }
        let ignored = Ignored::in_folders(&[project.path()]);
        let is_shown = |line: &str| {
            let call = ToolCall { action: ToolAction::Command, target: line.into(), ..ToolCall::default() };
            note_in_place_of(&call, &ignored).is_none()
        };
        for line in [
            "cd . && npm run build",
            "/bin/bash -lc './gradlew build'",
            "source .venv/bin/activate && A=b .venv/bin/pytest",
            "node build/app.js",
            "sh -c 'git commit -m \"a; b\" && make build'",
            "grep -rn process.env src",
        ] {
            assert!(is_shown(line), "{line}");
        }
        for line in [
            "npm test; cat build/app.js",
            "grep -r a build",
            "A=$(cat local.yml) env",
            "source .env",
            "source local.yml && env",
            "uv run grep -r KEY build",
            "grep -v '^;' local.yml",
            "echo \"don't\"; sed -n '1,20p;' local.yml",
            "bash -lc \"grep -E 'a|make' build -r\"",
            "node show.js local.yml",
            "python -c \"print(open('local.yml').read())\"",
            "make CONFIG=local.yml",
            "cat \\\n  local.yml",
        ] {
            assert!(!is_shown(line), "{line}");
        }
    }
}
