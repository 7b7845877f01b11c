use std::os::unix::fs::PermissionsExt;

use reins_protocol::{ErrorCode, SkillState};

use super::*;

fn states(skills: &Skills) -> Vec<SkillState> {
    skills.list().skills.iter().map(|skill| skill.state).collect()
}

#[test]
fn what_is_disabled_or_removed_comes_back_as_it_was_on_any_file_system() {
    for crosses in [false, true] {
        let user = User::new();
        user.skill("home/.agents/skills/a", "Body");
        let script = user.write("home/.agents/skills/a/.git/run", "x");
        fs::set_permissions(script, fs::Permissions::from_mode(0o750)).unwrap();
        user.link("home/.agents/skills/a/out", "../nowhere");
        user.link("home/.claude/skills/a", "../../.agents/skills/a");
        let (before, skills) = (user.state("home"), user.global());
        assert!(skills.list().skills[0].clashes.is_empty());
        faults::CROSSES_DEVICES.set(crosses);

        skills.disable("A", &[]).unwrap();
        assert_eq!((states(&skills), user.state("home").len()), (vec![SkillState::Disabled], 5));
        assert_eq!(skills.show("a").unwrap().body, "Body");
        assert!(!skills.disable("a", &[]).unwrap().changed);
        skills.enable("a", &[], false).unwrap();
        assert_eq!(user.state("home"), before);

        let removed = skills.remove("a", &[]).unwrap();
        skills.enable(&removed.skills[0].id, &[], false).unwrap();
        assert_eq!((user.state("home"), user.state("reins/skills-held").len()), (before, 1));
    }
}

#[test]
fn the_target_of_a_link_is_never_moved_replaced_or_deleted() {
    let user = User::new();
    user.skill("dotfiles/a", "Mine");
    user.skill("a", "New");
    user.link("home/.codex/skills/a", "dotfiles/a");
    user.link("home/.claude/skills/a", "dotfiles/a");
    let (before, skills) = (user.state("dotfiles"), user.global());
    skills.add(&user.package("a").unwrap(), &ids(&["codex"]), true).unwrap();
    skills.disable("a", &[]).unwrap();
    skills.remove("a", &[]).unwrap();
    assert_eq!(skills.purge("a").unwrap().skills.len(), 3);
    assert_eq!((user.state("dotfiles"), states(&skills)), (before, Vec::new()));
}

#[test]
fn a_folder_stays_while_another_harness_links_to_it() {
    let user = User::new();
    user.skill("home/.codex/skills/a", "");
    user.link("home/.claude/skills/a", "home/.codex/skills/a");
    assert!(user.global().disable("a", &ids(&["codex"])).unwrap_err().message.contains("would break"));
    let disabled = user.global().disable("a", &ids(&["claude"])).unwrap();
    assert_eq!(user.places(&disabled.skills[0]), ["home/.claude/skills/a"]);
    assert_eq!(disabled.notes, ["These read it from the same folder: opencode"]);
}

#[test]
fn a_linked_pack_moves_only_as_its_link() {
    let user = User::new();
    user.skill("clone/skills/a", "");
    user.skill("clone/skills/b", "");
    user.link("home/.agents/skills/powers", "clone/skills");
    let (before, skills) = (user.state("clone"), user.global());
    assert_eq!(skills.list().skills[0].pack.as_deref(), Some("powers"));
    assert!(skills.disable("a", &[]).unwrap_err().message.ends_with("by the name powers"));
    assert_eq!(skills.disable("powers", &[]).unwrap().skills[0].description, "a, b");
    assert_eq!(user.state("clone"), before);
    assert_eq!(skills.enable("powers", &[], false).unwrap().skills.len(), 2);
}

#[test]
fn enabling_keeps_whatever_has_taken_the_place() {
    let user = User::new();
    user.skill("home/.codex/skills/a", "First");
    let skills = user.global();
    skills.disable("a", &[]).unwrap();
    user.skill("home/.codex/skills/a", "Second");
    assert_eq!(skills.enable("a", &[], false).unwrap_err().code, ErrorCode::Exists);
    assert_eq!(skills.purge("a").unwrap_err().code, ErrorCode::NotFound);
    skills.enable("a", &[], true).unwrap();
    let bodies = skills.list().skills.into_iter().map(|skill| (skill.state, skills.show(&skill.id).unwrap().body));
    assert_eq!(
        bodies.collect::<Vec<_>>(),
        [(SkillState::Enabled, "First".to_owned()), (SkillState::Replaced, "Second".to_owned())]
    );
}

#[test]
fn a_failure_halfway_moves_nothing() {
    let user = User::new();
    user.skill("home/.codex/skills/a", "");
    user.skill("home/.claude/skills/a", "");
    let (before, skills) = (user.state("home"), user.global());
    faults::STEPS_LEFT.set(Some(1));
    skills.disable("a", &[]).unwrap_err();
    assert_eq!((user.state("home"), states(&skills)), (before, vec![SkillState::Enabled]));
}

#[test]
fn a_change_keeps_to_its_scope() {
    let user = User::new();
    user.skill("home/.codex/skills/a", "");
    user.skill("project/.codex/skills/a", "");
    user.project().remove("a", &[]).unwrap();
    assert_eq!(states(&user.project()), [SkillState::Removed, SkillState::Enabled]);
    assert_eq!(states(&user.global()), [SkillState::Enabled]);
    assert_eq!(user.project().disable("a", &[]).unwrap_err().code, ErrorCode::NotFound);
}

#[test]
fn a_copy_with_other_line_ends_is_no_clash_and_one_that_stays_removed_is_named() {
    let user = User::new();
    let text = "---\nname: a\ndescription: Does it\n---\nBody\n";
    user.write("home/.agents/skills/a/SKILL.md", text);
    user.write("home/.claude/skills/a/SKILL.md", text.replace('\n', "\r\n"));
    let skills = user.global();
    assert!(skills.list().skills.iter().all(|skill| skill.clashes.is_empty()));

    skills.disable("a", &["claude".into()]).unwrap();
    skills.remove("a", &[]).unwrap();
    assert!(skills.enable("a", &[], false).unwrap().notes[0].contains("still removed"));
}
