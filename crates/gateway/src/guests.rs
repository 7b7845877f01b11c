//! Those who are not paired. In an open chat each has a conversation of their own with a model. It never reaches a
//! harness, so there is no tool, memory, rule or project to keep from it, and nothing of it is learnt from.

use std::collections::VecDeque;
use std::sync::{MutexGuard, PoisonError};
use std::time::Duration;

use reins_protocol::{ChatPolicy, Result, Timestamp, now};

use crate::bot::{Bot, Job};
use crate::command::Command;
use crate::wire::Message;
use crate::words::{self, Words};

const MINUTE_MS: Timestamp = 60 * 1000;
const HOUR_MS: Timestamp = 60 * MINUTE_MS;
const EACH_A_MINUTE: usize = 5;
const ALL_AN_HOUR: usize = 120;
const MOST_BYTES: usize = 8000;
const MOST_EXCHANGES: usize = 10;
const MOST_CONVERSATIONS: usize = 100;
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Default)]
pub(crate) struct Guests {
    questions: Allowance,
    notices: Allowance,
    /// The one that was last added to comes last.
    conversations: VecDeque<Conversation>,
}

struct Conversation {
    chat: String,
    person: String,
    exchanges: Vec<(String, String)>,
}

/// Who was served in the last hour, and when.
#[derive(Default)]
struct Allowance(Vec<(String, Timestamp)>);

impl Allowance {
    fn take(&mut self, person: &str, now: Timestamp) -> bool {
        self.0.retain(|(_, at)| now - at < HOUR_MS);
        let theirs = self.0.iter().filter(|(who, at)| who == person && now - at < MINUTE_MS).count();
        let allowed = theirs < EACH_A_MINUTE && self.0.len() < ALL_AN_HOUR;
        if allowed {
            self.0.push((person.to_owned(), now));
        }
        allowed
    }
}

impl Guests {
    fn conversation(&mut self, Message { chat, sender, .. }: &Message) -> Option<&mut Vec<(String, String)>> {
        let found = self.conversations.iter().position(|one| one.chat == chat.id && one.person == *sender);
        let fresh = || Conversation { chat: chat.id.clone(), person: sender.clone(), exchanges: Vec::new() };
        let conversation = found.and_then(|index| self.conversations.remove(index)).unwrap_or_else(fresh);
        if self.conversations.len() >= MOST_CONVERSATIONS {
            self.conversations.pop_front();
        }
        self.conversations.push_back(conversation);
        self.conversations.back_mut().map(|conversation| &mut conversation.exchanges)
    }
}

impl Bot {
    pub(crate) async fn hear_other(&self, message: &Message, command: Command<'_>) -> Result<Option<Job>> {
        let notice = match command {
            Command::Settle(..) => return Ok(None),
            _ if self.policy(message.chat.kind) != ChatPolicy::Open => words::NOT_PAIRED,
            Command::Prompt("") => words::ONLY_TEXT,
            Command::Prompt(text) if text.len() > MOST_BYTES => words::TOO_LONG,
            Command::Prompt(_) => {
                if self.guests().questions.take(&message.sender, now()) {
                    return Ok(Some(Job::Guest(message.clone())));
                }
                words::TOO_MANY
            }
            Command::New => {
                self.guests().conversation(message).into_iter().for_each(Vec::clear);
                words::NEW
            }
            _ => words::ONLY_PAIRED,
        };
        self.notify_other(message, notice).await.map(|()| None)
    }

    /// These have a limit too, or a flood would use up what the service lets the bot send.
    pub(crate) async fn notify_other(&self, message: &Message, notice: Words) -> Result<()> {
        let allowed = self.guests().notices.take(&message.sender, now());
        if allowed { self.tell_other(message, self.say(notice)).await } else { Ok(()) }
    }

    pub(crate) async fn answer_guest(&self, message: &Message) -> Result<()> {
        let earlier = self.guests().conversation(message).cloned().unwrap_or_default();
        let why = match tokio::time::timeout(PATIENCE, self.host.answer_guest(&earlier, &message.text)).await {
            Ok(Ok(reply)) if !reply.trim().is_empty() => {
                if let Some(exchanges) = self.guests().conversation(message) {
                    exchanges.push((message.text.clone(), reply.clone()));
                    exchanges.drain(..exchanges.len().saturating_sub(MOST_EXCHANGES));
                }
                return self.tell_other(message, &reply).await;
            }
            Ok(Err(error)) => error.to_string(),
            _ => "the model gave no answer".to_owned(),
        };
        // The cause may name the user's provider, so it is not for the guest.
        self.trouble(&format!("A guest was not answered: {why}")).await;
        self.tell_other(message, self.say(words::NO_ANSWER)).await
    }

    fn guests(&self) -> MutexGuard<'_, Guests> {
        self.guests.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn there_is_a_limit_for_each_and_for_all() {
        let mut allowance = Allowance::default();
        assert_eq!((0..20).filter(|_| allowance.take("a", 0)).count(), EACH_A_MINUTE);
        assert!(allowance.take("a", MINUTE_MS));
        let others = (0..500).filter(|n| allowance.take(&n.to_string(), MINUTE_MS)).count();
        assert_eq!(others, ALL_AN_HOUR - EACH_A_MINUTE - 1);
        assert!(allowance.take("b", HOUR_MS));
    }
}
