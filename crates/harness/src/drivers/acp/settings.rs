//! An agent's models, efforts, modes and commands, and bringing them in line with the session's choice.

use std::collections::HashMap;

use reins_protocol::{Capabilities, HarnessOptions, Model, SessionConfig};
use serde_json::{Value, json};

use super::profile::Profile;
use super::wire::{self, Choice};

#[derive(Clone, PartialEq)]
pub enum Setting {
    Mode,
    Model,
    Effort,
    /// A config option, by its id.
    Other(&'static str),
}

#[derive(Default)]
pub struct Settings {
    pub options: HarnessOptions,
    mode: Selector,
    model: Selector,
    effort: Selector,
    others: HashMap<String, Selector>,
    /// Each model's, in tokens.
    context_windows: HashMap<String, u64>,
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

    /// Ids such as `NAME(openai)` are awkward to type, so a name serves too.
    fn id_of<'a>(&'a self, wanted: &'a str) -> &'a str {
        let named = self.choices.iter().find(|choice| choice.name.as_deref() == Some(wanted));
        named.filter(|_| !self.offers(wanted)).map_or(wanted, |choice| &choice.id)
    }
}

impl Settings {
    pub fn new(capabilities: Capabilities) -> Self {
        Self { options: HarnessOptions { capabilities, ..HarnessOptions::default() }, ..Self::default() }
    }

    fn selector(&mut self, setting: &Setting) -> &mut Selector {
        match setting {
            Setting::Mode => &mut self.mode,
            Setting::Model => &mut self.model,
            Setting::Effort => &mut self.effort,
            Setting::Other(id) => self.others.entry((*id).to_owned()).or_default(),
        }
    }

    pub fn opened(&mut self, opened: wire::Opened, profile: &dyn Profile) {
        let window = |model: &Choice| Some((model.id.clone(), profile.context_window(&model.meta)?));
        self.context_windows.extend(opened.models.available_models.iter().filter_map(window));
        (self.mode.choices, self.mode.current) = (opened.modes.available_modes, opened.modes.current_mode_id);
        (self.model.choices, self.model.current) = (opened.models.available_models, opened.models.current_model_id);
        self.take_options(opened.config_options);
        // After a restart the agent may name the model that was last chosen, which is not its default.
        for selector in [&mut self.model, &mut self.effort] {
            selector.initial = selector.initial.take().or_else(|| selector.current.clone());
        }
    }

    pub fn forget_default_model(&mut self) {
        self.model.initial = None;
    }

    pub fn take_options(&mut self, options: Vec<wire::ConfigOption>) {
        for option in options {
            let selector = match (option.category.as_deref(), option.id.as_str()) {
                (Some("mode"), _) | (_, "mode") => &mut self.mode,
                (Some("thought_level"), _) | (_, "reasoning_effort" | "effortLevel") => &mut self.effort,
                (Some("model"), _) | (_, "model") => &mut self.model,
                _ => self.others.entry(option.id.clone()).or_default(),
            };
            let ungrouped = |choice: Choice| if choice.options.is_empty() { vec![choice] } else { choice.options };
            selector.choices = option.options.into_iter().flat_map(ungrouped).collect();
            (selector.option_id, selector.current) = (Some(option.id), option.current_value);
        }
    }

    pub fn set(&mut self, setting: &Setting, value: String) {
        self.selector(setting).current = Some(value);
    }

    pub fn context_window(&self) -> Option<u64> {
        self.context_windows.get(self.model.current.as_ref()?).copied()
    }

    /// What must hold for a prompt, in the order in which to set it.
    fn wishes(&self, config: &SessionConfig, profile: &dyn Profile) -> Vec<(Setting, String)> {
        let habits = profile.habits();
        let modes: Vec<_> = self.mode.choices.iter().map(|mode| mode.id.as_str()).collect();
        // An agent may take a model that it does not list.
        let model = config.model.as_deref().map(|wanted| self.model.id_of(wanted)).or(self.model.initial.as_deref());
        let effort = config.effort.as_deref().or(self.effort.initial.as_deref());
        let usual = [
            (Setting::Mode, profile.mode(config, &modes)),
            (Setting::Model, model.filter(|_| !habits.takes_model_at_start)),
            (Setting::Effort, effort.filter(|effort| self.effort.offers(effort))),
        ];
        let is_offered = |id: &str| {
            habits.lists_options_late || self.others.get(id).is_some_and(|option| option.option_id.is_some())
        };
        let others =
            profile.options(config).iter().map(|(id, value)| (Setting::Other(id), is_offered(id).then_some(*value)));
        usual.into_iter().chain(others).filter_map(|(setting, wish)| Some((setting, wish?.to_owned()))).collect()
    }

    /// The next request that must precede a prompt, as the setting, its value, the method and its parameters. What
    /// is `settled` is left alone, since an agent that words a value otherwise would be asked for ever.
    pub fn next_change(
        &mut self,
        config: &SessionConfig,
        profile: &dyn Profile,
        settled: &[Setting],
    ) -> Option<(Setting, String, &'static str, Value)> {
        self.wishes(config, profile).into_iter().find_map(|(setting, value)| {
            let selector = self.selector(&setting);
            if selector.current.as_ref() == Some(&value) || settled.contains(&setting) {
                return None;
            }
            let unlisted_id = match setting {
                Setting::Other(id) => Some(id),
                Setting::Model if profile.habits().lists_options_late => Some("model"),
                _ => None,
            };
            let (method, params) = match (selector.option_id.as_deref().or(unlisted_id), &setting) {
                (Some(id), _) => ("session/set_config_option", json!({"configId": id, "value": value})),
                (None, Setting::Mode) => ("session/set_mode", json!({"modeId": value})),
                (None, _) => ("session/set_model", json!({"modelId": value})),
            };
            Some((setting, value, method, params))
        })
    }

    pub fn offered(&self) -> HarnessOptions {
        let efforts: Vec<String> = self.effort.choices.iter().map(|choice| choice.id.clone()).collect();
        let models = self.model.choices.iter().cloned().map(|Choice { id, name, description, .. }| Model {
            name: name.unwrap_or_else(|| id.clone()),
            id,
            description,
            efforts: efforts.clone(),
        });
        let (models, default_model) = (models.collect(), self.model.initial.clone());
        HarnessOptions { models, default_model, ..self.options.clone() }
    }
}
