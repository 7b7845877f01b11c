//! The session's end of a running driver.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use reins_harness::bridge::{Bridge, MOST_SERVER_WAIT};
use reins_harness::{Command, Driver, Link, Report, ThreadError, ThreadSpec};
use reins_process::{Launch, StderrTail};
use reins_protocol::{
    BRIDGE_TOKEN_VARIABLE, BRIDGE_URL_VARIABLE, BridgeRoute, Capabilities, Failure, FailureClass, Session,
    SessionConfig,
};
use reins_redact::redact;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep_until};

use crate::bridge::Plan;
use crate::briefing::joined;
use crate::folder::FolderId;
use crate::instructions::{Recalled, Telling, takes_preface};
use crate::screen::Screen;

/// The slowest harnesses need about 10 s on a first run with no network.
const OPEN_TIMEOUT: Duration = Duration::from_secs(60);
const REPORT_BACKLOG: usize = 16;

/// How to start a session's harness, once it has been found and its project is trusted.
#[derive(Clone)]
pub struct ThreadPlan {
    pub driver: Arc<dyn Driver>,
    pub launch: Launch,
    /// What was at the path that it is to run in, when this was planned.
    pub folder: Option<FolderId>,
    pub capabilities: Capabilities,
    pub bridge: Option<Plan>,
    /// The rules and memory that a new thread would be given now. None for a harness that gets no prompt.
    pub instructions: Option<String>,
    /// What the session must be configured with first, since it has more access than it may.
    pub lowered: Option<SessionConfig>,
    /// What a feature has to tell the thread with this turn's prompt.
    pub aside: Option<String>,
    /// What looks at this turn's prompt, approvals and ends.
    pub screen: Option<Arc<dyn Screen>>,
}

/// Asked before each turn, since trust can lapse and a harness can move between two of them.
pub type Planner = Box<dyn Fn(Session) -> BoxFuture<'static, reins_protocol::Result<ThreadPlan>> + Send + Sync>;

/// The conversation that a harness is started with.
#[derive(Clone, Debug, PartialEq)]
pub struct Resume {
    pub thread: String,
    /// With one, it is a fork that ends there.
    pub fork_at: Option<String>,
    /// The instructions that it was given, if Reins gave it any.
    pub recalled: Option<Recalled>,
}

pub struct Thread {
    plan: ThreadPlan,
    commands: mpsc::UnboundedSender<Command>,
    reports: mpsc::Receiver<Vec<Report>>,
    kill: oneshot::Sender<()>,
    task: JoinHandle<Result<(), ThreadError>>,
    stderr: StderrTail,
    /// Set until the harness has said that it is ready.
    open_by: Option<Instant>,
    /// Reports that come before those in the channel.
    early: Vec<Report>,
    bridge: Option<Bridge>,
    /// As the handshake has left it.
    route: BridgeRoute,
    /// This process has been told how to run `reins tool`.
    knows_command: bool,
    pub telling: Option<Telling>,
}

/// A harness on its way out. Its successor waits for it, since a thread may have only one writer.
pub type Closing = JoinHandle<()>;

