//! One user's way through the commands. `set_up` and `work` leave a home with some of everything in it.

use std::fs;

use serde_json::json;

use super::visitor::Visitor;
use crate::plugins::modules::module;
use crate::support::{eventually, model_heard};

const SKIN: &str = r##"{"id": "dusk", "name": "Dusk", "light": {"colors": {"panel": "#fbf6ee", "ink": "#2b2230", "accent": "#a8481f"}}}"##;
const SKILL: &str = "---\nname: jam\ndescription: How to make jam\n---\nBoil the quinces.\n";
const PLUGIN: &str = "api = 1\nname = 'hello'\nversion = '1.0.0'\n[permissions]\nread = ['project']\n[[command]]\nname = 'say'\ndescription = 'Greets'\n";
const WORKFLOW: &str = "[[step]]\nid = 'look'\nrun = 'true'\n[[step]]\nid = 'tell'\nneeds = ['look']\nharness = 'reins'\nprompt = 'Report'\n";

pub fn set_up(user: &mut Visitor) {
    user.write("notes.txt", "one\n");
    user.write(".reins/project.toml", "[hooks.note]\nevent = 'handoff'\ncommand = 'true'\n");
    user.write("../given/dusk/skin.json", SKIN);
    user.write("../given/jam/SKILL.md", SKILL);
    user.write("../given/hello/plugin.toml", PLUGIN);
    user.write("../given/flow.toml", WORKFLOW);
    user.write("../reins/rules/personal.md", "Answer in few words.\n");
    let greets = module(r#"{"text":"你好"}"#, "(call $reply (i32.const 0) (i32.const 17))");
    user.write("../given/hello/plugin.wasm", wat::parse_str(greets).unwrap());
    image::RgbImage::from_pixel(4, 4, image::Rgb([200, 160, 40])).save(user.lab.project.join("quince.png")).unwrap();
    user.set("AGENT", user.lab.project.with_file_name("bad-harness.mjs").to_str().unwrap());

    user.run("project trust");
    user.run("harness add other -- node AGENT");
    user.run("account add codex work");
    user.run(
        "provider add spare --protocol anthropic --base-url https://example.invalid/v1 --key-env SPARE_KEY --model big",
    );
    user.run("provider role main lab/scripted");
    user.run("skin add ../given/dusk");
    user.run("skin apply dusk");
    user.run("skill add ../given/jam --harness reins");
    user.run("mcp add tickets --harness codex -- tickets-server --stdio");
    user.run("rules install --harness codex --dry-run");
    user.run("rules install --harness codex");
    user.name("ENTRY", "/id", "memory add --kind decision 'Jars are glass' --why 'they last'");
    user.run("memory add --kind profile 'Likes quinces'");
    user.run("hooks add no-push --event approval --tool command '! grep -q push'");
    user.run("plugin add ../given/hello");
    user.run("plugin approve hello");
    user.run("repos add --name pantry --purpose 'Keeps jam'");
    user.run("task add 'Make jam' --check true --attest 'It tastes good'");
    user.run("cron add 'daily 09:00' 'Count the jars' --name jars --harness reins");
}

pub fn work(user: &mut Visitor) {
    let edit = |path: &str, content: &str| json!({ "write": { "path": path, "content": content } });
    let say = |text: &str| json!({ "text": text });
    let cue = |words: &str, steps: &[_]| user.lab.model.cue(words, steps.to_vec());
    cue("Start a recipe", &[edit("recipe.txt", "榅桲\n"), say("Started with 榅桲")]);
    cue("Add a note", &[json!({ "shell": "echo two >> notes.txt" }), say("Noted")]);
    cue("Spoil it", &[json!({ "shell": "rm recipe.txt" }), say("Spoiled")]);
    cue("Label the jars", &[edit("label.txt", "jam\n"), say("Labelled")]);
    cue("Simmer", &[json!({ "text": "Simmering", "hold": true })]);
    cue("Overspend", &[json!({ "status": 401 })]);

    user.name("MAIN", "/session", "run --harness reins --approve yes --image quince.png 'Start a recipe'");
    user.run("run --session MAIN --approve yes 'Add a note'");
    user.run("run --session MAIN --approve yes 'Spoil it'");
    user.run("undo MAIN --dry-run");
    user.run("undo MAIN");
    user.run("redo MAIN");
    user.run("undo MAIN --turns 1");
    user.run("gate MAIN required --check 'test -e recipe.txt'");
    user.run("verify MAIN");
    user.run("session rename MAIN 'Quince jam'");
    user.run("session pin MAIN");

    user.name("FORK", "/session", "session fork MAIN --at 1");
    user.run("handoff FORK --to other --dry-run");
    user.run("handoff FORK --to other --access full 'Carry on'");

    let mut simmering = user.start("run --harness reins Simmer");
    user.set("QUEUED", &simmering.session());
    eventually("the model is asked", || model_heard(&user.lab, "Simmer"));
    user.name("PROMPT", "/prompts/0/id", "queue add QUEUED 'Then stir'");
    simmering.signal("INT");
    user.note_end("run --harness reins Simmer", simmering.finish().exited(130));
    let failed = user.exits(1, "run --harness reins Overspend");
    user.set("FAILED", failed["session"].as_str().unwrap());
    user.run("session archive FAILED");

    user.name("LEAD", "/session", "team new --harness reins --member cook=implementer");
    user.run("team task LEAD 'Count the spoons' --owner cook --check true");
    user.name("RUN", "/session", "workflow run ../given/flow.toml --approve yes");
    user.run("task checkpoint 1 'The fruit is cut' --next 'Boil it'");
    user.run("task attest 1 2");
    user.run("task verify 1");
    user.run("cron run jars");
    user.run("cron disable jars");

    user.write("../shop/prices.txt", "3\n");
    let commit = "cd ../shop && git init -q --template= && git add . && git commit -qm Open";
    assert!(user.lab.command("sh").args(["-c", commit]).status().unwrap().success());
    user.name("BRANCH", "/session", "run --harness reins --cwd ../shop --worktree --access edits 'Label the jars'");
}

pub fn read(user: &mut Visitor) {
    user.read("session list", "Quince jam");
    user.read("session list --archived", "Overspend");
    user.read("session show MAIN", "Noted");
    user.read("session show FORK", "Carry on");
    user.read("session instructions MAIN", "Jars are glass");
    user.read("session search 榅桲", "Started with");
    user.read("diff MAIN --turn 2 --stat", "notes.txt");
    user.read("gate MAIN", "test -e recipe.txt");
    user.read("queue list QUEUED", "Then stir");
    user.read("team list", "members");
    user.read("team show LEAD", "Count the spoons");
    user.read("workflow show RUN", "tell");
    user.read("task show 1", "The fruit is cut");
    user.read("cron list", "Count the jars");
    user.read("cron history jars", "completed");
    user.read("worktree list", "shop");
    user.read("project trust --dry-run", r#""trusted":true"#);
    user.read("account list", "work");
    user.read("provider list", "example.invalid");
    user.read("skin list", "Dusk");
    user.read("skill list --harness reins", "How to make jam");
    user.read("mcp list", "tickets-server");
    user.read("memory list", "Likes quinces");
    user.read("hooks list", "no-push");
    user.read("plugin list", "enabled");
    user.read("plugin run hello:say", "你好");
    user.read("repos list", "Keeps jam");
}

pub fn tidy(user: &mut Visitor) {
    let mut serving = user.start("serve");
    user.note("serve (first line)", &serving.next_json());
    serving.signal("INT");
    serving.finish();

    let said = |kind: &str, id: &str, parent: Option<&str>| {
        let (message, at) =
            (json!({ "role": kind, "content": [{ "type": "text", "text": "Hi" }] }), "2026-01-01T00:00:00Z");
        json!({ "type": kind, "uuid": id, "parentUuid": parent, "cwd": user.lab.project, "timestamp": at, "message": message })
    };
    let history = format!("{}\n{}\n", said("user", "a", None), said("assistant", "b", Some("a")));
    user.write("../home/.claude/projects/p/00000000-0000-4000-8000-000000000001.jsonl", history);
    user.write("../home/.claude/projects/p/00000000-0000-4000-8000-000000000002.jsonl", "rubbish\n");
    user.run("import --harness claude");

    user.run("harness list");
    user.run("session export MAIN -o ../main.zip");
    user.run("replay ../main.zip");
    user.run("usage");
    user.run("ask MAIN Why?");
    user.run("recover");
    user.run("merge BRANCH");
    fs::write(user.lab.project.join("notes.txt"), "mine\n").unwrap();
    user.run("undo MAIN --dry-run");
    user.run("queue remove QUEUED PROMPT");
    user.run("memory forget ENTRY");
    user.run("rules status --harness codex");
    user.run("rules uninstall --harness codex");
    user.run("rules restore --harness codex");
    user.run("config path");
    user.run("storage check");
    user.run("storage backup");
    user.run("session delete FAILED --now");
}

pub fn err(user: &mut Visitor) {
    user.exits(2, "run --no-such-flag");
    user.exits(1, "session show nothing");
    user.exits(1, "run --harness other --access read-only Hello");
    user.write("../home/elsewhere/.reins/project.toml", "[hooks.note]\nevent = 'prompt'\ncommand = 'true'\n");
    user.exits(1, "run --harness reins --cwd ../home/elsewhere Hello");
    fs::remove_file(user.lab.project.join("recipe.txt")).unwrap();
    user.exits(1, "verify MAIN");
}
