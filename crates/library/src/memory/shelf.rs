//! The files of one place, as read at one moment: the profile and general notes, or one project's.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use reins_protocol::{ErrorCode, MemoryDraft, MemoryEntry, MemoryKind, ReinsError, Result};

use super::file::{TextFile, replace};
use super::markdown::{self, Bullet};
use super::marks::Marks;
use super::text::{gist, id_for};
use super::{ProjectKey, backups, index};

pub const PROJECTS: &str = "projects";
/// It holds the path of the project that a folder is for.
pub const PROJECT_FILE: &str = "project.txt";
pub const INDEX_FILE: &str = "index.md";

/// A kind's file, and its heading.
pub fn file_of(kind: MemoryKind) -> (&'static str, &'static str) {
    match kind {
        MemoryKind::Profile => ("profile.md", "About the user"),
        MemoryKind::Note => ("notes.md", "General notes"),
        MemoryKind::Constraint => ("constraints.md", "Constraints"),
        MemoryKind::Decision => ("decisions.md", "Decisions"),
        MemoryKind::Pitfall => ("pitfalls.md", "Pitfalls"),
        MemoryKind::Command => ("commands.md", "Commands"),
        MemoryKind::Link => ("links.md", "Links"),
        MemoryKind::Quote => ("quotes.md", "The user's own words"),
        MemoryKind::Episode => ("episodes.md", "Episodes"),
        MemoryKind::Working => ("working.md", "Working notes"),
        MemoryKind::Evidence => ("evidence.md", "Evidence"),
    }
}

pub struct Shelf {
    /// The folder of all memory.
    memory: PathBuf,
    pub project: Option<ProjectKey>,
    /// In the order of their kinds, and then of their lines.
    pub held: Vec<Held>,
    /// The lines of the index that lead to entries.
    pub pointers: Vec<index::Pointer>,
    pub sheets: Vec<Sheet>,
    /// Each file that does not parse, and why.
    pub broken: Vec<(PathBuf, String)>,
}

pub struct Sheet {
    pub name: &'static str,
    pub file: TextFile,
    pub loose_line: Option<u32>,
    ends_in_bullet: bool,
}

/// An entry, and where it is written.
#[derive(Clone)]
pub struct Held {
    pub entry: MemoryEntry,
    pub file: &'static str,
    pub bullet: Bullet,
}

/// Lines that end in `\n`, to stand in place of a part of a file or, with no range, at its end.
pub struct Splice {
    pub file: &'static str,
    pub range: Option<Range<usize>>,
    pub lines: String,
}

impl Shelf {
    pub fn empty(memory: &Path, project: Option<&ProjectKey>) -> Self {
        Self {
            memory: memory.to_owned(),
            project: project.cloned(),
            held: Vec::new(),
            pointers: Vec::new(),
            sheets: Vec::new(),
            broken: Vec::new(),
        }
    }

    pub fn read(memory: &Path, project: Option<&ProjectKey>) -> Self {
        let mut shelf = Self::empty(memory, project);
        let kinds = MemoryKind::ALL.into_iter().filter(|kind| kind.is_general() == project.is_none());
        // What a person adds to the index is a working note.
        let index = project.map(|_| (INDEX_FILE, MemoryKind::Working));
        let folder = shelf.folder();
        for (name, kind) in kinds.map(|kind| (file_of(kind).0, kind)).chain(index) {
            let path = folder.join(name);
            if let Err(why) = shelf.read_sheet(&path, name, kind) {
                shelf.broken.push((path, why));
            }
        }
        shelf.give_ids();
        shelf
    }

