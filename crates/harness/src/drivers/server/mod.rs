//! Runs a harness that is a server on a loopback port.
//!
//! The protocol itself is a [`Translator`], which does no I/O, so recordings can test it. It asks for [`Action`]s,
//! which [`client`] carries out. This file minds the process.

mod client;
pub mod events;
mod port;
#[cfg(test)]
mod tests;

use std::io;
use std::time::Duration;

use futures::future::BoxFuture;
use reins_process::{Child, Launch, StderrTail};
pub use reqwest::Method;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::stdio::{self, STREAMING_PAUSE, STREAMING_READS, exited, unknown};
use crate::{Command, Driver, Link, Report, ThreadError, ThreadSpec};
pub use client::fetch;
use client::{Client, Heard};
pub use port::Port;

/// A dying server drops its connections a moment before it is gone.
const EXIT_PATIENCE: Duration = Duration::from_millis(1500);
/// How many messages may wait to be translated. Past that, the server waits for us.
const BACKLOG: usize = 256;
/// One reply may be a whole conversation, with its images.
pub const MAX_REPLY: usize = 256 << 20;

pub type Outbox<Call> = stdio::Outbox<Action<Call>>;

pub trait Translator: Send + 'static {
    /// Says what an HTTP call was for, and comes back with its reply.
    type Call: Send + 'static;

    /// Called once, before the process starts: adds arguments and variables.
    fn start(&mut self, launch: &mut Launch, out: &mut Outbox<Self::Call>) -> io::Result<()>;
    /// One line of the process's stdout.
    fn printed(&mut self, _line: &str, _out: &mut Outbox<Self::Call>) {}
    /// The stream or socket at this path is open.
    fn connected(&mut self, _path: &str, _out: &mut Outbox<Self::Call>) {}
    /// The data of a server-sent event, or a socket's text. It may be anything at all.
    fn message(&mut self, text: &str, out: &mut Outbox<Self::Call>);
    /// Replies are ordered neither among themselves nor against messages.
    fn replied(&mut self, _call: Self::Call, _reply: Reply, _out: &mut Outbox<Self::Call>) {}
    /// A stream or socket has ended. Unless this returns true, having seen to a new one, the thread fails.
    fn reconnects(&mut self, _out: &mut Outbox<Self::Call>) -> bool {
        false
    }
    fn command(&mut self, command: Command, out: &mut Outbox<Self::Call>);
    /// The time set in [`stdio::Outbox::wake_after`] has passed.
    fn wake(&mut self, _out: &mut Outbox<Self::Call>) {}
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action<Call> {
    /// Comes before the rest. The host is always 127.0.0.1, whatever a harness prints.
    Locate { port: u16, authorization: Option<String> },
    /// Has no time limit, and does not wait for earlier calls.
    Http { call: Call, method: Method, path: String, body: Option<Value> },
    /// Listens to the server-sent events at this path.
    Events(String),
    /// Opens a WebSocket at this path, and tries again for as long as the server turns it away.
    Socket(String),
    /// Sends on the socket that was asked for last, once that is open.
    Send(Value),
    /// Writes a line to the process's stdin.
    Input(Value),
}

/// A call that got no reply has status 0, and the cause as its body. A body may hold a provider's key.
pub struct Reply {
    pub status: u16,
    pub body: String,
}

impl Reply {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// The body of a success.
    pub fn parse<T: DeserializeOwned>(&self) -> Option<T> {
        self.is_success().then(|| serde_json::from_str(&self.body).ok())?
    }
}

/// A password for one process.
pub fn secret() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

/// The port of the loopback URL that follows `words` in a printed line.
pub fn port_after(words: &str, line: &str) -> Option<u16> {
    let (_, rest) = line.split_once(words)?.1.split_once("http://127.0.0.1:")?;
    rest.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}

/// A driver made of a function that gives each thread its translator.
pub struct ServerDriver<F>(pub F);

impl<T: Translator, F: Fn(&ThreadSpec) -> T + Send + Sync> Driver for ServerDriver<F> {
    fn run(&self, spec: ThreadSpec, link: Link) -> BoxFuture<'static, Result<(), ThreadError>> {
        Box::pin(run((self.0)(&spec), spec.launch, link))
    }
}

async fn run<T: Translator>(mut translator: T, mut launch: Launch, link: Link) -> Result<(), ThreadError> {
    let Link { mut commands, reports, kill, stderr } = link;
    let mut out = Outbox::default();
    let started = translator.start(&mut launch, &mut out).and_then(|()| launch.spawn(&stderr));
    let mut child = started.map_err(|error| unknown(format!("The harness could not start: {error}")))?;
    let outcome = tokio::select! {
        outcome = converse(&mut translator, out, &mut child, &mut commands, &reports, &stderr) => outcome,
        _ = kill => Ok(()),
    };
    // A server does not end with its stdin, so this is also the polite way.
    child.terminate().await;
    outcome
}

async fn converse<T: Translator>(
    translator: &mut T,
    mut out: Outbox<T::Call>,
    child: &mut Child,
    commands: &mut mpsc::UnboundedReceiver<Command>,
    reports: &mpsc::Sender<Vec<Report>>,
    stderr: &StderrTail,
) -> Result<(), ThreadError> {
    let (tell, mut inbox) = mpsc::channel(BACKLOG);
    let mut client = Client::new(tell, child.stdin.take().zip(child.stdout.take()))
        .map_err(|error| unknown(format!("Reins could not make an HTTP client: {error}")))?;
    let mut batch = Vec::new();
    let (mut wake_at, mut lost) = (None, None);
    let mut text_reads = 0_u32;

    loop {
        out.sent.drain(..).for_each(|action| client.perform(action));
        let only_text = matches!(out.reports.as_slice(), [Report::Append { .. }]);
        text_reads = if only_text { text_reads.saturating_add(1) } else { 0 };
        if !out.reports.is_empty() && reports.send(std::mem::take(&mut out.reports)).await.is_err() {
            return Ok(());
        }
        if let Some(error) = out.error.take() {
            return Err(error);
        }
        if let Some(why) = lost.take() {
            return Err(match timeout(EXIT_PATIENCE, child.wait()).await {
                Ok(status) => exited(status.ok(), stderr),
                Err(_) => unknown(format!("The connection to the harness's server was lost: {why}")),
            });
        }
        wake_at = out.wake_after.take().map(|delay| Instant::now() + delay).or(wake_at);
        if text_reads > STREAMING_READS && inbox.is_empty() {
            sleep(STREAMING_PAUSE).await;
        }

        tokio::select! {
            // What a server said before it died is heard first.
            biased;
            command = commands.recv() => match command {
                Some(command) => translator.command(command, &mut out),
                None => return Ok(()),
            },
            () = async { sleep_until(wake_at.unwrap_or_else(Instant::now)).await }, if wake_at.is_some() => {
                wake_at = None;
                translator.wake(&mut out);
            }
            _ = inbox.recv_many(&mut batch, BACKLOG) => {
                for heard in batch.drain(..) {
                    match heard {
                        Heard::Printed(line) => translator.printed(&line, &mut out),
                        Heard::Connected(path) => translator.connected(&path, &mut out),
                        Heard::Message(text) => translator.message(&text, &mut out),
                        Heard::Reply(call, reply) => translator.replied(call, reply, &mut out),
                        Heard::Closed(_) if translator.reconnects(&mut out) => {}
                        Heard::Closed(why) => lost = Some(why),
                    }
                }
            }
            status = child.wait() => return Err(exited(status.ok(), stderr)),
        }
    }
}
