//! Gives the window its theme before the page has loaded, so that the other one never flashes.

use reins_kernel::Kernel;
use reins_protocol::{Result, Theme};
use tauri::async_runtime::block_on;
use tauri::window::Color;
use tauri::{App, Manager, WebviewWindow, WebviewWindowBuilder, Wry};

/// `--ground` in the interface's `tokens.css`.
const LIGHT_GROUND: Color = Color(0xec, 0xec, 0xee, 0xff);
const DARK_GROUND: Color = Color(0x2b, 0x2b, 0x2b, 0xff);

type Builder<'a> = WebviewWindowBuilder<'a, Wry, App>;

pub fn dress<'a>(window: Builder<'a>, app: &App) -> Builder<'a> {
    let theme = chosen(app);
    let Some(name) = theme.chosen() else { return window };
    let (system_theme, ground) =
        if theme == Theme::Dark { (tauri::Theme::Dark, DARK_GROUND) } else { (tauri::Theme::Light, LIGHT_GROUND) };
    // WebView2 has no root element yet, but there the page's colour scheme follows the window's.
    let script = format!("document.documentElement?.setAttribute('data-theme', '{name}')");
    window.theme(Some(system_theme)).background_color(ground).initialization_script(script)
}

/// The system's theme is known only once there is a window.
pub fn paint_ground(window: &WebviewWindow) {
    if chosen(window) == Theme::System {
        let dark = window.theme().is_ok_and(|theme| theme == tauri::Theme::Dark);
        let _ = window.set_background_color(Some(if dark { DARK_GROUND } else { LIGHT_GROUND }));
    }
}

fn chosen(app: &impl Manager<Wry>) -> Theme {
    app.state::<Result<Kernel>>().as_ref().map_or(Theme::System, |kernel| block_on(kernel.settings()).theme)
}
