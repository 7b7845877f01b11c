use std::process::Command;

use super::*;

#[test]
fn every_harness_gets_the_rules_and_nothing_is_left_of_them() {
    let mut world = World::with(&[(".hermes/SOUL.md", "Be kind.\n"), (".openclaw/workspace/AGENTS.md", "# Mine\n")]);
    world.write("project/.git/HEAD", "ref: refs/heads/main\n");
    world.project = Some(world.path("project"));
    let before = world.tree();
    let ids: Vec<_> = world.installer().sites.iter().map(|site| site.harness.to_string()).collect();
    world.run(Install, &ids.join(" "));
    for place in world.installer().status().unwrap() {
        assert_eq!((place.state, kinds(&place.findings)), (InstallState::Installed, vec![]), "{}", place.harness);
        assert!(fs::read_to_string(place.path.unwrap()).unwrap().contains(RULES));
        let id = place.harness.as_str();
        assert_eq!(world.is_read_by(id), world.files(id).rule_kind().read_in_reins, "{id}");
    }
    assert_eq!(world.run(Install, "").backups, None);
    world.run(Uninstall, "");
    assert_eq!(world.tree(), before);
}

#[test]
fn with_no_harness_named_it_is_for_those_that_are_here_and_a_dry_run_writes_nothing() {
    let world = World::with(&[(CODEX, "secret line\n"), (".hermes/config.yaml", "")]);
    let before = world.tree();
    let outcome = world.installer().change(&InstallRequest { dry_run: true, ..world.request(Install, "") }).unwrap();
    let [change] = &outcome.changes[..] else { panic!("{outcome:?}") };
    assert!(change.diff.contains("+Say what you ran") && !change.diff.contains("secret line"));
    assert_eq!(kinds(&outcome.notes), [Kind::NotStarted]);
    assert_eq!((world.tree(), world.home.exists()), (before, false));
}

#[test]
fn lines_added_meanwhile_stay_even_in_a_file_that_we_made() {
    let world = World::with(&[(CODEX, "\u{feff}<!-- mine -->\r\nno final newline")]);
    world.run(Install, "codex claude");
    assert!(!world.read(CODEX).replace("\r\n", "").contains('\n'));
    world.edit(CODEX, |text| text.replace("mine -->", "mine -->\r\nabove") + "below\r\n");
    world.edit(CLAUDE, |text| text + "below\n");
    world.run(Uninstall, "");
    assert_eq!(world.read(CODEX), "\u{feff}<!-- mine -->\r\nabove\r\nno final newline\r\nbelow\r\n");
    assert_eq!(world.read(CLAUDE), "below\n");
}

#[test]
fn a_block_is_found_with_no_records() {
    let world = World::with(&[(CODEX, "mine")]);
    world.run(Install, "codex claude");
    fs::remove_dir_all(&world.home).unwrap();
    assert_eq!(world.state("codex"), InstallState::Installed);
    world.run(Uninstall, "");
    assert_eq!((world.read(CODEX).as_str(), world.path(CLAUDE).exists()), ("mine", false));
}

#[test]
fn an_edited_block_stops_every_harness_until_forced_and_can_be_restored() {
    let edits: [fn(String) -> String; 3] = [
        |text| text.replace("what you ran", "nothing"),
        |text| text.replace("<!-- reins:end -->", "my own"),
        |text| text.repeat(2),
    ];
    for edit in edits {
        let world = World::with(&[(CODEX, "mine\n")]);
        world.run(Install, "codex");
        world.edit(CODEX, edit);
        let edited = world.read(CODEX);
        assert_eq!((world.state("codex"), world.is_read_by("codex")), (InstallState::Blocked, false));
        for action in [Install, Uninstall, Restore] {
            assert_eq!(world.stopped(action, "claude codex"), [Kind::Edited]);
        }
        assert!(backs_up(world.force(Install, "codex").backups.unwrap(), &edited));
        assert!(world.is_read_by("codex") && world.read(CODEX).starts_with("mine\n"));
        assert_eq!(world.read(CODEX).contains("my own"), edited.contains("my own"));
        world.run(Restore, "");
        assert_eq!(world.read(CODEX), edited);
    }
}

