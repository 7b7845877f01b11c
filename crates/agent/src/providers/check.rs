//! Checks what the user types about a provider, in the settings file or in a form. Each error follows the name of
//! the field and never quotes the text, since a key gets pasted into every field sooner or later.

use reins_process::http::is_loopback;
use reins_protocol::ProviderProtocol;
use reins_redact::redact;
use url::Url;

use super::presets::{PRESETS, Preset};

const MAX_NAME_CHARS: usize = 40;
const MAX_URL_BYTES: usize = 500;
const MAX_MODEL_BYTES: usize = 500;
const MAX_MODELS: usize = 200;
const MAX_KEY_BYTES: usize = 2000;

/// The ends of a request's URL, which vendors' examples show and so get pasted.
const ENDINGS: [(&str, Option<ProviderProtocol>); 4] = [
    ("/chat/completions", Some(ProviderProtocol::Openai)),
    ("/responses", Some(ProviderProtocol::Responses)),
    ("/messages", Some(ProviderProtocol::Anthropic)),
    ("/models", None),
];

pub const NO_KEY: &str = "must not hold a key; store that with `reins provider add --key-stdin`, \
    or export it and name the variable in `key_env`";

pub fn name(text: &str) -> Result<String, String> {
    let name = text.trim().to_lowercase();
    let fits = (1..=MAX_NAME_CHARS).contains(&name.chars().count())
        && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
        && !name.starts_with('-');
    match (is_secret(text), fits) {
        (true, _) => Err(NO_KEY.to_owned()),
        (false, true) => Ok(name),
        (false, false) => Err(format!("must be up to {MAX_NAME_CHARS} letters, digits, hyphens and underscores")),
    }
}

pub fn preset(text: &str) -> Result<String, String> {
    Preset::named(text).map(|preset| preset.id.to_owned()).ok_or_else(|| {
        let ids: Vec<_> = PRESETS.iter().map(|preset| preset.id).collect();
        format!("must be one of {}", ids.join(", "))
    })
}

/// The address in its plain form, and the protocol that its ending showed, if it had one.
pub fn base_url(text: &str) -> Result<(String, Option<ProviderProtocol>), String> {
    let text = text.trim();
    let malformed = || "must be an http or https address, as in https://api.example.com/v1".to_owned();
    let parse = |text: &str| Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = match text.contains("://") {
        true => parse(text),
        // Nothing else makes one bare word an address, and it is more likely a key.
        false if !text.contains(['.', ':']) => None,
        false => parse(&format!("http://{text}")).filter(is_loopback).or_else(|| parse(&format!("https://{text}"))),
    };
    let url =
        url.filter(|_| text.len() <= MAX_URL_BYTES && !text.contains(char::is_whitespace)).ok_or_else(malformed)?;
    if !url.username().is_empty() || url.password().is_some() || is_secret(text) {
        return Err(NO_KEY.to_owned());
    }
    if url.query().is_some() || url.fragment().is_some() {
        return Err("must end before any ? or #".to_owned());
    }
    let path = url.path().trim_end_matches('/');
    let cut = ENDINGS.iter().find_map(|(ending, protocol)| Some((path.strip_suffix(ending)?, *protocol)));
    let (path, protocol) = cut.unwrap_or((path, None));
    Ok((format!("{}{}", url.origin().ascii_serialization(), path.trim_end_matches('/')), protocol))
}

/// Whether others on the network could read what is sent there.
pub fn is_exposed(base_url: &str) -> bool {
    Url::parse(base_url).is_ok_and(|url| url.scheme() == "http" && !is_loopback(&url))
}

pub fn variable(text: &str) -> Result<String, String> {
    let name = text.trim().trim_start_matches('$');
    // Some vendors' keys have no prefix, and would pass for a name.
    let is_random = |word: &str| word.len() >= 20 && word.contains(|c: char| c.is_ascii_digit());
    let fits = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match fits && !is_secret(name) && !name.split('_').any(is_random) {
        true => Ok(name.to_owned()),
        false => Err("must be the name of an environment variable, such as MY_API_KEY, and not the key".to_owned()),
    }
}

pub fn model(text: &str) -> Result<String, String> {
    let id = text.trim();
    match (is_secret(id), (1..=MAX_MODEL_BYTES).contains(&id.len()) && !id.contains(char::is_control)) {
        (true, _) => Err(NO_KEY.to_owned()),
        (false, true) => Ok(id.to_owned()),
        (false, false) => Err(format!("must name a model, on one line of up to {MAX_MODEL_BYTES} bytes")),
    }
}

/// Without blanks and repeats.
pub fn models(texts: &[String]) -> Result<Vec<String>, String> {
    if texts.len() > MAX_MODELS {
        return Err(format!("may have up to {MAX_MODELS} entries"));
    }
    let mut ids = Vec::new();
    for text in texts.iter().filter(|text| !text.trim().is_empty()) {
        let id = model(text)?;
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    Ok(ids)
}

/// Without what a file, a header or a shell puts around it.
pub fn key(text: &str) -> Result<&str, String> {
    let key = text.trim_matches(|c: char| c.is_whitespace() || "\u{FEFF}\u{200B}\"'".contains(c));
    let key = key.strip_prefix("Bearer ").unwrap_or(key);
    if key.is_empty() {
        return Err("is empty".to_owned());
    }
    match key.len() <= MAX_KEY_BYTES && key.bytes().all(|byte| byte.is_ascii_graphic()) {
        true => Ok(key),
        false => Err(format!("must be up to {MAX_KEY_BYTES} ASCII characters, with no space or line break")),
    }
}

/// The settings are read at launch, so the redactor's patterns are compiled only for text with a long word in it.
pub fn is_secret(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| word.len() >= 12) && redact(text) != text
}
