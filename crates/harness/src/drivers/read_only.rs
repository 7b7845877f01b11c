//! Recognises shell commands that can only read the project, for harnesses that ask even about `ls`.
//!
//! It knows a few programs and almost no shell syntax. Whatever it does not understand is not read-only.

use std::path::Path;

use super::access::within;

/// Programs, and the beginnings of the options with which they would write or run something.
const READERS: [(&str, &[&str]); 9] = [
    ("cat", &[]),
    ("find", &["-delete", "-exec", "-fls", "-fprint", "-ok"]),
    ("grep", &[]),
    ("head", &[]),
    ("ls", &[]),
    ("nl", &[]),
    ("rg", &["--hostname-bin", "--pre"]),
    ("tail", &[]),
    ("wc", &[]),
];
const GIT_READERS: [&str; 5] = ["diff", "log", "ls-files", "show", "status"];
/// Git takes abbreviations, so these are as short as `--output` and the others can be written.
const GIT_FORBIDDEN: [&str; 4] = ["--ou", "--ext", "--textc", "--show-s"];

/// `script` is for a POSIX shell that starts in `folder`.
pub fn only_reads(project: &Path, folder: &Path, script: &str) -> bool {
    let is_inside = |word: &str| within(project, &folder.join(word).to_string_lossy()).is_some();
    let is_safe_argument = |word: &String| if word.starts_with('-') { !word.contains('/') } else { is_inside(word) };
    // Anywhere else, git might find a repository, and so a configuration, that the model itself wrote.
    let may_use_git = folder == project && project.join(".git").exists();
    cfg!(unix)
        && is_inside(".")
        && simple_commands(script).is_some_and(|commands| {
            commands.iter().all(|words| is_reader(words, may_use_git) && words.iter().skip(1).all(is_safe_argument))
        })
}

fn is_reader(words: &[String], may_use_git: bool) -> bool {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let avoids = |forbidden: &[&str]| !words.iter().any(|word| forbidden.iter().any(|start| word.starts_with(start)));
    match words.as_slice() {
        ["pwd"] => true,
        ["sed", "-n", lines, files @ ..] => {
            lines.strip_suffix('p').is_some_and(|range| range.chars().all(|c| c.is_ascii_digit() || c == ','))
                && !files.iter().any(|file| file.starts_with('-'))
        }
        ["git", action, ..] => may_use_git && GIT_READERS.contains(action) && avoids(&GIT_FORBIDDEN),
        [program, ..] => READERS.iter().any(|(name, forbidden)| name == program && avoids(forbidden)),
        [] => false,
    }
}

/// The words of each command in a pipeline or list, if the shell would expand and redirect nothing.
fn simple_commands(script: &str) -> Option<Vec<Vec<String>>> {
    let mut commands = vec![Vec::new()];
    let mut word: Option<String> = None;
    let mut chars = script.trim().chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\'' | '"' => {
                let word = word.get_or_insert_default();
                loop {
                    match chars.next()? {
                        quote if quote == c => break,
                        '$' | '`' | '\\' | '!' if c == '"' => return None,
                        quoted => word.push(quoted),
                    }
                }
            }
            ' ' => commands.last_mut()?.extend(word.take()),
            ';' | '\n' | '|' | '&' => {
                let doubled = matches!(c, '|' | '&') && chars.next_if_eq(&c).is_some();
                if c == '&' && !doubled {
                    return None;
                }
                commands.last_mut()?.extend(word.take());
                commands.push(Vec::new());
            }
            // zsh expands `=name` to a program's path.
            '=' if word.is_none() => return None,
            _ if c.is_alphanumeric() || "-_./,:=+@".contains(c) => word.get_or_insert_default().push(c),
            _ => return None,
        }
    }
    commands.last_mut()?.extend(word);
    Some(commands)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn repository() -> tempfile::TempDir {
        let project = tempfile::tempdir().unwrap();
        std::fs::create_dir(project.path().join(".git")).unwrap();
        project
    }

    #[test]
    fn looking_around_the_project_is_read_only() {
        let project = repository();
        for script in [
            "ls",
            "pwd && ls -la src",
            "rg -n 'fn main\\(|a$' --glob '*.rs' | head -20",
            "sed -n '1,80p' \"新 folder/a.txt\"",
            "find . -name '*.md'; git log --oneline -5",
        ] {
            assert!(only_reads(project.path(), project.path(), script), "{script}");
        }
    }

    #[test]
    fn writing_running_expanding_and_leaving_are_not() {
        let project = repository();
        std::os::unix::fs::symlink("/", project.path().join("link")).unwrap();
        let writes = ["touch a", "ls > a", "ls; rm a", "ls\nrm a", "ls & rm a", "cat a | tee b", "git commit"];
        let options = ["find . -delete", "find . '-exec' rm", "rg --pre=sh a", "sed -n 1p -i a", "sed -n 'w ap' b"];
        let git = ["git diff --output=a", "git -c core.pager=sh log"];
        let expands = ["ls $(rm a)", "ls \"`rm a`\"", "cat *", "cat ~/a", "A=b ls", "./ls", "ls 'open", ""];
        let leaves = ["cat /etc/hosts", "cat ../a", "ls link", "grep -f/etc/hosts a"];
        for script in [&writes[..], &options, &git, &expands, &leaves].concat() {
            assert!(!only_reads(project.path(), project.path(), script), "{script}");
        }
        assert!(!only_reads(project.path(), Path::new("/"), "ls"));
        assert!(!only_reads(project.path(), &project.path().join("sub"), "git status"));
    }
}
