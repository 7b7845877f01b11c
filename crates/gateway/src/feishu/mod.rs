//! Feishu and Lark: events over the long connection, and messages over HTTP.

pub(crate) mod content;
pub(crate) mod frame;

use std::convert::Infallible;
use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use reins_protocol::{ReinsError, Result};
use reqwest::Url;
use reqwest::header::HeaderMap;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_tungstenite::tungstenite::Message;

use self::frame::{Frame, Parts};
use crate::link::{Arrival, Dialect, Failure, Link, Retry, lasting, seconds, tell, text};
use crate::wire::{Account, Heard, Outgoing, Unsent, Wire};

/// A request may have 30 KB, and its content is JSON inside JSON, where a quotation mark takes four bytes.
const LIMIT: usize = 6000;
const DEFAULT_PING: Duration = Duration::from_secs(120);
const BUSY: u64 = 1;
const INTERNAL: u64 = 1_000_040_343;
const CHECK_THE_APP: &str = "Check in the console that the app is self-built, switched on and published.";

const DIALECT: Dialect = Dialect {
    name: "Feishu",
    scheme: "Bearer",
    token_url: |account| format!("{}/open-apis/auth/v3/tenant_access_token/internal", account.base_url),
    credentials: ["app_id", "app_secret"],
    token: ["tenant_access_token", "expire"],
    wrong_credentials: &[10003, 10014, 10015],
    stale_token: &[99_991_663],
    too_often: &[99_991_400, 230_020],
    verdicts: &[],
};

pub struct Feishu {
    link: Link,
}

impl Feishu {
    pub fn new(account: Account) -> Result<Self> {
        Ok(Self { link: Link::new(account, &DIALECT)? })
    }

    /// One connection, from its start to its end.
    async fn converse(&self, inbox: &mpsc::Sender<Heard>, retry: &mut Retry) -> Result<Infallible, Failure> {
        // This comes first, as only the token's call tells a wrong secret from a fault of the service.
        let info = self.link.call("/open-apis/bot/v3/info", None).await?;
        let bot = text(&info["bot"]["open_id"]).ok_or_else(|| {
            lasting("The Feishu app has no bot".to_owned(), "Add the bot ability in the console, and publish the app.")
        })?;
        let endpoint = self.endpoint().await?;
        let address = text(&endpoint["URL"]).unwrap_or_default();
        let mut socket = self.link.open(address, refusal).await?;
        let ping = Frame::ping(service_id(address)).encode();
        socket.beat_every(ping_interval(&endpoint["ClientConfig"]).unwrap_or(DEFAULT_PING));
        socket.send(Message::binary(ping.clone())).await?;
        retry.spread = seconds(&endpoint["ClientConfig"]["ReconnectNonce"]).unwrap_or_default();
        retry.connected(inbox).await?;

        let mut parts = Parts::default();
        loop {
            let bytes = match socket.next().await? {
                Arrival::Data(bytes) => bytes,
                Arrival::Beat => {
                    socket.send(Message::binary(ping.clone())).await?;
                    continue;
                }
                Arrival::Closed(code) => {
                    return Err(Failure::Unreachable(format!("Feishu closed the connection (code {code})")));
                }
            };
            let Some(frame) = Frame::decode(&bytes) else { continue };
            let arrived = Instant::now();
            match frame.header("type") {
                Some("pong") => {
                    if let Some(interval) = ping_interval(&serde_json::from_slice(&frame.payload).unwrap_or_default()) {
                        socket.beat_every(interval);
                    }
                }
                Some("event") => {
                    let Some(event) = parts.join(&frame, arrived) else { continue };
                    let heard = content::hear(&event, bot);
                    let click = matches!(heard, Some(Heard::Click(_)));
                    if let Some(heard) = heard {
                        tell(inbox, heard).await?;
                    }
                    // What is of no use is acknowledged too, or it would come again for hours.
                    socket.send(Message::binary(frame.acknowledge(arrived.elapsed(), click).encode())).await?;
                }
                _ => {}
            }
        }
    }

    /// Each address is good for one connection.
    async fn endpoint(&self) -> Result<Value, Failure> {
        let Account { app_id, secret, base_url, .. } = &self.link.account;
        let body = json!({ "AppID": app_id, "AppSecret": secret });
        match self.link.request(&format!("{base_url}/callback/ws/endpoint"), None, Some(&body)).await {
            Ok(answer) => Ok(answer["data"].clone()),
            Err(Failure::Refused(reason, BUSY | INTERNAL)) => {
                // A secret that was changed looks the same, and asking for a token will tell.
                self.link.forget_token().await;
                Err(Failure::Unreachable(reason))
            }
            Err(Failure::Refused(reason, _)) => Err(lasting(reason, CHECK_THE_APP)),
            Err(other) => Err(other),
        }
    }
}

impl Wire for Feishu {
    fn listen(&self, inbox: mpsc::Sender<Heard>) -> BoxFuture<'_, ReinsError> {
        Box::pin(async move {
            let mut retry = Retry::default();
            loop {
                let Err(failure) = self.converse(&inbox, &mut retry).await;
                if let Err(error) = retry.after(failure, &inbox).await {
                    return error;
                }
            }
        })
    }

    fn send<'a>(&'a self, message: &'a Outgoing) -> BoxFuture<'a, Result<(), Unsent>> {
        Box::pin(async move {
            let (kind, content) = content::compose(message);
            // The service takes each `uuid` once, so a retry makes no second message.
            let uuid = uuid::Uuid::new_v4().to_string();
            let body = json!({ "receive_id": message.chat.id, "msg_type": kind, "content": content, "uuid": uuid });
            let sent = self.link.deliver("/open-apis/im/v1/messages?receive_id_type=chat_id", &body).await;
            sent.map_err(|undelivered| undelivered.failure.into())
        })
    }

    fn limit(&self) -> usize {
        LIMIT
    }
}

fn ping_interval(config: &Value) -> Option<Duration> {
    seconds(&config["PingInterval"]).filter(|interval| !interval.is_zero())
}

fn service_id(address: &str) -> u64 {
    let find = |url: Url| url.query_pairs().find(|(name, _)| name == "service_id")?.1.parse().ok();
    Url::parse(address).ok().and_then(find).unwrap_or_default()
}

/// Too many connections is not lasting: those of a process that died soon end.
fn refusal(link: &Link, headers: &HeaderMap) -> Option<Failure> {
    let header = |name: &str| headers.get(name).map(|value| link.quote(&String::from_utf8_lossy(value.as_bytes())));
    let status = header("handshake-status")?;
    let reason =
        format!("Feishu refused the connection: {} (code {status})", header("handshake-msg").unwrap_or_default());
    Some(if status == "403" { lasting(reason, CHECK_THE_APP) } else { Failure::Unreachable(reason) })
}
