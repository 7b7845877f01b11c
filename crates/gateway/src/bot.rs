//! One running bot: it hears its service, decides who is speaking, and follows its sessions.

use std::sync::{Arc, Mutex};

use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt};
use reins_protocol::*;
use tokio::sync::{Notify, mpsc};

use crate::command::{self, Command, Verdict};
use crate::guests::Guests;
use crate::host::{Host, News};
use crate::record::{Record, RecordFile};
use crate::wire::{Chat, Click, Heard, Message, Wire};
use crate::words::{self, Words};

const INBOX: usize = 256;

pub struct Bot {
    pub(crate) settings: BotSettings,
    pub(crate) file: RecordFile,
    pub(crate) wire: Box<dyn Wire>,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) secret: String,
    chinese: bool,
    /// This process has changed the record, and so perhaps the outbox.
    pub(crate) changed: Notify,
    pub(crate) guests: Mutex<Guests>,
    /// Held while a session is read and its chat told, so that an older reading never undoes a newer one.
    pub(crate) following: tokio::sync::Mutex<()>,
}

/// Work that may take minutes, and must not keep `/stop` waiting.
pub(crate) enum Job {
    /// A plan may be reviewed before it is approved.
    Settle(Chat, String, Verdict),
    Guest(Message),
}

impl Bot {
    /// The settings' project must be the folder's real path, as sessions have it.
    pub fn new(
        settings: BotSettings,
        file: RecordFile,
        wire: Box<dyn Wire>,
        host: Arc<dyn Host>,
        secret: String,
        chinese: bool,
    ) -> Self {
        let (changed, guests, following) = Default::default();
        Self { settings, file, wire, host, secret, chinese, changed, guests, following }
    }

