//! The real `reins`, kernel and harnesses, with only the model scripted. `docs/testing.md` is the manual.

// The lab keeps harnesses from the user's own settings through HOME, which Windows does not heed.
#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "in a test's helper, a panic is the report")]

mod accounts;
mod agent_tools;
mod bad_harness;
mod bots;
mod bridge;
mod browser;
mod chat;
mod config;
mod contract;
mod delegation;
mod demo;
mod distilling;
mod export;
mod forks;
mod gates;
mod git;
mod handoff;
mod history;
mod hooks;
mod import_listed;
mod importing;
mod installing;
mod ledger;
mod leftovers;
mod mcp;
mod memory;
mod one_setup;
mod own_harness;
mod packets;
mod permissions;
mod plugins;
mod preparing;
mod providers;
mod queue;
mod references;
mod restores;
mod review;
mod review_gates;
mod rules;
mod scenarios;
mod schedules;
mod serve;
mod setup;
mod side_by_side;
mod skills;
mod skins;
mod snapshots;
mod storage;
mod subagents;
mod support;
mod team_branches;
mod team_commands;
mod team_runner;
mod teams;
mod trajectory;
mod turn_snapshots;
mod undo;
mod usage;
mod workflows;
mod worktrees;
