//! Keys in the OS keyring. Each is stored with the address that it was given for, so that nobody who can edit the
//! settings can have it sent elsewhere.

use std::path::Path;
use std::time::Duration;

use keyring::{Entry, Error};
use reins_protocol::{ErrorCode, ReinsError, Result};
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

const SERVICE: &str = "Reins";
const TIME_TO_CONNECT: Duration = Duration::from_secs(5);
/// The keyring may ask the user to unlock it.
const TIME_TO_ANSWER: Duration = Duration::from_secs(60);

/// The place of one provider's key. Each home has its own.
pub struct Slot(String);

#[derive(Serialize, Deserialize)]
struct Stored {
    base_url: String,
    key: String,
}

impl Slot {
    pub fn new(home: &Path, provider: &str) -> Self {
        Self(format!("{provider} in {}", home.display()))
    }

    /// For a secret that is not a provider's.
    pub fn named(name: String) -> Self {
        Self(name)
    }

    pub async fn save(&self, base_url: &str, key: &str) -> Result<()> {
        let secret = seal(base_url, key);
        self.with_entry(move |entry| entry.set_password(&secret)).await
    }

    /// None if there is no key for this address.
    pub async fn load(&self, base_url: &str) -> Result<Option<String>> {
        let secret = self.with_entry(|entry| unless_absent(entry.get_password())).await?;
        Ok(secret.and_then(|secret| unseal(&secret, base_url)))
    }

    pub async fn clear(&self) -> Result<()> {
        self.with_entry(|entry| unless_absent(entry.delete_credential())).await.map(drop)
    }

    async fn with_entry<T: Send + 'static>(
        &self,
        work: impl FnOnce(Entry) -> keyring::Result<T> + Send + 'static,
    ) -> Result<T> {
        check_keyring().await?;
        let user = self.0.clone();
        let outcome = on_a_thread(TIME_TO_ANSWER, move || work(Entry::new(SERVICE, &user)?)).await?;
        outcome.map_err(|error| {
            ReinsError::new(ErrorCode::Keyring, format!("The keyring refused: {}", cause(&error)))
                .hint("Unlock it and try again, or keep the key in an environment variable.")
        })
    }
}

/// It neither reads a secret nor asks for the keyring to be unlocked.
pub async fn check_keyring() -> Result<()> {
    on_a_thread(TIME_TO_CONNECT, Entry::store_status).await?.as_ref().copied().map_err(|error| {
        ReinsError::new(ErrorCode::Keyring, format!("There is no keyring to keep keys in ({})", cause(error)))
            .hint("Export the key in your shell's profile, and name its variable, as with `--key-env NAME`.")
    })
}

pub(super) fn seal(base_url: &str, key: &str) -> String {
    serde_json::to_string(&Stored { base_url: base_url.to_owned(), key: key.to_owned() }).unwrap_or_default()
}

pub(super) fn unseal(secret: &str, base_url: &str) -> Option<String> {
    serde_json::from_str::<Stored>(secret).ok().filter(|stored| stored.base_url == base_url).map(|stored| stored.key)
}

fn unless_absent<T>(outcome: keyring::Result<T>) -> keyring::Result<Option<T>> {
    match outcome {
        Err(Error::NoEntry) => Ok(None),
        other => other.map(Some),
    }
}

fn cause(error: &Error) -> String {
    match error {
        Error::PlatformFailure(cause) | Error::NoStorageAccess(cause) => cause.to_string(),
        other => other.to_string(),
    }
}

/// Not the runtime's pool, whose shutdown would wait for a keyring that never answers.
async fn on_a_thread<T: Send + 'static>(limit: Duration, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let (sender, answer) = oneshot::channel();
    let thread = std::thread::Builder::new().name("keyring".to_owned());
    thread.spawn(move || drop(sender.send(work()))).map_err(ReinsError::internal)?;
    let answer = tokio::time::timeout(limit, answer).await.map_err(|_| {
        ReinsError::new(ErrorCode::Keyring, format!("The keyring did not answer in {} seconds", limit.as_secs()))
            .hint("It may be waiting to be unlocked. Try again, or keep the key in an environment variable.")
    })?;
    answer.map_err(ReinsError::internal)
}
