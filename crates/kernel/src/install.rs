//! Installing the rules and the memory hooks into harnesses' own files.

use std::path::{Path, PathBuf};

use reins_library::install::{Installer, Payload, Site, reads_rules};
use reins_protocol::{
    HarnessId, InstallAction, InstallOutcome, InstallPlace, InstallRequest, InstallTarget, Result, SessionId,
};

use crate::harnesses::environment_of;
use crate::{Kernel, blocking};

impl Kernel {
    pub async fn install_status(&self, target: InstallTarget, cwd: Option<String>) -> Result<Vec<InstallPlace>> {
        let installer = self.installer(self.payload(target).await, cwd).await?;
        blocking(move || installer.status()).await
    }

    pub async fn install_change(&self, request: InstallRequest) -> Result<InstallOutcome> {
        for id in &request.harnesses {
            self.harness(id).await?;
        }
        let payload = match (request.target, request.action) {
            (InstallTarget::Rules, InstallAction::Install) => {
                Payload::Rules(self.installed_rules(!request.dry_run).await?)
            }
            (target, _) => self.payload(target).await,
        };
        let installer = self.installer(payload, request.cwd.clone()).await?;
        blocking(move || installer.change(&request)).await
    }

    /// Whether the harness finds exactly `text` in its own rule file. For a session that is yet to be, it must with
    /// every account.
    pub(crate) async fn reads_installed_rules(
        &self,
        session: &SessionId,
        cwd: &str,
        harness: &HarnessId,
        text: &str,
    ) -> bool {
        let Ok(row) = self.harness(harness).await else { return false };
        let mut logins = self.native_files(&row).await;
        if logins.len() > 1
            && let Ok(session) = self.store().session(session).await
            && session.config.harness == *harness
        {
            logins.retain(|(account, _)| *account == session.config.account);
        }
        if logins.is_empty() {
            return false;
        }
        let (cwd, text) = (cwd.to_owned(), text.to_owned());
        let check = move || Ok(logins.iter().all(|(_, files)| reads_rules(files, Path::new(&cwd), &text)));
        blocking(check).await.unwrap_or(false)
    }

    /// Rules that cannot be read must not keep the user from taking the installed ones out.
    async fn payload(&self, target: InstallTarget) -> Payload {
        match target {
            InstallTarget::Rules => Payload::Rules(self.installed_rules(false).await.unwrap_or_default()),
            InstallTarget::Hooks => Payload::Hooks { helper: self.shared.options.helper.clone() },
        }
    }

    async fn installer(&self, payload: Payload, cwd: Option<String>) -> Result<Installer> {
        let project = match cwd {
            Some(cwd) => Some(PathBuf::from(self.folder(&cwd).await?)),
            None => None,
        };
        let (settings, user, mut sites) = (self.settings().await, self.user_environment().await, Vec::new());
        for row in self.catalog(&settings).into_iter().filter(|row| !row.is_own()) {
            let installed = row.find(&environment_of(&row.id, &settings, user)).is_some();
            let site =
                |(account, files)| Site { harness: row.id.clone(), name: row.name.clone(), account, files, installed };
            sites.extend(self.native_files(&row).await.into_iter().map(site));
        }
        Ok(Installer::new(self.shared.options.home.clone(), sites, project, payload))
    }
}
