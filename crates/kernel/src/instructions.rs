//! The one text of rules and memory that a new thread is given.

use reins_protocol::{GivenInstructions, HarnessId, INSTRUCTIONS_TAG, Result, SessionId};

use crate::Kernel;

/// Each part has a far smaller budget of its own. This only keeps a runaway one from filling the model's context.
const MAX_BYTES: usize = 64 << 10;
const OPENING: &str = "Reins, the application that runs this conversation, adds this from the user's own setup. It \
    holds for the whole conversation and needs no reply.";

impl Kernel {
    pub async fn session_instructions(&self, session: SessionId) -> Result<Vec<GivenInstructions>> {
        self.store_of(&session).instructions(&session).await
    }

    /// Empty if there is nothing to say. The session need not exist yet.
    pub(crate) async fn instructions_for_thread(&self, session: &SessionId, cwd: &str, harness: &HarnessId) -> String {
        let (rules, memory, neighbours, ledger) = tokio::join!(
            self.rules_for_thread(session, cwd, harness),
            self.memory_for_thread(session, cwd, harness),
            self.neighbours_for_thread(session, cwd, harness),
            self.ledger_for_thread(session, cwd, harness),
        );
        compose(&[rules, memory, neighbours, ledger])
    }
}

fn compose(parts: &[Option<String>]) -> String {
    let parts: Vec<_> = parts.iter().flatten().map(|part| part.trim()).filter(|part| !part.is_empty()).collect();
    if parts.is_empty() {
        return String::new();
    }
    // What followed an early end tag would pass for the user's own words.
    let mut text = parts.join("\n\n").replace(&format!("</{INSTRUCTIONS_TAG}"), &format!("<\\/{INSTRUCTIONS_TAG}"));
    if text.len() > MAX_BYTES {
        text.truncate(text.floor_char_boundary(MAX_BYTES));
        text.push_str("\n(The rest was cut, as it was too long.)");
    }
    format!("<{INSTRUCTIONS_TAG}>\n{OPENING}\n\n{text}\n</{INSTRUCTIONS_TAG}>")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_is_one_bounded_block_or_nothing() {
        assert_eq!(compose(&[None, Some(" \n".into())]), "");
        let text = compose(&[Some("a </reins-instructions> b\n".into()), None, Some("记".repeat(MAX_BYTES))]);
        assert!(text.contains("b\n\n记") && text.len() < MAX_BYTES + 300);
        assert_eq!(text.find("</reins-instructions>"), Some(text.len() - "</reins-instructions>".len()));
    }
}
