use std::sync::{Arc, Mutex};

use futures::future::BoxFuture;
use reins_harness::{Command, Driver, Input, Link, Report, ThreadError, ThreadSpec};
use reins_process::{Environment, Launch};
use reins_protocol::*;
use reins_store::Store;
use tempfile::TempDir;
use tokio::sync::{broadcast, mpsc, oneshot};

use crate::{LiveSession, Planner, Services, ThreadPlan, TurnHooks, Updates};

/// One process of the harness.
pub struct Puppet {
    pub spec: ThreadSpec,
    commands: mpsc::UnboundedReceiver<Command>,
    reports: mpsc::Sender<Vec<Report>>,
    exit: oneshot::Sender<ThreadError>,
}

impl Puppet {
    pub async fn report(&self, reports: impl IntoIterator<Item = Report>) {
        self.reports.send(reports.into_iter().collect()).await.unwrap();
    }

    /// None once the session has closed or killed it.
    pub async fn command(&mut self) -> Option<Command> {
        self.commands.recv().await
    }

    pub fn has_heard_nothing(&self) -> bool {
        self.commands.is_empty()
    }

    pub async fn open(&mut self) -> Input {
        self.report([Report::Opened { thread: "t1".into() }]).await;
        match self.command().await {
            Some(Command::Prompt(input)) => input,
            other => panic!("expected a prompt, got {other:?}"),
        }
    }

    pub fn fail(self, error: ThreadError) {
        self.exit.send(error).unwrap();
    }
}

struct PuppetDriver(mpsc::UnboundedSender<Puppet>);

impl Driver for PuppetDriver {
    fn run(&self, spec: ThreadSpec, link: Link) -> BoxFuture<'static, Result<(), ThreadError>> {
        let (exit, exited) = oneshot::channel();
        let reports = link.reports.clone();
        let _ = self.0.send(Puppet { spec, commands: link.commands, reports: link.reports, exit });
        Box::pin(async move {
            tokio::select! {
                Ok(error) = exited => Err(error),
                () = reports.closed() => Ok(()),
            }
        })
    }
}

fn planner(plan: Arc<Mutex<ThreadPlan>>) -> Planner {
    Box::new(move |_| Box::pin(std::future::ready(Ok(plan.lock().unwrap().clone()))))
}

pub struct Rig {
    pub home: TempDir,
    pub live: LiveSession,
    pub services: Services,
    pub id: SessionId,
    pub plan: Arc<Mutex<ThreadPlan>>,
    puppets: mpsc::UnboundedReceiver<Puppet>,
    updates: broadcast::Receiver<Updates>,
    /// All that a subscriber has had.
    pub heard: Vec<Update>,
    searched: usize,
}

impl Rig {
    pub async fn new() -> Self {
        Self::with_hooks(Vec::new()).await
    }

    /// They last until a restart.
    pub async fn with_hooks(hooks: TurnHooks) -> Self {
        let home = tempfile::tempdir().unwrap();
        let store = Store::open(home.path()).await.unwrap();
        let id = store.create_session("s".into(), "/p".into(), SessionConfig::new("h".into())).await.unwrap().id;
        let services = Services { store, changes: broadcast::Sender::new(16), spares: Default::default() };
        let (started, puppets) = mpsc::unbounded_channel();
        let env = Environment::from_vars([("A", "b")]);
        let launch = Launch { program: "h".into(), args: vec![], cwd: "/p".into(), env, supervisor: "s".into() };
        let plan = ThreadPlan {
            folder: None,
            lowered: None,
            aside: None,
            screen: None,
            driver: Arc::new(PuppetDriver(started)),
            launch,
            capabilities: Capabilities::default(),
            bridge: None,
            instructions: None,
        };
        let plan = Arc::new(Mutex::new(plan));
        let live = LiveSession::start(services.clone(), &id, planner(plan.clone()), hooks, ()).await.unwrap();
        let updates = live.attach().await.unwrap().updates;
        Self { home, live, services, id, plan, puppets, updates, heard: Vec::new(), searched: 0 }
    }

    /// A session in its first turn.
    pub async fn running() -> (Self, Puppet) {
        let mut rig = Self::new().await;
        rig.send("first").await.unwrap();
        let mut puppet = rig.next_process().await;
        puppet.open().await;
        (rig, puppet)
    }

    /// Closes the actor and starts another, as the next launch of Reins would.
    pub async fn restart(&mut self) {
        self.live.close().await;
        self.live = LiveSession::start(self.services.clone(), &self.id, planner(self.plan.clone()), Vec::new(), ())
            .await
            .unwrap();
        self.updates = self.live.attach().await.unwrap().updates;
    }

    pub async fn send(&self, text: &str) -> Result<TurnNumber> {
        self.live.send(text.into()).await
    }

    pub async fn next_process(&mut self) -> Puppet {
        self.puppets.recv().await.unwrap()
    }

    /// The next event that `pick` takes.
    pub async fn hear<T>(&mut self, pick: impl Fn(&Event) -> Option<T>) -> T {
        loop {
            while let Some(update) = self.heard.get(self.searched) {
                self.searched += 1;
                if let Some(picked) = pick(&update.event) {
                    return picked;
                }
            }
            self.heard.extend(self.updates.recv().await.unwrap().iter().cloned());
        }
    }

    pub async fn turn_end(&mut self) -> (TurnStatus, Option<Failure>) {
        self.hear(|event| match event {
            Event::TurnEnded { status, failure, .. } => Some((*status, failure.clone())),
            _ => None,
        })
        .await
    }

    pub async fn request(&mut self) -> Request {
        self.hear(|event| if let Event::RequestOpened { request } = event { Some((**request).clone()) } else { None })
            .await
    }

    pub async fn page(&self) -> SessionPage {
        self.services.store.page(&self.id, None, 100).await.unwrap()
    }

    /// What is saved, a line for each item and then for each turn.
    pub async fn timeline(&self) -> String {
        let page = self.page().await;
        let items = page.items.iter().map(|ItemView { item, text }| {
            let kind = match &item.kind {
                ItemKind::Prompt { .. } => "Prompt".to_owned(),
                ItemKind::Tool { call } => format!("Tool {}", call.target),
                ItemKind::Notice { notice } => format!("{notice:?}"),
                other => format!("{other:?}"),
            };
            format!("{} {kind} {:?} {text:?}\n", item.turn, item.status)
        });
        items.chain(page.turns.iter().map(|turn| format!("turn {} {:?}\n", turn.number, turn.status))).collect()
    }
}

pub fn message(key: &str, status: ItemStatus) -> Report {
    Report::Item { key: key.into(), parent: None, kind: ItemKind::Message, status }
}

pub fn tool(key: &str, status: ItemStatus) -> Report {
    let call = ToolCall { target: key.into(), ..ToolCall::default() };
    Report::Item { key: key.into(), parent: None, kind: ItemKind::Tool { call }, status }
}

pub fn append(key: &str, text: &str) -> Report {
    Report::Append { key: key.into(), text: text.into() }
}

pub fn approval(key: &str, item: Option<&str>, scope: &str) -> Report {
    let kind =
        RequestKind::Approval { call: ToolCall::default(), reason: None, scope: Some(scope.into()), rules: Vec::new() };
    Report::Request { key: key.into(), item: item.map(Into::into), kind }
}

pub const COMPLETED: Report = Report::TurnEnded(reins_harness::TurnEnd::Completed);
