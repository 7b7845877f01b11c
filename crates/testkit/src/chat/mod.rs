//! Feishu and QQ on loopback, as a bot sees them. `docs/bot-protocols.md` says what they do and leave out.
//!
//! They share no code with the bots' own wires, so that a mistake in one is not repeated in the other.

mod control;
mod feishu;
mod frame;
mod qq;
mod socket;
mod world;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use serde::Serialize;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use self::world::{Act, Shared, World};

pub const APP_ID: &str = "lab_app";
pub const SECRET: &str = "lab-app-secret";

/// It runs on a thread of its own until it is dropped, so it serves blocking and async tests alike.
pub struct FakeChat {
    url: String,
    token_path: &'static str,
    shared: Arc<Shared>,
    runtime: Handle,
    _stop: oneshot::Sender<()>,
}

/// A message that the service took from the bot.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sent {
    pub chat: String,
    pub text: String,
    /// The label and value of each.
    pub buttons: Vec<(String, String)>,
    /// The whole request.
    pub body: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Open connections break, with no closing frame.
    Disconnect,
    /// Open connections stay open, and lose all that passes either way.
    Silence,
    /// Open connections are closed with this code.
    Close(u16),
    /// Open connections get messages that mean nothing.
    Rubbish,
    /// QQ asks open connections to reconnect.
    Reconnect,
    /// QQ forgets its session.
    InvalidSession,
    /// From now on, Feishu sends each event in parts: the last one first, and cut inside a character if it can be.
    Split,
    /// Feishu refuses the next connection, as one too many.
    Crowded,
    ExpireToken,
    /// The secret is changed, and the tokens end.
    NewSecret,
    /// The next message gets status 429.
    RateLimit,
    /// The next message is refused with this code and status 400.
    Refuse(u64),
    /// The next message is taken, but its answer is status 502.
    LoseAnswer,
    /// Every request gets status 503, until `Recover`.
    Outage,
    Recover,
    /// The app may no longer connect.
    Ban,
}

impl FakeChat {
    pub fn feishu() -> Result<Self> {
        Self::start(feishu::routes(), feishu::TOKEN_PATH)
    }

    pub fn qq() -> Result<Self> {
        Self::start(qq::routes(), qq::TOKEN_PATH)
    }

    fn start(routes: Router<Arc<Shared>>, token_path: &'static str) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let listener = {
            let _entered = runtime.enter();
            TcpListener::from_std(listener)?.tap_io(|socket| drop(socket.set_nodelay(true)))
        };
        let shared = Arc::new(Shared::new(address));
        let routes = routes.layer(middleware::from_fn_with_state(shared.clone(), unless_down));
        runtime.spawn(axum::serve(listener, routes.merge(control::routes()).with_state(shared.clone())).into_future());
        let (stop, stopped) = oneshot::channel();
        let handle = runtime.handle().clone();
        std::thread::spawn(move || runtime.block_on(stopped));
        Ok(Self { url: format!("http://{address}"), token_path, shared, runtime: handle, _stop: stop })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn token_url(&self) -> String {
        format!("{}{}", self.url, self.token_path)
    }

    /// Writes in a private chat, which on QQ has the sender's id. It gives the message's id.
    pub fn say(&self, chat: &str, sender: &str, text: &str) -> String {
        self.shared.change(|world| world.raise(Act::Private, chat, sender, text))
    }

    /// Writes in a group, and mentions the bot.
    pub fn say_in_group(&self, chat: &str, sender: &str, text: &str) -> String {
        self.shared.change(|world| world.raise(Act::Group, chat, sender, text))
    }

    pub fn click(&self, chat: &str, sender: &str, value: &str) -> String {
        self.shared.change(|world| world.raise(Act::Click, chat, sender, value))
    }

    /// Delivers the last event again.
    pub fn repeat(&self) {
        self.shared.change(World::repeat);
    }

    /// Waits until the bot has acknowledged every event; on QQ, which has no such answer, until each was written.
    pub async fn delivered(&self) {
        self.shared.delivered().await.expect("the bot did not take an event");
    }

    /// The oldest message that this has not yet given. It panics if none comes.
    pub async fn next(&self) -> Sent {
        self.shared.until(World::next_sent).await.expect("the bot sent nothing")
    }

    /// [`Self::next`], for a test that is not async.
    pub fn next_sent(&self) -> Sent {
        self.runtime.block_on(self.next())
    }

    /// Oldest first.
    pub fn sent(&self) -> Vec<Sent> {
        self.shared.world().sent.clone()
    }

    pub fn fault(&self, fault: Fault) {
        self.shared.change(|world| world.suffer(fault));
    }

    /// Moves the clock that ends tokens and QQ's windows. Nothing else moves it.
    pub fn advance(&self, by: Duration) {
        self.shared.world().now += by;
    }

    /// QQ takes only replies until this is called.
    pub fn allow_unprompted(&self) {
        self.shared.world().unprompted = true;
    }

    /// How often later connections are told to ping.
    pub fn set_heartbeat(&self, every: Duration) {
        self.shared.world().heartbeat = every;
    }

    pub fn set_token_life(&self, life: Duration) {
        self.shared.world().token_life = life;
    }

    /// How often the service has seen this: `token`, `connect`, `ping`, `identify`, `resume`, `bad frame`, `outage`,
    /// or the code of a refusal that it gave.
    pub fn count(&self, what: &str) -> usize {
        self.shared.world().count(what)
    }

    /// Waits until [`Self::count`] reaches `times`.
    pub async fn seen(&self, what: &str, times: usize) {
        let seen = self.shared.until(|world| (world.count(what) >= times).then_some(())).await;
        assert!(seen.is_some(), "`{what}` was not seen {times} times");
    }
}

async fn unless_down(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    if shared.world().down {
        shared.change(|world| world.note("outage"));
        return (StatusCode::SERVICE_UNAVAILABLE, "<html>Down</html>").into_response();
    }
    next.run(request).await
}
