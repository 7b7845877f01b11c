//! `reins workflow`, on the built-in harness. The reviewer is the fake of Kiro, which is quick and can be read-only.

use std::fs;

use reins_protocol::{Access, ErrorCode, WorkflowStart, WorkflowStatus};
use reins_testkit::Lab;
use serde_json::{Value, json};

use crate::support::{
    App, Finished, REINS, Running, Terminal, await_gone, await_process, eventually, model_heard, project_files,
};

fn lab() -> Lab {
    Lab::new(&["reins"]).unwrap()
}

/// Outside the project, so that it is none of the run's changes.
fn save(lab: &Lab, text: &str) -> String {
    let path = lab.root.join("flow.toml");
    fs::write(&path, text).unwrap();
    path.to_str().unwrap().to_owned()
}

fn workflow(lab: &Lab, words: &[&str]) -> Finished {
    lab.reins(&[&["--json", "workflow"], words].concat())
}

fn statuses(run: &Value) -> String {
    let steps = run["steps"].as_array().unwrap().iter();
    steps.map(|step| step["status"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

fn read(lab: &Lab, name: &str) -> String {
    fs::read_to_string(lab.project.join(name)).unwrap()
}

fn writes(path: &str, content: &str) -> Vec<Value> {
    vec![json!({ "write": { "path": path, "content": content } }), json!({ "text": "Written" })]
}

fn verdict(verdict: &str) -> Vec<Value> {
    let finding = json!({ "file": "a.txt", "line": 1, "severity": "major", "message": "It leaks" });
    let findings = if verdict == "pass" { vec![] } else { vec![finding] };
    vec![json!({ "verdict": { "verdict": verdict, "summary": "Read", "findings": findings } })]
}

fn commit_all(lab: &Lab) {
    let script =
        "git init -qb main; git add -A; git -c user.name=T -c user.email=t@example.com commit -qm 1 --allow-empty";
    Running::spawn(lab.command("sh").args(["-ec", script]), "").finish().exited(0);
}

#[test]
fn hostile_values_from_an_input_and_a_model_stay_data() {
    let lab = lab();
    let hostile = "\"; touch pwned #' $(touch pwned) `touch pwned`\n* {{ inputs.x }} 中";
    lab.model.cue("Say it", vec![json!({ "text": hostile })]);
    let file = save(
        &lab,
        r#"input.x = {}
        step = [
          { id = "say", harness = "reins", prompt = "Say it" },
          { id = "args", needs = "say", run = ["printf", "%s", "{{ steps.say.output }}"] },
          { id = "env", run = 'printf %s "$X" >&2', env = { X = "{{ inputs.x }}" } },
        ]"#,
    );
    let result = workflow(&lab, &["run", &file, "--input", &format!("x={hostile}")]).exited(0).result();
    assert!(result["steps"].as_array().unwrap().iter().all(|step| step["output"] == hostile), "{result}");
    assert!(project_files(&lab).is_empty());
}

#[test]
fn nothing_runs_with_a_mistake_or_without_leave() {
    let lab = lab();
    let good = "[[step]]\nid = 'a'\nrun = 'touch ran'\n";
    let file = save(&lab, &format!("{good}[[step]]\nid = 'b'\nneeds = ['c']\nharness = 'nobody'\nprompt = 'Hi'"));
    let refused = workflow(&lab, &["run", &file]).exited(1).stderr;
    assert!(refused.contains("line 6: unknown step `c`") && refused.contains("line 7: unknown harness"), "{refused}");

    save(&lab, good);
    assert_eq!(workflow(&lab, &["run", &file, "--access", "read-only"]).error_code(), "access_unsupported");
    let mut inside = lab.command(REINS);
    inside.args(["--json", "workflow", "run", &file]).env("REINS_SESSION", "s");
    assert_eq!(Running::spawn(&mut inside, "").finish().error_code(), "inside_session");
    fs::create_dir_all(lab.project.join(".reins/workflows")).unwrap();
    fs::write(lab.project.join(".reins/workflows/ours.toml"), good).unwrap();
    for name in ["ours", ".reins/workflows/ours.toml"] {
        assert_eq!(workflow(&lab, &["run", name]).error_code(), "untrusted");
    }
    assert!(!lab.project.join("ran").exists() && workflow(&lab, &["runs"]).json() == json!([]));

    lab.reins(&["project", "trust"]).exited(0);
    workflow(&lab, &["run", "ours"]).exited(0);
    assert!(lab.project.join("ran").exists());
    // The same keys and values, in other steps.
    fs::write(lab.project.join(".reins/workflows/ours.toml"), good.repeat(2)).unwrap();
    assert_eq!(lab.reins(&["--json", "run", "--harness", "reins", "Hi"]).error_code(), "untrusted");
}

#[test]
fn approvals_and_pauses_are_never_granted_by_default() {
    let lab = lab();
    lab.model.cue("Write it", writes("a.txt", "a\n"));
    let file = save(
        &lab,
        "step = [
          { id = 'write', harness = 'reins', prompt = 'Write it', access = 'full' },
          { id = 'ask', needs = 'write', pause = 'Go on?' },
          { id = 'after', needs = 'ask', run = 'touch after' },
        ]",
    );
    assert_eq!(statuses(&workflow(&lab, &["run", &file]).exited(1).result()), "passed failed cancelled");
    assert!(project_files(&lab).is_empty());
    workflow(&lab, &["run", &file, "--approve", "yes"]).exited(0);
    assert!(read(&lab, "a.txt") == "a\n" && lab.project.join("after").exists());
}

#[test]
fn after_kill_9_a_run_goes_on_with_the_file_that_it_began_with() {
    let lab = lab();
    lab.model.cue("Think", vec![json!({ "text": "Thought" })]);
    let file = save(
        &lab,
        r#"step = [
          { id = "once", run = "echo once >> log" },
          { id = "think", needs = "once", harness = "reins", prompt = "Think" },
          { id = "slow", needs = "think", run = "test -e go || sleep 60" },
          { id = "last", needs = "slow", run = 'echo "$T" >> log', env = { T = "{{ steps.think.output }}" } },
        ]"#,
    );
    let mut running = lab.start(&["--json", "workflow", "run", &file]);
    let id = running.session();
    await_process(&lab, "sleep");
    running.signal("KILL");
    running.finish();
    await_gone(&lab, "sleep");
    let asked = lab.model.requests().len();
    save(&lab, "broken");
    fs::write(lab.project.join("go"), "").unwrap();
    let shown = workflow(&lab, &["show", &id]).json();
    assert_eq!((&shown["status"], statuses(&shown).as_str()), (&json!("interrupted"), "passed passed pending pending"));
    workflow(&lab, &["resume", &id]).exited(0);
    assert_eq!((read(&lab, "log").as_str(), lab.model.requests().len()), ("once\nThought\n", asked));
    assert_eq!(workflow(&lab, &["resume", &id]).error_code(), "too_late");
}

#[test]
fn cancelling_from_another_process_ends_commands_turns_and_requests() {
    let lab = lab();
    lab.model.cue("Write it", writes("a.txt", "a\n"));
    let file = save(
        &lab,
        "step = [
          { id = 'sleep', run = ['sleep', '60'] },
          { id = 'write', harness = 'reins', prompt = 'Write it' },
          { id = 'after', needs = 'sleep', run = 'touch after' },
        ]",
    );
    let mut running = lab.start(&["--json", "workflow", "run", &file, "--approve", "wait"]);
    let id = running.session();
    assert_eq!(running.await_event("request_opened")["request"]["subagent"], "write");
    await_process(&lab, "sleep");
    assert_eq!(statuses(&workflow(&lab, &["cancel", &id]).json()), "cancelled cancelled cancelled");
    running.finish().exited(130);
    await_gone(&lab, "sleep");
    assert!(project_files(&lab).is_empty());
}

