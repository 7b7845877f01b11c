//! Work that runs while the user is away: workflows, schedules and hooks.
