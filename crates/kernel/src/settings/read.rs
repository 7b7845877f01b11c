//! From the file's text to settings. Serde would stop at the first mistake, know no line for an unknown key, and
//! mind letter case, so the tables are walked here.

use std::collections::BTreeSet;

use reins_automation::hooks;
use reins_protocol::{
    Access, HarnessId, HarnessSettings, Language, MemoryMode, Settings, SettingsProblem, TEXT_SIZES, Theme, line_at,
};
use reins_redact::redact;
use toml_edit::{Document, Item, TableLike};

use super::agent_rules;
use super::providers;
use super::proxy;
use super::variables::{Variable, is_name};
use crate::accounts::{NAME_RULE, is_account_name};

const THEMES: [(&str, Theme); 3] = [("system", Theme::System), ("light", Theme::Light), ("dark", Theme::Dark)];
const LANGUAGES: [(&str, Language); 3] = [("system", Language::System), ("en", Language::En), ("zh", Language::Zh)];

/// What a web page or an input method puts in place of TOML's own spaces and punctuation.
const LOOKALIKES: [char; 8] = ['\u{A0}', '\u{3000}', '“', '”', '‘', '’', '＝', '，'];

#[derive(Default)]
pub struct Reading {
    pub settings: Settings,
    pub mistakes: Vec<SettingsProblem>,
    pub warnings: Vec<SettingsProblem>,
    /// Every rule that the file has is in `settings`, whatever other mistakes there are.
    pub has_all_rules: bool,
}

pub fn read(text: &str) -> Reading {
    let mut reader = Reader { text, seen: BTreeSet::new(), reading: Reading::default() };
    match Document::parse(text) {
        Ok(document) => {
            reader.reading.has_all_rules = true;
            reader.table(&[], document.as_table());
            reader.reading.mistakes.extend(hooks::read(text).into_iter().flat_map(|hook| hook.mistakes));
        }
        Err(error) => {
            reader.reading.has_all_rules = !text.to_lowercase().contains("permission");
            let line = error.span().map(|span| line_at(text.as_bytes(), span.start));
            let lookalike = line.and_then(|line| text.lines().nth(line as usize - 1)?.matches(LOOKALIKES).next());
            let advice = lookalike.map(|found| format!("; retype the {found:?} on this line as plain ASCII"));
            let message = format!("This is not valid TOML: {}{}", error.message().trim(), advice.unwrap_or_default());
            reader.reading.mistakes.push(SettingsProblem { line, message });
        }
    }
    reader.reading.mistakes.sort_by_key(|problem| problem.line);
    reader.reading.warnings.sort_by_key(|problem| problem.line);
    reader.reading
}

pub(super) enum Fault {
    Unknown,
    /// What follows the key's name in the message.
    Wrong(String),
}

pub(super) fn must_be(what: impl std::fmt::Display) -> Fault {
    Fault::Wrong(format!("must be {what}"))
}

struct Reader<'a> {
    text: &'a str,
    seen: BTreeSet<String>,
    reading: Reading,
}

impl Reader<'_> {
    fn table(&mut self, parents: &[&str], table: &dyn TableLike) {
        for (key, item) in table.iter() {
            let folded = key.to_lowercase();
            let path = [parents, &[folded.as_str()]].concat();
            let name = path.join(".");
            let outcome = match (is_table(&path) || providers::is_table(&path, item), item.as_table_like()) {
                (true, None) => Err(must_be(format_args!("a table, as in [{name}]"))),
                (true, Some(inner)) if parents == ["provider"] => {
                    let before = self.reading.mistakes.len();
                    self.table(&path, inner);
                    providers::finish(&mut self.reading.settings, &folded, self.reading.mistakes.len() == before)
                }
                (true, Some(inner)) if parents == ["bot"] => {
                    self.table(&path, inner);
                    super::bots::finish(&self.reading.settings.bot, &folded, inner)
                }
                (true, Some(inner)) => {
                    self.table(&path, inner);
                    Ok(())
                }
                // An action's id has a dot, and without quotes that makes a table.
                (false, Some(inner)) if parents.first() == Some(&"shortcuts") => {
                    self.table(&path, inner);
                    Ok(())
                }
                (false, _) => match assign(&mut self.reading.settings, &path, item) {
                    Ok(()) if !self.seen.insert(name.clone()) => Err(Fault::Wrong("is set twice".to_owned())),
                    outcome => outcome,
                },
            };
            let Err(fault) = outcome else { continue };
            let name = redact(&name);
            let span = table.key(key).and_then(|key| key.span()).or(item.span());
            let line = span.map(|span| line_at(self.text.as_bytes(), span.start));
            match fault {
                Fault::Wrong(why) => {
                    self.reading.has_all_rules &= !path[0].starts_with("permission");
                    self.reading.mistakes.push(SettingsProblem { line, message: format!("`{name}` {why}") });
                }
                Fault::Unknown => {
                    // A line added at the end of the file lands in the last table.
                    let belongs_on_top =
                        !parents.is_empty() && assign(&mut Settings::default(), &[&folded], item).is_ok();
                    let advice = if belongs_on_top { "; move it above the first [table]" } else { "" };
                    let message = format!("`{name}` is not a setting{advice}");
                    self.reading.warnings.push(SettingsProblem { line, message });
                }
            }
        }
    }
}

