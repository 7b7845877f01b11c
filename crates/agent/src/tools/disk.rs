//! Reading a file that may be anything, and walking a folder that may be huge. All of it blocks.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};
use ignore::WalkBuilder;
use reins_disk::has_endless_ignore_file;

pub const MAX_FILE_BYTES: u64 = 16 << 20;
/// Git looks this far for a zero byte, too.
const SNIFFED_BYTES: usize = 8000;

/// The bytes of an ordinary file. A pipe or device is never opened, since that alone can block or act.
pub fn load(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let too_large = |bytes: u64| {
        let message = format!("it has {bytes} bytes, and the limit is {} MiB; use a command such as head", limit >> 20);
        io::Error::new(ErrorKind::FileTooLarge, message)
    };
    let metadata = path.metadata()?;
    if metadata.is_dir() {
        return Err(io::Error::other("it is a folder; glob lists the files in it"));
    }
    if !metadata.is_file() {
        return Err(io::Error::other("it is a pipe, socket or device, not an ordinary file"));
    }
    if metadata.len() > limit {
        return Err(too_large(metadata.len()));
    }
    // It may have grown, or become a pipe, since it was looked at.
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    options.read(true).open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large(bytes.len() as u64)) } else { Ok(bytes) }
}

pub fn cannot(verb: &str, label: &str, error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::NotFound => format!("{label} does not exist. Look for it with glob."),
        _ => format!("Cannot {verb} {label}: {error}."),
    }
}

pub fn is_binary(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_none() && bytes[..bytes.len().min(SNIFFED_BYTES)].contains(&0)
}

/// UTF-8, or what a byte order mark says, without that mark. `None` for a binary file.
pub fn text_of(bytes: &[u8]) -> Option<Cow<'_, str>> {
    (!is_binary(bytes)).then(|| UTF_8.decode(bytes).0)
}

/// The ordinary files in `scope`, or that file itself, in order of name. Ignore files are heeded and links are not
/// followed. Whatever else is met gives `None`, so that a caller can stop in a tree of empty folders too.
pub fn walk(scope: &Path) -> io::Result<Box<dyn Iterator<Item = Option<PathBuf>>>> {
    if !scope.metadata()?.is_dir() {
        return Ok(Box::new(std::iter::once(Some(scope.to_owned()))));
    }
    // In a repository, a `.gitignore` above its top must not count. Outside one, they all do.
    let in_repository = scope.ancestors().any(|folder| folder.join(".git").exists());
    let mut walk = WalkBuilder::new(scope);
    walk.standard_filters(!scope.ancestors().any(has_endless_ignore_file));
    walk.hidden(false).require_git(in_repository).sort_by_file_name(|one, other| one.cmp(other));
    walk.filter_entry(|entry| {
        let is_endless = entry.file_type().is_some_and(|kind| kind.is_dir()) && has_endless_ignore_file(entry.path());
        !is_endless && !matches!(entry.file_name().to_str(), Some(".git" | ".hg" | ".jj" | ".svn"))
    });
    Ok(Box::new(walk.build().map(|entry| {
        let entry = entry.ok()?;
        entry.file_type()?.is_file().then(|| entry.into_path())
    })))
}
