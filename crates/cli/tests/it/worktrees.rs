//! Sessions in worktrees of their own.

use std::fs;
use std::path::{Path, PathBuf};

use reins_protocol::{TerminalProgram, TerminalSize};
use reins_testkit::Lab;
use serde_json::{Value, json};

use crate::support::{App, Finished, REINS, Running, Terminal, await_gone, await_process, project_files, script};

fn git(lab: &Lab, folder: &Path, args: &[&str]) -> String {
    let output = lab.command("git").current_dir(folder).args(args).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

fn write(folder: &Path, path: &str, text: &str) {
    fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
    fs::write(folder.join(path), text).unwrap();
}

fn commit(lab: &Lab, folder: &Path) {
    git(lab, folder, &["add", "-A"]);
    git(lab, folder, &["commit", "-q", "-m", "Work"]);
}

fn make_repository(lab: &Lab) {
    git(lab, &lab.project, &["init", "-q", "-b", "main"]);
    write(&lab.project, ".gitignore", ".env\n");
    commit(lab, &lab.project);
}

fn repository() -> Lab {
    let lab = Lab::new(&["reins"]).unwrap();
    make_repository(&lab);
    lab
}

fn trust_set_up(lab: &Lab, table: &str) {
    write(&lab.project, ".reins/project.toml", &format!("[worktree]\n{table}\n"));
    lab.reins(&["project", "trust"]).exited(0);
}

fn isolated(lab: &Lab, prompt: &str) -> Finished {
    lab.reins(&["run", "--json", "--worktree", "--access", "edits", prompt])
}

fn cwd_of(lab: &Lab, session: &str) -> PathBuf {
    lab.reins(&["session", "show", session, "--json"]).json()["cwd"].as_str().unwrap().into()
}

fn worktrees(lab: &Lab) -> Value {
    lab.reins(&["worktree", "list", "--json"]).json()
}

#[test]
fn a_session_and_its_subagent_work_in_a_worktree_that_was_set_up() {
    let lab = repository();
    write(&lab.project, ".env", "GREETING=hi\n");
    write(&lab.project, ".reins/project.toml", "[worktree]\nsetup = 'cp .env made'\ncopy = ['.env']\n");
    let shown = lab.reins(&["project", "trust", "--dry-run", "--json"]).json();
    assert_eq!(shown["commands"], json!([{ "file": ".reins/project.toml", "command": "worktree.setup=cp .env made" }]));
    assert_eq!(isolated(&lab, "hello").exited(1).error_code(), "untrusted");
    lab.reins(&["project", "trust"]).exited(0);

    let task = script![{ "write": { "path": "child.txt", "content": "c" } }, { "text": "Done" }];
    let shared = lab.project.join("shared.txt");
    let prompt = script![
        { "write": { "path": "a.txt", "content": "a" } },
        { "write": { "path": shared, "content": "s" } },
        { "subagent": task },
        { "text": "Done" }
    ];
    let session = isolated(&lab, prompt).exited(0).session();
    let cwd = cwd_of(&lab, &session);
    let read = |name| fs::read_to_string(cwd.join(name)).unwrap();
    assert_eq!(["made", "a.txt", "child.txt"].map(read), ["GREETING=hi\n", "a", "c"]);
    assert_eq!(project_files(&lab), [".env", ".git", ".gitignore", ".reins"]);
    let listed = &worktrees(&lab)[0];
    assert_eq!(
        [&listed["state"], &listed["base"], &listed["sessions"]],
        [&json!("ready"), &json!("main"), &json!([session])]
    );
    assert_eq!(listed["branch"], git(&lab, &cwd, &["branch", "--show-current"]));
    lab.reins(&["storage", "check"]).exited(0);
    let zip = lab.root.join("session.zip");
    lab.reins(&["session", "export", &session, "-o", zip.to_str().unwrap()]).exited(0);
    lab.reins(&["replay", zip.to_str().unwrap()]).exited(0);
}

#[test]
fn if_isolation_or_the_set_up_fails_nothing_runs_and_nothing_is_left() {
    let lab = Lab::new(&["reins"]).unwrap();
    assert_eq!(isolated(&lab, "hello").exited(1).error_code(), "worktree");
    make_repository(&lab);

    trust_set_up(&lab, "setup = 'echo no such package >&2; exit 3'");
    let failed = Running::spawn(lab.command(REINS).args(["run", "--worktree", "-"]), "long prompt").finish().exited(1);
    assert!(failed.stderr.contains("no such package"), "{failed:?}");
    assert_eq!(fs::read_to_string(failed.stderr.split("saved in ").nth(1).unwrap().trim()).unwrap(), "long prompt");

    trust_set_up(&lab, "setup = 'sleep 600'\ntimeout = 1");
    assert!(isolated(&lab, "hello").exited(1).stderr.contains("did not end within 1 s"));
    await_gone(&lab, "sleep");

    trust_set_up(&lab, "setup = 'sleep 600'");
    let run = lab.start(&["run", "--worktree", "hello"]);
    await_process(&lab, "sleep");
    run.signal("INT");
    run.finish().exited(130);
    await_gone(&lab, "sleep");

    assert_eq!((worktrees(&lab), lab.reins(&["session", "list", "--json"]).json()), (json!([]), json!([])));
    assert_eq!(git(&lab, &lab.project, &["branch"]), "* main");
    assert!(lab.model.requests().is_empty());
}

#[test]
fn trust_carries_over_only_for_the_same_commands() {
    let lab = repository();
    write(&lab.project, ".mcp.json", r#"{"mcpServers":{"a":{"command":"first"}}}"#);
    write(&lab.project, "prepare.sh", "echo committed\n");
    commit(&lab, &lab.project);
    write(&lab.project, "prepare.sh", "echo trusted\n");
    trust_set_up(&lab, "setup = 'sh prepare.sh'");
    assert!(isolated(&lab, "hello").exited(1).stderr.contains("not the one that you trusted"));
    git(&lab, &lab.project, &["commit", "-qam", "Script"]);

    let session = isolated(&lab, "hello").exited(0).session();
    let cwd = cwd_of(&lab, &session);
    write(&cwd, ".mcp.json", r#"{"mcpServers":{"a":{"command":"second"}}}"#);
    let again = || lab.reins(&["run", "--json", "--session", &session, "again"]);
    assert_eq!(again().exited(1).error_code(), "untrusted");
    lab.reins(&["project", "trust", cwd.to_str().unwrap()]).exited(0);
    again().exited(0);
}

#[test]
fn one_that_was_switched_or_removed_stops_the_turn_until_it_is_mended() {
    let lab = repository();
    let session = isolated(&lab, "hello").exited(0).session();
    let cwd = cwd_of(&lab, &session);
    let again = || lab.reins(&["run", "--json", "--session", &session, "again"]);

    git(&lab, &cwd, &["switch", "-q", "-c", "功能"]);
    assert!(again().exited(1).stderr.contains(&format!("reins worktree follow {session}")));
    assert_eq!(lab.reins(&["worktree", "follow", &session, "--json"]).json()["branch"], "功能");
    again().exited(0);
    write(&cwd, "kept.txt", "k");
    commit(&lab, &cwd);

    fs::remove_dir_all(&cwd).unwrap();
    assert_eq!((again().exited(1).error_code(), &worktrees(&lab)[0]["state"]), ("worktree".into(), &json!("missing")));
    let chat = Running::spawn(lab.command(REINS).args(["chat", "--session", &session]), "/worktree restore\nagain\n");
    chat.finish().exited(0);
    assert!(cwd.join("kept.txt").exists());
}

#[test]
fn removal_needs_the_listed_work_confirmed_and_ends_other_processes_first() {
    let app = App::new(&["reins"]);
    let lab = &app.lab;
    make_repository(lab);
    let mut run = lab.start(&["run", "--json", "--worktree", "--access", "full", script![{ "shell": "sleep 600" }]]);
    let session = run.session();
    await_process(lab, "sleep");
    let cwd = cwd_of(lab, &session);
    let size = TerminalSize { columns: 80, rows: 24 };
    app.call(app.kernel.terminal_open(cwd.to_str().unwrap().into(), TerminalProgram::Shell, size));
    write(&cwd, "draft.txt", "d");

    let refused = lab.reins(&["worktree", "remove", &session, "--json"]).exited(1).result();
    assert_eq!(refused["losses"], json!([{ "kind": "untracked", "name": "draft.txt" }]));
    await_process(lab, "sleep");
    lab.reins(&["worktree", "remove", &session, "--confirm", refused["confirm"].as_str().unwrap()]).exited(0);
    assert!(!cwd.exists());
    assert_eq!(run.finish().result()["status"], "cancelled");
    await_gone(lab, "sleep");
    await_gone(lab, "bash");
    assert_eq!(app.call(app.kernel.project_list()).len(), 1);
}

#[test]
fn its_work_outlasts_its_session_and_the_homes_upkeep() {
    let lab = repository();
    let chat = Running::spawn(lab.command(REINS).args(["chat", "--worktree", "--json"]), "hello\n");
    let session = chat.finish().exited(0).session();
    let cwd = cwd_of(&lab, &session);
    write(&cwd, "draft.txt", "d");
    lab.reins(&["session", "delete", &session, "--now"]).exited(0);
    for job in ["backup", "clean", "prune", "compact"] {
        lab.reins(&["storage", job]).exited(0);
    }
    assert_eq!((&worktrees(&lab)[0]["sessions"], cwd.join("draft.txt").exists()), (&json!([]), true));

    let next = lab.reins(&["run", "--json", "--cwd", cwd.to_str().unwrap(), "go on"]).exited(0).session();
    assert_eq!(worktrees(&lab)[0]["sessions"], json!([next]));
    let inside = lab.command(REINS).env("REINS_SESSION", &next).args(["worktree", "remove", &next, "--json"]).output();
    assert!(String::from_utf8_lossy(&inside.unwrap().stderr).contains("inside_session"));
}

#[test]
fn a_copy_of_the_home_does_not_work_in_the_originals_worktree() {
    let mut lab = repository();
    let session = isolated(&lab, "hello").exited(0).session();
    let copy = lab.reins_home.with_file_name("copy");
    assert!(lab.command("cp").arg("-a").args([&lab.reins_home, &copy]).status().unwrap().success());
    lab.environment.insert("REINS_HOME".into(), copy.to_str().unwrap().into());
    let refusal = lab.reins(&["run", "--session", &session, "again"]).exited(1).stderr;
    assert!(refusal.contains(copy.join("worktrees").to_str().unwrap()), "{refusal}");
}
