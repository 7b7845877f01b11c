//! A project's own settings, in `.reins/project.toml`. Each feature has one table there, and reads only that.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use reins_protocol::{ErrorCode, ReinsError, Result, line_at};
use serde::de::DeserializeOwned;
use toml_edit::{Document, DocumentMut, Item, Key, Table, TableLike, Value};

pub const PATH: &str = ".reins/project.toml";
const MAX_BYTES: u64 = 256 << 10;

/// What a web page or an input method puts in place of TOML's own spaces and punctuation.
const LOOKALIKES: [char; 8] = ['\u{A0}', '\u{3000}', '“', '”', '‘', '’', '＝', '，'];

/// The project's folder, then each above it in its checkout.
pub fn folders_around(project: &Path) -> impl Iterator<Item = &Path> {
    let top = crate::snapshots::checkout_above(project).unwrap_or(project);
    project.ancestors().take_while(move |folder| folder.starts_with(top))
}

/// The file's text, which is empty if there is none.
pub fn read(project: &Path) -> Result<String> {
    text_of(&bytes_in(project)?)
}

/// The text of the file's bytes. It takes no more than the scan for trust does, which must show every command.
pub fn text_of(bytes: &[u8]) -> Result<String> {
    check_size(bytes.len() as u64)?;
    match encoding_rs::UTF_8.decode_with_bom_removal(bytes) {
        (text, false) => Ok(text.replace("\r\n", "\n")),
        _ => Err(mistake(None, "it is not UTF-8 text").hint("Save it as UTF-8, and try again.")),
    }
}

/// One table of the text, or its default. Keys may be in any letter case, so `T` must name them in lower case.
pub fn table<T: DeserializeOwned + Default>(text: &str, name: &str) -> Result<T> {
    let document = parse(text)?;
    let mut found = document.as_table().iter().filter(|(key, _)| key.eq_ignore_ascii_case(name));
    let Some((_, item)) = found.next() else { return Ok(T::default()) };
    let line = |item: &Item| item.span().map(|span| line_at(text, span.start));
    if let Some((_, again)) = found.next() {
        return Err(mistake(line(again), &format!("there are two [{name}] tables")));
    }
    let Some(table) = item.as_table_like() else {
        return Err(mistake(line(item), &format!("`{name}` must be a table, as in [{name}]")));
    };
    let table = lowered(table).map_err(|key| mistake(line(item), &format!("[{name}] has `{key}` twice")))?;
    toml_edit::de::from_document(DocumentMut::from(table)).map_err(|error| {
        let message = error.message().trim();
        // The line of the key that serde names, for a key that it does not know.
        let named = item.as_table_like().and_then(|table| {
            let (key, _) =
                table.iter().find(|(key, _)| message.contains(&format!("field `{}`", key.to_lowercase())))?;
            table.key(key)?.span()
        });
        let at = error.span().or(named).map(|span| line_at(text, span.start));
        mistake(at.or(line(item)), &format!("in [{name}], {message}"))
    })
}

/// Changes the file in one step, and keeps its comments and line ends. One that does not parse is left alone.
pub fn edit(project: &Path, change: impl FnOnce(&mut DocumentMut)) -> Result<()> {
    let bytes = bytes_in(project)?;
    let before = text_of(&bytes)?;
    let mut document = parse(&before)?.into_mut();
    change(&mut document);
    let mut text = document.to_string();
    if text == before {
        return Ok(());
    }
    if bytes.windows(2).any(|pair| pair == b"\r\n") {
        text = text.replace('\n', "\r\n");
    }
    check_size(text.len() as u64)?;
    let (path, folder) = (project.join(PATH), project.join(".reins"));
    if path.is_symlink() || folder.is_symlink() {
        return Err(ReinsError::invalid(format!("{PATH} is reached through a link")).hint("Edit the file yourself."));
    }
    replace(&folder, &path, &text).map_err(|error| ReinsError::io(format_args!("write {PATH}"), &error))
}

