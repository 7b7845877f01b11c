//! The kernel: the other crates wired together behind one table of commands.
//!
//! The window, the CLI and `reins serve` each embed a [`Kernel`]. Its public methods are the rows of
//! [`command_table!`]. Several kernels may share a home: each session runs in one of them, and the others forward
//! to it (see `routing`).

mod accounts;
mod agent_rules;
mod approving;
mod background;
mod bots;
mod bridge;
mod browser;
mod comparing;
mod demo;
mod diagnostics;
mod dispatch;
mod distil;
mod expiry;
mod exports;
mod feeds;
mod files;
mod forks;
mod gates;
mod git;
mod handoffs;
mod harnesses;
mod home;
mod hooks;
mod import;
mod import_asked;
mod install;
mod instructions;
mod launching;
mod ledger;
mod logging;
mod mcp;
mod memory;
mod native_files;
mod own;
mod packets;
mod peers;
mod plugins;
mod portable;
mod preparing;
mod probes;
mod projects;
mod providers;
mod reading;
mod references;
mod relaying;
mod repos;
mod review;
mod reviews;
mod roles;
mod routing;
mod rules;
mod scratch;
mod session_lock;
mod sessions;
mod settings;
mod skills;
mod skins;
mod snapshots;
mod storage;
mod table;
mod teams;
mod terminals;
mod tidying;
mod trajectory;
mod transfers;
mod turn_hooks;
mod turn_snapshots;
mod undo;
mod usage;
mod values;
pub mod wire;
mod workflows;
mod worktrees;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use reins_automation::hooks::CHAIN_VARIABLE as HOOK_VARIABLE;
pub use reins_automation::service::task_variable;
pub use reins_browser::OWN_PAGE_HEADER;
pub use reins_library::mcp::{MAX_PASTED, pasted_text};
use reins_process::Environment;
use reins_protocol::{Change, Result};
use reins_session::Services;
pub use reins_skins::FirstFrame;
use reins_store::Store;
use tokio::sync::{OnceCell, broadcast, mpsc};

pub use crate::background::{Host, ServicePlan, StartedRun};
pub use crate::distil::answer_hook;
pub use crate::home::{default_home, home_of, prepare as prepare_home};
pub use crate::logging::log_to;
use crate::peers::Peers;
pub use crate::portable::{HELPER_FOLDER, portable_home};
use crate::routing::LiveSessions;
use crate::settings::SettingsFile;
pub use crate::settings::{Proxy, is_chat_address};
pub use crate::usage::MAX_USAGE_DAYS;

/// Set, to the session's id, for every harness and so for all that it runs.
pub const SESSION_VARIABLE: &str = "REINS_SESSION";

const LOGIN_SHELL_TIMEOUT: Duration = Duration::from_secs(8);
const CHANGE_BACKLOG: usize = 1024;

/// What a stream command gives. Drop it to end the stream.
pub type Feed<T> = mpsc::Receiver<T>;

pub struct Options {
    /// Where data and settings live. It is made if need be.
    pub home: PathBuf,
    /// The `reins` executable, which supervises each harness.
    pub helper: PathBuf,
    /// What harnesses are found in and run with.
    pub environment: Environment,
    /// Adds the login shell's environment, which a program that was not started from a terminal lacks.
    pub login_shell: bool,
}

#[derive(Clone)]
pub struct Kernel {
    shared: Arc<Shared>,
    /// Set while serving another kernel, which wants only what runs here. Nothing is then forwarded, so a call
    /// cannot go round in circles.
    local_only: bool,
}

struct Shared {
    options: Options,
    environment: OnceCell<Environment>,
    /// Its `changes` are those made in this process.
    services: Services,
    /// Changes made in other processes.
    foreign_changes: broadcast::Sender<Change>,
    settings: SettingsFile,
    live: LiveSessions,
    upcoming: preparing::UpcomingSession,
    peers: Peers,
    probes: probes::Probes,
    finder: reins_workspace::Finder,
    distilling: distil::Distilling,
    gates: gates::Runs,
    listeners: plugins::Listeners,
    teams: teams::Runners,
    workflows: workflows::Runs,
    snapshots: reins_workspace::snapshots::Snapshots,
    terminals: terminals::Terminals,
    replays: exports::Replays,
    transfers: transfers::Transfers,
    evictions: worktrees::Evictions,
    background: background::Background,
    browsers: reins_browser::Browsers,
}

