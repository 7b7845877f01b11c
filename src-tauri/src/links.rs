//! Opens links in the user's browser or mail program, with the user's environment and not the window's.

use std::io;

use reins_process::Environment;
use reins_protocol::{ReinsError, Result};
use tauri::async_runtime::spawn_blocking;
use tauri::{State, Url};

use crate::package::Package;

/// Opens an http(s) or mailto link. Only the window has this command.
#[tauri::command]
#[specta::specta]
pub async fn link_open(package: State<'_, Package>, url: String) -> Result<(), ReinsError> {
    let (url, environment) = (allowed(&url)?, package.user_environment.clone());
    spawn_blocking(move || open(&url, &environment)).await.map_err(ReinsError::internal)?.map_err(|error| {
        ReinsError::io("open the link", &error).hint("Choose a default browser, or copy the link into one.")
    })
}

fn allowed(url: &str) -> Result<Url> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"));
    url.ok_or_else(|| ReinsError::invalid("Only http, https and mailto links are opened"))
}

/// No package changes the environment on these systems.
#[cfg(not(target_os = "linux"))]
pub fn open(url: &Url, _: &Environment) -> io::Result<()> {
    open::that_detached(url.as_str())
}

/// Tries `xdg-open` and its likes in turn.
#[cfg(target_os = "linux")]
pub fn open(url: &Url, environment: &Environment) -> io::Result<()> {
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};
    use std::time::Duration;

    /// An opener that runs for longer has become the browser.
    const TIME_TO_FAIL: Duration = Duration::from_secs(2);

    let opens = |mut command: Command| {
        // Some are given the link in a variable.
        let own: Vec<_> =
            command.get_envs().filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned()))).collect();
        command.env_clear().envs(environment.vars()).envs(own);
        // The browser outlives Reins, so it must hold none of our folders or pipes, and get none of our signals.
        command.current_dir("/").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
        let Ok(mut opener) = command.spawn() else { return false };
        let (ending, ended) = std::sync::mpsc::channel();
        std::thread::spawn(move || ending.send(opener.wait().is_ok_and(|status| status.success())));
        ended.recv_timeout(TIME_TO_FAIL).unwrap_or(true)
    };
    let opened = open::commands(url.as_str()).into_iter().any(opens);
    opened.then_some(()).ok_or_else(|| io::Error::other("xdg-open is missing, or failed"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_web_and_mail_links_are_opened() {
        for url in ["https://example.com/a?b", "HTTP://example.com", "mailto:a@example.com"] {
            assert!(allowed(url).is_ok(), "{url}");
        }
        for url in ["file:///etc/passwd", "javascript:1", "ms-msdt:/id", "--help", "/bin/sh", ""] {
            assert!(allowed(url).is_err(), "{url}");
        }
    }
}
