//! The tray icon, which exists only while the window is hidden, and the ways back from there.

use reins_protocol::{ErrorCode, ReinsError};
use serde::Deserialize;
use specta::Type;
use tauri::menu::MenuBuilder;
use tauri::tray::{MouseButton, MouseButtonState, TrayIconBuilder, TrayIconEvent};
use tauri::{AppHandle, Manager};

use crate::closing::QUIT;

const TRAY: &str = "reins";
pub const SHOW: &str = "show";

/// The words of the icon's menu, in the user's language.
#[derive(Deserialize, Type)]
pub struct TrayMenu {
    show: String,
    quit: String,
}

/// Hides the window, and leaves an icon in the tray.
#[tauri::command]
#[specta::specta]
pub async fn tray_hide(app: AppHandle, menu: TrayMenu) -> Result<(), ReinsError> {
    if !is_available().await {
        return Err(ReinsError::new(ErrorCode::NotFound, "This desktop has no tray").hint("Minimize the window."));
    }
    hide(&app, &menu).map_err(ReinsError::internal)?;
    #[cfg(target_os = "linux")]
    linux::show_window_when_the_tray_goes(app);
    Ok(())
}

fn hide(app: &AppHandle, TrayMenu { show, quit }: &TrayMenu) -> tauri::Result<()> {
    if app.tray_by_id(TRAY).is_none() {
        let menu = MenuBuilder::new(app).text(SHOW, show).separator().text(QUIT, quit).build()?;
        TrayIconBuilder::with_id(TRAY)
            .icon(tauri::include_image!("../icons/32x32.png"))
            .tooltip("Reins")
            .menu(&menu)
            .show_menu_on_left_click(cfg!(target_os = "macos"))
            .build(app)?;
    }
    app.get_webview_window("main").map_or(Ok(()), |window| window.hide())
}

pub fn on_icon_event(app: &AppHandle, event: TrayIconEvent) {
    if let TrayIconEvent::Click { button: MouseButton::Left, button_state: MouseButtonState::Up, .. } = event
        && !cfg!(target_os = "macos")
    {
        show_window(app);
    }
}

pub fn show_window(app: &AppHandle) {
    let app = app.clone();
    // Not in the caller's own stack, which may be a handler of the icon that is to go.
    tauri::async_runtime::spawn(async move {
        let handle = app.clone();
        let _ = handle.run_on_main_thread(move || {
            if let Some(window) = app.get_webview_window("main") {
                let _ = (window.show(), window.unminimize(), window.set_focus());
            }
            app.remove_tray_by_id(TRAY);
        });
    });
}

#[cfg(not(target_os = "linux"))]
pub async fn is_available() -> bool {
    true
}

#[cfg(target_os = "linux")]
pub use linux::is_available;

/// Some desktops, such as plain GNOME, have no tray, and take an icon without showing it.
#[cfg(target_os = "linux")]
mod linux {
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::time::Duration;

    use futures::StreamExt;
    use tauri::AppHandle;
    use zbus::{Connection, Proxy};

    const WATCHER: &str = "org.kde.StatusNotifierWatcher";
    const PATIENCE: Duration = Duration::from_secs(1);

    async fn watcher() -> zbus::Result<Proxy<'static>> {
        Proxy::new_owned(Connection::session().await?, WATCHER, "/StatusNotifierWatcher", WATCHER).await
    }

    pub async fn is_available() -> bool {
        let asking = async { watcher().await?.get_property::<bool>("IsStatusNotifierHostRegistered").await };
        matches!(tokio::time::timeout(PATIENCE, asking).await, Ok(Ok(true)))
    }

    pub fn show_window_when_the_tray_goes(app: AppHandle) {
        static WATCHING: AtomicBool = AtomicBool::new(false);
        if WATCHING.swap(true, Ordering::Relaxed) {
            return;
        }
        tauri::async_runtime::spawn(async move {
            let watcher = watcher().await?;
            let mut owners = watcher.receive_owner_changed().await?;
            while let Some(owner) = owners.next().await {
                if owner.is_none() && app.tray_by_id(super::TRAY).is_some() {
                    super::show_window(&app);
                }
            }
            zbus::Result::Ok(())
        });
    }
}
