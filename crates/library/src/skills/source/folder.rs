//! A package that is a folder.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use reins_protocol::{ReinsError, Result};

use super::{Node, Tally, Tree, inner_path, unreadable};

/// What version control, file managers and interpreters leave beside a skill's files.
pub fn is_litter(name: &str) -> bool {
    let name = name.trim_end_matches(['.', ' ']);
    [".git", "__MACOSX", ".DS_Store", "__pycache__"].iter().any(|litter| name.eq_ignore_ascii_case(litter))
}

/// A pipe or a device is never opened, since that alone can block.
pub fn read_file(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::new(ErrorKind::FileTooLarge, format!("it is over {} MB", (limit >> 20).max(1)));
    match path.metadata()? {
        found if !found.is_file() => return Err(io::Error::other("it is not an ordinary file")),
        found if found.len() > limit => return Err(too_large()),
        _ => {}
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

/// `root` is a real path. Every size is known before any file is read.
pub fn read(root: &Path) -> Result<Tree> {
    let mut tree = Tree::default();
    for (name, path, found) in list(root)? {
        if found.is_symlink() {
            let target = path.read_link().map_err(|error| unreadable(&path, &error))?;
            match target.strip_prefix(root) {
                Ok(inside) => tree.add(name, Node::Link(inner_path(&inside.to_string_lossy())?))?,
                Err(_) => tree.add_link(name, &target.to_string_lossy())?,
            }
        } else {
            let bytes = read_file(&path, found.len()).map_err(|error| unreadable(&path, &error))?;
            tree.add_file(name, &bytes, is_executable(&found))?;
        }
    }
    Ok(tree)
}

fn list(root: &Path) -> Result<Vec<(String, PathBuf, Metadata)>> {
    let (mut files, mut tally, mut folders) = (Vec::new(), Tally::default(), vec![(String::new(), root.to_owned())]);
    while let Some((prefix, folder)) = folders.pop() {
        let failed = |error| unreadable(&folder, &error);
        for entry in fs::read_dir(&folder).map_err(failed)? {
            let entry = entry.map_err(failed)?;
            let name = entry.file_name().into_string().map_err(|_| {
                ReinsError::invalid(format!("The name of {} is not Unicode", entry.path().display())).hint("Rename it.")
            })?;
            if is_litter(&name) {
                continue;
            }
            let (name, found) = (inner_path(&format!("{prefix}{name}"))?, entry.metadata().map_err(failed)?);
            tally.add(if found.is_file() { found.len() } else { 0 })?;
            if found.is_dir() {
                folders.push((name + "/", entry.path()));
            } else {
                files.push((name, entry.path(), found));
            }
        }
    }
    Ok(files)
}

#[cfg(unix)]
fn is_executable(file: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(file) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> bool {
    false
}
