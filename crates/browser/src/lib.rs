//! The browser that harnesses drive through the bridge.
//!
//! A [`Verb`] is a tool, and turns its arguments into an [`Action`]. [`Browsers`] carries that out in the session's own
//! headless Chromium, which it starts at the first address and closes when it is idle. The DevTools protocol runs on
//! the browser's stdin and stdout, so there is no port. `guard` judges every request before it is sent, and `sites`
//! puts each new site to the user.

mod browsers;
mod chromium;
mod find;
mod guard;
mod input;
mod launch;
mod outline;
mod page;
mod place;
mod proxy;
mod sites;
mod snapshot;
mod tabs;
#[cfg(test)]
mod tests;
mod tools;
mod visit;
mod wire;

use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use crate::browsers::{Browsers, Driver};
pub use crate::find::find;
pub use crate::launch::Setup;
pub use crate::page::{Reply, Screenshot};
pub use crate::sites::{Ask, site_of};
pub use crate::tools::{Action, Verb};

/// A page that is served with this header is never shown. That holds whichever process serves it, and under any name
/// or tunnel, as a list of ports would not.
pub const OWN_PAGE_HEADER: &str = "x-reins-page";

/// How often a call that waits for the page looks at it.
const POLL: Duration = Duration::from_millis(20);

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> io::Result<T> + Send + 'static) -> io::Result<T> {
    tokio::task::spawn_blocking(work).await?
}
