//! No other spelling of a path gets past a rule, on the systems that have such spellings.

use reins_protocol::Access::{Edits, Full};

use super::*;

/// `{project}` in a path stands for the project's folder.
#[track_caller]
fn expect(deny: &[&str], access: Access, expected: &str, paths: &[&str]) {
    let root = tempfile::tempdir().unwrap();
    let project = reins_disk::real_path(root.path()).unwrap().join("My 项目");
    std::fs::create_dir_all(project.join("secrets").join(deep())).unwrap();
    std::fs::create_dir_all(project.join(deep())).unwrap();
    let rules = PermissionSettings { deny: deny.iter().map(|rule| (*rule).into()).collect(), ..Default::default() };
    let (judge, config) =
        (Judge::new(&rules, &project), SessionConfig { access, ..SessionConfig::new("reins".into()) });
    for path in paths {
        let need = Need::Edit(project.join(path.replace("{project}", project.to_str().unwrap())));
        let verdict = match judge.decide(&config, &need, &ToolCall::default()) {
            Decision::Allow => "allow",
            Decision::Ask(_) => "ask",
            Decision::Refuse(_) => "refuse",
        };
        assert_eq!(verdict, expected, "{path}");
    }
}

/// Longer than the 260 characters at which Windows spells a path differently.
fn deep() -> String {
    ["a folder with a long name"; 11].join(std::path::MAIN_SEPARATOR_STR)
}

#[test]
fn a_deny_rule_holds_in_any_case_and_with_either_slash() {
    expect(&[r"edit(secrets\*)", "edit(.env)"], Full, "refuse", &["SECRETS/key", "{project}/Secrets/key", ".ENV"]);
}

#[test]
fn a_long_path_is_still_in_the_project() {
    expect(&[], Edits, "allow", &[&format!("{}/a.rs", deep())]);
}

#[test]
fn a_new_file_that_can_name_commands_asks_in_any_spelling() {
    expect(&[], Edits, "ask", &[".Git/config", ".claude./settings.json", ".mcp.json ", ".mcp.json::$DATA"]);
}

#[cfg(windows)]
#[test]
fn a_deny_rule_holds_for_prefixes_streams_and_trailing_dots() {
    let long = format!(r"\\?\{{project}}\secrets\{}\key", deep());
    let paths = [r"secrets\key", r"secrets.\key", r"\\?\{project}\secrets\key", &long, ".env.", ".env ", ".env::$DATA"];
    expect(&["edit(secrets/*)", "edit(.env)"], Full, "refuse", &paths);
}
