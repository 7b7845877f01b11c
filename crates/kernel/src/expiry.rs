//! The time by which Reins lets go of old things, which a wrong clock must not hurry.
//!
//! A clock that was set forward looks just like time in which Reins did not run. So such a gap counts only once the
//! clock has gone on from there for a week, and never if it is set back before then.

use reins_protocol::{Result, Timestamp, now};
use serde::{Deserialize, Serialize};

use crate::Kernel;

const NOTE: &str = "clock_seen";
const HOUR: Timestamp = 60 * 60 * 1000;
/// A night is no gap.
const LEAST_GAP: Timestamp = 24 * HOUR;
const DOUBTED_FOR: Timestamp = 7 * 24 * HOUR;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Seen {
    at: Timestamp,
    /// From when until when, for each gap that does not count yet.
    gaps: Vec<(Timestamp, Timestamp)>,
}

impl Seen {
    fn look(mut self, now: Timestamp) -> Self {
        // So that not every command has to write.
        if (self.at..self.at + HOUR).contains(&now) {
            return self;
        }
        if now - self.at > LEAST_GAP {
            self.gaps.push((self.at, now));
        }
        let standing = self.gaps.into_iter().map(|(from, until)| (from, until.min(now)));
        Self { at: now, gaps: standing.filter(|(from, until)| from < until && now - until < DOUBTED_FOR).collect() }
    }

    fn doubted(&self) -> Timestamp {
        self.gaps.iter().map(|(from, until)| until - from).sum()
    }

    /// Not their sum, which is always over a week for someone who starts Reins every other day.
    fn has_long_gap(&self) -> bool {
        self.gaps.iter().any(|(from, until)| until - from > DOUBTED_FOR)
    }
}

impl Kernel {
    /// How many of the milliseconds that the clock shows to have passed may not have. Nothing ages by them.
    pub(crate) async fn doubted_time(&self) -> Result<Timestamp> {
        Ok(self.look_at_clock().await?.doubted())
    }

    /// Whether the clock may have been set forward by over a week.
    pub(crate) async fn clock_may_be_far_ahead(&self) -> Result<bool> {
        Ok(self.look_at_clock().await?.has_long_gap())
    }

    async fn look_at_clock(&self) -> Result<Seen> {
        let before: Option<Seen> = self.store().note(NOTE.to_owned()).await?;
        let seen = before.clone().map_or_else(|| Seen { at: now(), gaps: Vec::new() }, |seen| seen.look(now()));
        // The next look finds the same gap, and on a full disk pruning must still work.
        if before.as_ref() != Some(&seen)
            && let Err(error) = self.store().set_note(NOTE.to_owned(), Some(seen.clone())).await
        {
            tracing::warn!(%error, "the time could not be noted");
        }
        Ok(seen)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seen_on(days: impl IntoIterator<Item = Timestamp>) -> Seen {
        let first = Seen { at: 0, gaps: Vec::new() };
        days.into_iter().fold(first, |seen, day| seen.look(day * 24 * HOUR))
    }

    /// The days in doubt after a look on each of these days.
    fn doubted_after(days: impl IntoIterator<Item = Timestamp>) -> Timestamp {
        seen_on(days).doubted() / (24 * HOUR)
    }

    #[test]
    fn short_gaps_do_not_add_up_to_a_long_one() {
        assert_eq!(doubted_after([2, 4, 6, 8, 10]), 8);
        assert!(!seen_on([2, 4, 6, 8, 10]).has_long_gap());
        assert!(seen_on([2, 400]).has_long_gap());
    }

    #[test]
    fn a_gap_counts_once_the_clock_has_gone_on_from_it_for_a_week() {
        assert_eq!(doubted_after(1..=40), 0);
        assert_eq!(doubted_after(365..=371), 365);
        assert_eq!(doubted_after(365..=372), 0);
        assert_eq!(doubted_after([3, 4, 8]), 7);
        assert_eq!(doubted_after([10, 20, 30]), 10, "someone who seldom starts Reins is only one gap behind");
    }

    #[test]
    fn a_clock_that_is_set_back_takes_its_gap_with_it() {
        assert_eq!(doubted_after([365, 0]), 0);
        assert_eq!(doubted_after([365, 100]), 100);
        assert_eq!(doubted_after([-365, 0]), 365, "what was done while it was behind is not a year old");
    }
}
