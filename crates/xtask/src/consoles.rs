//! Checks that no program is started in a way that would flash a console window on Windows.

use std::path::{Path, PathBuf};

/// Never shipped, except the first, which is where the window is turned off.
const EXEMPT: [&str; 4] = ["crates/process", "crates/fuzz", "crates/testkit", "crates/xtask"];

/// A file's own tests are at its end.
fn starts_a_program(source: &str) -> bool {
    source.split("\nmod tests {").next().is_some_and(|product| product.contains("Command::new("))
}

fn product_files(path: PathBuf) -> Vec<PathBuf> {
    let name = path.file_stem().unwrap().to_string_lossy();
    let is_unshipped = name.ends_with("tests") || matches!(&*name, "testing" | "examples" | "build");
    if is_unshipped || EXEMPT.iter().any(|it| path.ends_with(it)) {
        return Vec::new();
    }
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| product_files(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter((path.extension() == Some("rs".as_ref())).then(|| path.clone())),
    }
}

#[test]
fn every_program_is_started_through_the_process_crate() {
    assert!(starts_a_program("fn open() { Command::new(editor) }\n#[cfg(test)]\nmod tests {}"));
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut files = ["crates", "src-tauri/src"].map(|folder| product_files(root.join(folder))).concat();
    assert!(files.len() > 100, "only {} files were found", files.len());
    files.retain(|file| starts_a_program(&std::fs::read_to_string(file).unwrap()));
    assert!(files.is_empty(), "use reins_process's `Launch` or `windowless`, and not `Command::new`, in {files:?}");
}
