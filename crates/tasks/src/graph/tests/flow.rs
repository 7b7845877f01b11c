use CheckStatus::Passed;
use Party::Lead;
use TaskState::*;

use super::*;

const MERGED: Landing = Landing::Merged(Vec::new());

#[test]
fn a_diamond_runs_through_a_repair_and_a_conflict() {
    let mut bench = Bench::new(2, true);
    for (needs, owner) in [(vec![], 1), (vec![1], 1), (vec![1], 2), (vec![2, 3], 1)] {
        bench.add(TaskSpec { needs, ..checked_spec() }, owner);
    }
    assert_holds(&bench.prompt(member(1)), &["You are m1 (tester)", "Be thorough.", "Do the work.", "`make`"]);
    bench.complete(member(1));
    bench.check(1, CheckStatus::Failed);
    let repair = bench.prompt(member(1));
    assert_holds(&repair, &["The checks of task 1 failed (round 1 of 1)", "what make printed"]);
    assert!(!repair.contains("You are") && !repair.contains("Do the work."), "{repair}");
    bench.complete(member(1));
    bench.check(1, Passed);
    bench.merge(1, MERGED);
    assert_eq!(bench.states(), [Done, Working, Working, Pending]);
    assert_holds(&bench.prompt(member(2)), &["Task 1 (m1) is done.", "Words of m1"]);

    for (owner, task) in [(2, 3), (1, 2)] {
        bench.complete(member(owner));
        bench.check(task, Passed);
        assert_eq!(effects(&bench.team).last(), Some(&Effect::Merge(3)));
    }
    bench.merge(3, MERGED);
    bench.merge(2, Landing::Conflict(vec!["a.txt".into()]));
    assert_eq!(bench.states(), [Done, Conflicted, Done, Pending, Working]);
    assert_holds(&bench.prompt(member(1)), &["Resolve the merge conflict of task 2", "a.txt"]);
    for task in [5, 4] {
        assert!(bench.turn_of(Lead).is_none());
        bench.complete(member(1));
        bench.see(Outcome::Checked { task, results: Ok([made(Passed), made(Passed)].concat()) });
        bench.merge(task, MERGED);
    }
    assert_holds(&bench.prompt(Lead), &["All tasks have ended: 5 done.", "reins/team", "Words of m2"]);
    bench.complete(Lead);
    assert_eq!(summary(&bench.team), TeamSummary { members: 2, ..TeamSummary::default() });
    assert_eq!(bench.team.spent, Spent { turns: 7, millis: 0, cost_usd: Some(7.0) });
}

#[test]
fn a_task_fails_when_its_rounds_run_out_or_its_checks_do_not_run() {
    let mut bench = Bench::new(2, true);
    bench.add(checked_spec(), 1);
    for _ in 0..2 {
        bench.complete(member(1));
        bench.check(1, CheckStatus::TimedOut);
    }
    assert_holds(&bench.prompt(Lead), &["Task 1 (m1) failed: its checks still fail", "what make printed"]);
    let outcome = ReviewOutcome::Shut { error: ReinsError::invalid("No verdict") };
    let mut shut = made(CheckStatus::Failed);
    shut[0].review = Some(Box::new(Review { reviewer: None, outcome }));
    for results in [vec![], made(CheckStatus::Cancelled), shut] {
        bench.user(TeamAction::RetryTask { task: 1 });
        bench.complete(member(1));
        bench.see(Outcome::Checked { task: 1, results: Ok(results) });
        assert!(matches!(bench.problem(1), Some(TaskProblem::Broken { .. })));
    }
}

#[test]
fn without_git_writers_take_turns_and_readers_do_not_wait() {
    let mut bench = Bench::new(2, false);
    bench.user(TeamAction::AddMember { member: member_spec("reader", Access::ReadOnly) });
    for owner in [Some(1), None, Some(3)] {
        bench.add(checked_spec(), owner);
    }
    bench.complete(member(1));
    assert_eq!(bench.states(), [Checking, Pending, Working]);
    bench.check(1, Passed);
    assert_eq!(bench.states(), [Done, Working, Working]);
}

