//! Finding sessions for a prompt to refer to, and drafting a question about one.

use reins_protocol::*;
use reins_session::{packet, references};

use crate::Kernel;

const OFFERED: u32 = 20;

impl Kernel {
    pub async fn reference_find(&self, query: String, except: Option<SessionId>) -> Result<Vec<Reference>> {
        let found = match query.trim() {
            "" => {
                let latest = self.store().sessions(Shelf::Current, None, None, OFFERED + 1).await?;
                latest.into_iter().map(|session| (session, None)).collect()
            }
            _ => self.store().sessions_holding(query, OFFERED + 1).await?,
        };
        let others = found.into_iter().filter(|(session, _)| Some(&session.id) != except.as_ref());
        Ok(others.take(OFFERED as usize).map(|(session, snippet)| references::to(session, snippet)).collect())
    }

    pub async fn reference_to(&self, session: &SessionId) -> Result<Reference> {
        Ok(references::to(references::readable(self.store(), session, session.as_str()).await?, None))
    }

    pub async fn ask_draft(&self, session: SessionId) -> Result<AskDraft> {
        let session = self.store().session(&session).await?;
        if session.turns == 0 {
            return Err(ReinsError::invalid("The session has nothing to ask about yet").hint("Send a prompt first."));
        }
        let packet::Draft { goal, state, error } = packet::draft(self.store(), &session.id).await?;
        Ok(AskDraft { goal, state, error })
    }
}
