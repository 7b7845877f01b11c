//! Changes to the servers. New secrets are stored before the settings are written, and old ones are deleted after, so
//! a failure at any step leaves every server with the secrets that it names.

use reins_agent::mcp::{self, secret_reference, secrets as keyring};
use reins_agent::providers::check_keyring;
use reins_library::mcp::secrets::{replaced, variable_for};
use reins_library::mcp::switches::{flip, project_of, resolve_projects};
use reins_protocol::{ErrorCode, McpChange, McpServer, McpSwitch, ReinsError, Result, Settings};

use super::named;
use crate::settings::{Edit, mcp_edits};
use crate::{Kernel, blocking};

/// A server that still holds its secrets.
pub(super) struct Draft {
    pub name: String,
    pub server: McpServer,
    pub marked: Vec<String>,
    pub replace: bool,
}

/// A server that names its secrets, and those of them that are not in the keyring yet, by id.
struct Sealed {
    name: String,
    old: Option<McpServer>,
    server: McpServer,
    secrets: Vec<(String, String)>,
}

impl Kernel {
    pub async fn mcp_change(&self, change: McpChange) -> Result<Option<String>> {
        match change {
            McpChange::Save { name, server, secrets, replace } => {
                let name = name.trim().to_lowercase();
                self.mcp_save(vec![Draft { name, server: *server, marked: secrets, replace }]).await
            }
            McpChange::Remove { name } => {
                let name = name.to_lowercase();
                let old = ids(named(&self.settings().await, &name)?);
                let after = self.edit_servers(move |_| Ok(vec![(vec!["mcp".to_owned(), name], None)])).await?;
                Ok(forget_unused(old, &after).await)
            }
            McpChange::Switch { name, targets, on } => {
                self.mcp_switch(name.to_lowercase(), targets, on).await.map(|()| None)
            }
        }
    }

    /// Saves all or none. The reply says why a secret that is no longer used stays in the keyring, if one does.
    pub(super) async fn mcp_save(&self, drafts: Vec<Draft>) -> Result<Option<String>> {
        // A file with a mistake stops this here, before a secret is stored.
        let before = self.edit_servers(|_| Ok(Vec::new())).await?;
        let mut sealed = Vec::new();
        for mut draft in drafts {
            let old = before.mcp.get(&draft.name);
            let listed = old.and_then(|old| old.harnesses.clone()).unwrap_or_default();
            for id in draft.server.harnesses.iter_mut().flatten().filter(|id| !listed.contains(&**id)) {
                *id = self.known_harness(id, &before)?;
            }
            sealed.push(seal(draft, old).await?);
        }
        let old: Vec<String> = sealed.iter().flat_map(|each| &each.old).flat_map(ids).collect();
        let fresh: Vec<String> = sealed.iter().flat_map(|each| &each.secrets).map(|(id, _)| id.clone()).collect();
        match self.store_and_write(sealed).await {
            Ok(after) => Ok(forget_unused(old, &after).await),
            Err(error) => {
                forget_unused(fresh, &self.settings().await).await;
                Err(error)
            }
        }
    }

    async fn store_and_write(&self, sealed: Vec<Sealed>) -> Result<Settings> {
        for Sealed { server, secrets, .. } in &sealed {
            for (id, secret) in secrets {
                keyring::save(server, id, secret).await?;
            }
        }
        self.edit_servers(move |now| {
            let mut edits = Vec::new();
            for Sealed { name, old, server, .. } in &sealed {
                if now.mcp.get(name) != old.as_ref() {
                    let message = format!("The MCP server `{name}` was changed meanwhile");
                    return Err(ReinsError::new(ErrorCode::TooLate, message).hint("Look at it, and try again."));
                }
                edits.extend(mcp_edits(name, old.as_ref(), server));
            }
            Ok(edits)
        })
        .await
    }

