//! Servers as people copy them: from a README, a chat, or the middle of a settings file.

use std::path::Path;

use reins_harness::native::Syntax;
use reins_protocol::{ReinsError, Result};
use serde_json::Value;

use super::files::{decode, parse};
use super::plan::Found;
use super::{MAX_SERVERS, entry};

pub const MAX_PASTED: usize = 1 << 20;
/// What servers are kept under, as [`entry::folded`] spells it.
const TABLES: [&str; 5] = ["mcpservers", "servers", "mcp", "mcp.servers", "contextservers"];
const EXAMPLE: &str = r#"Paste JSON such as {"mcpServers": {"docs": {"command": "docs-server"}}}."#;

pub fn pasted_text(bytes: &[u8]) -> Result<String> {
    if bytes.len() > MAX_PASTED {
        return Err(too_long());
    }
    decode(bytes).map_err(ReinsError::invalid)
}

fn too_long() -> ReinsError {
    ReinsError::invalid("The text is over 1 MB").hint("Give only the part with the servers.")
}

pub fn pasted(text: &str, home: Option<&Path>) -> Result<Vec<Found>> {
    if text.len() > MAX_PASTED {
        return Err(too_long());
    }
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let (mut servers, mut mistake) = (Vec::new(), None);
    for block in blocks(&text) {
        match document(&block) {
            Ok(document) => collect(&document, false, &mut servers),
            // A README's other blocks are commands to type.
            Err(why) if block.contains('{') || block.contains("mcp_servers") => mistake = mistake.or(Some(why)),
            Err(_) => {}
        }
    }
    if let Some(why) = mistake {
        return Err(ReinsError::invalid(why.replacen("It", "The text", 1)).hint(EXAMPLE));
    }
    if servers.is_empty() {
        return Err(ReinsError::invalid("The text has no server with a `command` or a `url`").hint(EXAMPLE));
    }
    if servers.len() > MAX_SERVERS {
        return Err(ReinsError::invalid(format!("The text has more than {MAX_SERVERS} servers")));
    }
    let found = |(name, value): &(String, Value)| Found {
        entry: entry::read(name, value, home),
        source: None,
        project: None,
        is_trusted: true,
    };
    Ok(servers.iter().map(found).collect())
}

/// What is inside each code fence, or else the whole text. Blank lines stand for what comes before, so that an error's
/// line is the one that the user sees.
fn blocks(text: &str) -> Vec<String> {
    let (mut blocks, mut open) = (Vec::new(), None::<String>);
    for (index, line) in text.lines().enumerate() {
        let is_fence = ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        match &mut open {
            Some(_) if is_fence => blocks.extend(open.take()),
            Some(block) => block.extend([line, "\n"]),
            None if is_fence && blocks.len() < 20 => open = Some("\n".repeat(index + 1)),
            None => {}
        }
    }
    blocks.extend(open);
    blocks.retain(|block| !block.trim().is_empty());
    if blocks.is_empty() {
        blocks.push(text.replace("```json", "").replace("```", ""));
    }
    blocks
}

fn document(text: &str) -> Result<Value, String> {
    let starts_a_line = |start: &str| text.lines().any(|line| line.trim_start().starts_with(start));
    if starts_a_line("[mcp_servers") {
        return parse(text, Syntax::Toml);
    }
    if text.lines().any(|line| line.trim_end() == "mcp_servers:") {
        return parse(text, Syntax::Yaml);
    }
    // A README leaves the rest of the file out with dots.
    let is_gap = |line: &str| matches!(line.trim().trim_end_matches(','), "..." | "…");
    let text: String = text.lines().flat_map(|line| [if is_gap(line) { "" } else { line }, "\n"]).collect();
    // Only if it does not parse as it is, since a value may well hold such characters.
    let retyped = |c: char| match c {
        '“' | '”' => '"',
        '‘' | '’' => '\'',
        '，' => ',',
        '：' => ':',
        '\u{a0}' | '\u{3000}' | '\u{200b}' => ' ',
        c => c,
    };
    json(&text).or_else(|why| json(&text.chars().map(retyped).collect::<String>()).map_err(|_| why))
}

fn json(text: &str) -> Result<Value, String> {
    let text = text.trim_end().trim_end_matches([',', ';']);
    let whole = parse(text, Syntax::Json);
    if whole.is_ok() {
        return whole;
    }
    // A fragment lacks the braces around it, and may have caught those that close its parents.
    let mut fragment = text;
    let in_braces = parse(&format!("{{{text}\n}}"), Syntax::Json);
    for _ in 0..3 {
        if let Ok(document) = parse(&format!("{{{fragment}\n}}"), Syntax::Json) {
            return Ok(document);
        }
        fragment = fragment.trim_end().strip_suffix('}').unwrap_or(fragment);
    }
    if text.trim_start().starts_with('"') { in_braces } else { whole }
}

/// In a table of servers, an entry that is no server is reported. Elsewhere it is some other setting.
fn collect(value: &Value, is_table: bool, servers: &mut Vec<(String, Value)>) {
    if !is_table && entry::is_server(value) {
        servers.push((String::new(), value.clone()));
        return;
    }
    let listed = value.as_array().into_iter().flatten().filter(|each| entry::is_server(each));
    servers.extend(listed.map(|each| (String::new(), each.clone())));
    let fields = || value.as_object().into_iter().flatten();
    let holds_servers =
        |key: &str, inner: &Value| TABLES.contains(&entry::folded(key).as_str()) && !entry::is_server(inner);
    let has_table = fields().any(|(key, inner)| holds_servers(key, inner));
    for (key, inner) in fields() {
        if holds_servers(key, inner) {
            collect(inner, true, servers);
        } else if !has_table && (entry::is_server(inner) || is_table && inner.is_object()) {
            servers.push((key.clone(), inner.clone()));
        }
    }
}