    fn read_sheet(&mut self, path: &Path, name: &'static str, kind: MemoryKind) -> Result<(), String> {
        let file = TextFile::read(path)?;
        let parsed = markdown::parse(&file.text, kind)?;
        let ends_in_bullet = parsed.bullets.last().is_some_and(|bullet| bullet.range.end == file.text.len());
        for bullet in parsed.bullets {
            if let Some(pointer) = index::Pointer::of(&bullet).filter(|_| name == INDEX_FILE) {
                self.pointers.push(pointer);
                continue;
            }
            let Marks { id, state, source, date, automatic, .. } = bullet.marks.clone();
            let (content, path, line) = (bullet.content.clone(), path.to_string_lossy().into_owned(), bullet.line);
            let entry = MemoryEntry { id: id.unwrap_or_default(), content, state, source, automatic, date, path, line };
            self.held.push(Held { entry, file: name, bullet });
        }
        self.sheets.push(Sheet { name, file, loose_line: parsed.loose_line, ends_in_bullet });
        Ok(())
    }

    /// A bare bullet has no id, and a copied one has another's. Theirs come from their words, so reading writes nothing.
    fn give_ids(&mut self) {
        let (place, mut taken, mut last_alike) = (self.place(), HashSet::new(), HashMap::new());
        for Held { entry, .. } in &mut self.held {
            if !taken.insert(entry.id.clone()) {
                entry.id.clear();
            }
        }
        for Held { entry, .. } in self.held.iter_mut().filter(|held| held.entry.id.is_empty()) {
            // Going on from the last one keeps a file of equal lines from taking quadratic time.
            let seed: &mut String =
                last_alike.entry(gist(&entry.content.text)).or_insert_with(|| entry.content.text.clone());
            entry.id = id_for(&place, seed, |id| taken.contains(id));
            seed.clone_from(&entry.id);
            taken.insert(entry.id.clone());
        }
    }

    /// Names it in hashes and in backups.
    pub fn place(&self) -> String {
        place_of(self.project.as_ref())
    }