    async fn mcp_switch(&self, name: String, mut targets: Vec<McpSwitch>, on: bool) -> Result<()> {
        let settings = self.settings().await;
        for target in &mut targets {
            if let McpSwitch::Harness { id: Some(id) } = target {
                *id = self.known_harness(id, &settings)?;
            }
        }
        let home = self.shared.options.environment.home();
        let edited = self.edit_servers(move |now| {
            let mut old = named(now, &name)?.clone();
            resolve_projects(&mut old, home.as_deref());
            let mut server = old.clone();
            for mut target in targets {
                if let McpSwitch::Project { path: Some(path) } = &mut target {
                    *path = project_of(path, home.as_deref());
                }
                flip(&mut server, &target, on);
            }
            Ok(mcp_edits(&name, Some(&old), &server))
        });
        edited.await.map(drop)
    }

    pub(super) fn known_harness(&self, id: &str, settings: &Settings) -> Result<String> {
        let id = id.trim().to_lowercase();
        match self.catalog(settings).iter().any(|row| row.id.as_str() == id) {
            true => Ok(id),
            false => Err(ReinsError::new(ErrorCode::NotFound, format!("There is no harness `{id}`"))
                .hint("`reins harness list` shows them.")),
        }
    }

    async fn edit_servers(
        &self,
        edits: impl FnOnce(&Settings) -> Result<Vec<Edit>> + Send + 'static,
    ) -> Result<Settings> {
        let file = self.shared.settings.clone();
        blocking(move || Ok(file.apply(edits)?.settings)).await
    }
}

async fn seal(Draft { name, server, marked, replace }: Draft, old: Option<&McpServer>) -> Result<Sealed> {
    mcp::check_name(&name)
        .map_err(|why| ReinsError::invalid(format!("`{}` {why}", reins_protocol::title_of(&name))))?;
    if old.is_some() && !replace {
        return Err(ReinsError::new(ErrorCode::Exists, format!("There is already an MCP server `{name}`"))
            .hint(format!("Choose another name, or remove it first with `reins mcp remove {name}`.")));
    }
    let (mut secrets, mut first_place) = (Vec::new(), None);
    let mut server = replaced(&server, &marked, old, |place, secret| {
        let id = keyring::new_id();
        first_place.get_or_insert_with(|| place.to_owned());
        secrets.push((id.clone(), secret.to_owned()));
        secret_reference(&id)
    });
    mcp::check_server(&server).map_err(ReinsError::invalid)?;
    if let Some(place) = first_place {
        let variable = variable_for(&name, &place);
        check_keyring().await.map_err(|error| {
            error.hint(format!(
                "`{place}` holds a secret. Export it as {variable} in your shell's profile, and write ${{{variable}}} in its place."
            ))
        })?;
    }

    // A secret that is kept was stored for the old command line or host.
    if let Some(old) = old.filter(|old| keyring::recipient(old) != keyring::recipient(&server)) {
        let kept: Vec<String> = ids(&server).into_iter().filter(|id| ids(old).contains(id)).collect();
        if !kept.is_empty() && (old.url.is_some() || server.url.is_some()) {
            return Err(ReinsError::invalid(
                "A secret in the keyring is sent only to the address that it was given for",
            )
            .hint("Enter it again for the new one."));
        }
        for id in kept {
            let fresh = keyring::new_id();
            for entry in &mut server.env {
                *entry = entry.replace(&secret_reference(&id), &secret_reference(&fresh));
            }
            secrets.push((fresh, keyring::load(old, &id).await?));
        }
    }
    Ok(Sealed { name, old: old.cloned(), server, secrets })
}

fn ids(server: &McpServer) -> Vec<String> {
    keyring::ids(server).into_iter().map(str::to_owned).collect()
}

async fn forget_unused(mut secrets: Vec<String>, settings: &Settings) -> Option<String> {
    let used: Vec<String> = settings.mcp.values().flat_map(ids).collect();
    secrets.retain(|id| !used.contains(id));
    for id in secrets {
        if let Err(error) = keyring::forget(&id).await {
            return Some(error.message);
        }
    }
    None
}
