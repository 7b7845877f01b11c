//! QQ's official bots: events over the gateway, and messages over HTTP.

pub(crate) mod content;

use std::convert::Infallible;
use std::sync::atomic::{AtomicU16, Ordering};

use futures::future::BoxFuture;
use reins_protocol::{ChatKind, ReinsError, Result};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_tungstenite::tungstenite::Message;

use self::content::Said;
use crate::link::{Arrival, Dialect, Failure, Link, Retry, Undelivered, fraction, lasting, tell, text};
use crate::wire::{Account, Heard, Outgoing, Unsent, Wire};

/// QQ publishes no limit.
const LIMIT: usize = 4000;
/// Private and group messages. Asking for more than an app was granted closes the connection.
const INTENTS: u32 = 1 << 25;

const REPLIES_USED_UP: [u64; 4] = [304_103, 40_034_005, 40_034_024, 40_034_128];
const LINK_REFUSED: [u64; 2] = [304_003, 40_054_010];
const HELD_FOR_REVIEW: [u64; 2] = [304_023, 304_024];
const CONTENT_REFUSED: u64 = 40_034_006;
const NUMBER_USED: u64 = 40_054_005;

const DIALECT: Dialect = Dialect {
    name: "QQ",
    scheme: "QQBot",
    token_url: |account| account.token_url.clone(),
    credentials: ["appId", "clientSecret"],
    token: ["access_token", "expires_in"],
    wrong_credentials: &[10004, 100_007, 100_016],
    stale_token: &[11244],
    too_often: &[22009, 100_001, 40_034_100],
    verdicts: &[&REPLIES_USED_UP, &LINK_REFUSED, &HELD_FOR_REVIEW, &[CONTENT_REFUSED, NUMBER_USED]],
};

pub struct Qq {
    link: Link,
    /// The next `msg_seq`. It starts at random, as an earlier process may have replied to the same message.
    number: AtomicU16,
}

/// What a new connection needs, to be sent what the last one missed.
#[derive(Default)]
struct Place {
    session: Option<String>,
    seq: Option<u64>,
}

impl Qq {
    pub fn new(account: Account) -> Result<Self> {
        Ok(Self { link: Link::new(account, &DIALECT)?, number: AtomicU16::new((fraction() * 30_000.0) as u16) })
    }

    /// One connection, from its start to its end.
    async fn converse(
        &self,
        inbox: &mpsc::Sender<Heard>,
        retry: &mut Retry,
        place: &mut Place,
    ) -> Result<Infallible, Failure> {
        let gateway = self.link.call("/gateway", None).await?;
        let mut socket = self.link.open(text(&gateway["url"]).unwrap_or_default(), |_, _| None).await?;
        let frame = |op: u8, data: Value| Message::text(json!({ "op": op, "d": data }).to_string());
        loop {
            let (said, seq) = match socket.next().await? {
                Arrival::Data(bytes) => content::read(&bytes),
                Arrival::Beat => (Said::Beat, None),
                Arrival::Closed(code) => return Err(self.closed(code, place).await),
            };
            match said {
                Said::Hello(interval) => {
                    socket.beat_every(interval);
                    let token = self.link.authorization().await?;
                    let greeting = match &place.session {
                        Some(session) => frame(6, json!({ "token": token, "session_id": session, "seq": place.seq })),
                        None => frame(2, json!({ "token": token, "intents": INTENTS, "shard": [0, 1] })),
                    };
                    socket.send(greeting).await?;
                }
                Said::Beat => socket.send(frame(1, json!(place.seq))).await?,
                Said::Ready(session) => {
                    place.session = Some(session);
                    retry.connected(inbox).await?;
                }
                Said::Resumed => retry.connected(inbox).await?,
                Said::Message(message) => tell(inbox, Heard::Message(message)).await?,
                Said::Reconnect => return Err(Failure::Unreachable("QQ asked for a new connection".to_owned())),
                Said::InvalidSession => {
                    *place = Place::default();
                    return Err(Failure::Unreachable("QQ ended the gateway's session".to_owned()));
                }
                Said::Nothing => {}
            }
            place.seq = seq.or(place.seq);
        }
    }

