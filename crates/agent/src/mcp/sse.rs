//! The transport of the protocol's version 2024-11-05, which rmcp lacks. One long GET brings all that the server says,
//! and its first event names where to POST.

use std::collections::VecDeque;
use std::io;

use reins_harness::EventReader;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap};
use reqwest::{Client, Response, StatusCode};
use rmcp::RoleClient;
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use url::Url;

use super::connection::{WANTS_AUTHORIZATION, describe};

const EVENT_STREAM: &str = "text/event-stream";

pub struct Sse {
    http: Client,
    endpoint: Url,
    headers: HeaderMap,
    events: Events,
}

struct Events {
    response: Response,
    reader: EventReader,
    ready: VecDeque<String>,
}

impl Events {
    /// Nothing is lost if this is dropped while it waits.
    async fn next(&mut self) -> Result<String, String> {
        loop {
            if let Some(data) = self.ready.pop_front() {
                return Ok(data);
            }
            let chunk = self.response.chunk().await.map_err(|error| describe(&error))?;
            self.ready.extend(self.reader.read(&chunk.ok_or("it ended its stream of events")?)?);
        }
    }
}

impl Sse {
    pub async fn open(http: Client, url: &Url, headers: HeaderMap) -> Result<Self, String> {
        let request = http.get(url.clone()).headers(headers.clone()).header(ACCEPT, EVENT_STREAM);
        let response = accepted(request.send().await)?;
        let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        if !kind.is_some_and(|kind| kind.to_ascii_lowercase().starts_with(EVENT_STREAM)) {
            return Err("it did not answer with a stream of events".to_owned());
        }
        let mut events = Events { response, reader: EventReader::default(), ready: VecDeque::new() };
        let endpoint = endpoint(url, &events.next().await?)?;
        Ok(Self { http, endpoint, headers, events })
    }
}

/// Another origin would get the headers, and the secrets in them.
fn endpoint(url: &Url, named: &str) -> Result<Url, String> {
    let endpoint = url.join(named.trim()).ok().filter(|endpoint| endpoint.origin() == url.origin());
    let mut endpoint = endpoint.ok_or("it asked for messages to be sent to another host or port")?;
    if endpoint.username().is_empty() {
        let _ = (endpoint.set_username(url.username()), endpoint.set_password(url.password()));
    }
    Ok(endpoint)
}

fn accepted(sent: reqwest::Result<Response>) -> Result<Response, String> {
    let response = sent.map_err(|error| describe(&error.without_url()))?;
    match response.status() {
        StatusCode::UNAUTHORIZED => Err(WANTS_AUTHORIZATION.to_owned()),
        status if status.is_success() => Ok(response),
        status => Err(format!("it answered {status}")),
    }
}

impl Transport<RoleClient> for Sse {
    type Error = io::Error;

    fn send(&mut self, message: TxJsonRpcMessage<RoleClient>) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let request = self.http.post(self.endpoint.clone()).headers(self.headers.clone()).json(&message);
        async move { accepted(request.send().await).map(drop).map_err(io::Error::other) }
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleClient>> {
        loop {
            // Servers send other events too, to keep the connection open.
            if let Ok(message) = serde_json::from_str(&self.events.next().await.ok()?) {
                return Some(message);
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_go_only_to_the_servers_own_origin() {
        let url = Url::parse("https://a.test/v1/sse").unwrap();
        for named in ["/v1/message?id=1", "message?id=1", "https://a.test:443/v1/message?id=1"] {
            assert_eq!(endpoint(&url, named).unwrap().as_str(), "https://a.test/v1/message?id=1");
        }
        for named in ["//b.test/message", "http://a.test/message", "https://a.test:8443/message", "file:///message"] {
            assert!(endpoint(&url, named).is_err(), "{named}");
        }
    }
}
