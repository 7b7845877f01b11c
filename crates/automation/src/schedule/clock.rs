//! The time that schedules go by.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use jiff::tz::TimeZone;
use reins_process::Environment;
use reins_protocol::Timestamp;

/// Names a file that holds an RFC 3339 time, which is then "now" for schedules and for nothing else.
pub const TEST_CLOCK_VARIABLE: &str = "REINS_TEST_CLOCK";

const TEST_NAP: Duration = Duration::from_millis(25);

#[derive(Clone, Debug)]
pub struct Now {
    pub at: Timestamp,
    pub zone: TimeZone,
}

#[derive(Clone)]
pub struct Clock {
    /// The file, and the last time read from it: it is empty for a moment while it is rewritten.
    test: Option<Arc<(PathBuf, AtomicI64)>>,
}

impl Clock {
    pub fn of(environment: &Environment) -> Self {
        let file = environment.get(TEST_CLOCK_VARIABLE).map(PathBuf::from).filter(|file| file.is_absolute());
        Self { test: file.map(|file| Arc::new((file, AtomicI64::new(reins_protocol::now())))) }
    }

    pub fn time(&self) -> Timestamp {
        let Some((file, last)) = self.test.as_deref() else { return reins_protocol::now() };
        let written = std::fs::read_to_string(file).ok().and_then(|text| text.trim().parse::<jiff::Timestamp>().ok());
        if let Some(time) = written {
            last.store(time.as_millisecond(), Ordering::Relaxed);
        }
        last.load(Ordering::Relaxed)
    }

    /// It may read the system's zone from disk. jiff does so again every five minutes.
    pub fn now(&self) -> Now {
        Now { at: self.time(), zone: TimeZone::system() }
    }

    /// Sleeps towards `until`, for no longer than `longest`. A timer stands still while the machine is suspended, and
    /// does not hear of a clock that is set, so the caller must look at the time again.
    pub async fn nap(&self, until: Timestamp, longest: Duration) {
        let from = self.time();
        if self.test.is_none() {
            let left = Duration::from_millis(until.saturating_sub(from).try_into().unwrap_or(0));
            return tokio::time::sleep(left.min(longest)).await;
        }
        while from < until && self.time() == from {
            tokio::time::sleep(TEST_NAP).await;
        }
    }
}
