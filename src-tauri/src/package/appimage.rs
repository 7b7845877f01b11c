//! An AppImage points many variables at its own libraries, with which the user's git or Python would not start.

use std::env::{join_paths, split_paths};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use reins_process::Environment;

/// What the image's runtime and launcher set that holds no path into it. zsh would give every command `ARGV0` as its name.
const SET_BY_LAUNCHER: [&str; 7] = [
    "APPIMAGE",
    "ARGV0",
    "OWD",
    "GTK_THEME",
    "GSTREAMER_VERSION",
    "GST_REGISTRY_REUSE_PLUGIN_SCANNER",
    "PYTHONDONTWRITEBYTECODE",
];

pub struct AppImage {
    /// The image, or its launcher if it has been extracted.
    pub file: PathBuf,
    /// Where its contents are, as the variables spell it.
    mount: PathBuf,
}

impl AppImage {
    /// None if the variables are those of another program's image, from which Reins was started.
    pub fn holding(executable: &Path, environment: &Environment) -> Option<Self> {
        let mount = PathBuf::from(environment.get("APPDIR")?);
        let is_ours =
            executable.parent()? == mount.canonicalize().ok()?.join("usr/bin") && mount.join("AppRun").exists();
        let file = environment.get("APPIMAGE").map_or_else(|| mount.join("AppRun"), PathBuf::from);
        is_ours.then_some(Self { file, mount })
    }

    /// The environment from before the launcher, as far as that can be told.
    pub fn undo(&self, environment: &Environment) -> Environment {
        let kept = environment.vars().filter(|(name, _)| !SET_BY_LAUNCHER.iter().any(|ours| name == ours));
        Environment::from_vars(kept.filter_map(|(name, value)| Some((name, self.without_own_paths(name, value)?))))
    }

    fn without_own_paths(&self, name: &OsStr, value: &OsStr) -> Option<OsString> {
        let is_own = |path: &PathBuf| path.starts_with(&self.mount);
        if !split_paths(value).any(|path| is_own(&path)) {
            return Some(value.to_owned());
        }
        // An empty entry is left where the variable was unset, and would mean the current folder.
        let mut rest: Vec<_> = split_paths(value).filter(|path| !is_own(path) && path != Path::new("")).collect();
        // The launcher puts this before the user's folders. Alone, it would hide the default of `/usr/local/share`.
        if name == "XDG_DATA_DIRS" && rest.first().is_some_and(|first| first == Path::new("/usr/share")) {
            rest.remove(0);
        }
        join_paths(rest).ok().filter(|rest| !rest.is_empty())
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_image_added_is_taken_out() {
        let image = AppImage { file: "/home/me/Reins.AppImage".into(), mount: "/tmp/.mount_R".into() };
        for (name, value, expected) in [
            ("APPDIR", "/tmp/.mount_R", None),
            ("ARGV0", "./Reins.AppImage", None),
            ("LD_LIBRARY_PATH", "/tmp/.mount_R/usr/lib/:/tmp/.mount_R/lib64/:", None),
            ("LD_LIBRARY_PATH", "/tmp/.mount_R/usr/lib/:/opt/cuda/lib", Some("/opt/cuda/lib")),
            ("PATH", "/tmp/.mount_R/usr/bin/:/tmp/.mount_Rx/bin:/usr/bin", Some("/tmp/.mount_Rx/bin:/usr/bin")),
            ("PYTHONHOME", "/tmp/.mount_R/usr/", None),
            ("GIO_MODULE_DIR", "/tmp/.mount_R//usr/lib/gio/modules", None),
            ("XDG_DATA_DIRS", "/tmp/.mount_R/usr/share/:/tmp/.mount_R/usr/share:/usr/share:", None),
            ("XDG_DATA_DIRS", "/tmp/.mount_R/usr/share:/usr/share:/a:/usr/share", Some("/a:/usr/share")),
            ("MANPATH", ":/opt/man:", Some(":/opt/man:")),
            ("EMPTY", "", Some("")),
        ] {
            let undone = image.undo(&Environment::from_vars([(name, value)]));
            assert_eq!(undone.get(name), expected.map(OsStr::new), "{name}={value}");
        }
    }

    #[test]
    fn another_programs_image_is_not_ours() {
        let folder = tempfile::tempdir().unwrap();
        let mount = folder.path().canonicalize().unwrap();
        std::fs::write(mount.join("AppRun"), "").unwrap();
        let environment = Environment::from_vars([("APPDIR", &mount)]);
        assert!(AppImage::holding(&mount.join("usr/bin/reins-desktop"), &environment).is_some());
        assert!(AppImage::holding(Path::new("/usr/bin/reins-desktop"), &environment).is_none());
    }
}
