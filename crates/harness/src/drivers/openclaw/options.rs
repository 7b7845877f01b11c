//! The models and commands that the gateway offers.

use reins_protocol::{HarnessOptions, Model, SessionConfig, SlashCommand};
use serde_json::Value;

use crate::ThreadSpec;
use crate::drivers::claude::tools::text;

/// Offered besides skills. The rest manage the assistant, or would change the thread without the session's knowledge.
const COMMANDS: [&str; 5] = ["compact", "context", "skill", "status", "tools"];

/// What is missing is left to OpenClaw's settings.
#[derive(Clone, Default, PartialEq)]
pub struct Choice {
    pub model: Option<String>,
    pub effort: Option<String>,
}

pub struct Offer {
    pub options: HarnessOptions,
    /// Unknown for a resumed thread, which remembers its last.
    pub chosen: Option<Choice>,
}

impl Offer {
    pub fn new(spec: &ThreadSpec) -> Self {
        Self {
            options: HarnessOptions { capabilities: spec.capabilities.clone(), ..HarnessOptions::default() },
            chosen: spec.resume.is_none().then(Choice::default),
        }
    }

    /// Says whether any can be used.
    pub fn take_models(&mut self, result: &Value) -> bool {
        for model in list(&result["models"]).filter(|model| model["available"] != false) {
            let id = format!("{}/{}", text(&model["provider"]), text(&model["id"]));
            if list(&model["tags"]).any(|tag| tag == "default") {
                self.options.default_model = Some(id.clone());
            }
            let levels = list(&model["thinkingLevels"]).filter(|_| model["reasoning"] == true);
            self.options.models.push(Model {
                name: model["name"].as_str().unwrap_or(&id).to_owned(),
                id,
                description: None,
                efforts: levels.map(|level| text(&level["id"]).to_owned()).collect(),
            });
        }
        !self.options.models.is_empty()
    }

    pub fn take_commands(&mut self, result: &Value) {
        let is_offered = |command: &&Value| command["source"] == "skill" || COMMANDS.contains(&text(&command["name"]));
        let commands = list(&result["commands"]).filter(is_offered).map(|command| SlashCommand {
            name: text(&command["name"]).to_owned(),
            description: text(&command["description"]).to_owned(),
            argument_hint: None,
        });
        self.options.commands = commands.collect();
    }

    pub fn has_command(&self, name: &str) -> bool {
        self.options.commands.iter().any(|command| command.name == name)
    }

    /// What to set before the next prompt, if it is not set already.
    pub fn change_for(&self, config: &SessionConfig) -> Option<Choice> {
        let with_provider = |name: &String| {
            let mut ids = self.options.models.iter().map(|model| &model.id);
            let listed = ids.clone().find(|id| *id == name);
            listed
                .or_else(|| ids.find(|id| id.split_once('/').is_some_and(|(_, bare)| bare == name)))
                .unwrap_or(name)
                .clone()
        };
        let choice = Choice { model: config.model.as_ref().map(with_provider), effort: config.effort.clone() };
        (self.chosen.as_ref() != Some(&choice)).then_some(choice)
    }
}

pub fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
