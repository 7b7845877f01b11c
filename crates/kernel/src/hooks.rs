//! The user's hooks: listing, changing and testing them, and giving them to a session.

use std::path::PathBuf;
use std::sync::Arc;

use reins_automation::hooks::{self, CHAIN_VARIABLE, Hooks, Host};
use reins_process::Launch;
use reins_protocol::*;
use reins_session::{LiveSession, Ruling};
use reins_tasks::gates;
use toml_edit::{InlineTable, Value};

use crate::settings::Edit;
use crate::{Kernel, SESSION_VARIABLE, blocking};

impl Kernel {
    pub async fn hook_list(&self, cwd: Option<String>) -> Result<Vec<HookInfo>> {
        let project = match cwd {
            Some(cwd) => Some(PathBuf::from(self.folder(&cwd).await?)),
            None => None,
        };
        let file = self.shared.settings.clone();
        blocking(move || Ok([file.hooks(), project.as_deref().map(hooks::read_project).unwrap_or_default()].concat()))
            .await
    }

    pub async fn hook_change(&self, mut change: HookChange) -> Result<()> {
        if let HookChange::Save { hook: Hook { enabled: true, harnesses, projects, .. }, .. } = &mut change {
            // A guard for a harness or folder that does not exist would never run.
            for id in harnesses {
                *id = self.harness(&HarnessId(id.trim().to_lowercase())).await?.id.0;
            }
            for folder in projects.iter_mut().filter(|folder| !folder.starts_with('~')) {
                *folder = self.folder(folder).await?;
            }
        }
        let file = self.shared.settings.clone();
        blocking(move || file.apply(|_| edits(&file.hooks(), change)).map(drop)).await
    }

    pub async fn hook_test(&self, test: HookTest) -> Result<HookTrial> {
        let HookTest { name, in_project, cwd, input } = test;
        let (name, all) = (name.trim().to_lowercase(), self.hook_list(cwd.clone()).await?);
        let info = all.iter().find(|info| (&info.name, info.in_project) == (&name, in_project));
        let info = info.ok_or_else(|| not_found(&name))?;
        let folder = cwd.as_ref().or(info.hook.as_ref().and_then(|hook| hook.projects.first()));
        let cwd = self.folder(folder.map_or("~", String::as_str)).await?;
        Hooks::new(Vec::new(), self.hook_host("sample").await).test(info, &cwd, input).await
    }

    /// The harnesses and folders that hooks are limited to, and that do not exist. Such a guard never runs.
    pub(crate) async fn hook_warnings(&self) -> Vec<SettingsProblem> {
        let mut missing = Vec::new();
        for HookInfo { name, hook, .. } in self.hook_list(None).await.unwrap_or_default() {
            let Some(Hook { harnesses, projects, .. }) = hook else { continue };
            for id in harnesses {
                if self.harness(&HarnessId(id.clone())).await.is_err() {
                    missing.push(format!("`hooks.{name}.harnesses` names `{id}`, which is no harness"));
                }
            }
            for folder in projects {
                if self.folder(&folder).await.is_err() {
                    missing.push(format!("`hooks.{name}.projects` names {folder}, which is no folder"));
                }
            }
        }
        missing.into_iter().map(|message| SettingsProblem { line: None, message }).collect()
    }

    /// With none, the session has no hooks, and pays for none.
    pub(crate) async fn hooks_of(&self, session: &Session) -> Result<Option<Arc<Hooks>>> {
        let (file, project) = (self.shared.settings.clone(), session.project().to_owned());
        let environment = &self.shared.options.environment;
        let home = environment.home();
        let chain = environment.get(CHAIN_VARIABLE).unwrap_or_default().to_string_lossy().into_owned();
        let found = blocking(move || Ok(Hooks::in_force(file.hooks(), &project, home.as_deref(), &chain))).await?;
        if found.is_empty() {
            return Ok(None);
        }
        Ok(Some(Arc::new(Hooks::new(found, self.hook_host(session.id.as_str()).await))))
    }

    /// Tells the hooks of a run that has its verdict. An error means that a pass does not stand.
    pub(crate) async fn hook_gate(&self, live: &LiveSession, session: &Session, run: &GateRun) -> Result<()> {
        let Some(hooks) = self.hooks_of(session).await? else { return Ok(()) };
        let results = gates::for_the_log(run.clone()).results;
        let Ruling { notices, refusal } = hooks.judge_gate(session, run.verdict, &results).await;
        live.notify(notices).await;
        refusal.map_or(Ok(()), |reason| Err(ReinsError::refused_by_hook(reason)))
    }

    async fn hook_host(&self, session: &str) -> Host {
        let env = self.environment().await.without(BRIDGE_URL_VARIABLE).without(BRIDGE_TOKEN_VARIABLE);
        // So `reins` refuses a hook all that it refuses a harness, such as granting an approval.
        let env = env.with("REINS_HOME", &self.shared.options.home).with(SESSION_VARIABLE, session);
        let supervisor = self.shared.options.helper.clone();
        let place = Launch { program: PathBuf::new(), args: Vec::new(), cwd: PathBuf::new(), env, supervisor };
        let kernel = self.clone();
        let trust: hooks::Trust = Box::new(move |folder| {
            let kernel = kernel.clone();
            Box::pin(async move { kernel.require_trust(&folder).await })
        });
        Host { store: self.store().clone(), place, trust }
    }
}

/// Only the keys that differ, so that the others keep their comments and spelling.
fn edits(known: &[HookInfo], change: HookChange) -> Result<Vec<Edit>> {
    let (HookChange::Save { name, .. } | HookChange::Remove { name }) = &change;
    let name = name.trim().to_lowercase();
    let old = known.iter().find(|info| info.name == name).and_then(|info| info.hook.as_ref());
    let table = vec!["hooks".to_owned(), name.clone()];
    match (change, old) {
        (HookChange::Remove { .. }, None) => Err(not_found(&name)),
        (HookChange::Remove { .. }, Some(_)) => Ok(vec![(table, None)]),
        (HookChange::Save { hook, .. }, None) => {
            let keys = hooks::keys_of(&hook).into_iter().filter_map(|(key, value)| Some((key, value?)));
            Ok(vec![(table, Some(keys.collect::<InlineTable>().into()))])
        }
        (HookChange::Save { replace: false, .. }, Some(_)) => {
            Err(ReinsError::new(ErrorCode::Exists, format!("There is a hook `{name}` already"))
                .hint("Choose another name, or replace it."))
        }
        (HookChange::Save { hook, .. }, Some(old)) => {
            let written = |value: &Option<Value>| value.as_ref().map(Value::to_string);
            // What a key that is left out stands for depends on the event.
            let is_new_event = hook.event != old.event;
            let both = hooks::keys_of(&hook).into_iter().zip(hooks::keys_of(old));
            let changed = both.filter(|(new, old)| is_new_event || written(&new.1) != written(&old.1));
            Ok(changed.map(|((key, value), _)| ([table.as_slice(), &[key.to_owned()]].concat(), value)).collect())
        }
    }
}

fn not_found(name: &str) -> ReinsError {
    ReinsError::new(ErrorCode::NotFound, format!("There is no hook `{name}`"))
        .hint("`reins hooks list` shows them. A project's own are changed in its .reins/project.toml.")
}
