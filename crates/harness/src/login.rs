//! Whether a harness is signed in, and how it is pointed at an account. It is asked; its credentials are never read.

use std::path::Path;
use std::time::Duration;

use reins_process::{Environment, Launch, StderrTail};
use reins_protocol::{Failure, FailureClass, HarnessOptions, LoginState};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::catalog::Harness;
use crate::drivers::claude::leave_parent;

const STATUS_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_STATUS_BYTES: u64 = 256 << 10;

/// Harnesses that open no thread while signed out.
const REFUSE_SIGNED_OUT: &[&str] =
    &["antigravity", "cline", "copilot", "cursor", "grok", "hermes", "kiro", "qoder", "qwen", "trae"];
/// Harnesses that list only the models that they have a login or a key for.
const LIST_USABLE_MODELS: &[&str] = &["omp", "pi", "zcode"];

/// `launch` starts the harness, and `handshake` is what came of opening a thread with it.
pub async fn state(harness: &Harness, launch: Launch, handshake: &Result<HarnessOptions, Failure>) -> LoginState {
    let id = harness.id.as_str();
    let known = |signed_in| Some(if signed_in { LoginState::SignedIn } else { LoginState::SignedOut });
    let state = match handshake {
        Err(failure) if failure.class == FailureClass::Login => known(false),
        Err(_) => None,
        Ok(_) if harness.vendor.is_none() => None,
        Ok(_) if id == "codex" => ask_codex(launch).await,
        Ok(_) if id == "claude" => ask_claude(launch).await.and_then(known),
        Ok(_) if REFUSE_SIGNED_OUT.contains(&id) => known(true),
        Ok(options) if LIST_USABLE_MODELS.contains(&id) => known(!options.models.is_empty()),
        Ok(_) => None,
    };
    state.unwrap_or(LoginState::Unknown)
}

/// `codex login status` would call a user signed out whose provider needs no login.
async fn ask_codex(launch: Launch) -> Option<LoginState> {
    let client = json!({"name": "reins", "version": env!("CARGO_PKG_VERSION")});
    let messages = [
        json!({"id": 1, "method": "initialize", "params": {"clientInfo": client}}),
        json!({"method": "initialized"}),
        json!({"id": 2, "method": "account/read", "params": {}}),
    ];
    ask(&launch, &messages.map(|message| format!("{message}\n")).concat(), codex_account).await
}

fn codex_account(output: &str) -> Option<LoginState> {
    let mut messages = output.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let reply = messages.find(|message| message["id"] == 2 && message.get("method").is_none())?;
    Some(match (reply["result"]["requiresOpenaiAuth"].as_bool(), reply["result"]["account"].is_object()) {
        (_, true) => LoginState::SignedIn,
        (Some(true), false) => LoginState::SignedOut,
        (Some(false), false) => LoginState::NotNeeded,
        (None, false) => LoginState::Unknown,
    })
}

async fn ask_claude(mut launch: Launch) -> Option<bool> {
    launch.args = ["auth", "status"].map(Into::into).to_vec();
    leave_parent(&mut launch);
    ask(&launch, "", |output| serde_json::from_str::<Value>(output).ok()?["loggedIn"].as_bool()).await
}

/// Reads until the output holds an answer. The exit status does not count: being signed out is a failing one.
async fn ask<T>(launch: &Launch, input: &str, answer: fn(&str) -> Option<T>) -> Option<T> {
    let mut child = launch.spawn(&StderrTail::default()).ok()?;
    let (mut stdin, mut stdout) = (child.stdin.take()?, child.stdout.take()?.take(MAX_STATUS_BYTES));
    let read = async {
        stdin.write_all(input.as_bytes()).await.ok()?;
        let mut output = Vec::new();
        while stdout.read_buf(&mut output).await.ok()? > 0 {
            if let Some(answer) = answer(&String::from_utf8_lossy(&output)) {
                return Some(answer);
            }
        }
        None
    };
    let answer = tokio::time::timeout(STATUS_TIMEOUT, read).await;
    child.terminate().await;
    answer.ok()?
}

/// For each home variable: the variables that outrank the login in its folder, and the address that goes with them.
const OUTRANKING: &[(&str, &[&str], Option<&str>)] = &[
    ("CODEX_HOME", &["CODEX_API_KEY", "CODEX_ACCESS_TOKEN"], None),
    (
        "CLAUDE_CONFIG_DIR",
        &[
            "ANTHROPIC_API_KEY",
            "ANTHROPIC_AUTH_TOKEN",
            "CLAUDE_CODE_OAUTH_TOKEN",
            "CLAUDE_CODE_USE_BEDROCK",
            "CLAUDE_CODE_USE_FOUNDRY",
            "CLAUDE_CODE_USE_VERTEX",
        ],
        Some("ANTHROPIC_BASE_URL"),
    ),
];

/// With a key left in the environment every account would be the same one. With the key's address left, the
/// account's own login would be sent there.
pub fn for_account(mut env: Environment, home_variable: &str, folder: &Path) -> Environment {
    for (_, keys, address) in OUTRANKING.iter().filter(|(variable, ..)| *variable == home_variable) {
        if keys.iter().any(|key| env.get(key).is_some_and(|value| !value.is_empty())) {
            env = keys.iter().chain(address).fold(env, |env, name| env.without(name));
        }
    }
    env.with(home_variable, folder)
}

/// The vendor's `login` for an account, as it would be typed in a shell.
pub fn command_for_account(login: &str, home_variable: &str, folder: &str) -> String {
    if cfg!(windows) {
        return format!("$env:{home_variable} = '{}'; {login}", folder.replace('\'', "''"));
    }
    format!("{home_variable}={} {login}", shlex::try_quote(folder).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codex_is_signed_out_only_if_its_provider_needs_a_login() {
        let read = |result: &str| codex_account(&format!("{{\"id\":1,\"result\":{{}}}}\n{{\"id\":2,{result}"));
        let replies = [
            r#""result":{"account":{"type":"apiKey"},"requiresOpenaiAuth":true}}"#,
            r#""result":{"account":null,"requiresOpenaiAuth":true}}"#,
            r#""result":{"account":null,"requiresOpenaiAuth":false}}"#,
            r#""error":{"code":-32601}}"#,
            r#""result":{"acc"#,
        ];
        use LoginState::*;
        assert_eq!(replies.map(read), [Some(SignedIn), Some(SignedOut), Some(NotNeeded), Some(Unknown), None]);
    }

    #[test]
    fn an_account_loses_a_key_with_its_address_but_keeps_an_address_alone() {
        let names = |given: &[&str]| {
            let env = Environment::from_vars(given.iter().map(|name| (*name, "set")));
            let env = for_account(env, "CLAUDE_CONFIG_DIR", Path::new("/work"));
            env.vars().map(|(name, _)| name.to_str().unwrap()).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(names(&["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "PATH"]), "CLAUDE_CONFIG_DIR PATH");
        assert_eq!(names(&["ANTHROPIC_BASE_URL"]), "ANTHROPIC_BASE_URL CLAUDE_CONFIG_DIR");
    }

    #[test]
    fn the_tables_name_harnesses_of_the_catalog() {
        let rows = crate::catalog::all(&Default::default());
        let mut named = REFUSE_SIGNED_OUT.iter().chain(LIST_USABLE_MODELS);
        assert_eq!(named.find(|id| !rows.iter().any(|row| row.id.as_str() == **id)), None);
    }
}
