//! What both wires stand on: HTTP with a token, a WebSocket, and trying again.

mod socket;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::time::Duration;

use reins_process::http;
use reins_protocol::{ErrorCode, ReinsError};
use reqwest::header::HeaderMap;
use reqwest::redirect::Policy;
use reqwest::{Client, ClientBuilder, Url};
use serde_json::Value;
use tokio::sync::{Mutex, OnceCell};
use tokio::time::{Instant, sleep, timeout};

pub use self::socket::{Arrival, Retry, fraction, tell};
use crate::wire::{Account, Unsent};

/// For a request with its answer, and for one write to a socket.
const PATIENCE: Duration = Duration::from_secs(20);
const MAX_ANSWER: usize = 1 << 20;
/// QQ gives a new token only in the old one's last minute.
const TOKEN_MARGIN: Duration = Duration::from_secs(50);
/// Together they outlast a limit that counts by the second.
const SEND_PAUSES: [Duration; 3] = [Duration::from_millis(200), Duration::from_millis(400), Duration::from_millis(800)];
const LONGEST_SEND_PAUSE: Duration = Duration::from_secs(60);

/// What differs between the services' APIs.
pub struct Dialect {
    pub name: &'static str,
    /// What stands before the token.
    pub scheme: &'static str,
    pub token_url: fn(&Account) -> String,
    /// The fields that carry the app's id and secret.
    pub credentials: [&'static str; 2],
    /// The fields that carry the token and its seconds of life.
    pub token: [&'static str; 2],
    pub wrong_credentials: &'static [u64],
    pub stale_token: &'static [u64],
    pub too_often: &'static [u64],
    /// Codes that are refusals even with the status of a server's fault.
    pub verdicts: &'static [&'static [u64]],
}

/// No reason holds a secret, a token or a socket's address, which has a ticket in it.
#[derive(Debug)]
pub enum Failure {
    /// The request may or may not have been carried out.
    Unreachable(String),
    TooOften(String, Option<Duration>),
    StaleToken(String),
    /// With the service's code.
    Refused(String, u64),
    /// Only the user can mend it.
    Lasting(ReinsError),
}

/// A message that was not seen to pass.
pub struct Undelivered {
    pub failure: Failure,
    /// One try went unanswered, and may have passed.
    pub in_doubt: bool,
}

pub struct Link {
    pub account: Account,
    dialect: &'static Dialect,
    /// With the time at which to renew it.
    token: Mutex<Option<(String, Instant)>>,
    plain: OnceCell<Client>,
    secure: OnceCell<Client>,
}

impl Failure {
    pub fn reason(self) -> String {
        match self {
            Self::Unreachable(reason) | Self::TooOften(reason, _) | Self::StaleToken(reason) => reason,
            Self::Refused(reason, _) => reason,
            Self::Lasting(error) => error.to_string(),
        }
    }
}

impl From<Failure> for Unsent {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refused(reason, _) => Self::Refused(reason),
            other => Self::Later(other.reason()),
        }
    }
}

impl Link {
    pub fn new(account: Account, dialect: &'static Dialect) -> Result<Self, ReinsError> {
        for address in [account.base_url.clone(), (dialect.token_url)(&account)] {
            if !Url::parse(&address).is_ok_and(|url| http::is_confidential(&url)) {
                return Err(ReinsError::invalid(format!("An address of {} is not an https address", dialect.name))
                    .hint("The app's secret is sent there, so plain http works only on this machine."));
            }
        }
        Ok(Self { account, dialect, token: Mutex::default(), plain: OnceCell::new(), secure: OnceCell::new() })
    }

