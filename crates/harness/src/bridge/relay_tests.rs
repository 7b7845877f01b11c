use futures::future::BoxFuture;
use reins_protocol::{Access, Answer, RequestKind, SessionConfig, ToolAction, ToolCall};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::consent::Consent;
use super::tests::bridge;
use super::{Bridge, ServerTool};
use crate::drivers::acp::plain;
use crate::drivers::rig::{RECORDED_PROJECT, spec};
use crate::{Command, PLAN_MODE, READ_ONLY, Report, TurnEnd};

struct Rig {
    bridge: Bridge,
    reports: mpsc::Receiver<Vec<Report>>,
    _driver: mpsc::Sender<Vec<Report>>,
}

fn offering(tools: &[(&str, &str)]) -> Rig {
    let tool = |&(server, name): &(&str, &str)| ServerTool {
        server: server.to_owned(),
        name: name.to_owned(),
        description: "Looks.".to_owned(),
        parameters: json!({"type": "object"}),
        call: Box::new(|_| Box::pin(async { json!({"content": [{"type": "text", "text": "ran"}]}) })),
    };
    let (bridge, (driver, reports)) = (bridge(), mpsc::channel(8));
    let spec = spec(&plain(&"any".into(), "any", &[""; 0]), RECORDED_PROJECT);
    bridge.offer(tools.iter().map(tool).collect(), Consent::new(&spec, driver.downgrade()));
    Rig { bridge, reports, _driver: driver }
}

impl Rig {
    fn call(&self) -> BoxFuture<'static, String> {
        let result = self.bridge.result("docs_find", json!({"q": "a"}));
        Box::pin(async move { result.await["content"][0]["text"].as_str().unwrap().to_owned() })
    }

    fn configure(&self, access: Access, plan: bool) {
        self.bridge.heed(Command::Configure(SessionConfig { access, plan, ..SessionConfig::new("any".into()) }));
    }

    /// Begins a call that must be put to the user, and gives its request's key.
    async fn asking(&mut self) -> (BoxFuture<'static, String>, String) {
        let mut call = self.call();
        assert!(futures::poll!(&mut call).is_pending());
        match self.reports.try_recv().unwrap().pop().unwrap() {
            Report::Request { key, kind: RequestKind::Approval { call: shown, .. }, .. } => {
                assert_eq!((shown.name.as_str(), shown.input.as_deref()), ("mcp__docs__find", Some(r#"{"q":"a"}"#)));
                (call, key)
            }
            other => panic!("{other:?}"),
        }
    }

    fn harness_is_told(&self, call: ToolCall, answer: Answer) {
        let kind = RequestKind::Approval { call, reason: None, scope: None, rules: Vec::new() };
        self.bridge.tidy(&mut Report::Request { key: "own".into(), item: None, kind });
        assert!(self.bridge.heed(Command::Answer { key: "own".into(), answer }).is_some());
    }
}

fn named(name: &str) -> ToolCall {
    ToolCall { name: name.to_owned(), ..ToolCall::default() }
}

fn command(line: &str) -> ToolCall {
    ToolCall { action: ToolAction::Command, target: line.to_owned(), ..ToolCall::default() }
}

#[tokio::test]
async fn a_call_that_the_harness_did_not_ask_about_is_judged_here() {
    let mut rig = offering(&[("docs", "find")]);
    for (access, plan, said) in
        [(Access::ReadOnly, false, READ_ONLY), (Access::Full, true, PLAN_MODE), (Access::Full, false, "ran")]
    {
        rig.configure(access, plan);
        assert_eq!(rig.call().await, said);
    }
    for (access, answer, said) in [
        (Access::Ask, Answer::Allow, "ran"),
        (Access::Edits, Answer::Refuse { reason: None }, "The user refused this tool call."),
    ] {
        rig.configure(access, false);
        let (call, key) = rig.asking().await;
        assert_eq!(rig.bridge.heed(Command::Answer { key, answer }), None);
        assert_eq!(call.await, said);
    }

    let (call, key) = rig.asking().await;
    rig.configure(Access::ReadOnly, false);
    rig.bridge.heed(Command::Answer { key, answer: Answer::Allow });
    assert_eq!(call.await, READ_ONLY);
}

#[tokio::test]
async fn an_approval_that_the_harness_got_is_good_for_one_call_of_that_tool() {
    let mut rig = offering(&[("docs", "find"), ("docs", "find_all"), ("my_docs", "find")]);
    let wrapped = ToolCall { input: Some(r#"{"name":"reins12ab__docs_find"}"#.into()), ..named("use_tool") };
    for call in [named("mcp__reins12ab__docs_find"), command("reins tool docs_find '{}'"), wrapped] {
        rig.harness_is_told(call, Answer::Allow);
        assert_eq!(rig.call().await, "ran");
    }

    rig.harness_is_told(named("reins12ab.docs_find"), Answer::Allow);
    rig.bridge.tidy(&mut Report::TurnEnded(TurnEnd::Completed));
    rig.harness_is_told(named("reins12ab.docs_find"), Answer::Refuse { reason: None });
    rig.harness_is_told(named("reins12ab.docs_find_all"), Answer::Allow);
    rig.harness_is_told(named("reins12ab.my_docs_find"), Answer::Allow);
    rig.harness_is_told(command("grep -r docs_find src"), Answer::Allow);
    let (call, key) = rig.asking().await;
    rig.bridge.heed(Command::Cancel);
    assert_eq!(call.await, "The turn was stopped.");
    assert_eq!(rig.reports.try_recv().unwrap(), [Report::Withdraw { key }]);
}

#[tokio::test]
async fn names_are_short_and_distinct_and_none_passes_for_the_bridges_own() {
    let long = "x".repeat(80);
    let tools = [("a", "b_c"), ("a_b", "c"), ("a", "b.c"), ("a", "b__c"), ("a", "天气"), ("a", "时间"), ("a", &long)];
    let Rig { bridge, .. } = offering(&tools);
    let listed = bridge.answer(&json!({"id": 1, "method": "tools/list"})).await.unwrap();
    let listed: Vec<&Value> = listed["result"]["tools"].as_array().unwrap().iter().skip(1).collect();
    let names: std::collections::BTreeSet<_> = listed.iter().map(|tool| tool["name"].as_str().unwrap()).collect();
    assert!(names.len() == tools.len() && names.contains("a_b_c"), "{names:?}");
    for name in names {
        assert!(name.len() <= 43 && name.is_ascii() && !name.contains("__"), "{name}");
        assert!(bridge.tool_named(&format!("mcp__reins12ab__{name}")).is_none());
        assert!(!bridge.is_own_command(&command(&format!("reins tool --json {name} '{{}}'"))));
        assert!(bridge.shell_note().contains(name));
    }
    assert!(listed.iter().all(|tool| tool["annotations"]["readOnlyHint"] == false));
}
