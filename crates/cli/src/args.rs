//! The command line. Names, flags and JSON fields are a promise to scripts: add, but do not change.

#[cfg(test)]
mod tests;

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use reins_protocol::Access;

use crate::account::AccountCommand;
use crate::config::ConfigCommand;
use crate::harness::HarnessCommand;
use crate::mcp::McpCommand;
use crate::project::ProjectCommand;
use crate::queue::QueueCommand;
use crate::session::SessionCommand;
use crate::usage::UsageArgs;

/// One workbench for every coding agent.
#[derive(Parser)]
#[command(name = "reins", version)]
pub struct Cli {
    /// Print results and errors as JSON
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

// Deferred, so that only the arguments of the command that is run are built: all of them take megabytes.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Run one turn with a harness
    Run(RunArgs),
    /// Talk with a harness in this terminal
    Chat(ChatArgs),
    /// Hand a session to another harness, and run its first turn
    Handoff(Box<crate::handoff::HandoffArgs>),
    /// Give one task to a harness as a child session, with checks or a review by another
    Delegate(Box<crate::delegate::DelegateArgs>),
    /// Show, make and steer teams of harnesses
    Team(Box<crate::team::args::TeamArgs>),
    /// Keep long tasks across sessions, and complete them through their criteria
    Task(Box<crate::task::args::TaskArgs>),
    /// Run a file of steps: prompts, commands, gates, reviews and pauses
    #[command(subcommand)]
    Workflow(Box<crate::workflow::WorkflowCommand>),
    /// Send one prompt to several harnesses, each in its own worktree, and set the results side by side
    Compare(crate::compare::CompareArgs),
    /// List harnesses, sign in to one, or add your own
    #[command(subcommand)]
    Harness(HarnessCommand),
    /// Keep several logins for one harness
    #[command(subcommand)]
    Account(AccountCommand),
    /// Set up the services whose models the built-in harness uses
    #[command(subcommand)]
    Provider(crate::provider::ProviderCommand),
    /// Start each installed harness, and say how to fix what is wrong; exits with 1 if anything is
    Doctor {
        /// The harnesses to check [default: all]
        #[arg(value_name = "ID")]
        ids: Vec<String>,
    },
    /// Read, search and tidy sessions
    #[command(subcommand)]
    Session(SessionCommand),
    /// Bring in the conversations that harnesses have had outside Reins
    Import(crate::import::ImportArgs),
    /// Check an exported zip and sum it up; runs nothing, and exits with 1 if anything is wrong with it
    Replay {
        #[arg(value_name = "FILE.zip")]
        file: PathBuf,
    },
    /// See and change the prompts that wait for a session's turn to end
    #[command(subcommand)]
    Queue(QueueCommand),
    /// Take back a session's latest turns: their changes to files, and their place in the conversation
    Undo(crate::undo::UndoArgs),
    /// Take back a session's latest undo
    Redo(crate::undo::RedoArgs),
    /// List the files that undos, redos and reverts have replaced, or copy them out
    Recover(crate::undo::recover::RecoverArgs),
    /// Show what a session or a turn changed, or the uncommitted work, or the branch
    Diff(crate::diff::DiffArgs),
    #[command(flatten)]
    Git(crate::git::GitCommand),
    /// Show or set the checks that a session's work must pass
    Gate(crate::gate::GateArgs),
    /// Run a session's checks; exits with 0 only if every one passed
    Verify { id: String },
    /// Print a session as a redacted question, to paste into a chat site
    Ask(crate::ask::AskArgs),
    /// Draw a session's trajectory, and say where its time and tokens went
    Traj(crate::traj::TrajArgs),
    /// Show the tokens, cost and credits that were used, and the rate limits
    Usage(UsageArgs),
    /// List, remove and restore the worktrees that sessions work in
    #[command(subcommand)]
    Worktree(crate::worktree::WorktreeCommand),
    /// Trust a project
    #[command(subcommand)]
    Project(ProjectCommand),
    /// List, install and disable the skills of every harness
    #[command(subcommand)]
    Skill(crate::skill::SkillCommand),
    /// Add, approve and run WebAssembly plugins
    #[command(subcommand)]
    Plugin(crate::plugin::PluginCommand),
    /// Wear, make, install and publish skins
    #[command(subcommand)]
    Skin(crate::skin::SkinCommand),
    /// Show what takes the space; compact, check, back up and restore
    Storage(crate::storage::StorageArgs),
    /// Give every harness the tools of MCP servers
    #[command(subcommand)]
    Mcp(McpCommand),
    /// See and change what every harness remembers
    #[command(subcommand)]
    Memory(Box<crate::memory::MemoryCommand>),
    /// Read, search and install the rules that every harness is given
    #[command(subcommand)]
    Rules(Box<crate::rules::RulesCommand>),
    /// Map your repositories, and how they are related
    #[command(subcommand)]
    Repos(Box<crate::repos::ReposCommand>),
    /// Switch the browser tools on or off, and see or close the open browsers
    #[command(subcommand)]
    Browser(crate::browser::BrowserCommand),
    /// Work with sessions from Feishu, Lark or QQ
    #[command(subcommand)]
    Bot(crate::bot::BotCommand),
    /// Run prompts and workflows at set times
    #[command(subcommand)]
    Cron(crate::cron::CronCommand),
    /// Keep schedules, chat bots and memory upkeep going without the window
    #[command(subcommand)]
    Service(crate::service::ServiceCommand),
    /// Run your own commands at a session's events, to add context or to refuse
    #[command(subcommand)]
    Hooks(Box<crate::hooks::HooksCommand>),
    /// Call a tool of the bridge; for a harness's shell
    Tool(crate::tool::ToolArgs),
    /// Check the settings file
    #[command(subcommand)]
    Config(ConfigCommand),
    /// Print a redacted bundle of versions, harnesses, settings and logs
    Diagnostics {
        /// Save it to this file instead
        #[arg(short, long, value_name = "FILE")]
        output: Option<String>,
    },
    /// Print the script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Serve the workbench to a browser on this machine
    Serve {
        /// The port on 127.0.0.1 [default: any free one]
        #[arg(long)]
        port: Option<u16>,
    },
}

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub flags: SessionFlags,
    /// Attach the session to one of the project's long tasks; with no prompt, it goes on from the next step
    #[arg(long, value_name = "ID", value_parser = crate::task::args::task_id)]
    pub task: Option<reins_protocol::TaskId>,
    /// What to do; - reads it from stdin
    #[arg(required_unless_present = "task", default_value = crate::task::GO_ON, hide_default_value = true)]
    pub prompt: String,
}

