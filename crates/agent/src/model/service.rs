//! HTTP to one provider: its address, its key, and how long to wait for it.

use std::error::Error;
use std::time::Duration;

use reins_process::http;
use reins_protocol::{Failure, FailureClass};
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue, LOCATION};
use reqwest::redirect::{Attempt, Policy};
use reqwest::{Client, RequestBuilder, Response};
use serde_json::Value;
use tokio::time::timeout;
use url::Url;

use super::{Dialect, Endpoint, Key, ModelError, Protocol, errors};

const CONNECT_PATIENCE: Duration = Duration::from_secs(15);
/// A model may reason for minutes and send nothing.
const REMOTE_PATIENCE: Duration = Duration::from_secs(10 * 60);
/// So may one that reads a long prompt on a CPU, for much longer.
const LOCAL_PATIENCE: Duration = Duration::from_secs(30 * 60);
const MAX_REDIRECTS: usize = 5;
pub const MAX_ERROR: usize = 64 << 10;

pub struct Service {
    client: Client,
    base: Url,
    key: Option<Key>,
    /// The longest silence.
    pub patience: Duration,
}

impl Service {
    /// Blocks while it reads the system's certificates, unless the provider is on this machine.
    pub fn new(endpoint: &Endpoint) -> Result<Self, Failure> {
        let base = base_of(endpoint)?;
        let is_here = http::is_loopback(&base);
        let is_local = is_here || matches!(endpoint.dialect, Dialect::Ollama | Dialect::LlamaCpp);
        let headers = headers(endpoint)?;
        let builder =
            if is_here && base.scheme() == "http" { Ok(http::loopback()) } else { http::remote(&endpoint.environment) };
        let client = builder.and_then(|builder| {
            let builder = builder.default_headers(headers).connect_timeout(CONNECT_PATIENCE);
            // llama.cpp 9222 closes a connection after a stream without saying so, and the next request then fails.
            let builder = if is_local { builder.pool_max_idle_per_host(0) } else { builder };
            builder.redirect(Policy::custom(within_origin)).build()
        });
        let client = client.map_err(|error| {
            let message = format!("No connection can be made: {}. Check the proxy variables.", cause(error));
            Failure::new(FailureClass::Connection, errors::presentable(&message, None))
        })?;
        let patience = if is_local { LOCAL_PATIENCE } else { REMOTE_PATIENCE };
        Ok(Self { client, base, key: endpoint.key.clone(), patience })
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.client.get(self.url(path))
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        self.client.post(self.url(path))
    }

    /// Keeps the base's query, which some gateways need.
    fn url(&self, path: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{path}", self.base.path().trim_end_matches('/')));
        url
    }

    /// Any status but success is an error.
    pub async fn send(&self, request: RequestBuilder) -> Result<Response, ModelError> {
        let response = timeout(self.patience, request.send()).await.map_err(|_| self.silent())?;
        let mut response = response.map_err(|error| self.broken(&format!("could not be reached: {}", cause(error))))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        if status.is_redirection() {
            let location = response.headers().get(LOCATION).and_then(|to| self.base.join(to.to_str().ok()?).ok());
            let to = location.map_or("another address".to_owned(), |to| to.origin().ascii_serialization());
            let what = format!("redirects to {to}, which is not followed. If you trust it, make it the base URL");
            return Err(ModelError::Final(self.failure(FailureClass::Connection, &what)));
        }
        let wait = errors::retry_after(response.headers(), jiff::Timestamp::now());
        let body = timeout(CONNECT_PATIENCE, self.read(&mut response, MAX_ERROR)).await;
        let body = errors::parse_body(&body.ok().and_then(Result::ok).unwrap_or_default());
        Err(errors::explain(Some(status.as_u16()), &body, wait, self.key.as_ref()))
    }

