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
pub const DOUBTED_FOR: Timestamp = 7 * 24 * HOUR;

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
}

impl Kernel {
    /// How many of the milliseconds that the clock shows to have passed may not have. Nothing ages by them.
    pub(crate) async fn doubted_time(&self) -> Result<Timestamp> {
        let before: Option<Seen> = self.store().note(NOTE.to_owned()).await?;
        let seen = before.clone().map_or_else(|| Seen { at: now(), gaps: Vec::new() }, |seen| seen.look(now()));
        let doubted = seen.doubted();
        // The next look finds the same gap, and on a full disk pruning must still work.
        if before.as_ref() != Some(&seen)
            && let Err(error) = self.store().set_note(NOTE.to_owned(), Some(seen)).await
        {
            tracing::warn!(%error, "the time could not be noted");
        }
        Ok(doubted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The days in doubt after a look on each of these days.
    fn doubted_after(days: impl IntoIterator<Item = Timestamp>) -> Timestamp {
        let first = Seen { at: 0, gaps: Vec::new() };
        days.into_iter().fold(first, |seen, day| seen.look(day * 24 * HOUR)).doubted() / (24 * HOUR)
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
