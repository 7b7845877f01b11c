//! Secrets that no `=` or `:` joins to a telling name: in tags, calls, pairs of fields, and the arguments of commands.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::Regex;

use crate::names::{Form, Name, is_stand_in};
use crate::pattern;

/// Written in a form as `VARIABLE`, `QUOTE` and `BARE`.
const PIECES: [(&str, &str); 3] = [
    ("VARIABLE", r"(?<name>[A-Z0-9_]{0,60}(?:SECRET|TOKEN|PASS(?:WORD)?|PWD|KEY))"),
    ("QUOTE", r#"(?:\x02*"|')"#),
    ("BARE", r#"(?<value>[^\s"'\x02]+)"#),
];
const IN_VARIABLES: &[&str] = &["SECRET", "TOKEN", "PASS", "PWD", "KEY"];

/// Each is compiled only once a text holds one of its words. With a `name`, that has a say too.
const FORMS: [(&[&str], &str); 11] = [
    (&["</"], r#"<(?<name>[\w-]{0,60}(?i:secret|token|password|passphrase|key))>(?<value>[^<>"\n\x02]+)</"#),
    (IN_VARIABLES, r#"\(QUOTE VARIABLE QUOTE,\ *QUOTE (?<value>[^"'\n\x02]+)"#),
    (IN_VARIABLES, r#"\$\{VARIABLE:?[-=](?<value>[^\s"'\x02}]+)"#),
    (IN_VARIABLES, r"\bname:\ QUOTE? VARIABLE QUOTE? \s+ value:\ QUOTE? BARE"),
    (IN_VARIABLES, r"\b(?:ENV|setx|setenv|set\ -[gU]?x)\ +VARIABLE\ +QUOTE? BARE"),
    (&["aws configure"], r"aws\ configure\ set\ (?<name>[\w-]+)\ +QUOTE? BARE"),
    (&["client-key-data"], r"client-key-data:\ *QUOTE?(?<value>[[:alnum:]+/=]{16,})"),
    (&["://"], r"://+(?<value>[\w-]{32,})@"),
    (
        &["mysql", "sshpass"],
        r#"\b(?:mysql\w*\ [^\n"|;&]{0,60}?(?:-u|--user)[^\n"|;&]{0,60}?\ -p | sshpass\ -p\ *) QUOTE? BARE"#,
    ),
    (&["machine "], r#"\bmachine\ [\w.-]+\s+ (?:login\ [^\s"]+\s+) password\ BARE"#),
    (
        &["密码"],
        r"(?u:密码(?:：|:))\ *(?<value>[[:alnum:]][[:alnum:]!@\#$%^&*_+=.-]+[0-9!@\#][[:alnum:]!@\#$%^&*_+=.-]*)",
    ),
];

pub(crate) fn find(text: &str, view: &[u8]) -> Vec<Range<usize>> {
    static COMPILED: [OnceLock<Regex>; FORMS.len()] = [const { OnceLock::new() }; FORMS.len()];
    let mut secrets = Vec::new();
    for ((words, form), compiled) in FORMS.iter().zip(&COMPILED) {
        if !words.iter().any(|word| text.contains(word)) {
            continue;
        }
        let source = || PIECES.iter().fold(format!("(?x){form}"), |source, (name, piece)| source.replace(name, piece));
        for found in compiled.get_or_init(|| pattern(&source())).captures_iter(view) {
            let Some(place) = found.name("value") else { continue };
            let value = String::from_utf8_lossy(place.as_bytes());
            let is_secret = match found.name("name").map(|name| String::from_utf8_lossy(name.as_bytes())) {
                Some(name) => Name::parse(&name).is_some_and(|name| name.holds_secret(&value, Form::Literal)),
                None => !is_stand_in(&value),
            };
            secrets.extend(is_secret.then(|| place.range()));
        }
    }
    secrets
}
