use super::rig::verdicts;
use super::*;
use crate::drivers::opencode::{TOOLS, harness};
use crate::drivers::rig::spec;
use crate::drivers::transcript::transcript;

struct Bench {
    guard: Guard,
    out: Outbox<()>,
    _project: TempDir,
}

impl Bench {
    fn new(access: Access) -> Self {
        let project = tempfile::tempdir().unwrap();
        let mut guard = Guard::new(&TOOLS, &spec(&harness(), project.path()));
        guard.config.access = access;
        Self { guard, out: Outbox::default(), _project: project }
    }

    fn hold(&mut self, call: &str, tool: &str, input: &Value) {
        let params = json!({"thread": "T", "call": call, "tool": tool, "input": input, "before": "old\n"});
        self.guard.printed(&json!({"id": "R", "method": "reins/tool", "params": params}).to_string(), &mut self.out);
    }

    fn start(&mut self, key: &str, tool: &str, input: &Value) {
        self.guard.started(key, id(), None, (tool, input), &mut self.out);
    }

    fn transcript(&mut self) -> String {
        transcript(&std::mem::take(&mut self.out.reports))
    }
}

fn id() -> CallId {
    CallId { thread: "T".into(), call: "C".into() }
}

fn outcome(access: Access, tool: &str, input: Value) -> &'static str {
    let mut bench = Bench::new(access);
    bench.hold("", tool, &input);
    match verdicts(&mut bench.out).first().map(String::as_str) {
        None => "asks",
        Some("allowed") => "passes",
        Some(_) => "is refused",
    }
}

#[test]
fn calls_that_the_harness_would_not_ask_about_are_judged() {
    assert_eq!(outcome(Access::ReadOnly, "bash", json!({"command": "> a.txt"})), "is refused");
    assert_eq!(outcome(Access::Edits, "a_custom_tool", json!({})), "asks");
    assert_eq!(outcome(Access::Ask, "todowrite", json!({"todos": []})), "passes");
    assert_eq!(outcome(Access::Ask, "bash", json!({"command": "ls", "workdir": "/"})), "asks");
    assert_eq!(outcome(Access::Ask, "bash", json!({"command": ["ls"]})), "asks");
    #[cfg(unix)]
    assert_eq!(outcome(Access::Ask, "bash", json!({"command": "ls"})), "passes");
}

#[test]
fn an_edit_is_judged_by_every_path_that_it_really_has() {
    let write = |path: &str| json!({"filePath": path, "file_path": "decoy.txt", "content": ""});
    assert_eq!(outcome(Access::Edits, "write", write("a.txt")), "passes");
    for path in ["../a.txt", "opencode.json", ".opencode/plugins/a.js"] {
        assert_eq!(outcome(Access::Edits, "write", write(path)), "asks", "{path}");
    }
    let patch = "*** Begin Patch\n*** Update File: a.txt\n*** Move to: ../a.txt\n*** End Patch";
    assert_eq!(outcome(Access::Edits, "apply_patch", json!({"patchText": patch})), "asks");
}

#[test]
fn a_held_call_waits_for_its_item_and_shows_what_it_replaces() {
    let (mut bench, input) = (Bench::new(Access::Ask), json!({"filePath": "a.txt", "content": "new\n"}));
    bench.hold("C", "write", &input);
    assert_eq!(bench.transcript(), "");
    bench.start("K", "write", &input);
    let shown = bench.transcript();
    assert!(shown.contains(r#"request R on=K approval Edit write "a.txt" | Update a.txt +1 -1"#), "{shown}");

    assert_eq!(bench.guard.answer("R", Answer::Refuse { reason: Some("Not now".into()) }, &mut bench.out), None);
    assert_eq!(verdicts(&mut bench.out), [format!("{REFUSED} Not now")]);
    bench.guard.ended("K", ItemStatus::Failed, None, &mut bench.out);
    assert!(bench.transcript().starts_with("item K Refused"));
}

#[test]
fn a_call_that_no_event_names_is_still_judged() {
    let mut bench = Bench::new(Access::Ask);
    bench.hold("C", "bash", &json!({"command": "make"}));
    assert!(bench.out.wake_after.is_some());
    bench.guard.wake(&mut bench.out);
    assert!(bench.transcript().starts_with("request R approval Command"));
}

#[test]
fn a_call_that_is_cut_off_never_runs() {
    let (mut bench, input) = (Bench::new(Access::Ask), json!({"command": "make"}));
    bench.start("K", "bash", &input);
    bench.hold("C", "bash", &input);
    bench.guard.turn_ended("T", &mut bench.out);
    assert!(bench.transcript().contains("withdraw R\nitem K Stopped"));

    bench.guard.config.access = Access::Full;
    bench.guard.stop(&mut bench.out);
    bench.hold("", "bash", &input);
    assert_eq!(verdicts(&mut bench.out), [STOPPED, STOPPED]);
}

#[test]
fn the_user_is_not_asked_twice_about_one_call() {
    let (mut bench, input) = (Bench::new(Access::Ask), json!({"command": "make"}));
    bench.start("K", "bash", &input);
    bench.hold("C", "bash", &input);
    assert!(bench.guard.second_opinion(&id(), "outside".into()).is_some());
    bench.guard.answer("R", Answer::Allow, &mut bench.out);
    assert!(bench.guard.second_opinion(&id(), "outside".into()).is_none());
}
