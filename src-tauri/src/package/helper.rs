//! Finds `reins`. The service and installed hooks record its path, so where the package has none that lasts, it is
//! copied into the home.

use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Take};
use std::path::{Path, PathBuf};

use reins_protocol::{ErrorCode, ReinsError, Result};

/// The single-file app ends with `reins`, its length as eight little-endian bytes, and this. `cargo xtask dist` writes it.
const TRAILER_MARK: &[u8; 8] = b"REINSCLI";

/// Says which package the copy came from, so that a launch need not read both.
const STAMP: &str = "unpacked-from";

/// `package` is the file that the user started, which may hold `executable`.
pub fn find(executable: &Path, package: &Path, home: &Path) -> Result<PathBuf> {
    let name = format!("reins{EXE_SUFFIX}");
    let beside = executable.with_file_name(&name);
    // First, since the single file may itself be named `Reins.exe`, or lie beside an older `reins`.
    let source = match attached_to(executable) {
        Some(attached) => attached,
        None if !beside.is_file() => {
            return Err(ReinsError::new(ErrorCode::NotInstalled, format!("{} is missing", beside.display()))
                .hint("The app needs it to run harnesses. Install Reins again, or build with `cargo xtask run`."));
        }
        None if package == executable && !is_passing_on_macos(executable) => return Ok(beside),
        None => {
            let file = File::open(&beside);
            file.map_err(|error| ReinsError::io(format_args!("read {}", beside.display()), &error))?.take(u64::MAX)
        }
    };
    let copy = home.join(reins_kernel::HELPER_FOLDER).join(name);
    unpack(source, package, &copy)
        .map_err(|error| ReinsError::io(format_args!("unpack {}", copy.display()), &error))?;
    Ok(copy)
}

/// The app runs from its disk image, or from the random place where Gatekeeper puts a download.
fn is_passing_on_macos(executable: &Path) -> bool {
    executable.starts_with("/Volumes") || executable.iter().any(|part| part == "AppTranslocation")
}

fn attached_to(executable: &Path) -> Option<Take<File>> {
    let (mut file, mut length, mut mark) = (File::open(executable).ok()?, [0; 8], [0; 8]);
    let end = file.seek(SeekFrom::End(-16)).ok()?;
    file.read_exact(&mut length).and_then(|()| file.read_exact(&mut mark)).ok()?;
    let length = (&mark == TRAILER_MARK).then_some(u64::from_le_bytes(length))?;
    file.seek(SeekFrom::Start(end.checked_sub(length)?)).ok()?;
    Some(file.take(length))
}

fn unpack(mut source: impl Read, package: &Path, copy: &Path) -> io::Result<()> {
    let facts = package.metadata()?;
    let stamp = format!("{} {} {:?}", env!("CARGO_PKG_VERSION"), facts.len(), facts.modified()?);
    let stamp_file = copy.with_file_name(STAMP);
    if copy.is_file() && fs::read_to_string(&stamp_file).is_ok_and(|last| last == stamp) {
        return Ok(());
    }
    let folder = copy.parent().unwrap_or(copy);
    fs::create_dir_all(folder)?;
    let fresh = copy.with_extension(format!("{}.new", std::process::id()));
    let mut file = File::create(&fresh)?;
    io::copy(&mut source, &mut file)?;
    #[cfg(unix)]
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    file.sync_all()?;
    drop(file);
    if cfg!(windows) && copy.exists() {
        set_aside(copy, folder)?;
    }
    fs::rename(fresh, copy)?;
    fs::write(stamp_file, stamp)
}

/// Windows lets a running program be renamed, but neither replaced nor deleted. A later upgrade deletes it.
fn set_aside(program: &Path, folder: &Path) -> io::Result<()> {
    fs::rename(program, program.with_extension(format!("{}.old", std::process::id())))?;
    for path in fs::read_dir(folder)?.flatten().map(|entry| entry.path()) {
        if path.extension().is_some_and(|extension| extension == "old") {
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(path: PathBuf, bytes: &[u8]) -> PathBuf {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    #[test]
    fn it_is_used_in_place_unless_that_place_will_go() {
        let root = tempfile::tempdir().unwrap();
        let (home, name) = (root.path().join("home"), format!("reins{EXE_SUFFIX}"));
        let image = write(root.path().join("Reins.AppImage"), b"image");
        for (folder, is_image, is_copied) in
            [("installed", false, false), ("mount", true, true), ("AppTranslocation/1F", false, true)]
        {
            let app = write(root.path().join(folder).join("app"), b"app");
            let package = if is_image { &image } else { &app };
            assert_eq!(find(&app, package, &home).unwrap_err().code, ErrorCode::NotInstalled);

            let beside = write(app.with_file_name(&name), folder.as_bytes());
            let found = find(&app, package, &home).unwrap();
            assert_eq!(found, if is_copied { home.join("bin").join(&name) } else { beside });
            assert_eq!(fs::read_to_string(found).unwrap(), folder);
        }
    }

    #[test]
    fn a_single_file_unpacks_it_once_for_each_version() {
        let root = tempfile::tempdir().unwrap();
        let pack = |helper: &str, length: u64| {
            let bytes = [b"app", helper.as_bytes(), &length.to_le_bytes(), TRAILER_MARK].concat();
            write(root.path().join("Reins-portable.exe"), &bytes)
        };
        let unpacked = |app: &Path| fs::read_to_string(find(app, app, root.path()).unwrap()).unwrap();
        let app = pack("first", 5);
        assert_eq!(unpacked(&app), "first");

        let copy = find(&app, &app, root.path()).unwrap();
        fs::write(&copy, "left alone").unwrap();
        assert_eq!(unpacked(&app), "left alone");
        fs::remove_file(copy).unwrap();
        assert_eq!(unpacked(&app), "first");

        assert_eq!(unpacked(&pack("upgraded", 8)), "upgraded");
        let damaged = pack("short", u64::MAX);
        assert_eq!(find(&damaged, &damaged, root.path()).unwrap_err().code, ErrorCode::NotInstalled);
    }
}
