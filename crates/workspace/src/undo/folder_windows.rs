//! What `folder_unix.rs` does, by paths. Each folder on the way is checked not to be a link or junction, and is then
//! held open in a way that keeps it from being renamed or removed.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::os::windows::fs::{FileTypeExt, OpenOptionsExt, symlink_dir, symlink_file};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::snapshots::{ContentId, Node};

/// `FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT`: it may be a folder, and a link is not followed.
const OPEN_ITSELF: u32 = 0x0200_0000 | 0x0020_0000;
/// `FILE_SHARE_READ | FILE_SHARE_WRITE`, without `FILE_SHARE_DELETE`.
const STAY_IN_PLACE: u32 = 0x1 | 0x2;
const OWNER_WRITES: u32 = 0o200;

#[derive(Clone)]
pub(super) struct Folder {
    path: PathBuf,
    held: Vec<Rc<File>>,
}

impl Folder {
    pub fn open(root: &Path) -> io::Result<Self> {
        Ok(Self { path: reins_disk::verbatim(root).into_owned(), held: Vec::new() })
    }

    pub fn duplicate(&self) -> io::Result<Self> {
        Ok(self.clone())
    }

    pub fn child(&self, name: &OsStr) -> io::Result<Option<Self>> {
        let path = self.path.join(name);
        let file = match File::options().read(true).share_mode(STAY_IN_PLACE).custom_flags(OPEN_ITSELF).open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => opened?,
        };
        let is_real_folder = file.metadata()?.is_dir();
        Ok(is_real_folder.then(|| Self { path, held: self.held.iter().cloned().chain([Rc::new(file)]).collect() }))
    }

    pub fn holds(&self, name: &OsStr, node: &Node) -> io::Result<bool> {
        let Some(found) = self.stat(name)? else { return Ok(*node == Node::Absent) };
        Ok(match node {
            Node::Link { target } => found.is_symlink() && fs::read_link(self.path.join(name))? == *target,
            Node::Folder { .. } => found.is_dir(),
            Node::File { content, size, .. } if found.is_file() && found.len() == *size => {
                let mut bytes = Vec::new();
                File::open(self.path.join(name))?.take(size + 1).read_to_end(&mut bytes)?;
                ContentId::of(&bytes) == *content
            }
            _ => false,
        })
    }

    pub fn make_file(&self, name: &OsStr) -> io::Result<File> {
        File::create_new(self.path.join(name))
    }

    pub fn finish_file(&self, file: &File, _replaces: &OsStr, mode: u32) -> io::Result<()> {
        let mut permissions = file.metadata()?.permissions();
        permissions.set_readonly(mode & OWNER_WRITES == 0);
        file.set_permissions(permissions)
    }

    pub fn make_link(&self, name: &OsStr, target: &Path) -> io::Result<()> {
        let link = self.path.join(name);
        if self.path.join(target).is_dir() { symlink_dir(target, link) } else { symlink_file(target, link) }
    }

    pub fn make_folder(&self, name: &OsStr) -> io::Result<()> {
        fs::create_dir(self.path.join(name))
    }

    pub fn set_folder_mode(&self, _name: &OsStr, _mode: u32) -> io::Result<()> {
        Ok(())
    }

    pub fn remove_file(&self, name: &OsStr) -> io::Result<()> {
        let is_link_to_folder = self.stat(name)?.is_some_and(|found| found.file_type().is_symlink_dir());
        if is_link_to_folder { fs::remove_dir(self.path.join(name)) } else { self.displace(name, fs::remove_file) }
    }

    pub fn remove_folder(&self, name: &OsStr) -> io::Result<()> {
        // The call would remove a junction too.
        if !self.stat(name)?.is_some_and(|found| found.is_dir()) {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        fs::remove_dir(self.path.join(name))
    }

    pub fn rename_over(&self, from: &OsStr, to: &OsStr) -> io::Result<()> {
        self.displace(to, |to| fs::rename(self.path.join(from), to))
    }

    pub fn rename_if_free(&self, from: &OsStr, to: &OsStr) -> io::Result<()> {
        if self.stat(to)?.is_some() { Err(io::ErrorKind::AlreadyExists.into()) } else { self.rename_over(from, to) }
    }

    pub fn exchange(&self, _one: &OsStr, _other: &OsStr) -> io::Result<bool> {
        Ok(false)
    }

    pub fn flush(&self) {}

    /// Unlike Unix, Windows lets nothing take the place of a read-only file. If it fails, the file stays read-only.
    fn displace(&self, name: &OsStr, act: impl FnOnce(PathBuf) -> io::Result<()>) -> io::Result<()> {
        let path = self.path.join(name);
        let Some(found) = self.stat(name)?.filter(|found| found.is_file() && found.permissions().readonly()) else {
            return act(path);
        };
        let mut writable = found.permissions();
        #[allow(clippy::permissions_set_readonly_false, reason = "on Windows it is one attribute, and grants nothing")]
        writable.set_readonly(false);
        fs::set_permissions(&path, writable)?;
        act(path.clone()).inspect_err(|_| drop(fs::set_permissions(&path, found.permissions())))
    }

    fn stat(&self, name: &OsStr) -> io::Result<Option<Metadata>> {
        match fs::symlink_metadata(self.path.join(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            found => found.map(Some),
        }
    }
}