#[derive(Args)]
pub struct ChatArgs {
    #[command(flatten)]
    pub flags: SessionFlags,
    /// Watch a scripted demo use the real tools in a sample project; it needs no key
    #[arg(long, conflicts_with_all = ["harness", "account", "cwd", "session", "model", "effort", "plan", "images", "references", "with", "access", "worktree"])]
    pub demo: bool,
}

#[derive(Args)]
pub struct SessionFlags {
    /// The harness to use [default: the first one installed]
    #[arg(long, value_name = "ID")]
    pub harness: Option<String>,
    /// One of the harness's accounts; `default` is its own login. A session keeps it until it is changed
    #[arg(long, value_name = "NAME")]
    pub account: Option<String>,
    /// The project folder [default: the current one]
    #[arg(long, value_name = "DIR")]
    pub cwd: Option<String>,
    /// Continue a session, with its folder, harness and access
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    /// Start the session in a git worktree and branch of its own
    #[arg(long, conflicts_with = "session")]
    pub worktree: bool,
    /// The model [default: the harness's own choice]
    #[arg(long, value_name = "NAME")]
    pub model: Option<String>,
    /// The reasoning effort, such as low or high
    #[arg(long, value_name = "LEVEL")]
    pub effort: Option<String>,
    /// Plan only, and change nothing; --plan=false switches it off again
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    pub plan: Option<bool>,
    /// Attach an image; may be repeated
    #[arg(long = "image", value_name = "FILE")]
    pub images: Vec<PathBuf>,
    /// Give the harness another session's latest page, and let it read the rest; may be repeated
    #[arg(long = "reference", value_name = "ID")]
    pub references: Vec<String>,
    /// The harnesses that it may delegate to, have review, or take into a team
    #[arg(long, value_name = "ID,ID", value_delimiter = ',')]
    pub with: Vec<String>,
    /// What the harness may do without asking [default: ask]
    #[arg(long, value_parser = access_parser())]
    pub access: Option<Access>,
    /// How to answer approvals [default: ask the terminal; with none, no]
    #[arg(long)]
    pub approve: Option<Approve>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Approve {
    /// Allow each one
    Yes,
    /// Refuse each one
    No,
    /// Leave approvals and questions to the app
    Wait,
}

impl Command {
    /// It waits for a session that exists, which may be waiting for the hook that runs it.
    pub fn waits_for_a_session(&self) -> bool {
        matches!(self, Self::Verify { .. }) || matches!(self, Self::Run(args) if args.flags.session.is_some())
    }