    pub fn folder(&self) -> PathBuf {
        match &self.project {
            Some(project) => self.memory.join(PROJECTS).join(project.id()),
            None => self.memory.clone(),
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = &MemoryEntry> {
        self.held.iter().map(|held| &held.entry)
    }

    pub fn find(&self, id: &str) -> Option<&Held> {
        self.held.iter().find(|held| held.entry.id == id)
    }

    /// The entries that say the same, those that threads are given first.
    pub fn alike(&self, text: &str) -> Vec<&Held> {
        let wanted = gist(text);
        let mut alike: Vec<_> = self.held.iter().filter(|held| gist(&held.entry.content.text) == wanted).collect();
        alike.sort_by_key(|held| !held.entry.state.is_current());
        alike
    }

    pub fn sheet(&self, name: &str) -> Option<&Sheet> {
        self.sheets.iter().find(|sheet| sheet.name == name)
    }

    /// Gives the copy's path.
    pub fn back_up(&self, path: &Path) -> Option<PathBuf> {
        backups::keep(&self.memory, &self.place(), path).ok()
    }

    /// Writes the files in the order of their first splice, and then brings the index up to date. Hold the lock.
    pub fn change(&mut self, splices: Vec<Splice>) -> Result<()> {
        self.write(splices)?;
        // The entries are saved, and threads are given what they say, whatever the index does.
        if let Err(error) = self.write(index::changes(self, false)) {
            tracing::warn!(%error, "memory's index could not be written");
        }
        Ok(())
    }

    pub fn write(&mut self, splices: Vec<Splice>) -> Result<()> {
        let mut sheets: Vec<&Sheet> = Vec::new();
        for splice in &splices {
            if !sheets.iter().any(|sheet| sheet.name == splice.file) {
                sheets.push(self.sheet(splice.file).ok_or_else(|| self.refusal(splice.file))?);
            }
        }
        if sheets.is_empty() {
            return Ok(());
        }
        self.name_project()?;
        for sheet in sheets {
            sheet.file.write(&sheet.spliced(splices.iter().filter(|splice| splice.file == sheet.name)))?;
        }
        *self = Self::read(&self.memory, self.project.as_ref());
        Ok(())
    }

    fn name_project(&self) -> Result<()> {
        let path = self.folder().join(PROJECT_FILE);
        let Some(project) = self.project.as_ref().filter(|_| !path.exists()) else { return Ok(()) };
        let written = replace(&path, format!("{}\n", project.root().display()).as_bytes(), || true);
        written.map(drop).map_err(|error| ReinsError::io(format_args!("write {}", path.display()), &error))
    }

    fn refusal(&self, name: &str) -> ReinsError {
        let path = self.folder().join(name);
        let why = self.broken.iter().find(|(broken, _)| *broken == path).map_or("", |(_, why)| why.as_str());
        broken_file(&path, why, self.back_up(&path))
    }
}

pub fn place_of(project: Option<&ProjectKey>) -> String {
    project.map_or_else(|| "general".to_owned(), ProjectKey::id)
}

pub fn broken_file(path: &Path, why: &str, copy: Option<PathBuf>) -> ReinsError {
    let copy = copy.map(|copy| format!(" A copy is in {}.", copy.display())).unwrap_or_default();
    ReinsError::new(ErrorCode::Storage, format!("{} was left as it is, since {why}", path.display()))
        .hint(format!("Put that right in an editor, and try again.{copy}"))
}

impl Sheet {
    fn spliced<'a>(&self, splices: impl Iterator<Item = &'a Splice>) -> String {
        let (added, mut within): (Vec<_>, Vec<_>) = splices.partition(|splice| splice.range.is_none());
        within.sort_by_key(|splice| splice.range.as_ref().map(|range| range.start));
        let (old, mut text, mut copied) = (&self.file.text, String::new(), 0);
        for (range, lines) in within.iter().filter_map(|splice| Some((splice.range.as_ref()?, &splice.lines))) {
            text += old.get(copied..range.start).unwrap_or_default();
            // A paragraph that followed a removed entry must not become part of the one before.
            let next = old[range.end..].split(['\r', '\n']).next().unwrap_or_default();
            let needs_gap = lines.is_empty() && !next.trim().is_empty() && markdown::lead_of(next).is_none();
            text += &self.file.styled(if needs_gap { "\n" } else { lines });
            copied = range.end;
        }
        text += &old[copied..];
        if added.is_empty() {
            return text;
        }
        let gap = match text.ends_with(['\r', '\n']) {
            _ if text.is_empty() => self.heading(),
            false => "\n".to_owned(),
            true if self.ends_in_bullet || text.ends_with(&self.file.styled("\n\n")) => String::new(),
            true => "\n".to_owned(),
        };
        let lines: String = added.iter().map(|splice| splice.lines.as_str()).collect();
        text + &self.file.styled(&(gap + &lines))
    }

    fn heading(&self) -> String {
        match MemoryKind::ALL.map(file_of).into_iter().find(|(name, _)| *name == self.name) {
            Some((_, heading)) => {
                format!("# {heading}\n\n<!-- Each bullet is an entry. Add, change or delete any. -->\n\n")
            }
            None => index::HEADING.to_owned(),
        }
    }
}

impl Held {
    /// Its marks, with the id that it goes by.
    pub fn marks(&self) -> Marks {
        Marks { id: Some(self.entry.id.clone()), ..self.bullet.marks.clone() }
    }

    pub fn removal(&self) -> Splice {
        Splice { file: self.file, range: Some(self.bullet.range.clone()), lines: String::new() }
    }

    pub fn rewritten(&self, content: &MemoryDraft, marks: &Marks) -> Splice {
        Splice { lines: markdown::render(&self.bullet.lead, content, Some(marks)), ..self.removal() }
    }

    /// Leaves its words as they were typed.
    pub fn marked(&self, shelf: &Shelf, marks: &Marks) -> Splice {
        if let Some(comment) = &self.bullet.comment {
            return Splice { file: self.file, range: Some(comment.clone()), lines: marks.to_string() };
        }
        let text = shelf.sheet(self.file).map_or("", |sheet| &sheet.file.text[..self.bullet.range.end]);
        let end = text.trim_end_matches(['\r', '\n']).len();
        let lines = format!("\n{}{marks}", markdown::indent_under(&self.bullet.lead));
        Splice { file: self.file, range: Some(end..end), lines }
    }
}
