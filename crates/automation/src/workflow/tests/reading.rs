use std::fs;
use std::path::Path;

use reins_protocol::*;

use super::super::condition::Condition;
use super::super::template::Names;
use super::super::{authors_of, config_of, find, list, parse};
use super::begin;

/// Each line that ends in `#! words` must have a mistake with those words, and no other line any.
#[track_caller]
fn assert_mistakes(text: &str) {
    let found = parse(text).mistakes;
    let marked = text.lines().zip(1..).filter_map(|(line, number)| Some((number, line.split_once("#! ")?.1)));
    let expected: Vec<(u32, &str)> = marked.collect();
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    for (mistake, (line, words)) in found.iter().zip(expected) {
        assert!(mistake.line == line && mistake.message.contains(words), "line {line}, {words}: {mistake:?}");
    }
}

#[test]
fn every_mistake_is_named_with_its_line_at_once() {
    assert_mistakes(
        r#"access = "full" #! unknown key `access`
[input.goal]
type = "number" #! unknown type
[[step]]
id = "a"
needs = ["b"] #! cycle: a → b → a
run = "echo {{ inputs.goal }}" #! list of arguments
retries = 11 #! from 0 to 10
[[step]]
id = "b"
needs = [
  "a",
  "nope", #! unknown step `nope`
]
run = ["env", "/bin/bash", "-ec", "echo {{ inputs.goal }}"] #! the shell would run it
timeout = "1m" #! seconds
[[step]]
id = "c"
harness = "x"
prompt = """
{{ user.name }} and {{.Id}} are another tool's.
{{ steps.a.output }} #! `c` does not need `a`
{{ inputs.gaol }} #! unknown input `gaol`
{{ goal }} #! `inputs.goal`
{{ steps.c.out }} #! unknown field
"""
env = { A = "1" } #! unknown key `env`
[[step]] #! exactly one of
id = "C" #! duplicate step
[[step]]
id = "d"
needs = "c"
if = "steps.c.status == 'failed'" #! may_fail
run = ["{{ steps.c.output }}"] #! cannot be the program
fix = "c" #! Add `retries`
[[step]]
id = "e"
needs = "d"
if = "steps.d.status = 'passed'" #! no operator `=`
gate = true
worktree = "d" #! makes no worktree
[[step]] #! no `id`
pause = " " #! is empty
"#,
    );
    assert_mistakes("[[step]]\nid = “a” #! plain ASCII");
    assert_mistakes("[step] #! two brackets\nid = 'a'");
    assert_mistakes("# #! no steps");
    assert_mistakes(&("[[step]]\n".repeat(200) + "[[step]] #! at most 200"));
}

#[test]
fn a_file_as_people_save_it_is_the_same_workflow() {
    let (home, project) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let text = "\u{feff}\r\n[[STEP]]\r\nID = 'Build'\r\nRun = 'make'\r\n\r\n[[STEP]]\r\nid = '测试'\r\nNeeds = 'BUILD'\r\n\
                run = ['sh', '-c', 'echo \"$1\"', 'sh', '{{Steps.build.Output}}']\r\n";
    fs::write(project.path().join("我的 流程.TOML"), text).unwrap();
    let file = find(home.path(), project.path(), Path::new("我的 流程.TOML")).unwrap();
    let info = file.info(&file.parse());
    assert_eq!((info.name.as_str(), info.source, info.mistakes), ("我的 流程", WorkflowSource::File, vec![]));
    assert_eq!((info.steps[1].line, &info.steps[1].needs), (6, &vec!["Build".to_owned()]));
}

#[test]
fn the_projects_hides_the_users_which_hides_the_shipped() {
    use WorkflowSource::*;
    let (home, project) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (home, project) = (home.path(), project.path());
    assert!(list(home, None).iter().all(|file| file.parse().mistakes.is_empty()));
    for path in [
        home.join("workflows/Review-By-Two.toml"),
        home.join("workflows/a.toml"),
        project.join(".reins/workflows/a.toml"),
    ] {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, b"\xff\xfe").unwrap();
    }
    let sources: Vec<_> = list(home, Some(project)).iter().map(|file| file.source).collect();
    assert_eq!(sources, [Project, User, Shipped, Shipped]);
    for name in ["A", ".reins/workflows/a.toml"] {
        let file = find(home, project, Path::new(name)).unwrap();
        assert!(file.source == Project && file.parse().mistakes[0].message.contains("UTF-8"));
    }
    assert_eq!(find(home, project, Path::new("b")).err().unwrap().code, ErrorCode::NotFound);
}

