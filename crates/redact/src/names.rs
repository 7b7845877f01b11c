//! Telling `password=swordfish` from `password: String`.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::{PLACEHOLDER, pattern};

/// Names that end like a secret's, by how much that says. They are matched in lower case, without `_` and `-`.
static KINDS: LazyLock<[(Regex, Option<Kind>); 6]> = LazyLock::new(|| {
    [
        (r"(?:page|next|continuation|cancel|cancellation|progress|[be]os|pad|max)token$|pub(?:lic)?key$", None),
        (r"(?:pass(?:word|wd|phrase)|secret)$", Some(Kind::Password)),
        (r"authorization$", Some(Kind::Authorization)),
        (r"^(?:set)?cookie$", Some(Kind::Cookie)),
        (r"(?:token|auth|credentials?|keybase)$|^sig$|^x(?:amz|goog)signature$", Some(Kind::Token)),
        (
            r"(?:api|access|account|secret|private|signing|encryption|master|license|subscription)key$",
            Some(Kind::Token),
        ),
    ]
    .map(|(source, kind)| (pattern(source), kind))
});

/// What is written where a secret would be: a variable, a template's blank, a mask, or a word for nothing.
static STAND_IN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)^(?: \$[{(] | \{\{ | \#\{ | <[\w\ -]*(?:>|$) | \{[\w.]*(?::\?)?(?:\}|$) | ~/ | \.\.?/ | -- )
        | ^(?: \$[A-Z_][A-Z0-9_]* | \$[a-zA-Z_:]+ | \$\d | %\w+% | %[sv] | [A-Z]+(?:_[A-Z]+)+ | [*.xX?|>\\\x01-]* | [01] | \d+(?:\.\d+){2,}
             | (?i: true | false | null | nil | none | undefined | yes | no | on | off ) )[,;)]*$",
    )
});

/// A call, an index, a generic type, a path to a field, a reference, or the start of a collection.
static EXPRESSION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:[A-Za-z_][\w.:?]*!?[(\[<]|[A-Za-z_]+\d{0,3}(?:(?:\??\.|::|->)[A-Za-z_]+\d{0,3})+[!?,;]*$|[&(\[{])")
});

/// One unbroken value that is not a word or a name with a number in it.
static RANDOM: LazyLock<Regex> = LazyLock::new(|| pattern(r"\d[^\d\s]+\d|\d{5}|^[[:alnum:]+/=]{32,}$"));

const TYPES: [&str; 8] = ["string", "boolean", "number", "object", "unknown", "required", "optional", "varchar"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// Chosen by a person, so it may look like any word.
    Password,
    /// Made by a machine. Parsers have tokens too.
    Token,
    /// Any other `…_KEY`, which is as often the key of a cache.
    Key,
    Authorization,
    Cookie,
}

/// How a value is written, which says how likely it is to be code.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    /// `NAME=value`, `--name=value`, `?name=value`, or after `Bearer`.
    Setting,
    /// In quotes.
    Literal,
    /// Unquoted and alone on its line, as in YAML and INI files.
    Line,
    Bare,
}

pub(crate) struct Name<'a> {
    text: &'a str,
    pub(crate) kind: Kind,
}

impl<'a> Name<'a> {
    /// `None` for a name that does not suggest a secret.
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let letters = text.replace(['_', '-'], "").to_ascii_lowercase();
        let kind = match KINDS.iter().find(|(ending, _)| ending.is_match(letters.as_bytes())) {
            Some((_, kind)) => (*kind)?,
            None if text.ends_with("_PASS") || text.ends_with("_PWD") || text == "Pwd" => Kind::Password,
            None if text.ends_with("_KEY") || text.ends_with("_PAT") => Kind::Key,
            None => return None,
        };
        Some(Self { text, kind })
    }

    /// Whether it is spelled like an environment variable.
    pub(crate) fn is_variable(&self) -> bool {
        !self.text.bytes().any(|byte| byte.is_ascii_lowercase())
    }

    pub(crate) fn is_option(&self) -> bool {
        self.text.starts_with("--")
    }

    pub(crate) fn holds_secret(&self, value: &str, form: Form) -> bool {
        if is_stand_in(value) || form != Form::Literal && is_code(value, form) {
            return false;
        }
        let is_random = value.len() >= 8 && !value.contains(' ') && RANDOM.is_match(value.as_bytes());
        let has_digit = value.bytes().any(|byte| byte.is_ascii_digit());
        match (self.kind, form) {
            (Kind::Key, _) => is_random && value.len() >= 16,
            (Kind::Cookie, _) => value.split_once('=').is_some_and(|(name, _)| !name.contains(' ')),
            (_, Form::Setting) => true,
            (Kind::Password, Form::Literal) => has_digit || self.is_variable() || !is_about_secrets(value),
            (Kind::Password, _) if is_random => true,
            (Kind::Password, _) if value.len() < 6 || is_about_secrets(value) || TYPES.contains(&value) => false,
            (Kind::Password, Form::Line) if !value.starts_with(char::is_uppercase) => true,
            (Kind::Password, _) => has_digit,
            (_, Form::Literal) if self.is_variable() || self.text.to_ascii_lowercase().ends_with("key") => {
                value.len() >= 8 && !value.contains(' ') && value.is_ascii()
            }
            (_, Form::Literal) => is_random || has_digit && value.len() >= 8 && !value.contains(' '),
            _ => is_random && (value.len() >= 24 || !is_about_secrets(value)),
        }
    }
}

pub(crate) fn is_stand_in(value: &str) -> bool {
    // A bare value stops at a closing bracket, the placeholder's own included.
    value == PLACEHOLDER || value == PLACEHOLDER.trim_end_matches(']') || STAND_IN.is_match(value.as_bytes())
}

/// A password in a `.env` file may hold a bracket, so there a value must also name where settings come from.
fn is_code(value: &str, form: Form) -> bool {
    EXPRESSION.is_match(value.as_bytes())
        && (form != Form::Setting || ["env", "config", "settings", "get", "()"].iter().any(|word| value.contains(word)))
}

/// A label such as "Enter your password", its translation, or a variable such as `new_password`.
fn is_about_secrets(value: &str) -> bool {
    let mut words = String::new();
    for character in value.chars() {
        words.extend(character.is_ascii_uppercase().then_some(' '));
        words.push(character.to_ascii_lowercase());
    }
    let is_translation = value.chars().all(|character| !character.is_ascii_alphanumeric()) && !value.is_ascii();
    let mentions = |word: &&str| words.split([' ', '_', ':', '.']).any(|part| part == *word);
    is_translation || ["password", "passphrase", "secret", "token", "key"].iter().any(mentions)
}
