//! A file as the viewer shows it.

use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{ImageFormat, ImageReader};
use reins_protocol::{ErrorCode, FileContent, FileView, ReinsError, Result};

const MAX_TEXT_BYTES: usize = 4 << 20;
const MAX_IMAGE_BYTES: u64 = 25 << 20;
const MAX_PIXELS: u64 = 100_000_000;
/// Git looks this far for a zero byte, too.
const SNIFFED_BYTES: usize = 8000;

/// Reads `path`, which is absolute or starts from `root`; `root` has no links in it.
///
/// A model may have written the path, or made a link. So a file that really lies outside the project is read only
/// with `outside`, once the user has seen where it is.
pub fn read(root: &Path, path: &Path, outside: bool) -> Result<FileView> {
    let path = root.join(path);
    let view = |path: &Path, bytes, content| FileView { path: path.to_string_lossy().into_owned(), bytes, content };
    if !outside && reins_disk::is_elsewhere(&path, root) {
        return Ok(view(&path, 0, FileContent::Outside));
    }
    let failed = |error: io::Error| match error.kind() {
        ErrorKind::NotFound => ReinsError::new(ErrorCode::NotFound, format!("There is no file {}", path.display()))
            .hint("It may have been moved or deleted."),
        _ => ReinsError::io(format_args!("read {}", path.display()), &error),
    };
    let real = reins_disk::real_path(&path).map_err(failed)?;
    let file = real.metadata().map_err(failed)?;
    let content = match () {
        () if !outside && !real.starts_with(root) => FileContent::Outside,
        () if file.is_dir() => FileContent::Folder,
        () if !file.is_file() => FileContent::Special,
        () if file.len() > MAX_IMAGE_BYTES => FileContent::TooLarge,
        () => classify(&bytes_of(&real).map_err(failed)?),
    };
    Ok(view(&real, file.len(), content))
}

/// The file may have grown, or become a pipe, since it was looked at.
pub(crate) fn bytes_of(path: &Path) -> io::Result<Vec<u8>> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    let mut bytes = Vec::new();
    options.read(true).open(path)?.take(MAX_IMAGE_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn classify(bytes: &[u8]) -> FileContent {
    if let Some(image) = as_image(bytes) {
        return image;
    }
    let from_utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => from_utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => from_utf16(rest, u16::from_be_bytes),
        _ if bytes[..bytes.len().min(SNIFFED_BYTES)].contains(&0) => return FileContent::Binary,
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    };
    if text.len() > MAX_TEXT_BYTES { FileContent::TooLarge } else { FileContent::Text { text } }
}

/// By its bytes and not its name. Only the header is decoded: a small file can unpack to gigabytes.
pub(crate) fn as_image(bytes: &[u8]) -> Option<FileContent> {
    let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled)?;
    let (width, height) = ImageReader::with_format(Cursor::new(bytes), format).into_dimensions().ok()?;
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Some(FileContent::TooLarge);
    }
    Some(FileContent::Image { media_type: format.to_mime_type().to_owned(), base64: BASE64_STANDARD.encode(bytes) })
}
