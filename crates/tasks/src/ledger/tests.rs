use reins_protocol::*;
use reins_store::Book;
use serde_json::{Value, json};

use super::{Request, *};
use crate::tools::Arguments;

fn user(files: &str) -> Hand {
    Hand { harness: None, files: Some(files.into()), now: 1 }
}

fn model(files: &str) -> Hand {
    Hand { harness: Some("codex".into()), ..user(files) }
}

fn command(command: &str) -> Check {
    Check::Command { command: command.into(), timeout: 5 }
}

fn statement() -> Check {
    Check::Attest { statement: "It looks right".into() }
}

fn attest(holds: bool) -> TaskAction {
    TaskAction::Attest { statement: "It looks right".into(), holds }
}

fn needing(needs: &[TaskId]) -> TaskAction {
    TaskAction::Edit { title: None, goal: None, needs: Some(needs.to_vec()) }
}

fn add(book: &mut Book, criteria: &[Check], needs: &[TaskId]) -> Result<()> {
    book.id = book.tasks.len() as TaskId + 1;
    let (criteria, needs) = (criteria.to_vec(), needs.to_vec());
    open(book, TaskDraft { goal: "Port it".into(), criteria, needs, ..TaskDraft::default() }, String::new(), &user(""))
}

fn book_with(criteria: &[Check]) -> Book {
    let mut book = Book::default();
    add(&mut book, criteria, &[]).unwrap();
    book
}

fn judged(book: &Book, files: &str) -> Vec<Criterion> {
    criteria(find(&book.tasks, book.id).unwrap(), &book.history, Some(files))
}

fn verdicts(book: &Book, files: &str) -> Vec<Verdict> {
    judged(book, files).iter().map(|criterion| criterion.verdict).collect()
}

fn run(book: &Book, files: &str, status: CheckStatus) -> GateRun {
    let mut run = run_for(book.id, &judged(book, files), false).unwrap();
    run.results.iter_mut().for_each(|result| result.status = status);
    GateRun { files: files.into(), ..run }
}

fn verify(book: &mut Book, files: &str, status: CheckStatus) {
    let (run, revision) = (run(book, files, status), find(&book.tasks, book.id).unwrap().revision);
    record(book, revision, run, 2).unwrap();
}

#[track_caller]
fn refused(book: &Book, action: TaskAction, hand: &Hand, words: &str) {
    let error = act(&mut book.clone(), action, hand).unwrap_err();
    assert!(error.message.contains(words) && error.hint.is_some(), "{error}");
}

#[test]
fn a_task_completes_only_when_every_criterion_has_a_fresh_pass() {
    refused(&book_with(&[]), TaskAction::Complete, &user("a"), "no criteria");
    let mut book = book_with(&[command("make"), statement()]);
    refused(&book, TaskAction::Complete, &user("a"), "1. `make` exits with 0: not verified");
    verify(&mut book, "a", CheckStatus::TimedOut);
    refused(&book, TaskAction::Complete, &user("a"), "0: failed");
    verify(&mut book, "a", CheckStatus::Passed);
    refused(&book, TaskAction::Complete, &user("a"), "not attested");
    act(&mut book, attest(true), &user("a")).unwrap();
    assert_eq!(verdicts(&book, "b"), [Verdict::Stale; 2]);
    refused(&book, TaskAction::Complete, &user("b"), "stale");
    refused(&book, TaskAction::Complete, &Hand { files: None, ..user("") }, "stale");

    let mut withdrawn = book.clone();
    act(&mut withdrawn, attest(false), &user("a")).unwrap();
    assert_eq!(verdicts(&withdrawn, "a"), [Verdict::Passed, Verdict::Unverified]);

    act(&mut book, TaskAction::Complete, &model("a")).unwrap();
    assert_eq!(verdicts(&book, "b"), [Verdict::Passed; 2]);
    for action in [TaskAction::Cancel, attest(false), needing(&[])] {
        refused(&book, action, &user("a"), "is done");
    }
}

#[test]
fn evidence_counts_for_one_task_one_goal_and_one_definition() {
    let mut book = book_with(&[command("make")]);
    verify(&mut book, "a", CheckStatus::Passed);

    // Even if it came to lie in another task's history.
    let mut other = book.clone();
    add(&mut other, &[command("make")], &[]).unwrap();
    assert_eq!(verdicts(&other, "a"), [Verdict::Unverified]);

    let mut redefined = book.clone();
    let slower = Check::Command { command: "make".into(), timeout: 6 };
    for (add, remove) in [(slower.clone(), command("make")), (command("make"), slower)] {
        act(&mut redefined, TaskAction::Criteria { add: vec![add], remove: vec![remove] }, &user("a")).unwrap();
        assert_eq!(verdicts(&redefined, "a"), [Verdict::Unverified]);
    }

    let progress = TaskAction::Progress { checkpoint: Some("Half".into()), next_step: Some("Rest".into()) };
    act(&mut book, progress, &model("a")).unwrap();
    act(&mut book, needing(&[]), &user("a")).unwrap();
    assert_eq!(verdicts(&book, "a"), [Verdict::Passed]);

    let begun = run(&book, "a", CheckStatus::Passed);
    act(&mut book, TaskAction::Edit { title: None, goal: Some("More".into()), needs: None }, &user("a")).unwrap();
    record(&mut book, 0, begun.clone(), 3).unwrap();
    assert_eq!(verdicts(&book, "a"), [Verdict::Stale]);
    record(&mut book, 1, GateRun { changed: vec!["x".into()], ..begun }, 3).unwrap();
    assert_eq!(verdicts(&book, "a"), [Verdict::Stale]);
}

