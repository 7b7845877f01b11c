//! Sorts a failure into its class: by the harness's structured error first, then the HTTP status, then the wording.

use std::sync::LazyLock;

use regex::Regex;
use reins_protocol::{Failure, FailureClass};
use reins_redact::redact;

/// `structured` is the class that the harness's own error type gives, where the driver knows one.
pub fn classify(structured: Option<FailureClass>, status: Option<u64>, message: &str) -> Failure {
    let class = structured
        .or_else(|| status.or_else(|| status_in(message)).and_then(by_status))
        .or_else(|| by_wording(message))
        .unwrap_or(FailureClass::Unknown);
    // Providers like to quote the key that they refuse.
    Failure::new(class, redact(message.trim()))
}

fn by_status(status: u64) -> Option<FailureClass> {
    match status {
        401 | 403 => Some(FailureClass::Login),
        402 | 429 => Some(FailureClass::Quota),
        408 => Some(FailureClass::Connection),
        400..=499 => Some(FailureClass::Rejected),
        500..=599 => Some(FailureClass::Service),
        _ => None,
    }
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is a constant")
}

/// A bare number could be a line or a count, so it must lead the message or follow a word that says what it is.
fn status_in(message: &str) -> Option<u64> {
    static STATUS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i-u)(?:^|\b(?:http|status(?:[ _]?code)?|api error)[ :=\x22]{0,3})([45]\d\d)\b"));
    STATUS.captures(message)?[1].parse().ok()
}

fn by_wording(message: &str) -> Option<FailureClass> {
    const WORDING: [(FailureClass, &[&str]); 5] = [
        (FailureClass::Quota, &["rate limit", "too many requests", "quota", "usage limit", "credit", "billing"]),
        (
            FailureClass::Login,
            &[
                "unauthorized",
                "authentication",
                "api key",
                "bad key",
                "invalid key",
                "not logged in",
                "log in",
                "login",
                "sign in",
                "token expired",
            ],
        ),
        (
            FailureClass::Rejected,
            &[
                "context length",
                "context window",
                "prompt is too long",
                "invalid request",
                "content policy",
                "model not found",
            ],
        ),
        (FailureClass::Service, &["overloaded", "internal server error", "service unavailable", "bad gateway"]),
        (
            FailureClass::Connection,
            &[
                "connect",
                "econn",
                "enotfound",
                "socket",
                "network",
                "timed out",
                "timeout",
                "other side closed",
                "terminated",
                "fetch failed",
                "stream closed",
                "transport error",
                "certificate",
            ],
        ),
    ];
    let text = message.to_lowercase().replace(['_', '-'], " ");
    WORDING.iter().find(|(_, phrases)| phrases.iter().any(|phrase| text.contains(phrase))).map(|(class, _)| *class)
}

#[cfg(test)]
mod tests {
    use super::*;
    use FailureClass::*;

    #[test]
    fn structure_beats_status_and_status_beats_wording() {
        assert_eq!(classify(Some(Quota), Some(401), "overloaded").class, Quota);
        assert_eq!(classify(None, Some(401), "overloaded").class, Login);
        assert_eq!(classify(None, None, "HTTP 429: bad api key").class, Quota);
        assert_eq!(classify(None, None, "overloaded").class, Service);
    }

    #[test]
    fn messages_get_their_class() {
        for (message, class) in [
            ("401 bad key", Login),
            ("API Error: 500 oops", Service),
            (r#"{"statusCode":400}"#, Rejected),
            ("Incorrect API key provided", Login),
            ("rate_limit_error", Quota),
            ("Your credit balance is too low", Quota),
            ("prompt is too long: 250000 tokens", Rejected),
            ("terminated: other side closed (UND_ERR_SOCKET)", Connection),
            ("stream disconnected before completion", Connection),
            ("panicked at src/main.rs:429", Unknown),
            ("", Unknown),
        ] {
            assert_eq!(classify(None, None, message).class, class, "{message}");
        }
    }
}
