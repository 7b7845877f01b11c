//! Stands in for Reins in the tests: it is the supervisor, and a parent that can be killed.
//!
//! `reins-process-fixture PROGRAM ARGS…` runs a supervised program and passes on its stdout.

use std::io;

use reins_process::{Environment, Launch, StderrTail};

fn main() -> io::Result<()> {
    reins_process::supervise_if_asked();
    let mut args = std::env::args_os().skip(1);
    let launch = Launch {
        program: args.next().unwrap_or_default().into(),
        args: args.collect(),
        cwd: std::env::current_dir()?,
        env: Environment::current(),
        supervisor: std::env::current_exe()?,
    };
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let mut child = launch.spawn(&StderrTail::default())?;
        if let Some(stdout) = &mut child.stdout {
            tokio::io::copy(stdout, &mut tokio::io::stdout()).await?;
        }
        child.wait().await.map(drop)
    })
}
