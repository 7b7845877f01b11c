use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use reins_protocol::FileVerdict::{Kept, Safe};
use reins_protocol::KeptReason::{Clash, InTheWay, Outside};
use reins_protocol::{ErrorCode, FileAction, OutsideReason};

use super::*;

/// A project, what it held at first, and a turn that has made every kind of change to it.
pub(super) fn after_a_busy_turn() -> (World, Tree, PastTurn) {
    let names =
        ["edited", "script", "deleted", "to-folder", "to-link", "to-file/in/x", "README", "same", "private/key"];
    let world = World::with(&names.map(|name| (name, name)));
    world.link("pointer", "same");
    world.link("was-link", &world.elsewhere);
    world.chmod("private", 0o700);
    let first = world.tree();
    let turn = world.turn(|| {
        world.write("edited", b"\0\xFF");
        world.chmod("script", 0o750);
        ["deleted", "to-folder", "to-file", "was-link", "private"].into_iter().for_each(|name| world.remove(name));
        ["to-folder/x", "to-file", "was-link/x", "new/deep/x"].into_iter().for_each(|name| world.write(name, "turn"));
        world.link("to-link", &world.elsewhere);
        world.link("pointer", "nowhere");
        fs::create_dir(world.at("empty")).unwrap();
        fs::rename(world.at("README"), world.at("readme")).unwrap();
    });
    (world, first, turn)
}

#[test]
fn every_kind_of_change_goes_back_and_forth_exactly() {
    let (world, first, turn) = after_a_busy_turn();
    let last = world.tree();
    let stamp = || world.at("same").metadata().map(|about| (about.ino(), about.ctime(), about.ctime_nsec())).unwrap();
    let untouched = stamp();

    let undo = world.undo(&turn);
    assert_eq!(world.tree(), first);
    assert!(undo.files.iter().all(|file| file.verdict == Safe), "{:?}", undo.files);
    let deleted = undo.files.iter().filter(|file| file.action == FileAction::Delete).map(|file| file.path.as_str());
    assert_eq!(deleted.collect::<Vec<_>>(), ["empty/", "new/deep/x", "readme", "to-folder/x", "was-link/x"]);
    world.redo(&undo);
    assert_eq!(world.tree(), last);
    assert_eq!((stamp(), tree_of(&world.elsewhere)), (untouched, Tree::new()));
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "APFS takes only Unicode names")]
fn a_name_need_not_be_unicode() {
    let (world, name) = (World::with(&[]), OsStr::from_bytes(b"caf\xE9"));
    let turn = world.turn(|| world.write(name, "turn"));
    let last = world.tree();
    let undo = world.undo_as("own", &[PastTurn { calls: Vec::new(), ..turn }], &["caf\u{FFFD}"]);
    assert_eq!((world.tree(), world.displaced_by(&undo)), (Tree::new(), last.clone()));
    world.redo(&undo);
    assert_eq!(world.tree(), last);
}

#[test]
fn a_folder_that_holds_someone_elses_file_stays() {
    let world = World::with(&[("was-file", "old")]);
    let turn = world.turn(|| {
        world.remove("was-file");
        ["made/x", "was-file/x"].into_iter().for_each(|name| world.write(name, "turn"));
    });
    ["made/mine", "was-file/mine"].into_iter().for_each(|name| world.write(name, "user"));
    let expected = [("made/x", Safe, None), ("was-file", Kept, Some(InTheWay)), ("was-file/x", Safe, None)];
    assert_eq!(world.undo(&turn).verdicts(), expected);
    assert_eq!(
        Vec::from_iter(world.tree().into_keys()),
        ["made", "made/mine", "was-file", "was-file/mine"].map(PathBuf::from)
    );
}

#[test]
fn a_file_that_cannot_have_its_old_name_back_keeps_its_new_one() {
    let world = World::with(&[("old", "precious")]);
    let turn = world.turn(|| fs::rename(world.at("old"), world.at("new")).unwrap());
    world.write("old", "another");
    assert_eq!(world.undo(&turn).verdicts(), [("new", Kept, Some(Clash)), ("old", Kept, Some(Clash))]);
    assert_eq!(world.read("new"), "precious");
}

