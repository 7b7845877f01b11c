//! Importing servers from the harnesses' own files, or from pasted text.

use std::path::Path;

use reins_agent::providers::check_keyring;
use reins_library::mcp::switches::project_of;
use reins_library::mcp::{Found, Search, pasted, plan};
use reins_protocol::{ErrorCode, McpImport, McpPreview, McpState, McpUnreadable, ReinsError, Result, Settings};

use super::changing::Draft;
use crate::{Kernel, blocking};

impl Kernel {
    pub async fn mcp_import(&self, request: McpImport) -> Result<McpPreview> {
        let (settings, user) = (self.settings().await, self.environment().await);
        for id in request.harnesses.iter().map(String::as_str).chain(request.from.iter().map(|id| id.as_str())) {
            self.known_harness(id, &settings)?;
        }
        let (found, unreadable) = match request.text.clone() {
            Some(text) => {
                let home = user.home();
                (blocking(move || pasted(&text, home.as_deref())).await?, Vec::new())
            }
            None => self.servers_of_harnesses(&request, &settings).await?,
        };
        let keyring = check_keyring().await.is_ok();
        let mut planned = blocking(move || Ok(plan(found, &settings.mcp, keyring, &user))).await?;

        let mut drafts = Vec::new();
        for id in &request.picks {
            let picked = planned.iter_mut().find(|each| each.shown.id == *id).ok_or_else(|| {
                ReinsError::new(ErrorCode::TooLate, "The servers changed after they were shown")
                    .hint("Look at them again.")
            })?;
            let name = picked.shown.name.clone();
            match &picked.shown.state {
                McpState::New | McpState::Clash { .. } => {}
                McpState::Present | McpState::Imported => continue,
                McpState::Unusable { why } => {
                    return Err(ReinsError::invalid(format!("`{name}` cannot be imported: {why}")));
                }
                McpState::Untrusted => {
                    let message = format!("`{name}` is in the files of a project that you have not trusted");
                    return Err(ReinsError::new(ErrorCode::Untrusted, message)
                        .hint("See what they name with `reins project trust --dry-run`."));
                }
            }
            let mut server = picked.server.clone();
            server.harnesses = Some(request.harnesses.clone()).filter(|only| !only.is_empty());
            drafts.push(Draft { name, server, marked: picked.marked.clone(), replace: false });
            picked.shown.state = McpState::Imported;
        }
        if !drafts.is_empty() {
            self.mcp_save(drafts).await?;
        }
        Ok(McpPreview { servers: planned.into_iter().map(|each| each.shown).collect(), unreadable, keyring })
    }

    async fn servers_of_harnesses(
        &self,
        request: &McpImport,
        settings: &Settings,
    ) -> Result<(Vec<Found>, Vec<McpUnreadable>)> {
        let (cwd, is_trusted) = match &request.cwd {
            Some(cwd) => (Some(self.folder(cwd).await?), self.project_trust_status(cwd.clone()).await?.trusted),
            None => (None, false),
        };
        let mut files = Vec::new();
        for row in self.catalog(settings) {
            if request.from.is_empty()
                || request.from.iter().any(|id| id.as_str().eq_ignore_ascii_case(row.id.as_str()))
            {
                for (_, login) in self.native_files(&row).await {
                    files.extend(
                        login.mcp_files(cwd.as_deref().map(Path::new)).into_iter().map(|file| (row.id.clone(), file)),
                    );
                }
            }
        }
        let home = self.shared.options.environment.home();
        blocking(move || {
            let root = cwd.as_deref().map(|cwd| project_of(cwd, home.as_deref()));
            let project = cwd.as_deref().map(Path::new).zip(root.as_deref());
            Ok(Search { project, is_trusted, home: home.as_deref() }.run(&files))
        })
        .await
    }
}
