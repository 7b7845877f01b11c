//! Commands about harnesses: the catalog joined with what this machine has.

use std::path::Path;

use futures::future::join_all;
use reins_harness::catalog::Harness;
use reins_process::{Environment, Launch};
use reins_protocol::{ErrorCode, HarnessId, HarnessInfo, ReinsError, Result, Settings};
use reins_session::ThreadPlan;

use crate::settings::with_variables;
use crate::{Kernel, own};

const MAX_ID_CHARS: usize = 40;

impl Kernel {
    pub async fn harness_list(&self) -> Result<Vec<HarnessInfo>> {
        let (settings, user) = (self.settings().await, self.user_environment().await);
        Ok(join_all(self.catalog(&settings).into_iter().map(|row| self.describe(row, &settings, user))).await)
    }

    /// One row of [`Self::harness_list`].
    pub async fn harness_info(&self, id: &HarnessId) -> Result<HarnessInfo> {
        Ok(self.describe(self.harness(id).await?, &self.settings().await, self.user_environment().await).await)
    }

    pub async fn harness_add(&self, id: HarnessId, mut command: Vec<String>) -> Result<HarnessInfo> {
        let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c);
        if !(1..=MAX_ID_CHARS).contains(&id.0.len()) || !id.0.chars().all(allowed) {
            return Err(ReinsError::invalid(format!("`{id}` cannot be a harness id"))
                .hint("Use up to 40 lower-case letters, digits, hyphens and underscores."));
        }
        if self.harness(&id).await.is_ok_and(|row| row.vendor.is_some()) {
            return Err(ReinsError::invalid(format!("{id} is built in"))
                .hint(format!("Choose another id, or set `path` under [harness.{id}] in settings.toml.")));
        }
        let Some(program) = command.first_mut().filter(|program| !program.is_empty()) else {
            return Err(
                ReinsError::invalid("The command is empty").hint("Give the program that starts the agent in ACP mode.")
            );
        };
        // It will be started from other folders.
        if program.contains(std::path::is_separator) && !program.starts_with('~') {
            let absolute = std::path::absolute(&*program)
                .map_err(|error| ReinsError::io(format_args!("find {program}"), &error))?;
            *program = absolute.to_string_lossy().into_owned();
        }
        let key = ["harness", id.as_str(), "command"].map(String::from);
        self.change_setting(key.into(), Some(command.into_iter().collect())).await?;
        self.announce_reload().await;
        self.harness_info(&id).await
    }

    pub async fn harness_remove(&self, id: HarnessId) -> Result<()> {
        if self.harness(&id).await?.vendor.is_some() {
            return Err(ReinsError::invalid(format!("{id} is built in, and cannot be removed")));
        }
        self.change_setting(vec!["harness".to_owned(), id.0], None).await?;
        self.announce_reload().await;
        Ok(())
    }

    pub(crate) async fn harness(&self, id: &HarnessId) -> Result<Harness> {
        let mut rows = self.catalog(&self.settings().await);
        let Some(index) = rows.iter().position(|row| row.id == *id) else {
            let known: Vec<_> = rows.iter().map(|row| row.id.as_str()).collect();
            return Err(ReinsError::new(ErrorCode::NotFound, format!("There is no harness `{id}`"))
                .hint(format!("Choose one of {}, or add it with `reins harness add`.", known.join(", "))));
        };
        Ok(rows.swap_remove(index))
    }

    pub(crate) async fn thread_plan(&self, row: Harness, account: Option<&str>, cwd: &Path) -> Result<ThreadPlan> {
        let launch = self.launch(&row, account, cwd).await?;
        Ok(ThreadPlan {
            folder: reins_session::FolderId::of(cwd),
            driver: row.driver,
            launch,
            capabilities: row.capabilities,
            bridge: None,
            instructions: None,
            lowered: None,
            aside: None,
            screen: None,
        })
    }

    pub(crate) async fn launch(&self, row: &Harness, account: Option<&str>, cwd: &Path) -> Result<Launch> {
        let options = &self.shared.options;
        let settings = self.settings().await;
        let mut env = environment_of(&row.id, &settings, &self.environment().await).with("REINS_HOME", &options.home);
        if let Some(name) = account {
            env = self.with_account(env, row, name).await?;
        }
        if row.is_own() {
            return Ok(self.own_launch(&settings, env, cwd));
        }
        let program = row.find(&env).ok_or_else(|| {
            let install = row.vendor.as_ref().map(|vendor| match vendor.install {
                Some(command) => format!("Install it with `{command}`, or say"),
                None => format!("Get it from {}, or say", vendor.homepage),
            });
            ReinsError::new(
                ErrorCode::NotInstalled,
                format!("{} was not found (looked for `{}`)", row.name, row.program),
            )
            .hint(format!(
                "{} where it is under [harness.{}] in settings.toml.",
                install.as_deref().unwrap_or("Say"),
                row.id
            ))
        })?;
        let extra = settings.harness.get(&row.id).into_iter().flat_map(|chosen| &chosen.args);
        let args = row.args.iter().chain(extra).map(Into::into).collect();
        Ok(Launch { program, args, cwd: cwd.to_owned(), env, supervisor: options.helper.clone() })
    }

    async fn describe(&self, row: Harness, settings: &Settings, user: &Environment) -> HarnessInfo {
        if row.is_own() {
            return own::describe(row, settings);
        }
        let path = row.find(&environment_of(&row.id, settings, user));
        let version = match path.as_ref().filter(|_| row.vendor.is_some()) {
            Some(path) => self.remembered_version(path).await,
            None => None,
        };
        let vendor = row.vendor.as_ref();
        HarnessInfo {
            accounts: self.accounts(&row, settings),
            installed: path.is_some(),
            version,
            path: path.map(|path| path.to_string_lossy().into_owned()),
            verified: vendor.is_some(),
            proof: vendor.map(|vendor| vendor.proof.clone()),
            interactive: vendor.is_some_and(|vendor| vendor.interactive.is_some()),
            install: vendor.and_then(|vendor| vendor.install).map(str::to_owned),
            update: vendor.and_then(|vendor| vendor.update).map(str::to_owned),
            login: vendor.map(|vendor| vendor.login.to_owned()),
            homepage: vendor.map(|vendor| vendor.homepage.to_owned()),
            id: row.id,
            name: row.name,
            capabilities: row.capabilities,
        }
    }
}

pub fn environment_of(id: &HarnessId, settings: &Settings, user: &Environment) -> Environment {
    with_variables(user, settings.harness.get(id).map_or(&[], |chosen| &chosen.env))
}