#[test]
fn nothing_is_written_through_a_parent_that_became_a_link_before_or_after_the_plan() {
    for is_planned in [false, true] {
        let world = World::with(&[("in/deleted", "old"), ("in/edited", "old")]);
        let turn = world.turn(|| {
            world.remove("in/deleted");
            ["in/edited", "in/made"].into_iter().for_each(|name| world.write(name, "turn"));
        });
        // What the link leads to is just what the restore expects to find.
        let move_out = || {
            fs::rename(world.at("in"), world.elsewhere.join("in")).unwrap();
            world.link("in", world.elsewhere.join("in"));
            tree_of(&world.elsewhere)
        };
        let early = (!is_planned).then(move_out);
        let (moved, done) = world.restoring("own", |restorer| {
            let plan = restorer.plan_undo(&[turn], &[]).unwrap();
            (early.unwrap_or_else(move_out), world.apply(restorer, plan, RestoreKind::Undo))
        });
        assert_eq!(tree_of(&world.elsewhere), moved);
        assert!(done.files.len() >= 2 && done.files.iter().all(|file| file.verdict == Kept), "{:?}", done.files);
    }
}

#[test]
fn another_name_of_a_hard_link_keeps_its_content_and_mode() {
    let world = World::with(&[("content", "old"), ("mode", "old")]);
    let first = world.tree();
    let turn = world.turn(|| {
        world.write("content", "turn");
        world.chmod("mode", 0o755);
    });
    ["content", "mode"].into_iter().for_each(|name| fs::hard_link(world.at(name), world.elsewhere.join(name)).unwrap());
    let linked = tree_of(&world.elsewhere);
    world.undo(&turn);
    assert_eq!((world.tree(), tree_of(&world.elsewhere)), (first, linked));
}

#[test]
fn what_a_snapshot_left_out_is_never_taken_for_absent() {
    let world = World::with(&[(".gitignore", "data/\n"), ("data/precious", "old"), ("out/x", "old")]);
    let turn = world.turn(|| {
        world.write(".gitignore", "out/\n");
        world.write("out/x", "turn");
    });
    let outside = |path| (path, Kept, Some(Outside { why: OutsideReason::IgnoredFolder }));
    assert_eq!(world.undo(&turn).verdicts(), [(".gitignore", Safe, None), outside("data/"), outside("out/")]);
    assert_eq!([world.read("data/precious"), world.read("out/x")], ["old", "turn"]);
}

#[test]
fn what_was_displaced_can_be_listed_and_copied_out_until_its_session_is_erased() {
    let world = World::with(&[("in/edited", "old")]);
    let turn = world.turn(|| ["in/edited", "made"].into_iter().for_each(|name| world.write(name, "turn")));
    let (last, undo) = (world.tree(), world.undo(&turn));
    let listed = restores(&world.snapshots).unwrap();
    assert_eq!(
        (listed.len(), &listed[0].1.id, &listed[0].1.files),
        (1, &undo.id, &vec!["in/edited".into(), "made".into()])
    );

    let copy =
        |id: &str| copy_displaced(&world.snapshots, &world.root, id, &world.elsewhere).map_err(|error| error.code);
    assert_eq!([copy(""), copy("../x")], [Err(ErrorCode::NotFound); 2]);
    assert_eq!([copy(&undo.id[..8]), copy(&undo.id)], [Ok(2), Err(ErrorCode::Exists)]);
    assert_eq!(tree_of(&world.elsewhere), last);

    forget_restores(&world.snapshots, &["another".into()]);
    assert_eq!(restores(&world.snapshots).unwrap(), listed);
    forget_restores(&world.snapshots, &["own".into()]);
    assert_eq!(restores(&world.snapshots).unwrap(), []);
}

