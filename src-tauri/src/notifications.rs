//! System notifications. A click on one brings the window back, at its session.

use std::sync::Once;

use reins_protocol::{ReinsError, SessionId};
use serde::Deserialize;
use specta::Type;
use tauri::{AppHandle, Emitter};
use tauri_plugin_notification::NotificationExt;

const SESSION: &str = "session";

#[derive(Deserialize, Type)]
pub struct Notification {
    session: SessionId,
    title: String,
    body: String,
}

#[tauri::command]
#[specta::specta]
pub async fn notification_show(app: AppHandle, notification: Notification) -> Result<(), ReinsError> {
    static CLICKS: Once = Once::new();
    CLICKS.call_once(|| follow_clicks(&app));
    let Notification { session, title, body } = notification;
    app.notification().builder().title(title).body(body).extra(SESSION, session).show().map_err(ReinsError::internal)
}

fn follow_clicks(app: &AppHandle) {
    let handle = app.clone();
    let _ = app.notification().on_action(move |action| {
        if let Some(session) = action.notification().and_then(|notification| notification.extra().get(SESSION)) {
            crate::tray::show_window(&handle);
            let _ = handle.emit("notification-clicked", session);
        }
    });
}
