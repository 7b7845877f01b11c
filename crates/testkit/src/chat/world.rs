//! What a fake service knows, whichever protocol it speaks.

use std::collections::{HashMap, VecDeque};
use std::net::SocketAddr;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::http::HeaderMap;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::watch;

use super::{APP_ID, Fault, SECRET, Sent};

const PATIENCE: Duration = Duration::from_secs(20);

pub struct Shared {
    pub address: SocketAddr,
    pub changes: watch::Sender<()>,
    world: Mutex<World>,
}

#[derive(Default)]
pub struct World {
    pub now: Duration,
    pub heartbeat: Duration,
    pub token_life: Duration,
    pub events: Vec<Event>,
    pub sent: Vec<Sent>,
    /// Each connection suffers those that come after it opened.
    pub socket_faults: Vec<Fault>,
    /// Each is for one message.
    pub send_faults: VecDeque<Fault>,
    pub down: bool,
    pub banned: bool,
    pub crowded: bool,
    pub split: bool,
    pub unprompted: bool,
    /// The QQ session that can be resumed, and the events that it was sent, in order.
    pub session: Option<(String, Vec<usize>)>,
    new_secret: bool,
    /// When each one ends.
    tokens: HashMap<String, Duration>,
    notes: Vec<String>,
    read: usize,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    Private,
    Group,
    Click,
}

/// One delivery of what a person did.
#[derive(Clone)]
pub struct Event {
    pub id: String,
    pub act: Act,
    pub chat: String,
    pub sender: String,
    pub text: String,
    pub at: Duration,
    /// A connection has it.
    pub taken: bool,
    pub delivered: bool,
}

impl Shared {
    pub fn new(address: SocketAddr) -> Self {
        let (heartbeat, token_life) = (Duration::from_secs(45), Duration::from_secs(7200));
        let world = Mutex::new(World { heartbeat, token_life, ..World::default() });
        Self { address, changes: watch::Sender::new(()), world }
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Wakes all who wait.
    pub fn change<T>(&self, change: impl FnOnce(&mut World) -> T) -> T {
        let result = change(&mut self.world());
        self.changes.send_replace(());
        result
    }

    pub async fn until<T>(&self, mut look: impl FnMut(&mut World) -> Option<T>) -> Option<T> {
        let mut changes = self.changes.subscribe();
        let deadline = tokio::time::Instant::now() + PATIENCE;
        loop {
            let found = look(&mut self.world());
            if found.is_some() {
                return found;
            }
            tokio::time::timeout_at(deadline, changes.changed()).await.ok()?.ok()?;
        }
    }

    pub async fn delivered(&self) -> Option<()> {
        self.until(|world| world.events.iter().all(|event| event.delivered).then_some(())).await
    }
}

impl World {
    pub fn raise(&mut self, act: Act, chat: &str, sender: &str, text: &str) -> String {
        // A bot remembers ids, and may meet a second fake.
        let id = format!("om_{}", uuid::Uuid::new_v4().simple());
        let (chat, sender, text) = (chat.to_owned(), sender.to_owned(), text.to_owned());
        self.events.push(Event {
            id: id.clone(),
            act,
            chat,
            sender,
            text,
            at: self.now,
            taken: false,
            delivered: false,
        });
        id
    }

    pub fn repeat(&mut self) {
        let again = self.events.last().map(|last| Event { taken: false, delivered: false, ..last.clone() });
        self.events.extend(again);
    }

    /// The positions of the events that no connection had.
    pub fn take_events(&mut self) -> Vec<usize> {
        let waiting = self.events.iter_mut().enumerate();
        waiting.filter_map(|(at, event)| (!std::mem::replace(&mut event.taken, true)).then_some(at)).collect()
    }

    pub fn next_sent(&mut self) -> Option<Sent> {
        let next = self.sent.get(self.read)?.clone();
        self.read += 1;
        Some(next)
    }

    pub fn suffer(&mut self, fault: Fault) {
        match fault {
            Fault::Disconnect | Fault::Silence | Fault::Close(_) | Fault::Rubbish | Fault::Reconnect => {
                self.socket_faults.push(fault);
            }
            Fault::InvalidSession => {
                self.session = None;
                self.socket_faults.push(fault);
            }
            Fault::Ban => {
                self.banned = true;
                self.socket_faults.push(Fault::Disconnect);
            }
            Fault::RateLimit | Fault::Refuse(_) | Fault::LoseAnswer => self.send_faults.push_back(fault),
            Fault::ExpireToken => self.tokens.clear(),
            Fault::NewSecret => {
                self.new_secret = true;
                self.tokens.clear();
            }
            Fault::Split => self.split = true,
            Fault::Crowded => self.crowded = true,
            Fault::Outage => self.down = true,
            Fault::Recover => self.down = false,
        }
    }

    pub fn knows(&self, app_id: &Value, secret: &Value) -> bool {
        app_id == APP_ID && secret == SECRET && !self.new_secret
    }

    pub fn new_token(&mut self) -> String {
        self.note("token");
        let token = format!("t-{}", uuid::Uuid::new_v4().simple());
        self.tokens.insert(token.clone(), self.now + self.token_life);
        token
    }

    /// `scheme` is what stands before the token.
    pub fn accepts(&self, scheme: &str, credential: Option<&str>) -> bool {
        let token = credential.and_then(|credential| credential.strip_prefix(scheme));
        token.and_then(|token| self.tokens.get(token)).is_some_and(|end| self.now < *end)
    }

    pub fn authorizes(&self, scheme: &str, headers: &HeaderMap) -> bool {
        self.accepts(scheme, headers.get("authorization").and_then(|value| value.to_str().ok()))
    }

    pub fn note(&mut self, what: impl ToString) {
        self.notes.push(what.to_string());
    }

    pub fn count(&self, what: &str) -> usize {
        self.notes.iter().filter(|note| *note == what).count()
    }
}
