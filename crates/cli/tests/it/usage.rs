//! `reins usage`, with the real harnesses' own counts and rate limits.

use reins_testkit::{INPUT_TOKENS, Lab, OUTPUT_TOKENS};
use serde_json::{Value, json};

use crate::support::{REINS, Running, Terminal, script};

const HOUR: i64 = 60 * 60;

fn usage(lab: &Lab, flags: &[&str]) -> Value {
    lab.reins(&[&["usage", "--json"], flags].concat()).json()
}

/// One field of each row.
fn column(rows: &Value, field: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row.pointer(field).cloned()).collect()
}

#[test]
fn turns_add_up_across_processes_and_what_is_not_reported_is_unknown() {
    let lab = Lab::new(&["codex", "claude"]).unwrap();
    lab.add_bad_harness(&[]);
    assert!(lab.reins(&["usage"]).exited(0).stdout.contains("No turn ran"));
    // Each run resumes the thread in a new process, which repeats the totals so far.
    for (harness, turns) in [("claude", 3), ("codex", 2), ("bad", 1)] {
        let id = lab.reins(&["run", "--json", "--harness", harness, "Hello"]).exited(0).session();
        (1..turns).for_each(|_| drop(lab.reins(&["run", "--session", &id, "Again"]).exited(0)));
    }

    let report = usage(&lab, &[]);
    let tokens = |turns: u64| json!({ "input": turns * INPUT_TOKENS, "cached": 0, "output": turns * OUTPUT_TOKENS });
    assert_eq!(column(&report["rows"], "/harness"), json!(["claude", "codex", "bad"]));
    assert_eq!(column(&report["rows"], "/tokens/value"), json!([tokens(3), tokens(2), null]));
    assert_eq!(report["total"]["tokens"], json!({ "value": tokens(5), "unreported": 1 }));
    let cost = &report["rows"][0]["cost_usd"]["value"];
    assert_eq!(column(&report["rows"], "/cost_usd/value"), json!([cost.as_f64().unwrap(), null, null]));
    assert_eq!(report["total"]["cost_usd"], json!({ "value": cost, "unreported": 3 }));

    let models = column(&usage(&lab, &["--by", "model"])["rows"], "/name");
    assert!(models[0].as_str().unwrap().starts_with("claude-") && models[1] == "gpt-5.5" && models[2].is_null());
    assert_eq!(column(&usage(&lab, &["--by", "project"])["rows"], "/name"), json!([lab.project]));

    let text = lab.reins(&["usage"]).exited(0).stdout;
    let line = |start| text.lines().find(|line| line.starts_with(start)).unwrap();
    assert!(line("bad").matches("unknown").count() == 4 && line("total").contains("≥ $"), "{text}");
    assert!(text.contains("the sum is partial"), "{text}");
}

#[test]
fn a_day_is_one_of_the_users_time_zone() {
    let lab = Lab::new(&[]).unwrap();
    lab.add_bad_harness(&[]);
    lab.reins(&["run", "--harness", "bad", "Hello"]).exited(0);
    // They are 26 hours apart, so they never share a date.
    let [west, east] = ["WWW12", "EEE-14"].map(|zone| {
        let report = Running::spawn(lab.command(REINS).env("TZ", zone).args(["usage", "--json", "--by", "day"]), "");
        report.finish().json()["rows"][0]["name"].as_str().unwrap().to_owned()
    });
    assert!(west < east, "{west} and {east}");
    assert_eq!(lab.reins(&["usage", "--json", "--days", "0"]).exited(2).error_code(), "usage");
}

/// Runs a turn whose reply has these headers, and checks that they became a window of five hours and one of a week.
#[track_caller]
fn reports_two_windows(lab: &Lab, harness: &str, headers: impl FnOnce([String; 2]) -> Value) {
    let resets = [2 * HOUR, 50 * HOUR].map(|seconds| reins_protocol::now() / 1000 + seconds);
    let headers = headers(resets.map(|at| at.to_string()));
    lab.reins(&["run", "--harness", harness, script![{ "text": "Done", "headers": headers }]]).exited(0);

    let limits = &usage(lab, &[])["limits"];
    assert_eq!((column(limits, "/harness"), column(limits, "/account")), (json!([harness]), json!([null])));
    let windows = |field| column(&limits[0]["windows"], field);
    assert_eq!((windows("/minutes"), windows("/used_percent")), (json!([300, 10_080]), json!([43.0, 7.0])));
    assert_eq!(windows("/resets_at"), json!(resets.map(|at| at * 1000)));
}

#[test]
fn codex_passes_on_its_rate_limits() {
    reports_two_windows(&Lab::new(&["codex"]).unwrap(), "codex", |[soon, later]| {
        json!({
            "x-codex-primary-used-percent": "43",
            "x-codex-primary-window-minutes": "300",
            "x-codex-primary-reset-at": soon,
            "x-codex-secondary-used-percent": "7",
            "x-codex-secondary-window-minutes": "10080",
            "x-codex-secondary-reset-at": later,
        })
    });
}

#[test]
fn claude_code_passes_on_the_rate_limits_of_a_subscription() {
    let mut lab = Lab::new(&["claude"]).unwrap();
    // With an API key it ignores the headers.
    lab.environment.remove("ANTHROPIC_API_KEY");
    lab.environment.insert("CLAUDE_CODE_OAUTH_TOKEN".to_owned(), "dummy".to_owned());
    reports_two_windows(&lab, "claude", |[soon, later]| {
        json!({
            "anthropic-ratelimit-unified-status": "allowed",
            "anthropic-ratelimit-unified-representative-claim": "five_hour",
            "anthropic-ratelimit-unified-reset": soon,
            "anthropic-ratelimit-unified-5h-utilization": "0.43",
            "anthropic-ratelimit-unified-5h-reset": soon,
            "anthropic-ratelimit-unified-7d-utilization": "0.07",
            "anthropic-ratelimit-unified-7d-reset": later,
        })
    });
}