impl Thread {
    pub fn open(plan: &ThreadPlan, config: SessionConfig, resume: Option<Resume>, after: Option<Closing>) -> Self {
        let (commands, driver_commands) = mpsc::unbounded_channel();
        let (driver_reports, reports) = mpsc::channel(REPORT_BACKLOG);
        let (kill, killed) = oneshot::channel();
        let stderr = StderrTail::default();
        let telling = Telling::new(plan, &config.harness, resume.as_ref());
        let (resume, fork_at) = resume.map_or((None, None), |resume| (Some(resume.thread), resume.fork_at));
        let (mut launch, capabilities) = (plan.launch.clone(), plan.capabilities.clone());
        // A Reins that a harness started must not pass that harness's token on.
        launch.env = launch.env.without(BRIDGE_URL_VARIABLE).without(BRIDGE_TOKEN_VARIABLE);
        let (bridge, route) = (plan.bridge.as_ref().map(Plan::open), capabilities.bridge);
        if let (Some(bridge), BridgeRoute::Shell) = (&bridge, route) {
            bridge.expose(&mut launch);
        }
        let instructions = telling.as_ref().and_then(Telling::for_system_prompt);
        let spec = ThreadSpec { launch, config, capabilities, resume, fork_at, bridge: bridge.clone(), instructions };
        let link = Link { commands: driver_commands, reports: driver_reports, kill: killed, stderr: stderr.clone() };
        let run: BoxFuture<'static, _> = match bridge.clone().zip(plan.bridge.as_ref().and_then(Plan::starter)) {
            Some((bridge, start)) => Box::pin(bridge.run_with_servers(start(), plan.driver.clone(), spec, link)),
            None => plan.driver.run(spec, link),
        };
        let task = tokio::spawn(async move {
            if let Some(closing) = after {
                let _ = closing.await;
            }
            run.await
        });
        let open_by = Some(Instant::now() + plan.patience());
        Self {
            plan: plan.clone(),
            commands,
            reports,
            kill,
            task,
            stderr,
            open_by,
            early: Vec::new(),
            bridge,
            route,
            knows_command: false,
            telling,
        }
    }

    /// Whether it would now be started otherwise, as after a change of the proxy, the harness's path, its tools or
    /// the user's MCP servers.
    pub fn is_outdated(&self, plan: &ThreadPlan) -> bool {
        !self.plan.starts_like(plan)
    }

    /// Whether another folder has taken the place of the one that it works in.
    pub fn is_astray(&self, plan: &ThreadPlan) -> bool {
        self.plan.folder != plan.folder
    }

    /// The thread as if it had just been opened, with these reports still to be read.
    pub fn rewound(self, early: Vec<Report>) -> Self {
        Self { early, open_by: Some(Instant::now() + self.plan.patience()), ..self }
    }

    /// Has these read again, before any others.
    pub fn put_back(&mut self, reports: Vec<Report>) {
        self.early = reports;
    }

    /// For one that is not open yet: the time for which nobody listened does not count against it.
    pub fn renew_patience(&mut self) {
        self.open_by = Some(Instant::now() + self.plan.patience());
    }

    pub fn is_open(&self) -> bool {
        self.open_by.is_none()
    }

    pub fn mark_open(&mut self) {
        self.open_by = None;
    }

    pub fn command(&mut self, mut command: Command) {
        if let Command::Prompt(input) = &mut command {
            if let (Some(bridge), BridgeRoute::Shell) = (&self.bridge, self.route)
                && takes_preface(input)
                && !std::mem::replace(&mut self.knows_command, true)
            {
                input.packet = joined(Some(bridge.shell_note()), input.packet.take());
            }
            self.telling.iter_mut().for_each(|telling| telling.go_with(input));
        }
        let for_driver = match &self.bridge {
            Some(bridge) => bridge.heed(command),
            None => Some(command),
        };
        // A driver that has ended says so through `next`.
        let _ = for_driver.map(|command| self.commands.send(command));
    }

    /// The next reports, or why there will be no more; the thread must then be ended. Safe to cancel.
    pub async fn next(&mut self) -> Result<Vec<Report>, ThreadError> {
        if !self.early.is_empty() {
            return Ok(std::mem::take(&mut self.early));
        }
        let unknown =
            |message: String, stderr| ThreadError::Failed(Failure { class: FailureClass::Unknown, message, stderr });
        let reports = tokio::select! {
            reports = self.reports.recv() => reports,
            () = until(self.open_by) => {
                let message = format!("The harness was not ready after {} seconds", self.plan.patience().as_secs());
                return Err(unknown(message, self.stderr()));
            }
        };
        match reports {
            Some(mut reports) => {
                for report in &mut reports {
                    if let Report::Options(options) = report {
                        self.route = options.capabilities.bridge;
                    }
                    self.bridge.iter().for_each(|bridge| bridge.tidy(report));
                    self.telling.iter_mut().for_each(|telling| telling.hear(report));
                }
                Ok(reports)
            }
            None => Err(match (&mut self.task).await {
                Ok(Err(error)) => error,
                Ok(Ok(())) => unknown("The harness ended unexpectedly".to_owned(), self.stderr()),
                Err(panic) => unknown(format!("The driver failed: {panic}"), None),
            }),
        }
    }

    /// The end of what the harness has written to stderr since [`Self::clear_stderr`], redacted.
    pub fn stderr(&self) -> Option<String> {
        Some(redact(self.stderr.text().trim()).into_owned()).filter(|text| !text.is_empty())
    }

    pub fn clear_stderr(&self) {
        self.stderr.clear();
    }

    /// Lets the harness save its state and exit.
    pub fn close(self) -> Closing {
        let Self { kill, task, .. } = self;
        tokio::spawn(async move {
            join(task).await;
            drop(kill);
        })
    }

    pub fn kill(self) -> Closing {
        let _ = self.kill.send(());
        tokio::spawn(join(self.task))
    }
}

impl ThreadPlan {
    /// The instructions do not count, since a thread keeps those that it began with.
    pub(crate) fn starts_like(&self, other: &Self) -> bool {
        let (one, two) = (&self.launch, &other.launch);
        (&one.program, &one.args, self.folder) == (&two.program, &two.args, other.folder)
            && one.env.vars().eq(two.env.vars())
            && self.bridge.as_ref().zip(other.bridge.as_ref()).is_none_or(|(one, two)| one.matches(two))
    }

    /// How long the harness may take to open its thread.
    fn patience(&self) -> Duration {
        OPEN_TIMEOUT + self.bridge.as_ref().and_then(Plan::starter).map_or(Duration::ZERO, |_| MOST_SERVER_WAIT)
    }
}

async fn join<T>(task: JoinHandle<T>) {
    // `next` may have taken its result already, and a second wait would panic.
    if !task.is_finished() {
        let _ = task.await;
    }
}

/// Waits for a deadline, or forever if there is none.
pub async fn until(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => sleep_until(deadline).await,
        None => std::future::pending().await,
    }
}
