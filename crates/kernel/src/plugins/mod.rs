//! Commands about plugins. Their tools are in [`tools`], and their listeners in [`listening`].

mod listening;
mod tools;

use std::path::PathBuf;

use reins_plugins::{Manifest, Occasion, Registry, Setting};
use reins_protocol::*;

pub use self::listening::{Listeners, ListeningHook};
use crate::{Kernel, blocking};

impl Kernel {
    pub async fn plugin_list(&self) -> Result<Vec<PluginInfo>> {
        let registry = self.plugins();
        blocking(move || Ok(registry.list())).await
    }

    pub async fn plugin_change(&self, mut action: PluginAction) -> Result<Option<PluginInfo>> {
        if let PluginAction::Add { path, .. } = &mut action {
            let typed = path.trim().trim_matches(['"', '\'']);
            *path = self.expand_home(typed).to_string_lossy().into_owned();
        }
        let registry = self.plugins();
        let changed = blocking(move || registry.change(action)).await?;
        self.announce_reload().await;
        Ok(changed)
    }

    pub async fn plugin_run(&self, call: PluginRun) -> Result<String> {
        let PluginRun { name, arguments, cwd, session } = call;
        let (plugin, entry) = name.split_once(':').unwrap_or((name.as_str(), ""));
        let plugin = self.active_plugin(plugin).await?;
        let occasion = Occasion::typed(&plugin, entry, &arguments)?;
        let mut setting = self.plugin_setting(session.as_ref()).await?;
        if let (None, Some(cwd)) = (&session, cwd) {
            setting.project = Some(PathBuf::from(self.folder(&cwd).await?));
        }
        setting.run(&plugin, occasion).await
    }

    fn plugins(&self) -> Registry {
        Registry::new(&self.shared.options.home)
    }

    async fn active_plugin(&self, name: &str) -> Result<Manifest> {
        let (registry, name) = (self.plugins(), name.to_owned());
        blocking(move || registry.active(&name)).await
    }

    async fn active_plugins(&self) -> Vec<Manifest> {
        let registry = self.plugins();
        blocking(move || Ok(registry.all_active())).await.unwrap_or_default()
    }

    /// The session has the access that it has now, which for a child is no more than its parent's.
    async fn plugin_setting(&self, id: Option<&SessionId>) -> Result<Setting> {
        let mut session = None;
        if let Some(id) = id {
            let found = self.store().session(id).await?;
            let config = self.lowered(&found).await?.unwrap_or_else(|| found.config.clone());
            session = Some(Session { config, ..found });
        }
        let (reins_home, store) = (self.shared.options.home.clone(), self.store().clone());
        Ok(Setting { reins_home, store, environment: self.environment().await, session, project: None })
    }
}
