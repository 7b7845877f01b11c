//! A project's files. Everything here blocks, so call it off the async runtime.
//!
//! A [`Finder`] matches paths against a few typed letters, [`list`] and [`read`] serve the tree and the viewer, and
//! [`editor_command`] says how to open a file in the user's editor.

mod editor;
mod find;
mod index;
mod list;
mod read;
#[cfg(test)]
mod tests;

pub use editor::{EditorCommand, editor_command};
pub use find::Finder;
pub use list::list;
pub use read::read;
