//! An empty Tauri window, which the benchmarks compare Reins with. It has the same size, and is drawn the same way.

#[path = "../../src/graphics.rs"]
#[allow(dead_code, reason = "there is no page to tell")]
mod graphics;

fn main() -> tauri::Result<()> {
    graphics::choose();
    tauri::Builder::default().run(tauri::generate_context!("examples/empty/tauri.conf.json"))
}
