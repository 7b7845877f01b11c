//! Looking at a project's files, without following a link or waiting on a pipe.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

pub use platform::{Folder, open, stamp_at, stamp_of};

/// Since the Unix epoch.
pub type Nanoseconds = i64;

const SECOND: Nanoseconds = 1_000_000_000;
const KIND: u32 = 0o170_000;
const FILE: u32 = 0o100_000;
const LINK: u32 = 0o120_000;

/// What the file system says of a file. No write leaves all of it as it was, since nobody can set `changed`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    pub size: u64,
    pub modified: Nanoseconds,
    pub changed: Nanoseconds,
    pub inode: u64,
    /// With the bits for its kind, as on Unix.
    pub mode: u32,
}

impl Stamp {
    pub fn is_file(&self) -> bool {
        self.mode & KIND == FILE
    }

    pub fn is_link(&self) -> bool {
        self.mode & KIND == LINK
    }

    pub fn permissions(&self) -> u32 {
        self.mode & 0o7777
    }

    /// Whether any write after `moment` must get another stamp. File times move in ticks, of up to 2 s on FAT, and
    /// a second write in the tick of the first would not.
    pub fn was_settled_at(&self, moment: Nanoseconds) -> bool {
        let tick = if self.changed % SECOND == 0 { 2 * SECOND } else { 0 };
        self.changed.saturating_add(tick + SECOND / 20) < moment
    }
}

pub fn now() -> Nanoseconds {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_nanos() as Nanoseconds)
}

/// The start of a plain file, or nothing if there is none that can be read.
pub fn read_plain(path: &Path, limit: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    let read = open(path).and_then(|file| match stamp_of(&file)?.is_file() {
        true => file.take(limit).read_to_end(&mut bytes),
        false => Ok(0),
    });
    if read.is_ok() { bytes } else { Vec::new() }
}

/// The way back from `OsStr::as_encoded_bytes`.
pub fn os_str(bytes: &[u8]) -> Cow<'_, OsStr> {
    #[cfg(unix)]
    return Cow::Borrowed(std::os::unix::ffi::OsStrExt::from_bytes(bytes));
    #[cfg(not(unix))]
    return Cow::Owned(String::from_utf8_lossy(bytes).into_owned().into());
}

#[cfg(unix)]
mod platform {
    use std::os::fd::OwnedFd;

    use rustix::fs::{AtFlags, Mode, OFlags, Stat};

    use super::*;

    const CAREFULLY: OFlags = OFlags::NOFOLLOW.union(OFlags::NONBLOCK).union(OFlags::NOCTTY).union(OFlags::CLOEXEC);

    /// An open folder, which saves the system from walking the whole path for each name in it.
    pub struct Folder(OwnedFd);

    impl Folder {
        pub fn open(path: &Path) -> io::Result<(Self, Stamp)> {
            let folder = rustix::fs::open(path, CAREFULLY | OFlags::DIRECTORY, Mode::empty())?;
            let own = stamp(&rustix::fs::fstat(&folder)?);
            Ok((Self(folder), own))
        }

        pub fn stamp(&self, name: &[u8]) -> io::Result<Stamp> {
            Ok(stamp(&rustix::fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW)?))
        }
    }

    pub fn stamp_at(path: &Path) -> io::Result<Stamp> {
        Ok(stamp(&rustix::fs::lstat(path)?))
    }

    pub fn stamp_of(file: &File) -> io::Result<Stamp> {
        Ok(stamp(&rustix::fs::fstat(file)?))
    }

    pub fn open(path: &Path) -> io::Result<File> {
        Ok(rustix::fs::open(path, CAREFULLY, Mode::empty())?.into())
    }

    #[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
    fn stamp(stat: &Stat) -> Stamp {
        let time = |seconds: i64, rest: i64| seconds.saturating_mul(SECOND).saturating_add(rest);
        Stamp {
            size: stat.st_size as u64,
            modified: time(stat.st_mtime as i64, stat.st_mtime_nsec as i64),
            changed: time(stat.st_ctime as i64, stat.st_ctime_nsec as i64),
            inode: stat.st_ino as u64,
            mode: stat.st_mode as u32,
        }
    }
}

#[cfg(windows)]
mod platform {
    use std::os::windows::fs::OpenOptionsExt;
    use std::os::windows::io::AsRawHandle;
    use std::path::PathBuf;

    use reins_disk::verbatim;
    use windows_sys::Win32::Storage::FileSystem::{
        FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT, FILE_READ_ATTRIBUTES, FileBasicInfo,
        GetFileInformationByHandleEx,
    };

    use super::*;

    const FOLDER: u32 = 0o040_000;
    /// In Windows's units of 100 ns since 1601.
    const UNIX_EPOCH_TICKS: i64 = 116_444_736_000_000_000;

    pub struct Folder(PathBuf);

    impl Folder {
        pub fn open(path: &Path) -> io::Result<(Self, Stamp)> {
            match stamp_at(path)? {
                own if own.mode & KIND == FOLDER => Ok((Self(path.to_owned()), own)),
                _ => Err(io::ErrorKind::NotADirectory.into()),
            }
        }

        pub fn stamp(&self, name: &[u8]) -> io::Result<Stamp> {
            stamp_at(&self.0.join(os_str(name)))
        }
    }

    pub fn stamp_at(path: &Path) -> io::Result<Stamp> {
        let flags = FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT;
        stamp_of(&File::options().access_mode(FILE_READ_ATTRIBUTES).custom_flags(flags).open(verbatim(path))?)
    }

    #[allow(unsafe_code, reason = "stable Rust does not give a file's change time")]
    pub fn stamp_of(file: &File) -> io::Result<Stamp> {
        let (facts, mut times) = (file.metadata()?, FILE_BASIC_INFO::default());
        let size = size_of::<FILE_BASIC_INFO>() as u32;
        // SAFETY: the handle is open, and the buffer is of the type and size that this class asks for.
        if unsafe { GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, (&raw mut times).cast(), size) }
            == 0
        {
            return Err(io::Error::last_os_error());
        }
        let time = |ticks: i64| ticks.saturating_sub(UNIX_EPOCH_TICKS).saturating_mul(100);
        let mode = match facts.file_type() {
            kind if kind.is_symlink() => LINK | 0o777,
            kind if kind.is_dir() => FOLDER | 0o755,
            _ if facts.permissions().readonly() => FILE | 0o444,
            _ => FILE | 0o644,
        };
        // FAT has no change time.
        let changed = if times.ChangeTime == 0 { times.LastWriteTime } else { times.ChangeTime };
        let (modified, inode) = (time(times.LastWriteTime), times.CreationTime as u64);
        Ok(Stamp { size: facts.len(), modified, changed: time(changed), inode, mode })
    }

    pub fn open(path: &Path) -> io::Result<File> {
        if stamp_at(path)?.is_file() { File::open(verbatim(path)) } else { Err(io::ErrorKind::InvalidInput.into()) }
    }
}
