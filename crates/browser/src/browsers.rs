//! The browsers of one process, by session.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use reins_protocol::{Access, OpenBrowser, ReinsError, Result, SessionConfig, SessionId};

use crate::launch::Setup;
use crate::page::Reply;
use crate::sites::Ask;
use crate::tools::Action;
use crate::visit::{Visit, none_open};
use crate::{blocking, locked, place};

/// A session's latest visit, and the last reference of all its visits.
type Latest = (Arc<Visit>, Arc<AtomicU32>);

pub struct Browsers {
    root: PathBuf,
    sessions: Mutex<HashMap<SessionId, Latest>>,
}

/// Who calls.
pub struct Driver {
    pub session: SessionId,
    pub config: SessionConfig,
    pub setup: Setup,
    pub ask: Ask,
    /// How long its harness waits for a tool.
    pub longest_wait: Duration,
}

impl Browsers {
    /// It touches no file until a browser is wanted.
    pub fn new(home: &Path) -> Self {
        Self { root: home.join("run/browsers"), sessions: Mutex::default() }
    }

    pub async fn act(&self, driver: &Driver, action: &Action) -> Result<Reply> {
        if action.changes_the_page() && (driver.config.plan || driver.config.access == Access::ReadOnly) {
            return Err(ReinsError::invalid("Clicking and typing are refused in plan mode, and with read-only access")
                .hint("Pages can still be opened and read."));
        }
        let visit = match action {
            Action::Close => {
                self.close(Some(&driver.session)).await;
                return Ok(Reply { text: "The browser is closed.".to_owned(), screenshot: None });
            }
            Action::Navigate(_) => self.visit_for(driver).await,
            _ => self
                .visits(Some(&driver.session))
                .pop()
                .filter(|visit| !visit.closing.is_cancelled())
                .ok_or_else(none_open)?,
        };
        visit.act(action, &driver.setup, driver.longest_wait).await
    }

    /// That of one session, or all. It returns when they are gone, with their profiles.
    pub async fn close(&self, session: Option<&SessionId>) {
        let visits = self.visits(session);
        visits.iter().for_each(|visit| visit.closing.cancel());
        for visit in visits {
            visit.closed.cancelled().await;
        }
    }

    /// Those of every process in this home, without their titles. It deletes the profiles of processes that died.
    pub async fn open(&self) -> Vec<OpenBrowser> {
        let root = self.root.clone();
        blocking(move || Ok(place::survey(&root))).await.unwrap_or_default()
    }

    fn visits(&self, session: Option<&SessionId>) -> Vec<Arc<Visit>> {
        let sessions = locked(&self.sessions);
        let wanted = sessions.iter().filter(|(id, _)| session.is_none_or(|session| session == *id));
        wanted.map(|(_, (visit, _))| visit.clone()).collect()
    }

    async fn visit_for(&self, Driver { session, ask, .. }: &Driver) -> Arc<Visit> {
        loop {
            let visit = {
                let mut sessions = locked(&self.sessions);
                match sessions.get(session) {
                    Some((visit, _)) if !visit.closed.is_cancelled() => visit.clone(),
                    earlier => {
                        let last = earlier.map(|(_, last)| last.clone()).unwrap_or_default();
                        let visit = Visit::begin(session.clone(), self.root.clone(), ask.clone(), last.clone());
                        sessions.insert(session.clone(), (visit.clone(), last));
                        visit
                    }
                }
            };
            if !visit.closing.is_cancelled() {
                return visit;
            }
            // The one that is closing still holds its place.
            visit.closed.cancelled().await;
        }
    }
}
