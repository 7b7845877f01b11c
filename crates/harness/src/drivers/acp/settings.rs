//! An agent's models, efforts, modes and commands, and bringing them in line with the session's choice.

use reins_protocol::{Capabilities, HarnessOptions, Model, SessionConfig, SlashCommand};
use serde_json::{Value, json};

use super::wire::{self, Choice};
use crate::Report;
use crate::drivers::stdio::Outbox;

/// What most agents call the mode in which they ask. Qwen Code 0.24.4 starts in another, where a model decides.
const ASKING_MODE: &str = "default";

#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    Mode,
    Model,
    Effort,
}

#[derive(Default)]
pub struct Settings {
    pub options: HarnessOptions,
    mode: Selector,
    model: Selector,
    effort: Selector,
}

#[derive(Default)]
struct Selector {
    /// Set when it is a config option. Otherwise it has a method of its own, or does not exist.
    option_id: Option<String>,
    choices: Vec<Choice>,
    initial: Option<String>,
    current: Option<String>,
}

impl Selector {
    fn offers(&self, id: &str) -> bool {
        self.choices.iter().any(|choice| choice.id == id)
    }
}

impl Settings {
    pub fn new(capabilities: Capabilities) -> Self {
        Self { options: HarnessOptions { capabilities, ..HarnessOptions::default() }, ..Self::default() }
    }

    fn selector(&mut self, setting: Setting) -> &mut Selector {
        match setting {
            Setting::Mode => &mut self.mode,
            Setting::Model => &mut self.model,
            Setting::Effort => &mut self.effort,
        }
    }

    pub fn opened(&mut self, opened: wire::Opened) {
        (self.mode.choices, self.mode.current) = (opened.modes.available_modes, opened.modes.current_mode_id);
        (self.model.choices, self.model.current) = (opened.models.available_models, opened.models.current_model_id);
        self.take_options(opened.config_options);
        self.model.initial = self.model.current.clone();
        self.effort.initial = self.effort.current.clone();
    }

    pub fn take_options(&mut self, options: Vec<wire::ConfigOption>) {
        for option in options {
            let selector = match (option.category.as_deref(), option.id.as_str()) {
                (Some("mode"), _) | (_, "mode") => &mut self.mode,
                (Some("thought_level"), _) | (_, "reasoning_effort") => &mut self.effort,
                (Some("model"), _) | (_, "model") => &mut self.model,
                _ => continue,
            };
            let ungrouped = |choice: Choice| if choice.options.is_empty() { vec![choice] } else { choice.options };
            selector.choices = option.options.into_iter().flat_map(ungrouped).collect();
            (selector.option_id, selector.current) = (Some(option.id), option.current_value);
        }
    }

    pub fn take_commands(&mut self, commands: Vec<wire::Command>) {
        let commands = commands.into_iter().map(|command| SlashCommand {
            name: command.name.trim_start_matches('/').to_owned(),
            description: command.description.unwrap_or_default(),
            argument_hint: command.input["hint"].as_str().map(str::to_owned),
        });
        self.options.commands = commands.collect();
    }

    pub fn set(&mut self, setting: Setting, value: String) {
        self.selector(setting).current = Some(value);
    }

    /// The next request that must precede a prompt, as the setting, its value, the method and its parameters.
    pub fn next_change(&mut self, config: &SessionConfig) -> Option<(Setting, String, &'static str, Value)> {
        let effort = config.effort.clone().or_else(|| self.effort.initial.clone());
        let wishes = [
            (Setting::Mode, self.mode.offers(ASKING_MODE).then(|| ASKING_MODE.to_owned())),
            // An agent may take a model that it does not list.
            (Setting::Model, config.model.clone().or_else(|| self.model.initial.clone())),
            (Setting::Effort, effort.filter(|effort| self.effort.offers(effort))),
        ];
        wishes.into_iter().find_map(|(setting, wish)| {
            let selector = self.selector(setting);
            let value = wish.filter(|wish| selector.current.as_ref() != Some(wish))?;
            let (method, params) = match (&selector.option_id, setting) {
                (Some(id), _) => ("session/set_config_option", json!({"configId": id, "value": value})),
                (None, Setting::Mode) => ("session/set_mode", json!({"modeId": value})),
                (None, _) => ("session/set_model", json!({"modelId": value})),
            };
            Some((setting, value, method, params))
        })
    }

    pub fn report(&self, out: &mut Outbox) {
        let efforts: Vec<String> = self.effort.choices.iter().map(|choice| choice.id.clone()).collect();
        let models = self.model.choices.iter().cloned().map(|Choice { id, name, description, .. }| Model {
            name: name.unwrap_or_else(|| id.clone()),
            id,
            description,
            efforts: efforts.clone(),
        });
        let (models, default_model) = (models.collect(), self.model.initial.clone());
        out.report(Report::Options(HarnessOptions { models, default_model, ..self.options.clone() }));
    }
}
