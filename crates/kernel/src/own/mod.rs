//! Joins Reins's own harness to the catalog, and gives it what it needs of the kernel.

mod children;
mod threads;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use futures::future::BoxFuture;
use reins_agent::providers::{self, Providers, is_set_up};
use reins_agent::{Builtin, Children, Host};
use reins_harness::catalog::{self, Harness};
use reins_harness::{Driver, Link, ThreadError, ThreadSpec};
use reins_process::{Environment, Launch};
use reins_protocol::*;

use self::children::ChildSessions;
use crate::harnesses::environment_of;
use crate::{Kernel, SESSION_VARIABLE, Shared};

/// The kernel keeps harnesses that were started ahead, so one that held the kernel would keep it for ever.
#[derive(Clone)]
struct WeakKernel(Weak<Shared>);

impl WeakKernel {
    fn get(&self) -> Result<Kernel> {
        let shared = self.0.upgrade().ok_or_else(|| ReinsError::new(ErrorCode::Disconnected, "Reins is closing"))?;
        Ok(Kernel { shared, local_only: false })
    }
}

struct OwnDriver(WeakKernel);

impl Driver for OwnDriver {
    fn run(&self, spec: ThreadSpec, link: Link) -> BoxFuture<'static, Result<(), ThreadError>> {
        let kernel = self.0.clone();
        Box::pin(async move {
            let host = SessionHost::new(kernel, &spec).await;
            let host = host.map_err(|error| Failure::new(FailureClass::Unknown, error.to_string()));
            Builtin::new(Arc::new(host.map_err(ThreadError::Failed)?)).run(spec, link).await
        })
    }
}

struct SessionHost {
    kernel: WeakKernel,
    harness: HarnessId,
    home: PathBuf,
    threads: PathBuf,
    environment: Environment,
    children: Option<Arc<dyn Children>>,
}

impl SessionHost {
    async fn new(weak: WeakKernel, spec: &ThreadSpec) -> Result<Self> {
        let kernel = weak.get()?;
        let environment = kernel.own_environment(&spec.config.harness).await;
        // Like any harness, it learns its session from its environment. A probe has none, and a folder that is its own.
        let session = spec.launch.env.get(SESSION_VARIABLE).map(|id| SessionId(id.to_string_lossy().into_owned()));
        let threads = session.as_ref().map_or_else(|| spec.launch.cwd.clone(), |id| kernel.threads_of(id));
        let mut children: Option<Arc<dyn Children>> = None;
        if let Some(parent) = session
            && !kernel.is_child(&parent).await?
        {
            children = Some(Arc::new(ChildSessions { kernel: weak.clone(), parent }));
        }
        Ok(Self {
            kernel: weak,
            harness: spec.config.harness.clone(),
            home: kernel.shared.options.home.clone(),
            threads,
            environment,
            children,
        })
    }
}

impl Host for SessionHost {
    fn settings(&self) -> BoxFuture<'_, Settings> {
        Box::pin(async {
            let Ok(file) = self.kernel.get().map(|kernel| kernel.shared.settings.clone()) else {
                return Settings::default();
            };
            crate::blocking(move || Ok(file.for_the_agent())).await.unwrap_or_default()
        })
    }

    fn mcp_servers(&self, cwd: &Path) -> BoxFuture<'_, BTreeMap<String, McpServer>> {
        let cwd = cwd.to_string_lossy().into_owned();
        Box::pin(async move {
            match self.kernel.get() {
                Ok(kernel) => kernel.mcp_switched_on(&self.harness, &cwd).await,
                Err(_) => BTreeMap::new(),
            }
        })
    }

    fn home(&self) -> &Path {
        &self.home
    }

    fn threads(&self) -> &Path {
        &self.threads
    }

    fn environment(&self) -> &Environment {
        &self.environment
    }

    fn skills<'a>(&'a self, project: &'a Path) -> BoxFuture<'a, Vec<OfferedSkill>> {
        Box::pin(async move {
            match self.kernel.get() {
                Ok(kernel) => kernel.skills_offered(project).await,
                Err(_) => Vec::new(),
            }
        })
    }

    fn children(&self) -> Option<Arc<dyn Children>> {
        self.children.clone()
    }
}

impl Kernel {
    pub(crate) fn catalog(&self, settings: &Settings) -> Vec<Harness> {
        catalog::with_own(settings, Arc::new(OwnDriver(WeakKernel(Arc::downgrade(&self.shared)))))
    }

    /// How its commands are started. It has no program itself.
    pub(crate) fn own_launch(&self, settings: &Settings, env: Environment, cwd: &Path) -> Launch {
        let keys = providers::key_variables(settings);
        let env = keys.iter().fold(env, |env, name| env.without(name)).without(SESSION_VARIABLE);
        let supervisor = self.shared.options.helper.clone();
        Launch { program: supervisor.clone(), args: Vec::new(), cwd: cwd.to_owned(), env, supervisor }
    }

    /// Refuses Reins's own harness if it has no model to ask. The demo's needs no provider.
    pub(crate) async fn require_provider(&self, row: &Harness, model: Option<&str>) -> Result<()> {
        if !row.is_own() || model == Some(reins_agent::demo::MODEL) || is_set_up(&self.settings().await) {
            return Ok(());
        }
        Err(ReinsError::new(ErrorCode::NotInstalled, "The built-in harness has no provider to get a model from")
            .hint("Add one with `reins provider add`, or in Settings → Providers."))
    }

    /// Whether its main model has a key. No request is made.
    pub(crate) async fn check_own(&self, row: &Harness) -> Result<HarnessCheck> {
        self.require_provider(row, None).await?;
        let environment = self.own_environment(&row.id).await;
        let providers = Providers::new(&self.shared.options.home, &self.settings().await, &environment);
        let failure = providers.main(None).await.err();
        let login = match &failure {
            None => LoginState::NotNeeded,
            Some(failure) if failure.class == FailureClass::Login => LoginState::SignedOut,
            Some(_) => LoginState::Unknown,
        };
        Ok(HarnessCheck {
            login,
            failure,
            models: providers.options(row.capabilities.clone()).await.models.len() as u32,
        })
    }

    async fn own_environment(&self, id: &HarnessId) -> Environment {
        environment_of(id, &self.settings().await, &self.environment().await)
    }
}

pub fn describe(Harness { id, name, capabilities, .. }: Harness, settings: &Settings) -> HarnessInfo {
    let installed = is_set_up(settings);
    HarnessInfo {
        id,
        name,
        installed,
        version: installed.then(|| env!("CARGO_PKG_VERSION").to_owned()),
        path: None,
        capabilities,
        verified: true,
        proof: Some(Proof::BuiltIn),
        interactive: false,
        install: None,
        update: None,
        login: None,
        homepage: None,
        accounts: None,
    }
}
