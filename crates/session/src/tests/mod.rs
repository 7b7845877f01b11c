//! The actor against a harness that each test plays by hand, with the real store.

mod accounts;
mod endings;
mod handoffs;
mod hooks;
mod instructions;
mod items;
mod loans;
mod queue;
mod requests;
mod rig;
mod screens;
mod spares;
mod threads;
mod undos;
mod usage;
