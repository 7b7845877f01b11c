//! Codex's models, and the slash commands that Reins makes of compaction and skills. Codex itself has none.

use std::time::Duration;

use reins_protocol::{Capabilities, HarnessOptions, Model, SlashCommand};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Call, Codex};
use crate::Report;
use crate::drivers::stdio::Outbox;

pub const COMPACT: &str = "compact";
/// The lists wait this long, so that a prompt which is already there gets to Codex first.
const HEAD_START: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Offer {
    capabilities: Capabilities,
    default_model: Option<String>,
    asked: bool,
    models: Option<Vec<Model>>,
    skills: Option<Vec<Skill>>,
}

#[derive(Deserialize)]
pub struct List<T> {
    data: Vec<T>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedModel {
    id: String,
    display_name: Option<String>,
    description: Option<String>,
    #[serde(default)]
    supported_reasoning_efforts: Vec<Effort>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Effort {
    reasoning_effort: String,
}

#[derive(Deserialize)]
pub struct Folder {
    skills: Vec<Skill>,
}

#[derive(Deserialize)]
struct Skill {
    name: String,
    path: String,
    #[serde(default)]
    description: String,
    enabled: Option<bool>,
}

impl Offer {
    pub fn new(capabilities: Capabilities) -> Self {
        Self { capabilities, ..Self::default() }
    }

    pub fn knows_skills(&self) -> bool {
        self.skills.is_some()
    }

    /// The input that hands the model this skill.
    pub fn skill_input(&self, name: &str) -> Option<Value> {
        let skill = self.skills.iter().flatten().find(|skill| skill.name == name)?;
        Some(json!({"type": "skill", "name": skill.name, "path": skill.path}))
    }

    fn report(&self, out: &mut Outbox) {
        let (Some(models), Some(skills)) = (&self.models, &self.skills) else { return };
        let skills = skills.iter().map(|skill| (skill.name.as_str(), skill.description.as_str()));
        let commands = [(COMPACT, "Shorten the conversation to free up context")].into_iter().chain(skills);
        out.report(Report::Options(HarnessOptions {
            capabilities: self.capabilities.clone(),
            models: models.clone(),
            default_model: self.default_model.clone(),
            commands: commands
                .map(|(name, text)| SlashCommand { name: name.into(), description: text.into(), argument_hint: None })
                .collect(),
        }));
    }
}

impl Codex {
    pub(super) fn list_options_soon(&mut self, out: &mut Outbox) {
        // The list's own `isDefault` ignores the user's configuration; a new thread's model does not.
        let is_default = self.config.model.is_none() && self.resume.is_none();
        self.offer.default_model = self.thread.model.clone().filter(|_| is_default);
        out.wake_after = Some(HEAD_START);
    }

    pub(super) fn list_options(&mut self, out: &mut Outbox) {
        if !std::mem::replace(&mut self.offer.asked, true) {
            self.rpc.call(Call::Skills, "skills/list", json!({"cwds": [self.project.to_string_lossy()]}), out);
            self.rpc.call(Call::Models, "model/list", json!({}), out);
        }
    }

    pub(super) fn models_listed(&mut self, list: Option<List<ListedModel>>, out: &mut Outbox) {
        let models = list.into_iter().flat_map(|list| list.data).map(|model| Model {
            name: model.display_name.unwrap_or_else(|| model.id.clone()),
            id: model.id,
            description: model.description,
            efforts: model.supported_reasoning_efforts.into_iter().map(|effort| effort.reasoning_effort).collect(),
        });
        self.offer.models = Some(models.collect());
        self.offer.report(out);
    }

    pub(super) fn skills_listed(&mut self, list: Option<List<Folder>>, out: &mut Outbox) {
        let skills = list.into_iter().flat_map(|list| list.data).flat_map(|folder| folder.skills);
        self.offer.skills =
            Some(skills.filter(|skill| skill.enabled != Some(false) && skill.name != COMPACT).collect());
        self.offer.report(out);
    }
}
