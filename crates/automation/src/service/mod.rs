//! The user service that runs `reins service run`: the file that defines it, and the commands that load it.
//!
//! All of it is pure, so each system's definition is tested on every system.

mod files;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

pub use files::task_variable;
use reins_protocol::{ReinsError, Result};

/// All that a service is given of the user's environment. Any other variable may hold a secret.
pub const CARRIED: [&str; 2] = ["PATH", "TZ"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manager {
    Systemd,
    Launchd,
    TaskScheduler,
}

pub struct Service {
    pub manager: Manager,
    /// `reins`, with a suffix for any home but the usual one.
    pub name: String,
    /// Where the definition goes.
    pub folder: PathBuf,
    pub program: String,
    pub variables: Vec<(String, String)>,
    /// A uid for launchd, and an account for Task Scheduler.
    pub user: String,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Step {
    pub command: Vec<String>,
    /// It fails if there is nothing for it to stop.
    pub may_fail: bool,
}

impl Manager {
    pub const HERE: Self = match () {
        () if cfg!(windows) => Self::TaskScheduler,
        () if cfg!(target_os = "macos") => Self::Launchd,
        () => Self::Systemd,
    };

    /// The command that shows a notification from a process with no window. The words are arguments, never script.
    pub fn notification(self, title: &str, body: &str) -> Option<Vec<String>> {
        const SHOW: &str = "display notification (item 2 of argv) with title (item 1 of argv)";
        let command: &[&str] = match self {
            Self::Systemd => &["notify-send", "--app-name=Reins", "--", title, body],
            Self::Launchd => &["osascript", "-e", "on run argv", "-e", SHOW, "-e", "end run", "--", title, body],
            Self::TaskScheduler => return None,
        };
        Some(must(command).command)
    }
}

impl Service {
    pub fn path(&self) -> PathBuf {
        self.folder.join(match self.manager {
            Manager::Systemd => self.label(),
            Manager::Launchd => format!("{}.plist", self.label()),
            Manager::TaskScheduler => format!("{}.xml", self.label()),
        })
    }

    /// What its manager calls it.
    fn label(&self) -> String {
        match self.manager {
            Manager::Systemd => format!("{}.service", self.name),
            Manager::Launchd => format!("app.{}.service", self.name),
            Manager::TaskScheduler => self.name.clone(),
        }
    }

    pub fn text(&self) -> Result<String> {
        let values = self.variables.iter().map(|(name, value)| (name.as_str(), value));
        let mut values = values.chain([("The path of reins", &self.program)]);
        if let Some((name, _)) = values.find(|(_, value)| value.contains(char::is_control)) {
            return Err(ReinsError::invalid(format!(
                "{name} holds a control character, so no service can be given it"
            ))
            .hint("Take the character out, and install again."));
        }
        match self.manager {
            Manager::Systemd => Ok(files::unit(self)),
            Manager::Launchd => Ok(files::plist(self)),
            Manager::TaskScheduler => files::task(self),
        }
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        let text = self.text()?;
        Ok(match self.manager {
            // `schtasks` reads any other encoding as the system's code page.
            Manager::TaskScheduler => format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => text.into_bytes(),
        })
    }

    /// After the file is written. They also replace a service that runs.
    pub fn loading(&self) -> Vec<Step> {
        let (label, path) = (self.label(), self.path().to_string_lossy().into_owned());
        let (domain, target) = (format!("gui/{}", self.user), format!("gui/{}/{label}", self.user));
        match self.manager {
            Manager::Systemd => vec![
                must(&["systemctl", "--user", "daemon-reload"]),
                must(&["systemctl", "--user", "enable", &label]),
                must(&["systemctl", "--user", "restart", &label]),
            ],
            Manager::Launchd => {
                vec![may(&["launchctl", "bootout", &target]), must(&["launchctl", "bootstrap", &domain, &path])]
            }
            Manager::TaskScheduler => vec![
                may(&["schtasks", "/End", "/TN", &label]),
                must(&["schtasks", "/Create", "/F", "/TN", &label, "/XML", &path]),
                must(&["schtasks", "/Run", "/TN", &label]),
            ],
        }
    }

    /// Before the file is removed.
    pub fn unloading(&self) -> Vec<Step> {
        let label = self.label();
        match self.manager {
            Manager::Systemd => vec![must(&["systemctl", "--user", "disable", "--now", &label])],
            Manager::Launchd => vec![may(&["launchctl", "bootout", &format!("gui/{}/{label}", self.user)])],
            Manager::TaskScheduler => {
                vec![may(&["schtasks", "/End", "/TN", &label]), must(&["schtasks", "/Delete", "/F", "/TN", &label])]
            }
        }
    }
}

fn must(command: &[&str]) -> Step {
    Step { command: command.iter().map(|word| (*word).to_owned()).collect(), may_fail: false }
}

fn may(command: &[&str]) -> Step {
    Step { may_fail: true, ..must(command) }
}
