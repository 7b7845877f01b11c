//! The host calls on files. Every method does file work.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use reins_harness::trust::can_name_commands;
use reins_protocol::{Access, PluginPermissions, Session};
use serde_json::{Value, json};

use crate::host::{Answer, Failure};
use crate::permissions::PROJECT;
use crate::registry::{read_at_most, save};

const MAX_FILE: usize = 1 << 20;
const MOST_ENTRIES: usize = 5000;
/// The one part of Reins's home where a session's project can be.
const WORKTREES: &str = "worktrees";
/// Their files show the memory and environment of processes.
const SYSTEM: [&str; 3] = ["/proc", "/sys", "/dev"];

/// Where one call takes place. Reins's home and the project are real paths.
#[derive(Clone)]
pub struct Places {
    pub reins_home: PathBuf,
    pub user_home: Option<PathBuf>,
    pub project: Option<PathBuf>,
}

pub struct Folders {
    pub places: Places,
    pub permissions: PluginPermissions,
    /// For a listener, the session that it hears. Nobody is asked, so in its project only what passes unasked is written.
    pub heard: Option<Session>,
}

impl Folders {
    pub fn read(&self, path: &str) -> Answer {
        let bytes = read_at_most(&self.readable(path)?, MAX_FILE).map_err(|error| failed("read", path, &error))?;
        Ok(json!({ "text": encoding_rs::UTF_8.decode(&bytes).0 }))
    }

    pub fn list(&self, path: &str) -> Answer {
        let entries = fs::read_dir(self.readable(path)?).map_err(|error| failed("list", path, &error))?;
        let entry = |entry: fs::DirEntry| {
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            (entry.file_name().to_string_lossy().into_owned(), is_folder)
        };
        let mut found: Vec<_> = entries.flatten().take(MOST_ENTRIES + 1).map(entry).collect();
        if found.len() > MOST_ENTRIES {
            return Err(Failure::Told(format!("{path} has more than {MOST_ENTRIES} entries")));
        }
        found.sort();
        let entries: Vec<Value> = found.iter().map(|(name, folder)| json!({"name": name, "folder": folder})).collect();
        Ok(json!({ "entries": entries }))
    }

    pub fn write(&self, path: &str, text: &str, append: bool) -> Answer {
        let real = self.within(path, self.permissions.write.iter()).ok_or_else(|| outside("write", path))?;
        // Git runs what its folder names, and project trust does not look there.
        if real.iter().any(|name| reins_disk::may_be_named(name, ".git")) {
            return Err(Failure::Stop(format!("it tried to write {path:.200}, which is git's")));
        }
        if self.heard.as_ref().is_some_and(|session| !passes_unasked(session, &real)) {
            return Err(Failure::Told("The session's access does not let a listener change the project".to_owned()));
        }
        let write = || {
            // Else the file that is to take its place would be made outside the folder.
            if real.is_dir() {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            let mut bytes = if append && real.exists() { read_at_most(&real, MAX_FILE)? } else { Vec::new() };
            bytes.extend(text.as_bytes());
            if bytes.len() > MAX_FILE {
                return Err(io::Error::other("it would be over 1 MB"));
            }
            save(&real, &bytes)
        };
        write().map(|()| json!({})).map_err(|error| failed("write", path, &error))
    }

    fn readable(&self, path: &str) -> Result<PathBuf, Failure> {
        let PluginPermissions { read, write, .. } = &self.permissions;
        self.within(path, read.iter().chain(write)).ok_or_else(|| outside("read", path))
    }

    /// Where `path` really is, if that is in one of the folders. It need not exist.
    fn within<'a>(&self, path: &str, folders: impl Iterator<Item = &'a String>) -> Option<PathBuf> {
        let Places { reins_home, user_home, project } = &self.places;
        let path = Path::new(path);
        if path.components().any(|part| part == Component::ParentDir) {
            return None;
        }
        let named = match path.strip_prefix("~") {
            Ok(rest) => user_home.as_ref()?.join(rest),
            Err(_) if path.is_absolute() => path.to_owned(),
            Err(_) => project.as_ref()?.join(path),
        };
        // By its spelling first, so that the disk is asked nothing about any other place.
        let roots: Vec<_> = folders.filter_map(|folder| self.root(folder)).collect();
        roots.iter().find(|(spelled, real)| named.starts_with(spelled) || named.starts_with(real))?;
        let real = real_path(&named)?;
        let is_worktree =
            |project: &Path| project.parent().is_some_and(|above| above.starts_with(reins_home.join(WORKTREES)));
        let is_in_worktree =
            project.as_deref().is_some_and(|project| is_worktree(project) && real.starts_with(project));
        let is_closed =
            real.starts_with(reins_home) && !is_in_worktree || SYSTEM.iter().any(|top| real.starts_with(top));
        (!is_closed && roots.iter().any(|(_, root)| real.starts_with(root))).then_some(real)
    }

