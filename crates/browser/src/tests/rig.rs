//! The installed browser, a user who answers at once, and pages on loopback. All else goes to a proxy that only listens.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::FutureExt;
use reins_process::Environment;
use reins_protocol::{Result, SessionConfig};
use serde_json::Value;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

use crate::{Browsers, Driver, Reply, Setup, Verb, find, site_of};

/// A list that tasks add to.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    pub fn push(&self, entry: String) {
        self.0.lock().unwrap().push(entry);
    }

    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }

    fn has(&self, entry: &String) -> bool {
        self.0.lock().unwrap().contains(entry)
    }
}

pub struct Site {
    pub url: String,
    /// What each request was for, but for icons. A connection that asks for nothing is an empty entry.
    pub requests: Log,
}

impl Site {
    /// `answer` is given the path and the request's head, and gives a whole response.
    pub async fn new(host: &str, answer: impl Fn(&str, &str) -> String + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{host}:{}", listener.local_addr().unwrap().port());
        let (requests, answer) = (Log::default(), Arc::new(answer));
        let seen = requests.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let (seen, answer) = (seen.clone(), answer.clone());
                tokio::spawn(async move {
                    let (mut stream, mut head) = (BufReader::new(stream), String::new());
                    while stream.read_line(&mut head).await.is_ok_and(|read| read > 2) {}
                    let path = head.split(' ').nth(1).unwrap_or_default();
                    if !path.ends_with("/favicon.ico") {
                        seen.push(path.to_owned());
                    }
                    let _ = stream.write_all(answer(path, &head).as_bytes()).await;
                });
            }
        });
        Self { url, requests }
    }
}

pub fn respond(status: u16, header: &str, body: &str) -> String {
    let common = "content-type: text/html; charset=utf-8\r\nconnection: close";
    format!("HTTP/1.1 {status} X\r\n{header}\r\n{common}\r\ncontent-length: {}\r\n\r\n{body}", body.len())
}

pub fn html(body: &str) -> String {
    respond(200, "cache-control: no-store", &format!("<!doctype html>{body}"))
}

pub struct Rig {
    pub browsers: Browsers,
    pub driver: Driver,
    /// The sites that the user was asked about, and those that they say yes to.
    pub asked: Log,
    pub allowed: Log,
    pub proxy: Site,
    pub home: TempDir,
}

impl Rig {
    pub async fn new() -> Self {
        let home = tempfile::Builder::new().prefix("my 家").tempdir().unwrap();
        let proxy = Site::new("127.0.0.1", |path, head| match path.starts_with("http://site.test/") {
            // That is `me:secret`.
            true if head.contains("bWU6c2VjcmV0") => html("Through the proxy"),
            true => respond(407, "proxy-authenticate: Basic realm=\"p\"", ""),
            false => respond(502, "x: y", ""),
        })
        .await;
        let environment = Environment::from_vars([("PATH", std::env::var_os("PATH").unwrap())])
            .with("HOME", home.path())
            .with("all_proxy", proxy.url.replace("//", "//me:secret@"));
        let installed = find(&environment, None).expect("these tests need Chrome, Edge or Chromium");
        let supervisor = concat!(env!("CARGO_MANIFEST_DIR"), "/src/tests/supervisor.sh").into();
        let (asked, allowed) = (Log::default(), Log::default());
        let (questions, answers) = (asked.clone(), allowed.clone());
        let driver = Driver {
            session: "one".into(),
            config: SessionConfig::new("bad".into()),
            setup: Setup { installed, environment, supervisor },
            ask: Arc::new(move |url| {
                let site = site_of(&url);
                questions.push(site.clone());
                std::future::ready(if answers.has(&site) { Ok(()) } else { Err(format!("No to {site}")) }).boxed()
            }),
            longest_wait: Duration::from_secs(60),
        };
        Self { browsers: Browsers::new(home.path()), driver, asked, allowed, proxy, home }
    }

    pub async fn call(&self, verb: Verb, arguments: Value) -> Result<Reply> {
        self.browsers.act(&self.driver, &verb.action(&arguments)?).await
    }

    /// What the model is told, whether or not it worked.
    pub async fn told(&self, verb: Verb, arguments: Value) -> String {
        self.call(verb, arguments).await.map_or_else(|error| format!("ERROR {error}"), |reply| reply.text)
    }
}

/// The reference on the line that holds these words.
#[track_caller]
pub fn reference<'a>(snapshot: &'a str, words: &str) -> &'a str {
    let line = snapshot.lines().find(|line| line.contains(words) && line.ends_with(']'));
    line.unwrap_or_else(|| panic!("no {words} in:\n{snapshot}")).rsplit(' ').next().unwrap()
}

#[track_caller]
pub fn holds(text: &str, words: &str) {
    assert!(text.contains(words), "no {words} in:\n{text}");
}
