//! All that a bot says is saved first and sent in order, so that neither a restart nor a service that takes no more
//! for now loses a reply.

use std::collections::HashMap;
use std::time::Duration;

use reins_protocol::{Result, Timestamp, now};
use tokio::time::{Instant, timeout};

use crate::bot::Bot;
use crate::pairing::random_word;
use crate::record::{Letter, Record};
use crate::wire::{Button, Chat, Message, Outgoing, Unsent};
use crate::{text, words};

const MOST_PIECES: usize = 8;
const MOST_LETTERS: usize = 400;
/// Past this many letters, those who are not paired get no reply.
const MOST_FOR_OTHERS: usize = 100;
const LIFE_MS: Timestamp = 7 * 24 * 60 * 60 * 1000;
const LIFE_FOR_OTHERS_MS: Timestamp = 10 * 60 * 1000;
const RETRY: Duration = Duration::from_secs(60);

impl Record {
    /// For a chat of paired people. If it has none any more, nothing is sent.
    pub(crate) fn post(&mut self, mut letters: Vec<Letter>) {
        letters.retain_mut(|letter| {
            letter.message.reply_to = self.room(&letter.message.chat.id).map(|room| room.latest_message.clone());
            letter.message.reply_to.is_some()
        });
        self.outbox.extend(letters);
        self.outbox.drain(..self.outbox.len().saturating_sub(MOST_LETTERS));
    }

    /// Someone wrote in the chat, so what waits for it can go as a reply to that.
    pub(crate) fn readdress(&mut self, Message { id, chat, .. }: &Message) {
        for letter in self.outbox.iter_mut().filter(|letter| letter.message.chat.id == chat.id) {
            letter.message.reply_to = Some(id.clone());
        }
    }
}

impl Bot {
    /// The footer and buttons come with the last piece, however long the text is.
    pub(crate) fn letters(&self, chat: &Chat, body: &str, footer: &str, mut buttons: Vec<Button>) -> Vec<Letter> {
        let limit = self.wire.limit();
        let (mut pieces, whole) = text::split(text::safe(body, &self.secret).trim(), limit, MOST_PIECES);
        let ending = format!("{}\n{footer}", if whole { "" } else { self.say(words::CUT) });
        let ending = ending.trim();
        match pieces.last_mut() {
            _ if ending.is_empty() => {}
            Some(last) if last.len() + 2 + ending.len() <= limit => *last = format!("{last}\n\n{ending}"),
            _ => pieces.push(ending.to_owned()),
        }
        for button in &mut buttons {
            button.label = text::safe(&button.label, &self.secret).chars().take(30).collect();
        }
        let last = pieces.len().saturating_sub(1);
        let letter = |(index, text)| {
            let buttons = if index == last { std::mem::take(&mut buttons) } else { Vec::new() };
            let message = Outgoing { chat: chat.clone(), text, buttons, reply_to: None };
            Letter { id: random_word(12), message, tag: None, expires_at: now() + LIFE_MS }
        };
        pieces.into_iter().enumerate().map(letter).collect()
    }

    pub(crate) fn goes_whole(&self, body: &str) -> bool {
        text::split(text::safe(body, &self.secret).trim(), self.wire.limit(), MOST_PIECES).1
    }

    /// To a chat of paired people.
    pub(crate) async fn tell(&self, chat: &Chat, text: &str) -> Result<()> {
        let letters = self.letters(chat, text, "", Vec::new());
        self.change(move |record| record.post(letters)).await
    }

    pub(crate) async fn tell_other(&self, to: &Message, text: &str) -> Result<()> {
        let mut letters = self.letters(&to.chat, text, "", Vec::new());
        for letter in &mut letters {
            (letter.message.reply_to, letter.expires_at) = (Some(to.id.clone()), now() + LIFE_FOR_OTHERS_MS);
        }
        self.change(move |record| {
            if record.outbox.len() < MOST_FOR_OTHERS {
                record.outbox.extend(letters);
            }
        })
        .await
    }

    pub(crate) async fn deliver(&self) {
        // For each chat that took no more: what the letter replied to, and when to try again if nobody writes.
        let mut held = HashMap::new();
        loop {
            match self.deliver_one(&mut held).await {
                Ok(true) => {}
                Ok(false) if held.is_empty() => self.changed.notified().await,
                Ok(false) => drop(timeout(RETRY, self.changed.notified()).await),
                Err(error) => {
                    tracing::warn!(%error, "a bot's messages could not be read or struck off");
                    tokio::time::sleep(RETRY).await;
                }
            }
        }
    }

    /// Whether there was a letter to deal with.
    async fn deliver_one(&self, held: &mut HashMap<String, (Option<String>, Instant)>) -> Result<bool> {
        let outbox = self.file.read().await?.outbox;
        held.retain(|chat, (reply_to, until)| {
            let first = outbox.iter().find(|letter| letter.message.chat.id == *chat);
            Instant::now() < *until && first.is_some_and(|letter| letter.message.reply_to == *reply_to)
        });
        let next = outbox.into_iter().find(|letter| !held.contains_key(&letter.message.chat.id));
        let Some(Letter { id, message, tag, expires_at }) = next else { return Ok(false) };
        let outcome = match now() < expires_at && self.serves(message.chat.kind) {
            true => self.wire.send(&message).await,
            false => Ok(()),
        };
        let (mut instead, mut unseen) = (Vec::new(), None);
        match outcome {
            Ok(()) => {}
            Err(Unsent::Later(why)) => {
                held.insert(message.chat.id, (message.reply_to, Instant::now() + RETRY));
                self.trouble(&format!("A message waits to be sent: {why}")).await;
                return Ok(true);
            }
            Err(Unsent::Refused(why)) => {
                unseen = tag;
                self.trouble(&format!("A message was refused: {why}")).await;
                if message.text != self.say(words::REFUSED) {
                    instead = self.letters(&message.chat, self.say(words::REFUSED), "", Vec::new());
                }
            }
        }
        let strike_off = move |record: &mut Record| {
            record.outbox.retain(|letter| letter.id != id);
            if let Some(asked) = record.asked.iter_mut().find(|asked| Some(&asked.tag) == unseen.as_ref()) {
                asked.shown_whole = false;
            }
            record.post(instead);
            true
        };
        self.file.change(strike_off).await
    }
}
