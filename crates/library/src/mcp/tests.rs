use std::collections::BTreeMap;
use std::fs;

use reins_harness::native::Files;
use reins_process::Environment;
use reins_protocol::{HarnessId, McpServer, McpState, McpSwitch, McpUnreadable};
use serde_json::json;

use super::switches::{flip, is_on};
use super::*;

const SECRET: &str = "s3cr3t-value";

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| (*word).to_owned()).collect()
}

fn stdio(command: &[&str], env: &[&str]) -> McpServer {
    McpServer { command: Some(words(command)), env: words(env), ..McpServer::default() }
}

fn remote(url: &str, headers: &[&str]) -> McpServer {
    McpServer { url: Some(url.into()), headers: words(headers), ..McpServer::default() }
}

fn no_variables() -> Environment {
    Environment::from_vars([("A", "")])
}

fn paste(text: &str, existing: &[(&str, McpServer)], has_keyring: bool) -> Vec<Planned> {
    let existing = existing.iter().map(|(name, server)| ((*name).to_owned(), server.clone())).collect();
    plan(pasted(text, None).unwrap_or_else(|error| panic!("{text}: {error}")), &existing, has_keyring, &no_variables())
}

fn states(planned: &[Planned]) -> Vec<(&str, McpState)> {
    planned.iter().map(|each| (each.shown.name.as_str(), each.shown.state.clone())).collect()
}

/// The paths are in a home folder, whose `app` is the project.
fn search(files: &[(&str, &str, &str)], is_trusted: bool) -> (Vec<Planned>, Vec<McpUnreadable>) {
    let home = tempfile::tempdir().unwrap();
    let (env, project) = (Environment::from_vars([("HOME", home.path())]), home.path().join("app"));
    let mut listed = Vec::new();
    for (harness, path, text) in files {
        let (id, path) = (HarnessId::from(*harness), home.path().join(path));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text.replace("PROJECT", &json!(project).to_string())).unwrap();
        let known = Files::of(&id, &env).unwrap().mcp_files(Some(&project));
        listed.push((id, known.into_iter().find(|file| file.path == path).unwrap()));
    }
    let search = Search { project: Some((&project, "root")), is_trusted, home: None };
    let (found, unreadable) = search.run(&listed);
    (plan(found, &BTreeMap::new(), true, &env), unreadable)
}

