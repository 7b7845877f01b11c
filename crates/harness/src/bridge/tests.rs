use reins_process::{Environment, Launch};
use reins_protocol::{ItemStatus, ToolAction};
use serde_json::json;

use super::*;

/// It has one tool, `echo`.
pub fn bridge() -> Bridge {
    let parameters = json!({"type": "object", "properties": {"text": {"type": "string"}}});
    let spec = ToolSpec { name: "echo", description: "Echoes.", parameters, only_reads: true, shown: &["text"] };
    let run = |arguments: Value| -> BoxFuture<'static, ToolResult> {
        Box::pin(
            async move { arguments["text"].as_str().map(|text| text.to_owned().into()).ok_or("No text.".to_owned()) },
        )
    };
    Bridge::new("reins12ab".to_owned(), "/opt/my apps/reins".into(), vec![BoundTool { spec, run: Box::new(run) }])
}

fn calling(name: &str, arguments: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}})
}

#[tokio::test]
async fn mistakes_are_answered_and_notifications_are_not() {
    let bridge = bridge();
    for (name, arguments, why) in [
        ("echo", Value::Null, "No text."),
        ("echo", json!([1]), "The arguments must be a JSON object."),
        ("session_list", json!({}), "There is no such tool. The tools are: echo."),
    ] {
        let reply = bridge.answer(&calling(name, arguments)).await.unwrap();
        assert_eq!(reply["result"], json!({"content": [{"type": "text", "text": why}], "isError": true}));
    }
    assert_eq!(bridge.answer(&json!({"method": "notifications/initialized"})).await, None);
    let unknown = bridge.answer(&json!({"id": 2, "method": "session_list"})).await.unwrap();
    assert_eq!((&unknown["id"], &unknown["error"]["code"]), (&json!(2), &json!(-32601)));
    assert_eq!(bridge.answer(&json!([])).await.unwrap()["error"]["code"], -32600);
}

#[tokio::test]
async fn a_call_that_the_harness_gives_up_on_is_dropped() {
    let spec = bridge().tools().next().unwrap().clone();
    let run = Box::new(|_| Box::pin(std::future::pending()) as BoxFuture<'static, ToolResult>);
    let bridge = Bridge::new("reins12ab".to_owned(), "reins".into(), vec![BoundTool { spec, run }]);
    let message = calling("echo", json!({}));
    let mut call = std::pin::pin!(bridge.answer(&message));
    for id in [2, 1] {
        assert!(futures::poll!(&mut call).is_pending());
        bridge.answer(&json!({"method": "notifications/cancelled", "params": {"requestId": id}})).await;
    }
    assert_eq!(call.await.unwrap()["result"]["isError"], true);
}

#[tokio::test]
async fn only_its_own_token_opens_it_and_only_while_it_lives() {
    let (own, other) = (bridge(), bridge());
    let endpoint = own.endpoint().unwrap();
    let (url, token) = (endpoint.url.clone(), endpoint.token.clone());
    let client = reins_process::http::loopback().build().unwrap();
    let post = |token: &str| client.post(&url).bearer_auth(token).json(&calling("echo", json!({"text": "你好"})));

    let reply: Value = post(&token).send().await.unwrap().json().await.unwrap();
    assert_eq!(reply["result"]["content"][0]["text"], "你好");
    for (request, status) in [
        (post(&other.endpoint().unwrap().token), 401),
        (client.post(&url), 401),
        (post(&token).header("origin", "https://example.com"), 401),
        (client.get(&url).bearer_auth(&token), 405),
        (post(&token).body("{"), 400),
        (post(&token).body(" ".repeat((1 << 20) + 1)), 413),
    ] {
        assert_eq!(request.send().await.unwrap().status(), status);
    }

    assert_eq!(post(&token).send().await.unwrap().status(), 200);
    drop(own);
    assert!(!post(&token).send().await.is_ok_and(|reply| reply.status() != 401));
}

#[test]
fn another_server_cannot_borrow_a_tools_name() {
    let bridge = bridge();
    for name in ["mcp__reins12ab__echo", "reins12ab_echo", "reins12ab-echo", "reins12ab.echo", "@reins12ab/echo"] {
        assert!(bridge.tool_named(name).is_some(), "{name}");
    }
    let others = ["echo", "mcp__reins__echo", "mcp__x__reins12ab__echo", "reins12abc_echo", "reins12ab_x_echo"];
    for name in others.into_iter().chain(["reins12ab_rm", "reins12ab_echo2"]) {
        assert!(bridge.tool_named(name).is_none(), "{name}");
    }
}

#[cfg(unix)]
#[test]
fn only_the_bare_command_passes() {
    let bridge = bridge();
    let command = |line: &str| ToolCall { action: ToolAction::Command, target: line.into(), ..ToolCall::default() };
    let told = bridge.shell_note().lines().nth(1).unwrap().to_owned();
    for line in [told.as_str(), "reins tool", r#"reins tool echo '{"text":"$(a); 你*"}'"#] {
        assert!(bridge.is_own_command(&command(line)), "{line}");
    }
    for line in [
        "reins undo x",
        "./reins tool echo",
        "A=b reins tool echo",
        "reins tool echo; rm a",
        "reins tool echo | sh",
        "reins tool echo > a",
        "reins tool echo \"$(rm a)\"",
        "reins tool echo '\nrm a; '",
    ] {
        assert!(!bridge.is_own_command(&command(line)), "{line}");
    }
    let with_variables = ToolCall { input: Some(r#"{"env":{"PATH":"."}}"#.into()), ..command("reins tool") };
    assert!(!bridge.is_own_command(&with_variables));
}

#[tokio::test]
async fn reports_name_the_tool_plainly_and_lose_the_token() {
    let bridge = bridge();
    let item = |call| Report::Item {
        key: "a".into(),
        parent: None,
        kind: ItemKind::Tool { call },
        status: ItemStatus::Running,
    };
    let input = Some(r#"{"text":"hi"}"#.to_owned());
    let mut report = item(ToolCall { name: "mcp__reins12ab__echo".into(), input, ..ToolCall::default() });
    bridge.tidy(&mut report);
    assert_eq!(report, item(ToolCall { name: "echo".into(), target: "hi".into(), ..ToolCall::default() }));

    let mut report = Report::SetText { key: "a".into(), text: format!("T={}", bridge.endpoint().unwrap().token) };
    bridge.tidy(&mut report);
    assert_eq!(report, Report::SetText { key: "a".into(), text: "T=[redacted]".into() });
}

#[test]
fn a_proxy_never_sees_the_token() {
    let direct = |variables: &[(&str, &str)]| {
        let env = Environment::from_vars(variables.iter().copied());
        let mut launch = Launch { program: "a".into(), args: Vec::new(), cwd: ".".into(), env, supervisor: "b".into() };
        bridge().avoid_proxy(&mut launch);
        launch.env.get("no_proxy").map(|hosts| hosts.to_str().unwrap().to_owned())
    };
    assert_eq!(direct(&[]), None);
    assert_eq!(direct(&[("HTTP_PROXY", "p")]).unwrap(), "127.0.0.1");
    assert_eq!(direct(&[("all_proxy", "p"), ("NO_PROXY", "corp")]).unwrap(), "corp,127.0.0.1");
    assert_eq!(direct(&[("all_proxy", "p"), ("no_proxy", "*")]).unwrap(), "*");
}
