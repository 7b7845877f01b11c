//! A text file that its owner also edits by hand: read as editors save it, and replaced without losing anything.

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use reins_disk::write_whole;
use reins_protocol::{ReinsError, Result};

const BOM: &str = "\u{FEFF}";

/// The text with LF line ends, or none if there is no such file. The error says why it cannot be used.
pub fn read(path: &Path, max_bytes: usize) -> Result<Option<String>, String> {
    let unreadable = |error| format!("It cannot be read: {error}");
    match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => return Ok(None),
        Err(error) => return Err(unreadable(error)),
        // Opening a pipe would wait for a writer.
        Ok(found) if !found.is_file() => return Err("It is not a regular file".to_owned()),
        Ok(_) => {}
    }
    let mut bytes = Vec::new();
    let read = fs::File::open(path).and_then(|file| file.take(max_bytes as u64 + 1).read_to_end(&mut bytes));
    read.map_err(unreadable)?;
    if bytes.len() > max_bytes {
        return Err(too_large(max_bytes));
    }
    // A mark at the start chooses UTF-16 instead.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed || text.contains('\0') {
        return Err("It is not UTF-8 text; save it with that encoding".to_owned());
    }
    Ok(Some(with_lf(&text)))
}

pub fn with_lf(text: &str) -> String {
    text.trim_start_matches(BOM).replace("\r\n", "\n").replace('\r', "\n")
}

fn too_large(max_bytes: usize) -> String {
    format!("It is over {} KB", max_bytes >> 10)
}

/// Writes in one step, with the BOM and line ends that the file had. What it held is left beside it as `NAME.bak`.
pub fn replace(path: &Path, text: &str, max_bytes: usize) -> Result<()> {
    let failed = |error| ReinsError::io(format_args!("write {}", path.display()), &error);
    let old = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        old => Some(old.map_err(failed)?),
    };
    let before = String::from_utf8_lossy(old.as_deref().unwrap_or_default());
    let mark = if before.starts_with(BOM) { BOM } else { "" };
    let text = mark.to_owned() + &text.replace('\n', if before.contains("\r\n") { "\r\n" } else { "\n" });
    if text.len() > max_bytes {
        let message = format!("{} was not saved. {}", path.display(), too_large(max_bytes));
        return Err(ReinsError::invalid(message).hint("Shorten it, and try again."));
    }
    if let Some(old) = &old {
        write_whole(&backup_of(path), old).map_err(failed)?;
    }
    // A link into the user's dotfiles stays one.
    write_whole(&dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned()), text.as_bytes()).map_err(failed)
}

pub fn backup_of(path: &Path) -> PathBuf {
    path.with_added_extension("bak")
}

/// Keeps every other Reins on this home from the same change, until it is dropped.
pub fn lock(home: &Path, name: &str) -> Result<fs::File> {
    let take = || {
        fs::create_dir_all(home.join("run"))?;
        let path = home.join("run").join(name).with_extension("lock");
        let file = reins_store::lock_file(&path)?;
        file.lock().map(|()| file)
    };
    take().map_err(|error| ReinsError::io(format_args!("lock the {name}"), &error))
}

/// For someone else's words in a list: one line of at most `max` characters, with no control character.
pub fn one_line(text: &str, max: usize) -> String {
    let line = reins_protocol::one_line(text);
    if line.chars().count() <= max { line } else { line.chars().take(max - 1).chain(['…']).collect() }
}

/// A project's words, for a model. They cannot close a tag of Reins's, or be an `@path` that a harness would attach.
pub fn defused(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    let mut previous = ' ';
    for (at, c) in text.char_indices().filter(|(_, c)| !c.is_control() || matches!(c, '\n' | '\t')) {
        let opens_ours = || {
            let name = text[at + 1..].chars().filter(|c| !c.is_control() && !matches!(c, '/' | ' ')).take(5);
            name.collect::<String>().eq_ignore_ascii_case("reins")
        };
        match c {
            '@' if !previous.is_ascii_alphanumeric() => safe.push_str("\\@"),
            '<' if opens_ours() => safe.push_str("&lt;"),
            _ => safe.push(c),
        }
        previous = c;
    }
    safe
}
