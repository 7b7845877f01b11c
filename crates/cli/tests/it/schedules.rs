//! Schedules on a test clock, the hand-over between the processes that run them, and the service.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use reins_protocol::{Answer, TurnStatus};
use reins_testkit::Lab;
use serde_json::{Value, json};

use crate::support::{App, Finished, REINS, Running, Terminal, eventually, script};

/// Runs `reins` on a clock that the test sets, and with fakes for the system's own commands.
struct Desk<'a> {
    lab: &'a Lab,
}

impl<'a> Desk<'a> {
    fn new(lab: &'a Lab) -> Self {
        let desk = Self { lab };
        fs::create_dir(desk.file("fakes")).unwrap();
        for name in ["systemctl", "launchctl", "notify-send", "osascript"] {
            let (log, refusal) = (desk.file("calls"), desk.file("refuse"));
            let fake =
                format!("#!/bin/sh\necho \"$*\" >> {log:?}\n[ ! -e {refusal:?} ] || {{ echo No bus >&2; exit 1; }}\n");
            fs::write(desk.file("fakes").join(name), fake).unwrap();
            fs::set_permissions(desk.file("fakes").join(name), fs::Permissions::from_mode(0o755)).unwrap();
        }
        desk.set_clock("01T08:59");
        desk
    }

    fn file(&self, name: &str) -> PathBuf {
        self.lab.project.with_file_name(name)
    }

    fn set_clock(&self, day_and_time: &str) {
        fs::write(self.file("clock"), format!("2030-01-{day_and_time}:00Z")).unwrap();
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.lab.command(REINS);
        let path = command.get_envs().find(|(name, _)| *name == "PATH").unwrap().1.unwrap().to_str().unwrap();
        let path = format!("{}:{path}", self.file("fakes").display());
        command
            .env("PATH", path)
            .env("REINS_TEST_CLOCK", self.file("clock"))
            .env("TZ", "UTC")
            .env("SHELL", "/bin/false");
        command.arg("--json").args(arguments);
        command
    }

    fn start(&self, arguments: &[&str]) -> Running {
        Running::spawn(&mut self.command(arguments), "")
    }

    fn reins(&self, arguments: &[&str]) -> Finished {
        self.start(arguments).finish()
    }

    fn history(&self) -> Vec<Value> {
        serde_json::from_value(self.reins(&["cron", "history", "job"]).json()).unwrap()
    }

    /// Gives the latest run, once it is this one.
    fn await_run(&self, number: u32, status: &str) -> Value {
        let is_it = |run: &Value| run["number"] == number && run["status"] == status;
        let has_begun = |run: &Value| status != "running" || run["session"].is_string();
        eventually(&format!("run {number} is {status}"), || {
            self.history().first().is_some_and(|run| is_it(run) && has_begun(run))
        });
        self.history().remove(0)
    }

    fn calls(&self) -> String {
        fs::read_to_string(self.file("calls")).unwrap_or_default()
    }
}

