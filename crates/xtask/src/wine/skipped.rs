//! The tests that cannot pass under Wine 8, by a part of their name. On Windows itself they all run.

pub const SKIPPED: &[(&str, &[&str])] = &[];
