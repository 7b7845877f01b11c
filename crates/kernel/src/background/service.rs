//! Installing the user service, and what it tells the user while no window is open.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use reins_automation::service::{CARRIED, Manager, Service, Step};
use reins_process::Launch;
use reins_protocol::{ErrorCode, ReinsError, Result, ServiceState};
use serde::Serialize;

use super::Host;
use crate::home::{usual_home, write_atomically};
use crate::{Kernel, blocking};

const MANAGER_PATIENCE: Duration = Duration::from_secs(120);
const NOTIFIER_PATIENCE: Duration = Duration::from_secs(5);

/// What installing or uninstalling does.
#[derive(Serialize)]
pub struct ServicePlan {
    pub path: String,
    /// None if the file is removed.
    pub text: Option<String>,
    pub commands: Vec<Vec<String>>,
}

impl Kernel {
    /// It looks at a file and a lock, and asks the system's manager nothing.
    pub fn service_state(&self) -> ServiceState {
        let path = self.service().map(|service| service.path()).unwrap_or_default();
        let running = self.is_present(Host::Service);
        ServiceState { installed: path.is_file(), running, path: path.to_string_lossy().into_owned() }
    }

    /// If the manager refuses, the file is put back as it was.
    pub async fn service_install(&self, dry_run: bool) -> Result<ServicePlan> {
        let service = self.service()?;
        let (path, bytes, steps) = (service.path(), service.bytes()?, service.loading());
        let plan = plan(&path, Some(service.text()?), &steps);
        if dry_run {
            return Ok(plan);
        }
        let earlier = replace(path.clone(), Some(bytes)).await?;
        if let Err(error) = self.tell_manager(steps).await {
            if earlier.is_none() {
                // It may have got as far as enabling it.
                let _ = self.tell_manager(service.unloading()).await;
            }
            replace(path, earlier).await?;
            return Err(error.hint("You can run `reins service run` under a supervisor of your own instead."));
        }
        Ok(plan)
    }

    pub async fn service_uninstall(&self, dry_run: bool) -> Result<ServicePlan> {
        let service = self.service()?;
        let (path, steps) = (service.path(), service.unloading());
        if !path.is_file() {
            return Err(ReinsError::new(ErrorCode::NotFound, "The service is not installed")
                .hint(format!("There is no {}.", path.display())));
        }
        let plan = plan(&path, None, &steps);
        if !dry_run {
            let kept = format!("Nothing was removed. If the service is gone already, delete {}.", path.display());
            self.tell_manager(steps).await.map_err(|error| error.hint(kept))?;
            replace(path, None).await?;
        }
        Ok(plan)
    }

    /// Through the system's own command, if it has one. The title is redacted.
    pub async fn service_notify(&self, title: &str, body: &str) {
        let Some(command) = Manager::HERE.notification(&reins_redact::redact(title), body) else { return };
        if let Err(error) = self.run_system_command(command, NOTIFIER_PATIENCE).await {
            tracing::info!(%error, "no notification was shown");
        }
    }

    async fn tell_manager(&self, steps: Vec<Step>) -> Result<()> {
        for Step { command, may_fail } in steps {
            let line = command.join(" ");
            match self.run_system_command(command, MANAGER_PATIENCE).await {
                Err(error) if !may_fail => {
                    return Err(ReinsError::new(ErrorCode::Unsupported, format!("`{line}` did not work: {error}")));
                }
                _ => {}
            }
        }
        Ok(())
    }

    async fn run_system_command(&self, command: Vec<String>, patience: Duration) -> io::Result<()> {
        let (options, mut words) = (&self.shared.options, command.into_iter());
        let launch = Launch {
            program: words.next().unwrap_or_default().into(),
            args: words.map(Into::into).collect(),
            cwd: options.home.clone(),
            env: options.environment.clone(),
            supervisor: options.helper.clone(),
        };
        launch.output(patience).await.map(drop)
    }

    fn service(&self) -> Result<Service> {
        let crate::Options { home, helper, environment, .. } = &self.shared.options;
        let user_folder = |path: &str| {
            let missing = || ReinsError::invalid("There is no home folder to put a service in").hint("Set HOME.");
            environment.home().map(|folder| folder.join(path)).ok_or_else(missing)
        };
        let config = environment.get("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let folder = match Manager::HERE {
            Manager::Systemd => config.map_or_else(|| user_folder(".config"), Ok)?.join("systemd/user"),
            Manager::Launchd => user_folder("Library/LaunchAgents")?,
            Manager::TaskScheduler => home.join("service"),
        };
        let name = match usual_home().and_then(|usual| dunce::canonicalize(usual).ok()).as_ref() == Some(home) {
            true => "reins".to_owned(),
            false => format!("reins-{}", &blake3::hash(home.as_os_str().as_encoded_bytes()).to_hex()[..8]),
        };
        let mut variables = vec![("REINS_HOME".to_owned(), unicode(home.as_os_str())?)];
        for (name, value) in CARRIED.into_iter().filter_map(|name| Some((name, environment.get(name)?))) {
            variables.push((name.to_owned(), unicode(value)?));
        }
        let (program, user) = (unicode(helper.as_os_str())?, self.service_user());
        Ok(Service { manager: Manager::HERE, name, folder, program, variables, user })
    }

    #[cfg(unix)]
    fn service_user(&self) -> String {
        let owner = |home: fs::Metadata| std::os::unix::fs::MetadataExt::uid(&home).to_string();
        fs::metadata(&self.shared.options.home).map(owner).unwrap_or_default()
    }

    #[cfg(not(unix))]
    fn service_user(&self) -> String {
        let parts = ["USERDOMAIN", "USERNAME"].into_iter().filter_map(|name| self.shared.options.environment.get(name));
        parts.map(OsStr::to_string_lossy).collect::<Vec<_>>().join("\\")
    }
}

fn unicode(value: &OsStr) -> Result<String> {
    value.to_str().map(str::to_owned).ok_or_else(|| {
        ReinsError::invalid(format!("{} is not valid Unicode, so no service can be given it", value.display()))
            .hint("Rename the folder, or take it out of PATH.")
    })
}

fn plan(path: &Path, text: Option<String>, steps: &[Step]) -> ServicePlan {
    let commands = steps.iter().map(|step| step.command.clone()).collect();
    ServicePlan { path: path.to_string_lossy().into_owned(), text, commands }
}

/// Writes or removes the file, and gives what it held.
async fn replace(path: PathBuf, bytes: Option<Vec<u8>>) -> Result<Option<Vec<u8>>> {
    blocking(move || {
        let earlier = fs::read(&path).ok();
        let done = match bytes {
            Some(bytes) => {
                fs::create_dir_all(path.parent().unwrap_or(&path)).and_then(|()| write_atomically(&path, &bytes))
            }
            None => fs::remove_file(&path),
        };
        done.map(|()| earlier).map_err(|error| ReinsError::io(format_args!("change {}", path.display()), &error))
    })
    .await
}
