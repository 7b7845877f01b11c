//! A text file that a person may be editing too.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use reins_protocol::{ErrorCode, ReinsError, Result};

pub const MAX_FILE_BYTES: usize = 1 << 20;

pub struct TextFile {
    pub path: PathBuf,
    /// Without its byte-order mark. A missing file has none.
    pub text: String,
    /// As it was read.
    bytes: Option<Vec<u8>>,
}

impl TextFile {
    /// The error says what is wrong with the file.
    pub fn read(path: &Path) -> Result<Self, String> {
        let bytes = match fs::metadata(path) {
            // A link to nothing is the user's too, and may lead to a disk that is not mounted.
            Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => None,
            Ok(found) if !found.is_file() => return Err("it is not a file".to_owned()),
            Ok(found) if found.len() > MAX_FILE_BYTES as u64 => return Err("it is over 1 MB".to_owned()),
            _ => Some(fs::read(path).map_err(|error| format!("it cannot be read: {error}"))?),
        };
        let (text, _, is_malformed) = UTF_8.decode(bytes.as_deref().unwrap_or_default());
        if is_malformed || text.contains('\0') {
            return Err("it is not UTF-8 text".to_owned());
        }
        let text = text.into_owned();
        Ok(Self { path: path.to_owned(), text, bytes })
    }

    /// Lines that end in `\n`, with the line ending that the file has.
    pub fn styled(&self, lines: &str) -> String {
        match self.text.find(['\r', '\n']).map(|at| &self.text[at..]) {
            Some(rest) if rest.starts_with("\r\n") => lines.replace('\n', "\r\n"),
            Some(rest) if rest.starts_with('\r') => lines.replace('\n', "\r"),
            _ => lines.to_owned(),
        }
    }

    /// Keeps its encoding, and refuses if it has changed since it was read. An editor takes none of our locks.
    pub fn write(&self, text: &str) -> Result<()> {
        let encoding = self.bytes.as_deref().and_then(Encoding::for_bom).map(|(encoding, _)| encoding);
        let marked = if encoding.is_some() { format!("\u{FEFF}{text}") } else { text.to_owned() };
        let bytes: Vec<u8> = match encoding {
            Some(encoding) if encoding == UTF_16LE => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(encoding) if encoding == UTF_16BE => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => marked.into_bytes(),
        };
        let path = self.path.display();
        if bytes.len() > MAX_FILE_BYTES {
            return Err(ReinsError::invalid(format!("{path} would be over 1 MB")).hint("Remove some of it first."));
        }
        match replace(&self.path, &bytes, || fs::read(&self.path).ok() == self.bytes) {
            Ok(true) => Ok(()),
            Ok(false) => Err(ReinsError::new(ErrorCode::StorageBusy, format!("{path} was saved by another program"))
                .hint("It was left as that saved it. Try again.")),
            Err(error) => Err(ReinsError::io(format_args!("write {path}"), &error)),
        }
    }
}

/// Readers see the old bytes or the new. A link stays a link, and the file keeps its permissions.
pub fn replace(path: &Path, bytes: &[u8], is_still_wanted: impl FnOnce() -> bool) -> io::Result<bool> {
    let path = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(&path);
    let permissions = fs::metadata(&path).ok().map(|found| found.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    fs::create_dir_all(folder)?;
    let mut staged = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(permissions) = permissions {
        staged.as_file().set_permissions(permissions)?;
    }
    staged.write_all(bytes)?;
    staged.as_file().sync_data()?;
    if !is_still_wanted() {
        return Ok(false);
    }
    reins_disk::replace(staged, &path)?;
    Ok(true)
}
