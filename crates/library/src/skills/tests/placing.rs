use reins_protocol::{ErrorCode, SkillScope, SkillState};

use super::super::offered;
use super::*;

#[test]
fn every_harness_that_is_here_sees_it_exactly_once() {
    let user = User::new();
    user.skill("a", "");
    let skill = &user.add("a", &[]).unwrap().skills[0];
    let expected = ["home/.claude/skills/a", "home/.codex/skills/a", "home/.pi/agent/skills/a", "reins/skills/a"];
    assert_eq!(user.places(skill), expected);
    let mut readers: Vec<_> = skill.places.iter().flat_map(|place| place.harnesses.clone()).collect();
    readers.sort();
    assert_eq!(readers, ids(&["claude", "codex", "opencode", "pi", "reins"]));
    assert!(skill.clashes.is_empty());
}

#[test]
fn a_copy_that_would_be_seen_twice_is_set_aside() {
    let user = User::new();
    user.skill("a", "");
    assert_eq!(user.places(&user.add("a", &["opencode"]).unwrap().skills[0]), ["home/.config/opencode/skills/a"]);
    let added = user.add("a", &["claude"]).unwrap();
    assert_eq!(user.places(&added.skills[0]), ["home/.claude/skills/a"]);
    assert!(added.notes[1].ends_with("get it too: opencode"), "{:?}", added.notes);
}

#[test]
fn the_source_and_a_copy_in_a_repository_are_not_set_aside() {
    let copy = "home/.config/opencode/skills/a";
    for source in [copy, "home/.config/opencode/skills", "home/.config/opencode/skills/a/SKILL.md", "a"] {
        let user = User::new();
        user.skill("a", "");
        user.skill(copy, "");
        if source == "a" {
            user.write("home/.config/.git/HEAD", "");
        }
        let before = user.state("home/.config");
        assert!(user.add(source, &["claude"]).unwrap().changed);
        assert_eq!(user.state("home/.config"), before, "{source}");
    }
}

#[test]
fn a_skill_with_crlf_is_not_in_its_own_way() {
    let user = User::new();
    let written = text("a", "Body").replace('\n', "\r\n");
    user.write("home/.claude/skills/a/SKILL.md", &written);
    user.add("home/.claude/skills/a", &[]).unwrap();
    assert_eq!(user.read("home/.claude/skills/a/SKILL.md"), written);
    assert_eq!(user.read("home/.codex/skills/a/SKILL.md"), text("a", "Body"));
}

#[test]
fn a_link_to_the_manifest_alone_is_not_broken() {
    let user = User::new();
    user.skill("home/.claude/skills/a", "");
    user.link("home/.codex/skills/a/SKILL.md", "home/.claude/skills/a/SKILL.md");
    let before = user.state("home");
    assert!(user.global().disable("a", &ids(&["claude"])).unwrap_err().message.contains("would break"));
    user.global().disable("a", &[]).unwrap();
    user.global().enable("a", &[], false).unwrap();
    assert_eq!(user.state("home"), before);
}

#[test]
fn linked_folders_are_one_even_before_they_exist() {
    let user = User::new();
    user.skill("a", "");
    user.link("home/.codex/skills", "../.agents/skills");
    user.link("home/.claude/skills", "home/.codex/skills");
    let skill = &user.add("a", &[]).unwrap().skills[0];
    assert_eq!((user.places(skill), skill.harnesses.len()), (vec!["home/.agents/skills/a".to_owned()], 5));
    assert_eq!(user.global().disable("a", &[]).unwrap().skills[0].places.len(), 1);
    assert!(user.root.join("home/.claude/skills").is_symlink());
}

#[test]
fn another_skill_of_the_name_stops_all_unless_it_may_be_replaced_and_is_then_kept() {
    let user = User::new();
    user.skill("pack/a", "");
    user.skill("pack/b", "New");
    user.skill("home/.agents/skills/b", "Old");
    user.link("home/.claude/skills/b", "../../.agents/skills/b");
    let before = user.state("home");
    assert_eq!(user.add("pack", &[]).unwrap_err().code, ErrorCode::Exists);
    assert_eq!(user.state("home"), before);

    let added = user.global().add(&user.package("pack").unwrap(), &[], true).unwrap();
    assert_eq!(user.places(&added.skills[1]), ["home/.agents/skills/b", "home/.claude/skills/b"]);
    assert_eq!(user.read("home/.claude/skills/b/SKILL.md"), text("b", "New"));
    let old = user.global().list().skills.into_iter().find(|skill| skill.state == SkillState::Replaced).unwrap();
    assert!(!user.global().enable("b", &[], false).unwrap().changed);
    user.global().enable(&old.id, &[], true).unwrap();
    assert_eq!(user.read("home/.claude/skills/b/SKILL.md"), text("b", "Old"));
}

