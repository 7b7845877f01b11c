//! Keeps one task running for each bot that the settings switch on.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use reins_gateway::{Bot, RecordFile};
use reins_protocol::*;
use tokio::task::{AbortHandle, JoinSet};

use super::host::BotHost;
use crate::Kernel;

/// For what may mend itself, such as a keyring that is locked or a disk that is not mounted yet.
const RETRY: Duration = Duration::from_secs(300);

/// A bot starts again when any of this changes.
#[derive(Clone, PartialEq)]
struct Wanted {
    settings: BotSettings,
    revision: Timestamp,
    language: Language,
    proxy: ProxySettings,
}

impl Kernel {
    /// It goes on until it is dropped, which ends the bots.
    pub async fn run_bots(&self) {
        let (Ok(mut saved), Ok(mut changes)) = (self.settings_watch().await, self.changes_watch().await) else {
            return tracing::warn!("bots cannot run in this process");
        };
        let (mut tasks, mut running) = (JoinSet::new(), BTreeMap::<String, (Wanted, AbortHandle)>::new());
        loop {
            tokio::select! {
                Some(_) = saved.recv() => {}
                // A new secret changes nothing in the settings.
                Some(change) = changes.recv() => if change != Change::Reload { continue },
                else => return,
            }
            let wanted = self.wanted_bots().await;
            let mut lowered = Vec::new();
            for (name, (was, task)) in running.extract_if(.., |name, (was, _)| wanted.get(name) != Some(&*was)) {
                task.abort();
                // One that was switched off or removed has none.
                let access = wanted.get(&name).map(|new| new.settings.access);
                if access < Some(was.settings.access) {
                    lowered.push((self.bot_record(&name, &was.settings), access));
                }
            }
            // The settings may have been edited by hand, which no command has seen.
            for (file, access) in lowered {
                self.stop_chats(&file, access).await;
            }
            while tasks.try_join_next().is_some() {}
            for (name, bot) in wanted {
                let start = || (bot.clone(), tasks.spawn(self.clone().keep_bot(name.clone(), bot.clone())));
                running.entry(name.clone()).or_insert_with(start);
            }
        }
    }

    async fn wanted_bots(&self) -> BTreeMap<String, Wanted> {
        let Settings { mut bot, language, proxy, .. } = self.settings().await;
        bot.retain(|_, settings| settings.enabled);
        let mut wanted = BTreeMap::new();
        for (name, settings) in bot {
            let revision = self.bot_record(&name, &settings).read().await.map_or(0, |record| record.revision);
            wanted.insert(name, Wanted { settings, revision, language, proxy: proxy.clone() });
        }
        wanted
    }

    async fn keep_bot(self, name: String, wanted: Wanted) {
        let file = self.bot_record(&name, &wanted.settings);
        // Before the lock, so that what an earlier run left is never taken for this one's.
        let _ = file.change(|record| record.status = BotStatus::Connecting).await;
        let _running = file.hold_running().await;
        loop {
            let outcome = self.run_bot(&name, &wanted, &file).await;
            let (Ok(error) | Err(error)) = &outcome;
            tracing::warn!(bot = name, %error, "a bot does not run");
            let message = error.to_string();
            let fail = move |record: &mut reins_gateway::Record| {
                record.status = BotStatus::Failed;
                record.note_trouble(&message);
            };
            let _ = file.change(fail).await;
            match outcome {
                // A service that has refused the bot may ban one that keeps trying.
                Ok(_) => std::future::pending().await,
                Err(_) => tokio::time::sleep(RETRY).await,
            }
        }
    }

    /// Gives the service's refusal, or fails if the bot could not begin.
    async fn run_bot(&self, name: &str, wanted: &Wanted, file: &RecordFile) -> Result<ReinsError> {
        let settings = BotSettings { project: self.folder(&wanted.settings.project).await?, ..wanted.settings.clone() };
        super::require_model_for_guests(&settings, &self.settings().await)?;
        let (secret, environment) = (self.bot_secret(name, &settings).await?, self.environment().await);
        let locale = ["LC_ALL", "LC_MESSAGES", "LANG"]
            .iter()
            .find_map(|name| environment.get(name).filter(|set| !set.is_empty()));
        let chinese = match wanted.language {
            Language::System => locale.is_some_and(|locale| locale.as_encoded_bytes().starts_with(b"zh")),
            language => language == Language::Zh,
        };
        file.change(|record| record.status = BotStatus::Connecting).await?;
        let wire = reins_gateway::wire_for(&settings, secret.clone(), environment)?;
        let bot = Bot::new(settings, file.clone(), wire, Arc::new(BotHost(self.clone())), secret, chinese);
        Ok(bot.run(self.news_for_bots().await?).await)
    }
}
