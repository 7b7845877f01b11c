//! The rules that every harness is given, and the documents that it reads only when a task needs them.
//!
//! [`read`] gathers Reins's own, the user's and a project's into a [`RuleBook`], and all else but [`save`] is a pure
//! function of that. Rules are text for a model: nothing here is read as a setting or a permission.

mod compose;
mod document;
mod route;
mod scan;
#[cfg(test)]
mod tests;
mod words;

use std::fs;
use std::path::{Path, PathBuf};

use reins_protocol::{ErrorCode, ReinsError, Result, RuleBook, RuleDocument, RuleSource};

pub use self::compose::{TOOL, answer, for_thread, installed_text, marked};
pub use self::route::{route, search};
use crate::edited_file;
use crate::memory::ProjectKey;

const DEFAULTS: &str = include_str!("built_in/defaults.md");
const BUILT_IN: [(&str, &str); 5] = [
    ("diagnosis", include_str!("built_in/diagnosis.md")),
    ("review", include_str!("built_in/review.md")),
    ("change", include_str!("built_in/change.md")),
    ("release", include_str!("built_in/release.md")),
    ("git", include_str!("built_in/git.md")),
];
const PERSONAL: &str = "personal";
const PROJECT_PREFIX: &str = "project/";
const PROJECT: &str = "project/project";
const PROJECT_FOLDER: &str = ".reins/rules";

/// It never fails: a file that cannot be used is there with its problem.
pub fn read(home: &Path, cwd: Option<&Path>, defaults_on: bool) -> RuleBook {
    let mut limits = Vec::new();
    let folder = home.join("rules");
    let mut documents = scan::folder(&folder, None, &mut limits);
    let personal = take(&mut documents, PERSONAL).unwrap_or_else(|| RuleDocument {
        path: Some(folder.join("personal.md").to_string_lossy().into_owned()),
        ..document::standing(PERSONAL, RuleSource::User, "")
    });
    for (name, text) in BUILT_IN {
        let built_in = document::parse(name, RuleSource::BuiltIn, text);
        match documents.iter_mut().find(|own| own.name == name) {
            Some(own) => document::inherit(own, built_in),
            None if defaults_on => documents.push(built_in),
            None => {}
        }
    }
    // With a home at `~/.reins`, the user's own folder looks like a project's.
    if let Some(project) = cwd.and_then(project_with_rules).filter(|project| project.folder != folder) {
        documents.extend(scan::folder(&project.folder, Some(&project.top), &mut limits));
    }
    let project = take(&mut documents, PROJECT);
    documents.iter_mut().for_each(document::describe);
    let defaults = document::standing("defaults", RuleSource::BuiltIn, &edited_file::with_lf(DEFAULTS));
    RuleBook { defaults_on, defaults, personal, project, documents, limits }
}

fn take(documents: &mut Vec<RuleDocument>, name: &str) -> Option<RuleDocument> {
    documents.iter().position(|document| document.name == name).map(|index| documents.remove(index))
}

struct ProjectRules {
    folder: PathBuf,
    /// What no link may leave.
    top: PathBuf,
}

/// The nearest `.reins/rules`, from `cwd` up to the top of its checkout.
fn project_with_rules(cwd: &Path) -> Option<ProjectRules> {
    let cwd = dunce::canonicalize(cwd).ok()?;
    let key = ProjectKey::of(&cwd);
    let within = cwd.ancestors().take_while(|folder| folder.starts_with(key.checkout()));
    let folder = within.map(|folder| folder.join(PROJECT_FOLDER)).find(|folder| folder.is_dir())?;
    Some(ProjectRules { folder, top: key.checkout().to_owned() })
}

/// The standing rules, then the documents.
fn all(book: &RuleBook) -> impl Iterator<Item = &RuleDocument> {
    [&book.personal, &book.defaults].into_iter().chain(&book.project).chain(&book.documents)
}

