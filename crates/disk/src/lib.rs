//! What differs between the file systems of Linux, macOS and Windows: replacing a file, and the spellings of a path.

mod ignore_files;
mod names;
mod paths;
mod replacing;
mod writing;

pub use ignore_files::has_endless_ignore_file;
pub use names::{as_opened, may_be_named};
pub use paths::{is_elsewhere, may_be_below, real_path, verbatim};
pub use replacing::{rename, replace};
pub use writing::write_whole;
