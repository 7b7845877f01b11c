//! How to open a file in the user's editor. The system's "open" is never used: it runs scripts and programs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use reins_process::Environment;
use reins_protocol::{ErrorCode, ReinsError, Result};

const GOTO: &[&str] = &["--goto", "{file}:{line}"];
const SUFFIX: &[&str] = &["{file}:{line}"];
const OPTION: &[&str] = &["--line", "{line}", "{file}"];
const PLUS: &[&str] = &["+{line}", "{file}"];

/// Editors with a window of their own, in the order they are looked for, and how each is told of a line.
const KNOWN: &[(&[&str], &[&str])] = &[
    (&["code", "cursor", "windsurf", "codium", "code-insiders"], GOTO),
    (&["zed", "zeditor", "subl"], SUFFIX),
    (&["idea", "webstorm", "pycharm", "rustrover", "goland", "clion", "kate", "xed"], OPTION),
    (&["gvim", "mvim", "gedit"], PLUS),
    (&["gnome-text-editor", "mousepad", "notepad++", "notepad"], &["{file}"]),
];

/// A Mac has these even if the user never put their commands on `PATH`.
const MAC_APPS: &[&str] = &[
    "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code",
    "/Applications/Cursor.app/Contents/Resources/app/bin/cursor",
    "/Applications/Sublime Text.app/Contents/SharedSupport/bin/subl",
];

#[derive(Debug, PartialEq)]
pub struct EditorCommand {
    pub program: PathBuf,
    pub args: Vec<OsString>,
}

/// `setting` is the user's command, or empty. In it, `{file}` and `{line}` are filled in after it has been split
/// into words, so a path stays one argument. `file` is absolute, so it cannot pass for an option.
pub fn editor_command(setting: &str, env: &Environment, file: &Path, line: Option<u32>) -> Result<EditorCommand> {
    let (program, mut args) = match setting.trim() {
        "" => (found(env)?, Vec::new()),
        setting => chosen(setting, env)?,
    };
    if !args.iter().any(|arg| arg.contains("{file}")) {
        let known = line.and_then(|_| arguments_for(&program));
        args.extend(known.unwrap_or(&["{file}"]).iter().map(|arg| (*arg).to_owned()));
    }
    let line = line.unwrap_or(1).to_string();
    let fill = |arg: &String| {
        let pieces: Vec<OsString> = arg.split("{file}").map(|piece| piece.replace("{line}", &line).into()).collect();
        pieces.join(file.as_os_str())
    };
    Ok(EditorCommand { args: args.iter().map(fill).collect(), program })
}

fn arguments_for(program: &Path) -> Option<&'static [&'static str]> {
    let name = program.file_stem()?.to_str()?.to_lowercase();
    KNOWN.iter().find(|(names, _)| names.contains(&name.as_str())).map(|(_, args)| *args)
}

fn chosen(setting: &str, env: &Environment) -> Result<(PathBuf, Vec<String>)> {
    const HINT: &str = "Correct the editor command in the settings.";
    // A path with spaces that nobody quoted.
    if let Some(program) = env.find(setting) {
        return Ok((program, Vec::new()));
    }
    let escaped = if cfg!(windows) { setting.replace('\\', r"\\") } else { setting.to_owned() };
    let words = shlex::split(&escaped).unwrap_or_default();
    let (name, args) = words
        .split_first()
        .ok_or_else(|| ReinsError::invalid(format!("The editor command `{setting}` has an open quote")).hint(HINT))?;
    let missing = || ReinsError::new(ErrorCode::NotInstalled, format!("The editor `{name}` was not found")).hint(HINT);
    Ok((env.find(name).ok_or_else(missing)?, args.to_vec()))
}

/// `VISUAL` and `EDITOR` count only if they name a known editor: most that they name need a terminal.
fn found(env: &Environment) -> Result<PathBuf> {
    let preferred = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| env.get(name)?.to_str()?.split(' ').next());
    let preferred = preferred.filter(|name| arguments_for(Path::new(name)).is_some());
    let known = KNOWN.iter().flat_map(|(names, _)| names.iter().copied());
    let apps = MAC_APPS.iter().copied().filter(|_| cfg!(target_os = "macos"));
    // Every Mac with Xcode's tools has `xed`, which must not hide the editor that the user installed.
    let (last, known): (Vec<_>, Vec<_>) = known.partition(|name| *name == "xed");
    preferred.chain(known).chain(apps).chain(last).find_map(|name| env.find(name)).ok_or_else(|| {
        ReinsError::new(ErrorCode::NotInstalled, "No editor was found")
            .hint("Give its command in the settings, such as `code --goto {file}:{line}`.")
    })
}
