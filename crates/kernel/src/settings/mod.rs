//! `settings.toml`, which people edit by hand too. While it has a mistake, the last good settings stay in force.

mod agent_rules;
mod bots;
mod chat_sites;
mod edit;
mod file;
mod mcp;
mod providers;
mod proxy;
mod read;
#[cfg(test)]
mod tests;
mod variables;
mod watch;

use std::path::Path;

use reins_protocol::{Result, SettingValue, Settings, SettingsProblem, SettingsState};
use toml_edit::Value;

pub use self::bots::{bot_address, bot_edits};
pub use self::chat_sites::is_chat_address;
pub use self::file::{Edit, SettingsFile};
pub use self::mcp::mcp_edits;
pub use self::proxy::Proxy;
use self::variables::Variable;
pub use self::variables::with_variables;
use crate::feeds::feed;
use crate::{Feed, Kernel, blocking};

impl Kernel {
    /// The settings in force.
    pub async fn settings(&self) -> Settings {
        self.settings_get().await.map(|state| state.settings).unwrap_or_default()
    }

    pub async fn settings_get(&self) -> Result<SettingsState> {
        let file = self.shared.settings.clone();
        blocking(move || Ok(file.state())).await
    }

    pub async fn settings_check(&self) -> Result<SettingsState> {
        let state = self.settings_get().await?;
        Ok(self.with_machine_warnings(state).await)
    }

    /// [`Self::settings_check`], for a file that is not in force.
    pub async fn settings_check_file(&self, path: &Path) -> Result<SettingsState> {
        let path = path.to_owned();
        let state = blocking(move || file::inspect(&path)).await?;
        Ok(self.with_machine_warnings(state).await)
    }

    pub async fn settings_set(&self, key: Vec<String>, value: Option<SettingValue>) -> Result<SettingsState> {
        let value = value.map(|value| match value {
            SettingValue::Switch(on) => Value::from(on),
            SettingValue::Number(number) => Value::from(i64::from(number)),
            SettingValue::Text(text) => Value::from(text),
            SettingValue::List(words) => words.into_iter().collect(),
        });
        self.change_setting(key, value).await
    }

    pub(crate) async fn change_setting(&self, key: Vec<String>, value: Option<Value>) -> Result<SettingsState> {
        let file = self.shared.settings.clone();
        blocking(move || file.change(&key, value)).await
    }

    pub async fn settings_watch(&self) -> Result<Feed<SettingsState>> {
        let file = self.shared.settings.clone();
        Ok(feed(|sender| watch::follow(file, sender)))
    }

    /// The proxy that the settings name, for a request that Reins makes or a program that it starts.
    pub async fn proxy(&self) -> Option<Proxy> {
        Proxy::new(&self.settings().await.proxy, self.user_environment().await)
    }

    /// Adds what is well written, and yet names something that this machine lacks.
    async fn with_machine_warnings(&self, mut state: SettingsState) -> SettingsState {
        let environment = self.user_environment().await;
        state.warnings.extend(self.skin_warning(&state.settings).await);
        let broken_roles = self.role_list().await.unwrap_or_default().into_iter().filter_map(|role| {
            let SettingsProblem { line, message } = role.problem?;
            let line = line.map(|line| format!(", line {line}")).unwrap_or_default();
            Some(SettingsProblem { line: None, message: format!("{}{line}: {message}", role.path?) })
        });
        state.warnings.extend(broken_roles);
        state.warnings.extend(self.hook_warnings().await);
        let about_providers = self.providers_of(&state.settings).await.warnings().await;
        state.warnings.extend(about_providers.into_iter().map(|message| SettingsProblem { line: None, message }));
        let mut warn = |message| state.warnings.push(SettingsProblem { line: None, message });
        let Settings { proxy, defaults, .. } = &state.settings;
        if let Some(name) = proxy.password_env.as_ref().filter(|name| environment.get(name).is_none()) {
            warn(format!("`proxy.password_env` names {name}, which is not set, so the proxy gets no password"));
        }
        if proxy.password_env.is_some() && proxy.url.as_ref().is_some_and(|url| !url.contains('@')) {
            warn("`proxy.url` needs a user name for the password, as in http://me@proxy.example:8080".to_owned());
        }
        for (id, chosen) in &state.settings.harness {
            let sources = chosen.env.iter().filter_map(|entry| Variable::parse(entry).ok()?.source());
            for name in sources.filter(|name| environment.get(name).is_none()) {
                warn(format!("`harness.{id}.env` names ${name}, which is not set"));
            }
            if let Some(name) = chosen.account.as_ref().filter(|name| !chosen.accounts.contains_key(*name)) {
                warn(format!("`harness.{id}.account` names `{name}`, which is not among its accounts"));
            }
        }
        let catalog = self.catalog(&state.settings);
        let of_roles = state.settings.collaboration.roles.values().filter_map(|role| role.harness.as_ref());
        for id in state.settings.harness.keys().chain(&defaults.harness).chain(of_roles) {
            if !catalog.iter().any(|row| row.id == *id) {
                warn(format!("There is no harness `{id}`; to add one, give [harness.{id}] a `command`"));
            }
        }
        state
    }
}
