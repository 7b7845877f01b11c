//! Joins the browser to the bridge, the settings, the user's approvals and the timeline.

use std::sync::{Arc, Weak};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures::FutureExt;
use futures::future::BoxFuture;
use reins_browser::{Action, Ask, Driver, Reply, Screenshot, Setup, Verb, site_of};
use reins_protocol::*;
use reins_session::Asked;
use reins_session::bridge::{Caller, Tool, ToolReply, ToolSpec};
use serde_json::Value;
use tokio::time::{sleep, timeout};
use url::Url;

use crate::peers::News;
use crate::routing::{HANDOVER_POLL, not_here};
use crate::{Kernel, Shared, blocking};

const CLOSE_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
struct BrowserTool {
    /// The kernel keeps threads, so a thread must not keep the kernel.
    kernel: Weak<Shared>,
    verb: Verb,
    longest_wait: Duration,
}

impl Tool for BrowserTool {
    fn spec(&self) -> ToolSpec {
        self.verb.spec()
    }

    fn call(&self, caller: Caller, arguments: Value) -> BoxFuture<'static, Result<String>> {
        self.reply(caller, arguments).map(|reply| Ok(reply?.text)).boxed()
    }

    fn reply(&self, caller: Caller, arguments: Value) -> BoxFuture<'static, Result<ToolReply>> {
        let Self { kernel, verb, longest_wait } = self.clone();
        Box::pin(async move {
            let action = verb.action(&arguments)?;
            upgrade(&kernel)?.browse(caller.session, action, longest_wait).await
        })
    }
}

impl Kernel {
    pub async fn browser_status(&self) -> Result<BrowserStatus> {
        let BrowserSettings { enabled, path } = self.settings().await.browser;
        let mut open = self.shared.browsers.open().await;
        for browser in &mut open {
            browser.title =
                self.store().session(&browser.session).await.map(|session| session.title).unwrap_or_default();
        }
        Ok(BrowserStatus { enabled, installed: self.find_browser(path).await, open })
    }

    pub async fn browser_close(&self, session: Option<SessionId>) -> Result<()> {
        let browsers = &self.shared.browsers;
        let is_wanted = |browser: &OpenBrowser| session.as_ref().is_none_or(|session| *session == browser.session);
        browsers.close(session.as_ref()).await;
        let elsewhere: Vec<_> = browsers.open().await.into_iter().filter(is_wanted).collect();
        if elsewhere.is_empty() {
            return Ok(());
        }
        // A session that is at work may open another at once, which is not waited for.
        let is_old = |open: &OpenBrowser| elsewhere.iter().any(|old| old.opened_at == open.opened_at);
        let closing = async {
            self.shared.peers.announce(News::CloseBrowser(session.clone())).await;
            while browsers.open().await.iter().any(is_old) {
                sleep(HANDOVER_POLL).await;
            }
        };
        timeout(CLOSE_PATIENCE, closing).await.map_err(|_| not_here())
    }

    /// Their profiles hold cookies and pages of theirs.
    pub(crate) async fn erase_browsers_of(&self, sessions: &[SessionId]) {
        for browser in self.shared.browsers.open().await {
            if sessions.contains(&browser.session) {
                let _ = self.browser_close(Some(browser.session)).await;
            }
        }
    }

    pub(crate) async fn browser_tools(&self, capabilities: &Capabilities) -> Vec<Arc<dyn Tool>> {
        let BrowserSettings { enabled, path } = self.settings().await.browser;
        if !enabled || self.find_browser(path).await.is_none() {
            return Vec::new();
        }
        let (kernel, longest_wait) = (Arc::downgrade(&self.shared), capabilities.longest_tool_wait());
        Verb::ALL
            .map(|verb| Arc::new(BrowserTool { kernel: kernel.clone(), verb, longest_wait }) as Arc<dyn Tool>)
            .into()
    }

