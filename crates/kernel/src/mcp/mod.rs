//! The MCP servers in the settings: listing and testing them, and which of them a thread gets.

mod changing;
mod importing;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use reins_harness::catalog::Harness;
use reins_library::mcp::switches::{is_on, project_of, resolve_projects, without_switches};
use reins_library::mcp::{names_in, secrets};
use reins_process::Launch;
use reins_protocol::{ErrorCode, HarnessId, McpInfo, McpList, McpServer, McpToolInfo, ReinsError, Result, Settings};

use crate::{Kernel, blocking};

type Servers = BTreeMap<String, McpServer>;

impl Kernel {
    pub async fn mcp_list(&self) -> Result<McpList> {
        let (servers, user) = (self.settings().await.mcp, self.environment().await);
        let known = self.project_list().await.unwrap_or_default();
        blocking(move || {
            let home = user.home();
            let mut folders: Vec<_> = known.iter().map(|project| project_of(&project.path, home.as_deref())).collect();
            let mut list = McpList { servers: Vec::new(), projects: Vec::new() };
            for (name, mut server) in servers {
                resolve_projects(&mut server, home.as_deref());
                folders.extend(server.projects.iter().flatten().chain(&server.except_projects).cloned());
                list.servers.push(McpInfo { name, unset: secrets::unset(&server, &user), server });
            }
            for folder in folders {
                if !list.projects.contains(&folder) {
                    list.projects.push(folder);
                }
            }
            Ok(list)
        })
        .await
    }

    pub async fn mcp_test(&self, name: String, cwd: Option<String>) -> Result<Vec<McpToolInfo>> {
        let name = name.to_lowercase();
        let server = named(&self.settings().await, &name)?.clone();
        let (env, supervisor) = (self.environment().await, self.shared.options.helper.clone());
        let folder = cwd.as_ref().or(server.projects.iter().flatten().next());
        let cwd = PathBuf::from(self.folder(folder.map_or("~", String::as_str)).await?);
        let launch = Launch { program: name.clone().into(), args: Vec::new(), cwd, env, supervisor };
        let tools = reins_agent::mcp::test(&name, &server, &launch).await.map_err(|why| {
            ReinsError::new(ErrorCode::Disconnected, format!("The MCP server `{name}` did not start: {why}"))
                .hint(format!("Check it in Settings → MCP servers, or under [mcp.{name}] in the settings file."))
        })?;
        Ok(tools.into_iter().map(|(name, description)| McpToolInfo { name, description }).collect())
    }

    /// Those that are on for this harness and project. Their switches are left out, so that a change to another
    /// thread's does not show here.
    pub(crate) async fn mcp_switched_on(&self, harness: &HarnessId, cwd: &str) -> Servers {
        let mut servers = self.settings().await.mcp;
        if servers.is_empty() {
            return servers;
        }
        let (harness, cwd, home) = (harness.clone(), cwd.to_owned(), self.shared.options.environment.home());
        let chosen = blocking(move || {
            let project = project_of(&cwd, home.as_deref());
            servers.retain(|_, server| {
                resolve_projects(server, home.as_deref());
                is_on(server, harness.as_str(), &project)
            });
            Ok(servers.into_iter().map(|(name, server)| (name, without_switches(&server))).collect::<Servers>())
        });
        chosen.await.unwrap_or_default()
    }

    /// Without those that the harness starts itself, under the same name, from its own files.
    pub(crate) async fn mcp_for_thread(&self, row: &Harness, account: Option<&str>, cwd: &str) -> Servers {
        let mut servers = self.mcp_switched_on(&row.id, cwd).await;
        if servers.is_empty() {
            return servers;
        }
        let logins = self.native_files(row).await;
        let Some((_, files)) = logins.into_iter().find(|(name, _)| name.as_deref() == account) else { return servers };
        let cwd = cwd.to_owned();
        let own = blocking(move || Ok(names_in(&files.mcp_files(Some(Path::new(&cwd))), Path::new(&cwd)))).await;
        let own = own.unwrap_or_default();
        servers.retain(|name, _| !own.contains(name));
        servers
    }
}

fn named<'a>(settings: &'a Settings, name: &str) -> Result<&'a McpServer> {
    settings.mcp.get(name).ok_or_else(|| {
        ReinsError::new(ErrorCode::NotFound, format!("There is no MCP server `{name}`"))
            .hint("`reins mcp list` shows them.")
    })
}
