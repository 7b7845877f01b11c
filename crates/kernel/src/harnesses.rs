//! Commands about harnesses: the catalog joined with what this machine has.

use std::path::{Path, PathBuf};
use std::time::Duration;

use futures::future::join_all;
use reins_harness::catalog::{self, Harness};
use reins_process::Launch;
use reins_protocol::{ErrorCode, HarnessId, HarnessInfo, HarnessOptions, ReinsError, Result};
use reins_session::{ThreadPlan, probe_options, remembered_options};

use crate::Kernel;

const VERSION_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_ID_CHARS: usize = 40;

impl Kernel {
    pub async fn harness_list(&self) -> Result<Vec<HarnessInfo>> {
        let rows = catalog::all(&self.settings().await);
        Ok(join_all(rows.into_iter().map(|row| self.describe(row))).await)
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
        Ok(self.describe(self.harness(&id).await?).await)
    }

    pub async fn harness_remove(&self, id: HarnessId) -> Result<()> {
        if self.harness(&id).await?.vendor.is_some() {
            return Err(ReinsError::invalid(format!("{id} is built in, and cannot be removed")));
        }
        self.change_setting(vec!["harness".to_owned(), id.0], None).await?;
        self.announce_reload().await;
        Ok(())
    }

    pub async fn harness_options(&self, id: HarnessId, cwd: Option<String>) -> Result<HarnessOptions> {
        if let Some(options) = remembered_options(self.store(), &id, cwd.as_deref()).await? {
            return Ok(options);
        }
        // Not in the project, which the user may not have trusted yet, nor under /tmp, where anyone can leave
        // settings that a harness reads from parent folders.
        let empty = tempfile::tempdir_in(self.shared.options.home.join("run"))
            .map_err(|error| ReinsError::io("make a temporary folder", &error))?;
        let plan = self.thread_plan(self.harness(&id).await?, empty.path()).await?;
        probe_options(&self.shared.services, &id, &plan).await
    }

    pub(crate) async fn harness(&self, id: &HarnessId) -> Result<Harness> {
        let mut rows = catalog::all(&self.settings().await);
        let Some(index) = rows.iter().position(|row| row.id == *id) else {
            let known: Vec<_> = rows.iter().map(|row| row.id.as_str()).collect();
            return Err(ReinsError::new(ErrorCode::NotFound, format!("There is no harness `{id}`"))
                .hint(format!("Choose one of {}, or add it with `reins harness add`.", known.join(", "))));
        };
        Ok(rows.swap_remove(index))
    }

    pub(crate) async fn thread_plan(&self, row: Harness, cwd: &Path) -> Result<ThreadPlan> {
        let launch = self.launch(&row, cwd).await?;
        Ok(ThreadPlan { driver: row.driver, launch, capabilities: row.capabilities })
    }

    pub(crate) async fn launch(&self, row: &Harness, cwd: &Path) -> Result<Launch> {
        let options = &self.shared.options;
        let env = self.environment().await.with("REINS_HOME", &options.home);
        let program = env.find(&row.program).ok_or_else(|| {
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
        let args = row.args.iter().map(Into::into).collect();
        Ok(Launch { program, args, cwd: cwd.to_owned(), env, supervisor: options.helper.clone() })
    }

    async fn describe(&self, row: Harness) -> HarnessInfo {
        let launch = self.launch(&row, &self.shared.options.home.join("run")).await.ok();
        let path = launch.as_ref().map(|launch| launch.program.to_string_lossy().into_owned());
        // What `--version` does to a program that we do not know is anyone's guess.
        let version = match launch.filter(|_| row.vendor.is_some()) {
            Some(launch) => self.version(launch).await,
            None => None,
        };
        HarnessInfo {
            id: row.id,
            name: row.name,
            installed: path.is_some(),
            version,
            path,
            capabilities: row.capabilities,
            verified: row.vendor.is_some(),
            install: row.vendor.as_ref().and_then(|vendor| vendor.install).map(str::to_owned),
            login: row.vendor.as_ref().map(|vendor| vendor.login.to_owned()),
            homepage: row.vendor.map(|vendor| vendor.homepage.to_owned()),
        }
    }

    /// Asking costs up to a second, so the answer is kept until the executable changes.
    async fn version(&self, launch: Launch) -> Option<String> {
        let key = format!("version/{}", launch.program.display());
        let stamp = stamp_of(&launch.program).await?;
        if let Ok(Some((known, version))) = self.store().note::<(String, String)>(key.clone()).await
            && known == stamp
        {
            return Some(version);
        }
        let output = Launch { args: vec!["--version".into()], ..launch }.output(VERSION_TIMEOUT).await.ok()?;
        let words = output.split_whitespace().map(|word| word.trim_start_matches('v'));
        let version = words.into_iter().find(|word| word.starts_with(|c: char| c.is_ascii_digit()))?.to_owned();
        let _ = self.store().set_note(key, Some((stamp, version.clone()))).await;
        Some(version)
    }
}

async fn stamp_of(program: &Path) -> Option<String> {
    let real: PathBuf = tokio::fs::canonicalize(program).await.ok()?;
    let file = tokio::fs::metadata(&real).await.ok()?;
    Some(format!("{} {} {:?} {:?}", real.display(), file.len(), file.modified().ok(), file.created().ok()))
}
