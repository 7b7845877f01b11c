//! What Windows and macOS do differently: letter case, read-only and locked files, reserved names and long paths.

use reins_protocol::FileVerdict::Safe;

use super::*;

#[track_caller]
fn assert_goes_back_and_forth(world: &World, work: impl FnOnce()) {
    let (first, turn) = (world.tree(), world.turn(work));
    let (last, undo) = (world.tree(), world.undo(&turn));
    assert_ne!(first, last);
    assert!(undo.files.iter().all(|file| file.verdict == Safe), "{:?}", undo.files);
    assert_eq!(world.tree(), first);
    world.redo(&undo);
    assert_eq!(world.tree(), last);
}

/// By way of a third name, since some file systems take the two for the same and do nothing.
fn change_case(world: &World, from: &str, to: &str) {
    fs::rename(world.at(from), world.at("aside")).unwrap();
    fs::rename(world.at("aside"), world.at(to)).unwrap();
    assert!(world.tree().contains_key(Path::new(to)));
}

#[test]
fn a_rename_that_changes_only_letter_case_goes_back() {
    let world = World::with(&[("README", "old"), ("Notes", "old"), ("Src/in/a", "old")]);
    assert_goes_back_and_forth(&world, || {
        for (from, to) in [("README", "readme"), ("Notes", "notes"), ("Src", "src")] {
            change_case(&world, from, to);
        }
        world.write("notes", "turn");
    });
}

#[test]
fn a_read_only_file_goes_back_like_any_other() {
    let world = World::with(&[("edited", "old")]);
    assert_goes_back_and_forth(&world, || {
        for name in ["edited", "made"] {
            world.write(name, "turn");
            world.chmod(name, 0o444);
        }
    });
}

#[test]
fn a_path_may_be_longer_than_260_characters() {
    let deep = "a folder with a long name/".repeat(14);
    let world = World::with(&[(&format!("{deep}edited"), "old")]);
    assert_goes_back_and_forth(&world, || {
        ["edited", "made"].iter().for_each(|name| world.write(deep.clone() + name, "turn"))
    });
}

#[test]
fn a_name_that_windows_reserves_or_trims_is_a_file_like_any_other() {
    let world = World::with(&[("notes", "old")]);
    let exact = |name: &str| reins_disk::verbatim(&world.root).join(name);
    let (first, names) = (world.tree(), ["notes.", "nul"]);
    let turn = world.turn(|| names.into_iter().for_each(|name| fs::write(exact(name), name).unwrap()));
    let undo = world.undo(&turn);
    assert_eq!((undo.verdicts(), world.tree()), (names.map(|name| (name, Safe, None)).into(), first));
    world.redo(&undo);
    assert_eq!(names.map(|name| fs::read_to_string(exact(name)).unwrap()), names);
}

#[test]
fn a_crash_at_any_step_of_a_change_of_case_is_rolled_back() {
    let world = World::with(&[("README", "old"), ("edited", "old")]);
    let first = world.tree();
    let turn = world.turn(|| {
        change_case(&world, "README", "readme");
        world.write("edited", "turn");
    });
    let (crashes, _) = world.crash_until_logged(|| world.undo(&turn));
    assert!(crashes > 10, "only {crashes} steps were tried");
    assert_eq!(world.tree(), first);
}

#[cfg(windows)]
#[test]
fn a_file_that_another_program_holds_is_kept_whole_and_the_rest_goes_back() {
    use std::os::windows::fs::OpenOptionsExt;
    /// As most editors open a file: others may read it, but not replace it.
    const SHARE_READ: u32 = 1;

    for sharing in [SHARE_READ, 0] {
        let world = World::with(&[("edited", "old"), ("free", "old")]);
        let turn = world.turn(|| ["edited", "free", "made"].into_iter().for_each(|name| world.write(name, "turn")));
        let hold = |name| File::options().read(true).share_mode(sharing).open(world.at(name)).unwrap();
        let held = ["edited", "made"].map(hold);
        let undo = world.undo(&turn);
        drop(held);
        let verdicts: Vec<_> = undo.files.iter().map(|file| (file.verdict, file.reason.is_some())).collect();
        assert_eq!(verdicts, [(FileVerdict::Kept, true), (Safe, false), (FileVerdict::Kept, true)], "{:?}", undo.files);
        assert_eq!(["edited", "free", "made"].map(|name| world.read(name)), ["turn", "old", "turn"]);
        assert_eq!(world.tree().len(), 3);
        assert_eq!(world.displaced_by(&undo).len(), 1);
    }
}