    async fn find_browser(&self, chosen: Option<String>) -> Option<InstalledBrowser> {
        let environment = self.user_environment().await.clone();
        blocking(move || Ok(reins_browser::find(&environment, chosen.as_deref()))).await.ok()?
    }

    async fn browse(&self, session: SessionId, action: Action, longest_wait: Duration) -> Result<ToolReply> {
        let BrowserSettings { enabled, path } = self.settings().await.browser;
        let Some(installed) = self.find_browser(path).await.filter(|_| enabled) else {
            self.shared.browsers.close(Some(&session)).await;
            return Err(ReinsError::new(
                ErrorCode::Unsupported,
                "The user has switched the browser off, or removed it",
            ));
        };
        let setup =
            Setup { installed, environment: self.environment().await, supervisor: self.shared.options.helper.clone() };
        let found = self.store().session(&session).await?;
        let config = self.lowered(&found).await?.unwrap_or(found.config);
        let driver = Driver { ask: self.asker_for(session.clone()), session, config, setup, longest_wait };
        let mut outcome = self.shared.browsers.act(&driver, &action).await;
        if outcome.as_ref().is_err_and(|error| error.code == ErrorCode::Busy) && self.close_a_spent_browser().await {
            outcome = self.shared.browsers.act(&driver, &action).await;
        }
        let Reply { text, screenshot } = outcome?;
        if let Some(screenshot) = &screenshot {
            self.show_screenshot(&driver.session, screenshot).await?;
        }
        Ok(ToolReply { text, png: screenshot.map(|screenshot| screenshot.png) })
    }

    /// The steps of a workflow would otherwise wait for the browsers that earlier steps left open.
    async fn close_a_spent_browser(&self) -> bool {
        for browser in self.shared.browsers.open().await {
            let Ok(session) = self.store().session(&browser.session).await else { continue };
            if session.parent.is_some() && session.last_status != Some(TurnStatus::Running) {
                return self.browser_close(Some(session.id)).await.is_ok();
            }
        }
        false
    }

    async fn show_screenshot(&self, session: &SessionId, Screenshot { url, png }: &Screenshot) -> Result<()> {
        let blob = self.store().put_blob(BASE64_STANDARD.decode(png).map_err(ReinsError::internal)?).await?;
        let image =
            Image { name: format!("{:.300}", reins_redact::redact(url)), media_type: "image/png".to_owned(), blob };
        self.shared.live.get(session).await.ok_or_else(not_here)?.add_item(ItemKind::Screenshot { image }).await
    }

    fn asker_for(&self, session: SessionId) -> Ask {
        let kernel = Arc::downgrade(&self.shared);
        Arc::new(move |url| approve_site(kernel.clone(), session.clone(), url).boxed())
    }
}

async fn approve_site(kernel: Weak<Shared>, session: SessionId, url: Url) -> Result<(), String> {
    let site = site_of(&url);
    let call =
        ToolCall { action: ToolAction::Fetch, name: "browser".to_owned(), target: site.clone(), ..ToolCall::default() };
    // An address can carry data out, so the user sees it whole.
    let reason =
        Some(format!("The browser would open {:.8192}, and may then use this site until it closes.", url.as_str()));
    let kind = RequestKind::Approval { call, reason, scope: None, rules: Vec::new() };
    let answer = async { upgrade(&kernel)?.ask_user(&session, Asked { kind, subagent: None, origin: None }).await };
    match answer.await {
        Ok(Some(Answer::Allow)) => Ok(()),
        Ok(Some(Answer::Refuse { reason: Some(reason) })) => Err(format!("The user did not allow {site}: {reason}")),
        _ => Err(format!("The user did not allow {site}")),
    }
}

fn upgrade(kernel: &Weak<Shared>) -> Result<Kernel> {
    let shared = kernel.upgrade().ok_or_else(|| ReinsError::new(ErrorCode::Disconnected, "Reins is closing"))?;
    Ok(Kernel { shared, local_only: false })
}
