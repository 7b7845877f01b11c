//! What a thread is made of, and the driver that takes it from the settings.

use std::path::Path;
use std::sync::Arc;

use futures::future::BoxFuture;
use reins_harness::bridge::Bridge;
use reins_harness::{Driver, Link, ThreadError, ThreadSpec};
use reins_process::Launch;
use reins_protocol::{Failure, OfferedSkill, PermissionSettings, Settings};
use tokio::sync::Mutex;

use super::{Opening, serve};
use crate::host::Host;
use crate::model::Model;
use crate::providers::Providers;
use crate::tools::{self, Tool};
use crate::{demo, mcp};

type Tools = Vec<Arc<dyn Tool>>;

pub trait Parts: Send + Sync {
    fn project(&self) -> &Path;

    /// The user's rules and memory, for the system prompt.
    fn instructions(&self) -> Option<&str> {
        None
    }

    /// The model for a turn. With no `name`, the `main` role's.
    fn choose(&self, name: Option<String>) -> BoxFuture<'_, Result<Chosen, Failure>>;

    /// Has the next choice made anew: a key in the keyring can change while the settings stay the same.
    fn forget_choice(&self) -> BoxFuture<'_, ()>;

    /// The `small` role's, if it has one.
    fn small_model(&self) -> BoxFuture<'_, Option<Arc<dyn Model>>>;

    /// With warnings about those that could not be had.
    fn tools(&self) -> BoxFuture<'_, (Tools, Vec<String>)>;

    /// As they are now.
    fn skills(&self) -> BoxFuture<'_, Vec<OfferedSkill>> {
        Box::pin(async { Vec::new() })
    }

    /// Those in force now.
    fn rules(&self) -> BoxFuture<'_, PermissionSettings>;
}

#[derive(Clone)]
pub struct Chosen {
    pub model: Arc<dyn Model>,
    pub retries: u32,
}

/// The built-in harness's driver.
pub struct Builtin {
    host: Arc<dyn Host>,
}

impl Builtin {
    pub fn new(host: Arc<dyn Host>) -> Self {
        Self { host }
    }
}

impl Driver for Builtin {
    fn run(&self, spec: ThreadSpec, link: Link) -> BoxFuture<'static, Result<(), ThreadError>> {
        let host = self.host.clone();
        Box::pin(async move {
            let ThreadSpec { launch, config, capabilities, resume, fork_at, bridge, instructions } = spec;
            let parts = FromSettings { host: host.clone(), launch, bridge, instructions, choice: Mutex::default() };
            let providers = parts.providers(&host.settings().await);
            let mut options = providers.options(capabilities).await;
            if is_demo(config.model.as_deref()) {
                options.models.push(demo::option());
            }
            serve(Opening { parts: Arc::new(parts), folder: host.threads(), config, resume, fork_at, options }, link)
                .await
        })
    }
}

struct FromSettings {
    host: Arc<dyn Host>,
    launch: Launch,
    bridge: Option<Bridge>,
    instructions: Option<String>,
    /// Kept between turns, for its connection and to spare the keyring.
    choice: Mutex<Option<Choice>>,
}

struct Choice {
    name: Option<String>,
    settings: Settings,
    model: Arc<dyn Model>,
}

fn is_demo(model: Option<&str>) -> bool {
    model == Some(demo::MODEL)
}

impl FromSettings {
    fn providers(&self, settings: &Settings) -> Providers {
        Providers::new(self.host.home(), settings, self.host.environment())
    }

    async fn chosen_name(&self) -> Option<String> {
        self.choice.lock().await.as_ref()?.name.clone()
    }
}

impl Parts for FromSettings {
    fn project(&self) -> &Path {
        &self.launch.cwd
    }

    fn instructions(&self) -> Option<&str> {
        self.instructions.as_deref()
    }

    fn choose(&self, name: Option<String>) -> BoxFuture<'_, Result<Chosen, Failure>> {
        Box::pin(async move {
            let settings = self.host.settings().await;
            let retries = settings.agent.retries;
            let mut choice = self.choice.lock().await;
            let model = match &*choice {
                Some(choice) if choice.name == name && choice.settings == settings => choice.model.clone(),
                _ if is_demo(name.as_deref()) => demo::model(self.host.home(), &self.launch),
                _ => self.providers(&settings).main(name.as_deref()).await?,
            };
            *choice = Some(Choice { name, settings, model: model.clone() });
            Ok(Chosen { model, retries })
        })
    }

    fn forget_choice(&self) -> BoxFuture<'_, ()> {
        Box::pin(async move { *self.choice.lock().await = None })
    }

    fn small_model(&self) -> BoxFuture<'_, Option<Arc<dyn Model>>> {
        Box::pin(async move {
            let (name, settings) = (self.chosen_name().await, self.host.settings().await);
            if is_demo(name.as_deref()) || settings.agent.small.is_none() {
                return None;
            }
            let small = self.providers(&settings).small(name.as_deref()).await;
            small.inspect_err(|failure| tracing::warn!(error = %failure.message, "the small model cannot be used")).ok()
        })
    }

    fn tools(&self) -> BoxFuture<'_, (Tools, Vec<String>)> {
        Box::pin(async move {
            let mut all = tools::toolbox(&self.launch);
            all.extend(tools::subagent::tool(self.host.as_ref()));
            if is_demo(self.chosen_name().await.as_deref()) {
                return (all, Vec::new());
            }
            all.extend(self.bridge.iter().flat_map(tools::bridged::tools));
            let launch = Launch { env: self.host.environment().clone(), ..self.launch.clone() };
            let servers = self.host.mcp_servers(&launch.cwd).await;
            let (served, warnings) = mcp::tools(&servers, &launch).await;
            all.extend(served);
            (all, warnings)
        })
    }

    fn skills(&self) -> BoxFuture<'_, Vec<OfferedSkill>> {
        self.host.skills(&self.launch.cwd)
    }

    fn rules(&self) -> BoxFuture<'_, PermissionSettings> {
        Box::pin(async move { self.host.settings().await.permissions })
    }
}
