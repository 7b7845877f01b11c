//! Chat bots: the commands. Any process carries them out; the one with the background lock runs the bots.

mod host;
mod running;
mod stopping;

use reins_agent::providers::{Slot, check, is_set_up};
use reins_gateway::{RecordFile, addresses};
use reins_protocol::*;

use crate::settings::{Edit, bot_address, bot_edits};
use crate::{Kernel, blocking};

impl Kernel {
    pub async fn bot_list(&self) -> Result<Vec<BotInfo>> {
        let mut bots = Vec::new();
        for (name, settings) in self.settings().await.bot {
            let file = self.bot_record(&name, &settings);
            let record = file.read().await.unwrap_or_else(|error| reins_gateway::Record::failed(&error));
            let status = match (settings.enabled, file.is_running().await) {
                (false, _) => BotStatus::Off,
                (true, false) => BotStatus::Stopped,
                (true, true) => record.status,
            };
            let chats = record.chats();
            bots.push(BotInfo { name, settings, status, last_error: record.last_error, people: record.people, chats });
        }
        Ok(bots)
    }

    pub async fn bot_change(&self, name: String, action: BotAction) -> Result<Option<PairingCode>> {
        let name = check::name(&name).map_err(|why| ReinsError::invalid(format!("A bot's name {why}")))?;
        let old = self.settings().await.bot.remove(&name);
        let unknown =
            || ReinsError::new(ErrorCode::NotFound, format!("There is no bot `{name}`")).hint("See `reins bot list`.");
        let file = old.as_ref().map(|old| self.bot_record(&name, old)).ok_or_else(unknown);
        match action {
            BotAction::Save { replace: false, .. } if old.is_some() => {
                return Err(ReinsError::new(ErrorCode::Exists, format!("There is already a bot `{name}`"))
                    .hint("Choose another name, or use --replace."));
            }
            BotAction::Save { settings, secret, .. } => self.save_bot(&name, *settings, secret, old).await?,
            BotAction::Enable { on } => {
                let file = file?;
                self.edit_bots(vec![(vec!["bot".into(), name.clone(), "enabled".into()], (!on).then(|| false.into()))])
                    .await?;
                if !on {
                    self.stop_chats(&file, None).await;
                }
                file.change(|record| record.revision = now()).await?;
            }
            BotAction::Remove => {
                let file = file?;
                self.edit_bots(vec![(vec!["bot".into(), name.clone()], None)]).await?;
                self.stop_chats(&file, None).await;
                file.erase().await?;
                self.forget_bot_secret(&name, old.as_ref()).await;
            }
            BotAction::Pair { label, owner } => {
                return file?.change(move |record| Some(record.new_code(label.as_deref(), owner, now()))).await;
            }
            BotAction::Unpair { person } => {
                let file = file?;
                self.unpair(&file, person).await?;
            }
            BotAction::Owner { chat } => file?.change(move |record| record.choose_owner(chat)).await??,
        }
        self.announce_reload().await;
        Ok(None)
    }

