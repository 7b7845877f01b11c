//! The codes with which people join a bot's allow-list.

use reins_protocol::{BotPerson, PairingCode, Timestamp, title_of};
use serde::{Deserialize, Serialize};

use crate::record::{Record, digest};
use crate::wire::Message;

/// Without the letters that are taken for digits.
const ALPHABET: &[u8; 32] = b"23456789abcdefghjklmnpqrstuvwxyz";
const CODE_CHARS: usize = 8;
const LIFE_MS: Timestamp = 10 * 60 * 1000;
const GUESSES_EACH: usize = 5;
const GUESSES_IN_ALL: usize = 25;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pairing {
    digest: String,
    expires_at: Timestamp,
    label: Option<String>,
    owner: bool,
    /// The sender of each wrong guess.
    wrong: Vec<String>,
}

/// Up to 32 characters.
pub(crate) fn random_word(chars: usize) -> String {
    let bytes = blake3::hash(uuid::Uuid::new_v4().as_bytes());
    bytes.as_bytes().iter().take(chars).map(|byte| char::from(ALPHABET[usize::from(byte % 32)])).collect()
}

impl Record {
    pub fn new_code(&mut self, label: Option<&str>, owner: bool, now: Timestamp) -> PairingCode {
        let (code, expires_at) = (random_word(CODE_CHARS), now + LIFE_MS);
        let label = label.map(title_of).filter(|label| !label.is_empty());
        self.pairing = Some(Pairing { digest: digest(&code), expires_at, label, owner, wrong: Vec::new() });
        PairingCode { code: code.to_uppercase(), expires_at }
    }

    /// Whether the code was right, and so paired the message's sender.
    pub(crate) fn pair(&mut self, Message { id, chat, sender, .. }: &Message, code: &str, now: Timestamp) -> bool {
        self.pairing.take_if(|pairing| now >= pairing.expires_at || pairing.wrong.len() >= GUESSES_IN_ALL);
        let Some(pairing) = &mut self.pairing else { return false };
        if pairing.wrong.iter().filter(|guesser| *guesser == sender).count() >= GUESSES_EACH {
            return false;
        }
        let typed: String = code.to_lowercase().chars().filter(char::is_ascii_alphanumeric).collect();
        if digest(&typed) != pairing.digest {
            pairing.wrong.push(sender.clone());
            return false;
        }
        let (label, owner) = (pairing.label.take(), pairing.owner);
        self.pairing = None;
        if !self.is_paired(sender) {
            self.people.push(BotPerson { id: sender.clone(), label, paired_at: now });
        }
        self.enter(chat, sender, id);
        if owner {
            self.owner = Some(chat.id.clone());
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use reins_protocol::ChatKind;

    use super::*;
    use crate::wire::Chat;

    fn from(sender: &str) -> Message {
        let chat = Chat { id: format!("with {sender}"), kind: ChatKind::Private };
        Message { id: "m".into(), chat, sender: sender.into(), text: String::new() }
    }

    #[test]
    fn a_code_works_once_and_not_after_ten_minutes() {
        let mut record = Record::default();
        let code = record.new_code(Some("phone"), true, 0).code;
        assert!(record.pair(&from("a"), &format!(" {}-{} ", &code[..4], code[4..].to_lowercase()), LIFE_MS - 1));
        assert!(!record.pair(&from("b"), &code, 1));
        assert_eq!((record.people.len(), record.owner.as_deref()), (1, Some("with a")));
        let code = record.new_code(None, false, 0).code;
        assert!(!record.pair(&from("b"), &code, LIFE_MS));
    }

    #[test]
    fn guessing_shuts_out_the_guesser_and_then_ends_the_code() {
        let mut record = Record::default();
        let code = record.new_code(None, false, 0).code;
        (0..100).for_each(|_| assert!(!record.pair(&from("a"), "wrong", 0)));
        assert!(!record.pair(&from("a"), &code, 0));
        assert!(record.clone().pair(&from("b"), &code, 0));
        (0..GUESSES_IN_ALL).for_each(|n| assert!(!record.pair(&from(&n.to_string()), "wrong", 0)));
        assert!(!record.pair(&from("b"), &code, 0));
    }

    #[test]
    fn the_owner_chat_goes_with_its_last_paired_person() {
        let mut record = Record::default();
        let code = record.new_code(None, true, 0).code;
        record.pair(&from("a"), &code, 0);
        record.unpair("a").unwrap();
        assert_eq!((record.chats(), &record.owner), (vec![], &None));
        assert!(record.unpair("a").is_err());
    }

    #[test]
    fn a_flood_from_others_does_not_make_a_paired_persons_message_new() {
        let mut record = Record::default();
        let code = record.new_code(None, false, 0).code;
        record.pair(&from("a"), &code, 0);
        assert!(record.first_sight("prompt", "a"));
        (0..2001).for_each(|n| assert!(record.first_sight(&n.to_string(), "b")));
        assert!(!record.first_sight("prompt", "a"));
    }
}
