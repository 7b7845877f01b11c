//! `reins project`.

use clap::Subcommand;
use reins_kernel::Kernel;
use reins_protocol::Result;

use crate::output::{Output, table};

#[derive(Subcommand)]
pub enum ProjectCommand {
    /// Trust the commands that the project's files name now
    Trust {
        #[arg(default_value = ".")]
        dir: String,
        /// Only show them
        #[arg(long)]
        dry_run: bool,
    },
}

pub async fn execute(kernel: &Kernel, command: ProjectCommand, output: &Output) -> Result<()> {
    let ProjectCommand::Trust { dir, dry_run } = command;
    let mut trust = kernel.project_trust_status(dir.clone()).await?;
    if !dry_run {
        kernel.project_trust(dir, trust.fingerprint.clone()).await?;
        trust.trusted = true;
    }
    output.result(&trust, || {
        let heading = output.say(match trust.trusted {
            _ if trust.commands.is_empty() => {
                ("This project's files name no commands.", "此项目的文件没有指定任何命令。")
            }
            true => ("Trusted, until they change:", "已信任以下命令（变更后需重新信任）："),
            false => ("Not trusted yet:", "尚未信任："),
        });
        let rows: Vec<_> = trust.commands.iter().map(|found| [found.file.clone(), found.command.clone()]).collect();
        format!("{heading}\n{}", table(&rows))
    });
    Ok(())
}
