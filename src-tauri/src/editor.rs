//! Opens files in the user's editor. The page names a file, and never a program.

use std::process::{Command, Stdio};

use reins_kernel::Kernel;
use reins_protocol::{ReinsError, Result};
use tauri::{AppHandle, Manager, State, Wry};
use tauri_plugin_shell::{Shell, ShellExt};

/// Opens a file in the user's editor. Only the window has this command.
#[tauri::command]
#[specta::specta]
pub async fn editor_open(
    app: AppHandle,
    kernel: State<'_, Result<Kernel>>,
    cwd: String,
    path: String,
    line: Option<u32>,
) -> Result<(), ReinsError> {
    let launch = kernel.inner().clone()?.editor_launch(&cwd, &path, line).await?;
    // Added this late, the plugin puts no script of its own in the page.
    if app.try_state::<Shell<Wry>>().is_none() {
        app.plugin(tauri_plugin_shell::init()).map_err(ReinsError::internal)?;
    }
    let command = app.shell().command(&launch.program).args(&launch.args);
    let mut command: Command = command.env_clear().envs(launch.env.vars()).current_dir(&launch.cwd).into();
    // The editor outlives Reins, so it must hold none of our pipes and get none of our signals.
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let failed = |error| ReinsError::io(format_args!("start {}", launch.program.display()), &error);
    let mut editor = command.spawn().map_err(failed)?;
    std::thread::spawn(move || editor.wait());
    Ok(())
}
