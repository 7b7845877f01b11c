//! The variables that the settings add to a harness's environment.

use reins_process::Environment;
use reins_redact::redact;

/// `NAME=value`, or `NAME=$OTHER`.
pub struct Variable<'a> {
    name: &'a str,
    value: &'a str,
}

impl<'a> Variable<'a> {
    /// The error says what is wrong, and never quotes the value.
    pub fn parse(entry: &'a str) -> Result<Self, String> {
        let Some((name, value)) = entry.split_once('=').filter(|(name, _)| is_name(name)) else {
            return Err(r#"must be a list, as in ["NAME=value"]"#.to_owned());
        };
        let variable = Self { name, value };
        if variable.source().is_none() && redact(entry) != entry {
            return Err(format!("must not hold a secret; export it in your shell's profile, and write {name}=$OTHER"));
        }
        Ok(variable)
    }

    /// The user's variable that it takes its value from.
    pub fn source(&self) -> Option<&'a str> {
        self.value.strip_prefix('$').filter(|name| is_name(name))
    }
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// One whose source is not set is removed, so that the harness does not quietly use another key.
pub fn with_variables(user: &Environment, entries: &[String]) -> Environment {
    entries.iter().filter_map(|entry| Variable::parse(entry).ok()).fold(user.clone(), |env, variable| {
        match variable.source().map(|source| user.get(source)) {
            None => env.with(variable.name, variable.value),
            Some(Some(value)) => env.with(variable.name, value),
            Some(None) => env.without(variable.name),
        }
    })
}
