//! One call of a plugin, from its input to its reply. Dropping the future stops the module.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use reins_process::Environment;
use reins_protocol::*;
use reins_store::Store;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::spawn_blocking;
use tokio::time::sleep;

use crate::folders::{Folders, Places};
use crate::host::Host;
use crate::manifest::Manifest;
use crate::registry::Registry;
use crate::sandbox;

/// For a module that computes, or waits. Each host call and each reply is checked by itself.
const WITHDRAWAL_POLL: Duration = Duration::from_millis(200);

/// Modules that may run at once in a process. Listeners have their own, so that they cannot keep a tool waiting.
static FOR_CALLS: Semaphore = Semaphore::const_new(3);
static FOR_LISTENERS: Semaphore = Semaphore::const_new(1);

/// What a module is called for.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Occasion {
    Tool { name: String, arguments: Value },
    Command { name: String, arguments: String },
    Event { name: PluginEvent, turn: TurnNumber, status: TurnStatus },
}

#[derive(Serialize)]
struct Input<'a> {
    #[serde(flatten)]
    occasion: &'a Occasion,
    session: Option<&'a SessionId>,
    harness: Option<&'a HarnessId>,
    time: Timestamp,
}

#[derive(Default, Deserialize)]
struct Reply {
    text: Option<String>,
    error: Option<String>,
}

/// Where a plugin is called from.
#[derive(Clone)]
pub struct Setting {
    pub reins_home: PathBuf,
    pub store: Store,
    /// With the user's proxy.
    pub environment: Environment,
    pub session: Option<Session>,
    /// A real path, for a call with no session.
    pub project: Option<PathBuf>,
}

impl Setting {
    /// Gives the reply's text. `plugin` is as it was when the call was judged; if it has changed since, nothing runs.
    pub async fn run(&self, plugin: &Manifest, occasion: Occasion) -> Result<String> {
        let registry = Registry::new(&self.reins_home);
        let is_event = matches!(occasion, Occasion::Event { .. });
        let outcome = tokio::select! {
            outcome = self.execute(&registry, plugin, &occasion) => outcome,
            withdrawn = registry.withdrawn(plugin) => Err(withdrawn),
        };
        registry.confirm(plugin).await?;
        let outcome = outcome.and_then(|reply| text_of(plugin, reply));
        if let (true, Err(error)) = (is_event, &outcome) {
            let (name, why) = (plugin.name.clone(), reins_redact::redact(&error.message).into_owned());
            let _ = spawn_blocking(move || registry.note_failure(&name, &why)).await;
        }
        outcome
    }

    async fn execute(&self, registry: &Registry, plugin: &Manifest, occasion: &Occasion) -> Result<Option<Vec<u8>>> {
        let stopped = |why: String| stopped(plugin, &why);
        let session = self.session.as_ref();
        let (id, harness) = (session.map(|session| &session.id), session.map(|session| &session.config.harness));
        let input = Input { occasion, session: id, harness, time: now() };
        let input = serde_json::to_vec(&input).map_err(ReinsError::internal)?;
        if input.len() > sandbox::MAX_MESSAGE {
            return Err(ReinsError::invalid("The arguments are over 2 MB").hint("Put them in a file, and name it."));
        }
        let slots = if matches!(occasion, Occasion::Event { .. }) { &FOR_LISTENERS } else { &FOR_CALLS };
        let slot = slots.acquire().await.map_err(ReinsError::internal)?;

        let (mut host, (sender, mut questions)) = (self.host(plugin, occasion), mpsc::channel(1));
        let (files, name, limits) = (registry.clone(), plugin.name.clone(), plugin.limits);
        let module = spawn_blocking(move || {
            let _slot = slot;
            sandbox::execute(&files.module(&name).map_err(|error| error.message)?, limits, input, sender)
        });
        let serve = async {
            while let Some((question, asker)) = questions.recv().await {
                registry.confirm(plugin).await?;
                let _ = asker.send(host.answer(&question).await.map_err(stopped)?);
            }
            module.await.map_err(|_| "the interpreter failed".to_owned()).flatten().map_err(stopped)
        };
        let outcome = tokio::time::timeout(Duration::from_secs(limits.seconds), serve).await;
        outcome.unwrap_or_else(|_| Err(stopped(format!("it took more than {} s", limits.seconds))))
    }

