//! A subscription's rate limits. With an API key, Claude Code sends none.

use reins_protocol::RateLimit;

use super::wire::{Limits, Window};
use crate::Report;
use crate::drivers::stdio::Outbox;

const LENGTHS: [(&str, u32); 2] = [("five_hour", 5 * 60), ("seven_day", 7 * 24 * 60)];

pub fn report(limits: Limits, out: &mut Outbox) {
    let mut windows = limits.unified_windows;
    // The other fields are about the window that matters most, and give its use only when that is high.
    if !limits.rate_limit_type.is_empty() {
        let window = windows.entry(limits.rate_limit_type).or_default();
        let refused = (limits.status == "rejected").then_some(1.0);
        window.utilization = refused.or(window.utilization).or(limits.utilization);
        window.resets_at = window.resets_at.or(limits.resets_at);
    }
    if !windows.is_empty() {
        out.report(Report::Limits(windows.into_iter().map(rate_limit).collect()));
    }
}

/// Ids are such as `five_hour`, `seven_day_opus` and `overage`.
fn rate_limit((id, window): (String, Window)) -> RateLimit {
    let timed = LENGTHS.iter().find_map(|(name, minutes)| Some((id.strip_prefix(name)?, Some(*minutes))));
    let (scope, minutes) = timed.unwrap_or((&id, None));
    let scope = scope.replace('_', " ");
    let mut letters = scope.trim().chars();
    RateLimit {
        label: letters.next().map(|first| first.to_uppercase().chain(letters).collect()),
        minutes,
        used_percent: window.utilization.map(|share| (share * 1000.0).round() / 10.0),
        resets_at: window.resets_at.map(|seconds| seconds.saturating_mul(1000)),
        id,
    }
}