    /// What this command would change that a model must not change for itself.
    pub fn needs_the_user(&self) -> Option<&'static str> {
        match self {
            Self::Run(RunArgs { task: Some(_), .. }) => Some("attach a session to a task"),
            Self::Task(args) => args.needs_the_user(),
            Self::Run(RunArgs { flags, .. }) => flags.needs_the_user(),
            Self::Handoff(args) => args.needs_the_user(),
            Self::Delegate(_) => Some("delegate with this command"),
            Self::Team(args) => args.needs_the_user(),
            Self::Workflow(command) => command.needs_the_user(),
            Self::Chat(_) => Some("open a chat, which grants approvals,"),
            Self::Project(ProjectCommand::Trust { dry_run: false, .. }) => Some("trust a project"),
            Self::Harness(HarnessCommand::Add { .. } | HarnessCommand::Remove { .. }) => Some("change harnesses"),
            Self::Harness(HarnessCommand::Login { .. }) => Some("sign in"),
            Self::Account(AccountCommand::Add { .. } | AccountCommand::Remove { .. }) => Some("change accounts"),
            Self::Queue(QueueCommand::Add { .. } | QueueCommand::Resume { .. } | QueueCommand::Send { .. }) => {
                Some("send queued prompts")
            }
            Self::Session(SessionCommand::Delete { now: true, .. }) => Some("erase sessions"),
            // That stops its turn, and cancels the tasks of its team.
            Self::Session(SessionCommand::Delete { .. }) => Some("delete sessions"),
            Self::Queue(QueueCommand::Remove { .. }) => Some("remove queued prompts"),
            Self::Session(SessionCommand::Fork(args)) => args.needs_the_user(),
            Self::Compare(args) => args.needs_the_user(),
            Self::Undo(args) if !args.flags.dry_run => Some("undo turns"),
            Self::Redo(args) if !args.dry_run => Some("redo turns"),
            Self::Git(command) => command.needs_the_user(),
            Self::Gate(args) => args.needs_the_user(),
            Self::Provider(command) => command.needs_the_user(),
            Self::Browser(command) => command.needs_the_user(),
            Self::Mcp(command) => command.needs_the_user(),
            Self::Hooks(command) => command.needs_the_user(),
            Self::Memory(command) => command.needs_the_user(),
            Self::Rules(command) => command.needs_the_user(),
            Self::Repos(command) => command.needs_the_user(),
            Self::Worktree(command) => command.needs_the_user(),
            Self::Skill(command) => command.needs_the_user(),
            Self::Plugin(command) => command.needs_the_user(),
            Self::Storage(args) => args.needs_the_user(),
            Self::Bot(command) => command.needs_the_user(),
            Self::Cron(command) => command.needs_the_user(),
            Self::Service(command) => command.needs_the_user(),
            Self::Serve { .. } => Some("open the workbench, which grants approvals,"),
            _ => None,
        }
    }
}

impl SessionFlags {
    fn needs_the_user(&self) -> Option<&'static str> {
        match self {
            Self { references, .. } if !references.is_empty() => Some("refer to other sessions"),
            Self { with, .. } if !with.is_empty() => Some("name harnesses to delegate to"),
            Self { approve: Some(Approve::Yes), .. } => Some("grant approvals"),
            Self { session: Some(_), access, plan, .. } if access.is_some() || plan.is_some() => Some("change access"),
            Self { access: Some(Access::Edits | Access::Full), .. } => Some("raise access"),
            _ => None,
        }
    }
}

pub fn access_parser() -> impl TypedValueParser<Value = Access> {
    let level = |name: String| Access::ALL.into_iter().find(|level| level.name() == name).unwrap_or_default();
    PossibleValuesParser::new(Access::ALL.map(Access::name)).map(level)
}

/// For a command line that does not parse.
pub fn asks_for_json() -> bool {
    std::env::args_os().take_while(|arg| arg != "--").any(|arg| arg == "--json")
}