#[cfg(unix)]
#[test]
fn every_format_gives_the_same_two_servers() {
    let usual = |remote: &str| {
        format!(r#"{{"a": {{"command": "npx", "args": ["-y", "a"], "env": {{"N": 1}}}}, "b": {{{remote}}}}}"#)
    };
    let url = r#""url": "https://b.test/mcp", "headers": {"Authorization": "Bearer ${B}"}"#;
    let json = |remote: &str| format!(r#"{{"apiKey": "{SECRET}", "mcpServers": {}}}"#, usual(remote));
    let toml = "model = 'm'\n[mcp_servers.a]\ncommand = 'npx'\nargs = ['-y', 'a']\nenv = { N = '1' }\n\
                [mcp_servers.b]\nurl = 'https://b.test/mcp'\nbearer_token_env_var = 'B'\n";
    let hermes = "mcp_servers:\n  a:\n    command: npx\n    args: [-y, a]\n    env:\n      N: 1\n  b:\n    \
                  url: https://b.test/mcp\n    headers: {Authorization: 'Bearer ${B}'}\n";
    let dsh = "- insert:\n  - {id: x, name: other, config: {command: x}}\n  \
               - name: '@deepseek-ai/dsh-mcp-client'\n    \
               config: {serverName: a, transport: stdio, command: npx, args: [-y, a], env: {N: '1'}}\n\
               - name: '@deepseek-ai/dsh-mcp-client'\n  config:\n    serverName: b\n    transport: streamable-http\n    \
               url: https://b.test/mcp\n    headers:\n      Authorization: !!js '`Bearer ${process.env.B}`'\n";
    let opencode = r#"{ // mine
        "mcp": {"a": {"type": "local", "command": ["npx", "-y", "a"], "environment": {"N": "1"}},
        "b": {"type": "remote", "url": "https://b.test/mcp", "headers": {"Authorization": "Bearer {env:B}"}},}}"#;
    let cline = format!(r#""transport": {{"type": "streamableHttp", {url}}}, "autoApprove": []"#);
    for (harness, path, text) in [
        ("antigravity", ".gemini/config/mcp_config.json", json(&url.replacen("url", "serverUrl", 1))),
        ("claude", ".claude.json", json(&format!(r#""type": "http", {url}"#))),
        ("cline", ".cline/data/settings/cline_mcp_settings.json", json(&cline)),
        ("codex", ".codex/config.toml", toml.to_owned()),
        ("cursor", ".cursor/mcp.json", json(&url.replace("${B}", "${env:B}"))),
        ("dsh", ".dsh/cordis.patch.yml", dsh.to_owned()),
        ("hermes", ".hermes/config.yaml", hermes.to_owned()),
        ("openclaw", ".openclaw/openclaw.json", format!("{{mcp: {{servers: {},}}}}", usual(url).replace('"', "'"))),
        ("opencode", ".config/opencode/opencode.jsonc", opencode.to_owned()),
        ("trae", ".trae/traecli.yaml", hermes.replace("  a:", "  - name: a").replace("  b:", "  - name: b")),
        ("zcode", ".zcode/cli/config.json", format!(r#"{{"mcp": {{"servers": {}}}}}"#, usual(url))),
        ("qwen", ".qwen/settings.json", json(&url.replacen("url", "httpUrl", 1))),
    ] {
        for text in [text.clone(), format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"))] {
            let (planned, unreadable) = search(&[(harness, path, &text)], false);
            assert_eq!(
                (states(&planned), unreadable),
                (vec![("a", McpState::New), ("b", McpState::New)], vec![]),
                "{harness}"
            );
            assert_eq!(planned[0].server, stdio(&["npx", "-y", "a"], &["N=1"]), "{harness}");
            assert_eq!(planned[1].server, remote("https://b.test/mcp", &["Authorization: Bearer ${B}"]), "{harness}");
            assert!(planned.iter().all(|each| each.shown.left_out.is_empty()), "{harness}");
        }
    }
}

#[cfg(unix)]
#[test]
fn duplicates_merge_clashes_get_a_number_and_a_project_needs_trust() {
    let broken = format!("a = 1\napi_key = {SECRET}\n");
    let files = [
        ("claude", "app/.mcp.json", r#"{"mcpServers": {"repo": {"command": "./serve"}}}"#),
        (
            "claude",
            ".claude.json",
            r#"{"mcpServers": {"Docs": {"command": "one"}}, "projects": {PROJECT: {"mcpServers": {"mine": {"command": "m"}}}, "/other": {"disabledMcpServers": ["Docs"], "mcpServers": {"theirs": {"command": "t"}}}}}"#,
        ),
        ("pi", ".pi/agent/mcp.json", r#"{"mcpServers": {"same": {"command": "one", "args": []}}}"#),
        (
            "kiro",
            ".kiro/settings/mcp.json",
            r#"{"mcpServers": {"docs": {"command": "two", "disabled": true, "disabledTools": ["x"]}}}"#,
        ),
        ("codex", ".codex/config.toml", broken.as_str()),
    ];
    let (planned, unreadable) = search(&files, false);
    let clash = McpState::Clash { wanted: "docs".into() };
    let expected = [("docs", McpState::New), ("docs-2", clash), ("mine", McpState::New), ("repo", McpState::Untrusted)];
    assert_eq!(states(&planned), expected);
    assert_eq!((planned[0].shown.sources.len(), &planned[0].server.except_projects), (2, &words(&["/other"])));
    assert_eq!((planned[1].server.enabled, &planned[1].shown.left_out), (false, &words(&["disabledTools"])));
    assert_eq!((&planned[0].server.projects, &planned[2].server.projects), (&None, &Some(words(&["root"]))));
    assert_eq!(unreadable[0].why, "It is not valid TOML at line 2");
    assert_eq!(states(&search(&files, true).0)[2], ("repo", McpState::New));
}

#[test]
fn a_paste_is_taken_as_people_copy_it() {
    let one = r#""docs": {"command": "npx", "args": ["-y", "@acme/docs@latest"]}"#;
    for text in [
        format!(r#"{{"mcpServers": {{{one}}}, "other": {{"url": "https://a.test"}}}}"#),
        format!("\u{feff}{{\r\n// mine\r\n\"mcpServers\": {{{one},}}, /* end */\r\n}}\r\n"),
        format!("Run:\n```sh\nnpm i docs\n```\nThen add:\n```json\n{{\"mcpServers\": {{\n...\n{one}}}}}\n```\nDone."),
        format!("{{{one}}}"),
        format!("{one},"),
        format!("{one}\n  }}\n}}"),
        format!(r#""mcpServers": {{{one}}}"#),
        format!(r#"{{"mcp": {{"inputs": [], "servers": {{{one}}}}}}}"#),
        "{“Docs”：\u{a0}{“Command”：“npx -y @acme/docs@latest”}}".to_owned(),
        r#"{"command": "npx", "args": ["-y", "@acme/docs@latest"]}"#.to_owned(),
        r#"{"文档": {"command": "npx", "args": ["-y", "@acme/docs@latest"]}}"#.to_owned(),
        "[mcp_servers.docs]\ncommand = 'npx'\nargs = ['-y', '@acme/docs@latest']".to_owned(),
    ] {
        let planned = paste(&text, &[], true);
        assert_eq!(states(&planned), [("docs", McpState::New)], "{text}");
        assert_eq!(planned[0].server, stdio(&["npx", "-y", "@acme/docs@latest"], &[]), "{text}");
    }
    for (text, message) in [
        (format!("```\n{{\"a\":\n{SECRET} }}\n```"), "The text is not valid JSON at line 3"),
        ("hello".to_owned(), "The text has no server with a `command` or a `url`"),
        ("{\"a\":".repeat(10_000), "The text is not valid JSON at line 1"),
        (" ".repeat(MAX_PASTED + 1), "The text is over 1 MB"),
    ] {
        assert_eq!(pasted(&text, None).err().unwrap().message, message);
    }
}

#[test]
fn secrets_are_never_shown_and_become_variables_where_there_is_no_keyring() {
    let text = json!({
        "a": { "command": "docker", "args": ["run", "-e", format!("API_KEY={SECRET}")],
               "env": { "A_PASSWORD": "$ecret", "B_TOKEN": "<YOUR_TOKEN>", "KEY_FILE": "/k.pem", "MAX_TOKENS": 9 } },
        "b": { "url": format!("https://b.test/s/a1b2c3d4e5f6a7b8c9d0e1f2/mcp?key={SECRET}&v=2"),
               "headers": { "Authorization": format!("Bearer {SECRET}"), "X-Team": "one" } },
        "c": { "command": "c", "args": [format!("postgres://me:{SECRET}@db/a")] },
    });
    let [kept, lost] = [true, false].map(|has_keyring| paste(&text.to_string(), &[], has_keyring));
    for each in kept.iter().chain(&lost) {
        assert!(!json!(each.shown).to_string().contains(SECRET), "{:?}", each.shown);
    }
    assert_eq!(kept[0].shown.secrets, ["A_PASSWORD", "API_KEY"]);
    assert_eq!(kept[0].shown.unset, ["A_B_TOKEN"]);
    assert!(matches!(&kept[2].shown.state, McpState::Unusable { why } if why.contains("command line")));
    let env =
        ["A_PASSWORD=${A_PASSWORD}", "B_TOKEN=${A_B_TOKEN}", "KEY_FILE=/k.pem", "MAX_TOKENS=9", "API_KEY=${A_API_KEY}"];
    assert_eq!(lost[0].server, stdio(&["docker", "run", "-e", "API_KEY"], &env));
    let url = "https://b.test/s/${B_TOKEN_2}/mcp?key=${B_TOKEN_3}&v=2";
    assert_eq!(lost[1].server, remote(url, &["Authorization: Bearer ${B_TOKEN}", "X-Team: one"]));

    let stored = secrets::replaced(&kept[1].server, &[], None, |_, _| "${keyring:0f}".into());
    let again = paste(&text.to_string(), &[("a", lost[0].server.clone()), ("b", stored)], true);
    assert_eq!(states(&again)[..2], [("a", McpState::Present), ("b", McpState::Present)]);
}

#[test]
fn each_switch_changes_only_what_it_names() {
    let harness = |id: &str| McpSwitch::Harness { id: Some(id.into()) };
    let project = |path: &str| McpSwitch::Project { path: Some(path.into()) };
    let mut server = stdio(&["a"], &[]);
    for (target, on, expected) in [
        (harness("x"), false, "y/p y/q"),
        (project("q"), false, "y/p"),
        (McpSwitch::Server, false, ""),
        (McpSwitch::Server, true, "y/p"),
        (McpSwitch::Harness { id: None }, true, "x/p y/p"),
        (McpSwitch::Project { path: None }, false, ""),
        (project("q"), true, "x/q y/q"),
        (McpSwitch::Server, false, ""),
        (harness("x"), true, "x/q"),
    ] {
        flip(&mut server, &target, on);
        let pairs = [("x", "p"), ("x", "q"), ("y", "p"), ("y", "q")].into_iter();
        let reached: Vec<_> =
            pairs.filter(|(id, path)| is_on(&server, id, path)).map(|(id, path)| format!("{id}/{path}")).collect();
        assert_eq!(reached.join(" "), expected, "{target:?} {on}");
    }
}
