//! What the rules say to a command line. Every command in it must be allowed, and none denied.

use std::path::PathBuf;

use reins_harness::shell::{self, Simple};

use super::paths::Place;
use super::rule::{Rules, Subject};
use super::{Finding, Judge, disguises, readers};

/// A `cd` may fail, so each one doubles the folders that later commands may run in.
const MAX_FOLDERS: usize = 16;

const UNCLEAR: &str = "No rule can allow a line with a substitution, redirection, pattern, variable or other syntax.";
const LEAVES: &str = "It names a path outside the project.";
const POWERSHELL: &str = "In PowerShell every command asks.";

impl Judge {
    pub(super) fn command(&self, line: &str, powershell: bool) -> Finding<'_> {
        let has_rules =
            |rules: &Rules| rules.about_commands().or(rules.about_reading()).or(rules.about_editing()).is_some();
        // In PowerShell a backslash is part of a path.
        let posix = if powershell { line.replace('\\', "/") } else { line.to_owned() };
        let suspects =
            if has_rules(&self.deny) || has_rules(&self.ask) { disguises::commands_in(&posix) } else { Vec::new() };
        let mut found = Finding {
            denied_by: self.caught(&self.deny, &suspects),
            asked_by: self.caught(&self.ask, &suspects),
            may_write: true,
            scope: format!("command {line}"),
            ..Finding::default()
        };
        if powershell {
            // Its syntax is not parsed, so even full access cannot show that these rules are kept.
            found.asked_by = found.asked_by.or(self.deny.about_commands()).or(self.ask.about_commands());
            return Finding { note: Some(POWERSHELL), ..found };
        }
        let mut script = shell::parse(line);
        script.commands.retain(|command| !command.words.is_empty());
        let is_unclear = |command: &Simple| command.expands || command.words[0].contains('=');
        if script.unclear
            || script.redirects_harmlessly
            || script.commands.is_empty()
            || script.commands.iter().any(is_unclear)
            || line.contains('\0')
        {
            return Finding { note: Some(UNCLEAR), ..found };
        }

        (found.allowed, found.may_write) = (true, false);
        let mut offered = Some(Vec::new());
        let mut folders = vec![self.project.real.clone()];
        for command in &script.commands {
            let subject = Subject::Command(&command.words);
            let is_reader = readers::is_reader(&command.words, !self.restricts_reading());
            let stays = folders.len() <= MAX_FOLDERS
                && !goes_home(command)
                && self.named_by(command, &folders).iter().all(|place| place.inside.is_some());
            self.follow_cd(command, &mut folders);
            found.may_write |= !is_reader;
            if self.allow.has_exact(subject) || stays && (is_reader || self.allow.find(subject).is_some()) {
                continue;
            }
            found.allowed = false;
            found.note = found.note.or((!stays).then_some(LEAVES));
            match (&mut offered, rule_for(command).filter(|_| stays)) {
                (Some(rules), Some(rule)) if !rules.contains(&rule) => rules.push(rule),
                (_, Some(_)) => {}
                (_, None) => offered = None,
            }
        }
        Finding { offered: offered.unwrap_or_default(), ..found }
    }

    /// The first rule that one of the commands, or a file that it names, falls under.
    fn caught<'a>(&self, rules: &'a Rules, commands: &[Simple]) -> Option<&'a str> {
        let mut folders = vec![self.project.real.clone()];
        commands.iter().find_map(|command| {
            let by_name = || disguises::readings(&command.words).find_map(|line| rules.find(Subject::Disguised(&line)));
            let by_reading = || {
                let mut places = self.named_by(command, &folders);
                places.extend(self.places(command.reads.iter().map(String::as_str), &folders));
                places.iter().find_map(|place| rules.find(Subject::Read(place)))
            };
            let by_writing = || {
                let places = self.places(command.writes.iter().map(String::as_str), &folders);
                places.iter().find_map(|place| rules.find(Subject::Edit(place)))
            };
            let rule = (rules.about_commands().and_then(|_| by_name()))
                .or_else(|| rules.about_reading().and_then(|_| by_reading()))
                .or_else(|| rules.about_editing().and_then(|_| by_writing()));
            self.follow_cd(command, &mut folders);
            rule
        })
    }

    /// Every argument is taken for a path, and so is an option's value, as in `--out=PATH` and `-oPATH`.
    fn named_by(&self, command: &Simple, folders: &[PathBuf]) -> Vec<Place> {
        let Some((program, arguments)) = command.words.split_first() else { return Vec::new() };
        if readers::opens_nothing(program) {
            return Vec::new();
        }
        let paths = arguments.iter().flat_map(|word| {
            let attached = word.strip_prefix('-').filter(|rest| !rest.starts_with('-')).and_then(|rest| rest.get(1..));
            [Some(word.as_str()), word.split_once('=').map(|(_, value)| value), attached]
        });
        self.places(paths.flatten(), folders)
    }

    fn places<'a>(&self, words: impl Iterator<Item = &'a str>, folders: &[PathBuf]) -> Vec<Place> {
        let in_each = |word: &'a str| folders.iter().map(move |folder| self.project.place(&folder.join(path_of(word))));
        words.filter(|word| !word.is_empty()).flat_map(in_each).collect()
    }

    fn follow_cd(&self, command: &Simple, folders: &mut Vec<PathBuf>) {
        if is_cd(command) && folders.len() <= MAX_FOLDERS {
            let reached = self.places(command.words[1..].last().map(String::as_str).into_iter(), folders);
            folders.extend(reached.iter().filter_map(|place| place.real().map(PathBuf::from)));
        }
    }
}

fn path_of(word: &str) -> PathBuf {
    let below_home = word.strip_prefix("~/").or(word.strip_prefix("$HOME/"));
    below_home.and_then(|below| Some(std::env::home_dir()?.join(below))).unwrap_or_else(|| word.into())
}

fn is_cd(command: &Simple) -> bool {
    command.words.first().is_some_and(|program| matches!(program.as_str(), "cd" | "pushd" | "popd"))
}

/// As `cd` and `cd -` do, it goes to a folder that it does not name.
fn goes_home(command: &Simple) -> bool {
    is_cd(command) && command.words[1..].last().is_none_or(|word| word.starts_with(['-', '+']))
}

/// The rule for this command and no other, if there can be one.
fn rule_for(command: &Simple) -> Option<String> {
    if command.piped || disguises::runs_its_input(&command.words) {
        return None;
    }
    let quote = |word: &String| match word {
        // In a rule it would be a wildcard, even in quotes.
        _ if word.contains('*') => None,
        _ if !word.is_empty() && !word.starts_with('=') && word.chars().all(shell::is_plain) => Some(word.clone()),
        _ => Some(format!("'{}'", word.replace('\'', r#"'"'"'"#))),
    };
    Some(format!("bash({})", command.words.iter().map(quote).collect::<Option<Vec<_>>>()?.join(" ")))
}