#[test]
fn what_an_editor_does_unasked_is_no_edit() {
    let world = World::with(&[(CODEX, "mine\n")]);
    world.run(Install, "codex");
    world.edit(CODEX, |text| text.replace("-->\n", "-->\n\n").trim_end().replace('\n', "\r\n"));
    assert_eq!(world.state("codex"), InstallState::Installed);
}

#[test]
fn a_foreign_file_in_our_place_comes_back_after_a_forced_install() {
    let world = World::with(&[(".kiro/steering/reins.md", "About horses.\n"), (CODEX, "binary\0")]);
    let before = world.tree();
    assert_eq!(world.stopped(Install, "kiro codex"), [Kind::Foreign; 2]);
    assert_eq!(world.run(Uninstall, "").changes, []);
    world.force(Install, "kiro codex");
    assert!(world.is_read_by("kiro") && !world.read(".kiro/steering/reins.md").contains("horses"));
    // Enough steps for older backups to be pruned.
    for _ in 0..records::MAX_STEPS {
        world.run(Install, "pi");
        world.run(Uninstall, "pi");
    }
    assert_eq!(fs::read_dir(world.home.join("install/backups")).unwrap().count(), records::MAX_STEPS + 1);
    world.run(Uninstall, "");
    assert_eq!(world.tree(), before);
}

#[test]
fn restore_goes_back_one_step_and_keeps_what_the_user_added() {
    let mut world = World::with(&[(CODEX, "mine\n")]);
    world.run(Install, "codex claude");
    let (codex, claude) = (world.read(CODEX), world.read(CLAUDE));
    world.rules = Some("Newer rules");
    assert_eq!(world.state("codex"), InstallState::Outdated);
    world.run(Install, "codex claude");
    world.edit(CODEX, |text| text + "added\n");
    world.run(Restore, "");
    assert_eq!((world.read(CODEX), world.read(CLAUDE)), (codex + "added\n", claude.clone()));

    world.run(Uninstall, "");
    world.run(Restore, "claude");
    assert_eq!((world.read(CODEX).as_str(), world.read(CLAUDE)), ("mine\nadded\n", claude));
    world.run(Restore, "");
    world.run(Restore, "");
    assert_eq!((world.read(CODEX).as_str(), world.path(".claude").exists()), ("mine\nadded\n", false));
    assert_eq!(world.installer().change(&world.request(Restore, "")).unwrap_err().code, ErrorCode::NotFound);
}

#[test]
fn markers_in_a_code_fence_or_in_the_rules_are_text() {
    let example = "````md\n```\n<!-- reins:begin 123 -->\nexample\n<!-- reins:end -->\n````\n";
    let mut world = World::with(&[(CODEX, example), (CLAUDE, "mine\n~~~\nnever closed\n")]);
    world.rules = Some("one\n<!-- reins:end -->\n```\ntwo");
    let before = world.tree();
    world.run(Install, "codex claude");
    assert!(world.read(CODEX).starts_with(example) && world.is_read_by("codex"));
    assert!(world.read(CLAUDE).ends_with("two\n<!-- reins:end -->\n~~~\nnever closed\n"));
    world.run(Uninstall, "");
    assert_eq!(world.tree(), before);
}

#[test]
fn utf_16_stays_utf_16_with_a_warning() {
    let world = World::with(&[]);
    world.write(CODEX, Encoding::Utf16Little.encode("我的\r\n".as_bytes()));
    assert_eq!(kinds(&world.run(Install, "codex").notes), [Kind::NotUtf8]);
    let (encoding, text) = Encoding::decode(&fs::read(world.path(CODEX)).unwrap()).unwrap();
    assert!(encoding == Encoding::Utf16Little && String::from_utf8(text).unwrap().contains("先读再改。\r\n"));
    assert!(!world.is_read_by("codex"));
}

