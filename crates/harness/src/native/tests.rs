#![cfg(unix)]

use reins_protocol::Settings;

use super::*;
use crate::catalog;

fn files(id: &str, variables: &[(&str, &str)]) -> Files {
    let env = Environment::from_vars([("HOME", "/home/me")].iter().chain(variables).copied());
    Files::of(&id.into(), &env).unwrap()
}

fn paths<const N: usize>(paths: [&str; N]) -> Vec<PathBuf> {
    paths.map(PathBuf::from).into()
}

#[test]
fn every_harness_has_a_row_that_its_account_variable_moves() {
    let catalog = catalog::all(&Settings::default());
    assert_eq!(catalog.len(), ROWS.len());
    for row in catalog {
        let usual = files(row.id.as_str(), &[]);
        let rules = usual.rule_files(Some(Path::new("/project"))).unwrap();
        assert!(rules.candidates.contains(&rules.usual), "{}", row.id);
        assert_eq!(rules.usual.starts_with("/project"), rules.kind.scope == Scope::Project, "{}", row.id);
        assert!(usual.skill_folders(None)[0].own && !usual.mcp_files(None).is_empty(), "{}", row.id);
        if let Some(variable) = row.vendor.unwrap().home_variable {
            assert_eq!(files(row.id.as_str(), &[(variable, "/account")]).home(), Path::new("/account"));
        }
    }
}

#[test]
fn an_empty_or_relative_variable_is_unset_and_a_tilde_is_the_home() {
    let home = |value| files("codex", &[("CODEX_HOME", value)]).home().to_owned();
    assert_eq!(
        ["", "here", "~/my codex"].map(home),
        *paths(["/home/me/.codex", "/home/me/.codex", "/home/me/my codex"])
    );
}

#[test]
fn claude_codes_servers_are_beside_its_folder_until_that_is_moved() {
    let first = |variables| files("claude", variables).mcp_files(None)[0].path.clone();
    let found = [first(&[][..]), first(&[("CLAUDE_CONFIG_DIR", "/account")][..])];
    assert_eq!(found, *paths(["/home/me/.claude.json", "/account/.claude.json"]));
}

#[test]
fn a_projects_skill_folders_come_first_and_own_before_shared() {
    let folders = files("codex", &[]).skill_folders(Some(Path::new("/p")));
    let found: Vec<_> = folders.into_iter().map(|folder| folder.path).collect();
    let expected = ["/p/.codex/skills", "/p/.agents/skills", "/home/me/.codex/skills", "/home/me/.agents/skills"];
    assert_eq!(found, paths(expected));
}

#[test]
fn opencode_falls_back_to_claude_codes_rules_unless_told_not_to() {
    let read = |variables| files("opencode", variables).rule_files(None).unwrap().candidates;
    assert_eq!(read(&[][..]), paths(["/home/me/.config/opencode/AGENTS.md", "/home/me/.claude/CLAUDE.md"]));
    let moved = [("OPENCODE_DISABLE_CLAUDE_CODE", "1"), ("OPENCODE_CONFIG_DIR", "/moved")];
    assert_eq!(read(&moved[..]), paths(["/moved/AGENTS.md"]));
}

/// Codex 0.177.4 gave this key and hash in `hooks/list`.
#[test]
fn an_approval_is_what_codex_computes() {
    let hooks = files("codex", &[]).hook_files().unwrap();
    let event = *hooks.events.iter().find(|event| event.matcher.is_some()).unwrap();
    let Approval { key, hash } = Approval::of(&hooks.path, event, (0, 0), "reins hook codex", 5);
    assert_eq!(key, "/home/me/.codex/hooks.json:post_tool_use:0:0");
    assert_eq!(hash, "sha256:30cf45f17e3391d4befcc1062cd00a594f1821b5f815bc77500db5c1cb411a0c");
}
