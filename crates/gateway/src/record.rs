//! What a bot remembers: `bots/NAME.json` in the home. Any process may change it, under a lock.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use reins_protocol::*;
use serde::{Deserialize, Serialize};

use crate::pairing::Pairing;
use crate::wire::{Chat, Outgoing};

/// Of paired people, and as many of others, so that a flood of theirs cannot make a prompt run twice.
const SEEN_IDS: usize = 2000;
const HANDOVER_POLL: Duration = Duration::from_millis(50);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// Ids mean something to one app only.
    app: String,
    /// It changes when the bot must start again though its settings have not, as for a new secret.
    pub revision: Timestamp,
    pub status: BotStatus,
    pub last_error: Option<BotTrouble>,
    pub people: Vec<BotPerson>,
    pub(crate) pairing: Option<Pairing>,
    pub(crate) chats: Vec<Room>,
    pub(crate) owner: Option<String>,
    pub(crate) asked: Vec<Asked>,
    pub(crate) outbox: Vec<Letter>,
    /// The chat whose prompt is on its way to a session. The service will not deliver it again.
    pub(crate) in_hand: Option<Chat>,
    seen: VecDeque<String>,
    seen_of_others: VecDeque<String>,
}

/// A chat in which a paired person has written.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Room {
    pub chat: Chat,
    pub people: Vec<String>,
    pub latest_message: String,
    pub session: Option<SessionId>,
    /// The last turn of `session` whose end the chat has been told of.
    pub told: TurnNumber,
    pub told_of_pause: bool,
    /// All that `/switch` may go to, newest first.
    pub sessions: Vec<SessionId>,
}

/// A request that was put to a chat, and still waits.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Asked {
    pub tag: String,
    pub chat: String,
    pub session: SessionId,
    /// Of all of it, since its number comes again after a backup is restored.
    pub digest: String,
    /// What was cut short cannot be allowed from the chat.
    pub shown_whole: bool,
}

/// A message that has yet to be sent.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Letter {
    pub id: String,
    pub message: Outgoing,
    /// Of the request that it shows.
    pub tag: Option<String>,
    pub expires_at: Timestamp,
}

impl Record {
    /// In place of one that cannot be read.
    pub fn failed(error: &ReinsError) -> Self {
        let mut record = Self { status: BotStatus::Failed, ..Self::default() };
        record.note_trouble(&error.to_string());
        record
    }

    pub(crate) fn is_paired(&self, person: &str) -> bool {
        self.people.iter().any(|paired| paired.id == person)
    }

    pub(crate) fn room(&self, chat: &str) -> Option<&Room> {
        self.chats.iter().find(|room| room.chat.id == chat)
    }

    pub(crate) fn room_mut(&mut self, chat: &str) -> Option<&mut Room> {
        self.chats.iter_mut().find(|room| room.chat.id == chat)
    }

    /// Notes that a paired person has written in a chat.
    pub(crate) fn enter(&mut self, chat: &Chat, person: &str, message: &str) {
        if self.room(&chat.id).is_none() {
            self.chats.push(Room {
                chat: chat.clone(),
                people: Vec::new(),
                latest_message: String::new(),
                session: None,
                told: 0,
                told_of_pause: false,
                sessions: Vec::new(),
            });
        }
        if let Some(room) = self.room_mut(&chat.id) {
            message.clone_into(&mut room.latest_message);
            if !room.people.iter().any(|known| known == person) {
                room.people.push(person.to_owned());
            }
        }
    }

    /// Whether this is the first delivery of a message or click.
    pub(crate) fn first_sight(&mut self, id: &str, sender: &str) -> bool {
        let id = digest(id);
        if self.seen.contains(&id) || self.seen_of_others.contains(&id) {
            return false;
        }
        let seen = if self.is_paired(sender) { &mut self.seen } else { &mut self.seen_of_others };
        if seen.len() >= SEEN_IDS {
            seen.pop_front();
        }
        seen.push_back(id);
        true
    }

    /// A chat that is left with no paired person hears nothing more, not even what was waiting to be sent.
    pub fn unpair(&mut self, person: &str) -> Result<()> {
        if !self.is_paired(person) {
            return Err(ReinsError::new(ErrorCode::NotFound, "Nobody with this id is paired with the bot")
                .hint("See `reins bot people`."));
        }
        self.people.retain(|paired| paired.id != person);
        self.chats.iter_mut().for_each(|room| room.people.retain(|known| known != person));
        let left: Vec<_> = self.chats.extract_if(.., |room| room.people.is_empty()).map(|room| room.chat.id).collect();
        self.owner.take_if(|owner| left.contains(owner));
        self.asked.retain(|asked| !left.contains(&asked.chat));
        self.outbox.retain(|letter| !left.contains(&letter.message.chat.id));
        Ok(())
    }

