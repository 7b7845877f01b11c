//! ZCode's models, each of which Reins names `provider/model`.

use reins_protocol::{Capabilities, ContextUse, HarnessOptions, Model, SessionConfig, SlashCommand};
use serde_json::Value;

use super::turn::COMPACT;
use super::wire::{self, ModelEntry, ModelOptions, ModelRef};

#[derive(Default)]
pub struct Models {
    listed: Vec<ModelEntry>,
    /// The one that the thread was opened with.
    default: Option<ModelRef>,
    pub current: Option<ModelRef>,
}

pub fn id(model: &ModelRef) -> String {
    format!("{}/{}", model.provider_id, model.model_id)
}

impl Models {
    pub fn new(wire::ModelSettings { current, available }: wire::ModelSettings) -> Self {
        let default = current.clone().or_else(|| Some(available.first()?.reference.clone()));
        Self { listed: available, default, current }
    }

    pub fn options(&self, capabilities: Capabilities, commands: Vec<wire::SlashCommand>) -> HarnessOptions {
        let models = self.listed.iter().map(|entry| Model {
            id: id(&entry.reference),
            name: entry.label.clone(),
            description: entry.provider_label.clone(),
            efforts: entry.reasoning.levels.iter().map(|level| level.value.clone()).collect(),
        });
        // The other built-in ones belong to the app's interface.
        let commands = commands
            .into_iter()
            .filter(|command| command.name == COMPACT || command.source.as_deref() == Some("custom"))
            .map(|command| SlashCommand {
                name: command.name,
                description: command.description,
                argument_hint: command.input_hint,
            });
        HarnessOptions {
            capabilities,
            models: models.collect(),
            default_model: self.default.as_ref().map(id),
            commands: commands.collect(),
        }
    }

    /// The model to switch to before the next prompt, if it is not the current one.
    pub fn change_for(&self, config: &SessionConfig) -> Option<ModelRef> {
        let mut model = config.model.as_deref().map_or_else(|| self.default.clone(), |name| self.named(name))?;
        // A model that has levels is refused without one.
        if let Some(wire::Reasoning { levels, default_level }) = self.entry(&model).map(|entry| &entry.reasoning) {
            let offered = || levels.iter().map(|level| &level.value);
            let level = (config.effort.as_ref().filter(|effort| offered().any(|level| level == *effort)))
                .or(model.options.as_ref().map(|options| &options.reasoning_level))
                .or(default_level.as_ref())
                .or_else(|| offered().next());
            model.options = level.map(|level| ModelOptions { reasoning_level: level.clone() });
        }
        (self.current.as_ref() != Some(&model)).then_some(model)
    }

    /// From the `session.updated` that follows each reply of the model.
    pub fn context(&self, update: &Value) -> Option<ContextUse> {
        if update["querySource"].as_str().is_some_and(|source| source != "main_turn") {
            return None;
        }
        let usage = &update["usage"];
        let used = usage["inputTokens"].as_u64()?.saturating_add(usage["outputTokens"].as_u64().unwrap_or(0));
        let window = update["contextWindow"].as_u64().or_else(|| self.entry(self.current.as_ref()?)?.context_window)?;
        Some(ContextUse { used, window })
    }

    /// A name that is not listed is left for ZCode to judge.
    fn named(&self, name: &str) -> Option<ModelRef> {
        let mut listed = self.listed.iter().map(|entry| &entry.reference);
        if let Some(model) =
            listed.clone().find(|model| id(model) == name).or(listed.find(|model| model.model_id == name))
        {
            return Some(model.clone());
        }
        let (provider, model) = name.split_once('/').or_else(|| Some((&self.default.as_ref()?.provider_id, name)))?;
        Some(ModelRef { provider_id: provider.to_owned(), model_id: model.to_owned(), options: None })
    }

    fn entry(&self, model: &ModelRef) -> Option<&ModelEntry> {
        self.listed.iter().find(|entry| id(&entry.reference) == id(model))
    }
}
