//! Work that runs while the user is away: workflows, schedules and hooks.

pub mod hooks;
pub mod schedule;
pub mod service;
pub mod workflow;
