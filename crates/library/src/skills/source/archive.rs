//! A package that is a zip.

use std::fmt::Display;
use std::io::{Cursor, Read};

use reins_protocol::{ReinsError, Result};
use zip::ZipArchive;

use super::{Node, Tally, Tree, inner_path, shown};

pub fn read(zip: &[u8]) -> Result<Tree> {
    let mut archive = ZipArchive::new(Cursor::new(zip)).map_err(damaged)?;
    if archive.has_duplicate_names() {
        return Err(damaged("it holds two files of one name"));
    }
    let (mut tally, mut paths) = (Tally::default(), Vec::new());
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(damaged)?;
        tally.add(entry.size())?;
        paths.push(match str::from_utf8(entry.name_raw()) {
            // Several programs write UTF-8 and do not say so.
            Ok(name) => inner_path(name)?,
            Err(_) => inner_path(&entry.name().map_err(damaged)?)?,
        });
    }

    let (mut tree, mut knows_modes) = (Tree::default(), false);
    for (index, path) in paths.into_iter().enumerate() {
        let entry = archive.by_index(index).map_err(damaged)?;
        let (size, is_link) = (entry.size(), entry.is_symlink());
        let executable = entry.unix_mode().is_some_and(|mode| mode & 0o100 != 0);
        if entry.is_dir() {
            continue;
        }
        let mut bytes = Vec::new();
        entry.take(size + 1).read_to_end(&mut bytes).map_err(damaged)?;
        if bytes.len() as u64 > size {
            return Err(damaged(format_args!("{path} is larger than the zip says")));
        } else if is_link {
            tree.add_link(path, &String::from_utf8_lossy(&bytes))?;
        } else {
            knows_modes |= executable;
            tree.add_file(path, &bytes, executable)?;
        }
    }
    // A zip from Windows has no modes, and neither has a folder that was dropped on a page.
    for node in tree.0.values_mut().filter(|_| !knows_modes) {
        if let Node::File(content) = node {
            content.executable = content.bytes.starts_with(b"#!");
        }
    }
    Ok(tree)
}

fn damaged(cause: impl Display) -> ReinsError {
    ReinsError::invalid(format!("The zip cannot be unpacked: {}", shown(&cause.to_string())))
        .hint("Download it again, or pack it again without a password.")
}