#[test]
fn a_schedule_fires_once_for_all_that_it_missed_and_is_switched_off_by_its_failures() {
    let lab = Lab::new(&[]).unwrap();
    lab.add_bad_harness(&[]);
    let desk = Desk::new(&lab);
    let mut service = desk.start(&["service", "run"]);
    service.next_json();
    let added = desk.reins(&["cron", "add", "daily 09:00", "hello", "--harness", "bad", "--name", "Job"]).json();
    assert_eq!((&added["access"], &added["next"][0]), (&json!("ask"), &json!("2030-01-01T09:00:00+00:00")));

    desk.set_clock("05T12:00");
    let run = desk.await_run(1, "completed");
    let session = desk.reins(&["session", "show", run["session"].as_str().unwrap()]).json();
    assert_eq!((&session["title"], &session["turns"][0]["text"]), (&json!("Job #1"), &json!("heard: hello")));

    fs::write(lab.project.join(".mcp.json"), r#"{"mcpServers": {"x": {"command": "true"}}}"#).unwrap();
    for number in 2..=4 {
        desk.set_clock(&format!("1{number}T09:00"));
        assert!(desk.await_run(number, "failed")["message"].as_str().unwrap().contains("not trusted: .mcp.json"));
    }
    let listed = desk.reins(&["cron", "list"]).json();
    assert_eq!((&listed[0]["enabled"], &listed[0]["next"]), (&json!(false), &json!([])));
    eventually("the user is told", || desk.calls().contains("Job Switched off after three failures"));

    service.signal("TERM");
    service.finish().exited(0);
}

#[test]
fn an_approval_waits_for_the_app_and_another_process_takes_over() {
    let app = App::new(&["reins"]);
    let desk = Desk::new(&app.lab);
    let prompt = script![{ "write": { "path": "a.txt", "content": "hi\n" } }, { "text": "Done" }].to_owned();
    desk.reins(&["cron", "add", "every 5m", &prompt, "--harness", "reins", "--name", "job"]).exited(0);
    let first = desk.start(&["service", "run"]);
    desk.set_clock("01T09:04");
    let run = desk.await_run(1, "running");
    eventually("the user is told", || desk.calls().contains("job #1 It is waiting for your answer"));
    let _second = desk.start(&["serve"]);

    desk.set_clock("01T09:09");
    eventually("that time is skipped", || desk.history()[0]["skipped"] == 1);
    assert_eq!(desk.reins(&["cron", "run", "job"]).error_code(), "busy");
    assert!(!app.lab.project.join("a.txt").exists());
    let id = run["session"].as_str().unwrap();
    let request = app.call(app.kernel.session_page(id.into(), None, 0)).requests.remove(0);
    app.call(app.kernel.session_answer(id.into(), request.id, Answer::Allow));
    desk.await_run(1, "completed");
    assert!(app.lab.project.join("a.txt").exists());

    fs::remove_file(app.lab.project.join("a.txt")).unwrap();
    desk.set_clock("01T09:14");
    desk.await_run(2, "running");
    drop(first);
    desk.await_run(2, "interrupted");
    desk.set_clock("01T09:19");
    let third = desk.await_run(3, "running");
    let id = third["session"].as_str().unwrap();
    let status = || app.call(app.kernel.session_page(id.into(), None, 0)).session.last_status;
    eventually("its turn runs", || status() == Some(TurnStatus::Running));
    app.call(app.kernel.session_stop(id.into()));
    desk.await_run(3, "cancelled");
}

#[test]
fn a_workflow_is_run_by_hand_and_a_harness_may_only_look() {
    let lab = Lab::new(&[]).unwrap();
    let desk = Desk::new(&lab);
    let workflow = "[input.file]\n[[step]]\nid = \"make\"\nrun = [\"touch\", \"{{ inputs.file }}\"]\n";
    fs::write(desk.file("job.toml"), workflow).unwrap();
    let add = ["cron", "add", "0 9 * * mon", "--workflow", "../job.toml", "--access", "full"];
    assert_eq!(desk.reins(&add).error_code(), "invalid");
    desk.reins(&[&add[..], &["--input", "file=a=b"]].concat()).exited(0);

    for arguments in [&add[..], &["cron", "run", "job"], &["cron", "remove", "job"], &["service", "install"]] {
        let refused = Running::spawn(desk.command(arguments).env("REINS_SESSION", "s"), "").finish();
        assert_eq!(refused.error_code(), "inside_session");
    }
    let result = desk.reins(&["cron", "run", "job"]).exited(0).result();
    assert_eq!((&result["type"], &result["status"]), (&json!("result"), &json!("completed")));
    assert!(lab.project.join("a=b").exists());
    desk.reins(&["cron", "remove", "job"]).exited(0);
    assert_eq!(desk.reins(&["cron", "list"]).json(), json!([]));
}

#[test]
#[cfg(target_os = "linux")]
fn the_service_is_installed_with_no_secret_and_a_refusal_leaves_nothing() {
    let lab = Lab::new(&[]).unwrap();
    let desk = Desk::new(&lab);
    let plan = desk.reins(&["service", "install", "--dry-run"]).json();
    let unit = PathBuf::from(plan["path"].as_str().unwrap());
    assert!(unit.starts_with(lab.project.parent().unwrap()) && !unit.exists() && desk.calls().is_empty());

    Running::spawn(desk.command(&["service", "install"]).env("SOME_API_KEY", "hunter2"), "").finish().exited(0);
    let (text, name) = (fs::read_to_string(&unit).unwrap(), unit.file_name().unwrap().to_str().unwrap());
    let carried: Vec<_> =
        text.lines().filter_map(|line| line.strip_prefix("Environment=\"")?.split('=').next()).collect();
    assert_eq!((carried, &plan["text"]), (vec!["REINS_HOME", "PATH", "TZ"], &json!(text)));
    let status = desk.reins(&["service", "status"]).json();
    assert_eq!((&status["installed"], &status["running"]), (&json!(true), &json!(false)));

    desk.reins(&["service", "uninstall"]).exited(0);
    let calls =
        format!("--user daemon-reload\n--user enable {name}\n--user restart {name}\n--user disable --now {name}\n");
    assert_eq!((desk.calls(), unit.exists()), (calls, false));

    fs::write(desk.file("refuse"), "").unwrap();
    assert!(desk.reins(&["service", "install"]).exited(1).stderr.contains("No bus"));
    assert!(!unit.exists());
}

#[test]
fn a_schedule_cannot_edit_the_folder_that_holds_the_schedules() {
    let lab = Lab::new(&["reins"]).unwrap();
    let words = ["--json", "cron", "add", "every 5m", "Hi", "--harness", "reins", "--access", "edits", "--cwd"];
    let add = |folder: &PathBuf| lab.reins(&[&words[..], &[folder.to_str().unwrap()]].concat());
    assert_eq!(add(&lab.root).error_code(), "access_unsupported");
    add(&lab.project).exited(0);
}
