//! What a result says: how the turn ended, and what it used.

use reins_protocol::{ContextUse, Failure, FailureClass, Usage};

use super::wire::{Event, ModelUsage, Outcome, Retry, Tokens};
use crate::drivers::stdio::Outbox;
use crate::failure::classify;
use crate::{Report, TurnEnd};

/// `subtype` is no guide: a failed request is a `success`, and an interrupt an error.
pub fn end(result: &Outcome, error: Option<&str>) -> TurnEnd {
    match result.terminal_reason.as_str() {
        "aborted_streaming" | "aborted_tools" => TurnEnd::Cancelled,
        reason if result.is_error || reason == "api_error" => TurnEnd::Failed(failure(result, error)),
        _ => TurnEnd::Completed,
    }
}

/// `error` is the kind that the failed request's own message gave.
pub fn failure(result: &Outcome, error: Option<&str>) -> Failure {
    use FailureClass::*;
    let structured = match (result.terminal_reason.as_str(), error.unwrap_or_default()) {
        // A connection that fails is a `server_error` too, but has no status.
        _ if result.api_error.starts_with("connection") => Some(Connection),
        (_, "server_error") if result.api_error_status.is_none() => None,
        ("prompt_too_long" | "blocking_limit" | "image_error", _) | (_, "invalid_request" | "model_not_found") => {
            Some(Rejected)
        }
        (_, "authentication_failed" | "oauth_org_not_allowed" | "verification_required" | "cloud_credential_error") => {
            Some(Login)
        }
        (_, "rate_limit" | "billing_error" | "account_on_hold") => Some(Quota),
        (_, "server_error" | "overloaded") => Some(Service),
        _ => None,
    };
    let message = match (result.result.as_str(), result.errors.as_slice()) {
        ("", []) => format!("Claude Code ended the turn with an error {}", result.terminal_reason),
        ("", errors) => errors.join("\n"),
        (text, _) => text.to_owned(),
    };
    classify(structured, result.api_error_status, &message)
}

pub fn retry(retry: &Retry) -> String {
    let cause = match retry.error_status {
        Some(status) => format!("HTTP {status}, {}", retry.error.replace('_', " ")),
        None => "The connection failed".to_owned(),
    };
    format!("{cause} (retry {} of {})", retry.attempt, retry.max_retries)
}

/// Follows the size of the main conversation from the model's own counts, which saves asking for it.
#[derive(Default)]
pub struct Meter {
    pub model: Option<String>,
    /// Of the latest request to the model. With none, there has been no news since the last report.
    input: Option<u64>,
    output: u64,
    window: u64,
}

impl Meter {
    pub fn message(&mut self, usage: &Tokens) {
        // Claude Code's own messages count nothing.
        if usage.input() > 0 {
            (self.input, self.output) = (Some(usage.input()), usage.output_tokens);
        }
    }

    /// The final count comes after the message.
    pub fn stream(&mut self, event: &Event) {
        if let Some(usage) = &event.usage {
            self.message(usage);
            self.output = usage.output_tokens;
        }
    }

    pub fn reset(&mut self, tokens: u64) {
        (self.input, self.output) = (Some(tokens), 0);
    }

    pub fn result(&mut self, result: &Outcome, out: &mut Outbox) {
        // `total_cost_usd` and `modelUsage` add up over resumes, and start again after a kill or `/clear`.
        let used = match &result.model_usage_since_last_result {
            Some(models) => models.iter().map(|(name, model)| (Some(name.clone()), model.usage())).collect(),
            None => vec![(self.model.clone(), result.usage.usage(None))],
        };
        for (model, usage) in used.into_iter().filter(|(_, usage)| usage.input_tokens > 0 || usage.output_tokens > 0) {
            out.report(model.map_or(Report::Used(usage), |model| Report::UsedBy { model, usage }));
        }

        let main = self.model.as_ref().and_then(|model| result.model_usage.get(model));
        if let Some(model) = main.or_else(|| result.model_usage.values().max_by_key(|model| model.context_window)) {
            self.window = model.context_window;
        }
        if let Some(input) = self.input.take_if(|_| self.window > 0) {
            out.report(Report::Context(ContextUse { used: input.saturating_add(self.output), window: self.window }));
        }
    }
}

impl Tokens {
    fn input(&self) -> u64 {
        self.input_tokens.saturating_add(self.cache_creation_input_tokens).saturating_add(self.cache_read_input_tokens)
    }

    fn usage(&self, cost_usd: Option<f64>) -> Usage {
        Usage {
            input_tokens: self.input(),
            cached_tokens: self.cache_read_input_tokens,
            output_tokens: self.output_tokens,
            cost_usd,
            credits: None,
        }
    }
}

impl ModelUsage {
    fn usage(&self) -> Usage {
        let Self { input_tokens, cache_creation_input_tokens, cache_read_input_tokens, output_tokens, .. } = *self;
        Tokens { input_tokens, cache_creation_input_tokens, cache_read_input_tokens, output_tokens }
            .usage(self.cost_usd)
    }
}
