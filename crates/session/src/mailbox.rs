//! What a session's handle asks of its actor, and the order in which that is taken.

use std::collections::VecDeque;

use reins_protocol::*;
use tokio::sync::{mpsc, oneshot, watch};

use crate::Attachment;
use crate::asking::{Asked, PendingRequest};
use crate::editors::EditHold;
use crate::handoff::Transfer;
use crate::hold::Guard;
use crate::loan::Loan;
use crate::spare::Spare;

pub type Reply<T> = oneshot::Sender<Result<T>>;

pub enum Message {
    Send(Prompt, Reply<TurnNumber>),
    HandOff(Box<Transfer>, Reply<TurnNumber>),
    ChangeQueue(QueueChange, Reply<()>),
    HoldEdits(Reply<EditHold>),
    Prepare(Reply<()>),
    Adopt(Box<Spare>),
    Rename(String, Reply<()>),
    Mark(Mark, bool, Reply<()>),
    Steer(Prompt, Reply<()>),
    Stop(Reply<()>),
    Answer(RequestId, Answer, Reply<()>),
    Request(Box<Asked>, Reply<PendingRequest>),
    Configure(SessionConfig, Reply<()>),
    Attach(Reply<Attachment>),
    Lend(Reply<Loan>),
    Record(Vec<Event>, Reply<()>),
    AddItem(Box<ItemKind>, Reply<()>),
    Notify(Vec<(Notice, String)>),
    Hold(Reply<Guard>),
    KeepOpen(Reply<Guard>),
    Freedom(Reply<watch::Receiver<bool>>),
    MarkUndo(Box<UndoMarker>, Reply<()>),
    CloseIfIdle(Reply<bool>),
    Close,
    Dismiss,
}

impl Message {
    /// Its answer depends on whether a turn runs, so it waits for one that is about to end.
    fn awaits_ending(&self) -> bool {
        matches!(
            self,
            Self::Send(..) | Self::HandOff(..) | Self::Steer(..) | Self::Lend(_) | Self::Hold(_) | Self::CloseIfIdle(_)
        )
    }
}

/// Safe to cancel.
pub async fn next_message(
    mailbox: &mut mpsc::Receiver<Message>,
    deferred: &mut VecDeque<Message>,
    is_ending: bool,
) -> Option<Message> {
    if !is_ending && let Some(message) = deferred.pop_front() {
        return Some(message);
    }
    loop {
        match mailbox.recv().await? {
            message if is_ending && message.awaits_ending() => deferred.push_back(message),
            message => return Some(message),
        }
    }
}
