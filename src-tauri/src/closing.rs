//! Closing the window or quitting asks first, if that would interrupt a session.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use reins_kernel::Kernel;
use reins_protocol::Result;
use serde::Serialize;
use specta::Type;
use tauri::async_runtime::spawn;
use tauri::menu::{Menu, MenuEvent, MenuItem, MenuItemKind};
use tauri::{AppHandle, Emitter, Manager, State, Window, WindowEvent, Wry};

use crate::activity::Activity;
use crate::tray;

/// The id of every menu item that quits.
pub const QUIT: &str = "quit";

/// A page that has not heard the question by then is stuck, and must not keep the window from closing.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Serialize, Type)]
pub struct CloseQuestion {
    /// How many would be interrupted.
    sessions: u32,
    /// Whether the system can show an icon in a tray.
    tray: bool,
}

/// When the page was asked, until it says that it has heard.
#[derive(Default)]
pub struct Unheard(Mutex<Option<Instant>>);

impl Unheard {
    fn since(&self) -> MutexGuard<'_, Option<Instant>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn on_window_event(window: &Window, event: &WindowEvent) {
    if let WindowEvent::CloseRequested { api, .. } = event
        && !window.state::<Activity>().busy().is_empty()
    {
        api.prevent_close();
        spawn(ask_or_quit(window.app_handle().clone()));
    }
}

pub fn on_menu_event(app: &AppHandle, event: MenuEvent) {
    match event.id().as_ref() {
        QUIT => drop(spawn(ask_or_quit(app.clone()))),
        tray::SHOW => tray::show_window(app),
        _ => {}
    }
}

/// macOS's usual menu. Its own Quit ends the app with no event that could be refused, so ours takes its place.
pub fn app_menu(app: &AppHandle) -> tauri::Result<Menu<Wry>> {
    let menu = Menu::default(app)?;
    if let Some(MenuItemKind::Submenu(first)) = menu.items()?.first() {
        first.remove_at(first.items()?.len().saturating_sub(1))?;
        first.append(&MenuItem::with_id(app, QUIT, "Quit Reins", true, Some("Cmd+Q"))?)?;
    }
    Ok(menu)
}

async fn ask_or_quit(app: AppHandle) {
    let mut sessions = 0;
    if let Ok(kernel) = app.state::<Result<Kernel>>().inner() {
        // Those that a terminal runs go on without the window.
        for session in app.state::<Activity>().busy() {
            sessions += u32::from(kernel.runs_here(&session).await);
        }
    }
    let unheard_for = app.state::<Unheard>().since().get_or_insert_with(Instant::now).elapsed();
    if sessions == 0 || unheard_for > PATIENCE {
        return app.exit(0);
    }
    tray::show_window(&app);
    let _ = app.emit("close-question", CloseQuestion { sessions, tray: tray::is_available().await });
}

#[tauri::command]
#[specta::specta]
pub fn close_question_heard(unheard: State<'_, Unheard>) {
    *unheard.since() = None;
}

/// Quits without asking.
#[tauri::command]
#[specta::specta]
pub fn app_quit(app: AppHandle) {
    app.exit(0);
}
