//! `settings.toml`, which people edit by hand too: a change keeps their comments, order and unknown keys.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use reins_protocol::{Appearance, ErrorCode, ReinsError, Result, Settings};
use serde::Serialize;
use toml_edit::ser::ValueSerializer;
use toml_edit::{DocumentMut, Item, TableLike};

use crate::home::{lock_file, write_atomically};
use crate::{Kernel, blocking};

#[derive(Clone)]
pub struct SettingsFile {
    home: PathBuf,
}

impl SettingsFile {
    pub fn new(home: &Path) -> Self {
        Self { home: home.to_owned() }
    }

    pub async fn read(&self) -> Result<Settings> {
        let file = self.clone();
        blocking(move || file.parse(&file.text()?)).await
    }

    /// A file with a mistake in it is reported and left alone.
    pub async fn edit(&self, change: impl FnOnce(&mut DocumentMut) -> Result<()> + Send + 'static) -> Result<()> {
        let file = self.clone();
        blocking(move || {
            let failed = |error| ReinsError::io(format_args!("write {}", file.path().display()), &error);
            let lock = lock_file(&file.home.join("run/settings.lock")).map_err(failed)?;
            lock.lock().map_err(failed)?;
            let before = file.text()?;
            file.parse(&before)?;
            let mut document = before.parse().map_err(ReinsError::internal)?;
            change(&mut document)?;
            if !before.is_empty() {
                write_atomically(&file.home.join("settings.toml.bak"), before.as_bytes()).map_err(failed)?;
            }
            // People link it into their dotfiles, and the link must stay one.
            let target = dunce::canonicalize(file.path()).unwrap_or_else(|_| file.path());
            write_atomically(&target, document.to_string().as_bytes()).map_err(failed)
        })
        .await
    }

    fn path(&self) -> PathBuf {
        self.home.join("settings.toml")
    }

    fn text(&self) -> Result<String> {
        match fs::read_to_string(self.path()) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
            Err(error) if error.kind() == ErrorKind::InvalidData => Err(self.mistake("", "it is not saved as UTF-8")),
            read => read.map_err(|error| ReinsError::io(format_args!("read {}", self.path().display()), &error)),
        }
    }

    fn parse(&self, text: &str) -> Result<Settings> {
        toml_edit::de::from_str(text).map_err(|error| {
            let line = error.span().and_then(|span| text.get(..span.start)).map(|before| before.split('\n').count());
            self.mistake(&line.map(|line| format!(", line {line}")).unwrap_or_default(), error.message())
        })
    }

    fn mistake(&self, place: &str, cause: &str) -> ReinsError {
        ReinsError::new(ErrorCode::Settings, format!("{}{place}: {cause}", self.path().display()))
            .hint("Correct the file. Reins has not changed it.")
    }
}

/// Sets a key, keeping the comments around its old value.
pub fn set(table: &mut dyn TableLike, key: &str, value: impl Serialize) -> Result<()> {
    let mut value = value.serialize(ValueSerializer::new()).map_err(ReinsError::internal)?;
    let slot = table.entry(key).or_insert(Item::None);
    if let Some(old) = slot.as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    *slot = Item::Value(value);
    Ok(())
}

/// The table under `key`, made if need be. It gets no header of its own until it has values.
pub fn subtable<'a>(table: &'a mut dyn TableLike, key: &str) -> Result<&'a mut dyn TableLike> {
    let mut fresh = toml_edit::Table::new();
    fresh.set_implicit(true);
    if !table.contains_key(key) {
        table.insert(key, Item::Table(fresh));
    }
    table
        .get_mut(key)
        .and_then(Item::as_table_like_mut)
        .ok_or_else(|| ReinsError::invalid(format!("`{key}` is not a table")))
}

impl Kernel {
    pub async fn appearance_get(&self) -> Result<Appearance> {
        let Settings { theme, language, .. } = self.shared.settings.read().await?;
        Ok(Appearance { theme, language })
    }

    pub async fn appearance_set(&self, appearance: Appearance) -> Result<()> {
        let change = move |document: &mut DocumentMut| {
            set(document.as_table_mut(), "theme", appearance.theme)?;
            set(document.as_table_mut(), "language", appearance.language)
        };
        self.shared.settings.edit(change).await?;
        self.announce_reload().await;
        Ok(())
    }
}
