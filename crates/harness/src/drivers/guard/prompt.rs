//! What the guarded harnesses' prompts have in common.

use reins_protocol::{Access, HarnessOptions, SessionConfig};

/// Spares the model from finding out by being refused.
pub fn restriction(config: &SessionConfig) -> Option<&'static str> {
    match config.access {
        _ if config.plan => Some("You are in plan mode. Look around and reply with a plan. Change nothing."),
        Access::ReadOnly => Some("This session is read-only. Change nothing, and say what you would change instead."),
        _ => None,
    }
}

/// The name and arguments of a prompt that is one of the listed commands.
pub fn slash_command<'a>(options: &HarnessOptions, text: &'a str) -> Option<(&'a str, &'a str)> {
    let line = text.strip_prefix('/')?;
    let (name, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    options.commands.iter().any(|command| command.name == name).then_some((name, arguments.trim()))
}

/// Splits the chosen model, else the default, where ids read `provider/model`. The provider may be left out: then it
/// is the default's if that lists the model, or else the first that does.
pub fn provider_and_model<'a>(options: &'a HarnessOptions, chosen: Option<&'a str>) -> Option<(&'a str, &'a str)> {
    let default = options.default_model.as_deref();
    let wanted = chosen.or(default)?;
    let usual = default.and_then(|id| id.split_once('/')).map_or("", |(provider, _)| provider);
    let listed = || options.models.iter().filter_map(|model| model.id.split_once('/'));
    (listed().find(|pair| Some(*pair) == wanted.split_once('/')))
        .or_else(|| listed().filter(|(_, model)| *model == wanted).min_by_key(|(provider, _)| *provider != usual))
        .or_else(|| wanted.split_once('/'))
        .or(Some((usual, wanted)))
}