#[test]
fn inputs_are_checked_and_a_file_cannot_raise_access() {
    let text = "input = { who = { type = 'harness' }, words = { type = 'arguments', default = 'a' } }
        step = [
          { id = 'a', harness = '{{ inputs.who }}', prompt = 'Go', access = 'full' },
          { id = 'b', harness = 'reader', prompt = 'Look', access = 'read-only' },
          { id = 'c', needs = ['a', 'b'], review = 'x' },
          { id = 'd', needs = ['a', 'b'], review = 'x', plan = '{{ steps.b.output }}' },
        ]";
    for (inputs, words) in [
        (&[][..], "need a value: who"),
        (&[("who", "x"), ("other", "")][..], "unknown input `other`"),
        (&[("who", "x"), ("words", "a && b")][..], "no shell reads"),
        (&[("who", "x"), ("words", "'a")][..], "never closed"),
        (&[("who", "x\0")][..], "not text"),
    ] {
        assert!(begin(text, inputs).err().unwrap().message.contains(words), "{words}");
    }
    let (workflow, run) = begin(text, &[("WHO", " Codex")]).unwrap();
    let config = config_of(&workflow.steps[0], &run).unwrap();
    assert_eq!((config.harness.as_str(), config.access), ("codex", Access::Edits));
    assert_eq!(
        [2, 3].map(|step| authors_of(&workflow, step, &run)),
        [["codex".into()].into(), ["reader".into()].into()]
    );
}

#[test]
fn a_condition_compares_values_and_never_reads_them() {
    let text = "input = { a = {}, off = { default = false } }\nstep = [{ id = 's', run = 'true' }]";
    let (workflow, run) = begin(text, &[("a", "x' or 'y")]).unwrap();
    let parsed = |text: &str| Condition::parse(text, Names { inputs: &workflow.inputs, steps: &["s".to_owned()] });
    for (text, holds) in [
        ("inputs.a", true),
        ("inputs.off", false),
        ("not inputs.off and inputs.a contains 'or'", true),
        ("${{ inputs.a=='x' }}", false),
        ("inputs.off && inputs.a || inputs.a != \"\"", true),
        ("inputs.a or inputs.off and inputs.off", true),
        ("steps.s.exit_code == 0", false),
    ] {
        assert_eq!(parsed(text).unwrap().holds(&run), holds, "{text}");
    }
    for text in ["", "inputs.a ==", "inputs.a == x", "'open", "(inputs.a)", "steps.s.status == 'success'", "é'"] {
        assert!(parsed(text).is_err(), "{text}");
    }
}

#[test]
fn a_shells_script_is_found_behind_its_options() {
    for shell in [
        "'bash', '-co', 'pipefail'",
        "'bash', '-c', '-o', 'pipefail'",
        "'sh', '-c', '+e'",
        "'bash', '--rcfile', 'rc', '-c'",
        "'bash', '-oo', 'errexit', 'pipefail', '-c'",
        "'bash', '-eo', 'pipefail', '-c'",
        "'bash', 'wrapper.sh', 'sh', '-c'",
        "'fish', '--command'",
        "'{{ inputs.x }}', '-c'",
    ] {
        let start = format!("input.x = {{}}\n[[step]]\nid = 'a'\nrun = [{shell}, ");
        assert_mistakes(&[start.as_str(), "'echo {{ inputs.x }}'] #! the shell would run it"].concat());
        assert_mistakes(&[start.as_str(), "'echo', '{{ inputs.x }}']"].concat());
    }
}

#[test]
fn an_option_after_a_scripts_file_is_not_the_shells() {
    for shell in ["'bash'", "'bash', '-eu'", "'bash', '-o', 'pipefail'", "'env', 'sh', '--'"] {
        let start = format!("input.x = {{}}\n[[step]]\nid = 'a'\nrun = [{shell}, ");
        assert_mistakes(&[start.as_str(), "'s.sh', '-c', '{{ inputs.x }}']"].concat());
    }
}