    async fn closed(&self, code: u16, place: &mut Place) -> Failure {
        let reason = format!("QQ closed the connection (code {code})");
        match code {
            4914 => return lasting(reason, "The bot is not live. Publish it, or use the sandbox's address."),
            4915 => return lasting(reason, "The bot is banned. See QQ's console."),
            4013 | 4014 => return lasting(reason, "Allow private and group messages for the bot in QQ's console."),
            4001 | 4002 | 4010..=4012 => return lasting(reason, "QQ's protocol may have changed. Update Reins."),
            4004 => self.link.forget_token().await,
            4006 | 4007 | 4900..=4913 => *place = Place::default(),
            _ => {}
        }
        Failure::Unreachable(reason)
    }

    /// Sends `text` as a reply to the message `asked`, or unprompted. It is changed if QQ refuses its links.
    async fn post(&self, path: &str, text: &mut String, asked: Option<&str>) -> Result<(), Failure> {
        let mut chances = 3;
        loop {
            let mut body = json!({ "msg_type": 0, "content": text });
            if let Some(asked) = asked {
                body["msg_id"] = json!(asked);
                body["msg_seq"] = json!(u32::from(self.number.fetch_add(1, Ordering::Relaxed)) + 1);
            }
            let Err(Undelivered { failure, in_doubt }) = self.link.deliver(path, &body).await else { return Ok(()) };
            let Failure::Refused(_, code) = failure else { return Err(failure) };
            // After a try that went unanswered, it is that try which used the number.
            if HELD_FOR_REVIEW.contains(&code) || (code == NUMBER_USED && in_doubt) {
                return Ok(());
            }
            chances -= 1;
            let unlinked = LINK_REFUSED.contains(&code).then(|| content::unlink(text));
            match unlinked.filter(|unlinked| unlinked != text) {
                _ if chances == 0 => return Err(failure),
                Some(unlinked) => *text = unlinked,
                None if code == NUMBER_USED => {}
                None => return Err(failure),
            }
        }
    }
}

impl Wire for Qq {
    fn listen(&self, inbox: mpsc::Sender<Heard>) -> BoxFuture<'_, ReinsError> {
        Box::pin(async move {
            let (mut retry, mut place) = (Retry::default(), Place::default());
            loop {
                let Err(failure) = self.converse(&inbox, &mut retry, &mut place).await;
                if let Err(error) = retry.after(failure, &inbox).await {
                    return error;
                }
            }
        })
    }

    /// Buttons are left out: they need Markdown, which an app may not be allowed. Its limits on replies change often, so
    /// they are not counted here, and its refusals decide.
    fn send<'a>(&'a self, message: &'a Outgoing) -> BoxFuture<'a, Result<(), Unsent>> {
        Box::pin(async move {
            let id = &message.chat.id;
            if id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)) {
                return Err(Unsent::Refused("That is not the id of a QQ chat".to_owned()));
            }
            let path = match message.chat.kind {
                ChatKind::Private => format!("/v2/users/{id}/messages"),
                ChatKind::Group => format!("/v2/groups/{id}/messages"),
            };
            let mut text = content::plain(&message.text);
            if let Some(asked) = &message.reply_to {
                match self.post(&path, &mut text, Some(asked)).await {
                    Err(Failure::Refused(_, code)) if REPLIES_USED_UP.contains(&code) => {}
                    other => return other.map_err(Unsent::from),
                }
            }
            self.post(&path, &mut text, None).await.map_err(|failure| match failure {
                Failure::Refused(reason, code) if code != CONTENT_REFUSED && !LINK_REFUSED.contains(&code) => {
                    Unsent::Later(format!("QQ takes no more until someone writes in the chat. {reason}"))
                }
                other => other.into(),
            })
        })
    }

    fn limit(&self) -> usize {
        LIMIT
    }
}
