//! When work counts as done. [`gates`] are the checks that must pass on an exact snapshot.

pub mod branches;
pub mod gates;
pub mod graph;
pub mod ledger;
pub mod review;
pub mod roles;
pub mod team;
pub mod tools;
