//! Finding a program when `PATH` may be the bare one of a desktop launch.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use crate::Environment;

/// Install folders, each as the variable that names its root and the way down from there. `~` is the home folder.
const INSTALL_FOLDERS: &[(&str, &str)] = &[
    ("~", ".local/bin"),
    ("~", "bin"),
    ("NPM_CONFIG_PREFIX", if cfg!(windows) { "" } else { "bin" }),
    ("~", ".npm-global/bin"),
    ("~", ".npm-packages/bin"),
    ("VOLTA_HOME", "bin"),
    ("~", ".volta/bin"),
    ("BUN_INSTALL", "bin"),
    ("~", ".bun/bin"),
    ("PNPM_HOME", ""),
    ("~", ".local/share/pnpm"),
    ("~", "Library/pnpm"),
    ("~", ".yarn/bin"),
    ("~", ".deno/bin"),
    ("~", ".cargo/bin"),
    ("~", ".local/share/mise/shims"),
    ("~", ".asdf/shims"),
    ("~", ".nix-profile/bin"),
    ("~", ".linuxbrew/bin"),
    ("~", ".claude/local"),
    ("~", ".opencode/bin"),
    ("~", "scoop/shims"),
    ("APPDATA", "npm"),
    ("LOCALAPPDATA", "pnpm"),
    ("LOCALAPPDATA", "Volta/bin"),
    ("LOCALAPPDATA", "Microsoft/WinGet/Links"),
    ("NVM_SYMLINK", ""),
    ("ProgramFiles", "nodejs"),
];

const FNM_BIN: &str = if cfg!(windows) { "installation" } else { "installation/bin" };

/// Folders that hold one folder for each version of Node, and where the programs are in each of those.
const NODE_VERSIONS: &[(&str, &str, &str)] = &[
    ("NVM_DIR", "versions/node", "bin"),
    ("~", ".nvm/versions/node", "bin"),
    ("~", ".config/nvm/versions/node", "bin"),
    ("~", ".local/share/nvm", "bin"),
    ("FNM_DIR", "node-versions", FNM_BIN),
    ("~", ".local/share/fnm/node-versions", FNM_BIN),
    ("~", ".fnm/node-versions", FNM_BIN),
    ("~", "Library/Application Support/fnm/node-versions", FNM_BIN),
    ("APPDATA", "fnm/node-versions", FNM_BIN),
];

const SYSTEM_FOLDERS: &[&str] = if cfg!(windows) {
    &[]
} else {
    &["/opt/homebrew/bin", "/home/linuxbrew/.linuxbrew/bin", "/usr/local/bin", "/opt/local/bin", "/snap/bin"]
};

impl Environment {
    /// The absolute path of an executable.
    ///
    /// A path, which may begin with `~`, is taken as it is. A bare name is looked for on this environment's `PATH`,
    /// then in the usual install folders. Relative folders on `PATH` are skipped, so that a project cannot supply
    /// its own `codex`.
    pub fn find(&self, program: &str) -> Option<PathBuf> {
        let program = match Path::new(program).strip_prefix("~") {
            Ok(rest) => self.home()?.join(rest),
            Err(_) => PathBuf::from(program),
        };
        self.locate(&program)
    }

    pub(crate) fn locate(&self, program: &Path) -> Option<PathBuf> {
        if program.components().count() > 1 {
            return self.executable(&std::path::absolute(program).ok()?);
        }
        self.search(self.path(), program).or_else(|| self.search(self.install_folders(), program))
    }

    /// Makes sure that `#!/usr/bin/env node` works for a program that was found outside `PATH`.
    pub(crate) fn with_node_for(self, program: &Path) -> Self {
        let node = Path::new("node");
        let mut path = self.path();
        let Some(folder) = program.parent() else { return self };
        if !path.iter().any(|known| known == folder) && self.executable(&folder.join(node)).is_some() {
            // It goes first: this is the Node that installed the program, and the system's may be too old.
            path.insert(0, folder.to_owned());
            return self.with_path(path);
        }
        if self.search(self.path(), node).is_some() {
            return self;
        }
        let folders = self.install_folders();
        if !folders.iter().any(|known| known == folder) {
            return self;
        }
        path.extend(self.search(folders, node).and_then(|node| node.parent().map(Path::to_owned)));
        self.with_path(path)
    }

    fn search(&self, folders: Vec<PathBuf>, name: &Path) -> Option<PathBuf> {
        folders.iter().filter(|folder| folder.is_absolute()).find_map(|folder| self.executable(&folder.join(name)))
    }

    fn install_folders(&self) -> Vec<PathBuf> {
        let below = |root: &str, rest: &str| {
            let root = if root == "~" { self.home() } else { self.folder(root) };
            Some(root?.join(rest).components().collect::<PathBuf>())
        };
        let mut folders: Vec<_> = INSTALL_FOLDERS.iter().filter_map(|(root, rest)| below(root, rest)).collect();
        for (root, rest, bin) in NODE_VERSIONS {
            let versions = below(root, rest).map(|folder| newest_first(&folder)).unwrap_or_default();
            folders.extend(versions.iter().map(|version| version.join(bin)));
        }
        folders.extend(SYSTEM_FOLDERS.iter().map(PathBuf::from));
        folders
    }

    #[cfg(unix)]
    fn executable(&self, path: &Path) -> Option<PathBuf> {
        use std::os::unix::fs::PermissionsExt;
        let metadata = path.metadata().ok()?;
        (metadata.is_file() && (metadata.permissions().mode() & 0o111 != 0 || is_script(path))).then(|| path.to_owned())
    }

    /// npm puts a shell script with no extension and a `.ps1` beside each `.cmd`; Windows can start neither.
    #[cfg(windows)]
    fn executable(&self, path: &Path) -> Option<PathBuf> {
        const STARTABLE: [&str; 4] = ["com", "exe", "bat", "cmd"];
        let listed = self.get("PATHEXT").map(|list| list.to_string_lossy().to_ascii_lowercase().replace('.', ""));
        let listed = listed.unwrap_or_else(|| STARTABLE.join(";"));
        let extended = listed.split(';').map(|extension| path.with_added_extension(extension));
        std::iter::once(path.to_owned()).chain(extended).find(|candidate| {
            let extension = candidate.extension().unwrap_or_default();
            let is_startable = STARTABLE.iter().any(|known| extension.eq_ignore_ascii_case(known));
            (is_startable || is_script(candidate)) && candidate.is_file()
        })
    }
}

/// A program that comes inside a desktop app may be a bare script, which is run with Node.
pub(crate) fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "cjs")
}

/// The entries of a folder, with `v22.10.0` before `v22.9.0`.
fn newest_first(folder: &Path) -> Vec<PathBuf> {
    let mut versions: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    versions.sort_by_cached_key(|version| {
        let name = version.file_name().unwrap_or_default().to_string_lossy();
        Reverse(name.trim_start_matches('v').split('.').map_while(|part| part.parse().ok()).collect::<Vec<u32>>())
    });
    versions
}
