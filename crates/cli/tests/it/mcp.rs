//! The built-in harness with the MCP project's reference server, over each transport; and `reins mcp`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use reins_protocol::{Access, Answer, ItemStatus, Notice};
use reins_testkit::{Lab, install_mcp_server};
use serde_json::{Value, json};

use crate::support::{
    App, Conversation, REINS, Running, Terminal, await_no_processes, eventually, model_heard, script,
};

/// Left alone, the server listens on every interface and takes anyone. This keeps it to loopback and to a token,
/// and prints its port.
const CONFINE: &str = r#"
const { Server } = require("node:http");
const { listen, emit } = Server.prototype;
Server.prototype.listen = function (port) {
  return listen.call(this, Number(port), "127.0.0.1", () => console.log(`port ${this.address().port}`));
};
Server.prototype.emit = function (event, request, response) {
  const passes = ({ headers }) => headers.authorization === "Bearer open" || headers["x-word"] === "open";
  if (event !== "request" || passes(request)) return emit.apply(this, arguments);
  response.writeHead(401, { "www-authenticate": "Bearer" }).end();
};
"#;

/// Notes each start, and ends the server once it has taken the message `crash`.
const FRAGILE: &str = r#"
const note = (word) => require("node:fs").appendFileSync(`${__filename}.log`, `${word}\n`);
const { emit } = process.stdin;
note("start");
process.stdin.emit = function (event, data) {
  if (event === "data" && data.includes("notifications/cancelled")) note("cancelled");
  if (event === "data" && data.includes("long-running")) note("long");
  if (event === "data" && data.includes('"crash"')) process.exit(note("crash"));
  return emit.apply(this, arguments);
};
"#;

fn node_arguments(lab: &Lab, preload: &str) -> [String; 3] {
    let file = lab.root.join("preload.cjs");
    std::fs::write(&file, preload).unwrap();
    ["--require".into(), file.display().to_string(), install_mcp_server().unwrap().display().to_string()]
}

fn add_stdio(lab: &Lab, flags: &[&str]) {
    let node = node_arguments(lab, FRAGILE);
    let node = node.each_ref().map(String::as_str);
    lab.reins(&[&["mcp", "add", "all"], flags, &["--", "node"], &node, &["stdio"]].concat()).exited(0);
}

fn noted(lab: &Lab) -> String {
    std::fs::read_to_string(lab.root.join("preload.cjs.log")).unwrap_or_default()
}

struct HttpServer {
    child: Child,
    port: String,
}

impl HttpServer {
    fn start(lab: &Lab, transport: &str, port: &str) -> Self {
        let mut node = lab.command("node");
        node.args(node_arguments(lab, CONFINE)).arg(transport).env("PORT", port);
        let mut child = node.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port = lines.find_map(|line| line.strip_prefix("port ").map(str::to_owned)).unwrap_or_default();
        std::thread::spawn(move || lines.count());
        Self { child, port }
    }
}

