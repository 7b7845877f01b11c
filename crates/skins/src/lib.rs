//! Skins: their format, readability, pictures and catalogs.
//!
//! A [`Skin`] is a checked manifest and its image files. [`resolve`] turns one of its variants into the look that is
//! worn: it derives the tokens that were left out, then keeps text readable over the [`Extremes`] of its [`Picture`].
//! Only decoding a picture is slow. `docs/skin-format.md` describes the format.

mod color;
mod derive;
mod extremes;
#[cfg(any(test, feature = "fuzz"))]
pub mod fuzz;
mod look;
mod manifest;
mod market;
mod package;
mod paths;
mod picture;
mod readability;
mod skin;
mod stacks;
mod swatches;
#[cfg(test)]
mod tests;
mod text;
mod tokens;
mod toning;
mod vscode;

pub use extremes::Extremes;
pub use look::resolve;
pub use manifest::{check_id, check_manifest, id_from_name, manifest_json, parse_manifest, parse_version};
pub use market::{Download, FirstFrame, Listed, Listing, Market, Published, pack_skin, write_index};
pub use picture::{Encoded, Picture};
pub use skin::{Resolved, Skin};
pub use swatches::{Swatches, skin_from_picture};
pub use tokens::token_names;
pub use vscode::import_vscode;

/// The version of `skin.json` that this Reins reads and writes.
pub const FORMAT: u32 = 1;
pub const MANIFEST_FILE: &str = "skin.json";
pub const PACKAGE_EXTENSION: &str = "zip";
pub const MAX_UNPACKED_BYTES: u64 = 50_000_000;
/// The largest skin, and the zip's own records.
pub const MAX_PACKAGE_BYTES: u64 = MAX_UNPACKED_BYTES + 1_000_000;
