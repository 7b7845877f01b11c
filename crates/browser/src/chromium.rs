//! One running browser: its process, its profile and its guard.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use reins_process::{Child, StderrTail};
use reins_protocol::{ErrorCode, OpenBrowser, ReinsError, Result};
use serde_json::json;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::guard::Guard;
use crate::launch::Setup;
use crate::place::{Place, write_card};
use crate::proxy::Proxy;
use crate::sites::Sites;
use crate::tabs::{Tab, Tabs};
use crate::wire::{BROWSER, Wire};
use crate::{POLL, blocking, locked};

/// One that is asked to close also removes its files in the system's temporary folder.
const CLOSE_PATIENCE: Duration = Duration::from_secs(1);

pub struct Chromium {
    pub wire: Wire,
    tabs: Arc<Mutex<Tabs>>,
    child: Child,
    stderr: StderrTail,
    place: Place,
    card: OpenBrowser,
    has_answered: bool,
}

impl Chromium {
    /// It returns as soon as the process exists. `died` is cancelled if that ends.
    pub async fn start(
        root: &Path,
        setup: &Setup,
        card: OpenBrowser,
        sites: Sites,
        died: CancellationToken,
    ) -> Result<Self> {
        let (root, setup, proxy, written) =
            (root.to_owned(), setup.clone(), Proxy::of(&setup.environment)?, card.clone());
        let prepare = move || {
            let Some(place) = Place::take(&root)? else { return Ok(None) };
            write_card(&place.folder, &written)?;
            Ok(Some((setup.prepare(&place.folder, &proxy)?, place, proxy.logins)))
        };
        let prepared = blocking(prepare).await.map_err(|error| ReinsError::io("make the browser's profile", &error))?;
        let (launch, place, logins) = prepared.ok_or_else(|| {
            ReinsError::new(ErrorCode::Busy, "Two other sessions have a browser open, which is the most there may be")
                .hint("Try again later: one closes after five idle minutes, or when the user closes it.")
        })?;
        let stderr = StderrTail::default();
        let mut child = launch.spawn(&stderr).map_err(|error| ReinsError::io("start the browser", &error))?;
        let (stdin, stdout) =
            child.stdin.take().zip(child.stdout.take()).ok_or_else(|| ReinsError::internal("no pipes"))?;
        let guard = Guard { wire: Wire::new(stdin), tabs: Arc::default(), sites, logins: logins.into() };
        let chromium = Self {
            wire: guard.wire.clone(),
            tabs: guard.tabs.clone(),
            child,
            stderr,
            place,
            card,
            has_answered: false,
        };
        tokio::spawn(async move {
            let stand = async {
                if let Err(error) = guard.stand().await {
                    tracing::warn!(%error, "the browser could not be guarded");
                    guard.wire.tell(BROWSER, "Browser.close", json!({}));
                }
            };
            tokio::join!(guard.wire.listen(stdout, |event| guard.hear(&event)), stand);
            died.cancel();
        });
        Ok(chromium)
    }

    pub fn tabs(&self) -> MutexGuard<'_, Tabs> {
        locked(&self.tabs)
    }

    /// Waits until the browser has started.
    pub async fn first_tab(&mut self) -> Result<Tab> {
        while !self.wire.has_ended() {
            let first = self.tabs().open.first().cloned();
            if let Some(tab) = first {
                // In Chromium 156, a tab that is sent to a page before it has answered anything often crashes.
                if !self.has_answered {
                    self.wire.call(&tab.address, "Page.getFrameTree", json!({})).await?;
                    self.has_answered = true;
                }
                return Ok(tab);
            }
            sleep(POLL).await;
        }
        self.child.terminate().await;
        let said = self.stderr.text();
        let said = &said[said.ceil_char_boundary(said.len().saturating_sub(600))..];
        Err(ReinsError::new(ErrorCode::Disconnected, format!("The browser did not start: {}", said.trim()))
            .hint("Tell the user, who can choose another with `browser.path` in Reins's settings."))
    }

    /// Keeps the list of open browsers up to date.
    pub async fn note_site(&mut self, site: String) {
        if self.card.site != site {
            self.card.site = site;
            let (folder, card) = (self.place.folder.clone(), self.card.clone());
            if let Err(error) = blocking(move || write_card(&folder, &card)).await {
                tracing::warn!(%error, "a browser's card could not be written");
            }
        }
    }

    /// Returns when its processes and its profile are gone.
    pub async fn end(self) {
        let Self { wire, mut child, place, .. } = self;
        wire.tell(BROWSER, "Browser.close", json!({}));
        let _ = timeout(CLOSE_PATIENCE, child.wait()).await;
        child.terminate().await;
        if let Err(error) = blocking(move || place.empty()).await {
            tracing::warn!(%error, "a browser's profile could not be deleted");
        }
    }
}
