//! The installed plugins, and what the user has decided about each. Every method does file work.
//!
//! ```text
//! plugins/NAME/plugin.toml, plugin.wasm
//! plugins/.approved/NAME     the permissions; apart, so that a folder that is copied in cannot bring its own
//! plugins/.enabled/NAME      an empty file; the folder goes with the last, so one failed look says "none"
//! plugins/.failed/NAME       why its listener last failed
//! ```
//!
//! Nothing is kept in memory, so a change holds at once in every process.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use reins_protocol::*;

use crate::manifest::{Manifest, name_of};
use crate::permissions::beyond;
use crate::sandbox;

const MANIFEST: &str = "plugin.toml";
const MODULE: &str = "plugin.wasm";
const APPROVED: &str = ".approved";
const ENABLED: &str = ".enabled";
const FAILED: &str = ".failed";
const MAX_MANIFEST: usize = 128 << 10;
const MAX_MODULE: usize = 8 << 20;
const MOST_PLUGINS: usize = 32;

#[derive(Clone)]
pub struct Registry {
    folder: PathBuf,
}

impl Registry {
    pub fn new(home: &Path) -> Self {
        Self { folder: home.join("plugins") }
    }

    pub fn list(&self) -> Vec<PluginInfo> {
        self.installed().iter().map(|name| self.info(name)).collect()
    }

    /// Those that are enabled, and ask for no more than was approved.
    pub fn all_active(&self) -> Vec<Manifest> {
        names_in(&self.folder.join(ENABLED)).iter().filter_map(|name| self.active(name).ok()).collect()
    }

    /// The error says why it is off.
    pub fn active(&self, name: &str) -> Result<Manifest> {
        let name = self.existing(name)?;
        let manifest = self.approved_manifest(&name)?;
        if !self.mark(ENABLED, &name).exists() {
            return Err(ReinsError::new(ErrorCode::Plugin, format!("The plugin {name} is disabled"))
                .hint(format!("`reins plugin enable {name}` switches it on.")));
        }
        Ok(manifest)
    }

    pub(crate) fn module(&self, name: &str) -> Result<Vec<u8>> {
        read_file(&self.folder.join(name).join(MODULE), MAX_MODULE)
    }

    /// A listener has nobody to tell.
    pub(crate) fn note_failure(&self, name: &str, why: &str) {
        let _ = save(&self.mark(FAILED, name), why.as_bytes());
    }

    /// Gives the plugin as it now is, unless it was removed.
    pub fn change(&self, action: PluginAction) -> Result<Option<PluginInfo>> {
        let _lock = self.lock().map_err(unsaved)?;
        let name = match action {
            PluginAction::Add { path, replace } => self.add(Path::new(&path), replace)?,
            PluginAction::Approve { name, permissions } => {
                let name = self.existing(&name)?;
                if self.manifest(&name)?.permissions != permissions {
                    return Err(ReinsError::new(ErrorCode::Plugin, format!("What {name} asks for has changed"))
                        .hint("Look at its permissions again."));
                }
                self.approve(&name, &permissions)?;
                self.enable(name)?
            }
            PluginAction::Enable { name } => self.enable(self.existing(&name)?)?,
            PluginAction::Disable { name } => {
                let name = self.existing(&name)?;
                self.disable(&name).map_err(unsaved)?;
                name
            }
            PluginAction::Remove { name } => {
                let name = self.existing(&name)?;
                self.forget(&name).and_then(|()| fs::remove_dir_all(self.folder.join(&name))).map_err(unsaved)?;
                return Ok(None);
            }
        };
        Ok(Some(self.info(&name)))
    }

