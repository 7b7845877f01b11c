use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::*;
use crate::install::transaction::Stage;

/// Changes that between them edit, make and remove files, folders and a link.
fn scenes() -> Vec<(World, InstallRequest)> {
    let rules = || {
        let world = World::with(&[(CODEX, "\u{feff}mine\r\n"), ("elsewhere.md", "linked\n")]);
        world.link(CLAUDE, "../elsewhere.md");
        world
    };
    let (installed, hooks) = (rules(), World::for_hooks(&[(".claude/settings.json", "{}")]));
    installed.force(Install, "codex claude kiro");
    let restorable = rules();
    restorable.force(Install, "claude kiro");
    let scenes = [
        (rules(), Install, "codex claude kiro"),
        (installed, Uninstall, ""),
        (restorable, Restore, ""),
        (hooks, Install, "codex claude"),
    ];
    let with_request = |(world, action, harnesses): (World, _, _)| {
        let request = InstallRequest { force: true, ..world.request(action, harnesses) };
        (world, request)
    };
    scenes.into_iter().map(with_request).collect()
}

fn everything(world: &World) -> impl PartialEq + std::fmt::Debug + use<> {
    (world.tree(), fs::read(world.home.join("install").join(records::FILE)).ok())
}

/// Runs each scene with `fault` at its first stage, then at its second, and so on until it gets through.
fn at_each_stage(fault: fn() -> io::Result<()>, afterwards: fn(&World)) {
    for (world, request) in scenes() {
        let (before, mut faults) = (everything(&world), 0);
        loop {
            let mut seen = 0;
            let mut watcher = |_| {
                seen += 1;
                if seen == faults + 1 { fault() } else { Ok(()) }
            };
            let outcome = catch_unwind(AssertUnwindSafe(|| world.installer().change_watched(&request, &mut watcher)));
            if let Ok(Ok(_)) = outcome {
                break;
            }
            afterwards(&world);
            assert_eq!(everything(&world), before, "{request:?} at stage {faults}");
            faults += 1;
            assert!(faults < 30, "{outcome:?}");
        }
        assert!(faults >= 11 && everything(&world) != before, "{request:?} had {faults} stages");
    }
}

#[test]
fn a_failure_at_each_stage_leaves_every_file_as_it_was() {
    at_each_stage(|| Err(io::ErrorKind::StorageFull.into()), |_| ());
}

/// Nothing tidies up as the stack unwinds, so this leaves what `kill -9` would.
#[test]
fn a_crash_at_each_stage_is_rolled_back_by_the_next_command() {
    at_each_stage(|| resume_unwind(Box::new(())), |world| drop(world.installer().status().unwrap()));
}

#[test]
fn a_file_that_changes_between_check_and_apply_is_kept() {
    let world = World::with(&[(CODEX, "mine\n"), (CLAUDE, "also mine\n")]);
    let mut watcher = |stage| {
        if stage == Stage::Apply(1) {
            world.write(CODEX, "saved just now\n");
        }
        Ok(())
    };
    let error = world.installer().change_watched(&world.request(Install, ""), &mut watcher).unwrap_err();
    assert!(error.message.ends_with("AGENTS.md: something else changed it meanwhile"), "{error}");
    assert_eq!([world.read(CLAUDE), world.read(CODEX)], ["also mine\n", "saved just now\n"]);
}

fn named_backups(error: &ReinsError) -> &str {
    error.message.split_once("The backups are in ").unwrap().1
}

#[test]
fn a_rollback_that_cannot_finish_names_the_backups_and_is_tried_again() {
    let world = World::with(&[(CODEX, "mine\n"), (CLAUDE, "also mine\n")]);
    let before = world.tree();
    let mut watcher = |stage| match stage {
        Stage::Commit | Stage::RollBack(0) => Err(io::Error::other("the disk is gone")),
        _ => Ok(()),
    };
    let error = world.installer().change_watched(&world.request(Install, ""), &mut watcher).unwrap_err();
    assert!(error.message.contains("CLAUDE.md: the disk is gone") && backs_up(named_backups(&error), "also mine\n"));
    assert_eq!(world.state("claude"), InstallState::NotInstalled);
    assert_eq!(world.tree(), before);
}

#[test]
fn what_the_user_wrote_after_a_crash_is_not_rolled_back() {
    let world = World::with(&[(CODEX, "mine\n"), (CLAUDE, "also mine\n")]);
    let mut watcher = |stage| if stage == Stage::Commit { resume_unwind(Box::new(())) } else { Ok(()) };
    let request = world.request(Install, "");
    catch_unwind(AssertUnwindSafe(|| world.installer().change_watched(&request, &mut watcher))).unwrap_err();
    world.edit(CODEX, |text| text + "added\n");
    assert!(backs_up(named_backups(&world.installer().status().unwrap_err()), "mine\n"));
    world.run(Uninstall, "");
    assert_eq!([world.read(CLAUDE), world.read(CODEX)], ["also mine\n", "mine\nadded\n"]);
}

#[test]
fn changes_at_once_take_turns() {
    let world = &World::with(&[(CLAUDE, "mine\n")]);
    let before = world.tree();
    std::thread::scope(|scope| {
        for id in ["claude", "opencode", "codex", "pi"] {
            scope.spawn(move || world.run(Install, id));
        }
    });
    assert_eq!(world.read(CLAUDE).matches("reins:begin").count(), 1);
    world.run(Uninstall, "");
    assert_eq!(world.tree(), before);
}