    /// The value of `Authorization`, renewed a little before it would end.
    pub async fn authorization(&self) -> Result<String, Failure> {
        let Dialect { name, scheme, credentials: [id, secret], token: [token, life], .. } = *self.dialect;
        let mut held = self.token.lock().await;
        if let Some((token, _)) = held.as_ref().filter(|(_, renewal)| Instant::now() < *renewal) {
            return Ok(format!("{scheme} {token}"));
        }
        let body = serde_json::json!({ id: self.account.app_id, secret: self.account.secret });
        let answer = match self.request(&(self.dialect.token_url)(&self.account), None, Some(&body)).await {
            Err(Failure::Refused(reason, code)) if self.dialect.wrong_credentials.contains(&code) => {
                let error = ReinsError::invalid(format!("The app's id or secret is wrong. {reason}"));
                return Err(Failure::Lasting(error.hint(format!("Copy both again from {name}'s console."))));
            }
            // It is no verdict on the message that needed the token.
            Err(Failure::Refused(reason, _)) => return Err(Failure::StaleToken(reason)),
            other => other?,
        };
        let token = text(&answer[token]).ok_or_else(|| Failure::StaleToken(format!("{name} gave no token")))?;
        let life = seconds(&answer[life]).unwrap_or_default();
        *held = Some((token.to_owned(), Instant::now() + life - TOKEN_MARGIN.min(life / 2)));
        Ok(format!("{scheme} {token}"))
    }

    pub async fn forget_token(&self) {
        *self.token.lock().await = None;
    }

    /// Posts `body` to a path of the API, or with none gets the path. A token that is refused is renewed once.
    pub async fn call(&self, path: &str, body: Option<&Value>) -> Result<Value, Failure> {
        let url = format!("{}{path}", self.account.base_url);
        match self.request(&url, Some(&self.authorization().await?), body).await {
            Err(Failure::StaleToken(_)) => {
                self.forget_token().await;
                self.request(&url, Some(&self.authorization().await?), body).await
            }
            other => other,
        }
    }

    /// Posts the same body again after a rate limit or no answer, so the body should say which message it is.
    pub async fn deliver(&self, path: &str, body: &Value) -> Result<(), Undelivered> {
        let mut pauses = SEND_PAUSES.into_iter();
        let mut in_doubt = false;
        loop {
            let Err(failure) = self.call(path, Some(body)).await else { return Ok(()) };
            in_doubt |= matches!(failure, Failure::Unreachable(_));
            let pause = match failure {
                Failure::Unreachable(_) => pauses.next(),
                Failure::TooOften(_, asked) => pauses.next().map(|pause| pause.max(asked.unwrap_or_default())),
                _ => None,
            };
            match pause.filter(|pause| *pause <= LONGEST_SEND_PAUSE) {
                Some(pause) => sleep(pause).await,
                None => return Err(Undelivered { failure, in_doubt }),
            }
        }
    }

    pub async fn request(
        &self,
        url: &str,
        authorization: Option<&str>,
        body: Option<&Value>,
    ) -> Result<Value, Failure> {
        let url = Url::parse(url).map_err(|cause| self.unreachable(&cause))?;
        let client = self.client(&url).await?;
        let mut request = match body {
            Some(body) => client.post(url).header("content-type", "application/json; charset=utf-8").json(body),
            None => client.get(url),
        };
        if let Some(authorization) = authorization {
            request = request.header("authorization", authorization);
        }
        let exchange = async {
            let mut response = request.send().await?;
            let mut bytes = Vec::new();
            while bytes.len() <= MAX_ANSWER
                && let Some(chunk) = response.chunk().await?
            {
                bytes.extend_from_slice(&chunk);
            }
            Ok::<_, reqwest::Error>((response, bytes))
        };
        let (response, bytes) =
            self.in_time(exchange).await?.map_err(|cause| self.unreachable(&cause.without_url()))?;
        let token = authorization.and_then(|authorization| authorization.split(' ').next_back()).unwrap_or_default();
        self.dialect.judge(
            response.status().as_u16(),
            response.headers(),
            &bytes,
            &[self.account.secret.as_str(), token],
        )
    }

