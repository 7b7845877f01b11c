//! Portable mode: a file named `portable` beside the program keeps the home beside it too.

use std::path::{Path, PathBuf};

const MARKER: &str = "portable";
const HOME: &str = "data";

/// The folder of the home into which the app copies `reins`, where the package has no lasting path for it.
pub const HELPER_FOLDER: &str = "bin";

/// The home of the program at this path, if it is portable.
pub fn portable_home(program: &Path) -> Option<PathBuf> {
    // A link on PATH stands for what it leads to.
    let program = dunce::canonicalize(program).ok()?;
    let folder = program.parent()?;
    let outer = if folder.ends_with("Contents/MacOS") {
        // To the user, the whole `Reins.app` is the program, and a file inside would break its signature.
        folder.ancestors().nth(3)
    } else if folder.ends_with(Path::new(HOME).join(HELPER_FOLDER)) {
        folder.ancestors().nth(2)
    } else {
        None
    };
    [Some(folder), outer].into_iter().flatten().find(|folder| folder.join(MARKER).is_file()).map(|it| it.join(HOME))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn every_program_of_a_portable_folder_finds_one_home() {
        let folder = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        let programs = ["reins", "Reins.app/Contents/MacOS/reins", "data/bin/reins", "other/bin/reins", "below/reins"];
        let homes = || programs.map(|program| portable_home(&root.join(program)));
        for program in programs.map(|program| root.join(program)) {
            fs::create_dir_all(program.parent().unwrap()).unwrap();
            fs::write(program, "").unwrap();
        }
        assert_eq!(homes(), [None, None, None, None, None]);

        fs::write(root.join("portable"), "").unwrap();
        let home = || Some(root.join("data"));
        assert_eq!(homes(), [home(), home(), home(), None, None]);
    }
}
