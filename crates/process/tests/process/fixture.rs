//! Stands in for Reins in the tests: it is the supervisor, and a parent that can be killed.
//!
//! `reins-process-fixture PROGRAM ARGS…` runs a supervised program and passes on its stdout. With no arguments,
//! it prints a line and sleeps. With `ON_TERMINAL` set, the program gets a terminal. With `PRINT_ARGUMENTS`
//! set, it only prints its arguments.

use std::io;

use reins_process::{Environment, Launch, StderrTail};

fn main() -> io::Result<()> {
    reins_process::supervise_if_asked();
    let mut args = std::env::args_os().skip(1);
    if std::env::var_os("PRINT_ARGUMENTS").is_some() {
        print!("{:?}", args.collect::<Vec<_>>());
        return Ok(());
    }
    reins_process::raise_open_file_limit();
    let Some(program) = args.next() else {
        println!("ready");
        std::thread::sleep(std::time::Duration::from_secs(300));
        return Ok(());
    };
    let launch = Launch {
        program: program.into(),
        args: args.collect(),
        cwd: std::env::current_dir()?,
        env: Environment::current(),
        supervisor: std::env::current_exe()?,
    };
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        if launch.env.get("ON_TERMINAL").is_some() {
            let mut terminal = launch.spawn_in_terminal(80, 24)?;
            while let Some(bytes) = terminal.output.recv().await {
                io::Write::write_all(&mut io::stdout(), &bytes)?;
            }
            return terminal.child.wait().await.map(drop);
        }
        let mut child = launch.spawn(&StderrTail::default())?;
        if let Some(stdout) = &mut child.stdout {
            tokio::io::copy(stdout, &mut tokio::io::stdout()).await?;
        }
        child.wait().await.map(drop)
    })
}
