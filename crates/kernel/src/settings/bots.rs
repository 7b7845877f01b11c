//! Reads and writes `[bot.NAME]`.

use std::collections::BTreeMap;

use reins_agent::providers::check;
use reins_protocol::{Access, BotService, BotSettings, ChatPolicy, HarnessId};
use toml_edit::{Item, TableLike, Value};

use super::Edit;
use super::read::{Fault, choice, must_be, switch, text};

const MOST_BOTS: usize = 20;
const NEEDED: [&str; 4] = ["service", "app_id", "project", "harness"];
const NO_SECRET: &str = "must not hold a secret; store that with `reins bot add --secret-stdin`, \
    or export it and name the variable in `secret_env`";

pub fn assign(bots: &mut BTreeMap<String, BotSettings>, name: &str, key: &str, item: &Item) -> Result<(), Fault> {
    let bot = bots.entry(name.to_owned()).or_insert_with(|| BotSettings {
        service: BotService::Feishu,
        app_id: String::new(),
        secret_env: None,
        base_url: None,
        token_url: None,
        project: String::new(),
        harness: HarnessId::from(""),
        access: Access::Ask,
        private: ChatPolicy::AllowList,
        groups: ChatPolicy::AllowList,
        enabled: true,
    });
    let filled = || text(item)?.ok_or_else(|| must_be("filled in"));
    let policy = || choice(item, &ChatPolicy::ALL.map(|one| (one.name(), one)));
    match key {
        "service" => bot.service = choice(item, &BotService::ALL.map(|one| (one.name(), one)))?,
        // QQ's is a number.
        "app_id" => bot.app_id = item.as_integer().map_or_else(filled, |number| Ok(number.to_string()))?,
        "secret_env" => {
            bot.secret_env = text(item)?.map(|name| check::variable(&name)).transpose().map_err(Fault::Wrong)?;
        }
        "base_url" => bot.base_url = text(item)?.map(|url| bot_address(&url)).transpose().map_err(Fault::Wrong)?,
        "token_url" => bot.token_url = text(item)?.map(|url| bot_address(&url)).transpose().map_err(Fault::Wrong)?,
        "project" => bot.project = filled()?,
        "harness" => bot.harness = HarnessId(filled()?.to_lowercase()),
        "access" => bot.access = choice(item, &Access::ALL.map(|level| (level.name(), level)))?,
        "private" => bot.private = policy()?,
        "groups" => bot.groups = policy()?,
        "enabled" => bot.enabled = switch(item)?,
        _ if key.ends_with("secret") || key.ends_with("token") => return Err(Fault::Wrong(NO_SECRET.to_owned())),
        _ => return Err(Fault::Unknown),
    }
    Ok(())
}

/// What can be said only of the whole table.
pub fn finish(bots: &BTreeMap<String, BotSettings>, name: &str, table: &dyn TableLike) -> Result<(), Fault> {
    // The name becomes that of a file.
    if check::name(name).ok().as_deref() != Some(name) {
        return Err(Fault::Wrong("must have a name of up to 40 letters, digits, hyphens and underscores".to_owned()));
    }
    if let Some(key) = NEEDED.iter().find(|needed| !table.iter().any(|(key, _)| key.eq_ignore_ascii_case(needed))) {
        return Err(Fault::Wrong(format!("needs `{key}`")));
    }
    let app = |bot: &BotSettings| (bot.service, bot.app_id.clone());
    let twins = bots.values().filter(|other| bots.get(name).map(app) == Some(app(other))).count();
    match (twins > 1, bots.len() > MOST_BOTS) {
        (true, _) => Err(Fault::Wrong("has the `app_id` of another bot, and the two would share its messages".into())),
        (_, true) => Err(Fault::Wrong(format!("is one too many: there may be {MOST_BOTS} bots"))),
        _ => Ok(()),
    }
}

/// In its plain form. The secret is sent there, so only this machine may be reached without TLS.
pub fn bot_address(text: &str) -> Result<String, String> {
    match check::base_url(text) {
        Ok((url, _)) if !check::is_exposed(&url) => Ok(url),
        _ => Err("must be an https address with no query, as in https://open.feishu.cn".to_owned()),
    }
}

/// Key by key, so that a replaced bot keeps its comments.
pub fn bot_edits(name: &str, bot: &BotSettings) -> Vec<Edit> {
    let values: [(&str, Option<Value>); 11] = [
        ("service", Some(bot.service.name().into())),
        ("app_id", Some(Value::from(&bot.app_id))),
        ("secret_env", bot.secret_env.as_ref().map(Value::from)),
        ("base_url", bot.base_url.as_ref().map(Value::from)),
        ("token_url", bot.token_url.as_ref().map(Value::from)),
        ("project", Some(Value::from(&bot.project))),
        ("harness", Some(bot.harness.as_str().into())),
        ("access", Some(bot.access.name().into())),
        ("private", Some(bot.private.name().into())),
        ("groups", Some(bot.groups.name().into())),
        ("enabled", (!bot.enabled).then(|| false.into())),
    ];
    values.into_iter().map(|(key, value)| (["bot", name, key].map(str::to_owned).to_vec(), value)).collect()
}

#[cfg(test)]
mod tests {
    use reins_protocol::{Access, ChatPolicy};

    use crate::settings::read::read;

    const SAMPLE: &str = "[bot.work]\nservice = 'qq'\napp_id = '102'\nproject = '/a b/项目'\nharness = 'pi'\n";

    #[test]
    fn a_bot_reads_the_same_however_it_is_saved_and_is_closed_by_default() {
        let clean = read(SAMPLE).settings;
        let bot = &clean.bot["work"];
        assert_eq!((bot.private, bot.groups, bot.access), (ChatPolicy::AllowList, ChatPolicy::AllowList, Access::Ask));
        for variant in [
            format!("\u{FEFF}{}", SAMPLE.replace('\n', "\r\n\r\n")),
            SAMPLE.replace("bot.work", "Bot.WORK").replace("service = 'qq'", "Service = ' QQ'"),
            SAMPLE.replace("'102'", "102"),
        ] {
            let reading = read(&variant);
            assert_eq!((reading.mistakes, &reading.settings), (vec![], &clean), "{variant}");
        }
    }

    #[test]
    fn each_mistake_has_its_line_and_no_secret_is_quoted() {
        for (text, line) in [
            (format!("{SAMPLE}app_secret = 'zq81'"), 6),
            (format!("{SAMPLE}base_url = 'http://chat.example'"), 6),
            (format!("{SAMPLE}groups = 'everyone'"), 6),
            (format!("{SAMPLE}{}", SAMPLE.replace("work", "twin")), 6),
            (SAMPLE.replace("work", "'../x'"), 1),
            (SAMPLE.replace("service = 'qq'", ""), 1),
        ] {
            let mistakes = read(&text).mistakes;
            assert_eq!(mistakes.iter().map(|mistake| mistake.line).collect::<Vec<_>>(), [Some(line)], "{text}");
            assert!(!mistakes[0].message.contains("zq81"));
        }
    }
}
