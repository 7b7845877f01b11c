#[path = "../crates/cli/build/relocations.rs"]
mod relocations;

fn main() {
    relocations::pack();
    // The interface is embedded, and its files get new names whenever they change.
    println!("cargo::rerun-if-changed=../ui/dist");
    tauri_build::build();
}