#[test]
fn a_file_that_the_user_added_or_a_folder_that_is_no_skill_is_not_overwritten() {
    let user = User::new();
    user.skill("a", "");
    user.add("a", &["codex"]).unwrap();
    for (file, harness) in [("home/.codex/skills/a/mine", "codex"), ("home/.pi/agent/skills/a/mine", "pi")] {
        user.write(file, "");
        assert_eq!(user.add("a", &[harness]).unwrap_err().code, ErrorCode::Exists);
    }
}

#[test]
fn a_failure_at_any_step_leaves_every_file_as_it_was() {
    for crosses in [false, true] {
        let user = User::new();
        user.skill("pack/a", "");
        user.skill("pack/b", "New");
        user.skill("home/.codex/skills/b", "Old");
        let (before, package) = (user.state("home"), user.package("pack").unwrap());
        faults::CROSSES_DEVICES.set(crosses);
        let failures = (0..).take_while(|steps| {
            faults::STEPS_LEFT.set(Some(*steps));
            let failed = user.global().add(&package, &ids(&["codex", "pi"]), true).is_err();
            assert!(!failed || user.state("home") == before && user.global().list().skills.len() == 1, "{steps}");
            failed
        });
        assert_eq!(failures.count(), 12);
    }
}

#[test]
fn a_clash_says_which_wins_where() {
    let user = User::new();
    for folder in ["home/.claude", "home/.agents"] {
        user.skill(&format!("{folder}/skills/a"), "Global");
        user.skill(&format!("{}/skills/a", folder.replace("home", "project")), "Project");
    }
    user.skill("home/.codex/skills/.system/bundled", "");
    let skills = user.project().list().skills;
    assert_eq!(skills.iter().map(|skill| skill.scope).collect::<Vec<_>>(), [SkillScope::Project, SkillScope::Global]);
    let clash = &skills[0].clashes[0];
    assert_eq!(
        [&clash.wins, &clash.loses, &clash.undecided],
        [&ids(&["pi", "reins"]), &ids(&["claude"]), &ids(&["opencode", "codex"])]
    );
    let offered = offered(user.built_in(Some(&user.root.join("project"))));
    assert_eq!(offered.iter().map(|it| &it.folder).collect::<Vec<_>>(), [&user.root.join("project/.agents/skills/a")]);
}

#[test]
fn a_skill_that_harnesses_would_skip_is_listed_with_the_reason() {
    let user = User::new();
    user.write("home/.codex/skills/a/skill.md", "---\nname: a\ndescription: Use when: x\n---\n");
    user.write("home/.codex/skills/b/SKILL.md", [0xff]);
    let problems: Vec<_> = user.global().list().skills.into_iter().filter_map(|skill| skill.problem).collect();
    assert!(problems[0].contains("not strict YAML; its file is not spelled") && problems[1].contains("not UTF-8"));
}

#[test]
fn a_project_cannot_lead_a_write_or_a_read_out_of_itself() {
    let user = User::new();
    user.skill("a", "");
    user.link("project/.claude/skills", "home/elsewhere");
    let add = |harness| user.project().add(&user.package("a").unwrap(), &ids(&[harness]), false);
    assert!(add("claude").unwrap_err().message.contains("leads out"));
    assert_eq!(add("hermes").unwrap_err().code, ErrorCode::Unsupported);
    assert_eq!(user.places(&add("pi").unwrap().skills[0]), ["project/.pi/skills/a"]);

    user.write("home/diary.md", "Marmalade");
    user.link("project/.agents/skills/x/SKILL.md", "home/diary.md");
    assert_eq!(offered(user.built_in(Some(&user.root.join("project")))), []);
}
