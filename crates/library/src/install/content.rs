//! What is at a path, exactly, and the text in it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

const MAX_BYTES: u64 = 4 << 20;
const MAX_LINKS: usize = 40;

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Absent,
    /// With no mode, it gets the usual one.
    File {
        bytes: Vec<u8>,
        mode: Option<u32>,
    },
    Link(PathBuf),
}

impl Content {
    /// A link is not followed.
    pub fn read(path: &Path) -> io::Result<Self> {
        let found = match path.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::Absent),
            found => found?,
        };
        if found.is_symlink() {
            return fs::read_link(path).map(Self::Link);
        }
        // Opening a pipe would wait for a writer.
        if !found.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut bytes = Vec::new();
        if File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
            return Err(io::Error::other(format!("it is larger than {} MB", MAX_BYTES >> 20)));
        }
        Ok(Self::File { bytes, mode: mode_of(&found) })
    }

    pub fn read_through_links(path: &Path) -> io::Result<Self> {
        Self::read(&follow(path)?)
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::File { bytes, .. } => bytes,
            _ => &[],
        }
    }

    pub fn mode(&self) -> Option<u32> {
        match self {
            Self::File { mode, .. } => *mode,
            _ => None,
        }
    }

    /// Leaves the mode out.
    pub fn digest(&self) -> String {
        match self {
            Self::Absent => String::new(),
            Self::File { bytes, .. } => blake3::hash(bytes).to_string(),
            Self::Link(target) => format!("link {}", target.display()),
        }
    }
}

#[cfg(unix)]
fn mode_of(found: &fs::Metadata) -> Option<u32> {
    Some(std::os::unix::fs::MetadataExt::mode(found) & 0o7777)
}

#[cfg(not(unix))]
fn mode_of(_: &fs::Metadata) -> Option<u32> {
    None
}

#[cfg(unix)]
pub fn has_other_names(found: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(found) > 1
}

#[cfg(not(unix))]
pub fn has_other_names(_: &fs::Metadata) -> bool {
    false
}

/// The path with no link in it, as far as it exists.
pub fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| in_real_folder(path))
}

/// [`real`], but for a link at its very end.
pub fn in_real_folder(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => real(folder).join(name),
        _ => path.to_owned(),
    }
}

/// Where a path leads, even if nothing is there yet.
pub fn follow(path: &Path) -> io::Result<PathBuf> {
    let mut path = in_real_folder(path);
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(real(&path)) };
        path.pop();
        path = in_real_folder(&path.join(target));
    }
    Err(io::Error::other("its links go round in a circle"))
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Encoding {
    /// UTF-8, or an older encoding whose bytes are passed through.
    #[default]
    Plain,
    Utf8WithMark,
    Utf16Little,
    Utf16Big,
}

impl Encoding {
    /// The text with no byte order mark, and in UTF-8 if it was UTF-16. None if it is not text.
    pub fn decode(bytes: &[u8]) -> Option<(Self, Vec<u8>)> {
        let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
            let (pairs, odd) = rest.as_chunks::<2>();
            let text = String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>()).ok()?;
            odd.is_empty().then(|| text.into_bytes())
        };
        let (encoding, text) = match bytes {
            [0xef, 0xbb, 0xbf, rest @ ..] => (Self::Utf8WithMark, rest.to_vec()),
            [0xff, 0xfe, rest @ ..] => (Self::Utf16Little, wide(rest, u16::from_le_bytes)?),
            [0xfe, 0xff, rest @ ..] => (Self::Utf16Big, wide(rest, u16::from_be_bytes)?),
            _ => (Self::Plain, bytes.to_vec()),
        };
        (!text.contains(&0)).then_some((encoding, text))
    }

    pub fn encode(self, text: &[u8]) -> Vec<u8> {
        let wide = |bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
            [0xfeff].into_iter().chain(String::from_utf8_lossy(text).encode_utf16()).flat_map(bytes).collect()
        };
        match self {
            Self::Plain => text.to_vec(),
            Self::Utf8WithMark => ["\u{feff}".as_bytes(), text].concat(),
            Self::Utf16Little => wide(u16::to_le_bytes),
            Self::Utf16Big => wide(u16::to_be_bytes),
        }
    }

    pub fn is_utf8(self, text: &[u8]) -> bool {
        matches!(self, Self::Plain | Self::Utf8WithMark) && std::str::from_utf8(text).is_ok()
    }
}
