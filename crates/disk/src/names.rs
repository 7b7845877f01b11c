//! The names under which a system opens one and the same file.

use std::ffi::OsStr;

/// The name of the file that this system opens, or makes, when it is asked for `name`.
pub fn as_opened(name: &OsStr) -> &OsStr {
    name.to_str().filter(|_| cfg!(windows)).map_or(name, |name| on_windows(name).as_ref())
}

/// Whether some file system takes `name` for `known`. The answer is the same everywhere, since a project may lie on
/// another system's disk, or be checked out there later.
pub fn may_be_named(name: &OsStr, known: &str) -> bool {
    folded(on_windows(&name.to_string_lossy())).eq(folded(known))
}

/// What follows a colon names a stream of the file, and dots and spaces at the end are dropped.
fn on_windows(name: &str) -> &str {
    let file = name.split(':').next().unwrap_or(name).trim_end_matches(['.', ' ']);
    if file.is_empty() { name } else { file }
}

/// APFS folds all of Unicode, so `ſ` is an `s`. HFS+ also skips some characters that have no width.
pub(crate) fn folded(name: &str) -> impl Iterator<Item = char> {
    let is_skipped = |c: &char| matches!(c, '\u{200C}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{206A}'..='\u{206F}' | '\u{FEFF}');
    name.chars().filter(move |c| !is_skipped(c)).flat_map(char::to_uppercase).flat_map(char::to_lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_systems_other_spellings_are_known() {
        let is_it = |name: &&str| may_be_named(name.as_ref(), ".mcp.json");
        let spellings = [".MCP.Json", ".mcp.json. .", ".mcp.json::$DATA", ".mcp.jſon", ".m\u{200C}cp.json"];
        assert_eq!(spellings.into_iter().find(|name| !is_it(name)), None);
        assert_eq!([".mcp.json5", "mcp.json", " .mcp.json", "..", ""].into_iter().find(is_it), None);
    }

    #[test]
    fn only_windows_opens_another_name() {
        let opened = [".env. ", ".env:stream", ".."].map(|name| as_opened(name.as_ref()));
        assert_eq!(opened, if cfg!(windows) { [".env", ".env", ".."] } else { [".env. ", ".env:stream", ".."] });
    }
}
