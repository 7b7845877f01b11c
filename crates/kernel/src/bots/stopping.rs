//! What a chat has begun does not go on once the leave for it is taken back. A stop pauses the queue, so no words are
//! lost: the user can go on with them in the app.

use reins_gateway::RecordFile;
use reins_protocol::*;

use crate::Kernel;

impl Kernel {
    /// A queue does not say whose each prompt is, and any message would resume it, so the chat loses that session.
    pub(super) async fn unpair(&self, file: &RecordFile, person: String) -> Result<()> {
        let unpair = move |record: &mut reins_gateway::Record| {
            let sessions = record.sessions_of(&person);
            record.unpair(&person).map(|()| sessions)
        };
        let sessions = file.change(unpair).await??;
        for (id, is_current) in sessions {
            let Ok(session) = self.store().session(&id).await else { continue };
            if is_current {
                self.stop_for_bot(&session).await;
            }
            if session.queued > 0 {
                file.change(move |record| record.forget_session(&id)).await?;
            }
        }
        Ok(())
    }

    /// Stops the chats' sessions that have more access than `most`, or with none, all of them.
    pub(super) async fn stop_chats(&self, file: &RecordFile, most: Option<Access>) {
        let Ok(record) = file.read().await else { return };
        for chat in record.chats() {
            let Some(id) = chat.session else { continue };
            let Ok(session) = self.store().session(&id).await else { continue };
            if Some(session.config.access) > most {
                self.stop_for_bot(&session).await;
            }
        }
    }

    async fn stop_for_bot(&self, session: &Session) {
        let is_at_work = session.state != SessionState::Idle || session.queued > 0 || session.team_is_active();
        if is_at_work && let Err(error) = self.session_stop(session.id.clone()).await {
            tracing::warn!(session = %session.id, %error, "a chat's session could not be stopped");
        }
    }
}
