//! How each harness, real or fake, is installed and pointed at the scripted model.

use anyhow::{Context, Result};

use crate::install::Installer;

/// In `files` and `environment`, `{model}` stands for the model's URL and `{home}` for the lab's home folder.
pub struct Recipe {
    /// Its id in the catalog.
    pub id: &'static str,
    pub version: &'static str,
    pub program: Program,
    /// Its settings, by their path in the home folder.
    pub files: &'static [(&'static str, &'static str)],
    pub environment: &'static [(&'static str, &'static str)],
}

pub enum Program {
    /// Installs the vendor's program, once for each version.
    Real(fn(&Installer) -> Result<()>),
    /// Scripts of ours, by name, for a harness that cannot run without an account. Each lab has them on its `PATH`.
    Fake(&'static [(&'static str, &'static str)]),
}

mod claude;
mod cline;
mod codex;

pub const RECIPES: &[Recipe] = &[
    codex::RECIPE,
    claude::RECIPE,
    // In the order of their ids, from here.
    cline::RECIPE,
];

/// The real harnesses that every test run needs. The others run with `cargo xtask test --all-harnesses`.
pub const EVERYDAY: &[&str] = &["codex", "claude", "cline"];

pub fn recipe(id: &str) -> Result<&'static Recipe> {
    RECIPES.iter().find(|recipe| recipe.id == id).with_context(|| {
        let known: Vec<_> = RECIPES.iter().map(|recipe| recipe.id).collect();
        format!("there is no recipe for `{id}`, only for {}", known.join(", "))
    })
}