impl Kernel {
    pub async fn open(mut options: Options) -> Result<Self> {
        reins_process::raise_open_file_limit();
        options.home = home::prepare(&options.home)?;
        let store = Store::open(&options.home).await?;
        let shared = Shared {
            environment: OnceCell::new(),
            services: Services { store, changes: broadcast::Sender::new(CHANGE_BACKLOG), spares: Default::default() },
            foreign_changes: broadcast::Sender::new(CHANGE_BACKLOG),
            settings: SettingsFile::new(&options.home),
            live: LiveSessions::default(),
            upcoming: Default::default(),
            peers: Peers::new(&options.home),
            probes: Default::default(),
            finder: Default::default(),
            distilling: Default::default(),
            gates: Default::default(),
            listeners: Default::default(),
            teams: Default::default(),
            workflows: Default::default(),
            snapshots: reins_workspace::snapshots::Snapshots::new(&options.home),
            terminals: Default::default(),
            replays: Default::default(),
            transfers: Default::default(),
            evictions: Default::default(),
            background: background::Background::new(&options.environment),
            browsers: reins_browser::Browsers::new(&options.home),
            options,
        };
        let kernel = Self { shared: Arc::new(shared), local_only: false };
        let probing = kernel.clone();
        tokio::spawn(async move {
            probing.user_environment().await;
        });
        kernel.settle_abandoned_restores().await;
        kernel.recover_abandoned().await;
        let tidying = kernel.clone();
        tokio::spawn(async move {
            if let Err(error) = tidying.tidy().await {
                tracing::warn!(%error, "the home could not be tidied");
            }
        });
        Ok(kernel)
    }

    /// Ends the sessions that run here, and returns when their harnesses are gone.
    pub async fn close(&self) {
        self.shared.background.stop();
        self.shared.workflows.close_all().await;
        self.shared.teams.close_all().await;
        self.shared.gates.cancel_all().await;
        self.shared.terminals.close_all().await;
        tokio::join!(self.shared.live.close_all(), self.shared.upcoming.close());
        tokio::join!(self.shared.replays.close_all(), self.shared.transfers.end_all(), self.shared.distilling.close());
        self.shared.browsers.close(None).await;
        self.shared.background.hand_over();
        self.shared.listeners.close().await;
        self.tell_of_damage().await;
        self.shared.peers.leave().await;
    }

    fn store(&self) -> &Store {
        &self.shared.services.store
    }

    /// What harnesses and terminals are given: the user's environment, with the proxy of the settings, and without
    /// the secrets of bots.
    async fn environment(&self) -> Environment {
        let (users, settings) = (self.user_environment().await, self.settings().await);
        let mut environment = users.clone();
        for bot in settings.bot.values() {
            environment = bot.secret_env.iter().fold(environment, |rest, name| rest.without(name));
        }
        match Proxy::new(&settings.proxy, users) {
            Some(proxy) => proxy.given_to(environment),
            None => environment,
        }
    }

    async fn user_environment(&self) -> &Environment {
        let Options { environment, login_shell, helper, .. } = &self.shared.options;
        let probe = async || match login_shell {
            true => environment.clone().with_login_shell(helper, LOGIN_SHELL_TIMEOUT).await,
            false => environment.clone(),
        };
        self.shared.environment.get_or_init(probe).await
    }

    /// Tells every window on this home to read its lists again.
    async fn announce_reload(&self) {
        self.heard_from_peer(Change::Reload);
        self.shared.peers.announce_reload().await;
    }

    fn heard_from_peer(&self, change: Change) {
        let _ = self.shared.foreign_changes.send(change);
    }
}

/// Runs file-system work off the async runtime.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(reins_protocol::ReinsError::internal)?
}