    /// Those of the chats in which a person has written, and whether each is the one that its chat has now.
    pub fn sessions_of(&self, person: &str) -> Vec<(SessionId, bool)> {
        let mut sessions = Vec::new();
        for room in self.chats.iter().filter(|room| room.people.iter().any(|known| known == person)) {
            sessions.extend(room.sessions.iter().map(|id| (id.clone(), room.session.as_ref() == Some(id))));
        }
        sessions
    }

    /// No chat can write in it, or switch to it, any more.
    pub fn forget_session(&mut self, session: &SessionId) {
        for room in &mut self.chats {
            room.sessions.retain(|id| id != session);
            if room.session.as_ref() == Some(session) {
                room.session = None;
            }
        }
    }

    pub fn choose_owner(&mut self, chat: Option<String>) -> Result<()> {
        if chat.as_deref().is_some_and(|chat| self.room(chat).is_none()) {
            return Err(ReinsError::new(ErrorCode::NotFound, "No paired person has written in a chat with this id")
                .hint("See `reins bot people`."));
        }
        self.owner = chat;
        Ok(())
    }

    pub fn chats(&self) -> Vec<BotChat> {
        let describe = |Room { chat, session, .. }: &Room| BotChat {
            id: chat.id.clone(),
            kind: chat.kind,
            session: session.clone(),
            owner: self.owner.as_ref() == Some(&chat.id),
        };
        self.chats.iter().map(describe).collect()
    }

    pub fn note_trouble(&mut self, message: &str) {
        let message = reins_redact::redact(message).chars().take(500).collect();
        self.last_error = Some(BotTrouble { message, at: now() });
    }
}

pub(crate) fn digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..24].to_owned()
}

/// Where one bot's record is.
#[derive(Clone)]
pub struct RecordFile {
    folder: PathBuf,
    name: String,
    app: String,
}

impl RecordFile {
    /// The name must have come from the settings, which makes it fit for a file.
    pub fn new(home: &Path, name: &str, settings: &BotSettings) -> Self {
        let app = format!("{} {}", settings.service.name(), settings.app_id);
        Self { folder: home.join("bots"), name: name.to_owned(), app }
    }

    pub async fn read(&self) -> Result<Record> {
        self.off_runtime(Self::load).await
    }

    /// No other writer comes in between, and the record is on disk when this returns.
    pub async fn change<T: Send + 'static>(&self, change: impl FnOnce(&mut Record) -> T + Send + 'static) -> Result<T> {
        self.off_runtime(move |file| {
            let lock = file.open("lock")?;
            lock.lock()?;
            let before = file.load()?;
            let mut after = before.clone();
            let outcome = change(&mut after);
            if after != before {
                let mut draft = tempfile::NamedTempFile::new_in(&file.folder)?;
                draft.write_all(&serde_json::to_vec(&after)?)?;
                draft.as_file().sync_data()?;
                reins_disk::replace(draft, file.path("json"))?;
            }
            Ok(outcome)
        })
        .await
    }

    pub async fn erase(&self) -> Result<()> {
        self.off_runtime(|file| {
            let lock = file.open("lock")?;
            lock.lock()?;
            match fs::remove_file(file.path("json")) {
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
                outcome => outcome,
            }
        })
        .await
    }

    /// The bot counts as running until the file is dropped, or its process dies.
    pub async fn hold_running(&self) -> Result<File> {
        loop {
            let held =
                self.off_runtime(|file| file.open("running").map(|lock| lock.try_lock().is_ok().then_some(lock)));
            match held.await? {
                Some(lock) => return Ok(lock),
                None => tokio::time::sleep(HANDOVER_POLL).await,
            }
        }
    }

    pub async fn is_running(&self) -> bool {
        self.off_runtime(|file| Ok(file.open("running")?.try_lock_shared().is_err())).await.unwrap_or(false)
    }

    fn load(&self) -> io::Result<Record> {
        let record = match fs::read(self.path("json")) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            bytes => Some(serde_json::from_slice::<Record>(&bytes?)?),
        };
        let fresh = || Record { app: self.app.clone(), ..Record::default() };
        Ok(record.filter(|record| record.app == self.app).unwrap_or_else(fresh))
    }

    fn open(&self, extension: &str) -> io::Result<File> {
        fs::create_dir_all(&self.folder)?;
        File::options().create(true).read(true).write(true).truncate(false).open(self.path(extension))
    }

    fn path(&self, extension: &str) -> PathBuf {
        self.folder.join(format!("{}.{extension}", self.name))
    }

    async fn off_runtime<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> io::Result<T> + Send + 'static,
    ) -> Result<T> {
        let file = self.clone();
        let outcome = tokio::task::spawn_blocking(move || work(&file)).await.map_err(ReinsError::internal)?;
        outcome.map_err(|error| {
            let failure = ReinsError::io(format_args!("use {}", self.path("json").display()), &error);
            match error.kind() {
                ErrorKind::InvalidData | ErrorKind::UnexpectedEof => {
                    failure.hint("It is damaged. Delete it, and pair the bot's people again.")
                }
                _ => failure,
            }
        })
    }
}