#[test]
fn a_model_can_make_a_task_only_harder() {
    let mut book = book_with(&[command("make"), statement()]);
    let removal = TaskAction::Criteria { add: vec![command("true")], remove: vec![command("make")] };
    for action in [attest(true), removal, needing(&[]), TaskAction::Cancel, TaskAction::Reopen, TaskAction::Remove] {
        refused(&book, action, &model("a"), "Only the user");
    }
    let more = TaskAction::Criteria { add: vec![command("make"), command("lint")], remove: Vec::new() };
    act(&mut book, more, &model("a")).unwrap();
    assert_eq!(book.tasks[0].task.spec.checks, [command("make"), statement(), command("lint")]);
}

#[test]
fn only_the_user_has_a_failed_review_repeated_on_the_same_files() {
    let mut book = book_with(&[Check::Review { review: ReviewCheck::by(None, None) }, command("make")]);
    let checks = |book: &Book, files, by_harness| run_for(1, &judged(book, files), by_harness).unwrap().results;
    assert_eq!(checks(&book, "a", true)[0].check, command("make"));
    verify(&mut book, "a", CheckStatus::Failed);
    let counts = [("a", true), ("a", false), ("b", true)].map(|(files, who)| checks(&book, files, who).len());
    assert_eq!(counts, [1, 2, 2]);
    verify(&mut book, "a", CheckStatus::Passed);
    assert_eq!(checks(&book, "a", false).len(), 1);
}

#[test]
fn needs_follow_the_rules_of_the_graph() {
    let mut book = book_with(&[command("make")]);
    add(&mut book, &[command("make")], &[1]).unwrap();
    assert!(add(&mut book.clone(), &[], &[9]).is_err() && start(&mut book, 1).is_err());
    verify(&mut book, "a", CheckStatus::Passed);
    refused(&book, TaskAction::Complete, &user("a"), "not done: #1");

    book.id = 1;
    refused(&book, needing(&[2]), &user("a"), "cycle: 1 → 2 → 1");
    refused(&book, TaskAction::Remove, &user("a"), "is open");
    act(&mut book, TaskAction::Cancel, &user("a")).unwrap();
    assert_eq!(book.tasks[1].task.progress.problem, Some(TaskProblem::NeedCancelled { need: 1 }));
    refused(&Book { id: 2, ..book.clone() }, TaskAction::Reopen, &user("a"), "which was cancelled");
    act(&mut book, TaskAction::Remove, &user("a")).unwrap();
    book.id = 2;
    act(&mut book, TaskAction::Reopen, &user("a")).unwrap();
    start(&mut book, 1).unwrap();
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let on_risk = ReviewCheck { risk: Some(Risk { paths: None, modules: 0 }), ..ReviewCheck::by(None, None) };
    let many: Vec<_> = (0..21).map(|number| command(&format!("test {number}"))).collect();
    let one =
        [command(" "), Check::Secrets, Check::Attest { statement: " ".into() }, Check::Review { review: on_risk }];
    for criteria in one.map(|check| vec![check]).into_iter().chain([many]) {
        assert!(add(&mut Book::default(), &criteria, &[]).is_err(), "{criteria:?}");
    }
    let long = Some("x".repeat(5000));
    let book = book_with(&[]);
    refused(&book, TaskAction::Progress { checkpoint: long.clone(), next_step: None }, &user(""), "over 4 KB");
    refused(&book, TaskAction::Progress { checkpoint: None, next_step: long }, &user(""), "over 1 KB");
}

#[test]
fn a_thread_hears_its_own_task_in_full_the_others_briefly_and_no_secret() {
    let mut book = Book::default();
    (0..11).for_each(|_| add(&mut book, &[command("TOKEN=swordfish make")], &[]).unwrap());
    for number in 0..12 {
        let checkpoint = Some(format!("\u{feff}Part {number}\r\nDB_PASSWORD=swordfish"));
        act(&mut book, TaskAction::Progress { checkpoint, next_step: Some("The\nrest".into()) }, &model("")).unwrap();
    }
    let text = wording::for_thread(&book.tasks, Some((&book.tasks[10], &book.history)));
    for words in ["Task #11: Port it", "(2 earlier", "- (codex) Part 11\n  DB", "Next step: The rest", "and 2 more"] {
        assert!(text.contains(words), "{words}: {text}");
    }
    assert!(!text.contains("swordfish") && !text.contains("- #11"), "{text}");
    assert!(!wording::for_thread(&book.tasks, None).contains("Goal"));
}

#[test]
fn a_call_loses_nothing_unseen_and_reaches_only_the_sessions_own_task() {
    let read = |call: Value| Request::read(Arguments(&call), Some(1), &["pi".into()]);
    assert_eq!(read(json!({"action": "take", "task": "#2", "goal": "", "needs": []})), Ok(Request::Take(2)));
    let update = read(json!({"action": "update", "task": 1, "reviewer": "PI", "attest": "It looks right"}));
    let criteria = vec![Check::Review { review: ReviewCheck::by(Some("pi".into()), None) }, statement()];
    assert_eq!(update, Ok(Request::Update { checkpoint: None, next_step: None, criteria }));
    for call in [
        json!({"action": "attest"}),
        json!({"action": "update"}),
        json!({"action": "verify", "task": 2}),
        json!({"action": "update", "next": "a", "goal": "Less"}),
        json!({"action": "open", "goal": "a", "checks": ["make"]}),
        json!({"action": "open", "goal": "a", "reviewer": "codex"}),
    ] {
        assert!(read(call.clone()).is_err(), "{call}");
    }
}
