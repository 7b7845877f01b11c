use clap::{Args, Subcommand};
use reins_protocol::Access;

use crate::args::{Approve, access_parser};

#[derive(Subcommand)]
pub enum CronCommand {
    /// Run a prompt or a workflow at set times
    Add(Box<AddArgs>),
    /// Show the schedules, and when each runs next
    List,
    /// Remove a schedule; its sessions stay
    Remove(Named),
    /// Switch a schedule on, and forget its failures
    Enable(Named),
    /// Switch a schedule off
    Disable(Named),
    /// Run a schedule now, and wait for it; exits with 0 only if the run completed
    Run {
        #[command(flatten)]
        schedule: Named,
        /// How to answer approvals [default: ask the terminal; with none, no]
        #[arg(long)]
        approve: Option<Approve>,
    },
    /// Show a schedule's last 100 runs, newest first
    History(Named),
}

#[derive(Args)]
pub struct Named {
    /// The schedule's id or name
    pub id: String,
}

#[derive(Args)]
pub struct AddArgs {
    /// "daily 09:00", "every 5m", or a cron expression such as "0 9 * * mon-fri"
    pub when: String,
    /// What to do; - reads it from stdin
    #[arg(required_unless_present = "workflow")]
    pub prompt: Option<String>,
    /// Run this workflow, and no prompt
    #[arg(long, value_name = "NAME|FILE", conflicts_with_all = ["prompt", "harness", "model", "worktree"])]
    pub workflow: Option<String>,
    /// An input of the workflow; may be repeated
    #[arg(long = "input", value_name = "NAME=VALUE", conflicts_with = "prompt", value_parser = input)]
    pub inputs: Vec<(String, String)>,
    /// What to call it [default: the start of the prompt, or the workflow's name]
    #[arg(long)]
    pub name: Option<String>,
    /// The project folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub cwd: String,
    /// The harness to use [default: the first one installed]
    #[arg(long, value_name = "ID")]
    pub harness: Option<String>,
    /// The model [default: the harness's own choice]
    #[arg(long, value_name = "NAME")]
    pub model: Option<String>,
    /// What a run may do without asking; an approval waits for you [default: ask]
    #[arg(long, value_parser = access_parser())]
    pub access: Option<Access>,
    /// Give each run a git worktree and branch of its own
    #[arg(long)]
    pub worktree: bool,
}

fn input(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("write it as NAME=VALUE")
}

impl CronCommand {
    pub fn needs_the_user(&self) -> Option<&'static str> {
        match self {
            Self::List | Self::History(_) => None,
            Self::Run { .. } => Some("run a schedule"),
            _ => Some("change schedules"),
        }
    }
}
