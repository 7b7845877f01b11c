//! Gives Codex's errors their class.

use reins_protocol::{Failure, FailureClass};
use serde_json::Value;

use super::wire::TurnError;
use crate::failure::classify;

pub fn failure(error: &TurnError) -> Failure {
    let (name, status) = match &error.codex_error_info {
        Value::String(name) => (name.as_str(), None),
        Value::Object(info) => {
            info.iter().next().map_or(("", None), |(name, details)| (name, details["httpStatusCode"].as_u64()))
        }
        _ => ("", None),
    };
    let message = match &error.additional_details {
        Some(details) => format!("{}: {details}", error.message),
        None if error.message.is_empty() => "Codex gave no reason for the failure".to_owned(),
        None => error.message.clone(),
    };
    // A 401 arrives as `httpConnectionFailed`, so a name counts only when it comes with no status.
    classify(class_of(name).filter(|_| status.is_none()), status, &message)
}

fn class_of(name: &str) -> Option<FailureClass> {
    Some(match name {
        "unauthorized" => FailureClass::Login,
        "contextWindowExceeded" | "badRequest" | "modelNotFound" => FailureClass::Rejected,
        "cyberPolicy" | "bioPolicy" | "misalignmentPolicyViolation" => FailureClass::Rejected,
        "internalServerError" | "serverOverloaded" | "flexUnavailable" => FailureClass::Service,
        "httpConnectionFailed" | "responseStreamConnectionFailed" | "responseStreamDisconnected" => {
            FailureClass::Connection
        }
        _ if name.ends_with("LimitExceeded") || name == "sessionBudgetExceeded" => FailureClass::Quota,
        _ => return None,
    })
}
