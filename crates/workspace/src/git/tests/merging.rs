use std::fs;

use reins_protocol::{ErrorCode, GitOutcome, Result};

use super::refused;
use crate::git::Merge;
use crate::git::testing::TestRepo;

fn begin() -> (TestRepo, TestRepo) {
    let main = TestRepo::new();
    main.write(".gitignore", "*.local\n").write("a", "a\n").write("b", "b\n").commit("Files");
    let work = main.worktree("work");
    (main, work)
}

fn merge(work: &TestRepo, squash: Option<&str>) -> Result<Option<String>> {
    work.git.commit_all("Work")?;
    let Some(merge) = Merge::plan(&work.git, "main")? else { return Ok(None) };
    let merge = merge.combine()?;
    let commit = merge.build(squash)?;
    assert!(merge.land(&commit)?);
    Ok(Some(commit))
}

/// All of the main checkout that a refusal must leave.
fn state(main: &TestRepo) -> (Vec<u8>, Vec<String>) {
    let look = |args: &[&str]| main.git.read(args).text().unwrap();
    let looks = [look(&["rev-parse", "HEAD", "main"]), look(&["status", "--short", "--ignored"]), look(&["diff"])];
    (fs::read(main.root.join(".git/index")).unwrap(), looks.into())
}

#[track_caller]
fn refused_untouched(main: &TestRepo, work: &TestRepo, code: ErrorCode, words: &str) {
    let before = state(main);
    refused(merge(work, None), code, words);
    assert!(before == state(main));
}

#[test]
fn uncommitted_work_of_every_kind_survives_a_merge() {
    let (main, work) = begin();
    main.write("moved", "on\n").commit("Move on");
    main.write("b", "staged\n").run(&["add", "b"]);
    main.write("b", "edited\n").write("src/untracked", "u\n").write("x.local", "ignored\n");
    main.run(&["config", "merge.autoStash", "true"]);
    main.run(&["config", "branch.main.mergeOptions", "--squash"]);
    main.script(".git/hooks/post-merge", "touch .git/merged");
    work.write("a", "A\n").write("src/new", "n\n");

    let commit = merge(&work, None).unwrap().unwrap();
    assert_eq!(main.run(&["rev-parse", "main", "work"]), format!("{commit}\n{commit}"));
    assert_eq!(
        main.run(&["log", "--no-walk=unsorted", "--format=%s", "main", "main^1", "main^2"]),
        "Merge branch 'work'\nMove on\nWork"
    );
    assert_eq!(main.run(&["status", "--short"]), "MM b\n?? src/untracked");
    assert_eq!(["a", "b", "x.local"].map(|path| main.read(path)), ["A\n", "edited\n", "ignored\n"]);
    assert_eq!(main.run(&["show", ":b"]), "staged");
    assert!(main.root.join(".git/merged").exists() && work.git.changes().unwrap().is_empty());
    assert_eq!(merge(&work, None).unwrap(), None);
}

#[test]
fn an_overlap_is_named_and_changes_nothing() {
    // What the user has, and what the branch writes.
    let cases = [
        ("a", "a"),
        ("new", "new"),
        ("x.local", "x.local"),
        ("d.local", "d.local/f"),
        ("d/x.local", "d"),
        ("e", "e/f"),
    ];
    for (users, branchs) in cases {
        let (main, work) = begin();
        main.write(users, "the user's\n");
        work.write(branchs, "the branch's\n").run(&["add", "-f", branchs]);
        refused_untouched(&main, &work, ErrorCode::Git, &format!(": {users}."));
        assert_eq!(main.read(users), "the user's\n");
    }
}

#[test]
fn a_staged_edit_overlaps_even_if_the_file_is_as_it_was() {
    let (main, work) = begin();
    main.write("a", "staged\n").run(&["add", "a"]);
    main.write("a", "a\n");
    work.write("a", "A\n");
    refused_untouched(&main, &work, ErrorCode::Git, ": a.");
}

#[test]
fn an_ignored_file_of_the_worktree_is_not_overwritten_by_the_base() {
    let (main, work) = begin();
    main.write("x.local", "shared\n").run(&["add", "-f", "x.local"]);
    main.commit("Track it");
    work.write("x.local", "mine\n").write("a", "A\n");
    refused_untouched(&main, &work, ErrorCode::Git, "x.local");
    refused(work.git.update_from("main", "Work"), ErrorCode::Git, "x.local");
    assert_eq!(work.read("x.local"), "mine\n");
}

