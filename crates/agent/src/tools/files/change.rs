//! A change to one file: worked out before the approval, and checked again before it is made.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use reins_harness::diff;
use reins_protocol::{ToolAction, ToolCall};

use super::endings::with_line_feeds;
use super::{Files, Fingerprint};
use crate::tools::call::{blocking, prepared, shown};
use crate::tools::disk::{MAX_FILE_BYTES, cannot, load};
use crate::tools::{Need, Outcome, Prepared};

pub const BOM: char = '\u{feff}';
/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// A file that the model knows as it is now, or a place where there is none.
pub struct Original {
    files: Arc<Files>,
    path: PathBuf,
    real: PathBuf,
    pub label: String,
    content: Option<String>,
}

impl Original {
    /// Nothing is read from a file that the model has not read, since no permission has been given yet.
    pub(super) fn open(files: &Arc<Files>, written: &str) -> Result<Self, String> {
        let path = files.project.resolve(written)?;
        let label = files.project.label(&path);
        if written.ends_with(std::path::is_separator) {
            return Err(format!("{written} names a folder. Give the path of a file."));
        }
        let failed = |error| cannot("change", &label, &error);
        let real = real_path(&path, MAX_LINKS).map_err(failed)?;
        let content = match real.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(failed(error)),
            Ok(metadata) if !metadata.is_file() => return Err(format!("{label} is not an ordinary file.")),
            Ok(metadata) if metadata.permissions().readonly() => return Err(format!("{label} is marked read-only.")),
            Ok(_) => {
                let seen = files.last_seen(&real).ok_or_else(|| format!("Read {label} before you change it."))?;
                let bytes = load(&real, MAX_FILE_BYTES).map_err(failed)?;
                if Fingerprint::of(&bytes) != seen {
                    return Err(stale(&label));
                }
                let not_text = |_| format!("{label} is not UTF-8, so changing it here would damage it. Use a command.");
                Some(String::from_utf8(bytes).map_err(not_text)?)
            }
        };
        Ok(Self { files: Arc::clone(files), path, real, label, content })
    }

    /// Without its byte order mark.
    pub fn text(&self) -> Option<&str> {
        self.content.as_deref().map(|content| content.strip_prefix(BOM).unwrap_or(content))
    }

    /// The call that gives the file this text, and then tells the model `report`.
    pub fn change_to(self, mut text: String, tool: &str, report: String) -> Result<Prepared, String> {
        if text.len() as u64 > MAX_FILE_BYTES {
            return Err(format!("{} would be larger than the limit of {} MiB.", self.label, MAX_FILE_BYTES >> 20));
        }
        let change = match self.text() {
            Some(old) => diff::rewritten(&self.label, &with_line_feeds(old), &with_line_feeds(&text)),
            None => diff::added(&self.label, &with_line_feeds(&text)),
        };
        if self.content.as_ref().is_some_and(|content| content.starts_with(BOM)) && !text.starts_with(BOM) {
            text.insert(0, BOM);
        }
        let call = ToolCall { changes: vec![change], ..shown(ToolAction::Edit, tool, &self.label) };
        Ok(prepared(call, Need::Edit(self.path.clone()), move |_| {
            blocking(move |_| self.replace(text.as_bytes()).map(|()| Outcome::done(report)))
        }))
    }

    fn replace(self, bytes: &[u8]) -> Result<(), String> {
        let failed = |error: io::Error| format!("Cannot write {}: {error}.", self.label);
        // Making it again, with one file in it, would stand in the way of putting it back.
        if self.files.project.is_gone_around(&self.path) {
            return Err("The project's folder is gone, so nothing was written. Tell the user.".to_owned());
        }
        // The user may have taken long to answer, and may have edited the file or moved a link meanwhile.
        let current = match load(&self.real, MAX_FILE_BYTES) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            loaded => Some(loaded.map_err(failed)?),
        };
        let is_same_file = real_path(&self.path, MAX_LINKS).map_err(failed)? == self.real;
        if !is_same_file || current.as_deref() != self.content.as_deref().map(str::as_bytes) {
            return Err(stale(&self.label));
        }
        write_atomically(&self.real, bytes, current.is_some()).map_err(failed)?;
        self.files.remember(self.real, bytes);
        Ok(())
    }
}

fn stale(label: &str) -> String {
    format!("{label} has changed since you last saw it, so nothing was written. Read it again.")
}

/// Where `path` leads, even if that does not exist yet.
fn real_path(path: &Path, links_left: usize) -> io::Result<PathBuf> {
    let mut missing = Vec::new();
    for ancestor in path.ancestors() {
        let found = match (dunce::canonicalize(ancestor), ancestor.read_link()) {
            (Ok(real), _) => real,
            (Err(error), _) if error.kind() != ErrorKind::NotFound || links_left == 0 => return Err(error),
            (_, Ok(target)) => real_path(&ancestor.parent().unwrap_or(ancestor).join(target), links_left - 1)?,
            (Err(_), Err(_)) => {
                let climbs = || io::Error::other("its path has `..` after a folder that does not exist");
                missing.push(ancestor.file_name().ok_or_else(climbs)?);
                continue;
            }
        };
        return Ok(missing.iter().rev().fold(found, |path, name| path.join(name)));
    }
    Err(ErrorKind::NotFound.into())
}

fn write_atomically(real: &Path, bytes: &[u8], exists: bool) -> io::Result<()> {
    let folder = real.parent().ok_or(ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    // A new file gets what the umask leaves. A replacement stays private until it has the old one's mode.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if exists { 0o600 } else { 0o666 }));
    let mut file = builder.prefix(".reins-").tempfile_in(folder)?;
    file.write_all(bytes)?;
    if exists {
        inherit(file.as_file(), &real.metadata()?)?;
        file.as_file().sync_all()?;
        reins_disk::replace(file, real)?;
    } else {
        file.persist_noclobber(real)?;
    }
    Ok(())
}

fn inherit(file: &File, old: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, but a member of its group may keep that.
        let _ = fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
    }
    file.set_permissions(old.permissions())
}
