//! Carries out a translator's actions. Each is a task, so that a slow one holds up no other.

use std::error::Error;
use std::time::Duration;

use futures::{SinkExt, StreamExt};
use reins_process::{LineError, LineReader, MAX_LINE};
use reqwest::header::AUTHORIZATION;
use reqwest::{Method, RequestBuilder, redirect};
use serde_json::Value;
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio_tungstenite::connect_async_with_config;
use tokio_tungstenite::tungstenite::client::ClientRequestBuilder;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{self, Message};

use super::events::EventReader;
use super::{Action, MAX_REPLY, Reply};
use crate::drivers::stdio::write_lines;

/// The pause between attempts on a server that is still starting. The session limits how long that may take.
const RETRY: Duration = Duration::from_millis(100);

pub enum Heard<Call> {
    Printed(String),
    Connected(String),
    Message(String),
    Reply(Call, Reply),
    /// With the cause.
    Closed(String),
}

type Tell<Call> = mpsc::Sender<Heard<Call>>;

/// Dropping it ends every call and connection.
pub struct Client<Call> {
    http: reqwest::Client,
    port: u16,
    authorization: Option<String>,
    socket: Option<mpsc::UnboundedSender<Value>>,
    input: mpsc::UnboundedSender<Value>,
    tasks: JoinSet<()>,
    tell: Tell<Call>,
}

impl<Call: Send + 'static> Client<Call> {
    pub fn new(tell: Tell<Call>, pipes: Option<(ChildStdin, ChildStdout)>) -> reqwest::Result<Self> {
        // A connection that is kept may be closed by the server just as a call goes out on it.
        let http =
            reins_process::http::loopback().redirect(redirect::Policy::none()).pool_max_idle_per_host(0).build()?;
        let mut tasks = JoinSet::new();
        let (input, lines) = mpsc::unbounded_channel();
        if let Some((stdin, stdout)) = pipes {
            tasks.spawn(write_lines(stdin, lines));
            tasks.spawn(read_output(stdout, tell.clone()));
        }
        Ok(Self { http, port: 0, authorization: None, socket: None, input, tasks, tell })
    }

    pub fn perform(&mut self, action: Action<Call>) {
        while self.tasks.try_join_next().is_some() {}
        let tell = self.tell.clone();
        match action {
            Action::Locate { port, authorization } => (self.port, self.authorization) = (port, authorization),
            Action::Http { call, method, path, body } => {
                let mut request = self.request(method, &path);
                if let Some(body) = &body {
                    request = request.json(body);
                }
                self.tasks.spawn(async move {
                    let reply = fetch(request, MAX_REPLY).await.unwrap_or_else(|body| Reply { status: 0, body });
                    let _ = tell.send(Heard::Reply(call, reply)).await;
                });
            }
            Action::Events(path) => {
                let request = self.request(Method::GET, &path);
                self.tasks.spawn(async move { closed(read_events(request, path, &tell).await, &tell).await });
            }
            Action::Socket(path) => {
                let (socket, outgoing) = mpsc::unbounded_channel();
                self.socket = Some(socket);
                let url = format!("ws://127.0.0.1:{}{path}", self.port);
                let authorization = self.authorization.clone();
                self.tasks
                    .spawn(async move { closed(talk(url, authorization, path, outgoing, &tell).await, &tell).await });
            }
            // If the socket has closed, the translator is about to hear of it.
            Action::Send(message) => _ = self.socket.as_ref().map(|socket| socket.send(message)),
            Action::Input(line) => _ = self.input.send(line),
        }
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("http://127.0.0.1:{}{path}", self.port));
        match &self.authorization {
            Some(authorization) => request.header(AUTHORIZATION, authorization),
            None => request,
        }
    }
}

/// Reads to the end, since a server that cannot print stands still.
async fn read_output<Call>(stdout: ChildStdout, tell: Tell<Call>) {
    let mut lines = LineReader::new(stdout);
    while let Ok(1..) | Err(LineError::TooLong) = lines.fill().await {
        while let Some(line) = lines.next_line() {
            let _ = tell.send(Heard::Printed(String::from_utf8_lossy(line).into_owned())).await;
        }
    }
}

/// Gives up on a reply of over `most` bytes.
pub async fn fetch(request: RequestBuilder, most: usize) -> Result<Reply, String> {
    let mut response = request.send().await.map_err(|error| cause(&error))?;
    let mut bytes: Vec<u8> = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| cause(&error))? {
        if bytes.len() + chunk.len() > most {
            return Err(format!("the server's reply was longer than {} MiB", most >> 20));
        }
        bytes.extend_from_slice(&chunk);
    }
    let body = String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
    Ok(Reply { status: response.status().as_u16(), body })
}

async fn read_events<Call>(request: RequestBuilder, path: String, tell: &Tell<Call>) -> Result<(), String> {
    let response = request.send().await.and_then(reqwest::Response::error_for_status);
    let mut response = response.map_err(|error| cause(&error))?;
    let _ = tell.send(Heard::Connected(path)).await;
    let mut reader = EventReader::default();
    while let Some(chunk) = response.chunk().await.map_err(|error| cause(&error))? {
        for data in reader.read(&chunk)? {
            let _ = tell.send(Heard::Message(data)).await;
        }
    }
    Ok(())
}

async fn talk<Call>(
    url: String,
    authorization: Option<String>,
    path: String,
    mut outgoing: mpsc::UnboundedReceiver<Value>,
    tell: &Tell<Call>,
) -> Result<(), String> {
    let mut request = ClientRequestBuilder::new(url.parse().map_err(|_| format!("{url} is not a URL"))?);
    if let Some(authorization) = authorization {
        request = request.with_header(AUTHORIZATION.as_str(), authorization);
    }
    let limits = WebSocketConfig::default().max_frame_size(Some(MAX_LINE)).max_message_size(Some(MAX_LINE));
    let socket = loop {
        match connect_async_with_config(request.clone(), Some(limits), true).await {
            Ok((socket, _)) => break socket,
            Err(tungstenite::Error::Http(refusal)) if matches!(refusal.status().as_u16(), 401 | 403) => {
                return Err(format!("it refused the socket ({})", refusal.status()));
            }
            Err(_) => tokio::time::sleep(RETRY).await,
        }
    };
    let _ = tell.send(Heard::Connected(path)).await;

    let (mut sink, mut stream) = socket.split();
    let write = async {
        while let Some(message) = outgoing.recv().await {
            if sink.send(Message::text(message.to_string())).await.is_err() {
                break;
            }
        }
        // Reading goes on, and tells why the socket ended.
        std::future::pending::<Result<(), String>>().await
    };
    let read = async {
        while let Some(message) = stream.next().await {
            match message.map_err(|error| cause(&error))? {
                Message::Text(text) => _ = tell.send(Heard::Message(text.as_str().to_owned())).await,
                Message::Close(Some(frame)) => return Err(format!("it closed the socket: {frame}")),
                _ => {}
            }
        }
        Ok(())
    };
    tokio::select! {
        ended = write => ended,
        ended = read => ended,
    }
}

async fn closed<Call>(ended: Result<(), String>, tell: &Tell<Call>) {
    let _ = tell.send(Heard::Closed(ended.err().unwrap_or_else(|| "it closed the stream".to_owned()))).await;
}

/// The outer errors say only that a request failed.
fn cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
