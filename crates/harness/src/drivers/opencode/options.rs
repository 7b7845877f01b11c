//! The models and commands that OpenCode offers.

use std::collections::HashMap;

use reins_protocol::{Capabilities, HarnessOptions, Model, SlashCommand};

use super::wire::{self, ModelRef};
use crate::drivers::guard::provider_and_model;

pub const COMPACT: &str = "compact";
/// OpenCode's names for a model's variants, least first. Others follow.
const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];

pub struct Offer {
    pub options: HarnessOptions,
    /// The context of each model, where OpenCode knows it.
    pub windows: HashMap<String, u64>,
    /// The model of the thread's last reply.
    pub last_used: Option<ModelRef>,
}

impl Offer {
    pub fn new(capabilities: Capabilities) -> Self {
        let description = "Shorten the conversation".to_owned();
        let commands = vec![SlashCommand { name: COMPACT.to_owned(), description, argument_hint: None }];
        let options = HarnessOptions { capabilities, commands, ..HarnessOptions::default() };
        Self { options, windows: HashMap::new(), last_used: None }
    }

    pub fn add_models(&mut self, listed: wire::Providers) {
        for provider in listed.providers {
            for (id, model) in provider.models {
                let id = format!("{}/{id}", provider.id);
                self.windows.extend((model.limit.context > 0).then(|| (id.clone(), model.limit.context)));
                let mut efforts: Vec<_> = model.variants.into_keys().collect();
                efforts.sort_by_key(|effort| EFFORTS.iter().position(|known| known == effort).unwrap_or(EFFORTS.len()));
                let description = Some(provider.name.clone());
                self.options.models.push(Model { id, name: model.name, description, efforts });
            }
        }
    }

    pub fn add_commands(&mut self, listed: Vec<wire::Command>) {
        let commands = listed.into_iter().filter(|command| command.name != COMPACT).map(|command| SlashCommand {
            name: command.name,
            description: command.description.unwrap_or_default(),
            argument_hint: None,
        });
        self.options.commands.extend(commands);
    }

    pub fn set_default(&mut self, mut config: wire::Config) {
        let agent = config.agent.remove(config.default_agent.as_deref().unwrap_or("build"));
        self.options.default_model = agent.and_then(|agent| agent.model).or(config.model);
    }

    /// A model sticks to its thread, so the default is named too. With none, OpenCode chooses.
    pub fn model(&self, chosen: Option<&str>) -> Option<ModelRef> {
        let (provider, model) = provider_and_model(&self.options, chosen)?;
        Some(ModelRef { provider: provider.to_owned(), model: model.to_owned() })
    }
}