#[test]
fn a_task_that_asked_waits_for_the_one_it_asked() {
    let mut bench = Bench::new(3, false);
    bench.add(spec(&[]), 1);
    bench.act(member(1), message(member(2), "Which port?", true)).unwrap();
    bench.complete(member(1));
    assert_holds(&bench.prompt(member(2)), &["Message from m1", "Which port?"]);
    bench.act(member(2), message(member(3), "Do you know?", false)).unwrap();
    bench.complete(member(2));
    bench.act(member(3), message(member(1), "By the way", false)).unwrap();
    bench.complete(member(3));
    bench.complete(member(1));
    assert_eq!(bench.team.troubles, [Trouble::EveryoneWaits { tasks: vec![1] }]);
    assert_holds(&bench.prompt(Lead), &["Everyone waits: task 1 for an answer from m2."]);
    bench.complete(Lead);
    assert!(bench.turn_of(Lead).is_none() && summary(&bench.team).needs_user);

    bench.user(message(member(1), "8080", false));
    bench.complete(member(1));
    assert_eq!((bench.states(), bench.team.troubles), (vec![Done], vec![]));
}

#[test]
fn a_back_and_forth_is_held_until_someone_steps_in() {
    let mut bench = Bench::new(2, true);
    for round in 0..12 {
        let (from, to) = (member(round % 2 + 1), member(2 - round % 2));
        bench.act(from, message(to, "No, you", false)).unwrap();
        if round > 0 {
            bench.complete(from);
        }
    }
    assert_eq!(bench.team.troubles, [Trouble::BackAndForth { between: vec![member(1), member(2)] }]);
    assert_eq!(bench.team.deliveries.iter().map(|delivery| delivery.to).collect::<Vec<_>>(), [Lead]);
    bench.act(Lead, message(member(1), "Use tabs", false)).unwrap();
    assert_holds(&bench.prompt(member(1)), &["No, you", "Use tabs"]);
    assert_eq!(bench.team.troubles, []);
}

#[test]
fn a_timeout_leaves_out_the_wait_for_the_user() {
    let mut bench = Bench::new(1, true);
    bench.add(TaskSpec { timeout: 10, ..spec(&[]) }, 1);
    bench.wait(4000);
    bench.see(Outcome::Asking { delivery: 1, asking: true });
    assert_eq!((next_wake(&bench.team), bench.team.members[0].state), (None, MemberState::Asking));
    bench.wait(100_000);
    bench.see(Outcome::Asking { delivery: 1, asking: false });
    assert_eq!(next_wake(&bench.team), Some(110_000));
    bench.wait(6000);
    assert!(effects(&bench.team).contains(&Effect::Stop(1)));
    assert_holds(&bench.prompt(Lead), &["failed: it timed out"]);
}

#[test]
fn three_failed_turns_stop_a_member_until_it_is_retried() {
    let mut bench = Bench::new(1, true);
    bench.add(spec(&[]), 1);
    bench.add(spec(&[]), 1);
    (0..3).for_each(|_| bench.end(member(1), TurnEnd::Failed { message: "Overloaded".into() }));
    assert_eq!((bench.states(), bench.team.members[0].state), (vec![Failed, Pending], MemberState::Failed));
    assert_holds(&bench.prompt(Lead), &["3 turns in a row failed", "Overloaded"]);
    bench.act(Lead, TeamAction::RetryMember { member: 1 }).unwrap();
    assert_eq!(bench.states(), [Working, Pending]);
}

#[test]
fn each_part_of_the_budget_pauses_the_team_until_it_is_raised() {
    let plenty = Budget::default();
    for (budget, pause) in [
        (Budget { turns: 1, ..plenty }, TeamPause::Turns),
        (Budget { minutes: 1, ..plenty }, TeamPause::Time),
        (Budget { cost_usd: 0.5, ..plenty }, TeamPause::Cost),
    ] {
        let mut bench = Bench::new(1, false);
        bench.user(TeamAction::SetBudget { budget });
        bench.add(spec(&[]), 1);
        bench.add(spec(&[1]), 1);
        bench.wait(60_000);
        bench.complete(member(1));
        assert_eq!((bench.team.pause, bench.states()), (Some(pause), vec![Done, Pending]));
        bench.refusal(Party::User, TeamAction::Resume);
        bench.delegate(Lead);
        bench.user(TeamAction::SetBudget { budget: plenty });
        assert_eq!(bench.states(), [Done, Pending, Working]);
        bench.user(TeamAction::Resume);
        assert_eq!(bench.states(), [Done, Working, Working]);
    }
}

