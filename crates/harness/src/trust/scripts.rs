//! Finds the scripts that a command line names.
//!
//! Other files that it names are left out: a hook that appends to a log would otherwise undo its own trust.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

const EXTENSIONS: &str = "sh bash zsh fish py js mjs cjs ts mts cts rb pl php lua jar ps1 bat cmd exe";
const INTERPRETERS: &str = ". source exec env sh bash zsh fish python python3 node bun deno run ruby perl pwsh";
/// Harnesses name the project by a variable or by `$(git rev-parse --show-toplevel)`.
static FOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:\$\{[^}]*\}|\$\([^)]*\)|\$[A-Za-z_:]+|%[A-Za-z_]+%)("?)[/\\]"#).expect("the pattern is a constant")
});
/// For `sh -c 'sh -c "…"'`.
const MAX_NESTING: usize = 3;

/// A relative name is tried against each of `bases`.
pub fn named_by(command: &str, bases: &BTreeSet<&Path>) -> Vec<PathBuf> {
    let mut names = BTreeSet::new();
    let command = FOLDER.replace_all(command, ".$1/");
    collect(&command, 0, &mut names);
    if command.contains('\\') {
        collect(&command.replace('\\', "/"), 0, &mut names);
    }
    let mut scripts = Vec::new();
    for (name, is_run) in &names {
        let paths = bases.iter().map(|base| base.join(name).components().collect::<PathBuf>());
        scripts.extend(paths.filter(|path| path.is_file() && (*is_run || looks_runnable(path))));
    }
    scripts
}

/// Each word, and whether it stands where a program would.
fn collect(line: &str, nesting: usize, names: &mut BTreeSet<(String, bool)>) {
    for part in line.split([';', '&', '|', '\n', '(', ')', '`']) {
        // The cut may have gone through a quoted string.
        let words = shlex::split(part).unwrap_or_else(|| {
            part.split([' ', '\t', '"', '\'']).filter(|word| !word.is_empty()).map(Into::into).collect()
        });
        let mut is_run = true;
        for word in words {
            if word.contains(' ') && nesting < MAX_NESTING {
                collect(&word, nesting + 1, names);
            }
            if let Some((_, value)) = word.split_once('=') {
                names.insert((value.to_owned(), false));
            }
            let program = word.rsplit('/').next().unwrap_or_default();
            let next_is_run =
                listed(INTERPRETERS, program) || (is_run && (word.starts_with('-') || word.contains('=')));
            names.insert((word, is_run));
            is_run = next_is_run;
        }
    }
}

fn looks_runnable(path: &Path) -> bool {
    match path.extension() {
        Some(extension) => listed(EXTENSIONS, &extension.to_string_lossy()),
        None => is_executable(path),
    }
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|found| found.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    false
}

fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry.eq_ignore_ascii_case(word))
}
