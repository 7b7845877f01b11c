//! Counts of tests, read from the runners' summary lines.

use std::fmt;
use std::ops::AddAssign;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
}

impl Tally {
    /// Reads the summary of nextest, libtest or Vitest. `None` for any other line.
    pub fn from_summary(line: &str) -> Option<Self> {
        // nextest repeats a failed test's own libtest summary, indented, and that must not count twice.
        let counts = line.strip_prefix("test result: ").or_else(|| {
            let line = line.trim_start();
            line.strip_prefix("Summary [").or_else(|| line.strip_prefix("Tests  "))
        })?;
        let words: Vec<_> = counts.split([' ', ',', ';']).filter(|word| !word.is_empty()).collect();
        let mut tally = Self::default();
        for pair in words.windows(2) {
            let Ok(count) = pair[0].parse::<u64>() else { continue };
            match pair[1] {
                "passed" | "expected" => tally.passed += count,
                "failed" | "timed" | "exec" => tally.failed += count,
                "skipped" | "ignored" | "filtered" | "todo" => tally.skipped += count,
                _ => {}
            }
        }
        Some(tally)
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.passed += other.passed;
        self.failed += other.failed;
        self.skipped += other.skipped;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} passed, {} failed", self.passed, self.failed)?;
        if self.skipped > 0 {
            write!(formatter, ", {} skipped", self.skipped)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runners_summary_is_read_and_nothing_else() {
        for (line, expected) in [
            ("     Summary [   1.204s] 9 tests run: 9 passed (1 slow, 2 leaky), 0 skipped", "9 passed, 0 failed"),
            (
                "     Summary [ 181.0s] 9 tests run: 6 passed, 2 failed, 1 timed out, 4 skipped",
                "6 passed, 3 failed, 4 skipped",
            ),
            (
                "test result: FAILED. 3 passed; 1 failed; 2 ignored; 0 measured; 4 filtered out",
                "3 passed, 1 failed, 6 skipped",
            ),
            ("      Tests  1 failed | 20 passed | 2 skipped (23)", "20 passed, 1 failed, 2 skipped"),
            (" Test Files  1 failed | 4 passed (5)", ""),
            ("    test result: FAILED. 0 passed; 1 failed; 0 ignored", ""),
        ] {
            assert_eq!(Tally::from_summary(line).map(|tally| tally.to_string()).unwrap_or_default(), expected);
        }
    }
}
