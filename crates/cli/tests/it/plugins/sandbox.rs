//! What stops a plugin, and that the kernel goes on.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use reins_protocol::Access;
use serde_json::json;

use super::modules::{add, calling, go, going, install, module};
use crate::support::{App, Terminal, model_heard, script};

const LOOP: &str = "(loop $again (br $again))";

#[test]
fn a_plugin_that_loops_grows_or_reads_outside_is_stopped_and_the_turn_goes_on() {
    let app = App::new(&["reins"]);
    fs::write(app.lab.root.join("private.txt"), "marmalade").unwrap();
    std::os::unix::fs::symlink(app.lab.root.join("private.txt"), app.lab.project.join("link")).unwrap();
    let rest = "[permissions]\nread = ['project']\n[limits]\nfuel = 300000\nmemory_mb = 2";
    let mut session = app.session("reins", Access::Ask);
    for (wat, why) in [
        (module("", LOOP), "ran out of fuel"),
        (module("", "(loop $again (drop (memory.grow (i32.const 1))) (br $again))"), "more than 2 MB of memory"),
        (calling(json!({"call": "read_file", "path": "link"})), "outside the folders that it may read"),
    ] {
        install(&app, rest, &wat);
        let outcome = session.turn(script![{ "tool": "plugin_p_act" }, { "text": "On" }]).replied("On");
        let said = outcome.tool().2;
        assert!(said.contains("The plugin p was stopped") && said.contains(why), "{said}");
    }
    assert!(!model_heard(&app.lab, "marmalade"));
}

#[test]
fn every_other_limit_and_permission_stops_it_too() {
    let app = App::new(&[]);
    let rest = format!("[permissions]\nread = ['project', '{}']\n[limits]\nfuel = 300000", app.lab.root.display());
    let settings = app.lab.reins_home.join("settings.toml");
    let twice = "(call $reply (i32.const 0) (i32.const 2)) ".repeat(2);
    for (wat, why) in [
        (module("", "(call $handle (i32.const 0))"), "too deep"),
        (module("", "(drop (table.grow $table (ref.null func) (i32.const 200000)))"), "a table of more than"),
        (module("", "(call $reply (i32.const 0) (i32.const 200000))"), "reply is over 100 KB"),
        (module("", "(call $read (i32.const -1))"), "outside its memory"),
        (module("", "(loop $again (drop (call $call (i32.const 0) (i32.const 200000))) (br $again))"), "16 MB"),
        (module("", "(loop $again (drop (call $call (i32.const 0) (i32.const 0))) (br $again))"), "1000 host calls"),
        (module("", "unreachable"), "it crashed"),
        (module("{}", &twice), "replied twice"),
        (module("no", "(call $reply (i32.const 0) (i32.const 2))"), "its reply is neither"),
        (module("", "").replacen("(memory", &format!("(start $spin) (func $spin {LOOP}) (memory"), 1), "out of fuel"),
        (module("", "").replacen("\"memory\") 4", "\"memory\") 2000", 1), "more than 64 MB"),
        (calling(json!({"call": "read_file", "path": settings})), "outside the folders"),
        (calling(json!({"call": "write_file", "path": "a.txt", "text": ""})), "folders that it may write"),
        (calling(json!({"call": "read_session"})), "do not cover"),
        (calling(json!({"call": "launch"})), "failed: That is not a host call"),
    ] {
        install(&app, &rest, &wat);
        let said = go(&app);
        assert!(said.contains(why), "{why}: {said}");
    }

    let wasi = r#"(module (import "wasi_snapshot_preview1" "proc_exit" (func (param i32))))"#;
    assert!(add(&app, "", wasi).unwrap_err().message.contains("no WASI"));
    assert!(add(&app, "", "(module)").unwrap_err().message.contains("must export"));
    let big = app.lab.root.join("my 插件/plugin.wasm");
    fs::File::create(&big).unwrap().set_len(9 << 20).unwrap();
    let refused = app.lab.reins(&["plugin", "add", "--replace", big.to_str().unwrap()]).exited(1);
    assert!(refused.stderr.contains("over 8192 KB"), "{}", refused.stderr);
}

#[test]
fn requests_stay_with_its_hosts_and_end_in_time() {
    let app = App::new(&[]);
    let (ours, other) = (TcpListener::bind("127.0.0.1:0").unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (host, elsewhere) = (ours.local_addr().unwrap(), other.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut held = Vec::new();
        for mut stream in ours.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let (status, body) = match head[0].split(' ').nth(1).unwrap() {
                "/here" => ("302 Found\r\nlocation: /text".to_owned(), String::new()),
                "/away" => (format!("302 Found\r\nlocation: http://{elsewhere}/"), String::new()),
                "/big" => ("200 OK".to_owned(), "x".repeat(2 << 20)),
                "/text" => ("200 OK".to_owned(), "quince".to_owned()),
                _ => {
                    held.push(stream);
                    continue;
                }
            };
            let _ = stream.write_all(format!("HTTP/1.1 {status}\r\nconnection: close\r\n\r\n{body}").as_bytes());
        }
    });
    for (url, seconds, expected) in [
        (format!("http://{host}/here"), 20, "quince"),
        (format!("http://{host}/away"), 20, "not among the plugin's hosts"),
        (format!("http://{elsewhere}/"), 20, "was stopped: it tried to reach"),
        (format!("http://{host}/big"), 20, "over 1 MB"),
        (format!("http://{host}/never"), 1, "took more than 1 s"),
    ] {
        let rest = format!("[permissions]\nhosts = ['{host}']\n[limits]\nseconds = {seconds}");
        install(&app, &rest, &calling(json!({"call": "fetch", "url": url})));
        let said = go(&app);
        assert!(said.contains(expected), "{url}: {said}");
    }
    other.set_nonblocking(true).unwrap();
    assert!(other.accept().is_err());
}

#[test]
fn a_session_is_read_redacted_and_another_needs_more() {
    let app = App::new(&["reins"]);
    let key = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let (mut own, other) = (app.session("reins", Access::Ask), app.session("reins", Access::Ask));
    own.turn(&format!("Quince needs {key} today"));
    let read = calling(json!({"call": "read_session", "session": own.id}));
    let from = |session| app.try_wait(going(&app, Some(session))).unwrap();

    install(&app, "[permissions]\nsessions = 'calling'", &read);
    let text = from(&own.id);
    assert!(text.contains("Quince needs") && !text.contains(&key), "{text}");
    assert!(from(&other.id).contains("do not cover"));
    install(&app, "[permissions]\nsessions = 'all'", &read);
    assert_eq!(from(&other.id), text);
}

#[test]
fn disabling_from_another_process_stops_a_module_that_runs() {
    let app = App::new(&[]);
    let began = json!({"call": "write_file", "path": "began", "text": ""}).to_string();
    let body = format!("(drop (call $call (i32.const 0) (i32.const {}))) {LOOP}", began.len());
    install(&app, "[permissions]\nwrite = ['project']", &module(&began, &body));
    let running = app.lab.start(&["plugin", "run", "p:go"]);
    crate::support::eventually("the module runs", || app.lab.project.join("began").exists());
    app.call(app.kernel.plugin_change(reins_protocol::PluginAction::Disable { name: "p".into() }));
    let stopped = running.finish().exited(1);
    assert!(stopped.stderr.contains("The plugin p is disabled"), "{}", stopped.stderr);
}
