//! A delivery as a prompt, and its turn as an outcome.

use reins_protocol::*;
use reins_session::Attachment;
use reins_store::Store;
use tokio::sync::broadcast::error::RecvError;

use crate::graph::{self, Outcome, TurnEnd};

pub fn recipient<'a>(team: &'a Team, lead: &'a SessionId, delivery: &Delivery) -> Option<&'a SessionId> {
    match delivery.to {
        Party::Lead => Some(lead),
        Party::Member { member } => team.member(member).map(|member| &member.session),
        Party::User | Party::Reins => None,
    }
}

/// Its one chip, on its first line, is the proof that it arrived. `note` is Reins's word on the state of the files.
pub fn prompt_of(team: &Team, delivery: &Delivery, note: Option<&str>) -> Prompt {
    let mut text = graph::prompt(team, delivery);
    text.extend(note.into_iter().flat_map(|note| ["\n\n", note]));
    let from = graph::sender(team, delivery);
    let chip = Chip {
        start: 0,
        end: text_units(text.lines().next().unwrap_or_default()),
        label: graph::name_of(team, from),
        source: ChipSource::Team { delivery: delivery.id, from, task: delivery.task },
    };
    Prompt { text, chips: vec![chip], ..Prompt::default() }
}

/// The turn once it has ended, or as its actor left it. The attachment must be older than the turn's end.
pub async fn await_end(store: &Store, id: &SessionId, number: TurnNumber, mut attachment: Attachment) -> Result<Turn> {
    let read = async || {
        let turn = store.turns(id, number, number).await?.pop();
        turn.ok_or_else(|| ReinsError::internal(format!("Turn {number} of session {id} is not in its log")))
    };
    loop {
        match attachment.updates.recv().await {
            Ok(updates) => {
                let end = updates.iter().find_map(|update| match &update.event {
                    Event::TurnEnded { turn, status, failure } if *turn == number => Some((*status, failure.clone())),
                    _ => None,
                });
                // From the event, since an end that could not be saved is announced all the same.
                if let Some((status, failure)) = end {
                    return Ok(Turn { status, failure, ..read().await? });
                }
            }
            Err(missed) => {
                let turn = read().await?;
                if turn.status != TurnStatus::Running || missed == RecvError::Closed {
                    return Ok(turn);
                }
            }
        }
    }
}

/// A turn that the log shows as running was cut off.
pub async fn turn_ended(store: &Store, id: &SessionId, delivery: DeliveryId, turn: Turn) -> Result<Outcome> {
    let end = match turn.status {
        TurnStatus::Completed => {
            let text = store.turn_texts(id, turn.number, turn.number).await?.pop().map(|turn| turn.text);
            TurnEnd::Completed { result: reins_redact::redact(&text.unwrap_or_default()).into_owned() }
        }
        TurnStatus::Failed => {
            let message = turn.failure.map(|failure| failure.message).unwrap_or_default();
            TurnEnd::Failed { message: reins_redact::redact(&message).into_owned() }
        }
        TurnStatus::Cancelled => TurnEnd::Cancelled,
        TurnStatus::Running | TurnStatus::Interrupted => TurnEnd::Interrupted,
    };
    let millis = turn.ended_at.and_then(|end| u64::try_from(end - turn.started_at).ok()).unwrap_or_default();
    let spent = Spent { turns: 1, millis, cost_usd: turn.usage.cost_usd };
    Ok(Outcome::TurnEnded { delivery, end, spent, changed_files: turn.snapshots.changed > 0 })
}

/// What became of a delivery that no job follows any more.
pub(super) async fn as_logged(store: &Store, team: &Team, lead: &SessionId, delivery: &Delivery) -> Result<Outcome> {
    if let Some(id) = recipient(team, lead, delivery) {
        match store.delivered_in(id, delivery.id, delivery.at).await {
            Ok(Some(turn)) => return turn_ended(store, id, delivery.id, turn).await,
            Err(error) if error.code != ErrorCode::NotFound => return Err(error),
            _ => {}
        }
    }
    Ok(Outcome::TurnEnded {
        delivery: delivery.id,
        end: TurnEnd::NotSent { error: None },
        spent: Spent::default(),
        changed_files: false,
    })
}