#[test]
fn edits_are_made_all_or_not_at_all() {
    let world = World::with(&[("a", "a"), ("b", "b")]);
    world.chmod("a", 0o640);
    world.link("out", &world.elsewhere);
    let first = world.tree();
    let file = |text: &str, executable| Body::File { bytes: text.into(), permissions: None, executable };
    let edit = |path: &str, expect, write| Edit { path: path.into(), expect, write };
    let with = |second| {
        let edits = vec![edit("a", file("a", None), file("A", Some(true))), second];
        world.restoring("own", |restorer| restorer.edit(edits)).map_err(|error| error.code)
    };
    assert_eq!(with(edit("b", file("stale", None), Body::Absent)), Err(ErrorCode::TooLate));
    assert_eq!(with(edit("out/x", Body::Absent, file("x", None))), Err(ErrorCode::Exists));
    for path in ["", "../elsewhere/x", world.elsewhere.join("x").to_str().unwrap()] {
        assert_eq!(with(edit(path, Body::Absent, file("x", None))), Err(ErrorCode::Invalid));
    }
    assert_eq!((world.tree(), tree_of(&world.elsewhere)), (first.clone(), Tree::new()));

    let b = world.at("b");
    let overtaken =
        interrupted(0, move || fs::write(b, "user").unwrap(), || with(edit("b", file("b", None), file("B", None))));
    assert_eq!((overtaken.0, world.read("a"), world.read("b")), (Err(ErrorCode::TooLate), "a".into(), "user".into()));

    let id = with(edit("new/c", Body::Absent, file("c", None))).unwrap();
    assert_eq!((&world.tree()[Path::new("a")], world.read("new/c")), (&Found::File("A".into(), 0o750), "c".into()));
    assert_eq!(world.displaced_by(&Done { id, files: Vec::new() })[Path::new("a")], first[Path::new("a")]);
}

#[test]
fn a_read_only_folder_of_the_turns_goes_and_one_of_the_users_is_not_forced() {
    let world = World::with(&[("locked/x", "old")]);
    let turn = world.turn(|| {
        ["cache/in/x", "locked/x"].into_iter().for_each(|name| world.write(name, "turn"));
        ["cache/in/x", "cache/in", "cache"].into_iter().for_each(|name| world.chmod(name, 0o555));
    });
    world.chmod("locked", 0o555);
    let last = world.tree();

    let undo = world.undo(&turn);
    assert!(!world.at("cache").exists());
    let is_refused = matches!(undo.files[1].reason, Some(KeptReason::Unwritable { .. }));
    let is_root = world.root.metadata().unwrap().uid() == 0;
    assert_eq!((is_refused, world.read("locked/x").as_str()), if is_root { (false, "old") } else { (true, "turn") });
    world.redo(&undo);
    assert_eq!(world.tree(), last);
    // So that the scratch folder can be removed.
    ["cache/in", "cache", "locked"].into_iter().for_each(|name| world.chmod(name, 0o755));
}

#[test]
fn a_file_that_comes_back_with_no_known_mode_heeds_the_umask() {
    // The umask is the whole process's, so the test runs itself in another.
    if std::env::var_os("HAS_UMASK").is_none() {
        let mut again = std::process::Command::new("sh");
        again.args(["-c", r#"umask 027; exec "$0" heeds_the_umask"#]).arg(std::env::current_exe().unwrap());
        let said = String::from_utf8(again.env("HAS_UMASK", "1").output().unwrap().stdout).unwrap();
        return assert!(said.contains("1 passed"), "{said}");
    }
    let world = World::with(&[]);
    let bring_back = |path: &str, executable| {
        let write = Body::File { bytes: Vec::new(), permissions: None, executable: Some(executable) };
        Edit { path: path.into(), expect: Body::Absent, write }
    };
    world.restoring("own", |restorer| restorer.edit(vec![bring_back("in/a", false), bring_back("run", true)])).unwrap();
    let modes = ["in", "in/a", "run"].map(|path| world.at(path).metadata().unwrap().mode() & 0o777);
    assert_eq!(modes, [0o750, 0o640, 0o750]);
}
