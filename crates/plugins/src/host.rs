//! Answers a module's host calls, within its permissions and a budget.

use std::sync::Arc;

use reins_process::Environment;
use reins_protocol::{PluginSessions, ReinsError, Session, SessionId, Shelf};
use reins_session::bridge::{Caller, readers};
use reins_session::references::redacted_title;
use reins_store::Store;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::folders::Folders;
use crate::web;

const MOST_CALLS: usize = 1000;
const MOST_FETCHES: usize = 20;
const MOST_BYTES: usize = 16 << 20;
const SESSIONS_LISTED: u32 = 100;
const PAGES: &str = "list_session_messages";

pub type Answer = Result<Value, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// The module is told, and goes on.
    Told(String),
    /// It went past its permissions or limits.
    Stop(String),
}

impl From<ReinsError> for Failure {
    fn from(error: ReinsError) -> Self {
        Self::Told(error.message)
    }
}

#[derive(Deserialize)]
#[serde(tag = "call", rename_all = "snake_case")]
enum Call {
    ReadFile {
        path: String,
    },
    ListFolder {
        path: String,
    },
    WriteFile {
        path: String,
        text: String,
        #[serde(default)]
        append: bool,
    },
    Fetch(web::Fetch),
    ReadSession {
        session: Option<SessionId>,
        cursor: Option<String>,
    },
    ListSessions {},
}

#[derive(Default)]
pub struct Spent {
    calls: usize,
    fetches: usize,
    bytes: usize,
}

pub struct Host {
    /// With all the permissions that this call has.
    pub folders: Arc<Folders>,
    pub environment: Environment,
    pub store: Store,
    pub session: Option<SessionId>,
    pub spent: Spent,
}

impl Host {
    /// The error is why the module must be stopped.
    pub async fn answer(&mut self, question: &[u8]) -> Result<Vec<u8>, String> {
        self.spent.calls += 1;
        if self.spent.calls > MOST_CALLS {
            return Err(format!("it made more than {MOST_CALLS} host calls"));
        }
        self.carry(question.len())?;
        // One that is not known is told so, and a module can thus try a call of a later Reins.
        let outcome = match serde_json::from_slice(question) {
            Ok(call) => self.carry_out(call).await,
            Err(error) => Err(Failure::Told(format!("That is not a host call: {:.300}", error.to_string()))),
        };
        let answer = match outcome {
            Ok(value) => value,
            Err(Failure::Told(error)) => json!({ "error": error }),
            Err(Failure::Stop(why)) => return Err(why),
        };
        let answer = answer.to_string().into_bytes();
        self.carry(answer.len())?;
        Ok(answer)
    }

    fn carry(&mut self, bytes: usize) -> Result<(), String> {
        self.spent.bytes += bytes;
        if self.spent.bytes > MOST_BYTES { Err("its host calls moved more than 16 MB".to_owned()) } else { Ok(()) }
    }

    async fn carry_out(&mut self, call: Call) -> Answer {
        match call {
            Call::ReadFile { path } => self.on_disk(move |folders| folders.read(&path)).await,
            Call::ListFolder { path } => self.on_disk(move |folders| folders.list(&path)).await,
            Call::WriteFile { path, text, append } => {
                self.on_disk(move |folders| folders.write(&path, &text, append)).await
            }
            Call::Fetch(request) => {
                self.spent.fetches += 1;
                if self.spent.fetches > MOST_FETCHES {
                    return Err(Failure::Stop(format!("it made more than {MOST_FETCHES} requests")));
                }
                web::fetch(request, &self.folders.permissions.hosts, &self.environment).await
            }
            Call::ReadSession { session, cursor } => self.read_session(session, cursor).await,
            Call::ListSessions {} => {
                self.require(PluginSessions::All)?;
                let sessions = self.store.sessions(Shelf::Current, None, None, SESSIONS_LISTED).await?;
                Ok(json!({ "sessions": sessions.iter().map(facts).collect::<Vec<_>>() }))
            }
        }
    }

    async fn on_disk(&self, work: impl FnOnce(&Folders) -> Answer + Send + 'static) -> Answer {
        let folders = self.folders.clone();
        tokio::task::spawn_blocking(move || work(&folders)).await.map_err(|error| Failure::Stop(error.to_string()))?
    }

    async fn read_session(&self, named: Option<SessionId>, cursor: Option<String>) -> Answer {
        let is_calling = named.is_none() || named == self.session;
        self.require(if is_calling { PluginSessions::Calling } else { PluginSessions::All })?;
        let told = |words: &str| Failure::Told(words.to_owned());
        let id = named.or_else(|| self.session.clone()).ok_or_else(|| told("This call has no session"))?;
        let session = self.store.session(&id).await?;
        if session.deleted_at.is_some() {
            return Err(told("That session was deleted"));
        }
        // Through the harnesses' own tool, so that all that is kept from them is kept from a plugin.
        let pages = readers().into_iter().find(|tool| tool.spec().name == PAGES);
        let pages = pages.ok_or_else(|| told("Sessions cannot be read"))?;
        let text = pages.call(Caller { store: self.store.clone(), session: id }, json!({ "cursor": cursor })).await?;
        let mut answer = facts(&session);
        answer["text"] = text.into();
        Ok(answer)
    }

    fn require(&self, needed: PluginSessions) -> Result<(), Failure> {
        match self.folders.permissions.sessions >= needed {
            true => Ok(()),
            false => Err(Failure::Stop("it tried to read a session that its permissions do not cover".to_owned())),
        }
    }
}

fn facts(session: &Session) -> Value {
    json!({
        "session": session.id,
        "title": redacted_title(&session.title),
        "harness": session.config.harness,
        "turns": session.turns,
        "status": session.last_status,
    })
}
