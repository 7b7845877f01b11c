//! Version 1 of the plugin interface, as a module meets it.

use std::fs;

use reins_protocol::{Access, Answer};
use serde_json::{Value, json};

use super::steady;
use crate::plugins::modules::{add, go, going, install, module};
use crate::support::{App, Terminal, eventually, script};

const INBOX: usize = 128 << 10;

/// The rest of a manifest that has every key.
const EVERY_KEY: &str = "read_only = true
parameters = { type = 'object', properties = { number = { type = 'integer' } } }
[[command]]
name = 'open'
description = 'Opens'
usage = '[label]'
[permissions]
read = ['~/notes']
write = ['project']
hosts = ['*.example.com']
sessions = 'calling'
events = ['session_started', 'turn_started', 'turn_waiting', 'turn_ended']
[limits]
fuel = 1000000
memory_mb = 8
seconds = 5
";

/// Puts its input, or else the answer to `call`, in the JSON string that `start` opens, and passes that to `then`.
fn relaying(call: Option<&Value>, start: &str, then: &str) -> String {
    let call = call.map(Value::to_string).unwrap_or_default();
    let (begin, end) = (call.len(), call.len() + start.len());
    let ask = format!("(local.set $length (call $call (i32.const 0) (i32.const {begin})))");
    let put = |byte| {
        format!("(i32.store8 (local.get $out) {byte}) (local.set $out (i32.add (local.get $out) (i32.const 1)))")
    };
    let [backslash, byte, quote, brace] =
        ["(i32.const 92)", "(local.get $byte)", "(i32.const 34)", "(i32.const 125)"].map(put);
    let body = format!(
        "(local $out i32) (local $byte i32) {}
         (call $read (i32.const {INBOX})) (local.set $out (i32.const {end}))
         (loop $each
           (local.set $byte (i32.load8_u offset={INBOX} (local.get $at)))
           (if (i32.or (i32.eq (local.get $byte) (i32.const 34)) (i32.eq (local.get $byte) (i32.const 92)))
             (then {backslash}))
           {byte}
           (br_if $each (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 1))) (local.get $length))))
         {quote} {brace}
         (i32.const {begin}) (i32.sub (local.get $out) (i32.const {begin})) {then}",
        if call.is_empty() { "" } else { &ask }
    );
    module(&format!("{call}{start}"), &body)
}

fn replying(call: Option<&Value>) -> String {
    relaying(call, r#"{"text":""#, "call $reply")
}

#[test]
fn the_manifest_of_plugins() {
    let app = App::new(&[]);
    let silent = module("", "");
    install(&app, EVERY_KEY, &silent);
    let mut shown = app.lab.reins(&["--json", "plugin", "show", "p"]).json();
    shown.sort_all_objects();
    // The refusal of a key lists those that there are.
    let unknown = ["[x]", "x = 1", "[[command]]\nx = 1", "[permissions]\nx = 1", "[limits]\nx = 1"];
    let refusals = unknown.map(|rest| add(&app, rest, &silent).unwrap_err().message).join("\n");
    insta::assert_snapshot!("plugin_manifest", steady(&app.lab, &format!("{shown:#}\n\n{refusals}")));
}

#[test]
fn the_messages_of_plugins() {
    let app = App::new(&["reins"]);
    let mut page = String::new();
    let mut note = |what: &str, message: &str| page += &format!("{what}\n  {message}\n\n");

    let listens = "[permissions]\nwrite = ['~/heard']\nevents = ['session_started', 'turn_started', 'turn_waiting', 'turn_ended']";
    let logs = r#"{"call":"write_file","path":"~/heard/log","append":true,"text":"\n  "#;
    install(&app, listens, &relaying(None, logs, "call $call drop"));
    let mut session = app.session("reins", Access::Ask);
    session.turn_answering(script![{ "shell": "touch a" }, { "text": "On" }], Answer::Allow);
    let heard = || fs::read_to_string(app.lab.home.join("heard/log")).unwrap_or_default();
    eventually("the listener hears the end", || heard().contains("turn_ended"));
    note("the input of a listener", heard().trim_start());

    install(&app, "", &replying(None));
    note("the input of a command, with no session", &go(&app));
    let turn = session.turn(script![{ "tool": "plugin_p_act", "args": { "number": 7 } }, { "text": "On" }]);
    note("the input of a tool", turn.tool().2);

    let mut short = app.session("reins", Access::Ask);
    short.turn("Hello");
    let host = app.lab.model.url().trim_start_matches("http://");
    let everything = format!("[permissions]\nwrite = ['project']\nhosts = ['{host}']\nsessions = 'all'");
    for call in [
        json!({ "call": "write_file", "path": "notes/today.md", "text": "果酱\n", "append": false }),
        json!({ "call": "read_file", "path": "notes/today.md" }),
        json!({ "call": "list_folder", "path": "." }),
        json!({ "call": "fetch", "url": format!("http://{host}/release"), "method": "POST", "headers": { "a": "b" }, "body": "" }),
        json!({ "call": "read_session" }),
        json!({ "call": "list_sessions" }),
        json!({ "call": "of_a_later_version" }),
    ] {
        install(&app, &everything, &replying(Some(&call)));
        note(&format!("the answer to {call}"), &app.try_wait(going(&app, Some(&short.id))).unwrap());
    }

    for reply in [r#"{"text":"Fine"}"#, r#"{"error":"No such ticket"}"#] {
        install(&app, "", &module(reply, &format!("(call $reply (i32.const 0) (i32.const {}))", reply.len())));
        note(&format!("what is shown for the reply {reply}"), &go(&app));
    }
    insta::assert_snapshot!("plugin_messages", steady(&app.lab, &page));
}
