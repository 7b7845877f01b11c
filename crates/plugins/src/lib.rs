//! WebAssembly plugins and their sandbox. `docs/plugins.md` describes the interface.
//!
//! The [`Registry`] keeps the plugins and what the user approved. [`Setting::run`] makes one call: the module runs on
//! a thread of its own, and each thing that it wants of the world is a message that is checked against its [`Manifest`].

mod folders;
mod host;
mod manifest;
mod offering;
mod permissions;
mod registry;
mod running;
mod sandbox;
mod web;

pub use manifest::{Manifest, Tool};
pub use offering::{admit, spec_of};
pub use registry::Registry;
pub use running::{Occasion, Setting};