#[test]
fn no_file_of_the_users_is_hidden_and_the_block_follows_what_is_read() {
    let world =
        World::with(&[(CLAUDE, "mine\n"), (".pi/agent/CLAUDE.md", "pi's\n"), (".codex/AGENTS.override.md", "\n")]);
    world.run(Install, "opencode claude pi codex");
    assert!(!world.path(".config").exists() && !world.path(".pi/agent/AGENTS.md").exists());
    assert!(["opencode", "claude", "pi", "codex"].iter().all(|id| world.is_read_by(id)));
    assert_eq!(kinds(&world.run(Uninstall, "claude").notes), [Kind::Shared]);
    assert!(world.is_read_by("opencode"));
    world.run(Uninstall, "opencode");
    assert_eq!(world.read(CLAUDE), "mine\n");

    world.write(".codex/AGENTS.override.md", "for now\n");
    assert_eq!((world.state("codex"), world.is_read_by("codex")), (InstallState::Outdated, false));
    world.run(Install, "codex");
    assert!(world.is_read_by("codex") && !world.path(CODEX).exists());
}

#[test]
fn a_file_of_ours_gives_way_to_one_that_the_user_writes_later() {
    let world = World::with(&[]);
    world.run(Install, "opencode");
    world.write(CLAUDE, "mine\n");
    assert_eq!(world.state("opencode"), InstallState::Outdated);
    world.run(Install, "opencode");
    assert!(!world.path(".config").exists() && world.is_read_by("opencode"));
}

#[test]
fn a_file_that_the_harness_would_cut_stops_it() {
    let world = World::with(&[(CODEX, &"0123456789\n".repeat(2970)), (".hermes/SOUL.md", &"字".repeat(19_000))]);
    assert_eq!(world.stopped(Install, "codex hermes"), [Kind::TooLarge]);
    world.force(Install, "codex");
    assert!(!world.is_read_by("codex"));
    world.write(CLAUDE, "x".repeat(5 << 20));
    assert_eq!(world.stopped(Install, "claude"), [Kind::Unreadable]);
}

#[test]
fn a_projects_rules_stay_out_of_git_in_each_of_its_worktrees() {
    let mut world = World::with(&[("main/src/a.txt", "a")]);
    let user = world.user.clone();
    let git = |folder: &str, args: &str| {
        let mut git = Command::new("git");
        git.env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", &user)
            .current_dir(user.join(folder));
        let done = git.args(["-c", "user.name=a", "-c", "user.email=a@b.test"]).args(args.split(' ')).output().unwrap();
        assert!(done.status.success(), "{done:?}");
        String::from_utf8(done.stdout).unwrap()
    };
    for args in ["init", "add .", "commit -m first", "worktree add ../linked"] {
        git("main", args);
    }
    world.write("main/.git/info/exclude", "# mine\r\n*.log");
    for folder in ["linked", "main/src"] {
        world.project = Some(world.path(folder));
        assert_eq!(world.state("cursor"), InstallState::NotInstalled);
        world.run(Install, "cursor");
        assert!(world.is_read_by("cursor"));
        assert_eq!(git(folder, "status --porcelain"), "");
    }
    assert!(world.read("main/.cursor/rules/reins.mdc").starts_with("---\nalwaysApply: true\n---\n"));
    world.run(Uninstall, "cursor");
    assert!(!world.path("main/.cursor").exists() && world.path("linked/.cursor").exists());
    assert_eq!(git("linked", "status --porcelain"), "");
    world.project = None;
    world.run(Uninstall, "");
    assert!(!world.path("linked/.cursor").exists());
    assert_eq!(world.read("main/.git/info/exclude"), "# mine\r\n*.log");
}