/// The table of this name in any letter case, made if need be. For use in [`edit`].
pub fn table_mut<'a>(document: &'a mut DocumentMut, name: &str) -> Option<&'a mut dyn TableLike> {
    let key = spelling(document.as_table(), name);
    document.entry(&key).or_insert_with(toml_edit::table).as_table_like_mut()
}

/// Sets or removes a key in any letter case, and keeps a comment that follows it.
pub fn set(table: &mut dyn TableLike, name: &str, value: Option<Value>) {
    let key = spelling(table, name);
    match (value, table.get_mut(&key).and_then(Item::as_value_mut)) {
        (Some(mut value), Some(old)) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        (Some(value), None) => drop(table.insert(&key, Item::Value(value))),
        (None, _) => drop(table.remove(&key)),
    }
}

/// An error about the file's content.
pub fn mistake(line: Option<u32>, what: &str) -> ReinsError {
    let place = line.map(|line| format!(", line {line}")).unwrap_or_default();
    ReinsError::new(ErrorCode::Invalid, format!("{PATH}{place}: {what}")).hint("Correct the file, and try again.")
}

fn spelling(table: &dyn TableLike, name: &str) -> String {
    table.iter().map(|(key, _)| key).find(|key| key.eq_ignore_ascii_case(name)).unwrap_or(name).to_owned()
}

fn bytes_in(project: &Path) -> Result<Vec<u8>> {
    let path = project.join(PATH);
    let failed = |error| ReinsError::io(format_args!("read {}", path.display()), &error);
    match path.metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(Vec::new()),
        Err(error) => Err(failed(error)),
        // Opening a pipe would wait for a writer.
        Ok(found) if !found.is_file() => Err(mistake(None, "it is not a regular file")),
        Ok(found) => check_size(found.len()).and_then(|()| fs::read(&path).map_err(failed)),
    }
}

fn check_size(bytes: u64) -> Result<()> {
    if bytes > MAX_BYTES { Err(mistake(None, "it is larger than 256 KB")) } else { Ok(()) }
}

fn parse(text: &str) -> Result<Document<&str>> {
    Document::parse(text).map_err(|error| {
        let line = error.span().map(|span| line_at(text, span.start));
        let lookalike = line.and_then(|line| text.lines().nth(line as usize - 1)?.matches(LOOKALIKES).next());
        let advice = lookalike.map(|found| format!("; retype the {found:?} on this line as plain ASCII"));
        mistake(line, &format!("this is not valid TOML: {}{}", error.message().trim(), advice.unwrap_or_default()))
    })
}

/// A copy whose keys are in lower case at every depth. The error is a key that would then be there twice.
fn lowered(table: &dyn TableLike) -> Result<Table, String> {
    let mut copy = Table::new();
    for (key, item) in table.iter() {
        let item = lowered_item(item)?;
        if copy.insert_formatted(&Key::new(key.to_lowercase()), item).is_some() {
            return Err(key.to_owned());
        }
    }
    Ok(copy)
}

fn lowered_item(item: &Item) -> Result<Item, String> {
    let inline = |table: &dyn TableLike| Ok::<_, String>(Value::from(lowered(table)?.into_inline_table()));
    let list = |values: Result<Vec<Value>, String>| Ok(Item::Value(values?.into_iter().collect()));
    match item {
        Item::Table(table) => inline(table).map(Item::Value),
        Item::Value(Value::InlineTable(table)) => inline(table).map(Item::Value),
        Item::ArrayOfTables(tables) => list(tables.iter().map(|table| inline(table)).collect()),
        Item::Value(Value::Array(values)) => list(
            values
                .iter()
                .map(|value| value.as_inline_table().map_or_else(|| Ok(value.clone()), |table| inline(table)))
                .collect(),
        ),
        other => Ok(other.clone()),
    }
}

fn replace(folder: &Path, path: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    // Not a temporary file's usual mode, which is for its owner alone.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.prefix(".project-").tempfile_in(folder)?;
    file.write_all(text.as_bytes())?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    reins_disk::replace(file, path)
}