#[test]
fn a_branch_is_squashed_twice_without_conflicting_with_itself() {
    let (main, work) = begin();
    main.script(".git/hooks/commit-msg", "printf '\\nChecked: yes\\n' >>\"$1\"");
    work.write("a", "one\n").commit("One");
    work.write("a", "two\n");
    merge(&work, Some("First")).unwrap().unwrap();
    work.write("a", "three\n");
    merge(&work, Some("Second")).unwrap().unwrap();
    assert_eq!(main.run(&["log", "--format=%s"]), "Second\nFirst\nFiles\nBegin");
    assert_eq!([main.run(&["log", "-1", "--format=%b"]), main.read("a")], ["Checked: yes\n", "three\n"]);
}

#[test]
fn a_base_that_is_not_checked_out_moves_alone() {
    let (main, work) = begin();
    main.run(&["switch", "-qc", "other"]);
    main.write("a", "the user's\n");
    work.write("a", "A\n");
    merge(&work, None).unwrap().unwrap();
    assert_eq!([main.run(&["show", "main:a"]), main.read("a")], ["A", "the user's\n"]);
}

#[test]
fn a_base_in_a_rebase_or_gone_is_refused() {
    let (main, work) = begin();
    work.write("a", "A\n");
    assert!(!main.git.write(["rebase", "--exec", "false", "HEAD~1"]).succeeds().unwrap());
    refused_untouched(&main, &work, ErrorCode::Git, "A rebase of main is under way");
    main.run(&["rebase", "--abort"]);
    main.run(&["branch", "-m", "main", "renamed"]);
    refused(merge(&work, None), ErrorCode::Git, "main no longer exists");
}

#[test]
fn a_hook_can_refuse_the_merge_and_cannot_change_it() {
    let (main, work) = begin();
    work.write("a", "A\n");
    main.script(".git/hooks/pre-merge-commit", "echo not today; exit 1");
    refused_untouched(&main, &work, ErrorCode::Git, "not today");
    main.script(".git/hooks/pre-merge-commit", "echo rewritten >a; git add a");
    merge(&work, None).unwrap().unwrap();
    assert_eq!([main.read("a"), work.read("a")], ["A\n", "rewritten\n"]);
}

#[test]
fn files_go_back_if_the_branch_cannot_be_moved() {
    let (main, work) = begin();
    work.write("a", "A\n").write("new", "n\n");
    main.write("b", "edited\n").write(".git/refs/heads/main.lock", "");
    refused(merge(&work, None), ErrorCode::Git, "main.lock");
    assert_eq!([main.run(&["status", "--short"]), main.read("a")], [" M b", "a\n"]);
}

#[test]
fn nothing_lands_on_a_base_that_has_moved_since_the_plan() {
    let (main, work) = begin();
    work.write("a", "A\n").commit("Work");
    let planned = Merge::plan(&work.git, "main").unwrap().unwrap().combine().unwrap();
    let commit = planned.build(None).unwrap();
    main.run(&["reset", "-q", "--hard", "HEAD~1"]);
    let before = state(&main);
    assert!(!planned.land(&commit).unwrap() && before == state(&main));
}

#[track_caller]
fn hand_over(work: &TestRepo) -> Vec<String> {
    let GitOutcome::Conflicted { files, prompt } = work.git.update_from("main", "Work").unwrap() else { panic!() };
    assert!(files.iter().all(|file| prompt.contains(&format!("- \"{file}\""))));
    files
}

#[test]
fn a_conflict_is_handed_over_and_its_markers_are_never_merged() {
    let (main, work) = begin();
    main.write("a", "main\r\n").commit("Main");
    work.write("a", "work\r\n").write("fixture", "<<<<<<< ours\n=======\n>>>>>>> theirs\n");
    refused_untouched(&main, &work, ErrorCode::MergeConflict, "work conflicts with main in a.");
    assert_eq!((work.read("a").as_str(), work.git.unfinished().unwrap()), ("work\r\n", None));

    assert_eq!([hand_over(&work), hand_over(&work)], [["a"], ["a"]]);
    refused_untouched(&main, &work, ErrorCode::MergeConflict, "not resolved in a.");
    work.write("a", "<<<<<<< HEAD\r\nboth\r\n").run(&["add", "a"]);
    refused_untouched(&main, &work, ErrorCode::MergeConflict, "not resolved in a.");
    work.commit("The harness commits the markers itself");
    refused_untouched(&main, &work, ErrorCode::MergeConflict, "not resolved in a.");
    assert_eq!(hand_over(&work), ["a"]);

    work.write("a", "both\r\n");
    merge(&work, None).unwrap().unwrap();
    assert_eq!(main.read("a"), "both\r\n");
}

