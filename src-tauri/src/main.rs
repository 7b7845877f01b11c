//! The Reins window. It embeds the kernel and holds no product logic of its own.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod activity;
mod answers;
mod closing;
mod commands;
mod editor;
mod instance;
mod links;
mod notifications;
mod package;
mod side;
mod streams;
mod theme;
mod tray;
mod webkit;
mod window;

use std::path::PathBuf;
use std::time::Duration;

use reins_kernel::{Host, Kernel, Options};
use reins_protocol::Result;
use tauri::async_runtime::{block_on, spawn};
use tauri::webview::PageLoadEvent;
use tauri::{Manager, RunEvent};

use crate::instance::Claim;
use crate::package::Package;
use crate::streams::Streams;

/// Spare threads take blocking work in turn. With Tokio's 10 s, a busy window would keep all that it ever needed at once.
const SPARE_THREAD_LIFE: Duration = Duration::from_millis(250);

fn main() -> tauri::Result<()> {
    let package = Package::find()?;
    let mut context = tauri::generate_context!();
    let home = package.home().and_then(|home| reins_kernel::prepare_home(&home));
    if let Ok(home) = &home {
        package.keep_data_together(&mut context, home);
    }
    if std::env::args_os().nth(1).is_some_and(|flag| flag == side::FLAG) {
        return side::run(package, context);
    }
    // Starting Reins again brings back its window, even from the tray.
    let instance = match home.as_deref().map(instance::claim) {
        Ok(Ok(Claim::First(instance))) => Some(instance),
        Ok(Ok(Claim::Answered)) => return Ok(()),
        // If the first hangs, a second window is safe. If the home cannot be used, the window says why.
        Ok(Err(_)) | Err(_) => None,
    };
    webkit::tune();
    let runtime =
        tokio::runtime::Builder::new_multi_thread().thread_keep_alive(SPARE_THREAD_LIFE).enable_all().build()?;
    tauri::async_runtime::set(runtime.handle().clone());
    let opening = spawn(open_kernel(package.clone(), home));
    let mut builder = tauri::Builder::default();
    if cfg!(target_os = "macos") {
        builder = builder.menu(closing::app_menu);
    }
    let app = builder
        .plugin(window::remember_place())
        .manage(Streams::default())
        .manage(side::SideWindow::new(&package))
        .manage(package)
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
        .setup(|app| {
            window::open(app)?;
            // After the window, which so gets none of their scripts. It needs none, and one makes a call as it loads.
            app.handle().plugin(tauri_plugin_dialog::init())?;
            Ok(app.handle().plugin(tauri_plugin_notification::init())?)
        })
        .build(context)?;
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
    let _watcher = instance.as_ref().map(|instance| {
        let watcher = instance.answer_knocks(app.handle());
        watcher.inspect_err(|error| tracing::warn!(%error, "a second launch will not find this window"))
    });
    app.run(move |_app, event| match (event, &kernel) {
        (RunEvent::Exit, Ok(kernel)) => block_on(kernel.close()),
        #[cfg(target_os = "macos")]
        (RunEvent::Reopen { .. }, _) => tray::show_window(_app),
        _ => {}
    });
    Ok(())
}

async fn open_kernel(package: Package, home: Result<PathBuf>) -> Result<Kernel> {
    let home = home?;
    reins_kernel::log_to(&home);
    let helper = package.helper(&home)?;
    Kernel::open(Options { home, helper, environment: package.user_environment, login_shell: true }).await
}