fn is_table(path: &[&str]) -> bool {
    matches!(path, ["defaults" | "notifications" | "proxy" | "shortcuts" | "harness"] | ["harness", _])
        || matches!(path, ["harness", _, "accounts"] | ["memory" | "browser"])
        || matches!(path, ["bot"] | ["bot", _])
        || matches!(path, ["permissions" | "mcp"] | ["mcp", _])
        || matches!(path, ["collaboration"] | ["collaboration", "roles"] | ["collaboration", "roles", _])
}

fn assign(settings: &mut Settings, path: &[&str], item: &Item) -> Result<(), Fault> {
    match path {
        // They are read apart from the rest.
        ["hooks" | "hook"] => {}
        ["theme"] => settings.theme = choice(item, &THEMES)?,
        ["skin"] => settings.skin = text(item)?.map(|id| id.to_lowercase()),
        ["text_size"] => settings.text_size = text_size(item)?,
        ["language"] => settings.language = choice(item, &LANGUAGES)?,
        ["keep_awake"] => settings.keep_awake = switch(item)?,
        ["automatic_backups"] => settings.automatic_backups = switch(item)?,
        ["default_rules"] => settings.default_rules = switch(item)?,
        ["editor"] => settings.editor = text(item)?.map(|line| line.replace('\u{A0}', " ")),
        ["chat_sites"] => settings.chat_sites = super::chat_sites::read(item)?,
        ["defaults", "harness"] => settings.defaults.harness = text(item)?.map(|id| HarnessId(id.to_lowercase())),
        ["defaults", "access"] => {
            settings.defaults.access = choice(item, &Access::ALL.map(|level| (level.name(), level)))?;
        }
        ["notifications", "finished"] => settings.notifications.finished = switch(item)?,
        ["notifications", "asks"] => settings.notifications.asks = switch(item)?,
        ["memory", "mode"] => settings.memory.mode = choice(item, &MemoryMode::ALL.map(|mode| (mode.name(), mode)))?,
        ["memory", "pause_profile"] => settings.memory.pause_profile = switch(item)?,
        ["memory", "distil_with_model"] => settings.memory.distil_with_model = switch(item)?,
        ["browser", "enabled"] => settings.browser.enabled = switch(item)?,
        ["browser", "path"] => settings.browser.path = text(item)?,
        ["collaboration", "enabled"] => settings.collaboration.enabled = switch(item)?,
        ["collaboration", "teams"] => settings.collaboration.teams = switch(item)?,
        ["collaboration", "roles", name, key @ ("harness" | "model")] => {
            let role = settings.collaboration.roles.entry((*name).to_owned()).or_default();
            match *key {
                "harness" => role.harness = text(item)?.map(|id| HarnessId(id.to_lowercase())),
                _ => role.model = text(item)?,
            }
        }
        ["proxy", "url"] => {
            settings.proxy.url = text(item)?.map(|url| proxy::checked_url(&url)).transpose().map_err(Fault::Wrong)?;
        }
        ["proxy", "password"] => return Err(Fault::Wrong(proxy::NO_PASSWORD.to_owned())),
        ["proxy", "password_env"] => settings.proxy.password_env = variable(item)?,
        ["proxy", "no_proxy"] if item.is_array() => settings.proxy.no_proxy = Some(list(item)?.join(", ")),
        ["proxy", "no_proxy"] => settings.proxy.no_proxy = text(item)?,
        ["shortcuts", action @ ..] if !action.is_empty() => {
            settings.shortcuts.insert(action.join("."), text(item)?.unwrap_or_default());
        }
        ["permissions", "allow"] => settings.permissions.allow = agent_rules::rules(item)?,
        ["permissions", "ask"] => settings.permissions.ask = agent_rules::rules(item)?,
        ["permissions", "deny"] => settings.permissions.deny = agent_rules::rules(item)?,
        // With a mere warning, a rule under a misspelt key would silently not hold.
        ["permissions", key] if assign(&mut Settings::default(), &[key], item).is_err() => {
            return Err(must_be("`allow`, `ask` or `deny`"));
        }
        ["permission"] => return Err(must_be("[permissions]")),
        ["bot", name, key] => super::bots::assign(&mut settings.bot, name, key, item)?,
        ["mcp", name, key] => super::mcp::assign(&mut settings.mcp, name, key, item)?,
        ["harness", _, "accounts", name] if !is_account_name(name) => {
            return Err(Fault::Wrong(format!("cannot be an account's name; use {NAME_RULE}")));
        }
        ["harness", id, "accounts", name] => {
            settings.harness.entry((*id).into()).or_default().accounts.insert((*name).to_owned(), text(item)?);
        }
        ["provider" | "agent", ..] => providers::assign(settings, path, item)?,
        [name] if name.starts_with("provider") || name.ends_with("api_key") => {
            return Err(providers::unknown(path, item));
        }
        ["harness", id, key] => assign_harness(settings.harness.entry((*id).into()).or_default(), key, item)?,
        _ => return Err(Fault::Unknown),
    }
    Ok(())
}