    async fn save_bot(
        &self,
        name: &str,
        mut bot: BotSettings,
        secret: Option<String>,
        old: Option<BotSettings>,
    ) -> Result<()> {
        // A file with a mistake stops this here, before a secret is stored.
        let settings = self.edit_bots(Vec::new()).await?;
        bot.app_id = bot.app_id.trim().to_owned();
        bot.project = self.folder(&bot.project).await?;
        for url in [&mut bot.base_url, &mut bot.token_url].into_iter().flatten() {
            *url = bot_address(url).map_err(|why| ReinsError::invalid(format!("The service's address {why}")))?;
        }
        self.harness_for(&SessionConfig { access: bot.access, ..SessionConfig::new(bot.harness.clone()) }).await?;
        require_model_for_guests(&bot, &settings)?;
        let is_kept = old.as_ref().is_some_and(|old| old.secret_env.is_none() && seal(old) == seal(&bot));
        let secret = match (&bot.secret_env, secret) {
            (Some(_), _) => None,
            (None, None) if is_kept => None,
            (None, Some(secret)) => Some(checked_secret(&secret)?),
            (None, None) => {
                return Err(ReinsError::invalid("The bot needs its app's secret")
                    .hint("Give it, as with --secret-stdin, or name a variable that holds it, as with --secret-env."));
            }
        };
        if secret.is_some() {
            reins_agent::providers::check_keyring().await.map_err(|error| {
                error.hint("Export the secret in your shell's profile, and name its variable, as with --secret-env.")
            })?;
        }
        let file = self.bot_record(name, &bot);
        if old.is_none() {
            // Those of a bot that was taken out of the settings by hand must not come back.
            file.erase().await?;
        }
        // Before the secret, so that settings which are refused cannot cost a bot the one that it has.
        self.edit_bots(bot_edits(name, &bot)).await?;
        if let Some(secret) = secret
            && let Err(error) = self.bot_slot(name).save(&seal(&bot), &secret).await
        {
            let back =
                old.as_ref().map_or_else(|| vec![(vec!["bot".into(), name.into()], None)], |old| bot_edits(name, old));
            self.edit_bots(back).await?;
            return Err(error);
        }
        if bot.secret_env.is_some() {
            self.forget_bot_secret(name, old.as_ref()).await;
        }
        if old.as_ref().is_some_and(|old| bot.access < old.access) {
            self.stop_chats(&file, Some(bot.access)).await;
        }
        file.change(|record| (record.revision, record.last_error) = (now(), None)).await
    }

    async fn bot_secret(&self, name: &str, bot: &BotSettings) -> Result<String> {
        let Some(variable) = &bot.secret_env else {
            return self.bot_slot(name).load(&seal(bot)).await?.ok_or_else(|| {
                ReinsError::new(ErrorCode::Keyring, "The keyring has no secret for this app at this address")
                    .hint("Give it again on the Chat bots page, or with `reins bot add --replace --secret-stdin`.")
            });
        };
        let secret = self.user_environment().await.get(variable).ok_or_else(|| {
            ReinsError::invalid(format!("The secret comes from ${variable}, which is not set"))
                .hint("Export it and start Reins again, or keep the secret in the keyring.")
        })?;
        checked_secret(&secret.to_string_lossy())
    }

    async fn forget_bot_secret(&self, name: &str, old: Option<&BotSettings>) {
        if old.is_some_and(|old| old.secret_env.is_none())
            && let Err(error) = self.bot_slot(name).clear().await
        {
            tracing::warn!(%error, bot = name, "a secret that is not used stays in the keyring");
        }
    }

    fn bot_slot(&self, name: &str) -> Slot {
        Slot::named(format!("bot {name} in {}", self.shared.options.home.display()))
    }

    fn bot_record(&self, name: &str, settings: &BotSettings) -> RecordFile {
        RecordFile::new(&self.shared.options.home, name, settings)
    }

    async fn edit_bots(&self, edits: Vec<Edit>) -> Result<Settings> {
        let file = self.shared.settings.clone();
        blocking(move || Ok(file.change_all(edits)?.settings)).await
    }
}

/// What a secret is stored for, so that nobody who can edit the settings can have it sent elsewhere.
fn seal(bot: &BotSettings) -> String {
    let (base_url, token_url) = addresses(bot);
    format!("{} {base_url} {token_url}", bot.app_id)
}

fn checked_secret(text: &str) -> Result<String> {
    check::key(text).map(str::to_owned).map_err(|why| ReinsError::invalid(format!("The app's secret {why}")))
}

/// No harness can be kept from all of its own tools, rules and memory, so none answers a guest.
fn require_model_for_guests(bot: &BotSettings, settings: &Settings) -> Result<()> {
    if is_set_up(settings) || ![bot.private, bot.groups].contains(&ChatPolicy::Open) {
        return Ok(());
    }
    Err(ReinsError::new(
        ErrorCode::Unsupported,
        "An open chat needs a provider, whose model answers those who are not paired",
    )
    .hint("Add one with `reins provider add` or in Settings → Providers, or keep to the allow-list."))
}
