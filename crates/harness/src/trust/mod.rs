//! Finds whatever in a project's files would make a harness run a command or act unasked.
//!
//! `sources.rs` is the table of places to look. What cannot be read or understood is listed, never passed over: a
//! harness may well make sense of it.

mod files;
mod scripts;
mod settings;
mod sources;
#[cfg(test)]
mod tests;
mod variables;

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use reins_protocol::{ProjectCommand, ReinsError, Result};
use reins_redact::redact;

use settings::Grant;
use sources::{Format, Reach, SOURCES, Source};

/// Whether an edit of a file of this name, or in a folder of this name, could become a command that runs later.
pub fn can_name_commands(name: &OsStr) -> bool {
    let tops = SOURCES.iter().filter_map(|source| source.pattern.split('/').next());
    tops.chain([".git"]).any(|top| reins_disk::may_be_named(name, top))
}

/// Whether a path from the top of a project is in a home of Reins's that the project holds, as `~` does. An edit there
/// could raise the session's own access. A home is known by folders that each one has, so any counts, under any name.
pub fn is_in_a_home(project: &Path, inside: &Path) -> bool {
    let is_home = |folder: PathBuf| ["run/sessions", "run/peers"].iter().all(|mark| folder.join(mark).is_dir());
    inside.ancestors().map(|above| project.join(above)).any(is_home)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    /// Sorted, with secrets taken out.
    pub commands: Vec<ProjectCommand>,
    /// Covers the commands as written, and the project's scripts that they name.
    pub fingerprint: String,
    facts: BTreeSet<(String, String)>,
    /// The scripts that a worktree's set-up command names, and their digests.
    set_up_scripts: BTreeSet<(String, String)>,
}

impl Found {
    /// A script of the set-up command that, in another copy of the project, is not as it is here. This blocks.
    pub fn other_set_up_script(&self, copy: &Path) -> Option<&str> {
        let differs = |(name, digest): &&(String, String)| {
            let script = copy.join(name);
            script.exists() && files::digest(&script) != *digest
        };
        self.set_up_scripts.iter().find(differs).map(|(name, _)| name.as_str())
    }

    /// Whether the fingerprint covers this file.
    pub fn names(&self, file: &str) -> bool {
        self.facts.iter().any(|(name, _)| name == file)
    }

    /// Whether another copy of the project names only commands, and scripts, that this one names too.
    pub fn covers(&self, copy: &Self) -> bool {
        self.facts.is_superset(&copy.facts)
    }
}

/// The files directly under `home` are the user's own settings, and are left out. This blocks on the file system.
pub fn scan(project: &Path, home: Option<&Path>) -> Result<Found> {
    let project =
        dunce::canonicalize(project).map_err(|error| ReinsError::io(format!("open {}", project.display()), &error))?;
    let home = home.and_then(|home| dunce::canonicalize(home).ok());
    let root = project.ancestors().find(|folder| folder.join(".git").exists());
    let (commands, facts, set_up_scripts) = Default::default();
    let mut scan = Scan { project: &project, root, commands, facts, set_up_scripts };

    for folder in project.ancestors().filter(|folder| Some(*folder) != home.as_deref()) {
        let reaches = |source: &&Source| match source.reach {
            Reach::Project => folder == project,
            Reach::Repository => root.is_none_or(|root| folder.starts_with(root)),
            Reach::Anywhere => true,
        };
        for source in SOURCES.iter().filter(reaches) {
            scan.source(folder, source);
        }
    }

    let mut hasher = blake3::Hasher::new();
    for part in scan.facts.iter().flat_map(|(file, fact)| [file, fact]) {
        hasher.update(blake3::hash(part.as_bytes()).as_bytes());
    }
    let (commands, fingerprint) = (scan.commands.into_iter().collect(), hasher.finalize().to_string());
    Ok(Found { commands, fingerprint, facts: scan.facts, set_up_scripts: scan.set_up_scripts })
}

struct Scan<'a> {
    project: &'a Path,
    /// The top of the repository that holds the project.
    root: Option<&'a Path>,
    commands: BTreeSet<ProjectCommand>,
    /// What the fingerprint covers, by file.
    facts: BTreeSet<(String, String)>,
    set_up_scripts: BTreeSet<(String, String)>,
}

impl Scan<'_> {
    fn source(&mut self, folder: &Path, source: &Source) {
        let matches = files::matching(folder, source.pattern);
        for path in &matches.unsearched {
            self.whole_file(path, "(a folder that could not be searched to its end)");
        }
        for path in &matches.files {
            let grants = match source.format {
                Format::Program => Err("(a program that a harness runs)".to_owned()),
                Format::Json(harmless) => files::text(path).and_then(|text| settings::json(&text, harmless)),
                Format::Toml(harmless) => files::text(path).and_then(|text| settings::toml(&text, harmless)),
                Format::FrontMatter(keys) => files::text(path).map(|text| settings::front_matter(&text, keys)),
                Format::Variables => files::text(path).map(|text| variables::grants(&text)),
                Format::Lines => files::text(path).map(|text| settings::lines(&text)),
            };
            // Which step a command, a need or a condition belongs to matters as much as that it is there.
            if path.parent().is_some_and(|parent| parent == folder.join(".reins/workflows"))
                && let Ok(text) = files::text(path)
            {
                self.facts.insert((self.name(path), text));
            }
            match grants {
                Ok(grants) => self.grants(folder, path, grants),
                Err(description) => self.whole_file(path, &description),
            }
        }
    }

    fn grants(&mut self, folder: &Path, path: &Path, grants: Vec<Grant>) {
        let file = self.name(path);
        let bases: BTreeSet<&Path> =
            [Some(self.project), Some(folder), self.root, path.parent()].into_iter().flatten().collect();
        let mut named = BTreeSet::<PathBuf>::new();
        for Grant { place, shown, command } in grants {
            let scripts = command.map(|command| scripts::named_by(&command, &bases)).unwrap_or_default();
            if place.eq_ignore_ascii_case("worktree.setup") {
                for script in &scripts {
                    self.set_up_scripts.insert((self.name(script), files::digest(script)));
                }
            }
            named.extend(scripts);
            self.commands.insert(ProjectCommand { file: visible(&file), command: visible(&redact(&shown)) });
            self.facts.insert((file.clone(), format!("{place}\n{shown}")));
        }
        let top = self.root.unwrap_or(self.project).ancestors().find(|top| folder.starts_with(top)).unwrap_or(folder);
        for script in named.iter().filter(|script| script.starts_with(top)) {
            self.facts.insert((self.name(script), files::digest(script)));
        }
    }

    fn whole_file(&mut self, path: &Path, description: &str) {
        let file = self.name(path);
        self.facts.insert((file.clone(), files::digest(path)));
        self.commands.insert(ProjectCommand { file: visible(&file), command: description.to_owned() });
    }

    /// Relative to the project, with forward slashes.
    fn name(&self, path: &Path) -> String {
        let shared = self.project.iter().zip(path).take_while(|(ours, theirs)| ours == theirs).count();
        let up = self.project.iter().skip(shared).map(|_| "..".into());
        up.chain(path.iter().skip(shared).map(|part| part.to_string_lossy())).collect::<Vec<_>>().join("/")
    }
}

/// Spells out the characters that could hide or reorder part of a command on the screen.
fn visible(text: &str) -> String {
    let hides =
        |c: char| (c.is_control() && c != '\n') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if hides(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}
