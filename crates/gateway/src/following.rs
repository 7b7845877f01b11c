//! Brings a chat up to date with a session. It compares what is with what was told, so nothing depends on having
//! heard each event, and a restart is no special case.

use std::collections::BTreeSet;

use reins_protocol::*;

use crate::bot::Bot;
use crate::record::{Record, Room};
use crate::words;

impl Bot {
    pub(crate) async fn follow_all(&self) -> Result<()> {
        let record = self.file.read().await?;
        let mut sessions: BTreeSet<_> = record.chats.into_iter().filter_map(|room| room.session).collect();
        sessions.extend(record.asked.into_iter().map(|asked| asked.session));
        if record.owner.is_some() {
            sessions.extend(self.host.waiting().await?);
        }
        let mut outcome = Ok(());
        for session in sessions {
            outcome = outcome.and(self.follow(&session).await);
        }
        outcome
    }

    pub(crate) async fn follow(&self, session: &SessionId) -> Result<()> {
        let _alone = self.following.lock().await;
        let record = self.file.read().await?;
        let served = |room: &&Room| self.serves(room.chat.kind);
        let own = record.chats.iter().find(|room| room.session.as_ref() == Some(session)).filter(served);
        let owner = record.owner.as_deref().and_then(|owner| record.room(owner)).filter(served);
        let was_asked = record.asked.iter().any(|asked| asked.session == *session);
        if own.is_none() && owner.is_none() && !was_asked {
            return Ok(());
        }
        let page = self.page(session).await?;
        let audience = match (&page, own) {
            (Some(page), Some(room)) => {
                self.tell_of_turns(room, page).await?;
                own
            }
            // A child's requests are opened again on its parent, which is where they are answered.
            (Some(SessionPage { session, requests, .. }), None) if !requests.is_empty() && session.parent.is_none() => {
                if self.host.is_unattended(session).await {
                    owner
                } else {
                    None
                }
            }
            _ => None,
        };
        if audience.is_none() && !was_asked {
            return Ok(());
        }
        self.put_requests(&record, session, audience.map(|room| &room.chat).zip(page.as_ref())).await
    }

    async fn tell_of_turns(&self, room: &Room, SessionPage { session, queue, .. }: &SessionPage) -> Result<()> {
        // After a backup is restored, there are fewer turns than were told of.
        let (mut told, mut texts) = (room.told.min(session.turns), Vec::new());
        for TurnText { turn, text, .. } in self.host.turns_after(session.id.clone(), told).await? {
            let ending = match turn.status {
                TurnStatus::Running => break,
                TurnStatus::Completed if text.trim().is_empty() => self.say(words::DONE).to_owned(),
                TurnStatus::Completed => text,
                TurnStatus::Cancelled => self.say(words::STOPPED).to_owned(),
                TurnStatus::Interrupted => self.say(words::INTERRUPTED).to_owned(),
                TurnStatus::Failed => {
                    self.say(words::FAILED).to_owned()
                        + &turn.failure.map(|failure| failure.message).unwrap_or_default()
                }
            };
            texts.push(ending);
            told = turn.number;
        }
        let paused = queue.paused.is_some();
        if paused && !room.told_of_pause {
            if let Some(Pause::Refused { error }) = &queue.paused {
                texts.push(format!("{}{error}", self.say(words::COULD_NOT)));
            }
            texts.push(self.say(words::PAUSED).to_owned());
        }
        if (told, paused) == (room.told, room.told_of_pause) {
            return Ok(());
        }
        let letters = texts.iter().flat_map(|text| self.letters(&room.chat, text, "", Vec::new())).collect();
        let (chat, session) = (room.chat.id.clone(), Some(session.id.clone()));
        self.change(move |record: &mut Record| {
            if let Some(room) = record.room_mut(&chat).filter(|room| room.session == session) {
                (room.told, room.told_of_pause) = (told, paused);
                record.post(letters);
            }
        })
        .await
    }
}