    fn add(&self, path: &Path, replace: bool) -> Result<String> {
        let is_part = path.is_file() && path.file_name().is_some_and(|name| name == MANIFEST || name == MODULE);
        let source = path.parent().filter(|_| is_part).unwrap_or(path);
        let text = read_file(&source.join(MANIFEST), MAX_MANIFEST)?;
        let manifest = parse(&source.join(MANIFEST), &text)?;
        let module = read_file(&source.join(MODULE), MAX_MODULE)?;
        sandbox::check(&module).map_err(|why| unusable(&source.join(MODULE), &why))?;

        let name = manifest.name;
        let place = self.folder.join(&name);
        let is_update = place.exists();
        if is_update && !replace {
            return Err(ReinsError::new(ErrorCode::Exists, format!("There is already a plugin called {name}"))
                .hint("To update it, add it with --replace."));
        }
        if !is_update && self.installed().len() >= MOST_PLUGINS {
            return Err(ReinsError::invalid(format!("There can be at most {MOST_PLUGINS} plugins")).hint("Remove one."));
        }
        let install = || {
            // Both files change together, so new code never runs on the strength of the old manifest.
            let staging = tempfile::tempdir_in(&self.folder)?;
            let (new, old) = (staging.path().join("new"), staging.path().join("old"));
            fs::create_dir(&new)?;
            fs::write(new.join(MANIFEST), &text)?;
            fs::write(new.join(MODULE), &module)?;
            if is_update { reins_disk::rename(&place, &old) } else { self.forget(&name) }?;
            reins_disk::rename(&new, &place).inspect_err(|_| drop(reins_disk::rename(&old, &place)))?;
            delete(&self.mark(FAILED, &name))
        };
        install().map_err(unsaved)?;
        // What an update has given up must be approved anew if a later one wants it back.
        if self.approved_manifest(&name).is_ok() {
            self.approve(&name, &manifest.permissions)?;
        }
        Ok(name)
    }

    fn approve(&self, name: &str, permissions: &PluginPermissions) -> Result<()> {
        let json = serde_json::to_vec_pretty(permissions).map_err(ReinsError::internal)?;
        save(&self.mark(APPROVED, name), &json).map_err(unsaved)
    }

    fn enable(&self, name: String) -> Result<String> {
        self.approved_manifest(&name)?;
        save(&self.mark(ENABLED, &name), b"").and_then(|()| delete(&self.mark(FAILED, &name))).map_err(unsaved)?;
        Ok(name)
    }

    fn disable(&self, name: &str) -> io::Result<()> {
        delete(&self.mark(ENABLED, name))?;
        // It fails while others are enabled.
        let _ = fs::remove_dir(self.folder.join(ENABLED));
        Ok(())
    }

    fn forget(&self, name: &str) -> io::Result<()> {
        self.disable(name)?;
        delete(&self.mark(APPROVED, name))?;
        delete(&self.mark(FAILED, name))
    }

    fn info(&self, name: &str) -> PluginInfo {
        let folder = self.folder.join(name);
        let bare = PluginInfo {
            name: name.to_owned(),
            version: String::new(),
            description: String::new(),
            folder: folder.to_string_lossy().into_owned(),
            state: PluginState::Broken,
            permissions: PluginPermissions::default(),
            added: None,
            tools: Vec::new(),
            commands: Vec::new(),
            problem: None,
        };
        let manifest = match self.manifest(name) {
            Ok(manifest) => manifest,
            Err(error) => return PluginInfo { problem: Some(error.message), ..bare },
        };
        let added = self.approval(name).map(|approved| beyond(&manifest.permissions, &approved));
        let state = match added {
            Some(None) if self.mark(ENABLED, name).exists() => PluginState::Enabled,
            Some(None) => PluginState::Disabled,
            _ => PluginState::NeedsApproval,
        };
        let tools = manifest
            .tools
            .iter()
            .map(|tool| PluginTool { name: manifest.offered_as(tool), description: tool.description.clone() })
            .collect();
        let commands = manifest.commands.into_iter().map(|command| SlashCommand {
            name: format!("{name}:{}", command.name),
            description: command.description,
            argument_hint: command.usage,
        });
        PluginInfo {
            version: manifest.version,
            description: manifest.description,
            state,
            permissions: manifest.permissions,
            added: added.flatten(),
            tools,
            commands: commands.collect(),
            problem: fs::read_to_string(self.mark(FAILED, name)).ok(),
            ..bare
        }
    }

