//! One pass through each feature that keeps files of its own or starts programs.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::terminal::Terminal;
use crate::{REINS, answer, lab, model_heard, turn, write};

#[test]
fn a_rule_a_skill_and_a_memory_reach_the_model() {
    let lab = lab();
    write(&lab.reins_home, "rules/personal.md", "Prefer quince.\r\n");
    let skill =
        write(&lab.root, "我的 技能/SKILL.md", "---\r\nname: tidy\r\ndescription: For messes\r\n---\r\nSweep\r\n");
    write(&lab.root, "我的 技能/more/brooms.md", "Birch twigs");
    answer(&lab, &["skill", "add", skill.trim_end_matches("SKILL.md")]);
    answer(&lab, &["memory", "add", "--kind", "constraint", "Always keep the jujube"]);
    let load = json!({ "tool": "skill", "args": { "name": "tidy", "file": "more/brooms.md" } });
    turn(&lab, &[], json!([load, { "text": "Done" }]));
    for words in ["Prefer quince", "Birch twigs", "keep the jujube"] {
        assert!(model_heard(&lab, words), "{words}");
    }
    answer(&lab, &["skill", "remove", "tidy"]);
}

#[test]
fn rules_and_hooks_are_installed_in_a_harnesss_files_and_taken_out_again() {
    let lab = lab();
    let own = write(&lab.home, ".codex/AGENTS.md", "My own\r\n");
    write(&lab.reins_home, "rules/personal.md", "Prefer quince.\r\n");
    answer(&lab, &["rules", "install", "--harness", "codex"]);
    answer(&lab, &["memory", "hooks", "install", "--harness", "codex"]);
    assert!(fs::read_to_string(&own).unwrap().contains("Prefer quince"));
    assert_eq!(answer(&lab, &["rules", "health"])["ok"], true);
    answer(&lab, &["memory", "hooks", "uninstall"]);
    answer(&lab, &["rules", "uninstall"]);
    assert_eq!(fs::read_to_string(&own).unwrap(), "My own\r\n");
}

#[test]
fn a_delegate_does_its_task() {
    let lab = lab();
    let task = reins_testkit::script(json!([{ "write": { "path": "a.txt", "content": "a" } }, { "text": "Wrote it" }]));
    lab.reins(&["delegate", "--to", "reins", "--access", "edits", &task]).exited(0);
    assert_eq!(fs::read_to_string(lab.project.join("a.txt")).unwrap(), "a");
}

#[test]
fn a_schedule_runs_a_workflow_and_the_service_can_be_planned() {
    let lab = lab();
    let steps = "[[step]]\r\nid = 'ask'\r\nharness = 'reins'\r\nprompt = 'Count the medlars'\r\n";
    let workflow = write(&lab.root, "我的 流程.toml", steps);
    answer(&lab, &["cron", "add", "daily 09:00", "--workflow", &workflow, "--name", "job"]);
    lab.reins(&["cron", "run", "job"]).exited(0);
    assert!(model_heard(&lab, "Count the medlars"));

    let plan = answer(&lab, &["service", "install", "--dry-run"]);
    let (text, program) = (plan["text"].as_str().unwrap(), Path::new(REINS).file_name().unwrap().to_str().unwrap());
    assert!(text.contains(program) && text.contains(lab.reins_home.to_str().unwrap()), "{text}");
}

#[test]
fn a_plugin_reads_the_project() {
    let lab = lab();
    let module = wat::parse_str(include_str!("../../../../examples/plugins/notes/plugin.wat")).unwrap();
    write(&lab.root, "插件/plugin.wasm", module);
    write(&lab.root, "插件/plugin.toml", include_str!("../../../../examples/plugins/notes/plugin.toml"));
    write(&lab.project, "NOTES.md", "果酱");
    answer(&lab, &["plugin", "add", lab.root.join("插件").to_str().unwrap()]);
    answer(&lab, &["plugin", "approve", "notes"]);
    assert_eq!(answer(&lab, &["plugin", "run", "notes:read"])["text"], "果酱");
    answer(&lab, &["plugin", "remove", "notes"]);
}
