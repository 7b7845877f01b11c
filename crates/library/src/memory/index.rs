//! A project's `index.md`: a line for each entry that a new thread is given.

use std::collections::HashSet;
use std::ops::Range;

use reins_protocol::MemoryKind;

use super::given::{self, for_model};
use super::markdown::Bullet;
use super::marks::is_id;
use super::shelf::{Held, INDEX_FILE, Shelf, Splice, file_of};
use super::text::{cut, one_line};

pub const HEADING: &str = "# Index\n\n<!-- What new threads are given. Reins keeps the linked lines: to change one, edit the \
                           entry that it leads to. Any other bullet is a working note. -->\n\n";
const LABEL_CHARACTERS: usize = 70;

pub struct Pointer {
    pub file: &'static str,
    pub id: String,
    pub text: String,
    pub line: u32,
    range: Range<usize>,
}

impl Pointer {
    /// A line that has been added to is the user's.
    pub fn of(bullet: &Bullet) -> Option<Self> {
        let text = &bullet.content.text;
        let (name, id) = text.strip_suffix(')')?.rsplit_once("](")?.1.split_once('#')?;
        let file = Some(file_of(MemoryKind::named(text.split_once(": [")?.0)?).0).filter(|file| *file == name)?;
        let is_plain = is_id(id) && !text.contains('\n') && super::markdown::details(&bullet.content).next().is_none();
        is_plain.then(|| Self {
            file,
            id: id.to_owned(),
            text: text.clone(),
            line: bullet.line,
            range: bullet.range.clone(),
        })
    }

    pub fn removal(&self) -> Splice {
        Splice { file: INDEX_FILE, range: Some(self.range.clone()), lines: String::new() }
    }
}

pub fn text_for(held: &Held) -> String {
    let label = cut(&one_line(&for_model(&held.entry.content.text)), LABEL_CHARACTERS);
    let label = label.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]").replace('<', "&lt;");
    format!("{}: [{label}]({}#{})", held.entry.content.kind.name(), held.file, held.entry.id)
}

/// The entries that should have a line, oldest first.
pub fn wanted(shelf: &Shelf) -> Vec<&Held> {
    given::index_of(shelf).into_iter().map(|(held, _)| held).filter(|held| held.file != INDEX_FILE).collect()
}

/// A line that differs from its entry may have been edited by hand, so it is rewritten only if `relabel` is set.
pub fn changes(shelf: &Shelf, relabel: bool) -> Vec<Splice> {
    if shelf.sheet(INDEX_FILE).is_none() {
        return Vec::new();
    }
    let (wanted, mut listed, mut splices) = (wanted(shelf), HashSet::new(), Vec::new());
    for pointer in shelf.pointers.iter().filter(|pointer| shelf.sheet(pointer.file).is_some()) {
        match wanted.iter().find(|held| held.entry.id == pointer.id).filter(|_| listed.insert(pointer.id.as_str())) {
            None => splices.push(pointer.removal()),
            Some(held) if relabel && text_for(held) != pointer.text => {
                splices.push(Splice { lines: format!("- {}\n", text_for(held)), ..pointer.removal() });
            }
            Some(_) => {}
        }
    }
    let missing = wanted.iter().filter(|held| !listed.contains(held.entry.id.as_str()));
    splices.extend(missing.map(|held| Splice {
        file: INDEX_FILE,
        range: None,
        lines: format!("- {}\n", text_for(held)),
    }));
    splices
}
