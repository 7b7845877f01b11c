//! The file on disk, and the copy of its last good text that every process falls back on.

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use reins_automation::hooks;
use reins_disk::write_whole;
use reins_protocol::{ErrorCode, HookInfo, ReinsError, Result, Settings, SettingsProblem, SettingsState, line_at};
use reins_store::lock_file;
use toml_edit::Value;

use super::edit;
use super::read::{Reading, read};
use crate::home::write_atomically;

const MAX_BYTES: u64 = 1 << 20;
const MAX_LINKS: usize = 8;
const EVERY_CALL: [&str; 5] = ["bash", "read", "edit", "fetch", "mcp__*"];

/// A key, and its value or none.
pub type Edit = (Vec<String>, Option<Value>);

#[derive(Clone)]
pub struct SettingsFile {
    home: PathBuf,
}

impl SettingsFile {
    pub fn new(home: &Path) -> Self {
        Self { home: home.to_owned() }
    }

    pub fn state(&self) -> SettingsState {
        let (text, mut reading) = load(&self.path());
        let good = fs::read_to_string(self.last_good()).unwrap_or_default();
        if !reading.mistakes.is_empty() {
            reading.settings = read(&good).settings;
        } else if good != text
            && let Err(error) = write_atomically(&self.last_good(), text.as_bytes())
        {
            tracing::warn!(%error, "the last good settings could not be kept");
        }
        state_of(&self.path(), reading)
    }

    /// As [`Self::state`] has them, but a mistake never keeps a new `deny` or `ask` rule from holding.
    pub fn for_the_agent(&self) -> Settings {
        let SettingsState { mut settings, mistakes, .. } = self.state();
        if !mistakes.is_empty() {
            let (_, Reading { settings: written, has_all_rules, .. }) = load(&self.path());
            settings.permissions.deny.extend(written.permissions.deny);
            settings.permissions.ask.extend(written.permissions.ask);
            settings.permissions.ask.extend(EVERY_CALL.into_iter().filter(|_| !has_all_rules).map(str::to_owned));
        }
        settings
    }

    /// Always from the file as it is. With the last good text in its place, a new guard would silently not hold.
    pub fn hooks(&self) -> Vec<HookInfo> {
        match text_of(&self.path()) {
            Ok(text) => hooks::read(&text),
            Err(problem) => {
                hooks::unreadable(&self.path(), &fs::read_to_string(self.last_good()).unwrap_or_default(), problem)
            }
        }
    }

    /// Sets one key or, with no value, removes it. A file with a mistake is reported and left alone.
    pub fn change(&self, key: &[String], value: Option<Value>) -> Result<SettingsState> {
        self.change_all(vec![(key.to_vec(), value)])
    }

    /// Makes every change or none.
    pub fn change_all(&self, edits: Vec<Edit>) -> Result<SettingsState> {
        self.apply(|_| Ok(edits))
    }

    /// For a value that depends on the settings as they are, with no other writer in between.
    pub fn change_with(
        &self,
        key: &[String],
        value: impl FnOnce(&Settings) -> Result<Option<Value>>,
    ) -> Result<SettingsState> {
        self.apply(|settings| Ok(vec![(key.to_vec(), value(settings)?)]))
    }

    /// [`Self::change_with`], for several keys.
    pub fn apply(&self, edits: impl FnOnce(&Settings) -> Result<Vec<Edit>>) -> Result<SettingsState> {
        let path = self.path();
        let failed = |error| ReinsError::io(format_args!("write {}", path.display()), &error);
        let lock = lock_file(&self.home.join("run/settings.lock")).map_err(failed)?;
        lock.lock().map_err(failed)?;

        let (before, was) = load(&path);
        if let Some(SettingsProblem { line, message }) = was.mistakes.first() {
            let place = line.map(|line| format!(", line {line}")).unwrap_or_default();
            return Err(ReinsError::new(ErrorCode::Settings, format!("{}{place}: {message}", path.display()))
                .hint("Correct the file first. Reins has not changed it."));
        }
        let edits = edits(&was.settings)?;
        let after =
            edits.into_iter().try_fold(before.clone(), |text, (key, value)| edit::change(&text, &key, value))?;
        let now = read(&after);
        let is_new = |warning: &&SettingsProblem| !was.warnings.iter().any(|old| old.message == warning.message);
        if let Some(problem) = now.mistakes.first().or(now.warnings.iter().find(is_new)) {
            return Err(ReinsError::invalid(&problem.message));
        }
        if after != before {
            self.replace(&before, &after).map_err(failed)?;
        }
        Ok(self.state())
    }

    /// The file's path, then each that it links to in turn. The last need not exist.
    pub fn links(&self) -> Vec<PathBuf> {
        let next = |path: &PathBuf| Some(path.parent()?.join(fs::read_link(path).ok()?));
        std::iter::successors(Some(self.path()), next).take(MAX_LINKS).collect()
    }

    fn replace(&self, before: &str, after: &str) -> io::Result<()> {
        if !before.is_empty() {
            write_whole(&self.home.join("settings.toml.bak"), before.as_bytes())?;
        }
        // People link it into their dotfiles, and the link must stay one.
        let target = self.links().pop().unwrap_or_else(|| self.path());
        if fs::metadata(&target).is_ok_and(|file| file.permissions().readonly()) {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
        }
        write_whole(&target, after.as_bytes())
    }

    fn path(&self) -> PathBuf {
        self.home.join("settings.toml")
    }

    fn last_good(&self) -> PathBuf {
        self.home.join("run/settings.good.toml")
    }
}

/// Reads any file as settings, and keeps nothing of it.
pub fn inspect(path: &Path) -> Result<SettingsState> {
    fs::metadata(path).map_err(|error| ReinsError::io(format_args!("read {}", path.display()), &error))?;
    Ok(state_of(path, load(path).1))
}

fn state_of(path: &Path, Reading { settings, mistakes, warnings, .. }: Reading) -> SettingsState {
    SettingsState { settings, path: path.to_string_lossy().into_owned(), mistakes, warnings }
}

fn load(path: &Path) -> (String, Reading) {
    match text_of(path) {
        Ok(text) => {
            let reading = read(&text);
            (text, reading)
        }
        Err(mistake) => (String::new(), Reading { mistakes: vec![mistake], ..Reading::default() }),
    }
}

fn text_of(path: &Path) -> Result<String, SettingsProblem> {
    let problem = |line, message: &str| SettingsProblem { line, message: message.to_owned() };
    // Opening a pipe would wait for a writer, and every command reads the settings.
    if path.exists() && !path.is_file() && !path.is_dir() {
        return Err(problem(None, "It is a pipe or a device, not a file"));
    }
    let mut bytes = Vec::new();
    match fs::File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == ErrorKind::NotFound && path.is_symlink() => {
            Err(problem(None, "The file is a link to one that does not exist"))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        Err(error) => Err(problem(None, &format!("The file cannot be read: {error}"))),
        Ok(size) if size as u64 > MAX_BYTES => Err(problem(None, "The file is over 1 MB")),
        Ok(_) => String::from_utf8(bytes).map_err(|error| {
            let line = line_at(error.as_bytes(), error.utf8_error().valid_up_to());
            problem(Some(line), "This is not UTF-8; save the file with that encoding")
        }),
    }
}