    /// It returns only with what the user must mend.
    pub fn run(&self, news: mpsc::Receiver<News>) -> BoxFuture<'_, ReinsError> {
        self.serve(news).boxed()
    }

    async fn serve(&self, mut news: mpsc::Receiver<News>) -> ReinsError {
        let (inbox, mut heard) = mpsc::channel(INBOX);
        let (jobs, to_do) = unbounded();
        let hearing = async {
            self.report(self.own_up().await).await;
            while let Some(heard) = heard.recv().await {
                self.report(self.hear(heard, &jobs).await).await;
            }
        };
        let working = to_do.for_each_concurrent(None, |job| self.work(job).boxed()).boxed();
        let following = async {
            while let Some(news) = news.recv().await {
                let outcome = match news {
                    News::Session(session) => self.follow(&session).await,
                    News::Anything => self.follow_all().await,
                };
                self.report(outcome).await;
            }
        };
        let rest = async { tokio::join!(hearing, working, following, self.deliver()) };
        tokio::select! {
            error = self.wire.listen(inbox) => error,
            _ = rest => ReinsError::internal("a bot stopped sending"),
        }
    }

    async fn work(&self, job: Job) {
        let outcome = match job {
            Job::Settle(chat, tag, verdict) => self.explain(&chat, self.settle(&chat, &tag, verdict).await).await,
            Job::Guest(message) => self.answer_guest(&message).await,
        };
        self.report(outcome).await;
    }

    async fn hear(&self, heard: Heard, jobs: &UnboundedSender<Job>) -> Result<()> {
        let job = match heard {
            Heard::Connected => return self.change(|record| record.status = BotStatus::Connected).await,
            Heard::Lost(why) => {
                self.trouble(&why).await;
                return self.change(|record| record.status = BotStatus::Connecting).await;
            }
            Heard::Message(message) => self.hear_message(message).await?,
            Heard::Click(click) => self.hear_click(click).await?,
        };
        job.map_or(Ok(()), |job| jobs.unbounded_send(job).map_err(ReinsError::internal))
    }

    async fn hear_message(&self, message: Message) -> Result<Option<Job>> {
        if !self.serves(message.chat.kind) {
            return Ok(None);
        }
        let command = command::parse(&message.text);
        let (heard, has_prompt) = (message.clone(), matches!(command, Command::Prompt(_) | Command::Switch(_)));
        let admit = move |record: &mut Record| {
            record.first_sight(&heard.id, &heard.sender).then(|| {
                record.readdress(&heard);
                let paired = record.is_paired(&heard.sender);
                if paired {
                    record.enter(&heard.chat, &heard.sender, &heard.id);
                    record.in_hand = has_prompt.then_some(heard.chat);
                }
                paired
            })
        };
        let Some(paired) = self.change(admit).await? else { return Ok(None) };
        let chat = &message.chat;
        let outcome = match command {
            Command::Pair(code) => return self.pair(&message, code).await.map(|()| None),
            command if !paired => return self.hear_other(&message, command).await,
            Command::Settle(tag, verdict) => return Ok(Some(Job::Settle(chat.clone(), tag, verdict))),
            Command::Prompt("") => self.tell(chat, self.say(words::ONLY_TEXT)).await,
            Command::Prompt(text) => self.prompt(chat, text).await,
            Command::New => self.new_session(chat).await,
            Command::Stop => self.stop(chat).await,
            Command::Switch(target) => self.switch(chat, target).await,
            Command::Status => self.status(chat).await,
            Command::Help => self.tell(chat, self.say(words::HELP)).await,
        };
        self.change(|record| record.in_hand = None).await?;
        self.explain(chat, outcome).await.map(|()| None)
    }

    /// A prompt that was cut off may have reached its session, so it is not run again: its chat is told.
    async fn own_up(&self) -> Result<()> {
        let Some(chat) = self.file.read().await?.in_hand else { return Ok(()) };
        self.tell(&chat, self.say(words::CUT_OFF)).await?;
        self.change(|record| record.in_hand = None).await
    }

    /// Anyone who sees a card can click it.
    async fn hear_click(&self, Click { id, chat, sender, value }: Click) -> Result<Option<Job>> {
        let Command::Settle(tag, verdict) = command::parse(&value) else { return Ok(None) };
        let admit = move |record: &mut Record| {
            let counts = record.is_paired(&sender) && record.first_sight(&id, &sender);
            record.room(&chat).filter(|_| counts).map(|room| room.chat.clone())
        };
        let chat = self.change(admit).await?.filter(|chat| self.serves(chat.kind));
        Ok(chat.map(|chat| Job::Settle(chat, tag, verdict)))
    }

    async fn pair(&self, message: &Message, code: &str) -> Result<()> {
        let (heard, code) = (message.clone(), code.to_owned());
        let attempt = move |record: &mut Record| {
            record.pair(&heard, &code, now()).then(|| record.owner.as_ref() == Some(&heard.chat.id))
        };
        let Some(is_owner) = self.change(attempt).await? else {
            return self.notify_other(message, words::WRONG_CODE).await;
        };
        let owner = if is_owner { self.say(words::OWNER) } else { "" };
        self.tell(&message.chat, &format!("{} {owner}\n\n{}", self.say(words::PAIRED), self.say(words::HELP))).await?;
        self.follow_all().await
    }

    /// Tells paired people why their command failed.
    async fn explain(&self, chat: &Chat, outcome: Result<()>) -> Result<()> {
        let Err(error) = outcome else { return Ok(()) };
        self.tell(chat, &format!("{}{error}", self.say(words::COULD_NOT))).await
    }

    async fn report(&self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.trouble(&error.to_string()).await;
        }
    }

    pub(crate) async fn trouble(&self, message: &str) {
        let message = crate::text::safe(message, &self.secret);
        tracing::warn!(why = message, "a bot is in trouble");
        let _ = self.file.change(move |record| record.note_trouble(&message)).await;
    }

    pub(crate) async fn change<T: Send + 'static>(
        &self,
        change: impl FnOnce(&mut Record) -> T + Send + 'static,
    ) -> Result<T> {
        let outcome = self.file.change(change).await;
        self.changed.notify_one();
        outcome
    }

    pub(crate) fn policy(&self, kind: ChatKind) -> ChatPolicy {
        match kind {
            ChatKind::Private => self.settings.private,
            ChatKind::Group => self.settings.groups,
        }
    }

    pub(crate) fn serves(&self, kind: ChatKind) -> bool {
        self.policy(kind) != ChatPolicy::Off
    }

    pub(crate) fn say(&self, (english, chinese): Words) -> &'static str {
        if self.chinese { chinese } else { english }
    }
}