fn assign_harness(harness: &mut HarnessSettings, key: &str, item: &Item) -> Result<(), Fault> {
    match key {
        "path" => harness.path = text(item)?,
        "model" => harness.model = text(item)?,
        "effort" => harness.effort = text(item)?.map(|effort| effort.to_lowercase()),
        "account" => harness.account = text(item)?.map(|name| name.to_lowercase()),
        "args" => {
            harness.args = list(item)?;
            let line = harness.args.join(" ");
            if redact(&line) != line {
                return Err(Fault::Wrong("must not hold a secret, since any program can read a command line".into()));
            }
        }
        "env" => {
            harness.env = list(item)?;
            harness.env.iter().try_for_each(|entry| Variable::parse(entry).map(drop)).map_err(Fault::Wrong)?;
        }
        "command" => {
            let command = list(item).ok().filter(|words| words.first().is_some_and(|program| !program.is_empty()));
            harness.command = Some(command.ok_or_else(|| must_be(r#"a list, as in ["my-agent", "--acp"]"#))?);
        }
        _ => return Err(Fault::Unknown),
    }
    Ok(())
}

/// Blank text stands for none.
pub(super) fn text(item: &Item) -> Result<Option<String>, Fault> {
    let text = item.as_str().ok_or_else(|| must_be("text in quotes"))?.trim();
    if text.contains(char::is_control) {
        // As "C:\tools\new" has.
        return Err(Fault::Wrong("has a control character; put a path with backslashes in 'single quotes'".to_owned()));
    }
    Ok((!text.is_empty()).then(|| text.to_owned()))
}

pub(super) fn list(item: &Item) -> Result<Vec<String>, Fault> {
    let words = item.as_array().and_then(|words| words.iter().map(|word| word.as_str().map(str::to_owned)).collect());
    words.ok_or_else(|| must_be("a list of text in quotes"))
}

pub(super) fn switch(item: &Item) -> Result<bool, Fault> {
    item.as_bool().ok_or_else(|| must_be("true or false, without quotes"))
}

pub(super) fn choice<T: Copy>(item: &Item, choices: &[(&str, T)]) -> Result<T, Fault> {
    let word = item.as_str().unwrap_or_default().trim();
    choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, value)| *value).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| format!("\"{name}\"")).collect();
        must_be(format_args!("one of {}", names.join(", ")))
    })
}

fn text_size(item: &Item) -> Result<u8, Fault> {
    let size = item.as_integer().and_then(|size| u8::try_from(size).ok()).filter(|size| TEXT_SIZES.contains(size));
    let (least, most) = TEXT_SIZES.into_inner();
    size.ok_or_else(|| must_be(format_args!("a whole number from {least} to {most}, without quotes")))
}

fn variable(item: &Item) -> Result<Option<String>, Fault> {
    match text(item)? {
        Some(name) if !is_name(&name) => Err(must_be("the name of an environment variable, such as PROXY_PASSWORD")),
        name => Ok(name),
    }
}
