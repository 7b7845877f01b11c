use reins_protocol::FileVerdict::Kept;
use reins_protocol::ReinsError;

use super::files::after_a_busy_turn;
use super::*;

#[test]
fn a_crash_at_any_step_is_rolled_back_unless_the_log_has_the_restore() {
    let (world, first, turn) = after_a_busy_turn();
    let last = world.tree();
    let (crashes, undo) = world.crash_until_logged(|| world.undo(&turn));
    assert!(crashes > 50, "only {crashes} steps were tried");
    assert_eq!(world.tree(), first);
    assert_eq!(restores(&world.snapshots).unwrap().len(), 1);
    world.redo_as("own", &undo.unwrap());
    assert_eq!(world.tree(), last);
}

#[test]
fn a_restore_that_cannot_be_logged_is_rolled_back_at_once() {
    let (world, _, turn) = after_a_busy_turn();
    let last = world.tree();
    let outcome = world.restoring("own", |restorer| {
        let mut plan = restorer.plan_undo(&[turn], &[]).unwrap();
        restorer.apply(&mut plan, RestoreKind::Undo, |_, _| Err(ReinsError::disk_full()))
    });
    assert_eq!((outcome, world.tree()), (Err(ReinsError::disk_full()), last));
    assert!(!Restorer::is_unsettled(&world.snapshots, &world.root));
}

const NAMES: [&str; 3] = ["deleted", "edited", "made"];

fn after_a_small_turn() -> (World, PastTurn) {
    let world = World::with(&[("deleted", "old"), ("edited", "old")]);
    let turn = world.turn(|| {
        world.remove("deleted");
        ["edited", "made"].into_iter().for_each(|name| world.write(name, "turn"));
    });
    (world, turn)
}

/// The same size as what the turn wrote.
fn save_all(root: &Path) {
    NAMES.into_iter().for_each(|name| fs::write(root.join(name), "user").unwrap());
}

fn assert_only_saves_are_left(world: &World, step: usize) {
    assert_eq!(NAMES.map(|name| world.read(name)), ["user"; 3], "at step {step}");
    assert_eq!(world.tree().len(), NAMES.len(), "at step {step}: {:?}", world.tree());
}

#[test]
fn a_file_that_is_saved_at_any_step_is_kept() {
    for step in 0.. {
        let (world, turn) = after_a_small_turn();
        let root = world.root.clone();
        let (done, has_saved) = interrupted(step, move || save_all(&root), || world.undo(&turn));
        if !has_saved {
            return assert!(step > 10);
        }
        assert_only_saves_are_left(&world, step);
        if step == 0 {
            assert_eq!(done.verdicts(), NAMES.map(|name| (name, Kept, Some(KeptReason::ChangedMeanwhile))));
        }
    }
}

#[test]
fn a_save_is_kept_though_a_crash_comes_just_after_or_before_it() {
    for (step, saves_first) in (0..).flat_map(|step| [(step, true), (step, false)]) {
        let (world, turn) = after_a_small_turn();
        let root = world.root.clone();
        if saves_first {
            // At the next checkpoint the save may be under a scratch name, and nowhere else.
            let save_then_crash = move || {
                save_all(&root);
                INTERRUPTION.set(Some((0, Box::new(|| resume_unwind(Box::new(()))))));
            };
            let _ = interrupted(step, save_then_crash, || catch_unwind(AssertUnwindSafe(|| world.undo(&turn))));
        } else {
            crashing(step, || world.undo(&turn));
            save_all(&root);
        }
        world.restoring("next", |_| ());
        assert_only_saves_are_left(&world, step);
        if !world.log.borrow().is_empty() && !saves_first {
            return assert!(step > 10);
        }
    }
}
