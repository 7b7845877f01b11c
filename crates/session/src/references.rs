//! Other sessions that a prompt refers to. Only a chip is a reference, whatever the text says.

use reins_protocol::*;
use reins_store::Store;

use crate::bridge::history;

/// Each adds a page to the prompt.
const MAX_REFERENCES: usize = 8;

pub fn to(session: Session, snippet: Option<Snippet>) -> Reference {
    let title = redacted_title(&session.title);
    let label = if matches!(title.as_str(), "" | "…") { session.id.to_string() } else { title };
    Reference { text: format!("#[{label}]"), label, session, snippet }
}

/// A title is often the start of a prompt, and may have been cut in a secret, leaving too little to be known for one.
pub fn redacted_title(title: &str) -> String {
    let title = reins_redact::redact(title);
    match title.strip_suffix('…') {
        Some(cut) => format!("{}…", cut.trim_end_matches(|c: char| c.is_ascii_graphic()).trim_end()),
        None => title.to_string(),
    }
}

/// `name` is what an error calls it.
pub async fn readable(store: &Store, id: &SessionId, name: &str) -> Result<Session> {
    let refused = |what: &str, hint: &str| {
        let message = format!("The session “{}” that the prompt refers to {what}", title_of(name));
        Err(ReinsError::new(ErrorCode::NotFound, message).hint(hint))
    };
    match store.session(id).await {
        Ok(session) if session.deleted_at.is_some() => refused("is deleted", "Restore it, or take the reference out."),
        Err(error) if error.code == ErrorCode::NotFound => {
            refused("does not exist", "Take the reference out. `reins session list` shows the sessions that do.")
        }
        found => found,
    }
}

pub async fn check(store: &Store, prompt: &Prompt) -> Result<()> {
    let references = prompt.references();
    if references.len() > MAX_REFERENCES {
        return Err(ReinsError::invalid(format!("A prompt can refer to at most {MAX_REFERENCES} sessions"))
            .hint("Refer to the rest in the next one."));
    }
    for (session, label) in references {
        readable(store, session, label).await?;
    }
    Ok(())
}

/// The latest page of each, as it is now. Pages are not logged, so erasing a session leaves none of it in another.
pub(crate) async fn pages(store: &Store, prompt: &Prompt) -> Result<String> {
    // One may have been deleted while the prompt was in the queue.
    check(store, prompt).await?;
    let mut pages = String::new();
    for (session, _) in prompt.references() {
        pages.push_str("\n\nThe user refers to this session with #[its title] above.\n");
        pages.push_str(&history::page(store, session, None).await?);
    }
    Ok(pages)
}
