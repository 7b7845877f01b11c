//! Gives OpenClaw's errors their class.

use reins_protocol::{Failure, FailureClass};
use serde_json::Value;

use crate::failure::classify;

/// `event` ended a run, and `detail` is what the provider said, which that leaves out.
pub fn failure(event: &Value, detail: Option<&str>) -> Failure {
    let summary = event["errorMessage"].as_str().unwrap_or("OpenClaw gave no reason for the failure");
    let summary = summary.trim_start_matches(['⚠', '\u{fe0f}', ' ']);
    let message = match detail {
        Some(detail) if !summary.contains(detail) => format!("{summary}\n{detail}"),
        _ => summary.to_owned(),
    };
    if summary.contains("No API key found") {
        return no_key(summary);
    }
    let class = match event["errorDetail"]["failoverReason"].as_str() {
        Some("auth" | "auth_permanent") => Some(FailureClass::Login),
        Some("rate_limit" | "billing") => Some(FailureClass::Quota),
        Some("overloaded" | "server_error" | "empty_response") => Some(FailureClass::Service),
        Some("timeout" | "tls_certificate") => Some(FailureClass::Connection),
        Some("format" | "context_overflow" | "model_not_found") => Some(FailureClass::Rejected),
        // After a 401, it sets the key aside for a minute. These words go on to mention billing.
        _ => summary.contains("temporarily disabled after a provider auth").then_some(FailureClass::Login),
    };
    classify(class, None, &message)
}

pub fn no_key(message: &str) -> Failure {
    let advice = "Reins runs a gateway of its own, which does not see the sign-ins that OpenClaw has saved. \
        Put the provider's API key in ~/.openclaw/.env.";
    classify(Some(FailureClass::Login), None, &format!("{message}\n{advice}"))
}
