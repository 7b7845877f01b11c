//! Whole paths. Only Windows has prefixes, so most of this does nothing elsewhere.

use std::borrow::Cow;
use std::io;
use std::path::{Component, Path, PathBuf, Prefix};

use crate::names::folded;

/// With every link followed, in a form that can be compared with the folders above it.
///
/// `dunce` leaves `\\?\` on a path of over 260 characters, which then no longer starts with its project's.
pub fn real_path(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    let real = dunce::canonicalize(path)?;
    let Some(Prefix::VerbatimDisk(drive)) = prefix_of(&real) else { return Ok(real) };
    let names = || real.components().skip(2);
    let needs_prefix = |name: Component| dunce::simplified(&Path::new(r"\\?\C:\").join(name)).starts_with(r"\\?\C:\");
    if names().any(needs_prefix) {
        return Ok(real);
    }
    Ok(names().fold(PathBuf::from(format!(r"{}:\", char::from(drive))), |plain, name| plain.join(name)))
}

/// For a path whose names come from listing folders. Windows would take a file named `nul`, which Git Bash makes for
/// `> nul`, for the device, and `notes.` for `notes`.
pub fn verbatim(path: &Path) -> Cow<'_, Path> {
    match prefix_of(path) {
        Some(Prefix::Disk(drive)) if path.is_absolute() => {
            let mut exact = PathBuf::from(format!(r"\\?\{}:\", char::from(drive)));
            exact.extend(path.components().skip(2));
            Cow::Owned(exact)
        }
        _ => Cow::Borrowed(path),
    }
}

/// Whether it names a device, or a share that `project` is not on. Merely asking Windows about such a path signs in
/// to the machine that it names.
pub fn is_elsewhere(path: &Path, project: &Path) -> bool {
    let share = |prefix| match prefix {
        Prefix::UNC(host, share) | Prefix::VerbatimUNC(host, share) => {
            Some([host, share].map(|name| name.to_ascii_lowercase()))
        }
        _ => None,
    };
    match prefix_of(path) {
        None | Some(Prefix::Disk(_) | Prefix::VerbatimDisk(_)) => false,
        prefix if prefix == prefix_of(project) => false,
        Some(prefix) => share(prefix).is_none_or(|named| Some(named) != prefix_of(project).and_then(share)),
    }
}

/// As `starts_with`, in any letter case and with or without `\\?\`. The disk is not asked.
pub fn may_be_below(path: &Path, folder: &Path) -> bool {
    let mut names = dunce::simplified(path).iter().map(|name| name.to_string_lossy());
    let mut above = dunce::simplified(folder).iter().map(|name| name.to_string_lossy());
    above.all(|known| names.next().is_some_and(|name| folded(&name).eq(folded(&known))))
}

fn prefix_of(path: &Path) -> Option<Prefix<'_>> {
    match path.components().next()? {
        Component::Prefix(prefix) => Some(prefix.kind()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_path_still_starts_with_its_project() {
        let project = tempfile::tempdir().unwrap();
        let inside: PathBuf = std::iter::repeat_n("a folder with a long name", 14).collect();
        std::fs::create_dir_all(project.path().join(&inside)).unwrap();
        assert_eq!(real_path(project.path().join(&inside)).unwrap(), real_path(project.path()).unwrap().join(inside));
    }

    #[test]
    fn below_ignores_case_and_takes_whole_names() {
        let is_below = |path: &str| may_be_below(path.as_ref(), "/Users/Émile/app".as_ref());
        assert_eq!(["/users/émile/APP/a", "/Users/Émile/app2/a", "/Users"].map(is_below), [true, false, false]);
    }

    #[cfg(windows)]
    #[test]
    fn prefixes_are_told_apart() {
        let is_away = |path: &str| is_elsewhere(path.as_ref(), r"\\?\UNC\nas\work\app".as_ref());
        assert_eq!([r"C:\a", r"\\?\C:\a", "a", r"\\NAS\work\b"].map(is_away), [false; 4]);
        assert_eq!([r"\\other\work\a", "//other/work", r"\\nas\home", r"\\.\pipe\a"].map(is_away), [true; 4]);
        assert!(may_be_below(r"\\?\c:\APP\a".as_ref(), r"C:/app".as_ref()));
        assert_eq!(verbatim("C:/my app/nul".as_ref()).as_os_str(), r"\\?\C:\my app\nul");
    }
}
