//! Putting a file in another's place, which Windows refuses while some programs have either of them open.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use tempfile::NamedTempFile;

/// Virus scanners and indexers open each file that is written, for a moment.
const PATIENCE: Duration = Duration::from_secs(1);
const RETRY: Duration = Duration::from_millis(10);

/// Gives a finished draft its name. If that fails, the draft is removed and the old file is as it was.
///
/// On Windows, `NamedTempFile::persist` fails if anybody is so much as reading the old file, and on a long path.
pub fn replace(draft: NamedTempFile, path: impl AsRef<Path>) -> io::Result<()> {
    if !cfg!(windows) {
        return Ok(draft.persist(path).map(drop)?);
    }
    let is_short = draft.path().as_os_str().len() < 260;
    let mut draft = draft.into_temp_path();
    // Keeping takes away the mark that asks Windows not to write the file to disk, but knows no long paths.
    let draft = if is_short {
        draft.keep()?
    } else {
        draft.disable_cleanup(true);
        draft.to_path_buf()
    };
    rename(&draft, path).inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// As `fs::rename`, but it waits a second for a file that is in use. Whatever is saved there meanwhile is kept.
pub fn rename(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    let (from, to) = (from.as_ref(), to.as_ref());
    if !cfg!(windows) {
        return fs::rename(from, to);
    }
    let state = || to.symlink_metadata().ok().map(|found| (found.len(), found.modified().ok()));
    let (began, first) = (Instant::now(), state());
    loop {
        match fs::rename(from, to) {
            Err(error) if is_in_use(&error) && began.elapsed() < PATIENCE => {
                thread::sleep(RETRY);
                if state() != first {
                    return Err(error);
                }
            }
            done => return done,
        }
    }
}

/// Windows's errors for denied access, a sharing violation and a lock violation.
fn is_in_use(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(5 | 32 | 33))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draft_over(path: &Path) -> NamedTempFile {
        fs::write(path, "old").unwrap();
        let mut draft = NamedTempFile::new_in(path.parent().unwrap()).unwrap();
        io::Write::write_all(&mut draft, b"new").unwrap();
        draft
    }

    #[test]
    fn a_file_is_replaced_at_any_depth_though_it_is_read_for_a_moment() {
        let scratch = tempfile::tempdir().unwrap();
        for depth in [1, 14] {
            let folder = (0..depth).fold(scratch.path().to_owned(), |path, _| path.join("a folder with a long name"));
            fs::create_dir_all(&folder).unwrap();
            let path = folder.join("settings");
            let (draft, reader) = (draft_over(&path), fs::File::open(&path).unwrap());
            thread::spawn(move || {
                thread::sleep(3 * RETRY);
                drop(reader);
            });
            replace(draft, &path).unwrap();
            assert_eq!((fs::read(&path).unwrap(), fs::read_dir(&folder).unwrap().count()), (b"new".into(), 1));
        }
    }

    #[cfg(windows)]
    #[test]
    fn a_file_that_stays_locked_is_left_whole_with_no_draft_beside_it() {
        use std::os::windows::fs::OpenOptionsExt;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings");
        let (draft, lock) = (draft_over(&path), fs::File::options().read(true).share_mode(0).open(&path).unwrap());
        assert!(is_in_use(&replace(draft, &path).unwrap_err()));
        drop(lock);
        assert_eq!((fs::read(&path).unwrap(), fs::read_dir(&folder).unwrap().count()), (b"old".into(), 1));
    }
}
