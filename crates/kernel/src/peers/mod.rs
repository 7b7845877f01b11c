//! The other Reins processes that use this home.
//!
//! A kernel that runs a session, or watches for changes, listens on a user-only socket and leaves a card with the
//! socket's name and token in `run/peers/`. It then tells every other card's owner that it has started. Each side
//! writes its card before it reads the others, so of two that start together at least one sees the other. Nothing
//! polls: a peer's death is the end of its connection.

mod client;
mod server;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use futures::future::{join_all, select_ok};
use interprocess::local_socket::tokio::Stream;
use interprocess::local_socket::{GenericFilePath, Name, ToFsName};
use reins_protocol::{Change, ErrorCode, ReinsError, Result, SessionId};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::{Mutex, OnceCell};
use tokio_util::codec::{Framed, LinesCodec};
use tokio_util::sync::CancellationToken;

use self::client::Connection;
use crate::Kernel;
use crate::routing::not_here;

type Lines = Framed<Stream, LinesCodec>;

#[derive(Clone, Serialize, Deserialize)]
struct Card {
    id: String,
    socket: PathBuf,
    token: String,
}

/// The first line of every connection. Calls follow, as in `wire`.
#[derive(Serialize, Deserialize)]
struct Greeting {
    token: String,
    news: Option<News>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum News {
    Started,
    Reload,
    /// For the windows. It comes this way since its maker may be gone before anyone follows it.
    Change(Change),
    /// Close these sessions, or all, if they are idle.
    Release(Option<Vec<SessionId>>),
    /// End these sessions, and all else that runs in this worktree.
    Vacate {
        path: String,
        sessions: Vec<SessionId>,
    },
    /// Close this session's browser, or all.
    CloseBrowser(Option<SessionId>),
    /// Close the database, which is about to be replaced.
    LetGo,
}

pub struct Peers {
    folder: PathBuf,
    id: String,
    own_card: OnceCell<Card>,
    wants_changes: AtomicBool,
    followed: Mutex<HashSet<String>>,
    leaving: CancellationToken,
}

impl Card {
    fn name(&self) -> std::io::Result<Name<'_>> {
        self.socket.as_path().to_fs_name::<GenericFilePath>()
    }

    fn file(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.json", self.id))
    }

    fn remove(&self, folder: &Path) {
        let _ = std::fs::remove_file(self.file(folder));
        let _ = std::fs::remove_file(&self.socket);
    }
}

impl Peers {
    pub fn new(home: &Path) -> Self {
        Self {
            folder: home.join("run/peers"),
            id: uuid::Uuid::new_v4().simple().to_string()[..12].to_owned(),
            own_card: OnceCell::new(),
            wants_changes: AtomicBool::new(false),
            followed: Mutex::default(),
            leaving: CancellationToken::new(),
        }
    }

    pub async fn leave(&self) {
        self.leaving.cancel();
        if let Some(card) = self.own_card.get() {
            card.remove(&self.folder);
        }
    }

    pub async fn announce_reload(&self) {
        self.announce(News::Reload).await;
    }

    /// Finds the session's owner first, so that silence from it can be told from silence from any other peer.
    pub async fn call_owner<T: DeserializeOwned>(&self, session: &SessionId, command: &str, args: &Value) -> Result<T> {
        let mut owner = self.ask_owner("session_runs_here", &json!({ "session": session })).await?;
        // Not `Disconnected`, which is tried again: the owner may have carried it out, or may yet wake and do so.
        let unconfirmed = || {
            ReinsError::new(
                ErrorCode::Unconfirmed,
                "The process that runs this session took the command, but did not answer",
            )
            .hint("It may have been carried out. Look at the session before you try again.")
        };
        serde_json::from_value(owner.call(command, args).await.ok_or_else(unconfirmed)??).map_err(ReinsError::internal)
    }

    /// Offers a call that changes nothing to every peer, and gives the connection of the one that takes it. All are
    /// asked at once, so that a peer that is suspended holds nobody up.
    pub async fn ask_owner(&self, command: &str, args: &Value) -> Result<Connection> {
        let cards = self.cards();
        if cards.is_empty() {
            return Err(not_here());
        }
        let ask = |card| async move {
            let mut connection = Connection::open(&self.folder, card, None).await.ok_or_else(not_here)?;
            match connection.call(command, args).await.ok_or_else(not_here)? {
                Err(error) if error.code == ErrorCode::Disconnected => Err(error),
                answer => Ok(answer.map(|_| connection)),
            }
        };
        select_ok(cards.iter().map(ask).map(Box::pin)).await?.0
    }

    pub async fn announce(&self, news: News) {
        join_all(self.cards().iter().map(|card| Connection::open(&self.folder, card, Some(news.clone())))).await;
    }

    fn cards(&self) -> Vec<Card> {
        let files = std::fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let files = files.filter(|path| path.extension().is_some_and(|extension| extension == "json"));
        let cards = files.filter_map(|path| serde_json::from_slice::<Card>(&std::fs::read(path).ok()?).ok());
        cards.filter(|card| card.id != self.id).collect()
    }
}

impl Kernel {
    /// Makes this kernel reachable. A second call does nothing.
    pub(crate) async fn join_peers(&self) -> Result<()> {
        let peers = &self.shared.peers;
        let join = async || {
            let card = server::listen(self)?;
            peers.announce(News::Started).await;
            Ok(card)
        };
        peers.own_card.get_or_try_init(join).await.map(drop)
    }

    /// From now on, hears the changes of every peer, present or future.
    pub(crate) async fn follow_peers(&self) -> Result<()> {
        self.shared.peers.wants_changes.store(true, Ordering::SeqCst);
        self.join_peers().await?;
        self.follow_new_peers().await;
        Ok(())
    }

    async fn follow_new_peers(&self) {
        let peers = &self.shared.peers;
        if !peers.wants_changes.load(Ordering::SeqCst) {
            return;
        }
        let mut followed = peers.followed.lock().await;
        for card in peers.cards().into_iter().filter(|card| followed.insert(card.id.clone())) {
            let kernel = self.clone();
            tokio::spawn(peers.leaving.clone().run_until_cancelled_owned(kernel.follow(card)));
        }
    }

    // Boxed, since it can lead to `listen`, which can lead back here.
    fn follow(self, card: Card) -> futures::future::BoxFuture<'static, ()> {
        Box::pin(async move {
            let peers = &self.shared.peers;
            if let Some(mut connection) = Connection::open(&peers.folder, &card, None).await
                && connection.call("changes_watch", &Value::Null).await.is_some_and(|reply| reply.is_ok())
            {
                while let Some(change) = connection.next().await {
                    self.heard_from_peer(change);
                }
            }
            peers.followed.lock().await.remove(&card.id);
            // A dying process may close its socket before its locks, so look twice.
            for _ in 0..2 {
                self.recover_abandoned().await;
                self.heard_from_peer(Change::Reload);
                if self.store().unsettled_sessions().await.is_ok_and(|sessions| sessions.is_empty()) {
                    break;
                }
                tokio::time::sleep(std::time::Duration::from_millis(250)).await;
            }
        })
    }
}
