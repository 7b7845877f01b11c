//! What each access level says to each kind of call.

use reins_protocol::Access;

use super::super::{policy, tools};
use super::*;
use crate::drivers::access::Verdict;

/// A letter for each level, from read-only to full: `y` passes, `?` asks and `n` is refused.
fn verdicts(dialect: Dialect, name: &str, input: &Value) -> String {
    let project = tempfile::tempdir().unwrap();
    std::fs::write(project.path().join("a.rs"), "").unwrap();
    let call = tools::describe(dialect, name, input);
    let letter = |access| {
        let config = SessionConfig { access, ..SessionConfig::new("any".into()) };
        match policy::judge(dialect, &config, project.path(), &call, input) {
            Verdict::Allow => 'y',
            Verdict::Ask => '?',
            Verdict::Refuse(_) => 'n',
        }
    };
    Access::ALL.into_iter().map(letter).collect()
}

#[track_caller]
fn check(dialect: Dialect, expected: &str, name: &str, inputs: impl IntoIterator<Item = Value>) {
    for input in inputs {
        assert_eq!(verdicts(dialect, name, &input), expected, "{dialect:?} {name} {input}");
    }
}

fn paths(paths: &[&str]) -> Vec<Value> {
    paths.iter().map(|path| json!({"path": path})).collect()
}

#[cfg(unix)]
#[test]
fn only_plain_reads_of_the_project_run_unasked() {
    for dialect in BOTH {
        check(dialect, "yyyy", "bash", [json!({"command": "cat a.rs", "timeout": 5})]);
        check(dialect, "???y", "bash", [json!({"command": "cat /etc/hosts"})]);
        let elsewhere = [json!({"command": "ls", "cwd": "/"}), json!({"command": "ls", "env": {"PATH": "."}})];
        check(dialect, "n??y", "bash", elsewhere.into_iter().chain([json!({"command": "touch a"})]));
    }
    check(Dialect::Pi, "n??y", "powershell", [json!({"command": "ls"})]);
    check(Dialect::Omp, "n??y", "eval", [json!({"code": "ls"})]);
}

#[test]
fn a_path_that_is_more_than_a_path_asks() {
    for dialect in BOTH {
        check(dialect, "yyyy", "read", paths(&["a.rs", "新 folder/@types/[id].ts"]));
        check(dialect, "yyyy", "grep", [json!({"pattern": "x"})]);
        let outside = ["../a", "~/a", "/etc/hosts", "@/etc/hosts", "file:///etc/hosts"];
        check(dialect, "???y", "read", paths(&outside));
        check(dialect, "???y", "grep", paths(&outside));
    }
    check(Dialect::Omp, "yyyy", "read", paths(&["a.rs:10-20", "skill://demo", "src/**/*.ts; a.rs"]));
    let elsewhere =
        ["a.rs; /etc", "{..,a}/b", ":/etc", "ssh://h/a", "https://a.test", "www.a.test", "localhost:80", "rule://a;/b"];
    check(Dialect::Omp, "???y", "read", paths(&elsewhere));
}

#[test]
fn edits_pass_only_where_they_plainly_stay_in_the_project() {
    let write = |path: &str| json!({"path": path, "content": "x"});
    for dialect in BOTH {
        check(dialect, "n?yy", "write", [write("新 folder/a.txt")]);
        let odd = ["file:///etc/a", "@/etc/a", "[/etc/a#1234]", "ssh://h/a", "a.zip:b", " .git/config", "b/../a"];
        check(dialect, "n??y", "write", odd.into_iter().chain([".pi/extensions/a.ts", ".omp/config.yml"]).map(write));
    }
    check(Dialect::Pi, "n?yy", "edit", [json!({"path": "a.rs", "edits": [{"oldText": "a", "newText": "b"}]})]);

    let patch = |text: &str| json!({"input": text, "path": "a.rs"});
    let inside = ["[a.rs#2543]\nPUT 2.=2:\n+[/etc/a#1]\nCUT 4.=5\n", "[a.rs#2543]\nMV b.rs", "[a.rs#2543]\nREM"];
    check(Dialect::Omp, "n?yy", "edit", inside.map(patch));
    let not = ["[a.rs#2543]\nMV ../b", "[a.rs#1]\nREM\n[/etc/a#1]\nREM", "[a.rs#1]\n¶/etc/a#1", "*** Add File: /a"];
    check(Dialect::Omp, "n??y", "edit", not.map(patch));
    let two_forms = json!({"input": "[a.rs#1]\nREM", "path": "/etc/a", "old_string": "a", "new_string": "b"});
    check(Dialect::Omp, "n??y", "edit", [two_forms]);
}

#[test]
fn only_subagents_whose_calls_come_to_reins_start_unasked() {
    check(Dialect::Omp, "yyyy", "task", [json!({"tasks": [{"task": "Look"}]})]);
    check(Dialect::Omp, "n??y", "task", [json!({"tasks": [{"task": "Look", "isolated": true}]})]);
    check(Dialect::Pi, "n??y", "task", [json!({"task": "Look"})]);
    check(Dialect::Pi, "n??y", "todo", [json!({})]);
}

#[test]
fn allowing_one_use_of_a_general_tool_does_not_allow_another() {
    let scope = |name, input| policy::scope(&tools::describe(Dialect::Omp, name, &input));
    assert_ne!(scope("hub", json!({"op": "list"})), scope("hub", json!({"op": "start"})));
    assert_ne!(scope("bash", json!({"command": "make"})), scope("bash", json!({"command": "make", "cwd": "/"})));
    assert_eq!(scope("edit", json!({"input": "rubbish"})), None);
}
