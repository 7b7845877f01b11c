//! A WebSocket that notices silence, and the pauses between connections.

use std::time::Duration;

use futures::{SinkExt, StreamExt};
use reins_process::http::is_confidential;
use reins_protocol::ReinsError;
use reqwest::header::HeaderMap;
use reqwest::{StatusCode, Upgraded, Url};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Bytes, Message};

use super::{Failure, Link, PATIENCE, lasting};
use crate::wire::Heard;

const MAX_MESSAGE: usize = 2 << 20;
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
/// A connection that ends sooner counts as one more failure.
const STEADY: Duration = Duration::from_secs(60);

pub struct Socket<'a> {
    link: &'a Link,
    stream: WebSocketStream<Upgraded>,
    /// The time between heartbeats, and that of the last one.
    pulse: Option<(Duration, Instant)>,
    /// When to give up, if the service owes an answer.
    deadline: Option<Instant>,
}

pub enum Arrival {
    Data(Bytes),
    /// A heartbeat is due, and something must come of it.
    Beat,
    Closed(u16),
}

impl Link {
    /// The upgrade goes through the HTTP client, so that it has the same proxy and certificates.
    /// `refusal` may find the reason for a refusal in its headers.
    pub async fn open(
        &self,
        address: &str,
        refusal: fn(&Self, &HeaderMap) -> Option<Failure>,
    ) -> Result<Socket<'_>, Failure> {
        let name = self.dialect.name;
        let url = socket_url(address, &self.account.base_url)
            .ok_or_else(|| Failure::Unreachable(format!("{name} gave no wss address to connect to")))?;
        let key = generate_key();
        let request = self.client(&url).await?.get(url);
        let request = request.header("connection", "Upgrade").header("upgrade", "websocket");
        let request = request.header("sec-websocket-version", "13").header("sec-websocket-key", &key);
        let failed = |cause: reqwest::Error| self.unreachable(&cause.without_url());
        let response = self.in_time(request.send()).await?.map_err(failed)?;
        let (status, headers) = (response.status(), response.headers());
        let accept = derive_accept_key(key.as_bytes());
        if status != StatusCode::SWITCHING_PROTOCOLS
            || headers.get("sec-websocket-accept").is_none_or(|given| *given != accept)
        {
            let reason = format!("{name} refused the connection (HTTP {})", status.as_u16());
            return Err(refusal(self, headers).unwrap_or(Failure::Unreachable(reason)));
        }
        let upgraded = self.in_time(response.upgrade()).await?.map_err(failed)?;
        let config = WebSocketConfig::default().read_buffer_size(8 << 10);
        let config = config.max_message_size(Some(MAX_MESSAGE)).max_frame_size(Some(MAX_MESSAGE));
        let stream = WebSocketStream::from_raw_socket(upgraded, Role::Client, Some(config)).await;
        Ok(Socket { link: self, stream, pulse: None, deadline: Some(Instant::now() + PATIENCE) })
    }
}

/// The same address for HTTP. Only a service that is itself on this machine may name one without TLS.
pub(super) fn socket_url(address: &str, base_url: &str) -> Option<Url> {
    let url = Url::parse(&format!("http{}", address.strip_prefix("ws")?)).ok().filter(is_confidential)?;
    (url.scheme() == "https" || Url::parse(base_url).ok()?.scheme() == "http").then_some(url)
}

impl Socket<'_> {
    pub fn beat_every(&mut self, interval: Duration) {
        let interval = interval.clamp(Duration::from_millis(50), Duration::from_secs(600));
        self.pulse = Some((interval, self.pulse.map_or_else(Instant::now, |(_, last)| last)));
    }

    pub async fn send(&mut self, message: Message) -> Result<(), Failure> {
        self.link.in_time(self.stream.send(message)).await?.map_err(|cause| self.link.unreachable(&cause))
    }

    pub async fn next(&mut self) -> Result<Arrival, Failure> {
        let name = self.link.dialect.name;
        loop {
            let beat = self.pulse.filter(|_| self.deadline.is_none()).map(|(interval, last)| last + interval);
            let message = tokio::select! {
                // An answer that has come counts, however late it is read.
                biased;
                () = at(beat) => {
                    let now = Instant::now();
                    self.pulse = self.pulse.map(|(interval, _)| (interval, now));
                    self.deadline = self.pulse.map(|(interval, _)| now + PATIENCE.min(interval * 2));
                    return Ok(Arrival::Beat);
                }
                message = self.stream.next() => message,
                () = at(self.deadline) => return Err(Failure::Unreachable(format!("{name} fell silent"))),
            };
            match message.transpose().map_err(|cause| self.link.unreachable(&cause))? {
                None => return Err(Failure::Unreachable(format!("{name} ended the connection"))),
                Some(Message::Close(frame)) => {
                    return Ok(Arrival::Closed(frame.map_or(1005, |frame| frame.code.into())));
                }
                Some(message @ (Message::Text(_) | Message::Binary(_))) => {
                    // Until there are heartbeats, nothing else would end a wait.
                    self.deadline = self.deadline.filter(|_| self.pulse.is_none());
                    return Ok(Arrival::Data(message.into_data()));
                }
                Some(_) => {}
            }
        }
    }
}

async fn at(time: Option<Instant>) {
    match time {
        Some(time) => sleep_until(time).await,
        None => std::future::pending().await,
    }
}

#[derive(Default)]
pub struct Retry {
    failures: u32,
    connected: Option<Instant>,
    /// After a connection is lost, a random part of this is added to the first pause.
    pub spread: Duration,
}

impl Retry {
    pub async fn connected(&mut self, inbox: &mpsc::Sender<Heard>) -> Result<(), Failure> {
        self.connected = Some(Instant::now());
        tell(inbox, Heard::Connected).await
    }

    /// Reports the failure and waits, unless no retry would mend it.
    pub async fn after(&mut self, failure: Failure, inbox: &mpsc::Sender<Heard>) -> Result<(), ReinsError> {
        let asked = match failure {
            Failure::Lasting(error) => return Err(error),
            Failure::TooOften(_, Some(asked)) => asked.min(LONGEST_PAUSE),
            _ => Duration::ZERO,
        };
        if let Err(Failure::Lasting(error)) = tell(inbox, Heard::Lost(failure.reason())).await {
            return Err(error);
        }
        let lasted = self.connected.take().map(|since| since.elapsed());
        sleep(self.pause(lasted, fraction()).max(asked)).await;
        Ok(())
    }

    /// `lasted` is how long the connection was up, if it ever was. `chance` is between 0 and 1.
    pub(super) fn pause(&mut self, lasted: Option<Duration>, chance: f64) -> Duration {
        if lasted.is_some_and(|lasted| lasted >= STEADY) {
            self.failures = 0;
        }
        let full = (FIRST_PAUSE * (1 << self.failures.min(16))).min(LONGEST_PAUSE);
        self.failures = self.failures.saturating_add(1);
        let spread = lasted.map_or(Duration::ZERO, |_| self.spread.min(LONGEST_PAUSE));
        full / 2 + (full / 2 + spread).mul_f64(chance)
    }
}

pub async fn tell(inbox: &mpsc::Sender<Heard>, heard: Heard) -> Result<(), Failure> {
    inbox.send(heard).await.map_err(|_| lasting("The bot has stopped".to_owned(), "Switch it on again."))
}

/// A random number between 0 and 1.
pub fn fraction() -> f64 {
    f64::from(uuid::Uuid::new_v4().as_fields().0) / f64::from(u32::MAX)
}
