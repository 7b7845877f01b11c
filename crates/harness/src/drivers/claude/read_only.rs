//! Recognises shell commands that write nothing. Whatever is not plainly so is not.

/// No argument makes these write a file or run a program.
const ONLY_READ: &str = "basename cat cd cmp comm cut df diff dirname du echo egrep false fgrep grep head id jq ls \
    md5sum nl od pwd readlink realpath seq sha1sum sha256sum sleep stat tac tail tr true uname wc which whoami";
const GIT_READS: &str =
    "blame cat-file diff grep log ls-files ls-tree merge-base rev-list rev-parse shortlog show status";
const GIT_LISTS: &str = "-a -r -v -vv --all --list --show-current";
const HARMLESS_REDIRECTS: [&str; 4] = ["2>&1", "2>/dev/null", ">/dev/null", "1>/dev/null"];

pub fn is_read_only(line: &str) -> bool {
    split(line).is_some_and(|commands| commands.iter().all(Simple::is_read_only))
}

#[derive(Default)]
struct Simple {
    text: String,
    /// A pattern could expand to a file whose name is an option.
    has_pattern: bool,
}

/// Cuts at `|`, `&&`, `||` and `;`. Gives up at anything that expands, redirects or groups.
fn split(line: &str) -> Option<Vec<Simple>> {
    let (mut commands, mut command) = (Vec::new(), Simple::default());
    let mut quote = None;
    let mut rest = line.trim();
    while let Some(next) = rest.chars().next() {
        rest = &rest[next.len_utf8()..];
        match (quote, next) {
            (Some(open), _) if open == next => quote = None,
            (Some('"'), '$' | '`') => return None,
            (Some('"'), '\\') if rest.starts_with(['"', '\\']) => return None,
            (Some(_), _) => {}
            (None, '\'' | '"') => quote = Some(next),
            (None, '|' | ';' | '&') => {
                rest = if next == '&' { rest.strip_prefix('&')? } else { rest.strip_prefix(next).unwrap_or(rest) };
                commands.push(std::mem::take(&mut command));
                continue;
            }
            (None, ' ') => {
                let ends_word = |after: &&str| after.is_empty() || after.starts_with([' ', '|', ';']);
                let after = HARMLESS_REDIRECTS.iter().find_map(|redirect| rest.strip_prefix(redirect));
                rest = after.filter(ends_word).unwrap_or(rest);
            }
            (None, '*' | '?' | '[') => command.has_pattern = true,
            (None, _) if next.is_alphanumeric() || "-_./,:=+@%~^]".contains(next) => {}
            (None, _) => return None,
        }
        command.text.push(next);
    }
    commands.push(command);
    Some(commands)
}

impl Simple {
    fn is_read_only(&self) -> bool {
        let words = shlex::split(&self.text).unwrap_or_default();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let none_of = |starts: &[&str]| !words.iter().any(|word| starts.iter().any(|start| word.starts_with(start)));
        let no_short = |letter| {
            !words.iter().any(|word| word.starts_with('-') && !word.starts_with("--") && word.contains(letter))
        };
        match words.as_slice() {
            [program, ..] if listed(ONLY_READ, program) => true,
            _ if self.has_pattern => false,
            ["find", ..] => none_of(&["-exec", "-ok", "-delete", "-fprint", "-fls"]),
            ["rg", ..] => none_of(&["--pre", "--hostname-bin"]),
            // Long options may be cut short.
            ["sort", ..] => none_of(&["--o", "--c"]) && no_short('o'),
            ["uniq", options @ ..] => options.iter().all(|option| matches!(*option, "-c" | "-d" | "-i" | "-u")),
            ["sed", "-n", script, files @ ..] => {
                script.strip_suffix('p').is_some_and(|range| range.chars().all(|c| c.is_ascii_digit() || c == ','))
                    && files.iter().all(|file| !file.starts_with('-'))
            }
            ["git", "branch" | "remote" | "tag", options @ ..] => {
                options.iter().all(|option| listed(GIT_LISTS, option))
            }
            ["git", action, ..] => listed(GIT_READS, action) && none_of(&["--ou", "--op", "--ext"]) && no_short('O'),
            _ => false,
        }
    }
}

fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_that_only_look_pass() {
        for line in [
            "ls -la src/*.rs",
            "cd 'my folder' && cat 说明.md | head -20",
            r#"grep -rn "a\|b > c" . 2>/dev/null | sort -u | uniq -c"#,
            "find . -name '*.rs' -type f; pwd",
            "rg 'fn \\w+\\($' || true",
            "sed -n '10,20p' a.rs",
            "git log --oneline HEAD~3..HEAD 2>&1 && git branch -a",
        ] {
            assert!(is_read_only(line), "{line}");
        }
    }

    #[test]
    fn anything_that_might_write_does_not() {
        for line in [
            "",
            "touch a",
            "./ls",
            "A=1 ls",
            "echo a > b",
            "echo a >/dev/nullx",
            "ls; rm a",
            "ls & rm a",
            "ls\nrm a",
            "ls # '\nrm a #'",
            "echo $(rm a)",
            "echo \"`rm a`\"",
            r#"echo "\"" ; rm a ; echo "\"""#,
            r"echo \' ; rm a ; echo \'",
            "echo 'open",
            "cat <(rm a)",
            "find . -de'lete'",
            "find *",
            "rg --pre=rm a",
            "sort -uo a a",
            "uniq a b",
            "sed -n 1p -i a",
            "sed -n 'w p' a",
            "git commit",
            "git branch new",
            "git diff --output=a",
            "git grep -nOrm a",
            "git -c core.pager=rm log",
        ] {
            assert!(!is_read_only(line), "{line}");
        }
    }
}
