//! From the settings to a model: presets, roles, keys, and the models that providers have listed.

pub mod check;
mod manage;
mod presets;
mod provider;
mod remembered;
mod stored_keys;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use reins_process::Environment;
use reins_protocol::{
    AgentSettings, Capabilities, ErrorCode, Failure, FailureClass, HarnessOptions, ProviderSettings, ReinsError,
    Result, Settings,
};

use self::provider::Provider;
pub use self::stored_keys::{Slot, check_keyring};
use crate::model::{self, Endpoint, Key, Model, ModelInfo};

/// The providers of one home, as its settings had them at one moment.
#[derive(Clone)]
pub struct Providers {
    home: PathBuf,
    all: Vec<Provider>,
    roles: AgentSettings,
    environment: Environment,
}

/// Whether the settings, or a preset that they imply, give its address.
pub fn has_address(name: &str, settings: &ProviderSettings) -> bool {
    Provider::new(name, settings).is_some()
}

pub fn is_set_up(settings: &Settings) -> bool {
    !settings.provider.is_empty()
}

/// The environment variables that hold the providers' keys.
pub fn key_variables(settings: &Settings) -> Vec<String> {
    every(settings).filter_map(|provider| provider.key_variable().map(str::to_owned)).collect()
}

fn every(settings: &Settings) -> impl Iterator<Item = Provider> {
    settings.provider.iter().filter_map(|(name, settings)| Provider::new(name, settings))
}

impl Providers {
    pub fn new(home: &Path, settings: &Settings, environment: &Environment) -> Self {
        let all = every(settings).collect();
        Self { home: home.to_owned(), all, roles: settings.agent.clone(), environment: environment.clone() }
    }

    /// The model that a session has `chosen`, or else that of the main role.
    pub async fn main(&self, chosen: Option<&str>) -> Result<Arc<dyn Model>, Failure> {
        let (provider, id) = self.locate(chosen).await.map_err(not_set_up)?;
        let endpoint = self.endpoint(provider).await?;
        let mut listed = self.listed(provider).await;
        if id.is_none() && listed.is_empty() {
            listed = model::list_models(&endpoint).await?;
            self.remember(provider, &listed).await;
        }
        let id = id.or_else(|| provider.first_model(&listed)).ok_or_else(|| not_set_up(no_model(provider)))?;
        let info = provider.model(&id, &listed);
        // A client for https reads the system's certificates.
        let connecting = tokio::task::spawn_blocking(move || model::connect(endpoint, info));
        connecting.await.map_err(|error| Failure::new(FailureClass::Unknown, error.to_string()))?
    }

    /// The model of the small role, or else the session's own.
    pub async fn small(&self, chosen: Option<&str>) -> Result<Arc<dyn Model>, Failure> {
        self.main(self.roles.small.as_deref().or(chosen)).await
    }

    /// It uses neither the network nor the keyring.
    pub async fn options(&self, capabilities: Capabilities) -> HarnessOptions {
        let mut models = Vec::new();
        for provider in &self.all {
            let (protocol, dialect) = provider.wire();
            models.extend(self.models(provider).await.into_iter().map(|info| reins_protocol::Model {
                id: format!("{}/{}", provider.name, info.id),
                description: Some(provider.name.clone()),
                efforts: model::efforts(protocol, dialect, &info),
                name: info.name.unwrap_or(info.id),
            }));
        }
        HarnessOptions { capabilities, models, default_model: self.full_name(None).await, commands: Vec::new() }
    }

    /// The provider and, if one is known, the model that a name stands for. With no name, those of the main role.
    async fn locate(&self, name: Option<&str>) -> Result<(&Provider, Option<String>)> {
        let (provider, id) = match name.map(str::trim).filter(|name| !name.is_empty()) {
            None => self.main_role()?,
            Some(name) => match self.split(name) {
                Some(found) => found,
                None => (self.main_provider_for(name).await?, Some(name)),
            },
        };
        match id {
            Some(id) => Ok((provider, Some(id.to_owned()))),
            None => Ok((provider, provider.first_model(&self.listed(provider).await))),
        }
    }

    /// Model ids have slashes too. But one that the main provider does not know more likely names a provider that
    /// was removed, and its conversation must not go to another.
    async fn main_provider_for(&self, id: &str) -> Result<&Provider> {
        let (main, _) = self.main_role()?;
        match id.split_once('/') {
            Some((prefix, _)) if !self.models(main).await.iter().any(|model| model.id == id) => {
                Err(self.unknown(prefix).hint(format!("Add it, or write `{}/` before the model's name.", main.name)))
            }
            _ => Ok(main),
        }
    }

