use std::os::unix::fs::PermissionsExt;

use super::*;

#[test]
fn two_harnesses_linked_to_one_file_share_one_block() {
    let world = World::with(&[("dotfiles/claude/shared.md", "mine\n")]);
    world.link(".claude", "dotfiles/claude");
    world.link(CLAUDE, "shared.md");
    world.link(CODEX, "../.claude/CLAUDE.md");
    let before = world.tree();
    assert_eq!(world.run(Install, "codex claude").changes.len(), 1);
    assert!(world.path(CODEX).is_symlink() && world.path(CLAUDE).is_symlink() && world.is_read_by("codex"));
    assert_eq!(kinds(&world.run(Uninstall, "codex").notes), [Kind::Shared]);
    world.run(Uninstall, "claude");
    assert_eq!(world.tree(), before);
}

#[test]
fn a_link_that_leaves_is_replaced_by_force_never_written_through_and_comes_back() {
    let world = World::with(&[("elsewhere/rules.md", "mine\n")]);
    world.link(CODEX, "../elsewhere/rules.md");
    world.link(CLAUDE, "../elsewhere/missing.md");
    world.link(".grok/AGENTS.md", "AGENTS.md");
    let before = world.tree();
    assert_eq!(world.stopped(Install, "codex claude grok"), [Kind::Link; 3]);
    world.force(Install, "codex claude grok");
    assert!(world.read(CODEX).starts_with("mine\n") && world.is_read_by("codex"));
    assert_eq!(world.read("elsewhere/rules.md"), "mine\n");
    world.run(Uninstall, "");
    assert_eq!(world.tree(), before);

    world.force(Install, "codex");
    world.edit(CODEX, |text| text + "added\n");
    assert_eq!(kinds(&world.run(Uninstall, "").notes), [Kind::Displaced]);
    assert_eq!([world.read(CODEX), world.read("elsewhere/rules.md")], ["mine\nadded\n", "mine\n"]);
}

#[test]
fn a_project_cannot_lead_the_rules_out_of_itself() {
    let mut world = World::with(&[(CLAUDE, "mine\n"), ("project/README.md", "theirs\n")]);
    world.project = Some(world.path("project"));
    world.run(Install, "cursor");
    fs::remove_dir_all(world.path("project/.cursor")).unwrap();
    world.link("project/.cursor", "../.claude");
    assert_eq!(world.stopped(Install, "cursor"), [Kind::Link]);
    world.link("project/.trae/rules/reins.md", "../../README.md");
    assert_eq!(world.stopped(Install, "trae"), [Kind::Foreign]);
    world.force(Install, "trae");
    assert_eq!(world.read("project/README.md"), "theirs\n");
}

#[test]
fn a_file_that_became_a_link_is_still_uninstalled() {
    let world = World::with(&[(CODEX, "mine\n")]);
    world.run(Install, "codex");
    fs::rename(world.path(CODEX), world.path(".codex/moved.md")).unwrap();
    world.link(CODEX, "moved.md");
    world.run(Uninstall, "codex");
    assert_eq!((world.read(CODEX).as_str(), world.path(CODEX).is_symlink()), ("mine\n", true));
}

#[test]
fn permissions_are_kept_and_heeded() {
    let world = World::with(&[(CODEX, "private\n"), (CLAUDE, "locked\n"), (".grok/AGENTS.md", "twin\n")]);
    let mode = |path| world.path(path).metadata().unwrap().permissions().mode() & 0o777;
    fs::set_permissions(world.path(CODEX), fs::Permissions::from_mode(0o640)).unwrap();
    fs::set_permissions(world.path(CLAUDE), fs::Permissions::from_mode(0o444)).unwrap();
    fs::hard_link(world.path(".grok/AGENTS.md"), world.path("twin.md")).unwrap();
    fs::create_dir_all(world.path(".qwen/QWEN.md")).unwrap();
    assert_eq!(world.stopped(Install, ""), [Kind::ReadOnly, Kind::HardLink, Kind::Unreadable]);
    assert!(world.installer().change(&InstallRequest { force: true, ..world.request(Install, "") }).is_err());
    world.force(Install, "codex claude");
    assert_eq!([mode(CODEX), mode(CLAUDE)], [0o640, 0o444]);
}
