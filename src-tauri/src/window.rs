//! The main window: frameless, and never showing anything but our own page.

use reins_kernel::Kernel;
use reins_protocol::Result;
use tauri::plugin::TauriPlugin;
use tauri::{App, Manager, Url, WebviewUrl, WebviewWindowBuilder, Wry};
use tauri_plugin_window_state::StateFlags;

use crate::answers;

pub fn open(app: &App) -> tauri::Result<()> {
    #[cfg(target_os = "linux")]
    crate::webkit::steady_caret();
    let window = WebviewWindowBuilder::new(app, "main", WebviewUrl::default())
        .title("Reins")
        .inner_size(1360.0, 860.0)
        .min_inner_size(900.0, 600.0)
        .prevent_overflow()
        .center()
        // Tauri's own handler would keep dropped files from the page.
        .disable_drag_drop_handler()
        .on_navigation(is_own_page);
    let window = match app.state::<Result<Kernel>>().inner().clone() {
        Ok(kernel) => window.on_web_resource_request(move |asked, page| answers::add_to_page(&kernel, &asked, page)),
        Err(_) => window,
    };
    let frame = crate::theme::first_frame(app);
    let window = crate::theme::dress(window, &frame);
    let window =
        if crate::webkit::paints_on_cpu() { window.initialization_script("self.PAINTS_ON_CPU = true") } else { window };
    #[cfg(target_os = "macos")]
    let window = window.title_bar_style(tauri::TitleBarStyle::Overlay).hidden_title(true);
    #[cfg(not(target_os = "macos"))]
    let window = window.decorations(false);
    window.build().map(|window| crate::theme::paint_ground(&window, &frame))
}

pub fn remember_place() -> TauriPlugin<Wry> {
    let place = StateFlags::SIZE | StateFlags::POSITION | StateFlags::MAXIMIZED;
    tauri_plugin_window_state::Builder::new().with_state_flags(place).build()
}

/// Windows serves the page from the second address, other systems from the first.
fn is_own_page(url: &Url) -> bool {
    url.scheme() == "tauri" || (cfg!(windows) && url.host_str() == Some("tauri.localhost"))
}
