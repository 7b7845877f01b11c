//! The side window, which shows a chat site. It is this executable run again, with no kernel in it.
//!
//! A second webview in the app's own process would be given Tauri's scripts, its key and its protocols, and would be
//! kept from our commands only by a check of its origin, from which reading a channel's data is exempt. It would also
//! share the page's cookies, and its thrifty JavaScript settings, which a chat site is too heavy for.

mod window;

use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use reins_kernel::Kernel;
use reins_process::Environment;
use reins_protocol::{ReinsError, Result};
use serde::{Deserialize, Serialize};
use tauri::State;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::sync::Mutex;

pub use self::window::run;
use crate::package::Package;

pub const FLAG: &str = "--side-window";

/// The one thing that the side window says. It is about the window, and never about its page.
const SHOWN: &str = "shown";
const PATIENCE: Duration = Duration::from_secs(30);
const MAX_DRAFT_BYTES: usize = 1 << 20;

/// A line on the side window's stdin, where no other program can read it. The window ends when its stdin does.
#[derive(Serialize, Deserialize)]
struct Visit {
    site: String,
    draft: String,
}

pub struct SideWindow {
    executable: PathBuf,
    environment: Environment,
    open: Mutex<Option<Pipes>>,
}

struct Pipes {
    visits: ChildStdin,
    answers: Lines<BufReader<ChildStdout>>,
}

impl SideWindow {
    pub fn new(package: &Package) -> Self {
        // Whatever drives or inspects the app is not let into a site that the user has signed in to.
        let inspectors = ["TAURI_WEBVIEW_AUTOMATION", "WEBKIT_INSPECTOR_SERVER", "WEBKIT_INSPECTOR_HTTP_SERVER"];
        let environment = inspectors.into_iter().fold(package.own_environment.clone(), Environment::without);
        Self { executable: package.executable.clone(), environment, open: Mutex::default() }
    }

    async fn show(&self, visit: &Visit) -> io::Result<()> {
        let line = serde_json::to_string(visit)? + "\n";
        let mut open = self.open.lock().await;
        // The user may have closed it.
        let reused = match open.take() {
            Some(pipes) => pipes.send(&line).await.ok(),
            None => None,
        };
        *open = Some(match reused {
            Some(pipes) => pipes,
            None => self.start()?.send(&line).await?,
        });
        Ok(())
    }

    fn start(&self) -> io::Result<Pipes> {
        let mut command = Command::from(reins_process::windowless(&self.executable));
        command.arg(FLAG).env_clear().envs(self.environment.vars()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn()?;
        let (visits, answers) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        tauri::async_runtime::spawn(async move { child.wait().await });
        Ok(Pipes { visits, answers: BufReader::new(answers).lines() })
    }
}

impl Pipes {
    async fn send(mut self, line: &str) -> io::Result<Self> {
        let exchange = async {
            self.visits.write_all(line.as_bytes()).await?;
            self.visits.flush().await?;
            // Toolkits print there too.
            while let Some(answer) = self.answers.next_line().await? {
                if answer == SHOWN {
                    return Ok(());
                }
            }
            Err(io::Error::other("it ended at once"))
        };
        tokio::time::timeout(PATIENCE, exchange).await??;
        Ok(self)
    }
}

/// Shows one of the settings' chat sites in the side window, and offers it the draft. Only the window has this command.
#[tauri::command]
#[specta::specta]
pub async fn ask_open(
    kernel: State<'_, Result<Kernel>>,
    side: State<'_, SideWindow>,
    site: String,
    draft: String,
) -> Result<(), ReinsError> {
    if !kernel.inner().clone()?.settings().await.chat_sites.contains(&site) {
        return Err(ReinsError::invalid("This chat site is not in the settings").hint("Add it under General."));
    }
    if draft.len() > MAX_DRAFT_BYTES {
        return Err(ReinsError::invalid("The draft is over 1 MB").hint("Shorten it."));
    }
    side.show(&Visit { site, draft }).await.map_err(|error| {
        ReinsError::io("open the side window", &error)
            .hint("The draft is on the clipboard: open the site in a browser.")
    })
}
