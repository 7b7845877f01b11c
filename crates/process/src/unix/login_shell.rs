//! Asking the user's shell for its environment.
//!
//! The shell runs the supervisor binary, which prints what it was given. That needs no syntax that shells disagree
//! on, and no `env -0`, which older systems lack.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use memchr::memmem;

use super::MARKER;
use crate::{Environment, Launch};

pub(super) const JOB: &str = "print-environment";

/// Holds the binary's path, which saves quoting it. A startup file can test it to skip slow or interactive work.
const PROBE: &str = "REINS_SHELL_PROBE";

/// Sets the variables apart from whatever the startup files print.
const FENCE: &[u8] = b"\0reins-environment\0";

/// These describe the probing shell, not the user's settings.
const SHELL_STATE: [&str; 5] = [PROBE, "_", "OLDPWD", "PWD", "SHLVL"];

pub(crate) async fn login_environment(
    inherited: &Environment,
    supervisor: &Path,
    timeout: Duration,
) -> io::Result<Environment> {
    let Some(shell) = inherited.get("SHELL").filter(|shell| !shell.is_empty()) else { return Ok(inherited.clone()) };
    let launch = Launch {
        program: shell.into(),
        args: ["-l", "-i", "-c", &format!("exec \"${PROBE}\" {MARKER} {JOB}")].map(Into::into).into(),
        cwd: inherited.home().filter(|home| home.is_dir()).unwrap_or_else(|| PathBuf::from("/")),
        env: inherited.clone().with(PROBE, std::path::absolute(supervisor)?),
        supervisor: supervisor.to_owned(),
    };
    let login = parse(&launch.output_bytes(timeout).await?).ok_or_else(|| {
        io::Error::other(format!("{} ended before printing its environment; check its startup files", shell.display()))
    })?;
    Ok(reconcile(login, inherited))
}

pub(super) fn print_environment() -> io::Result<()> {
    let mut output = FENCE.to_vec();
    for (name, value) in std::env::vars_os() {
        output.extend([name.as_bytes(), b"=", value.as_bytes(), b"\0"].concat());
    }
    output.extend(FENCE);
    io::stdout().write_all(&output)?;
    io::stdout().flush()
}

fn parse(output: &[u8]) -> Option<Environment> {
    let rest = &output[memmem::find(output, FENCE)? + FENCE.len()..];
    let entries = rest[..memmem::find(rest, FENCE)?].split(|byte| *byte == 0);
    Some(Environment::from_vars(entries.filter_map(|entry| {
        let equals = memchr::memchr(b'=', entry)?;
        Some((OsStr::from_bytes(&entry[..equals]), OsStr::from_bytes(&entry[equals + 1..])))
    })))
}

fn reconcile(login: Environment, inherited: &Environment) -> Environment {
    let mut login = SHELL_STATE.into_iter().fold(login, Environment::without);

    // An ssh-agent that a startup file began has ended with the probe, and its socket must not hide a live one.
    if login.folder("SSH_AUTH_SOCK").is_some_and(|socket| !socket.exists()) {
        for name in ["SSH_AUTH_SOCK", "SSH_AGENT_PID"] {
            login = match inherited.get(name) {
                Some(value) => login.with(name, value),
                None => login.without(name),
            };
        }
    }

    // Debian's /etc/profile replaces PATH, which would lose what the launching terminal had added.
    let mut path = login.path();
    for folder in inherited.path() {
        if !path.contains(&folder) {
            path.push(folder);
        }
    }
    login.with_path(path)
}