    /// A folder of the manifest: as it is spelled, and where it really is.
    fn root(&self, folder: &str) -> Option<(PathBuf, PathBuf)> {
        let folder = Path::new(folder);
        if let Ok(rest) = folder.strip_prefix(PROJECT) {
            let project = self.places.project.as_ref()?;
            let spelled = project.join(rest);
            // Whoever wrote the repository chose its links, and the user approved only this place.
            return (real_path(&spelled)? == spelled).then(|| (spelled.clone(), spelled));
        }
        let spelled = match folder.strip_prefix("~") {
            Ok(rest) => self.places.user_home.as_ref()?.join(rest),
            Err(_) => folder.to_owned(),
        };
        let real = real_path(&spelled)?;
        Some((spelled, real))
    }
}

fn passes_unasked(session: &Session, real: &Path) -> bool {
    let (in_folder, in_checkout) = (real.strip_prefix(&session.cwd).ok(), real.starts_with(session.project()));
    match session.config.access {
        _ if in_folder.is_none() && !in_checkout => true,
        _ if session.config.plan => false,
        Access::Full => true,
        Access::Edits => in_folder.is_some_and(|path| !path.iter().any(can_name_commands)),
        Access::Ask | Access::ReadOnly => false,
    }
}

/// With every link followed. There is none for a link that leads nowhere.
fn real_path(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    let mut real = reins_disk::real_path(existing).ok()?;
    real.extend(path.strip_prefix(existing).ok()?.iter().map(reins_disk::as_opened));
    Some(real)
}

fn outside(verb: &str, path: &str) -> Failure {
    Failure::Stop(format!("it tried to {verb} {path:.200}, which is outside the folders that it may {verb}"))
}

fn failed(verb: &str, path: &str, error: &io::Error) -> Failure {
    Failure::Told(format!("Could not {verb} {path:.200}: {error}"))
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    /// The user's home holds the project, Reins's home and a private file.
    fn folders(read: &[&str], write: &[&str]) -> (tempfile::TempDir, PathBuf, Folders) {
        let scratch = tempfile::tempdir().unwrap();
        let home = reins_disk::real_path(scratch.path()).unwrap();
        for file in ["my 项目/docs/a.txt", "my 项目2/b.txt", "reins/settings.toml", "private.txt"] {
            save(&home.join(file), b"text").unwrap();
        }
        let project = home.join("my 项目");
        for (link, to) in [("out", &*home), ("leak", &*home.join("private.txt")), ("dangling", &*home.join("new.txt"))]
        {
            symlink(to, project.join(link)).unwrap();
        }
        symlink("docs/a.txt", project.join("inner")).unwrap();
        let places = Places { reins_home: home.join("reins"), user_home: Some(home), project: Some(project.clone()) };
        let owned = |folders: &[&str]| folders.iter().map(|folder| folder.to_string()).collect();
        let permissions = PluginPermissions { read: owned(read), write: owned(write), ..Default::default() };
        (scratch, project, Folders { places, permissions, heard: None })
    }

    fn stops(answer: Answer) -> bool {
        matches!(answer, Err(Failure::Stop(_)))
    }

    #[test]
    fn no_spelling_and_no_link_leaves_a_folder() {
        let (scratch, project, folders) = folders(&[], &["project"]);
        for path in ["docs/a.txt", "./inner", "~/my 项目/docs/a.txt", project.join("docs/a.txt").to_str().unwrap()] {
            assert_eq!(folders.read(path).unwrap(), json!({"text": "text"}));
        }
        for path in
            ["../private.txt", "leak", "out/private.txt", "out/none", "dangling", "~/private.txt", "~/my 项目2/b.txt"]
        {
            assert!(
                stops(folders.read(path)) && stops(folders.list(path)) && stops(folders.write(path, "x", false)),
                "{path}"
            );
        }
        assert!(stops(folders.write(".GIT/hooks/pre-commit", "x", false)));
        assert!(matches!(folders.read("none.txt"), Err(Failure::Told(_))));

        fs::hard_link(scratch.path().join("private.txt"), project.join("hard")).unwrap();
        folders.write("hard", " more", true).unwrap();
        assert_eq!(fs::read_to_string(project.join("hard")).unwrap(), "text more");
        assert_eq!(fs::read_to_string(scratch.path().join("private.txt")).unwrap(), "text");
    }

    #[test]
    fn a_link_in_the_project_cannot_stand_for_an_approved_folder() {
        let (_scratch, _, folders) = folders(&["project/out", "project/docs"], &[]);
        assert!(stops(folders.read("out/private.txt")) && stops(folders.write("docs/a.txt", "x", false)));
        assert_eq!(folders.list("docs").unwrap(), json!({"entries": [{"name": "a.txt", "folder": false}]}));
    }

    #[test]
    fn reins_home_is_closed_but_for_the_sessions_worktree() {
        let (_scratch, _, mut folders) = folders(&["project"], &["~"]);
        assert!(folders.read("~/private.txt").is_ok());
        assert!(stops(folders.read("out/reins/settings.toml")) && stops(folders.write("~/reins/new", "x", false)));
        let worktree = folders.places.reins_home.join("worktrees/one");
        save(&worktree.join("a.txt"), b"").unwrap();
        folders.places.project = Some(folders.places.reins_home.clone());
        assert!(stops(folders.read("settings.toml")) && stops(folders.read("worktrees/one/a.txt")));
        folders.places.project = Some(worktree);
        assert!(folders.read("a.txt").is_ok() && stops(folders.read("~/reins/settings.toml")));
    }
}
