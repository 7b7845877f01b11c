//! How a thread is continued in its harness's own terminal interface.
//!
//! Reins answers no requests there, so each access level becomes the nearest mode that allows no more. It is always
//! given, since a harness's own default may be laxer.

use std::ffi::OsString;

use reins_process::Launch;
use reins_protocol::{Access, SessionConfig};

use crate::drivers::acp::profiles::cline::without_daemon;
use crate::drivers::claude::leave_parent;

#[derive(Clone, Copy)]
pub struct Interactive {
    arguments: fn(thread: &str, &SessionConfig) -> Vec<String>,
    prepare: fn(&mut Launch),
    /// With false, its strictest mode still writes if the user, or a rule of theirs, agrees.
    can_forbid_writing: bool,
}

impl Interactive {
    /// Whether it allows no more than the session does.
    pub fn holds(&self, config: &SessionConfig) -> bool {
        self.can_forbid_writing || !forbids_writing(config)
    }

    pub fn launch(&self, mut launch: Launch, thread: &str, config: &SessionConfig) -> Launch {
        launch.args = (self.arguments)(thread, config).into_iter().map(OsString::from).collect();
        (self.prepare)(&mut launch);
        launch
    }
}

/// `workspace-write` would let commands write unasked, so `edits` asks like `ask`.
pub const CODEX: Interactive = Interactive {
    arguments: |thread, config| {
        let mode = match config.access {
            _ if forbids_writing(config) => "--sandbox read-only --ask-for-approval never",
            Access::Full => "--sandbox danger-full-access --ask-for-approval never",
            // What the model types into a terminal that was approved once would run unasked.
            _ => {
                "--sandbox read-only --ask-for-approval on-request \
                -c approvals_reviewer=user -c features.unified_exec_tty=false"
            }
        };
        // A shared server would keep the thread after the terminal has closed.
        words(&["resume", thread, "--no-daemon"], mode, config)
    },
    prepare: |_| {},
    can_forbid_writing: true,
};

/// `acceptEdits` would also pass commands such as `rm`, and `bypassPermissions` cannot be used as root.
pub const CLAUDE: Interactive = Interactive {
    arguments: |thread, config| {
        let mode = if forbids_writing(config) { "--permission-mode plan" } else { "--permission-mode default" };
        words(&["--resume", thread], mode, config)
    },
    prepare: leave_parent,
    can_forbid_writing: false,
};

pub const CLINE: Interactive = Interactive {
    arguments: |thread, config| {
        let mode = match config.access {
            _ if forbids_writing(config) => "--auto-approve false --plan",
            Access::Full => "--auto-approve true",
            _ => "--auto-approve false",
        };
        words(&["--tui", "--id", thread], mode, config)
    },
    prepare: without_daemon,
    can_forbid_writing: false,
};

fn forbids_writing(config: &SessionConfig) -> bool {
    config.plan || config.access == Access::ReadOnly
}

fn words(resume: &[&str], mode: &str, config: &SessionConfig) -> Vec<String> {
    let model = config.model.iter().map(|model| format!("--model={model}"));
    resume.iter().copied().chain(mode.split(' ')).map(str::to_owned).chain(model).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plan_mode_outranks_full_access() {
        let full = SessionConfig { access: Access::Full, ..SessionConfig::new("any".into()) };
        let plan = SessionConfig { plan: true, ..full.clone() };
        let shown = [CODEX, CLAUDE, CLINE].map(|row| ((row.arguments)("T", &plan).join(" "), row.holds(&plan)));
        let expected = [
            ("resume T --no-daemon --sandbox read-only --ask-for-approval never", true),
            ("--resume T --permission-mode plan", false),
            ("--tui --id T --auto-approve false --plan", false),
        ];
        assert_eq!(shown, expected.map(|(line, holds)| (line.to_owned(), holds)));
        assert!(CLAUDE.holds(&full));
    }
}