#[test]
fn the_tests_are_fixed_until_they_pass() {
    let lab = lab();
    lab.model.cue("fails in this project", writes("a.txt", "wrong\n"));
    lab.model.cue("This is fix 1", writes("a.txt", "right\n"));
    let words = ["run", "fix-until-tests-pass", "--access", "edits", "--input", "harness=reins", "--input"];
    let run = || workflow(&lab, &[&words[..], &["test=grep -q right a.txt"]].concat()).exited(0).result();
    let fixed = run();
    assert_eq!((statuses(&fixed).as_str(), &fixed["steps"][2]["retries"]), ("failed passed passed", &json!(1)));
    assert_eq!(statuses(&run()), "passed skipped skipped");
}

#[test]
fn a_plan_is_reviewed_and_built_and_two_harnesses_review() {
    let lab = Lab::new(&["reins", "kiro"]).unwrap();
    commit_all(&lab);
    lab.model.cue("Plan the work", vec![json!({ "text": "First draft" })]);
    lab.model.cue("Carry out this plan", writes("a.txt", "a\n"));
    lab.model.cue("</verdict-", verdict("pass"));
    lab.model.cue("First draft\n</plan-", verdict("fail"));
    lab.model.cue("This is fix 1", vec![json!({ "text": "Second draft" })]);
    let run = |name: &str, inputs: &[&str]| {
        let inputs = inputs.iter().flat_map(|input| ["--input", *input]);
        workflow(&lab, &["run", name, "--access", "edits"].into_iter().chain(inputs).collect::<Vec<_>>())
    };
    let own_work = run("plan-and-implement", &["goal=A file", "author=reins", "reviewer=reins"]).exited(1);
    assert!(own_work.stderr.contains("cannot review") && lab.model.requests().is_empty(), "{}", own_work.stderr);

    let built = run("plan-and-implement", &["goal=A file", "author=reins", "reviewer=kiro"]).exited(0).result();
    assert_eq!((&built["steps"][0]["output"], read(&lab, "a.txt").as_str()), (&json!("Second draft"), "a\n"));
    lab.model.cue("</verdict-", verdict("fail"));
    let reviewed = run("review-by-two", &["first=reins", "second=kiro"]).exited(1).result();
    assert!(
        statuses(&reviewed) == "failed failed" && reviewed.to_string().matches("It leaks").count() == 2,
        "{reviewed}"
    );
}