    fn host(&self, plugin: &Manifest, occasion: &Occasion) -> Host {
        let (session, mut permissions) = (self.session.as_ref(), plugin.permissions.clone());
        if let Occasion::Tool { name, .. } = occasion
            && plugin.tools.iter().any(|tool| tool.name == *name && tool.read_only)
        {
            permissions.read.append(&mut permissions.write);
            permissions.hosts.clear();
        }
        // A tool's call has been judged, and a command is the user's own doing.
        let heard = session.filter(|_| matches!(occasion, Occasion::Event { .. })).cloned();
        let places = Places {
            reins_home: self.reins_home.clone(),
            user_home: self.environment.home(),
            project: session.map(|session| PathBuf::from(&session.cwd)).or_else(|| self.project.clone()),
        };
        Host {
            folders: Arc::new(Folders { places, permissions, heard }),
            environment: self.environment.clone(),
            store: self.store.clone(),
            session: session.map(|session| session.id.clone()),
            spent: Default::default(),
        }
    }
}

impl Registry {
    /// Waits until the plugin is disabled, removed or changed, by any process, and says which.
    pub async fn withdrawn(&self, plugin: &Manifest) -> ReinsError {
        loop {
            sleep(WITHDRAWAL_POLL).await;
            if let Err(error) = self.confirm(plugin).await {
                return error;
            }
        }
    }

    async fn confirm(&self, plugin: &Manifest) -> Result<()> {
        let (registry, name) = (self.clone(), plugin.name.clone());
        let now = spawn_blocking(move || registry.active(&name)).await.map_err(ReinsError::internal)??;
        if now == *plugin { Ok(()) } else { Err(stopped(plugin, "it was updated during the call")) }
    }
}

impl Occasion {
    /// A call that the user typed: a command with its words, or a tool with its JSON.
    pub fn typed(plugin: &Manifest, name: &str, arguments: &str) -> Result<Self> {
        let (name, arguments) = (name.trim().to_lowercase(), arguments.trim());
        if plugin.commands.iter().any(|command| command.name == name) {
            return Ok(Self::Command { name, arguments: arguments.to_owned() });
        }
        if plugin.tools.iter().any(|tool| tool.name == name) {
            let arguments =
                serde_json::from_str(if arguments.is_empty() { "{}" } else { arguments }).map_err(|error| {
                    ReinsError::invalid(format!("A tool's arguments must be a JSON object: {error}"))
                        .hint(r#"Write them like '{"key": "value"}'."#)
                })?;
            return Ok(Self::Tool { name, arguments: Value::Object(arguments) });
        }
        let commands = plugin.commands.iter().map(|command| command.name.as_str());
        let known: Vec<_> = commands.chain(plugin.tools.iter().map(|tool| tool.name.as_str())).collect();
        Err(ReinsError::new(ErrorCode::NotFound, format!("{} has no command or tool `{name:.60}`", plugin.name))
            .hint(if known.is_empty() { "It has none.".to_owned() } else { format!("It has: {}.", known.join(", ")) }))
    }
}

fn text_of(plugin: &Manifest, reply: Option<Vec<u8>>) -> Result<String> {
    let reply = reply.map_or(Ok(Reply::default()), |bytes| serde_json::from_slice(&bytes));
    let failed =
        |why: &str| ReinsError::new(ErrorCode::Plugin, format!("The plugin {} failed: {why:.2000}", plugin.name));
    match reply {
        Ok(Reply { error: Some(error), .. }) => Err(failed(&error)),
        Ok(Reply { text, .. }) => Ok(text.unwrap_or_default()),
        Err(error) => Err(failed(&format!(r#"its reply is neither {{"text": …}} nor {{"error": …}} ({error})"#))),
    }
}

fn stopped(plugin: &Manifest, why: &str) -> ReinsError {
    ReinsError::new(ErrorCode::Plugin, format!("The plugin {} was stopped: {why}", plugin.name))
        .hint("If this goes on, update or disable it.")
}