#[test]
fn a_conflict_with_no_markers_needs_a_choice() {
    let (main, work) = begin();
    main.write("a", "\0main").run(&["rm", "-q", "b"]);
    main.commit("Main");
    work.write("a", "\0work").write("b", "B\n");
    assert_eq!(hand_over(&work), ["a", "b"]);
    work.write("a", "\0both");
    refused_untouched(&main, &work, ErrorCode::MergeConflict, "not resolved in b.");
    work.run(&["add", "b"]);
    merge(&work, None).unwrap().unwrap();
    assert_eq!([main.read("a"), main.read("b")], ["\0both", "B\n"]);
}

/// The main checkout and a worktree, each with its own clone of the submodule `lib`.
fn with_submodule() -> [TestRepo; 4] {
    let (main, library) = (TestRepo::new(), TestRepo::new());
    let local = ["-c", "protocol.file.allow=always", "submodule"];
    main.run(&[&local[..], &["add", "-q", library.root.to_str().unwrap(), "lib"]].concat());
    main.write(".gitignore", "lib").commit("Add a submodule");
    let work = main.worktree("work");
    work.run(&[&local[..], &["update", "-q", "--init"]].concat());
    let (main_lib, work_lib) = (main.at(&main.root.join("lib")), main.at(&work.root.join("lib")));
    [main, work, main_lib, work_lib]
}

#[test]
fn a_submodule_that_the_base_moved_is_not_moved_back() {
    let [main, work, main_lib, work_lib] = with_submodule();
    let bumped = main_lib.write("README.md", "newer").commit("Newer");
    main.commit("Bump");
    merge(work.write("a", "one"), None).unwrap();
    assert_eq!(work_lib.read("README.md"), "newer");
    // As one is left that could not follow.
    work_lib.run(&["checkout", "-q", "HEAD~"]);
    merge(work.write("a", "two"), None).unwrap();
    assert_eq!(main.run(&["rev-parse", "main:lib"]), bumped);
}

#[test]
fn a_commit_made_in_the_worktrees_submodule_reaches_the_projects() {
    let [main, work, main_lib, work_lib] = with_submodule();
    let made = work_lib.write("fix", "fixed").commit("Fix");
    merge(&work, None).unwrap();
    assert_eq!(main_lib.read("fix"), "fixed");
    main.write("later", "").git.commit_all("Later").unwrap();
    assert_eq!(main.run(&["rev-parse", "main:lib"]), made);
}

#[test]
fn an_ignored_file_in_the_projects_submodule_is_not_overwritten() {
    let [_main, work, main_lib, work_lib] = with_submodule();
    main_lib.write(".gitignore", "local\n.gitignore").write("local", "mine");
    work_lib.write("local", "theirs").commit("Track it");
    merge(&work, None).unwrap();
    assert_eq!(main_lib.read("local"), "mine");
}

#[test]
fn a_commit_that_the_base_dropped_is_not_brought_back_and_a_rebased_one_is_no_obstacle() {
    let main = TestRepo::new();
    let began_at = main.write("secret", "s").commit("Oops");
    let work = main.worktree("work");
    main.run(&["commit", "-q", "--amend", "-m", "Reworded"]);
    work.git.require_nothing_dropped("main", &began_at).unwrap();
    main.run(&["reset", "-q", "--hard", "HEAD~"]);
    refused(work.git.require_nothing_dropped("main", &began_at), ErrorCode::Git, "would bring it back");
    work.run(&["rebase", "-q", "--onto", "main", &began_at]);
    work.git.require_nothing_dropped("main", &began_at).unwrap();
}

#[test]
fn neither_a_filter_of_the_repository_nor_a_sparse_checkout_is_in_the_way() {
    let main = TestRepo::new();
    main.run(&["config", "filter.shout.clean", "tr a-z A-Z"]);
    main.run(&["config", "filter.shout.smudge", "tr A-Z a-z"]);
    main.write(".gitattributes", "*.dat filter=shout").write("x.dat", "one").write("in/a", "").commit("Filtered");
    let work = main.worktree("work");
    work.run(&["sparse-checkout", "set", "in"]);
    main.write("x.dat", "one");
    merge(work.write("x.dat", "two").write("out/new", "n"), None).unwrap();
    assert_eq!([main.read("x.dat"), main.read("out/new")], ["two", "n"]);
}
