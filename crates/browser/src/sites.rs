//! Which sites the user has allowed one browser to open.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use reins_protocol::{ReinsError, Result};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use url::{Host, Url};

const MAX_URL_BYTES: usize = 8 << 10;
/// So that a page cannot bury the user in approvals.
const MOST_ASKED: usize = 3;

/// Puts the site of an address to the user. The error is a refusal, in words for the model. Dropping the future
/// withdraws the request.
pub type Ask = Arc<dyn Fn(Url) -> BoxFuture<'static, Result<(), String>> + Send + Sync>;

#[derive(Clone, PartialEq)]
enum Standing {
    Asked,
    Allowed,
    Refused(String),
}

#[derive(Clone)]
pub struct Sites {
    known: watch::Sender<BTreeMap<String, Standing>>,
    ask: Ask,
    closing: CancellationToken,
}

impl Sites {
    pub fn new(ask: Ask, closing: CancellationToken) -> Self {
        Self { known: watch::Sender::default(), ask, closing }
    }

    /// Leave to use a host over http covers its https too, to which most redirect at once.
    pub fn allows(&self, url: &Url) -> bool {
        let site = site_of(url);
        let plain = site.strip_prefix("https://").filter(|_| url.port().is_none()).map(|host| format!("http://{host}"));
        let known = self.known.borrow();
        [Some(site), plain].iter().flatten().any(|site| known.get(site) == Some(&Standing::Allowed))
    }

    /// Asks, if the site is new. The request outlasts this future, since a harness may not wait as long as the user takes.
    pub async fn admit(&self, url: &Url) -> Result<(), String> {
        if self.allows(url) {
            return Ok(());
        }
        let site = site_of(url);
        let is_new = self.known.send_if_modified(|known| {
            let has_room = known.values().filter(|standing| **standing == Standing::Asked).count() < MOST_ASKED;
            has_room && !known.contains_key(&site) && known.insert(site.clone(), Standing::Asked).is_none()
        });
        if is_new {
            let (answer, known, site) = ((self.ask)(url.clone()), self.known.clone(), site.clone());
            tokio::spawn(self.closing.clone().run_until_cancelled_owned(async move {
                let standing = answer.await.map_or_else(Standing::Refused, |()| Standing::Allowed);
                known.send_modify(|known| drop(known.insert(site, standing)));
            }));
        }
        let mut known = self.known.subscribe();
        let answered = known.wait_for(|known| known.get(&site) != Some(&Standing::Asked)).await;
        match answered.ok().and_then(|known| known.get(&site).cloned()) {
            Some(Standing::Allowed) => Ok(()),
            Some(Standing::Refused(why)) => Err(why),
            _ => Err(format!("{site} was not opened, as the user has other sites to answer for first")),
        }
    }

    /// Returns after this long in which the user was not being waited for.
    pub async fn outlast(&self, patience: Duration) {
        let mut known = self.known.subscribe();
        while timeout(patience, known.changed()).await.is_ok() || self.awaited().is_some() {}
    }

    /// Returns once no answer can come any more.
    pub async fn closed(&self) {
        self.closing.cancelled().await;
    }

    /// A site that the user has yet to answer for.
    pub fn awaited(&self) -> Option<String> {
        self.known.borrow().iter().find(|(_, standing)| **standing == Standing::Asked).map(|(site, _)| site.clone())
    }

    /// Once the model has heard of a refusal, it may ask again. Until then a page that insists is refused unasked.
    pub fn forget_refusals(&self) {
        self.known.send_modify(|known| known.retain(|_, standing| !matches!(standing, Standing::Refused(_))));
    }
}

/// The scheme, host and port.
pub fn site_of(url: &Url) -> String {
    url.origin().ascii_serialization()
}

pub fn web_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(is_web)
}

pub fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// An address that a model gave.
pub fn checked_url(text: &str) -> Result<Url> {
    if text.len() > MAX_URL_BYTES {
        return Err(ReinsError::invalid("The address is over 8 KB"));
    }
    let url = web_url(text).ok_or_else(|| {
        ReinsError::invalid("The browser opens only addresses that begin with http:// or https://")
            .hint("To look at a file, serve its folder on localhost.")
    })?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(ReinsError::invalid("The address must not hold a user name or password"));
    }
    Ok(url)
}

/// Whether it names this machine or its network, going by the name alone.
pub fn is_local(url: &Url) -> bool {
    let is_local_v4 = |address: Ipv4Addr| {
        let is_special = matches!(address.octets(), [0, ..] | [100, 64..=127, ..]);
        is_special || address.is_loopback() || address.is_private() || address.is_link_local()
    };
    match url.host() {
        Some(Host::Ipv4(address)) => is_local_v4(address),
        Some(Host::Ipv6(address)) => {
            address.to_ipv4().is_some_and(is_local_v4) || address.is_unique_local() || address.is_unicast_link_local()
        }
        Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit_once('.').is_none_or(|(_, last)| {
            matches!(last, "localhost" | "localdomain" | "local" | "internal" | "lan" | "home" | "corp" | "arpa")
        }),
        None => true,
    }
}
