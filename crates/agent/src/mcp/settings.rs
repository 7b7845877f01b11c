//! The parts of `[mcp.NAME]`. A check's error follows the key's name in a message, and never quotes a value.

use reins_protocol::McpServer;
use reins_redact::redact;
use reqwest::header::{HeaderName, HeaderValue};
use url::Url;

use super::references::{Part, parts};

const NO_SECRET: &str = "must not hold a secret; write ${NAME} for a variable of yours, or keep it in the keyring \
                         through Settings → MCP servers";

/// Two underscores end a server's name in those of its tools.
pub fn check_name(name: &str) -> Result<(), String> {
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'));
    match name.len() <= 32 && name.split('_').all(is_word) {
        true => Ok(()),
        false => {
            Err("cannot be a server's name; use up to 32 of a-z, 0-9 and `-`, with single `_` between them".into())
        }
    }
}

/// All but its name. Here the error begins with the key.
pub fn check_server(server: &McpServer) -> Result<(), String> {
    if server.command.is_some() == server.url.is_some() {
        return Err("A server has either a `command` or a `url`".into());
    }
    let of = |key: &'static str| move |why: String| format!("`{key}` {why}");
    server.command.iter().try_for_each(|words| check_command(words)).map_err(of("command"))?;
    server.env.iter().try_for_each(|entry| check_variable(entry)).map_err(of("env"))?;
    server.url.iter().try_for_each(|url| check_url(url)).map_err(of("url"))?;
    server.headers.iter().try_for_each(|entry| check_header(entry)).map_err(of("headers"))
}

pub fn check_command(words: &[String]) -> Result<(), String> {
    if words.first().is_none_or(String::is_empty) {
        return Err(r#"must be a list, as in ["my-server", "--stdio"]"#.into());
    }
    let line = words.join(" ");
    match redact(&line) != line || line.contains("${keyring:") {
        true => Err("must not hold a secret, since any program can read a command line; pass it in `env`".into()),
        false => Ok(()),
    }
}

pub fn check_variable(entry: &str) -> Result<(), String> {
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let (name, value) =
        entry.split_once('=').filter(|(name, _)| is_name(name)).ok_or(r#"must be a list, as in ["NAME=value"]"#)?;
    without_secret(value, |value| has_secret(&format!("{name}={value}")))
}

pub fn check_header(entry: &str) -> Result<(), String> {
    let (name, value) = split_header(entry).ok_or(r#"must be a list, as in ["Name: value"]"#)?;
    let is_authorization = |value: &str| name == reqwest::header::AUTHORIZATION && !value.is_empty();
    without_secret(value, |value| is_authorization(value) || has_secret(&format!("{name}: {value}")))
}

pub fn check_url(text: &str) -> Result<(), String> {
    let parts = parts(text);
    let sample = |part: &Part<'_>| match *part {
        Part::Text(text) | Part::Variable { default: Some(text), .. } => text.to_owned(),
        _ => "0".to_owned(),
    };
    match web_address(&parts.iter().map(sample).collect::<String>()) {
        Some(url) if url.password().is_some_and(|password| password != "0") => Err(NO_SECRET.into()),
        None if !matches!(parts.first(), Some(Part::Variable { .. })) => {
            Err("must begin with http:// or https://".into())
        }
        _ => without_secret(text, has_secret),
    }
}

/// Whether a variable, header or parameter of this name is likely to hold a secret.
pub fn names_a_secret(name: &str) -> bool {
    const ENDINGS: &str = "key keys token tokens secret password passwd passphrase pwd auth authorization credential credentials cookie dsn";
    let name = name.to_ascii_lowercase();
    let mut words = name.rsplit(['_', '-']).skip_while(|word| word.chars().all(|c| c.is_ascii_digit()));
    let last = words.next().unwrap_or_default();
    let is_a_count = name.contains("max") && last.ends_with("tokens");
    let is_a_folder = ["pwd", "oldpwd"].contains(&name.as_str());
    !is_a_count
        && !is_a_folder
        && (["pass", "pat", "sig"].contains(&last) || ENDINGS.split(' ').any(|ending| last.ends_with(ending)))
}

/// `is_secret` judges what could be the whole value. Text beside a reference has only its own shape to go by.
fn without_secret(value: &str, is_secret: impl Fn(&str) -> bool) -> Result<(), String> {
    let parts = parts(value);
    let holds_one = |part: &Part<'_>| match *part {
        Part::Text(text) if parts.len() == 1 => is_secret(text),
        Part::Text(text) if text.ends_with('@') => has_secret(&format!("{text}host")),
        Part::Text(text) => has_secret(text),
        Part::Variable { default, .. } => default.is_some_and(&is_secret),
        Part::Secret(_) => false,
    };
    if parts.iter().any(holds_one) { Err(NO_SECRET.into()) } else { Ok(()) }
}

fn has_secret(text: &str) -> bool {
    redact(text) != text
}

pub(super) fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

pub(super) fn split_header(entry: &str) -> Option<(HeaderName, &str)> {
    let (name, value) = entry.split_once(':').filter(|(_, value)| HeaderValue::from_str(value).is_ok())?;
    Some((name.trim().parse().ok()?, value.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_settings_take_a_reference_and_never_a_secret() {
        type Check = fn(&str) -> Result<(), String>;
        let cases: [(Check, &[&str], &[&str]); 3] = [
            (
                check_header,
                &["Authorization: Bearer $TOKEN", "authorization:Bearer ${keyring:0f1e2d3c4b5a} ", "X-Team: a"],
                &["Authorization: Bearer open", "Authorization: Bearer op$en", "no colon", "a b: c", "A: b\nC: d"],
            ),
            (
                check_variable,
                &["A=b", "API_TOKEN=$OTHER", "API_TOKEN=${keyring:0f1e2d3c4b5a}", "DB=postgres://me:${WORD}@db/a"],
                &[
                    "A",
                    "a b=c",
                    "DB_PASSWORD=swordfish",
                    "DB_PASSWORD=${A:-swordfish}",
                    "DB=postgres://me:hunter2@${A}",
                ],
            ),
            (
                check_url,
                &["${BASE}/mcp", "http://localhost:${PORT}/", "https://a.test/?api_key=${keyring:0f1e2d3c4b5a}&a=b"],
                &["localhost:1", "https://me:word@a.test", "https://a.test/?api_key=a1b2c3d4e5f6"],
            ),
        ];
        for (check, good, bad) in cases {
            good.iter().for_each(|text| assert_eq!(check(text), Ok(()), "{text}"));
            bad.iter().for_each(|text| assert!(check(text).is_err(), "{text}"));
        }
    }

    #[test]
    fn a_name_cannot_be_mistaken_for_part_of_a_tool() {
        assert_eq!(check_name("my_docs-2"), Ok(()));
        for name in ["", "a__b", "a_", "a.b", "文档", &"a".repeat(33)] {
            assert!(check_name(name).is_err(), "{name}");
        }
    }
}
