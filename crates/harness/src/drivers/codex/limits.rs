//! The plan's rate limits, which Codex passes on after each call to the model.

use reins_protocol::RateLimit;
use serde::Deserialize;

use crate::Report;
use crate::drivers::stdio::Outbox;

/// The id of the limit that covers the whole account. Some models have one of their own too.
const WHOLE_ACCOUNT: &str = "codex";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Updated {
    rate_limits: Limit,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Limit {
    limit_id: Option<String>,
    limit_name: Option<String>,
    primary: Option<Window>,
    secondary: Option<Window>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Window {
    used_percent: Option<f64>,
    window_duration_mins: Option<u32>,
    /// In seconds.
    resets_at: Option<i64>,
}

pub fn report(Updated { rate_limits: limit }: Updated, out: &mut Outbox) {
    let id = limit.limit_id.unwrap_or_else(|| WHOLE_ACCOUNT.to_owned());
    let label = (id != WHOLE_ACCOUNT).then(|| limit.limit_name.unwrap_or_else(|| id.clone()));
    let windows =
        [("primary", limit.primary), ("secondary", limit.secondary)].into_iter().filter_map(|(rank, window)| {
            let window = window?;
            Some(RateLimit {
                id: format!("{id}/{rank}"),
                label: label.clone(),
                minutes: window.window_duration_mins,
                used_percent: window.used_percent,
                resets_at: window.resets_at.map(|seconds| seconds.saturating_mul(1000)),
            })
        });
    let windows: Vec<_> = windows.collect();
    // With an API key there are none.
    if !windows.is_empty() {
        out.report(Report::Limits(windows));
    }
}