#[test]
fn switching_teams_off_pauses_a_working_team() {
    let mut bench = Bench::new(1, true);
    bench.add(spec(&[]), 1);
    bench.context.teams_on = false;
    bench.settle();
    assert_eq!(bench.team.pause, Some(TeamPause::SwitchedOff));
    bench.refusal(Party::User, TeamAction::Resume);
}

#[test]
fn the_lead_hears_of_its_delegates_together_and_only_once() {
    let mut bench = Bench::new(0, true);
    [Lead, Lead, Lead, Party::User].into_iter().for_each(|who| bench.delegate(who));
    bench.complete(member(1));
    bench.act(Lead, TeamAction::Read { messages: vec![1] }).unwrap();
    bench.complete(member(2));
    bench.complete(member(4));
    assert!(bench.turn_of(Lead).is_none());
    bench.complete(member(3));
    assert_eq!(bench.turn_of(Lead).unwrap().messages, [2, 3]);
    assert_holds(&bench.prompt(Lead), &["Task 2 (codex-2) is done.", "Words of codex-2", "Words of codex-3"]);
    bench.act(Lead, TeamAction::FollowUp { member: 1, prompt: "And this".into() }).unwrap();
    assert_holds(&bench.prompt(member(1)), &["Task 5, from the lead", "And this"]);
    bench.complete(Lead);
    assert_eq!(bench.team.spent, Spent::default());
}

#[test]
fn stopping_the_lead_stops_everyone_and_wakes_nobody() {
    let mut bench = Bench::new(1, true);
    bench.add(spec(&[]), 1);
    bench.delegate(Lead);
    bench.see(Outcome::LeadStopped);
    assert!(bench.team.deliveries.iter().all(|delivery| delivery.stopping));
    [1, 2].into_iter().for_each(|id| bench.end(member(id), TurnEnd::Cancelled));
    assert_eq!((bench.states(), summary(&bench.team).active), (vec![Working, Cancelled], false));
    bench.user(TeamAction::Resume);
    assert_holds(&bench.prompt(member(1)), &["Go on with task 1"]);
    bench.see(Outcome::LeadDeleted);
    assert_eq!(bench.states(), [Cancelled, Cancelled]);
}

#[test]
fn after_a_restart_nothing_runs_until_the_user_returns() {
    let mut bench = Bench::new(2, true);
    bench.add(spec(&[]), 1);
    bench.user(message(member(2), "Look at this", false));
    bench.delegate(Lead);
    bench.see(Outcome::Restarted);
    assert_eq!((bench.team.pause, bench.states()), (Some(TeamPause::Restarted), vec![Working, Failed]));
    assert_eq!(summary(&bench.team), TeamSummary { members: 2, delegates: 1, active: false, needs_user: true });

    bench.context.turn += 1;
    bench.settle();
    assert_holds(&bench.prompt(Lead), &["Task 2 (codex-3) failed: it was interrupted"]);
    bench.user(TeamAction::Resume);
    assert_holds(&bench.prompt(member(1)), &["Go on with task 1", "Do the work."]);
    let reminder = bench.prompt(member(2));
    assert!(reminder.contains("Reins ended") && !reminder.contains("Look at this"), "{reminder}");
}

#[test]
fn a_lead_that_cannot_be_reached_is_not_tried_again_at_once() {
    let mut bench = Bench::new(1, true);
    bench.act(member(1), message(Lead, "Help", false)).unwrap();
    bench.end(Lead, TurnEnd::NotSent { error: Some("Not installed".into()) });
    assert!(!summary(&bench.team).active);
    assert_eq!(unread(&bench.team, Lead).count(), 1);
}

#[test]
fn the_lead_hears_of_files_that_a_member_changed_with_no_task() {
    for (git, changed_files) in [(true, true), (true, false), (false, true)] {
        let mut bench = Bench::new(1, git);
        bench.user(message(member(1), "Fix it", false));
        let (delivery, end) = (bench.turn_of(member(1)).unwrap().id, TurnEnd::Completed { result: "Fixed".into() });
        bench.see(Outcome::TurnEnded { delivery, end, spent: Spent::default(), changed_files });
        let is_told = bench.team.messages.iter().any(|it| it.about == Some(TeamNews::Strayed { member: 1 }));
        assert_eq!(is_told, git && changed_files);
    }
}