/// By its name in any letter case, with or without `.md`.
pub fn find<'a>(book: &'a RuleBook, name: &str) -> Result<&'a RuleDocument> {
    let name = document::name_of(name);
    let wanted = if name == "project" { PROJECT } else { name.as_str() };
    let found = all(book).find(|document| document.name == wanted).ok_or_else(|| {
        ReinsError::new(ErrorCode::NotFound, format!("There is no document {name:?}"))
            .hint("`reins rules list` shows them.")
    })?;
    usable(found)
}

fn usable(document: &RuleDocument) -> Result<&RuleDocument> {
    let Some(problem) = &document.problem else { return Ok(document) };
    let place = document.path.as_ref().unwrap_or(&document.name);
    Err(ReinsError::invalid(format!("{place}: {problem}")).hint("Correct the file. Reins has not changed it."))
}

/// Writes the user's own rules or one of their documents or, with no text, sets it aside. `was` is the text that was
/// edited, or none for a new document; if the file no longer holds that, nothing is written.
pub fn save(home: &Path, name: &str, text: Option<&str>, was: Option<&str>) -> Result<()> {
    let name = document::name_of(name);
    let _lock = edited_file::lock(home, "rules")?;
    let book = read(home, None, true);
    let known = all(&book).find(|document| document.name == name);
    match (known.map(usable).transpose()?, was) {
        (Some(_), None) => {
            return Err(ReinsError::new(ErrorCode::Exists, format!("There is already a document {name:?}"))
                .hint("Choose another name, or edit that one."));
        }
        (Some(known), Some(was)) if known.text != was => {
            return Err(ReinsError::new(ErrorCode::TooLate, format!("{name}.md has changed since it was read"))
                .hint("Nothing was written. Compare the two texts, and save again."));
        }
        _ => {}
    }
    let path = match known.and_then(|known| known.path.as_ref()) {
        Some(path) => PathBuf::from(path),
        None => new_path(home, &name)?,
    };
    let Some(text) = text.map(edited_file::with_lf) else {
        let set_aside = if path.exists() { fs::rename(&path, edited_file::backup_of(&path)) } else { Ok(()) };
        return set_aside.map_err(|error| ReinsError::io(format_args!("remove {}", path.display()), &error));
    };
    if text.contains('\0') {
        return Err(ReinsError::invalid("The text has a NUL character").hint("Remove it, and save again."));
    }
    edited_file::replace(&path, &text, scan::max_bytes(&name))
}

fn new_path(home: &Path, name: &str) -> Result<PathBuf> {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
    if !is_plain || !(1..=64).contains(&name.chars().count()) || scan::is_reserved(name) {
        return Err(ReinsError::invalid(format!("A document cannot be named {name:?}"))
            .hint("Use 1 to 64 letters, digits, spaces, `-` or `_`, and neither `defaults` nor `project`."));
    }
    let path = home.join("rules").join(format!("{name}.md"));
    // It lies past a limit of the scan, so its text was never compared.
    if path.symlink_metadata().is_ok() {
        return Err(ReinsError::new(ErrorCode::Exists, format!("{} exists", path.display())).hint("Edit it by hand."));
    }
    Ok(path)
}

/// Where harnesses outside Reins read the built-in documents. Each version of them has its own folder, so that a
/// block always names the texts that it was installed with, and an upgrade shows as a change to the block.
fn built_in_folder(home: &Path) -> PathBuf {
    let hash = blake3::hash(BUILT_IN.map(|(_, text)| text).concat().as_bytes());
    home.join("rules-built-in").join(&hash.to_hex().as_str()[..8])
}

/// Writes the files that [`installed_text`] names.
pub fn write_built_in(home: &Path, book: &RuleBook) -> Result<()> {
    let folder = built_in_folder(home);
    for document in book.documents.iter().filter(|document| document.source == RuleSource::BuiltIn) {
        let (path, text) = (folder.join(format!("{}.md", document.name)), format!("{}\n", document.body));
        if !fs::read(&path).is_ok_and(|bytes| bytes == text.as_bytes()) {
            reins_disk::write_whole(&path, text.as_bytes())
                .map_err(|error| ReinsError::io(format_args!("write {}", path.display()), &error))?;
        }
    }
    Ok(())
}
