//! The other names and folders under which a harness's program is found.

use std::path::PathBuf;

use reins_process::Environment;

use crate::catalog::Harness;

struct Places {
    /// As the catalog row has it. A path from the settings matches none, so nothing is tried in its stead.
    program: &'static str,
    /// In order of preference.
    other_names: &'static [&'static str],
    /// Tried after `PATH` and the usual install folders. Each is absolute, or starts with `~` or `%VARIABLE%`.
    folders: &'static [&'static str],
}

const PLACES: &[Places] = &[
    Places { program: "agy", other_names: &[], folders: &["%LOCALAPPDATA%/agy/bin"] },
    Places { program: "codebuddy", other_names: &["cbc"], folders: &[] },
    // Not its alias `agent`, which Grok installs too.
    Places { program: "cursor-agent", other_names: &[], folders: &["%LOCALAPPDATA%/cursor-agent"] },
    // Not `kiro`, which is the editor.
    Places { program: "kiro-cli", other_names: &[], folders: &["~/.kiro/bin", "%LOCALAPPDATA%/Kiro-Cli"] },
    Places { program: "qodercli", other_names: &["qoder"], folders: &[] },
    // Not `trae-cli`, which is another program.
    Places { program: "traecli", other_names: &["traex"], folders: &["~/.trae/bin"] },
    Places {
        program: "zcode.cjs",
        other_names: &[],
        folders: &[
            "/opt/ZCode/resources/glm",
            "/Applications/ZCode.app/Contents/Resources/glm",
            "%LOCALAPPDATA%/Programs/ZCode/resources/glm",
            "%ProgramFiles%/ZCode/resources/glm",
        ],
    },
];

impl Harness {
    /// The absolute path of its program.
    pub fn find(&self, env: &Environment) -> Option<PathBuf> {
        let Some(places) = PLACES.iter().find(|places| places.program == self.program) else {
            return env.find(&self.program);
        };
        let folders: Vec<_> = places.folders.iter().filter_map(|folder| expand(folder, env)).collect();
        let in_folders = |name: &str| folders.iter().find_map(|folder| env.find(folder.join(name).to_str()?));
        [places.program].iter().chain(places.other_names).find_map(|name| env.find(name).or_else(|| in_folders(name)))
    }
}

/// On Windows `/opt` is not absolute, and any user could make that folder.
fn expand(folder: &str, env: &Environment) -> Option<PathBuf> {
    let (root, rest) = folder.split_once('/')?;
    let path = match root {
        "" => PathBuf::from(folder),
        "~" => env.home()?.join(rest),
        variable => PathBuf::from(env.get(variable.trim_matches('%'))?).join(rest),
    };
    path.is_absolute().then(|| path.components().collect())
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;
    use std::path::Path;

    use reins_protocol::Settings;

    use super::*;
    use crate::catalog;

    fn install(home: &Path, path: &str) -> Option<PathBuf> {
        let path = home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, "").unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        Some(path)
    }

    fn row(id: &str) -> Harness {
        catalog::all(&Settings::default()).into_iter().find(|row| row.id.as_str() == id).unwrap()
    }

    fn environment(home: &Path) -> Environment {
        Environment::from_vars([("HOME", home.into()), ("PATH", home.join("path")), ("LOCALAPPDATA", home.join("app"))])
    }

    #[test]
    fn the_first_name_wins_wherever_it_is_and_the_path_beats_a_folder() {
        let home = tempfile::tempdir().unwrap();
        let (home, trae) = (home.path(), row("trae"));
        for better in [".trae/bin/traex", "path/traex", ".trae/bin/traecli", "path/traecli"] {
            let installed = install(home, better);
            assert_eq!(trae.find(&environment(home)), installed);
        }
    }

    #[test]
    fn a_folder_may_start_with_a_variable() {
        let home = tempfile::tempdir().unwrap();
        let installed = install(home.path(), "app/Kiro-Cli/kiro-cli");
        assert_eq!(row("kiro").find(&environment(home.path())), installed);
        assert_eq!(expand("%LOCALAPPDATA%/Kiro-Cli", &Environment::from_vars([("LOCALAPPDATA", "app")])), None);
    }

    #[test]
    fn nothing_stands_in_for_a_path_that_the_user_set() {
        let home = tempfile::tempdir().unwrap();
        install(home.path(), "path/traecli");
        let trae = Harness { program: "~/missing/traecli".to_owned(), ..row("trae") };
        assert_eq!(trae.find(&environment(home.path())), None);
    }

    #[test]
    fn every_entry_belongs_to_a_row() {
        let rows = catalog::all(&Settings::default());
        for Places { program, .. } in PLACES {
            assert!(rows.iter().any(|row| row.program == *program), "{program}");
        }
    }
}
