//! What hooks have said that the model has yet to hear. It is saved, since the next prompt may come in another process.

use reins_protocol::{Result, SessionId};
use reins_store::Store;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

/// Past this, the oldest is dropped.
const MOST_BYTES: usize = 32 << 10;
const HEADING: &str = "The user's hooks, which are commands that Reins runs for them, said the following. \
                       The user did not type it.";

/// A gate's hooks run beside the session's others.
static CHANGING: Mutex<()> = Mutex::const_new(());

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Owed {
    /// The hooks of the session's start have run.
    pub started: bool,
    passages: Vec<String>,
}

impl Owed {
    pub async fn change<T>(store: &Store, session: &SessionId, change: impl FnOnce(&mut Self) -> T) -> Result<T> {
        let _alone = CHANGING.lock().await;
        // Erasing a session takes the notes that are named so.
        let key = format!("hooks/{session}");
        let before: Self = store.note(key.clone()).await?.unwrap_or_default();
        let mut after = before.clone();
        let outcome = change(&mut after);
        if after != before {
            store.set_note(key, Some(after)).await?;
        }
        Ok(outcome)
    }

    pub fn add(&mut self, passage: String) {
        self.passages.retain(|known| *known != passage);
        self.passages.push(passage);
        while self.passages.iter().map(String::len).sum::<usize>() > MOST_BYTES {
            self.passages.remove(0);
        }
    }

    pub fn take(&mut self) -> Option<String> {
        let passages = std::mem::take(&mut self.passages);
        (!passages.is_empty()).then(|| format!("{HEADING}\n{}", passages.join("\n")))
    }
}

/// Marked with where it comes from. The text cannot close the mark.
pub fn passage(name: &str, event: &str, text: &str) -> String {
    format!("<hook name=\"{name}\" event=\"{event}\">\n{}\n</hook>", text.replace("</hook", "<\\/hook"))
}
