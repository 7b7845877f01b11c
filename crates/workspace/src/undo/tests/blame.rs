use reins_protocol::ErrorCode;
use reins_protocol::FileVerdict::{Kept, Safe};
use reins_protocol::KeptReason::NoToolCall;

use super::*;

fn other() -> Option<KeptReason> {
    Some(KeptReason::OtherSession { session: "other".into(), title: String::new() })
}

fn preview(world: &World, turn: &PastTurn) -> Done {
    let plan = world.restoring("own", |restorer| restorer.plan_undo(std::slice::from_ref(turn), &[]).unwrap());
    Done { id: String::new(), files: plan.files() }
}

fn changed_at(path: &Path) -> Timestamp {
    let about = path.symlink_metadata().unwrap();
    #[cfg(unix)]
    return about.ctime() * 1000 + about.ctime_nsec() / 1_000_000;
    #[cfg(windows)]
    return about.modified().unwrap().duration_since(std::time::UNIX_EPOCH).unwrap().as_millis() as Timestamp;
}

/// Another session's turn in this folder.
fn rival(world: &World, folder: &Path, work: impl FnOnce()) -> RivalTurn {
    let take = || Some(world.snapshots.take(folder, None).unwrap());
    let (from, before) = (tick(), take());
    work();
    let (after, period) = (take(), Period { from, until: tick() });
    RivalTurn { session: "other".into(), folder: folder.to_owned(), before, after, period, calls: vec![period] }
}

#[test]
fn a_change_is_the_turns_only_within_two_seconds_of_a_call_and_a_deletion_has_its_folders_time() {
    let world = World::with(&[("in/gone", "old"), ("edited", "old")]);
    let edit = world.turn(|| world.write("edited", "new"));
    let deletion = world.turn(|| world.remove("in/gone"));
    for (turn, path, dated) in [(edit, "edited", "edited"), (deletion, "in/gone", "in")] {
        let at = changed_at(&world.at(dated));
        let with_call =
            |from, until| preview(&world, &PastTurn { calls: vec![Period { from, until }], ..turn.clone() });
        assert_eq!(with_call(at - 9000, at - 2000).verdicts(), [(path, Safe, None)]);
        assert_eq!(with_call(at + 2000, at + 9000).verdicts(), [(path, Safe, None)]);
        assert_eq!(with_call(at - 9000, Timestamp::MAX).verdicts(), [(path, Safe, None)]);
        assert_eq!(with_call(at - 9000, at - 2001).verdicts(), [(path, Kept, Some(NoToolCall))]);
        assert_eq!(with_call(at + 2001, at + 9000).verdicts(), [(path, Kept, Some(NoToolCall))]);
    }
}

#[test]
fn what_is_in_doubt_stays_unless_it_is_picked() {
    let world = World::with(&[("a", "old"), ("b", "old"), ("in/c", "old")]);
    let mut turn = world.turn(|| ["a", "b", "in/c"].into_iter().for_each(|name| world.write(name, "new")));
    turn.calls.clear();
    let turns = [turn];

    let misspelt = world.restoring("own", |restorer| restorer.plan_undo(&turns, &["i".into()]).err());
    assert_eq!(misspelt.unwrap().code, ErrorCode::Invalid);
    let done = world.undo_as("own", &turns, &["./a", world.at("in/").to_str().unwrap()]);
    assert_eq!(
        done.files.iter().map(|file| (file.verdict, file.pickable)).collect::<Vec<_>>(),
        [(Safe, true), (Kept, true), (Safe, true)]
    );
    assert_eq!(["a", "b", "in/c"].map(|name| world.read(name)), ["old", "new", "old"]);
    world.undo_as("own", &turns, &["."]);
    assert_eq!(world.read("b"), "old");
}

#[test]
fn another_session_is_suspected_only_of_what_changed_in_its_folder_while_it_ran() {
    for folder in ["project/inner", "project", ""] {
        let mut world = World::with(&[("project/inner/theirs", "old")]);
        let folder = dunce::canonicalize(world.at(folder)).unwrap();
        world.root = world.at("project");
        let mut rivals = Vec::new();
        let mut turn = world.turn(|| {
            world.write("inner/early", "ours");
            rivals.push(rival(&world, &folder, || {
                ["inner/theirs", "top"].into_iter().for_each(|name| world.write(name, "new"))
            }));
            world.write("inner/late", "ours");
        });
        turn.rivals = rivals;
        let top = if folder.ends_with("inner") { ("top", Safe, None) } else { ("top", Kept, other()) };
        let expected = [("inner/early", Safe, None), ("inner/late", Safe, None), ("inner/theirs", Kept, other()), top];
        assert_eq!(world.undo(&turn).verdicts(), expected, "in {folder:?}");
        assert_eq!(world.read("inner/theirs"), "new");
    }
}

#[test]
fn a_turn_with_no_snapshots_is_suspected_of_everything_and_one_with_no_calls_of_nothing() {
    let world = World::with(&[]);
    let mut rivals = Vec::new();
    let turn = world.turn(|| {
        world.write("early", "ours");
        rivals.push(rival(&world, &world.root, || world.write("during", "ours")));
    });
    let against = |rival| preview(&world, &PastTurn { rivals: vec![rival], ..turn.clone() });
    let blind = against(RivalTurn { before: None, after: None, ..rivals[0].clone() });
    assert_eq!(blind.verdicts(), [("during", Kept, other()), ("early", Kept, other())]);
    let talking = against(RivalTurn { calls: Vec::new(), ..rivals[0].clone() });
    assert_eq!(talking.verdicts(), [("during", Safe, None), ("early", Safe, None)]);
    let later = against(RivalTurn { before: None, ..rival(&world, &world.root, || ()) });
    assert_eq!(later.verdicts(), talking.verdicts());
}

#[test]
fn what_another_sessions_undo_wrote_during_a_turn_is_not_the_turns() {
    let world = World::with(&[("f", "old")]);
    let theirs = world.turn(|| world.write("f", "theirs"));
    let ours = world.turn(|| drop(world.undo_as("other", &[theirs], &[])));
    assert_eq!(world.undo(&ours).verdicts(), [("f", Kept, other())]);
    assert_eq!(world.read("f"), "old");
}

#[test]
fn a_renamed_folder_goes_back_whole_whatever_else_changed_beside_it() {
    let world = World::with(&[("src/deep/a", "old"), ("src/edited", "old")]);
    tick();
    let turn = world.turn(|| {
        fs::rename(world.at("src"), world.at("lib")).unwrap();
        world.write("lib/edited", "new");
        tick();
        world.write("notes", "mine");
    });
    // With its slack, the call covers only the time from the rename to the edit.
    let (from, until) = (changed_at(&world.at("lib")), changed_at(&world.at("lib/edited")));
    let calls = vec![Period { from: from + SLACK_MS, until: until - SLACK_MS }];
    world.undo_as("own", &[PastTurn { calls, ..turn }], &[]);
    assert_eq!(["src/deep/a", "src/edited", "notes"].map(|path| world.read(path)), ["old", "old", "mine"]);
    assert!(!world.at("lib").exists());
}
