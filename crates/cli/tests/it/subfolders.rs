//! Sessions whose project is a subfolder of its repository, and which reach outside it.

use std::fs;

use reins_testkit::Lab;
use serde_json::{Value, json};

use crate::support::{Terminal, eventually, script};

fn shell(lab: &Lab, line: &str) -> String {
    let output = lab.command("sh").current_dir(&lab.project).args(["-ec", line]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

fn repository() -> Lab {
    let lab = Lab::new(&["reins"]).unwrap();
    shell(&lab, "git init -qb main; mkdir sub; echo top > top; echo in > sub/in; echo '*.yml' > .gitignore");
    shell(&lab, "git add -A; git commit -qm Begin");
    lab
}

/// Gives the session.
fn run(lab: &Lab, flags: &[&str], commands: &[&str]) -> String {
    let steps: Vec<Value> = commands.iter().map(|line| json!({ "shell": line })).collect();
    let prompt = reins_testkit::script(steps.into());
    lab.reins(&[&["run", "--json", "--access", "full"], flags, &[&prompt]].concat()).exited(0).session()
}

/// The packet and the export.
fn what_leaves(lab: &Lab, session: &str) -> String {
    let file = lab.reins_home.join("../out.md");
    lab.reins(&["session", "export", session, "-o", file.to_str().unwrap()]).exited(0);
    let packet = lab.reins(&["handoff", session, "--to", "reins", "--dry-run"]).exited(0).stdout;
    packet + &fs::read_to_string(file).unwrap()
}

#[test]
fn an_ignored_file_stays_private_however_it_is_named_and_wherever_it_goes() {
    let lab = repository();
    shell(&lab, "echo walrus | tee local.yml > sub/local.yml");
    let whole = format!("cat '{}'", lab.project.join("local.yml").display());
    let reads =
        ["cat ../local.yml", &whole, "cat \"$PWD/local.yml\"", "cd .. && cat sub/../local.yml", "echo se''al a.yml"];
    let plain = run(&lab, &["--cwd", "sub"], &reads);
    let isolated = run(&lab, &["--worktree"], &[&whole, "echo se''al"]);
    let is_kept = |session: &str| {
        let text = what_leaves(&lab, session);
        assert!(text.contains("seal") && !text.contains("walrus"), "{text}");
    };
    is_kept(&plain);
    is_kept(&isolated);

    shell(&lab, "rm local.yml sub/local.yml");
    lab.reins(&["worktree", "remove", &isolated]).exited(0);
    is_kept(&plain);
    is_kept(&isolated);

    shell(&lab, "mkdir moving; cp .gitignore moving; echo walrus > moving/local.yml");
    let moved = run(&lab, &["--cwd", "moving"], &["cat local.yml", "echo se''al"]);
    fs::rename(lab.project.join("moving"), lab.reins_home.join("../moved")).unwrap();
    fs::remove_file(lab.project.join(".gitignore")).unwrap();
    is_kept(&moved);
}

#[test]
fn a_review_names_what_a_merge_would_take_from_outside() {
    let lab = repository();
    let work = "echo new > ../committed; git add ..; git commit -qm Work; echo more | tee -a ../top >> in";
    let session = run(&lab, &["--worktree", "--cwd", "sub"], &[work]);
    let diff = lab.reins(&["diff", &session, "--json"]).json();
    assert_eq!((&diff["outside"], &diff["files"][0]["path"]), (&json!(["committed", "top"]), &json!("in")));
    assert!(lab.reins(&["diff", &session]).exited(0).stderr.contains("  committed\n  top\n"));

    lab.reins(&["commit", &session]).exited(0);
    assert_eq!(shell(&lab, "git show --format= --name-only $(git branch --list 'reins/*' | cut -c3-)"), "sub/in\ntop");
    shell(&lab, "git commit -q --amend -m Rewritten");
    assert_eq!(lab.reins(&["diff", &session, "--json"]).json()["outside"], json!(["committed", "top"]));
}

#[test]
fn what_an_undo_replaced_is_found_from_any_folder_of_the_project() {
    let lab = repository();
    let session = run(&lab, &["--worktree", "--cwd", "sub"], &["echo walrus > in"]);
    lab.reins(&["undo", &session]).exited(0);
    lab.reins(&["worktree", "remove", &session]).exited(0);
    let found = lab.reins(&["recover", "--json"]).json();
    lab.reins(&["recover", found[0]["id"].as_str().unwrap(), "--to", "found"]).exited(0);
    assert_eq!(shell(&lab, "cat found/in"), "walrus");
    let elsewhere = lab.reins_home.join("logs");
    assert_eq!(lab.reins(&["recover", "--json", "--cwd", elsewhere.to_str().unwrap()]).json(), json!([]));
}

#[test]
fn a_deleted_session_changes_nothing() {
    let lab = repository();
    let prompt = script![{ "shell": "echo walrus > top" }];
    let session = lab.reins(&["run", "--json", "--access", "full", "--worktree", prompt]).session();
    lab.reins(&["session", "delete", &session]).exited(0);
    for command in [&["undo"][..], &["merge"], &["commit"], &["session", "fork"]] {
        assert!(lab.reins(&[command, &[&session]].concat()).exited(1).stderr.contains("was deleted"), "{command:?}");
    }
}

fn require_gate(lab: &Lab, check: &str) {
    fs::create_dir_all(lab.project.join(".reins")).unwrap();
    let table = format!("[gate]\nmode = 'required'\nchecks = ['{check}']");
    fs::write(lab.project.join(".reins/project.toml"), table).unwrap();
    shell(lab, "git add -A; git commit -qm Gate");
    lab.reins(&["project", "trust"]).exited(0);
}

#[test]
fn the_repositorys_gate_holds_in_a_subfolder_and_runs_at_the_top() {
    let lab = repository();
    require_gate(&lab, "grep -q good sub/in");
    let session = run(&lab, &["--worktree", "--cwd", "sub"], &["echo bad > in"]);
    lab.reins(&["verify", &session]).exited(1);
    assert_eq!(lab.reins(&["merge", &session, "--json"]).exited(1).error_code(), "gate");
    run(&lab, &["--session", &session], &["echo good > in"]);
    lab.reins(&["verify", &session]).exited(0);
    lab.reins(&["merge", &session]).exited(0);
    assert_eq!(shell(&lab, "cat sub/in"), "good");
}

#[test]
fn a_required_gate_lets_no_commit_out_that_it_has_not_seen() {
    let lab = repository();
    require_gate(&lab, "true");
    shell(&lab, "git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main");
    let session = run(&lab, &["--cwd", "sub"], &["echo more >> in; git commit -qam Inside"]);
    lab.reins(&["verify", &session]).exited(0);
    lab.reins(&["push", &session]).exited(0);
    shell(&lab, "echo more >> top; git commit -qam Outside");
    assert!(lab.reins(&["push", &session]).exited(1).stderr.contains("also change top"));
}

#[test]
fn a_fork_keeps_what_was_committed_outside_and_reverts_nothing_that_came_later() {
    let lab = repository();
    // A colleague's commit is older than the turns, and arrives after them.
    shell(&lab, "git switch -qc theirs; echo theirs > sub/theirs; git add -A");
    shell(&lab, "GIT_COMMITTER_DATE=2020-01-01T00:00 git commit -qm Theirs; git switch -q main");
    let isolated = run(&lab, &["--worktree", "--cwd", "sub"], &["echo new > ../new; git add ..; git commit -qm New"]);
    let plain = run(&lab, &[], &["echo mine > mine"]);
    shell(&lab, "rm mine; git merge -q theirs");
    for original in [plain, isolated] {
        let fork = lab.reins(&["session", "fork", &original, "--worktree", "--json"]).json();
        lab.reins(&["merge", fork["session"].as_str().unwrap()]).exited(0);
    }
    assert_eq!(shell(&lab, "cat mine new sub/theirs"), "mine\nnew\ntheirs");
}

#[test]
fn a_comparisons_checks_come_on_top_of_a_required_gates() {
    let lab = repository();
    require_gate(&lab, "false");
    let compared = lab.reins(&["compare", "--harness", "reins,reins", "--check", "true", "hello"]);
    let sessions = lab.reins(&["session", "list", "--json"]).json();
    let session = sessions[0]["id"].as_str().unwrap_or_else(|| panic!("{}", compared.stderr));
    let checks = lab.reins(&["gate", session, "--json"]).json()["gate"]["checks"].take();
    assert_eq!([&checks[0]["command"], &checks[1]["command"]], ["false", "true"]);
}

#[test]
fn a_comparison_whose_gate_is_not_trusted_leaves_nothing() {
    let lab = repository();
    require_gate(&lab, "true");
    shell(&lab, "sed s/true/false/ .reins/project.toml > new; mv new .reins/project.toml; git commit -qam Other");
    let compare = ["compare", "--json", "--cwd", "sub", "--harness", "reins,reins", "--check", "true", "hello"];
    assert_eq!(lab.reins(&compare).exited(1).error_code(), "untrusted");
    assert_eq!(lab.reins(&["session", "list", "--json"]).json(), json!([]));
    assert_eq!(shell(&lab, "git worktree list").lines().count(), 1);
}

/// Merges `other` while a call is open in the project, lets that call end with `own`, and undoes its turn.
fn undo_a_turn_around_a_merge(lab: &Lab, other: &str, own: &str) {
    let work = format!("touch ../begun; until [ -e ../merged ]; do sleep 0.05; done; {own}");
    let steps = reins_testkit::script(json!([{ "shell": work }]));
    let running = lab.start(&["run", "--json", "--access", "full", &steps]);
    eventually("the call is open", || lab.project.join("../begun").exists());
    lab.reins(&["merge", other]).exited(0);
    shell(lab, "touch ../merged");
    lab.reins(&["undo", &running.finish().exited(0).session()]);
}

#[test]
fn an_undo_leaves_what_another_sessions_merge_brought_meanwhile() {
    let lab = repository();
    let other = run(&lab, &["--worktree"], &["echo theirs > feature"]);
    undo_a_turn_around_a_merge(&lab, &other, "echo mine > own");
    assert_eq!(shell(&lab, "ls"), "feature\nsub\ntop");
}

#[test]
fn an_undo_leaves_what_such_a_merge_brought_into_a_submodule() {
    let lab = repository();
    shell(&lab, "git clone -q . ../lib; git -c protocol.file.allow=always submodule add -q ../lib; git commit -qm Lib");
    let other = run(&lab, &["--worktree"], &["cd lib; echo theirs > feature; git add -A; git commit -qm Feature"]);
    undo_a_turn_around_a_merge(&lab, &other, "true");
    assert_eq!(shell(&lab, "cat lib/feature"), "theirs");
}

#[test]
fn a_skill_at_the_top_is_offered_in_a_subfolder_and_in_a_worktree() {
    let lab = repository();
    shell(&lab, "mkdir -p .reins/skills/jam");
    fs::write(lab.project.join(".reins/skills/jam/SKILL.md"), "---\nname: jam\ndescription: Marmalade\n---\n").unwrap();
    for flags in [&["--cwd", "sub"][..], &["--worktree"]] {
        run(&lab, flags, &[]);
        assert!(lab.model.requests().last().unwrap().mentions("Marmalade"), "{flags:?}");
    }
}

#[test]
fn a_guard_holds_in_a_subfolder_and_in_a_worktree_that_git_made() {
    let lab = repository();
    let guard = |word| format!("if grep -q {word}; then exit 2; fi");
    fs::create_dir(lab.project.join(".reins")).unwrap();
    let table = format!("[hooks.theirs]\nevent = 'prompt'\ncommand = 'test -e top && {}'", guard("quince"));
    fs::write(lab.project.join(".reins/project.toml"), table).unwrap();
    lab.reins(&["project", "trust"]).exited(0);
    let project = lab.project.to_str().unwrap();
    lab.reins(&["hooks", "add", "mine", "--event", "prompt", "--project", project, &guard("damson")]).exited(0);
    shell(&lab, "git worktree add -q ../apart");
    for (folder, word) in [("sub", "quince"), ("../apart", "damson")] {
        lab.reins(&["run", "--cwd", folder, "hello"]).exited(0);
        assert_eq!(lab.reins(&["run", "--json", "--cwd", folder, word]).exited(1).error_code(), "hook");
    }
    shell(&lab, "git add -A; git commit -qm Guard");
    lab.reins(&["run", "--cwd", "sub", "--worktree", "hello"]).exited(0);
    assert_eq!(lab.reins(&["run", "--json", "--cwd", "sub", "--worktree", "quince"]).exited(1).error_code(), "hook");
}

#[test]
fn a_fork_is_no_way_to_bring_back_a_commit_that_the_base_dropped() {
    let lab = repository();
    shell(&lab, "echo oops > oops; git add -A; git commit -qm Oops");
    let original = run(&lab, &["--worktree"], &["echo mine > mine"]);
    shell(&lab, "git reset -q --hard HEAD~");
    let fork = lab.reins(&["session", "fork", &original, "--worktree", "--json"]).json();
    for session in [&original, fork["session"].as_str().unwrap()] {
        assert!(lab.reins(&["merge", session]).exited(1).stderr.contains("would bring it back"));
    }
}