impl Drop for HttpServer {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[track_caller]
fn call(session: &mut Conversation, tool: &str, args: Value) -> (ItemStatus, String) {
    let tool = format!("mcp__all__{tool}");
    let outcome = session.turn(script![{ "tool": tool, "args": args }, { "text": "Done" }]).replied("Done");
    (outcome.tool().1, outcome.tool().2.to_owned())
}

#[track_caller]
fn echoes(session: &mut Conversation, message: &str) {
    assert_eq!(
        call(session, "echo", json!({ "message": message })),
        (ItemStatus::Completed, format!("Echo: {message}"))
    );
}

#[test]
fn tools_ask_and_give_text_pictures_and_data_while_a_broken_server_only_warns() {
    let app = App::new(&["reins"]);
    add_stdio(&app.lab, &[]);
    app.lab.reins(&["mcp", "add", "broken", "--", "sh", "-c", "echo no licence >&2; exit 3"]).exited(0);
    let mut session = app.session("reins", Access::Ask);

    // The server marks this tool as read-only.
    let prompt = script![{ "tool": "mcp__all__echo", "args": { "message": "你好" } }, { "text": "Done" }];
    let outcome = session.turn_answering(prompt, Answer::AllowAlways { rules: vec!["mcp__all__echo".into()] });
    assert_eq!((outcome.requests.len(), outcome.tool().2), (1, "Echo: 你好"));
    let warnings = outcome.notices(Notice::Warning).concat();
    assert!(warnings.contains("`broken` did not start") && warnings.contains("no licence"), "{warnings}");
    echoes(&mut session, "unasked");

    session.configure(|config| config.access = Access::Full);
    let (_, data) = call(&mut session, "get-structured-content", json!({ "location": "Chicago" }));
    assert!(serde_json::from_str::<Value>(&data).unwrap()["temperature"].is_number(), "{data}");
    assert_eq!(call(&mut session, "get-sum", json!({ "a": "one" })).0, ItemStatus::Failed);
    call(&mut session, "get-tiny-image", json!({}));
    assert!(model_heard(&app.lab, "data:image/png;base64,iVBOR"), "the model did not get the picture");
}

#[test]
fn a_call_that_is_stopped_late_or_lost_is_not_repeated_and_the_next_one_works() {
    let app = App::new(&["reins"]);
    add_stdio(&app.lab, &["--timeout", "2"]);
    let mut session = app.session("reins", Access::Full);

    session.send(script![{ "tool": "mcp__all__trigger-long-running-operation", "args": { "duration": 600 } }]);
    eventually("the call has begun", || noted(&app.lab).contains("long"));
    session.stop().stopped_without_force();
    eventually("the server hears of the stop", || noted(&app.lab).contains("cancelled"));

    let (status, text) = call(&mut session, "trigger-long-running-operation", json!({ "duration": 600 }));
    assert!(status == ItemStatus::Failed && text.contains("did not answer in 2 s"), "{text}");
    let (status, text) = call(&mut session, "echo", json!({ "message": "crash" }));
    assert!(status == ItemStatus::Failed && text.contains("may have run"), "{text}");
    echoes(&mut session, "back");
    assert_eq!(noted(&app.lab), "start\nlong\ncancelled\nlong\ncancelled\ncrash\nstart\n");
}

#[test]
fn an_http_server_gets_its_headers_and_is_found_again_after_a_restart() {
    let app = App::new(&["reins"]);
    let server = HttpServer::start(&app.lab, "streamableHttp", "0");
    let (port, url) = (server.port.clone(), format!("http://127.0.0.1:{}/mcp", server.port));
    app.lab.reins(&["mcp", "add", "all", "--url", &url, "--header", "Authorization: Bearer ${WORD}"]).exited(0);
    let test =
        |word| Running::spawn(app.lab.command(REINS).args(["mcp", "test", "all"]).env("WORD", word), "").finish();
    assert!(test("open").exited(0).stdout.contains("mcp__all__echo"));
    let refused = test("shut").exited(1).stderr;
    assert!(refused.contains("wants authorization"), "{refused}");

    // The embedded kernel's environment is fixed, and has no such variable.
    app.lab.reins(&["mcp", "remove", "all"]).exited(0);
    app.lab.reins(&["mcp", "add", "all", "--url", &url, "--header", "X-Word: open"]).exited(0);
    let mut session = app.session("reins", Access::Full);
    echoes(&mut session, "first");
    drop(server);
    let server = HttpServer::start(&app.lab, "streamableHttp", &port);
    echoes(&mut session, "second");
    drop(server);
    let (status, text) = call(&mut session, "echo", json!({ "message": "third" }));
    assert!(status == ItemStatus::Failed && text.contains("did not run"), "{text}");
}

#[test]
fn the_older_transport_is_named_or_found_and_carries_calls() {
    let app = App::new(&["reins"]);
    let server = HttpServer::start(&app.lab, "sse", "0");
    let url = format!("http://127.0.0.1:{}/sse", server.port);
    app.lab.reins(&["mcp", "add", "shut", "--url", &url, "--sse", "--harness", "codex"]).exited(0);
    let refused = app.lab.reins(&["mcp", "test", "shut"]).exited(1).stderr;
    assert!(refused.contains("wants authorization"), "{refused}");

    app.lab.reins(&["mcp", "add", "all", "--url", &url, "--header", "X-Word: open"]).exited(0);
    let mut session = app.session("reins", Access::Full);
    echoes(&mut session, "两行\nof text");
}

#[test]
fn a_server_starts_only_for_its_harnesses_and_projects_and_a_worktree_is_its_project() {
    let lab = Lab::new(&["reins"]).unwrap();
    let (other, worktree, log) = (lab.root.join("other"), lab.root.join("worktree"), lab.root.join("started"));
    std::fs::create_dir(&other).unwrap();
    let [other, worktree, log] = [&other, &worktree, &log].map(|path| path.to_str().unwrap());
    for git in [&["init"][..], &["commit", "--allow-empty", "-m", "Begin"], &["worktree", "add", worktree]] {
        assert!(lab.command("git").args(git).output().unwrap().status.success(), "{git:?}");
    }
    for (name, flags) in
        [("here", ["--project", "."]), ("codex", ["--harness", "codex"]), ("away", ["--harness", "reins"])]
    {
        let note = ["--", "sh", "-c", "echo $0 >> $1", name, log];
        lab.reins(&[&["mcp", "add", name][..], &flags, &note].concat()).exited(0);
    }
    lab.reins(&["mcp", "disable", "away", "--project", worktree]).exited(0);
    for cwd in [worktree, other] {
        lab.reins(&["run", "--harness", "reins", "--cwd", cwd, "hello"]).exited(0);
    }
    assert_eq!(std::fs::read_to_string(log).unwrap(), "here\naway\n");
}

#[test]
fn an_import_changes_no_harness_file_and_writes_no_secret() {
    let lab = Lab::new(&[]).unwrap();
    let codex = "# mine\n[mcp_servers.docs]\ncommand = 'docs'\nenv = { API_KEY = 'a1b2c3d4e5' }\n";
    let files = [
        (lab.home.join(".codex/config.toml"), codex),
        (lab.home.join(".cursor/mcp.json"), r#"{"mcpServers": {"docs": {"command": "other"}}}"#),
        (lab.home.join(".hermes/config.yaml"), "api_key: a1b2c3d4e5\n  broken: ["),
        (lab.project.join(".mcp.json"), r#"{"mcpServers": {"repo": {"command": "./serve"}}}"#),
    ];
    for (path, text) in &files {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let import = |flags: &[&str]| {
        let found = lab.reins(&[&["--json", "mcp", "import"][..], flags].concat()).json();
        assert!(!found.to_string().contains("a1b2c3d4e5") && found["unreadable"][0]["why"].is_string(), "{found}");
        let states = found["servers"].as_array().unwrap().iter().map(|server| &server["state"]["kind"]);
        states.map(|state| state.as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(import(&["--dry-run"]), "new clash untrusted");
    assert_eq!(lab.reins(&["--json", "mcp", "import", "--only", "repo"]).exited(1).error_code(), "untrusted");
    assert_eq!(import(&[]), "imported clash untrusted");
    lab.reins(&["project", "trust"]).exited(0);
    assert_eq!(import(&["--only", "docs-2", "--only", "repo"]), "present imported imported");

    let listed = lab.reins(&["mcp", "list", "--json"]).json();
    assert_eq!(
        (&listed[0]["env"], &listed[0]["unset"]),
        (&json!(["API_KEY=${DOCS_API_KEY}"]), &json!(["DOCS_API_KEY"]))
    );
    assert_eq!(listed[2]["projects"], json!([lab.project]));
    assert!(files.iter().all(|(path, text)| std::fs::read_to_string(path).unwrap() == *text));
}

#[test]
fn servers_are_added_listed_tested_and_removed() {
    let lab = Lab::new(&["reins"]).unwrap();
    add_stdio(&lab, &["--env", "A=b"]);
    assert_eq!(lab.reins(&["mcp", "list", "--json"]).json()[0]["env"], json!(["A=b"]));
    assert_eq!(lab.reins(&["mcp", "test", "all", "--json"]).json()["tools"][0]["name"], "mcp__all__echo");
    await_no_processes(&lab);

    for (arguments, code) in [
        (&["add", "ALL", "--", "x"][..], "exists"),
        (&["add", "a__b", "--", "x"], "invalid"),
        (&["add", "a", "--url", "localhost:1"], "invalid"),
        (&["add", "a", "--url", "http://localhost:1", "--header", "Authorization: Bearer open"], "keyring"),
        (&["add", "a", "--secret", "KEY", "--", "x"], "keyring"),
        (&["add", "a", "--", "x", "postgres://me:hunter2@db/a"], "invalid"),
        (&["add", "a", "--harness", "nobody", "--", "x"], "not_found"),
        (&["remove", "none"], "not_found"),
    ] {
        assert_eq!(lab.reins(&[&["--json", "mcp"], arguments].concat()).exited(1).error_code(), code, "{arguments:?}");
    }
    let mut inside = lab.command(REINS);
    inside.args(["--json", "mcp", "remove", "all"]).env(reins_kernel::SESSION_VARIABLE, "any");
    assert_eq!(Running::spawn(&mut inside, "").finish().error_code(), "inside_session");
    lab.reins(&["mcp", "remove", "all"]).exited(0);
    assert_eq!(lab.reins(&["mcp", "list", "--json"]).json(), json!([]));
}
