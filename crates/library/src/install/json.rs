//! Adds a member to a JSON object or array, and removes one, touching no other byte. Each undoes the other.

use std::ops::Range;

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::{ParseOptions, parse_to_ast, parse_to_serde_value};

use super::form::Parsed;
use super::lines::ending;

const INDENT: &str = "  ";

#[derive(Clone, Copy)]
pub enum Key<'a> {
    Name(&'a str),
    Index(usize),
}

/// People do write comments and trailing commas. Anything else that is not JSON is a mistake.
fn options() -> ParseOptions {
    ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    }
}

pub fn parse(text: &str) -> Parsed<serde_json::Value> {
    parse_to_serde_value(text, &options()).map_err(|error| format!("line {}", error.line_display()))
}

/// The places of a container and of its members.
struct Container {
    whole: Range<usize>,
    members: Vec<Range<usize>>,
}

/// The container at `path`, and the index in it of `member`.
fn locate(text: &str, path: &[Key], member: Option<Key>) -> Parsed<(Container, Option<usize>)> {
    let parsed = parse_to_ast(text, &Default::default(), &options());
    let root = parsed.map_err(|error| format!("line {}", error.line_display()))?.value;
    let shape = || "its hooks are not laid out as the harness expects".to_owned();
    let mut value = root.as_ref().ok_or_else(shape)?;
    for key in path {
        value = child(value, *key).ok_or_else(shape)?.1;
    }
    let members = match value {
        Value::Object(object) => object.properties.iter().map(|one| one.start()..one.end()).collect(),
        Value::Array(array) => array.elements.iter().map(|one| one.start()..one.end()).collect(),
        _ => return Err(shape()),
    };
    let index = member.and_then(|key| child(value, key)).map(|(index, _)| index);
    Ok((Container { whole: value.start()..value.end(), members }, index))
}

/// Of two members with one name, the last counts.
fn child<'a, 't>(value: &'a Value<'t>, key: Key) -> Option<(usize, &'a Value<'t>)> {
    match (value, key) {
        (Value::Object(object), Key::Name(name)) => {
            let index = object.properties.iter().rposition(|property| property.name.as_str() == name)?;
            Some((index, &object.properties[index].value))
        }
        (Value::Array(array), Key::Index(index)) => Some((index, array.elements.get(index)?)),
        _ => None,
    }
}

/// The white space that starts the line on which `at` is.
fn indent_at(text: &str, at: usize) -> &str {
    let line = &text[text[..at].rfind('\n').map_or(0, |newline| newline + 1)..at];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// `member`, which is one line, becomes the last of the container at `path`.
pub fn add(text: &str, path: &[Key], member: &str) -> Parsed<String> {
    let (Container { whole, members }, _) = locate(text, path, None)?;
    let (newline, outer) = (ending(text.as_bytes()), indent_at(text, whole.start));
    let (at, added) = match members.last() {
        Some(last) => (last.end, format!(",{newline}{}{member}", indent_at(text, last.start))),
        None => (whole.start + 1, format!("{newline}{outer}{INDENT}{member}{newline}{outer}")),
    };
    Ok([&text[..at], &added, &text[at..]].concat())
}

/// Removes a member of the container at `path`. Comments around it stay.
pub fn remove(text: &str, path: &[Key], member: Key) -> Parsed<String> {
    let (Container { whole, members }, index) = locate(text, path, Some(member))?;
    let Some(index) = index else { return Ok(text.to_owned()) };
    let Range { start, mut end } = members[index].clone();
    let previous = index.checked_sub(1).map(|index| members[index].end);
    let (before, gap) = (text[..start].trim_end(), &text[previous.unwrap_or(whole.start + 1)..start]);
    // A line comment needs the newline after it.
    let start = if gap.contains("//") { start } else { before.len() };
    let comma = previous.and_then(|previous| comma_from(text, previous)).or_else(|| comma_from(text, end));
    if members.len() == 1 {
        let closing = format!("{}{}", ending(text.as_bytes()), indent_at(text, whole.start));
        end += if comma.is_none() && text[end..].starts_with(&closing) { closing.len() } else { 0 };
    }
    Ok(match comma {
        Some(comma) if comma < start => [&text[..comma], &text[comma + 1..start], &text[end..]].concat(),
        Some(comma) => [&text[..start], &text[end..comma], &text[comma + 1..]].concat(),
        None => [&text[..start], &text[end..]].concat(),
    })
}

/// The comma that comes next, past white space and comments.
fn comma_from(text: &str, at: usize) -> Option<usize> {
    let mut rest = text[at..].trim_start();
    loop {
        rest = match (rest.strip_prefix("//"), rest.strip_prefix("/*")) {
            (Some(comment), _) => comment.split_once('\n')?.1.trim_start(),
            (_, Some(comment)) => comment.split_once("*/")?.1.trim_start(),
            _ => return rest.starts_with(',').then(|| text.len() - rest.len()),
        };
    }
}
