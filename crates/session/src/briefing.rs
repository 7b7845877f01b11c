//! Which thread takes the next prompt, and what it is told first, so that it knows the conversation as it now stands.
//!
//! An undo changes no thread. One that remembers an undone turn is left whole, for a redo, and the next prompt goes to
//! a fork of it or to a new thread.

use reins_protocol::{Notice, Result, Session, TurnNumber, TurnStatus};
use reins_store::{Arrears, KnownThread, ThreadName};

use crate::actor::Actor;
use crate::packet;
use crate::thread::{Resume, ThreadPlan};

#[derive(Default)]
pub struct Briefing {
    /// For a harness that has to be started.
    pub resume: Option<Resume>,
    pub packet: Option<String>,
    /// The thread takes the place of one that remembers undone turns.
    pub rewinds: bool,
    pub notice: Option<Notice>,
}

impl Actor {
    pub async fn arrears(&self, account: Option<String>) -> Result<Arrears> {
        let name = ThreadName { account, ..ThreadName::of(&self.config, self.lane) };
        self.services.store.arrears(&self.journal.session().id, name).await
    }

    /// Where a harness that is started now begins.
    pub async fn resume_for(&self, plan: &ThreadPlan, arrears: &Arrears) -> Result<Option<Resume>> {
        self.recall(&self.config.harness, resume_of(self.known_thread(), plan, arrears)).await
    }

    /// For the turn `number`.
    pub async fn briefing(&self, plan: &ThreadPlan, number: TurnNumber) -> Result<Briefing> {
        let (store, session) = (&self.services.store, self.journal.session());
        let id = &session.id;
        let arrears = self.arrears(self.config.account.clone()).await?;
        let resume = self.resume_for(plan, &arrears).await?;
        let mut notice = None;
        // With the record, the last turn whose prompt the thread has heard.
        let (record, heard) = match (self.known_thread().map(|known| known.missed_from), &arrears.point) {
            _ if self.thread.is_some() => (None, number),
            (_, Some(point)) if resume.is_some() => {
                (packet::after_switch(store, id, point.turn + 1, number).await?, point.turn)
            }
            _ if arrears.is_spoilt => {
                let record = packet::after_undo(store, id, number).await?;
                notice = record.is_some().then_some(Notice::ThreadRewound);
                (record, 0)
            }
            (None, _) if self.is_switching_account() => (packet::after_switch(store, id, 1, number).await?, 0),
            (None, _) => (packet::for_new_thread(store, id, number).await?, 0),
            (Some(Some(first)), _) => (packet::after_switch(store, id, first, number).await?, number),
            // A harness that is killed forgets the end of its turn, or all of it.
            (Some(None), _) if session.last_status != Some(TurnStatus::Completed) => {
                match store.cut_off_before(id, number).await? {
                    Some(turn) => (packet::after_interruption(store, id, turn + 1).await?, number),
                    None => (None, number),
                }
            }
            (Some(None), _) => (None, number),
        };
        if resume.is_none() && record.is_some() && (arrears.is_borrowed || session.inherited(number - 1)) {
            notice = Some(Notice::ThreadForked);
        }
        Ok(Briefing {
            resume,
            packet: joined(with_restores(record, session, &arrears, heard), plan.aside.clone()),
            rewinds: arrears.is_spoilt,
            notice,
        })
    }

    /// For a thread that takes the place of one that could not be resumed or forked for the turn that runs.
    pub async fn for_replacement(&self, arrears: &Arrears) -> Result<Option<String>> {
        let mut record = self.offer_for_new_thread().await?;
        if record.is_none() {
            record = packet::for_new_thread(&self.services.store, &self.journal.session().id, self.last_turn).await?;
        }
        Ok(with_restores(record, self.journal.session(), arrears, 0))
    }
}

pub fn resume_of(known: Option<&KnownThread>, plan: &ThreadPlan, arrears: &Arrears) -> Option<Resume> {
    if !arrears.is_spoilt {
        return known.map(|known| Resume { thread: known.id.clone(), fork_at: None, recalled: None });
    }
    let point = arrears.point.clone().filter(|_| plan.capabilities.rewind)?;
    Some(Resume { thread: point.thread, fork_at: Some(point.point), recalled: None })
}

pub fn joined(first: Option<String>, second: Option<String>) -> Option<String> {
    first.into_iter().chain(second).reduce(|first, second| format!("{first}\n\n{second}"))
}

/// Adds what has become of the files since the turn `heard`.
pub fn with_restores(
    record: Option<String>,
    session: &Session,
    arrears: &Arrears,
    heard: TurnNumber,
) -> Option<String> {
    let untold = arrears.restores.iter().filter(|restore| restore.told_in.is_none_or(|turn| turn > heard));
    let record = joined(record, crate::forked::note(session, heard));
    joined(record, packet::restored_files(untold.map(|restore| &restore.marker)))
}