    pub async fn chunk(&self, response: &mut Response) -> Result<Option<impl AsRef<[u8]> + use<>>, ModelError> {
        let chunk = timeout(self.patience, response.chunk()).await.map_err(|_| self.silent())?;
        chunk.map_err(|error| self.broken(&format!("broke off its reply: {}", cause(error))))
    }

    /// Stops once it has more than `limit` bytes.
    pub async fn read(&self, response: &mut Response, limit: usize) -> Result<Vec<u8>, ModelError> {
        let mut body = Vec::new();
        while body.len() <= limit
            && let Some(chunk) = self.chunk(response).await?
        {
            body.extend_from_slice(chunk.as_ref());
        }
        Ok(body)
    }

    /// An error that came with a status of success.
    pub fn said(&self, body: &Value) -> ModelError {
        errors::explain(None, body, None, self.key.as_ref())
    }

    /// `what` follows the server's name, which is only its origin: the rest of a URL may hold a secret.
    pub fn failure(&self, class: FailureClass, what: &str) -> Failure {
        let message = format!("{} {}.", self.base.origin().ascii_serialization(), what.trim_end_matches('.'));
        Failure::new(class, errors::presentable(&message, self.key.as_ref()))
    }

    pub fn broken(&self, what: &str) -> ModelError {
        ModelError::Passing { failure: self.failure(FailureClass::Connection, what), retry_after: None }
    }

    fn silent(&self) -> ModelError {
        self.broken(&format!("sent nothing for {} seconds", self.patience.as_secs()))
    }
}

/// Takes a base URL as people paste it: with a slash at its end, or with the whole path of a request.
fn base_of(endpoint: &Endpoint) -> Result<Url, Failure> {
    let url = Url::parse(endpoint.base_url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.ok_or_else(|| {
        let message = format!("The base URL of {} is not an http:// or https:// address.", endpoint.provider);
        Failure::new(FailureClass::Connection, message)
    })?;
    let path = url.path().trim_end_matches('/');
    let mut path = path.strip_suffix(&format!("/{}", endpoint.protocol.path())).unwrap_or(path).to_owned();
    let is_bare_ollama = endpoint.dialect == Dialect::Ollama && path.is_empty();
    if is_bare_ollama || (endpoint.protocol == Protocol::Messages && !path.ends_with("/v1")) {
        path.push_str("/v1");
    }
    url.set_path(&path);
    Ok(url)
}

fn headers(endpoint: &Endpoint) -> Result<HeaderMap, Failure> {
    let secret = |text: &str| -> Result<HeaderValue, Failure> {
        let mut value = HeaderValue::from_str(text).ok().filter(|_| text.is_ascii()).ok_or_else(|| {
            let message = format!("The key of {} has a character that no key has. Enter it again.", endpoint.provider);
            Failure::new(FailureClass::Login, message)
        })?;
        value.set_sensitive(true);
        Ok(value)
    };
    let mut headers = HeaderMap::new();
    let is_messages = endpoint.protocol == Protocol::Messages;
    if is_messages {
        headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
    }
    if let Some(key) = endpoint.key.as_ref().map(Key::expose).filter(|key| !key.is_empty()) {
        if is_messages {
            headers.insert("x-api-key", secret(key)?);
        }
        // Other servers of Anthropic's protocol differ in which header they read.
        if !is_messages || endpoint.dialect != Dialect::Anthropic {
            headers.insert(AUTHORIZATION, secret(&format!("Bearer {key}"))?);
        }
    }
    Ok(headers)
}

/// The client would drop `Authorization` on the way to another host, but not `x-api-key`, nor the conversation.
fn within_origin(attempt: Attempt) -> reqwest::redirect::Action {
    let stays = attempt.previous().first().is_some_and(|first| first.origin() == attempt.url().origin());
    if stays && attempt.previous().len() <= MAX_REDIRECTS { attempt.follow() } else { attempt.stop() }
}

/// The innermost cause, which is the one that says something.
fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let mut cause: &dyn Error = &error;
    while let Some(deeper) = cause.source() {
        cause = deeper;
    }
    cause.to_string()
}
