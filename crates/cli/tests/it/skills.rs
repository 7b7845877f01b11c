//! `reins skill`, and what the built-in harness does with a skill.

use std::fs;

use reins_protocol::{Access, Answer, ItemStatus};
use reins_testkit::Lab;
use serde_json::json;

use crate::support::{App, REINS, Running, Terminal, script};

fn write(lab: &Lab, path: &str, text: &str) -> String {
    let path = lab.root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, text).unwrap();
    path.parent().unwrap().display().to_string()
}

#[test]
fn a_skill_is_installed_for_a_harness_and_its_accounts_and_put_away() {
    let lab = Lab::new(&[]).unwrap();
    let source =
        write(&lab, "in/skill.md", "\u{feff}---\r\nname: tidy\r\ndescription: Use when: asked\r\n---\r\nSweep\r\n");
    let account = lab.root.join("work");
    fs::create_dir(&account).unwrap();
    lab.reins(&["account", "add", "codex", "work", "--folder", account.to_str().unwrap()]).exited(0);
    lab.reins(&["skill", "add", &source, "--harness", "codex"]).exited(0);
    let copies = [lab.home.join(".codex"), account].map(|home| home.join("skills/tidy/SKILL.md"));
    for copy in &copies {
        assert_eq!(
            fs::read_to_string(copy).unwrap(),
            "---\nname: tidy\ndescription: \"Use when: asked\"\n---\nSweep\n"
        );
    }
    assert_eq!(lab.reins(&["skill", "show", "tidy", "--json"]).exited(0).json()["body"], "Sweep");
    assert_eq!(lab.reins(&["skill", "add", &source, "--harness", "nobody", "--json"]).error_code(), "not_found");

    let mut inside = lab.command(REINS);
    inside.env("REINS_SESSION", "s").args(["skill", "disable", "tidy", "--json"]);
    assert_eq!(Running::spawn(&mut inside, "").finish().error_code(), "inside_session");
    for (verb, state) in [("disable", "disabled"), ("remove", "removed"), ("enable", "enabled")] {
        lab.reins(&["skill", verb, "tidy"]).exited(0);
        let listed = lab.reins(&["skill", "list", "--json"]).exited(0).json();
        assert_eq!((&listed[0]["state"], &listed[0]["harnesses"]), (&json!(state), &json!(["codex"])));
        assert!(copies.iter().all(|copy| copy.exists() == (verb == "enable")));
    }
}

#[test]
fn the_built_in_harness_is_told_each_turn_and_loads_on_demand() {
    let app = App::new(&["reins"]);
    let lab = &app.lab;
    let prefix = || {
        let body = lab.model.requests().pop().unwrap().body;
        format!("{} {}", body["messages"][0], body["tools"])
    };
    let mut session = app.session("reins", Access::Ask);
    session.turn("one");
    assert!(!prefix().contains("skill"));

    let source = write(lab, "tidy/SKILL.md", "---\nname: tidy\ndescription: For messes\n---\nSweep twice\n");
    write(lab, "tidy/more/brooms.md", "Birch");
    write(lab, "reins/diary", "Marmalade");
    lab.reins(&["skill", "add", &source]).exited(0);
    let loaded = session.turn(script![{ "tool": "skill", "args": { "name": "tidy" } }]);
    assert!(loaded.tool().2.contains("more/brooms.md") && loaded.tool().2.contains("Sweep twice"));
    let told = prefix();
    assert!(told.contains("- tidy: For messes") && !told.contains("Sweep"));

    let file = session.turn(script![{ "tool": "skill", "args": { "name": "tidy", "file": "more/brooms.md" } }]);
    assert_eq!(file.tool().2, "Birch");
    let outside = script![{ "tool": "skill", "args": { "name": "tidy", "file": "../../diary" } }];
    assert_ne!(session.turn_answering(outside, Answer::Refuse { reason: None }).tool().1, ItemStatus::Completed);
    assert_eq!(prefix(), told);

    write(lab, "tidy/SKILL.md", "---\nname: tidy\ndescription: For this project\n---\nMop\n");
    lab.reins(&["skill", "add", &source, "--cwd", "."]).exited(0);
    assert!(session.turn(script![{ "tool": "skill", "args": { "name": "tidy" } }]).tool().2.contains("Mop"));
    assert!(prefix().contains("- tidy: For this project") && !prefix().contains("For messes"));
}