    fn main_role(&self) -> Result<(&Provider, Option<&str>)> {
        match (self.roles.main.as_deref(), self.all.as_slice()) {
            (_, []) => Err(ReinsError::new(ErrorCode::NotFound, "No provider is set up")
                .hint("Add one in Settings → Providers, or with `reins provider add`.")),
            (None, [first, ..]) => Ok((first, None)),
            (Some(name), [only]) if !name.contains('/') => Ok(self.split(name).unwrap_or((only, Some(name)))),
            (Some(name), _) => self.split(name).ok_or_else(|| self.unknown(name.split('/').next().unwrap_or(name))),
        }
    }

    fn split<'a>(&self, name: &'a str) -> Option<(&Provider, Option<&'a str>)> {
        let (provider, id) = name.split_once('/').unwrap_or((name, ""));
        Some((self.named(provider).ok()?, Some(id.trim()).filter(|id| !id.is_empty())))
    }

    async fn full_name(&self, name: Option<&str>) -> Option<String> {
        let (provider, id) = self.locate(name).await.ok()?;
        Some(format!("{}/{}", provider.name, id?))
    }

    fn named(&self, name: &str) -> Result<&Provider> {
        let folded = name.trim().to_lowercase();
        self.all.iter().find(|provider| provider.name == folded).ok_or_else(|| self.unknown(name))
    }

    fn unknown(&self, name: &str) -> ReinsError {
        let names: Vec<_> = self.all.iter().map(|provider| provider.name.as_str()).collect();
        let hint = match names.is_empty() {
            true => "Add one with `reins provider add`.".to_owned(),
            false => format!("Choose one of {}, or add it with `reins provider add`.", names.join(", ")),
        };
        ReinsError::new(ErrorCode::NotFound, format!("There is no provider `{}`", reins_redact::redact(name)))
            .hint(hint)
    }

    /// With those that only a role names.
    async fn models(&self, provider: &Provider) -> Vec<ModelInfo> {
        let mut models = provider.models(&self.listed(provider).await);
        let small = self.roles.small.as_deref().and_then(|name| self.split(name));
        for (owner, id) in [small, self.main_role().ok()].into_iter().flatten() {
            if let Some(id) = id.filter(|id| owner.name == provider.name && !models.iter().any(|one| one.id == *id)) {
                models.insert(0, provider.model(id, &[]));
            }
        }
        models
    }

    async fn listed(&self, provider: &Provider) -> Vec<ModelInfo> {
        remembered::load(&self.home, provider).await
    }

    async fn remember(&self, provider: &Provider, listed: &[ModelInfo]) {
        if let Err(error) = remembered::save(&self.home, provider, listed.to_vec()).await {
            tracing::warn!(%error, provider = provider.name, "a list of models could not be kept");
        }
    }

    async fn endpoint(&self, provider: &Provider) -> Result<Endpoint, Failure> {
        let (protocol, dialect) = provider.wire();
        Ok(Endpoint {
            provider: provider.name.clone(),
            protocol,
            dialect,
            base_url: provider.base_url.clone(),
            key: self.key(provider).await.map_err(not_set_up)?,
            environment: self.environment.clone(),
        })
    }

    async fn key(&self, provider: &Provider) -> Result<Option<Key>> {
        let Provider { name, base_url, .. } = provider;
        if let Some(variable) = provider.key_variable() {
            let problem = |what: &str| {
                ReinsError::invalid(format!("The key of `{name}` comes from ${variable}, which {what}"))
                    .hint("Export it and start Reins again, or give the key in Settings → Providers.")
            };
            let value = self.environment.get(variable).ok_or_else(|| problem("is not set"))?.to_string_lossy();
            return check::key(&value).map(|key| Some(Key::new(key))).map_err(|what| problem(&what));
        }
        if !provider.settings.keyring {
            return Ok(None);
        }
        let key = Slot::new(&self.home, name).load(base_url).await?.ok_or_else(|| {
            ReinsError::new(ErrorCode::Keyring, format!("The keyring has no key for `{name}` at {base_url}")).hint(
                "A key is sent only to the address that it was stored for. \
                 Give it again in Settings → Providers, or with `reins provider add --replace --key-stdin`.",
            )
        })?;
        Ok(Some(Key::new(key)))
    }
}

fn no_model(Provider { name, .. }: &Provider) -> ReinsError {
    ReinsError::invalid(format!("No model of `{name}` is chosen")).hint(format!(
        "Choose one in Settings → Providers, or see `reins provider models {name}` and run \
         `reins provider role main {name}/MODEL`."
    ))
}

/// Like a harness that is signed out, it needs the user before a retry can work.
fn not_set_up(error: ReinsError) -> Failure {
    Failure::new(FailureClass::Login, error.to_string())
}
