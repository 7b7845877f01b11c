//! Each wire against its fake service, fault by fault, and the parsers against anything.

mod feishu;
mod parsers;
mod qq;
mod shared;

use std::sync::Arc;
use std::time::Duration;

use reins_process::Environment;
use reins_protocol::{ChatKind, ReinsError};
use reins_testkit::chat::{APP_ID, FakeChat, SECRET};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use crate::feishu::Feishu;
use crate::qq::Qq;
use crate::wire::{Account, Chat, Heard, Message, Outgoing, Unsent, Wire};

const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone, Copy)]
enum Service {
    Feishu,
    Qq,
}

impl Service {
    fn fake(self) -> FakeChat {
        match self {
            Self::Feishu => FakeChat::feishu().unwrap(),
            Self::Qq => FakeChat::qq().unwrap(),
        }
    }

    fn wire(self, account: Account) -> Result<Arc<dyn Wire>, ReinsError> {
        Ok(match self {
            Self::Feishu => Arc::new(Feishu::new(account)?),
            Self::Qq => Arc::new(Qq::new(account)?),
        })
    }
}

fn account(base_url: &str, token_url: &str) -> Account {
    Account {
        app_id: APP_ID.to_owned(),
        secret: SECRET.to_owned(),
        base_url: base_url.to_owned(),
        token_url: token_url.to_owned(),
        environment: Environment::from_vars([("LANG", "C")]),
    }
}

/// A wire that listens to a fake.
struct Bench {
    fake: FakeChat,
    wire: Arc<dyn Wire>,
    inbox: mpsc::Receiver<Heard>,
    listening: JoinHandle<ReinsError>,
}

impl Bench {
    fn start(service: Service, prepare: impl FnOnce(&FakeChat, &mut Account)) -> Self {
        let fake = service.fake();
        let mut account = account(fake.url(), &fake.token_url());
        prepare(&fake, &mut account);
        let wire = service.wire(account).unwrap();
        let (sender, inbox) = mpsc::channel(16);
        let listener = wire.clone();
        Self { fake, wire, inbox, listening: tokio::spawn(async move { listener.listen(sender).await }) }
    }

    async fn connected(service: Service) -> Self {
        let mut bench = Self::start(service, |_, _| {});
        assert_eq!(bench.heard().await, Heard::Connected);
        bench
    }

    async fn heard(&mut self) -> Heard {
        timeout(PATIENCE, self.inbox.recv()).await.unwrap().unwrap()
    }

    async fn lost(&mut self) -> String {
        match self.heard().await {
            Heard::Lost(reason) => reason,
            other => panic!("the connection was not lost: {other:?}"),
        }
    }

    /// The next message, whatever becomes of the connection first.
    async fn message(&mut self) -> Message {
        loop {
            if let Heard::Message(message) = self.heard().await {
                return message;
            }
        }
    }

    /// The id of a private message that has arrived.
    async fn asked(&mut self) -> String {
        let id = self.fake.say("ann", "ann", "hello");
        assert_eq!(self.message().await.id, id);
        id
    }

    async fn send(&self, text: &str, reply_to: &str) -> Result<(), Unsent> {
        self.wire.send(&Outgoing { reply_to: Some(reply_to.to_owned()), ..outgoing(text) }).await
    }

    fn texts(&self) -> Vec<String> {
        self.fake.sent().into_iter().map(|sent| sent.text).collect()
    }

    async fn error(&mut self) -> String {
        timeout(PATIENCE, &mut self.listening).await.unwrap().unwrap().to_string()
    }
}

fn chat(id: &str, kind: ChatKind) -> Chat {
    Chat { id: id.to_owned(), kind }
}

fn outgoing(text: &str) -> Outgoing {
    Outgoing { chat: chat("ann", ChatKind::Private), text: text.to_owned(), buttons: Vec::new(), reply_to: None }
}
