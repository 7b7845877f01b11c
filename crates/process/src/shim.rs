//! Going round the `.cmd` shims that npm writes on Windows.
//!
//! Through `cmd.exe`, an argument can hold no line break, all of them no more than 8,191 characters, and the folder
//! cannot be on a share. It would also run a project's own `node.cmd` in place of Node.

use std::path::{Path, PathBuf};

/// A longer batch file is no shim.
const MAX_BYTES: u64 = 4096;

pub(crate) fn is_batch(program: &Path) -> bool {
    let is_one = |extension: &std::ffi::OsStr| ["cmd", "bat"].iter().any(|known| extension.eq_ignore_ascii_case(known));
    cfg!(windows) && program.extension().is_some_and(is_one)
}

/// The program that a shim of npm's would run, and its script if that is Node. None for any other file.
pub(crate) fn behind(shim: &Path) -> Option<(PathBuf, Option<PathBuf>)> {
    if !is_batch(shim) || shim.metadata().ok()?.len() > MAX_BYTES {
        return None;
    }
    let (text, folder) = (std::fs::read_to_string(shim).ok()?, shim.parent()?);
    let (target, needs_node) = read(&text)?;
    let target = std::path::absolute(folder.join(target)).ok().filter(|target| target.is_file())?;
    let node = || Some(folder.join("node.exe")).filter(|node| node.is_file()).unwrap_or_else(|| "node.exe".into());
    Some(if needs_node { (node(), Some(target)) } else { (target, None) })
}

/// The path from the shim's folder, and whether Node runs it. One that sets variables or flags is left to `cmd.exe`.
fn read(text: &str) -> Option<(&str, bool)> {
    if !text.contains("CALL :find_dp0") || text.contains("@SET ") {
        return None;
    }
    let call = text.trim_end().lines().last()?.strip_suffix("%*")?.trim_end().strip_suffix('"')?;
    let (before, target) = call.rsplit_once(r#""%dp0%\"#).filter(|(_, target)| !target.contains(['"', '%']))?;
    match before.trim_end() {
        "" if target.to_ascii_lowercase().ends_with(".exe") => Some((target, false)),
        before if before.ends_with(r#""%_prog%""#) && text.contains(r#"SET "_prog=node""#) => Some((target, true)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_shim_that_adds_nothing_is_gone_round() {
        let shim = |middle: &str, call: &str| format!("@ECHO off\r\nCALL :find_dp0\r\n{middle}\r\n{call} %*\r\n");
        let (node, script) = (r#"SET "_prog=node""#, r#"title %COMSPEC% & "%_prog%"  "%dp0%\node_modules\a b\cli.js""#);
        assert_eq!(read(&shim(node, script)), Some((r"node_modules\a b\cli.js", true)));
        assert_eq!(read(&shim("", r#""%dp0%\..\a\a.exe"  "#)), Some((r"..\a\a.exe", false)));
        for other in [
            shim(r#"SET "_prog=bun""#, script),
            shim(&format!("@SET A=1\r\n{node}"), script),
            shim(node, r#""%_prog%" --no-warnings "%dp0%\cli.js""#),
            shim(node, r#""%_prog%" "%dp0%\cli.js" "acp""#),
            shim("", r#""%dp0%\other.cmd""#),
            r#"@"%dp0%\a.exe" %*"#.to_owned(),
        ] {
            assert_eq!(read(&other), None, "{other}");
        }
    }
}
