//! A session's use of a browser, from its first address until the browser closes. The user's leave for a site lasts as long.

use std::path::PathBuf;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use reins_protocol::{ErrorCode, OpenBrowser, ReinsError, Result, SessionId, now};
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use crate::chromium::Chromium;
use crate::launch::Setup;
use crate::locked;
use crate::page::{Page, Reply};
use crate::sites::{Ask, Sites, site_of};
use crate::snapshot::References;
use crate::tools::Action;

pub const IDLE: Duration = Duration::from_secs(5 * 60);
/// For a page whose script never ends.
const HANG_PATIENCE: Duration = Duration::from_secs(45);

pub struct Visit {
    session: SessionId,
    root: PathBuf,
    sites: Sites,
    /// Held by each call, so that they go one at a time and the browser is not idle meanwhile.
    driven: tokio::sync::Mutex<(Option<Chromium>, References)>,
    used_at: Mutex<Instant>,
    died: CancellationToken,
    pub closing: CancellationToken,
    pub closed: CancellationToken,
}

/// Restarts the idle time when a call ends, also one that the harness gives up on.
struct InUse<'a>(&'a Mutex<Instant>);

impl Drop for InUse<'_> {
    fn drop(&mut self) {
        *locked(self.0) = Instant::now();
    }
}

impl Visit {
    pub fn begin(session: SessionId, root: PathBuf, ask: Ask, last_reference: Arc<AtomicU32>) -> Arc<Self> {
        let closing = CancellationToken::new();
        let visit = Arc::new(Self {
            session,
            root,
            sites: Sites::new(ask, closing.clone()),
            driven: (None, References::new(last_reference)).into(),
            used_at: Mutex::new(Instant::now()),
            died: CancellationToken::new(),
            closing,
            closed: CancellationToken::new(),
        });
        tokio::spawn(visit.clone().keep());
        visit
    }

    /// It answers within `longest_wait`, after which the harness would give up.
    pub async fn act(&self, action: &Action, setup: &Setup, longest_wait: Duration) -> Result<Reply> {
        let outcome = self.closing.run_until_cancelled(timeout(longest_wait, self.drive(action, setup))).await;
        let outcome = outcome.ok_or_else(|| ReinsError::invalid("The browser was closed meanwhile"))?;
        outcome.unwrap_or_else(|_| {
            let next =
                if matches!(action, Action::Navigate(_)) { "browser_navigate again" } else { "browser_snapshot" };
            let why = match self.sites.awaited() {
                Some(site) => format!("The user has not yet answered whether {site} may be opened"),
                None => "The page is not ready yet".to_owned(),
            };
            Err(ReinsError::invalid(why).hint(format!("Call {next} to go on waiting.")))
        })
    }

    async fn drive(&self, action: &Action, setup: &Setup) -> Result<Reply> {
        let mut driven = self.driven.lock().await;
        let _in_use = InUse(&self.used_at);
        let (chromium, references) = &mut *driven;
        let work = async {
            if let Action::Navigate(url) = action {
                // Before the start, so that a browser does not hold its place while the user is away.
                self.sites.admit(url).await.map_err(ReinsError::invalid)?;
                if chromium.is_none() {
                    let (session, site) = (self.session.clone(), site_of(url));
                    let card = OpenBrowser { session, title: String::new(), site, opened_at: now() };
                    let started = Chromium::start(&self.root, setup, card, self.sites.clone(), self.died.clone());
                    *chromium = Some(started.await?);
                }
            }
            let chromium = chromium.as_mut().ok_or_else(none_open)?;
            Page { chromium, references, sites: &self.sites }.act(action).await
        };
        let outcome = tokio::select! {
            outcome = work => outcome,
            () = self.sites.outlast(HANG_PATIENCE) => {
                self.died.cancel();
                Err(ReinsError::invalid("The page stopped answering, so the browser was closed"))
            }
        };
        self.sites.forget_refusals();
        outcome
    }

    async fn keep(self: Arc<Self>) {
        self.closing.run_until_cancelled(self.until_unneeded()).await;
        self.closing.cancel();
        let chromium = self.driven.lock().await.0.take();
        if let Some(chromium) = chromium {
            chromium.end().await;
        }
        self.closed.cancel();
    }

    async fn until_unneeded(&self) {
        let idle_at = || *locked(&self.used_at) + IDLE;
        loop {
            self.died.run_until_cancelled(sleep_until(idle_at())).await;
            // A call that is under way ends first, and gives its own account of a death.
            let _between_calls = self.driven.lock().await;
            if self.died.is_cancelled() || idle_at() <= Instant::now() {
                return self.closing.cancel();
            }
        }
    }
}

pub fn none_open() -> ReinsError {
    ReinsError::new(ErrorCode::NotFound, "No browser is open; one closes after five idle minutes")
        .hint("Call browser_navigate first.")
}
