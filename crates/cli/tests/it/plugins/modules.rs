//! Small plugins, written in WebAssembly's text format.

use std::fs;
use std::path::PathBuf;

use reins_protocol::{PluginAction, PluginInfo, PluginRun, Result, SessionId};
use reins_testkit::Lab;
use serde_json::Value;

use crate::support::App;

/// Where a message is read to.
const INBOX: usize = 8192;

/// A module whose `handle` is `body`, with `data` at address 0.
pub fn module(data: &str, body: &str) -> String {
    let data: String = data.bytes().map(|byte| format!("\\{byte:02x}")).collect();
    format!(
        r#"(module
          (import "reins" "read" (func $read (param i32)))
          (import "reins" "call" (func $call (param i32 i32) (result i32)))
          (import "reins" "reply" (func $reply (param i32 i32)))
          (memory (export "memory") 4) (table $table 1 funcref) (data (i32.const 0) "{data}")
          (func $handle (export "handle") (param $length i32) (local $at i32) {body}))"#
    )
}

/// Makes one host call, and replies with the answer.
pub fn calling(call: Value) -> String {
    let call = call.to_string();
    let body = format!(
        "(local.set $length (call $call (i32.const 0) (i32.const {})))
         (call $read (i32.const {INBOX})) (call $reply (i32.const {INBOX}) (local.get $length))",
        call.len()
    );
    module(&call, &body)
}

/// Puts its input, with single quotes for double, in the JSON string that `start` opens, and passes that to `then`.
pub fn quoting(start: &str, then: &str) -> String {
    let (at, end) = (start.len(), format!("(i32.add (i32.const {}) (local.get $length))", start.len()));
    let body = format!(
        "(call $read (i32.const {at}))
         (loop $each
           (if (i32.eq (i32.load8_u offset={at} (local.get $at)) (i32.const 34))
             (then (i32.store8 offset={at} (local.get $at) (i32.const 39))))
           (br_if $each (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 1))) (local.get $length))))
         (i32.store16 {end} (i32.const 0x7d22))
         (i32.const 0) (i32.add {end} (i32.const 2)) {then}"
    );
    module(start, &body)
}

/// The plugin `p`, with the tool `act` and the command `go`. `rest` follows the tool's table.
pub fn source(lab: &Lab, rest: &str, wat: &str) -> PathBuf {
    let folder = lab.root.join("my 插件");
    let head = "api = 1\nname = 'p'\nversion = '1'\n[[command]]\nname = 'go'\ndescription = 'Goes'\n\
                [[tool]]\nname = 'act'\ndescription = 'Acts.'\n";
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("plugin.toml"), format!("{head}{rest}")).unwrap();
    fs::write(folder.join("plugin.wasm"), wat::parse_str(wat).unwrap()).unwrap();
    folder
}

pub fn add(app: &App, rest: &str, wat: &str) -> Result<PluginInfo> {
    let path = source(&app.lab, rest, wat).to_str().unwrap().to_owned();
    app.try_wait(app.kernel.plugin_change(PluginAction::Add { path, replace: true })).unwrap().map(Option::unwrap)
}

pub fn install(app: &App, rest: &str, wat: &str) {
    let PluginInfo { name, permissions, .. } = add(app, rest, wat).unwrap();
    app.call(app.kernel.plugin_change(PluginAction::Approve { name, permissions }));
}

/// The command's text, or its error's message.
pub async fn going(app: &App, session: Option<&SessionId>) -> String {
    let cwd = app.lab.project.to_str().map(Into::into);
    let call = PluginRun { name: "p:go".into(), arguments: "两个 words".into(), cwd, session: session.cloned() };
    app.kernel.plugin_run(call).await.unwrap_or_else(|error| error.message)
}

pub fn go(app: &App) -> String {
    app.try_wait(going(app, None)).unwrap()
}