    fn installed(&self) -> Vec<String> {
        names_in(&self.folder).into_iter().filter(|name| self.folder.join(name).is_dir()).collect()
    }

    /// The name as it is kept, if there is such a plugin.
    fn existing(&self, name: &str) -> Result<String> {
        name_of(name, '-').ok().filter(|name| self.folder.join(name).is_dir()).ok_or_else(|| {
            ReinsError::new(ErrorCode::NotFound, format!("There is no plugin {name:.60}"))
                .hint("`reins plugin list` names them.")
        })
    }

    fn manifest(&self, name: &str) -> Result<Manifest> {
        let path = self.folder.join(name).join(MANIFEST);
        let manifest = parse(&path, &read_file(&path, MAX_MANIFEST)?)?;
        if manifest.name != name {
            return Err(unusable(&path, "its `name` is not that of its folder"));
        }
        if !path.with_file_name(MODULE).is_file() {
            return Err(unusable(&path, "there is no plugin.wasm beside it"));
        }
        Ok(manifest)
    }

    fn approved_manifest(&self, name: &str) -> Result<Manifest> {
        let manifest = self.manifest(name)?;
        if self.approval(name).is_none_or(|approved| beyond(&manifest.permissions, &approved).is_some()) {
            return Err(ReinsError::new(ErrorCode::Plugin, format!("The plugin {name} is off until it is approved"))
                .hint(format!("The user can do that under Automation, or with `reins plugin approve {name}`.")));
        }
        Ok(manifest)
    }

    /// One that cannot be read approves nothing.
    fn approval(&self, name: &str) -> Option<PluginPermissions> {
        serde_json::from_slice(&fs::read(self.mark(APPROVED, name)).ok()?).ok()
    }

    fn mark(&self, kind: &str, name: &str) -> PathBuf {
        self.folder.join(kind).join(name)
    }

    fn lock(&self) -> io::Result<File> {
        fs::create_dir_all(&self.folder)?;
        let file = File::options().create(true).write(true).truncate(false).open(self.folder.join(".lock"))?;
        file.lock()?;
        Ok(file)
    }
}

/// Sorted, and only those that a plugin could have.
fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| name_of(name, '-').is_ok_and(|tidy| tidy == *name));
    names.sort();
    names
}

fn parse(path: &Path, bytes: &[u8]) -> Result<Manifest> {
    Manifest::parse(bytes).map_err(|why| unusable(path, &why))
}

fn read_file(path: &Path, most: usize) -> Result<Vec<u8>> {
    read_at_most(path, most).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => {
            ReinsError::new(ErrorCode::NotFound, format!("There is no {}", path.display()))
                .hint("A plugin is a folder with plugin.toml and plugin.wasm.")
        }
        _ => unusable(path, &error.to_string()),
    })
}

/// Only of a regular file, since opening a pipe can wait for ever.
pub(crate) fn read_at_most(path: &Path, most: usize) -> io::Result<Vec<u8>> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(most as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > most {
        return Err(io::Error::other(format!("it is over {} KB", most >> 10)));
    }
    Ok(bytes)
}

/// In one step, and with the mode that the file had. A hard link to the old file is left as it was.
pub(crate) fn save(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let create = |path: &Path| File::create_new(path);
    let mut file = tempfile::Builder::new().make_in(folder, create)?;
    if let Ok(old) = fs::metadata(path) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    reins_disk::replace(file, path)
}

fn delete(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

fn unusable(path: &Path, why: &str) -> ReinsError {
    ReinsError::invalid(format!("{} cannot be used: {why}", path.display())).hint("Correct it, and try again.")
}

fn unsaved(error: io::Error) -> ReinsError {
    ReinsError::io("change the plugins", &error)
}