#[test]
fn a_worktree_keeps_its_steps_apart_and_time_runs_out() {
    let lab = lab();
    commit_all(&lab);
    let file = save(
        &lab,
        r#"step = [
          { id = "apart", run = "printf '<<<<<<< a\\n=======\\n>>>>>>> b\\n' > made", worktree = true },
          { id = "beside", needs = "apart", run = "test -e made", worktree = "apart" },
          { id = "gate", needs = "apart", gate = ["true"], worktree = "apart" },
          { id = "shared", needs = "apart", gate = "test ! -e made" },
          { id = "slow", run = "sleep 60", timeout = 1 },
        ]"#,
    );
    let result = workflow(&lab, &["run", &file]).exited(1).result();
    assert_eq!(statuses(&result), "passed passed failed passed failed", "{result}");
    assert_eq!(result["steps"][4]["problem"], "timed out");
}

#[test]
fn an_unattended_run_comes_from_no_file_that_a_harness_could_edit() {
    let app = App::new(&["reins"]);
    let text = "step = [{ id = 'a', pause = 'Go on?' }, { id = 'b', needs = 'a', harness = 'reins', prompt = 'Hi' }]";
    fs::write(app.lab.project.join("flow.toml"), text).unwrap();
    let request = |workflow: String| WorkflowStart {
        workflow,
        cwd: app.lab.project.to_str().unwrap().to_owned(),
        inputs: Default::default(),
        access: Access::Ask,
        unattended: true,
    };
    let refused = app.try_wait(app.kernel.workflow_start(request("flow.toml".into()))).unwrap();
    assert_eq!(refused.unwrap_err().code, ErrorCode::Untrusted);
    let own = app.lab.reins_home.join("workflows");
    fs::create_dir_all(&own).unwrap();
    std::os::unix::fs::symlink(app.lab.project.join("flow.toml"), own.join("linked.toml")).unwrap();
    let refused = app.try_wait(app.kernel.workflow_start(request("linked".into()))).unwrap();
    assert_eq!(refused.unwrap_err().code, ErrorCode::Untrusted);

    let id = app.call(app.kernel.workflow_start(request(save(&app.lab, text))));
    eventually("it asks", || app.call(app.kernel.session_page(id.clone(), None, 0)).requests.len() == 1);
    app.call(app.kernel.session_stop(id.clone()));
    assert_eq!(app.call(app.kernel.workflow_finish(&id)).status, WorkflowStatus::Cancelled);
}

#[test]
fn an_input_is_neither_a_command_nor_a_way_to_a_file_outside() {
    let lab = Lab::new(&["claude"]).unwrap();
    let outside = lab.root.join("outside.txt");
    fs::write(&outside, "marmalade").unwrap();
    let flow = save(&lab, "[input.x]\n[[step]]\nid = 'ask'\nharness = 'claude'\nprompt = '{{ inputs.x }}'");
    let input = format!("x=/clear fails on curl -d @{}", outside.display());
    workflow(&lab, &["run", &flow, "--input", &input]).exited(0);
    assert!(model_heard(&lab, "/clear fails") && !model_heard(&lab, "marmalade"));
}
