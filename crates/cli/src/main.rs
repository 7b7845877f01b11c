//! `reins`: the kernel in a terminal. It is also the supervisor of every harness that the app starts.

mod account;
mod args;
mod ask;
mod bot;
mod browser;
mod chat;
mod compare;
mod completions;
mod config;
mod cron;
mod delegate;
mod diff;
mod distil;
mod doctor;
mod download;
mod export;
mod fork;
mod gate;
mod gate_reviews;
mod git;
mod handoff;
mod harness;
mod hooks;
mod import;
mod install;
mod instructions;
mod language;
mod mcp;
mod mcp_import;
mod memory;
mod output;
mod page;
mod plugin;
mod project;
mod provider;
mod queue;
mod repos;
mod rules;
mod run;
mod serve;
mod service;
mod session;
mod skill;
mod skin;
mod storage;
mod task;
mod team;
mod tool;
mod traj;
mod undo;
mod usage;
mod workflow;
mod worktree;

use std::process::ExitCode;

use clap::Parser;
use reins_kernel::{HOOK_VARIABLE, Kernel, Options, SESSION_VARIABLE};
use reins_process::Environment;
use reins_protocol::{ErrorCode, ReinsError, Result, SessionId};

use crate::args::{Cli, Command};
use crate::output::Output;

fn main() -> ExitCode {
    reins_process::supervise_if_asked();
    let environment = Environment::current();
    if distil::hook_if_asked(&environment) {
        return ExitCode::SUCCESS;
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return Output::new(args::asks_for_json(), &environment).usage(&error),
    };
    let mut output = Output::new(cli.json, &environment);
    // The command runs on this thread, so output that is read slowly holds up nothing in the kernel.
    let outcome = match tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build() {
        Ok(runtime) => {
            let outcome = runtime.block_on(execute(cli.command, environment, &mut output));
            runtime.shutdown_background();
            outcome
        }
        Err(error) => Err(ReinsError::internal(error)),
    };
    outcome.unwrap_or_else(|error| output.error(&error))
}

async fn execute(command: Command, environment: Environment, output: &mut Output) -> Result<ExitCode> {
    if let Some(what) = command.needs_the_user().filter(|_| environment.get(SESSION_VARIABLE).is_some()) {
        return Err(inside_session(what));
    }
    if command.waits_for_a_session() && environment.get(HOOK_VARIABLE).is_some() {
        let message = "A hook may not continue or verify a session, since that may be waiting for the hook";
        return Err(ReinsError::new(ErrorCode::InsideSession, message).hint("Start a new one, or print `context`."));
    }
    // It needs no home, so it makes none.
    if let Command::Replay { file } = command {
        return export::replay(file, output).await;
    }
    if let Command::Completions { shell } = command {
        return Ok(completions::print(shell, output));
    }
    if let Command::Tool(args) = command {
        return tool::execute(args, &environment, output).await.map(|()| ExitCode::SUCCESS);
    }
    // A service manager gives none of the keys that the user's shell sets.
    let (environment, login_shell) = match &command {
        Command::Service(service::ServiceCommand::Run { env }) => (service::with_variables(environment, env), true),
        _ => (environment, false),
    };
    let home = reins_kernel::default_home(&environment)?;
    reins_kernel::log_to(&home);
    let helper = std::env::current_exe().map_err(|error| ReinsError::io("find the reins executable", &error))?;
    let kernel = Kernel::open(Options { home, helper, environment, login_shell }).await?;
    config::adopt(&kernel, matches!(command, Command::Config(_)), output).await?;

    let done = |()| ExitCode::SUCCESS;
    let outcome = match command {
        Command::Run(args) => run::run(&kernel, args, output).await,
        Command::Chat(args) => chat::chat(&kernel, args, output).await,
        Command::Handoff(args) => handoff::execute(&kernel, *args, output).await,
        Command::Delegate(args) => delegate::execute(&kernel, *args, output).await,
        Command::Team(args) => team::execute(&kernel, *args, output).await,
        Command::Task(args) => task::execute(&kernel, *args, output).await,
        Command::Workflow(command) => workflow::execute(&kernel, *command, output).await,
        Command::Compare(args) => compare::execute(&kernel, args, output).await,
        Command::Harness(command) => harness::execute(&kernel, command, output).await.map(done),
        Command::Account(command) => account::execute(&kernel, command, output).await.map(done),
        Command::Provider(command) => provider::execute(&kernel, command, output).await,
        Command::Doctor { ids } => doctor::doctor(&kernel, ids, output).await,
        Command::Worktree(command) => worktree::execute(&kernel, command, output).await.map(done),
        Command::Project(command) => project::execute(&kernel, command, output).await.map(done),
        Command::Session(command) => session::execute(&kernel, command, output).await,
        Command::Replay { file } => export::replay(file, output).await,
        Command::Tool(args) => tool::execute(args, &Environment::current(), output).await.map(done),
        Command::Completions { shell } => Ok(completions::print(shell, output)),
        Command::Import(args) => import::execute(&kernel, args, output).await,
        Command::Queue(command) => queue::execute(&kernel, command, output).await,
        Command::Undo(args) => undo::undo(&kernel, args, output).await.map(done),
        Command::Redo(args) => undo::redo(&kernel, args, output).await.map(done),
        Command::Recover(args) => undo::recover::execute(&kernel, args, output).await.map(done),
        Command::Diff(args) => diff::execute(&kernel, args, output).await.map(done),
        Command::Git(command) => git::execute(&kernel, command, output).await,
        Command::Gate(args) => gate::gate(&kernel, SessionId(args.id), args.change, output).await.map(done),
        Command::Verify { id } => gate::execute_verify(&kernel, SessionId(id), output).await,
        Command::Ask(args) => ask::execute(&kernel, args, output).await.map(done),
        Command::Traj(args) => traj::execute(&kernel, args, output).await.map(done),
        Command::Usage(args) => usage::execute(&kernel, args, output).await.map(done),
        Command::Skill(command) => skill::execute(&kernel, command, output).await.map(done),
        Command::Plugin(command) => plugin::execute(&kernel, command, output).await.map(done),
        Command::Skin(command) => skin::execute(&kernel, command, output).await,
        Command::Storage(args) => storage::execute(&kernel, args, output).await,
        Command::Browser(command) => browser::execute(&kernel, command, output).await.map(done),
        Command::Mcp(command) => mcp::execute(&kernel, command, output).await.map(done),
        Command::Hooks(command) => hooks::execute(&kernel, *command, output).await,
        Command::Memory(command) => memory::execute(&kernel, *command, output).await,
        Command::Rules(command) => rules::execute(&kernel, *command, output).await,
        Command::Repos(command) => repos::execute(&kernel, *command, output).await,
        Command::Config(command) => config::execute(&kernel, command, output).await,
        Command::Diagnostics { output: file } => config::diagnostics(&kernel, file, output).await.map(done),
        Command::Bot(command) => bot::execute(&kernel, command, output).await.map(done),
        Command::Cron(command) => cron::execute(&kernel, command, output).await,
        Command::Service(command) => service::execute(&kernel, command, output).await.map(done),
        Command::Serve { port } => serve::serve(&kernel, port, output).await.map(done),
    };
    kernel.close().await;
    match outcome {
        Err(error) => Err(storage::offer_backup(&kernel, error).await),
        done => done,
    }
}

fn inside_session(what: &str) -> ReinsError {
    ReinsError::new(ErrorCode::InsideSession, format!("A harness may not {what} from inside its session"))
        .hint("Ask the user to do this themselves.")
}
