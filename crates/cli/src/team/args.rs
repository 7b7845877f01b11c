//! The command line of `reins team`, whose actions `/team` shares.

use clap::{Args, Subcommand};
use reins_protocol::{Access, TaskId};

use crate::args::{Approve, access_parser};

const MEMBER: &str = "[NAME=]ROLE[:HARNESS[:MODEL]]";

#[derive(Args)]
pub struct TeamArgs {
    /// How to answer approvals while the work runs here [default: ask the terminal; with none, no]
    #[arg(long, global = true)]
    pub approve: Option<Approve>,
    #[command(subcommand)]
    pub command: Option<TeamCommand>,
}

#[derive(Subcommand)]
pub enum TeamCommand {
    /// List the sessions that have a team or delegates
    List,
    /// List the roles that members are made from
    Roles,
    /// Show a team's members, tasks, messages, budget and troubles
    Show {
        /// The lead's session, or a member's
        id: String,
        /// Show it as it was after this many steps
        #[arg(long, value_name = "N")]
        step: Option<u32>,
    },
    /// Show a team, and then what happens in it, until it is at rest
    Watch { id: String },
    /// Make a team from roles
    New(NewTeam),
    #[command(flatten)]
    Steer(Steer),
}

#[derive(Args)]
pub struct NewTeam {
    /// A member; may be repeated
    #[arg(long = "member", value_name = MEMBER, required = true)]
    pub members: Vec<String>,
    /// The session that leads it [default: a new one]
    #[arg(long, value_name = "ID", conflicts_with_all = ["harness", "cwd", "access"])]
    pub session: Option<String>,
    /// The new lead's harness [default: the first one installed]
    #[arg(long, value_name = "ID")]
    pub harness: Option<String>,
    /// The project folder [default: the current one]
    #[arg(long, value_name = "DIR")]
    pub cwd: Option<String>,
    /// What the lead and its members may do without asking [default: ask]
    #[arg(long, value_parser = access_parser())]
    pub access: Option<Access>,
}

// The commands that change a team. A member is given by its name or number, and a task by its number.
#[derive(Subcommand)]
pub enum Steer {
    /// Add a member
    Add {
        id: String,
        #[arg(value_name = MEMBER)]
        member: String,
        /// What it may do without asking [default: as the lead, unless its role is read-only]
        #[arg(long, value_parser = access_parser())]
        access: Option<Access>,
        /// What it is told besides its role's instructions
        #[arg(long, value_name = "TEXT")]
        instructions: Option<String>,
    },
    /// Remove a member; its unfinished tasks lose their owner
    Remove { id: String, member: String },
    /// Hand a member's session and tasks to another harness
    Replace {
        id: String,
        member: String,
        #[arg(long, value_name = "HARNESS")]
        to: String,
        #[arg(long, value_name = "NAME")]
        model: Option<String>,
    },
    /// Add a task
    Task {
        id: String,
        /// What to do; - reads it from stdin
        prompt: String,
        /// [default: the start of the prompt]
        #[arg(long)]
        title: Option<String>,
        /// [default: any member who is free]
        #[arg(long, value_name = "MEMBER")]
        owner: Option<String>,
        /// The tasks that must be done first
        #[arg(long, value_name = "TASK,TASK", value_delimiter = ',')]
        needs: Vec<TaskId>,
        #[command(flatten)]
        flags: TaskFlags,
    },
    /// Give a task to a member, or with no member, to whoever is free
    Assign { id: String, task: TaskId, member: Option<String> },
    /// Try a failed task again, or all of a failed member's
    Retry {
        id: String,
        #[arg(value_name = "TASK|MEMBER")]
        what: String,
    },
    /// Cancel a task, and those that need it
    Cancel { id: String, task: TaskId },
    /// Write to a member, or to `lead`
    Message {
        id: String,
        member: String,
        /// - reads it from stdin
        text: String,
    },
    /// Change the budget
    #[command(group = clap::ArgGroup::new("limit").required(true).multiple(true))]
    Budget {
        id: String,
        #[arg(long, value_name = "N", group = "limit")]
        turns: Option<u32>,
        #[arg(long, value_name = "N", group = "limit")]
        minutes: Option<u32>,
        #[arg(long, value_name = "USD", group = "limit")]
        cost: Option<f64>,
    },
    /// Let nothing new start
    Pause { id: String },
    /// Let a paused team go on
    Resume { id: String },
}

// What a task must pass, and how long it gets.
#[derive(Args)]
pub struct TaskFlags {
    /// A command that must exit with 0; may be repeated
    #[arg(long = "check", value_name = "COMMAND")]
    pub checks: Vec<String>,
    /// Another harness, whose review it must pass
    #[arg(long, value_name = "HARNESS")]
    pub reviewer: Option<String>,
    /// How many times failed checks and findings go back
    #[arg(long, value_name = "N", default_value_t = reins_tasks::graph::DEFAULT_ROUNDS)]
    pub rounds: u32,
    /// How long one turn on it may take
    #[arg(long, value_name = "SECONDS", default_value_t = reins_tasks::graph::DEFAULT_TIMEOUT)]
    pub timeout: u32,
}

impl TeamArgs {
    pub fn needs_the_user(&self) -> Option<&'static str> {
        matches!(self.command, Some(TeamCommand::New(_) | TeamCommand::Steer(_))).then_some("steer a team")
    }
}

impl Steer {
    pub fn id(&self) -> &str {
        let (Self::Add { id, .. }
        | Self::Remove { id, .. }
        | Self::Replace { id, .. }
        | Self::Task { id, .. }
        | Self::Assign { id, .. }
        | Self::Retry { id, .. }
        | Self::Cancel { id, .. }
        | Self::Message { id, .. }
        | Self::Budget { id, .. }
        | Self::Pause { id }
        | Self::Resume { id }) = self;
        id
    }
}
