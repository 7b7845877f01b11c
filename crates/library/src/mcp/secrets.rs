//! Finds the secrets in a server. It suspects more than the redactor does: a wrong guess only hides a value in the
//! keyring, and a miss writes a secret to the settings.

use std::collections::BTreeSet;

use reins_agent::mcp::{Part, check_header, check_variable, names_a_secret, parts, parts_of};
use reins_process::Environment;
use reins_protocol::McpServer;
use reins_redact::redact;

/// The place of a secret that is not in a variable or header.
pub const URL: &str = "url";

/// Each secret is replaced by what `replace` makes of its place and its value. The variables and headers in `marked`
/// hold one whatever they look like. What `old` already has stays as it is.
pub fn replaced(
    server: &McpServer,
    marked: &[String],
    old: Option<&McpServer>,
    mut replace: impl FnMut(&str, &str) -> String,
) -> McpServer {
    let mut server = server.clone();
    let is_kept = |text: &String| {
        old.is_some_and(|old| old.env.iter().chain(&old.headers).chain(&old.url).any(|known| known == text))
    };
    let is_marked = |name: &str| marked.iter().any(|each| each.eq_ignore_ascii_case(name));
    let holds_one = |entry: &String, name: &str, value: &str, is_refused: bool| match is_marked(name) {
        true => !value.is_empty() && !value.contains("${keyring:"),
        false => !is_kept(entry) && is_literal(value) && (is_refused || looks_secret(name, value)),
    };
    for entry in &mut server.env {
        let Some((name, value)) = entry.split_once('=') else { continue };
        let is_refused = check_variable(entry).is_err() && check_variable(&format!("{name}=")).is_ok();
        if holds_one(entry, name, value, is_refused) {
            *entry = format!("{name}={}", replace(name, value));
        }
    }
    for entry in &mut server.headers {
        let Some((name, value)) = entry.split_once(':').map(|(name, value)| (name.trim(), value.trim())) else {
            continue;
        };
        let is_refused = check_header(entry).is_err() && check_header(&format!("{name}:")).is_ok();
        if holds_one(entry, name, value, is_refused) {
            let (scheme, secret) = split_scheme(value);
            *entry = format!("{name}: {scheme}{}", replace(name, secret));
        }
    }
    if let Some(url) = server.url.as_mut().filter(|url| !is_kept(url)) {
        *url = in_url(url, |secret| replace(URL, secret));
    }
    server
}

/// `Bearer ` stays in the settings, so that a variable or a new secret is the token alone.
pub fn split_scheme(value: &str) -> (&str, &str) {
    let is_scheme = |word: &str| ["bearer", "basic", "token"].iter().any(|known| word.eq_ignore_ascii_case(known));
    let length = value.split_once(' ').filter(|(word, _)| is_scheme(word)).map_or(0, |(word, _)| word.len() + 1);
    (&value[..length], value[length..].trim_start())
}

/// Puts variables where the secrets were, for a machine with no keyring.
pub fn as_variables(server: &McpServer, name: &str, marked: &[String]) -> McpServer {
    let mut used: Vec<String> = Vec::new();
    replaced(server, marked, None, |place, _| {
        let variable = variable_for(name, place);
        let before = used.iter().filter(|each| **each == variable).count();
        used.push(variable.clone());
        if before == 0 { format!("${{{variable}}}") } else { format!("${{{variable}_{}}}", before + 1) }
    })
}

/// It begins with the server's name, so that two servers that both want an `API_KEY` do not get each other's.
pub fn variable_for(server: &str, place: &str) -> String {
    let spelt = |text: &str| text.to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let place = if place == URL || place.eq_ignore_ascii_case("authorization") { "token" } else { place };
    let (start, place) = (format!("{}_", spelt(server)), spelt(place));
    let name = if place.starts_with(&start) { place } else { start + &place };
    if name.starts_with(|c: char| c.is_ascii_digit()) { format!("MCP_{name}") } else { name }
}

/// The variables that a server needs and `user` lacks.
pub fn unset(server: &McpServer, user: &Environment) -> Vec<String> {
    let names = parts_of(server).filter_map(|part| match part {
        Part::Variable { name, default: None } if user.get(name).is_none() => Some(name.to_owned()),
        _ => None,
    });
    names.collect::<BTreeSet<_>>().into_iter().collect()
}

fn is_literal(value: &str) -> bool {
    matches!(parts(value)[..], [Part::Text(_)])
}

pub(super) fn looks_secret(name: &str, value: &str) -> bool {
    let is_address = value.contains("://");
    let is_path = ["/", "~/", "./", "../"].iter().any(|start| value.starts_with(start)) && value.contains('.')
        || value.get(1..3).is_some_and(|drive| drive == ":\\");
    let is_switch = ["true", "false", "none", "on", "off", "yes", "no", "0", "1"]
        .iter()
        .any(|word| value.eq_ignore_ascii_case(word));
    let is_id = name.to_ascii_lowercase().ends_with("id");
    redact(value) != value
        || names_a_secret(name) && !is_path && !is_switch
        || is_address && in_url(value, |_| String::new()) != value
        || !is_id && is_random(split_scheme(value).1)
}

/// A UUID, or one word with a long run of letters and digits. The name of a model or a package has no such run.
fn is_random(value: &str) -> bool {
    let is_mixed = |run: &str| run.contains(|c: char| c.is_ascii_digit()) && run.contains(char::is_alphabetic);
    let is_uuid = value.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    value.chars().all(|c| c.is_ascii_alphanumeric() || "-_+=%".contains(c))
        && (is_uuid || value.split(['-', '_', '+']).any(|run| run.len() >= 20 && is_mixed(run)))
}

/// Hosted servers put a key in the path or the query as often as in a header.
fn in_url(url: &str, mut replace: impl FnMut(&str) -> String) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let (authority, rest) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let (path, query) = rest.split_once('?').map_or((rest, None), |(path, query)| (path, Some(query)));
    let mut take = |piece: &str, is_secret: bool| match is_secret && is_literal(piece) {
        true => replace(piece),
        false => piece.to_owned(),
    };
    let authority = match authority.rsplit_once('@') {
        Some((user, host)) => format!("{}@{host}", take(user, user.contains(':') || is_random(user))),
        None => authority.to_owned(),
    };
    let path: Vec<_> = path.split('/').map(|piece| take(piece, is_random(piece) || redact(piece) != piece)).collect();
    let pair = |pair: &str| match pair.split_once('=') {
        Some((name, value)) => {
            format!("{name}={}", take(value, names_a_secret(name) || is_random(value) || redact(pair) != pair))
        }
        None => take(pair, is_random(pair)),
    };
    let query = query.map(|query| format!("?{}", query.split('&').map(pair).collect::<Vec<_>>().join("&")));
    format!("{scheme}://{authority}{}{}", path.join("/"), query.unwrap_or_default())
}
