//! Secrets that can be told by the name they are given: variables, fields, headers, options and query parameters.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use crate::escapes::BEFORE_QUOTE;
use crate::names::{Form, Kind, Name};
use crate::pattern;

/// The end of a telling name, and what joins it to its value.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?xi)
        (?<word> secret | token | pass(?:word|wd|phrase)? | pwd | _pat | key(?:_base)? | credentials?
               | auth(?:orization)? | cookie | signature | sig ) (?:_?\d{1,2})?
        (?: (?<close> \x02*" | ' )? \]? [\ \t]*
            (?<joint> :\ (?:&(?:'static\ )?)?str(?:ing)?\ = | := | => | = | : ) [\ \t]*
          | \ + )"#,
    )
});

static SCHEME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^(?:bearer|basic|token|bot|digest|negotiate|ntlm|api-?key|aws4-hmac-sha256) +"));

/// The search goes on after a value whether or not it was a secret, so each byte is looked at once.
pub(crate) fn find(view: &[u8]) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let mut searched = 0;
    while let Some(found) = ASSIGNMENT.captures_at(view, searched) {
        searched = found.get_match().end();
        let Some(assignment) = Assignment::read(view, &found) else { continue };
        searched = assignment.value.end;
        let value = String::from_utf8_lossy(&view[assignment.value.clone()]);
        if assignment.name.holds_secret(&value, assignment.form) {
            secrets.push(assignment.value);
        }
    }
    secrets
}

struct Assignment<'a> {
    name: Name<'a>,
    form: Form,
    value: Range<usize>,
}

impl<'a> Assignment<'a> {
    fn read(view: &'a [u8], found: &Captures<'_>) -> Option<Self> {
        let name_end = found.name("word")?.end();
        let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
        let name_start = name_end - view[..name_end].iter().rev().take_while(is_name).count();
        let name = Name::parse(str::from_utf8(&view[name_start..name_end]).ok()?)?;
        let joint = found.name("joint");
        let start = found.get_match().end();
        if joint.is_none() && !name.is_option() || matches!(view.get(start), None | Some(b'=' | b':')) {
            return None;
        }

        let name_quote = found.name("close").map(|quote| quote.as_bytes());
        if let Some(value) = quoted(view, start, name_quote) {
            let (value, has_scheme) = without_scheme(view, &name, value);
            let is_variable = name.is_variable() && joint.is_some_and(|joint| joint.end() == start);
            return Some(Self {
                form: if has_scheme || is_variable { Form::Setting } else { Form::Literal },
                name,
                value,
            });
        }
        // After a quoted name, a bare value is code or a JSON number.
        if name_quote.is_some() {
            return None;
        }

        let before = &view[..name_start];
        let is_parameter = matches!(before.last(), Some(b'?' | b'&' | b';'));
        let is_tight = joint.is_some_and(|joint| joint.as_bytes() == b"=" && joint.end() == start);
        let (rest, has_scheme) = without_scheme(view, &name, start..view.len());
        let stops: &[u8] = match name.kind {
            Kind::Cookie => b"",
            _ if has_scheme || is_tight && name.is_variable() && !is_parameter => b" \t",
            _ => b" \t&,;)]}",
        };
        let value = until(view, rest.start, |byte| b"\"'`".contains(&byte) || stops.contains(&byte));
        let begins_line = matches!(before.iter().rev().find(|byte| !b" \t".contains(byte)), None | Some(b'\n' | b'"'));
        let fills_line = begins_line && matches!(view.get(value.end), None | Some(b'\r' | b'\n' | b'"'));
        let is_setting = is_tight && (name.is_variable() || name.is_option() || is_parameter);
        let form = match (has_scheme || is_setting, fills_line) {
            (true, _) => Form::Setting,
            (false, true) => Form::Line,
            (false, false) => Form::Bare,
        };
        Some(Self { name, form, value })
    }
}

/// The inside of the string that opens at `start`, up to its closing quote or the end of the line.
fn quoted(view: &[u8], start: usize, name_quote: Option<&[u8]>) -> Option<Range<usize>> {
    let depth = view[start..].iter().take_while(|byte| **byte == BEFORE_QUOTE).count();
    let quote = *view.get(start + depth).filter(|byte| b"\"'".contains(byte))?;
    let inside = start + depth + 1;
    // In `["token=", 1]` and `ask("Password: ")` the quote closes a string, and what follows is not a value.
    if name_quote != Some(&view[start..inside]) && b" \t,:;.+)]}".contains(view.get(inside)?) {
        return None;
    }
    let mut value = until(view, inside, |byte| byte == quote || byte == b'"');
    // A quote that is escaped more deeply than the opening one is part of the value.
    loop {
        let slashes = view[value.end..].iter().take_while(|byte| **byte == BEFORE_QUOTE).count();
        if quote != b'"' || slashes <= depth || view.get(value.end + slashes) != Some(&b'"') {
            break;
        }
        value.end = until(view, value.end + slashes + 1, |byte| byte == b'"').end;
    }
    Some(value)
}

/// From `start` to a stop, an escaped quote or the end of the line.
fn until(view: &[u8], start: usize, is_stop: impl Fn(u8) -> bool) -> Range<usize> {
    let goes_on = |byte: &&u8| !matches!(**byte, b'\r' | b'\n' | BEFORE_QUOTE) && !is_stop(**byte);
    start..start + view[start..].iter().take_while(goes_on).count()
}

/// Leaves `Bearer` and the like readable, since the scheme helps in finding a fault.
fn without_scheme(view: &[u8], name: &Name<'_>, value: Range<usize>) -> (Range<usize>, bool) {
    let scheme = SCHEME.find(&view[value.clone()]).filter(|_| name.kind == Kind::Authorization || name.is_variable());
    let length = scheme.map_or(0, |scheme| scheme.len());
    (value.start + length..value.end, length > 0)
}
