//! A thread's `developerInstructions` take the place of those in the user's settings, so ours go after a copy of them.

use serde_json::Value;

const KEY: &str = "developer_instructions";

/// `settings` is the reply to `config/read`, whose first layer ranks highest.
pub fn after_the_users(settings: &Value, ours: &str) -> String {
    // Codex leaves a project's layers out until it trusts the project, which it is told to only as the thread opens.
    let layers = settings["layers"].as_array().into_iter().flatten();
    let counts = |layer: &&Value| layer["disabledReason"].is_null() || layer["name"]["type"] == "project";
    let own = layers.filter(counts).chain([settings]).find_map(|layer| layer["config"][KEY].as_str());
    own.filter(|own| !own.trim().is_empty()).map_or_else(|| ours.to_owned(), |own| format!("{own}\n\n{ours}"))
}
