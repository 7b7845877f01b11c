//! The Reins window. It embeds the kernel and holds no product logic of its own.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod activity;
mod closing;
mod commands;
mod editor;
mod notifications;
mod side;
mod streams;
mod theme;
mod tray;
mod webkit;
mod window;

use reins_kernel::{Host, Kernel, Options};
use reins_process::Environment;
use reins_protocol::{ErrorCode, ReinsError, Result};
use tauri::async_runtime::{block_on, spawn};
use tauri::webview::PageLoadEvent;
use tauri::{Manager, RunEvent};

use crate::streams::Streams;

fn main() -> tauri::Result<()> {
    if std::env::args_os().nth(1).is_some_and(|flag| flag == side::FLAG) {
        return side::run(context());
    }
    // Harnesses and terminals get the environment as the user gave it.
    let environment = Environment::current();
    webkit::tune();
    let opening = spawn(open_kernel(environment.clone()));
    let mut builder = tauri::Builder::default();
    // Starting Reins again brings back its window, even from the tray. One with a home of its own stands apart.
    if std::env::var_os("REINS_HOME").is_none() {
        builder = builder.plugin(tauri_plugin_single_instance::init(|app, _, _| tray::show_window(app)));
    }
    if cfg!(target_os = "macos") {
        builder = builder.menu(closing::app_menu);
    }
    let app = builder
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .plugin(tauri_plugin_opener::Builder::new().open_js_links_on_click(false).build())
        .plugin(window::remember_place())
        .manage(Streams::default())
        .manage(side::SideWindow::new(environment))
        .manage(activity::Activity::default())
        .manage(closing::Unheard::default())
        .on_window_event(closing::on_window_event)
        .on_menu_event(closing::on_menu_event)
        .on_tray_icon_event(tray::on_icon_event)
        .invoke_handler(commands::builder().invoke_handler())
        .on_page_load(|webview, load| {
            if load.event() == PageLoadEvent::Started {
                webview.state::<Streams>().close_all();
            }
        })
        .setup(|app| Ok(window::open(app)?))
        .build(context())?;
    // It has been opening while the toolkit started. If it could not, the window still opens, and every command
    // tells the page why.
    let kernel = block_on(opening)?;
    app.manage(kernel.clone());
    if let Ok(kernel) = &kernel {
        activity::follow(app.handle(), kernel.clone());
        spawn(kernel.clone().keep_up());
        let kernel = kernel.clone();
        spawn(async move { kernel.start_background(Host::Window) });
    }
    app.run(move |_app, event| match (event, &kernel) {
        (RunEvent::Exit, Ok(kernel)) => block_on(kernel.close()),
        #[cfg(target_os = "macos")]
        (RunEvent::Reopen { .. }, _) => tray::show_window(_app),
        _ => {}
    });
    Ok(())
}

/// It embeds the interface, so it is written only once.
fn context() -> tauri::Context {
    tauri::generate_context!()
}

async fn open_kernel(environment: Environment) -> Result<Kernel> {
    let home = reins_kernel::default_home(&environment)?;
    reins_kernel::log_to(&home);
    let app = std::env::current_exe().map_err(|error| ReinsError::io("find the app's own folder", &error))?;
    let helper = app.with_file_name(format!("reins{}", std::env::consts::EXE_SUFFIX));
    if !helper.is_file() {
        return Err(ReinsError::new(ErrorCode::NotInstalled, format!("{} is missing", helper.display()))
            .hint("The app needs it to run harnesses. Install Reins again, or build with `cargo xtask run`."));
    }
    Kernel::open(Options { home, helper, environment, login_shell: true }).await
}
