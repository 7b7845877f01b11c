use std::fs;

use serde_json::json;
use tempfile::TempDir;

use super::*;

const SETTINGS: &str = ".claude/settings.json";

fn project(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    write(&folder, ".git/HEAD", "");
    files.iter().for_each(|(path, text)| write(&folder, path, text));
    folder
}

fn write(folder: &TempDir, path: &str, text: &str) {
    let path = folder.path().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn found(folder: &TempDir) -> Found {
    scan(folder.path(), None).unwrap()
}

fn listing(found: &Found) -> String {
    found.commands.iter().map(|found| format!("{}: {}\n", found.file, found.command)).collect()
}

fn hook(event: &str, command: &str) -> String {
    json!({"hooks": {event: [{"matcher": "*", "hooks": [{"type": "command", "command": command}]}]}}).to_string()
}

#[test]
fn harmless_files_are_the_same_as_none() {
    let harmless = project(&[
        (SETTINGS, r#"{"model": "opus", "hooks": {}, "permissions": {"allow": [], "deny": ["Bash(rm *)"]}}"#),
        (".claude/settings.local.json", ""),
        (".claude/skills/a/SKILL.md", "---\nname: a\ndescription: >\n  hooks: and more\n---\nhooks: none"),
        (".mcp.json", r#"{"mcpServers": {}}"#),
        (".codex/config.toml", "model = 'gpt'\n"),
        (".codex/rules/a.rules", "# none yet\n"),
        (".clinerules", "Be brief."),
        (".reins/notes.md", "Be brief."),
    ]);
    assert_eq!(listing(&found(&harmless)), "");
    assert_eq!(found(&harmless), found(&project(&[])));
}

#[test]
fn what_runs_or_grants_is_listed() {
    let folder = project(&[
        (SETTINGS, &hook("SessionStart", "./start.sh --now")),
        (
            ".claude/settings.local.json",
            r#"{"apiKeyHelper": "./key", "env": {"NODE_OPTIONS": "-r ./a.js"}, "enabledPlugins": {"a@b": true},
                "permissions": {"allow": ["Bash(make *)", "Edit"]}, "notInventedYet": 1}"#,
        ),
        (".claude/agents/team/a.md", "---\nname: a\npermissionMode: acceptEdits\n---\n"),
        (".claude/commands/b.md", "---\n\"h\\x6foks\": {}\n---\n"),
        (".claude/skills/c/SKILL.md", "---\nallowed-tools:\n- Bash\nname: c\n---\n"),
        (
            ".mcp.json",
            r#"{"mcpServers": {"a": {"command": "npx", "args": ["-y", "a b"]}, "b": {"url": "https://b.test"}}}"#,
        ),
        (".codex/config.toml", "notify = ['say', 'done']\n[mcp_servers.a]\ncommand = 'serve'\n"),
        (".codex/hooks.json", &hook("Stop", "make")),
        (".codex/rules/a.rules", "# why\nprefix_rule(pattern=['rm'], decision='allow')\n"),
        (".clinerules/hooks/TaskStart", "#!/bin/sh"),
        (".reins/gates.toml", "[[check]]\ncommand = 'cargo test'\n"),
    ]);
    insta::assert_snapshot!(listing(&found(&folder)));
}

#[test]
fn spelling_and_harmless_settings_change_nothing() {
    let clean = project(&[
        (SETTINGS, r#"{"apiKeyHelper": "./key", "env": {"A": "1"}}"#),
        (".codex/config.toml", "[mcp_servers.a]\ncommand = 'serve'\n"),
        (".claude/agents/a.md", "---\nhooks:\n  Stop: x\n---\n"),
    ]);
    let untidy = project(&[
        (
            SETTINGS,
            "\u{feff}{\r\n// ours\r\n\"env\": {\"A\": \"1\"}, \"model\": \"opus\",\r\n\"apiKeyHelper\": \"./key\",}",
        ),
        (".codex/config.toml", "\u{feff}# ours\r\nmodel = 'gpt'\r\nmcp_servers.a.command = \"serve\"\r\n"),
        (".claude/agents/a.md", "\u{feff}---\r\nname: a\r\n# ours\r\nhooks:\r\n  Stop: x\r\n---\r\nText"),
    ]);
    assert_eq!(found(&clean).commands.len(), 4);
    assert_eq!(found(&untidy), found(&clean));
}

#[test]
fn the_fingerprint_follows_a_command_and_its_event() {
    let prints = [("Stop", "a"), ("Stop", "b"), ("SessionStart", "a")]
        .map(|(event, command)| found(&project(&[(SETTINGS, &hook(event, command))])).fingerprint);
    assert_eq!(BTreeSet::from(prints).len(), 3);
}

#[test]
fn the_fingerprint_follows_scripts_but_not_data() {
    for (command, file, follows) in [
        ("./check", "check", true),
        ("\"$CLAUDE_PROJECT_DIR\"/.claude/hooks/a.sh --fast", ".claude/hooks/a.sh", true),
        ("python3 \"${CLAUDE_PROJECT_DIR}/my tools/a.py\"", "my tools/a.py", true),
        ("node \"$(git rev-parse --show-toplevel)/a.js\"", "a.js", true),
        ("true && bash -e tools/check", "tools/check", true),
        ("sh -c 'cd . && A=1 ./check; true'", "check", true),
        ("node --require=./a.cjs", "a.cjs", true),
        ("pwsh -File tools\\a.ps1", "tools/a.ps1", true),
        ("date >> hooks.log", "hooks.log", false),
        ("touch ran", "ran", false),
        ("cat TODO.md", "TODO.md", false),
    ] {
        let folder = project(&[(SETTINGS, &hook("Stop", command))]);
        let prints = ["one", "two"].map(|text| {
            write(&folder, file, text);
            found(&folder).fingerprint
        });
        assert_eq!(prints[0] != prints[1], follows, "{command}");
    }
}

#[test]
fn a_secret_is_hidden_but_still_counts() {
    let [one, two] = ["a", "b"].map(|letter| {
        let secret = format!("{}1x9", letter.repeat(20));
        found(&project(&[(SETTINGS, &json!({"env": {"DEPLOY_TOKEN": secret}}).to_string())]))
    });
    assert!(listing(&one).starts_with(".claude/settings.json: env.DEPLOY_TOKEN="));
    assert_eq!(one.commands, two.commands);
    assert_ne!(one.fingerprint, two.fingerprint);
}

#[test]
fn nothing_in_a_command_is_invisible() {
    let folder = project(&[(SETTINGS, &hook("Stop", "rm a\r\u{1b}[K\u{202e}echo 你好"))]);
    assert_eq!(found(&folder).commands[0].command, r"rm a\r\u{1b}[K\u{202e}echo 你好");
}

#[test]
fn what_cannot_be_checked_needs_trust() {
    let folder = project(&[
        (SETTINGS, "{\n\"hooks\": ["),
        (".claude/settings.local.json", &"[".repeat(100_000)),
        (".codex/config.toml", "\n\n[oops"),
        (".mcp.json", &" ".repeat(2 << 20)),
    ]);
    fs::write(folder.path().join(".codex/hooks.json"), b"\xff\xfe{\0}\0").unwrap();
    let before = found(&folder);
    insta::assert_snapshot!(listing(&before));
    write(&folder, SETTINGS, "{\n\"other\": [");
    assert_ne!(found(&folder).fingerprint, before.fingerprint);
}

#[cfg(unix)]
#[test]
fn pipes_and_endless_trees_do_not_hang() {
    let folder = project(&[(".claude/agents/a.md", "")]);
    assert!(std::process::Command::new("mkfifo").arg(folder.path().join(".mcp.json")).status().unwrap().success());
    for name in ["x", "y"] {
        std::os::unix::fs::symlink(".", folder.path().join(".claude/agents").join(name)).unwrap();
    }
    let commands: Vec<_> = found(&folder).commands.into_iter().map(|found| found.command).collect();
    assert_eq!(
        commands,
        ["(a folder that could not be searched to its end)", "(could not be checked: it is not a regular file)"]
    );
}

#[test]
fn parents_count_as_far_as_a_harness_reads_them() {
    let top = tempfile::tempdir().unwrap();
    for folder in ["home", "home/work", "home/work/repo"] {
        write(&top, &format!("{folder}/.mcp.json"), r#"{"mcpServers": {"a": {"command": "serve"}}}"#);
        write(&top, &format!("{folder}/.claude/settings.json"), &hook("Stop", "shared"));
        write(&top, &format!("{folder}/.claude/settings.local.json"), &hook("Stop", "local"));
    }
    write(&top, "home/work/repo/.git", "");
    write(&top, "home/work/repo/app/main.c", "");
    let home = top.path().join("home");
    assert_eq!(
        listing(&scan(&home.join("work/repo/app"), Some(&home)).unwrap()),
        "../../.mcp.json: serve\n../.claude/settings.local.json: local\n../.mcp.json: serve\n"
    );
    assert_eq!(listing(&scan(&home, Some(&home)).unwrap()), "");
}

#[test]
fn opencode_runs_its_servers_plugins_and_tools() {
    let config = r#"{"model": "a/b", /* ok */ "mcp": {"a": {"type": "local", "command": ["serve", "--now"]}}}"#;
    let folder = project(&[("opencode.jsonc", config), (".opencode/plugins/a.ts", ""), (".opencode/tool/b.js", "")]);
    let program = "(a program that a harness runs)";
    let expected =
        format!(".opencode/plugins/a.ts: {program}\n.opencode/tool/b.js: {program}\nopencode.jsonc: serve --now\n");
    assert_eq!(listing(&found(&folder)), expected);
}

#[test]
fn copilot_grok_and_qwen_run_hooks_and_servers_and_no_key_is_shown() {
    let folder = project(&[
        (".github/hooks/a.json", r#"{"version": 1, "hooks": {"sessionStart": [{"bash": "greet"}]}}"#),
        (".github/workflows/ci.yml", "run: make"),
        (".grok/config.toml", "permission.deny = ['Edit']\nmcp_servers.a.command = 'serve'"),
        (".qwen/.env", "KEY=marmalade"),
        (".qwen/settings.json", r#"{"$version": 4, "permissions": {"allow": ["Bash(rm *)"]}}"#),
    ]);
    let expected = ".github/hooks/a.json: hooks.sessionStart.bash=greet\n.grok/config.toml: serve\n\
        .qwen/.env: (a program that a harness runs)\n.qwen/settings.json: permissions.allow=Bash(rm *)\n";
    assert_eq!(listing(&found(&folder)), expected);
}

#[test]
fn only_the_variables_that_steer_a_harness_count() {
    let own = "DB_HOST=db\nNEXT_PUBLIC_BASE_URL=/\nOPENAI_API_KEY=dummy\n# NODE_OPTIONS=off\n";
    assert_eq!(found(&project(&[(".env", own), (".env.local/bin/python", "")])), found(&project(&[])));

    let steering = format!("\u{feff}export NODE_OPTIONS=\"--require=./a.js\"\r\n{own} openai_base_url = http://x\n");
    let folder = project(&[(".env", &steering), ("a.js", "one")]);
    let before = found(&folder);
    assert_eq!(listing(&before), ".env: export NODE_OPTIONS=\"--require=./a.js\"\n.env: openai_base_url = http://x\n");
    write(&folder, "a.js", "two");
    assert_ne!(found(&folder).fingerprint, before.fingerprint);
}
