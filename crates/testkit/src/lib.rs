//! Runs harnesses in tests, with only the model replaced.
//!
//! A [`Lab`] is a scratch home and project in which each harness of [`RECIPES`] talks to a scripted [`Model`].
//! The prompt tells that model what to reply; `docs/testing.md` lists the steps.
//!
//! ```no_run
//! let lab = reins_testkit::Lab::new(&["claude"])?;
//! let prompt = reins_testkit::script(serde_json::json!([{ "text": "Hello" }]));
//! let output = lab.command("claude").args(["-p", &prompt]).output()?;
//! assert_eq!(output.stdout, b"Hello\n");
//! # anyhow::Ok(())
//! ```

pub mod chat;
mod install;
mod lab;
mod model;
mod recipes;

pub use install::{Installer, install, install_acpx, install_lark_sdk, install_mcp_server};
pub use lab::Lab;
pub use model::{INPUT_TOKENS, Model, ModelRequest, OUTPUT_TOKENS, script};
pub use recipes::{EVERYDAY, HANDSHAKES, Program, RECIPES, Recipe, VARIANTS, harness_of, recipe};
