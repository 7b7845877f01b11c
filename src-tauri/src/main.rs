//! The Reins window. It embeds the kernel and holds no product logic of its own.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod commands;
mod streams;
mod window;

use reins_kernel::{Kernel, Options};
use reins_process::Environment;
use reins_protocol::{ErrorCode, ReinsError, Result};
use tauri::async_runtime::block_on;
use tauri::webview::PageLoadEvent;
use tauri::{Manager, RunEvent};

use crate::streams::Streams;

fn main() -> tauri::Result<()> {
    // If the kernel cannot open, the window still does, and every command tells the page why.
    let kernel = block_on(open_kernel());
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_opener::Builder::new().open_js_links_on_click(false).build())
        .plugin(window::remember_place())
        .manage(kernel.clone())
        .manage(Streams::default())
        .invoke_handler(commands::builder().invoke_handler())
        .on_page_load(|webview, load| {
            if load.event() == PageLoadEvent::Started {
                webview.state::<Streams>().close_all();
            }
        })
        .setup(|app| Ok(window::open(app)?))
        .build(tauri::generate_context!())?;
    app.run(move |_, event| {
        if let (RunEvent::Exit, Ok(kernel)) = (event, &kernel) {
            block_on(kernel.close());
        }
    });
    Ok(())
}

async fn open_kernel() -> Result<Kernel> {
    let environment = Environment::current();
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
