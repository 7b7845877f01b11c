//! Takes secrets out of text.
//!
//! A secret is known by its shape (a key's prefix, a private key, a password in a URL) or by the name that it is
//! given (`API_KEY=…`, an `Authorization` header). Randomness alone never counts, so hashes and ids are left alone.
//!
//! ```
//! assert_eq!(reins_redact::redact("DB_PASSWORD=swordfish make"), "DB_PASSWORD=[redacted] make");
//! ```

mod apart;
mod escapes;
mod named;
mod names;
mod places;
mod shapes;

use std::borrow::Cow;
use std::ops::Range;

use regex::bytes::{Regex, RegexBuilder};

pub use crate::places::{Piece, Scanner, is_secret_field, secrets};

/// What stands in for a secret.
pub const PLACEHOLDER: &str = "[redacted]";

/// Removing one secret can uncover another that was joined to it. The limit keeps the time linear.
const MAX_PASSES: usize = 8;

/// Replaces each secret with [`PLACEHOLDER`], and borrows the text if it has none.
///
/// Takes linear time, changes nothing when applied again, and keeps valid JSON valid.
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..MAX_PASSES {
        let Some(redacted) = redact_once(&text) else { break };
        text = Cow::Owned(redacted);
    }
    text
}

/// In no order, and they may overlap.
fn find_once(text: &str) -> Vec<Range<usize>> {
    let view = escapes::flatten(text);
    let mut secrets = shapes::find(&view);
    secrets.extend(named::find(&view));
    secrets.extend(apart::find(text, &view));
    secrets.retain(|secret| text.get(secret.clone()).is_some_and(|secret| secret != PLACEHOLDER));
    secrets
}

fn redact_once(text: &str) -> Option<String> {
    let mut secrets = find_once(text);
    if secrets.is_empty() {
        return None;
    }
    secrets.sort_unstable_by_key(|secret| secret.start);
    let mut redacted = String::with_capacity(text.len());
    let mut copied = 0;
    for secret in secrets {
        if secret.start > copied || redacted.is_empty() {
            redacted.push_str(&text[copied..secret.start]);
            redacted.push_str(PLACEHOLDER);
        }
        copied = copied.max(secret.end);
    }
    redacted.push_str(&text[copied..]);
    Some(redacted)
}

/// ASCII classes and word boundaries keep the fast engines in use, and let a key follow a Chinese word directly.
fn pattern(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("the patterns are fixed, and the tests use them all")
}
