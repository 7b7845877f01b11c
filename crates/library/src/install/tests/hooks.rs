use serde_json::{Value, json};

use super::*;

const SETTINGS: &str = ".claude/settings.json";
const HOOKS: &str = ".codex/hooks.json";
const CONFIG: &str = ".codex/config.toml";
const THEIRS: &str = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}"#;

fn parsed(world: &World, path: &str) -> Value {
    serde_json::from_str(&world.read(path)).unwrap()
}

#[test]
fn hooks_go_after_the_users_own_and_are_approved_where_they_are() {
    let world = World::for_hooks(&[(HOOKS, THEIRS), (CONFIG, "# mine\r\nmodel = 'x'")]);
    let before = world.tree();
    world.run(Install, "codex claude");
    let home = world.home.display().to_string().replace('\'', "'\"'\"'");
    let command = format!("'/opt/my apps/reins' hook codex --home '{home}' 2>/dev/null || true");
    let stop = &parsed(&world, HOOKS)["hooks"]["Stop"];
    assert_eq!(stop[1], json!({"hooks": [{"type": "command", "command": command, "timeout": 5}]}));
    assert_eq!(parsed(&world, SETTINGS)["hooks"]["PostToolUseFailure"][0]["matcher"], "Bash");
    let config: Value = toml_edit::de::from_str(&world.read(CONFIG)).unwrap();
    let approved = config["hooks"]["state"].as_object().unwrap();
    assert!(approved.len() == 4 && approved.contains_key(&format!("{}:stop:1:0", world.path(HOOKS).display())));
    assert_eq!([world.state("codex"), world.state("claude")], [InstallState::Installed; 2]);
    world.run(Uninstall, "");
    assert_eq!(world.tree(), before);
}

#[test]
fn what_the_harness_and_the_user_write_meanwhile_stays() {
    let world = World::for_hooks(&[]);
    world.run(Install, "codex claude");
    let mut settings = parsed(&world, SETTINGS);
    settings["theme"] = "dark".into();
    settings["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(json!({"command": "say done"}));
    world.write(SETTINGS, serde_json::to_string_pretty(&settings).unwrap());
    world.edit(CONFIG, |text| format!("model = 'x'\n{text}enabled = false\n\n[projects.a]\ntrust_level = 'trusted'\n"));
    assert_eq!([world.state("codex"), world.state("claude")], [InstallState::Installed; 2]);
    world.run(Uninstall, "");
    let left = json!({"theme": "dark", "hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}});
    assert_eq!(world.read(SETTINGS), serde_json::to_string_pretty(&left).unwrap());
    assert_eq!(world.read(CONFIG), "model = 'x'\n\n[projects.a]\ntrust_level = 'trusted'\n");
    assert!(!world.path(HOOKS).exists());
}

#[test]
fn a_hook_put_before_ours_moves_the_approval_and_theirs_is_never_given_one() {
    let world = World::for_hooks(&[]);
    world.run(Install, "codex");
    world.edit(HOOKS, |text| text.replace("\"Stop\": [", "\"Stop\": [{\"hooks\": [{\"command\": \"say done\"}]},"));
    assert_eq!(world.state("codex"), InstallState::Outdated);
    world.run(Install, "codex");
    assert!(world.read(CONFIG).contains(":stop:1:0") && !world.read(CONFIG).contains(":stop:0:0"));

    world.run(Uninstall, "");
    world.write(CONFIG, format!("[hooks.state.'{}:stop:1:0']\ntrusted_hash = 'old'\n", world.path(HOOKS).display()));
    assert_eq!(kinds(&world.run(Install, "codex").notes), [Kind::Unapproved]);
}

#[test]
fn a_file_that_does_not_parse_is_left_alone_even_by_force() {
    let deep = "[".repeat(100_000);
    let broken = [
        (SETTINGS, "{\"a\": 1\n \"b\": 2}"),
        (SETTINGS, "[]"),
        (SETTINGS, "// nothing"),
        (SETTINGS, "{\"hooks\": []}"),
        (SETTINGS, "{\"hooks\": {\"Stop\": {}}}"),
        (SETTINGS, deep.as_str()),
        (CONFIG, "model = "),
        (CONFIG, "hooks = { state = {} }"),
    ];
    for (path, text) in broken {
        let world = World::for_hooks(&[(path, text)]);
        assert_eq!(world.stopped(Install, "codex claude"), [Kind::Unparsable], "{text:.40}");
        assert!(world.installer().change(&InstallRequest { force: true, ..world.request(Install, "") }).is_err());
        assert_eq!((world.run(Uninstall, "").changes, world.read(path)), (vec![], text.to_owned()));
    }
}

#[test]
fn an_edited_hook_stops_it_and_a_preview_shows_no_key() {
    let key = format!("sk-ant-api03-{}", "aB3x".repeat(12));
    let world = World::for_hooks(&[(SETTINGS, &format!("{{\"env\": {{\"ANTHROPIC_API_KEY\": \"{key}\"}}}}"))]);
    assert!(!world.run(Install, "claude").changes[0].diff.contains(&key));
    world.edit(SETTINGS, |text| text.replace("\"timeout\":5", "\"timeout\":50"));
    assert_eq!(world.stopped(Uninstall, "claude"), [Kind::Edited]);
    world.force(Uninstall, "claude");
    assert!(!world.read(SETTINGS).contains("hooks"));
}