    async fn client(&self, url: &Url) -> Result<&Client, Failure> {
        // A redirect would take the secret to a host that the user did not name.
        let finish = |client: ClientBuilder| client.redirect(Policy::none()).http1_only().build();
        let unusable = |cause: reqwest::Error| {
            let message = format!("Could not make a client for {}: {}", self.dialect.name, cause.without_url());
            Failure::Lasting(ReinsError::invalid(message).hint("Check the proxy and the system's certificates."))
        };
        if url.scheme() == "http" {
            return self.plain.get_or_try_init(|| async { finish(http::loopback()).map_err(unusable) }).await;
        }
        let secure = || async {
            let environment = self.account.environment.clone();
            // It reads the system's certificates.
            let built = tokio::task::spawn_blocking(move || finish(http::remote(&environment)?)).await;
            built.map_err(|cause| Failure::Lasting(ReinsError::internal(cause)))?.map_err(unusable)
        };
        self.secure.get_or_try_init(secure).await
    }

    async fn in_time<T>(&self, work: impl Future<Output = T>) -> Result<T, Failure> {
        timeout(PATIENCE, work).await.map_err(|_| Failure::Unreachable(format!("{} did not answer", self.dialect.name)))
    }

    fn unreachable(&self, cause: &(dyn Error + 'static)) -> Failure {
        let root = std::iter::successors(Some(cause), |&cause| cause.source()).last().unwrap_or(cause);
        Failure::Unreachable(format!("Could not reach {}: {}", self.dialect.name, self.quote(&root.to_string())))
    }

    /// The service's words, fit to be shown.
    pub fn quote(&self, words: &str) -> String {
        quote(words, &[self.account.secret.as_str()])
    }
}

impl Dialect {
    /// Both services also give errors with status 200, so the body's code counts first.
    fn judge(&self, status: u16, headers: &HeaderMap, body: &[u8], secrets: &[&str]) -> Result<Value, Failure> {
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        let code = body["code"].as_i64().or(body["err_code"].as_i64()).map_or(0, i64::unsigned_abs);
        if code == 0 && (200..300).contains(&status) && body.is_object() {
            return Ok(body);
        }
        let reason = match text(&body["msg"]).or(text(&body["message"])) {
            Some(words) => format!("{} answered: {} (code {code})", self.name, quote(words, secrets)),
            None if code != 0 => format!("{} answered with code {code}", self.name),
            None => format!("{} gave no usable answer (HTTP {status})", self.name),
        };
        Err(if status == 429 || self.too_often.contains(&code) {
            let asked = headers.get("x-ogw-ratelimit-reset").or(headers.get("retry-after"));
            Failure::TooOften(reason, asked.and_then(|asked| seconds(&Value::from(asked.to_str().ok()?))))
        } else if self.wrong_credentials.contains(&code) || self.verdicts.iter().any(|codes| codes.contains(&code)) {
            Failure::Refused(reason, code)
        } else if status == 401 || self.stale_token.contains(&code) {
            Failure::StaleToken(reason)
        } else if code == 0 || status >= 500 {
            // With no code, it is a proxy or a network's sign-in page that answered.
            Failure::Unreachable(reason)
        } else {
            Failure::Refused(reason, code)
        })
    }
}

fn quote(words: &str, secrets: &[&str]) -> String {
    let known = secrets.iter().filter(|secret| !secret.is_empty());
    let words = known.fold(words.to_owned(), |words, secret| words.replace(secret, "…"));
    words.chars().map(|letter| if letter.is_control() { ' ' } else { letter }).take(300).collect()
}

/// A string with something in it.
pub fn text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

/// From a number or a string of one, and never more than a day.
pub fn seconds(value: &Value) -> Option<Duration> {
    let seconds = value.as_f64().or_else(|| value.as_str()?.parse().ok())?;
    Some(Duration::try_from_secs_f64(seconds).ok()?.min(Duration::from_secs(86_400)))
}

/// Control characters become spaces: to drop them could join what stood apart, and JSON makes each six bytes long.
pub fn printable(text: &str) -> String {
    text.replace("\r\n", "\n").replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), " ")
}

pub fn lasting(reason: String, hint: &str) -> Failure {
    Failure::Lasting(ReinsError::new(ErrorCode::Disconnected, reason).hint(hint))
}
