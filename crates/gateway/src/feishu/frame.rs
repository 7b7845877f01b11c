//! The one proto2 message of the long connection, and the joining of events that come in parts.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

const MAX_HEADERS: usize = 64;
const MAX_PARTS: usize = 256;
const MAX_EVENT: usize = 2 << 20;
const MAX_UNFINISHED: usize = 8;
const PARTS_WAIT: Duration = Duration::from_secs(10);

const HEADER: u64 = 5;
const PAYLOAD: u64 = 8;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// Fields 1 to 4: `SeqID`, `LogID`, `service` and `method`. They are required, so zero is written too.
    pub numbers: [u64; 4],
    pub headers: Vec<(String, String)>,
    pub payload: Vec<u8>,
    /// The other fields as they came, for an acknowledgement to give back.
    pub rest: Vec<u8>,
}

enum Field<'a> {
    Number(u64),
    Bytes(&'a [u8]),
}

impl Frame {
    pub fn ping(service: u64) -> Self {
        Self { numbers: [0, 0, service, 0], headers: vec![("type".into(), "ping".into())], ..Self::default() }
    }

    pub fn acknowledge(mut self, took: Duration, click: bool) -> Self {
        self.headers.push(("biz_rt".into(), took.as_millis().to_string()));
        // A click's answer is `{}` in base64, which leaves the card as it is.
        self.payload = if click { r#"{"code":200,"data":"e30="}"# } else { r#"{"code":200}"# }.into();
        self
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut out = Vec::new();
        for (field, number) in (1u64..).zip(self.numbers) {
            put_number(&mut out, field << 3);
            put_number(&mut out, number);
        }
        for (key, value) in &self.headers {
            let mut header = Vec::new();
            put_bytes(&mut header, 1, key.as_bytes());
            put_bytes(&mut header, 2, value.as_bytes());
            put_bytes(&mut out, HEADER, &header);
        }
        if !self.payload.is_empty() {
            put_bytes(&mut out, PAYLOAD, &self.payload);
        }
        out.extend_from_slice(&self.rest);
        out
    }

    pub fn decode(mut bytes: &[u8]) -> Option<Self> {
        let mut frame = Self::default();
        while !bytes.is_empty() {
            let before = bytes;
            match take_field(&mut bytes)? {
                (field @ 1..=4, Field::Number(number)) => frame.numbers[field as usize - 1] = number,
                (HEADER, Field::Bytes(header)) if frame.headers.len() < MAX_HEADERS => {
                    frame.headers.push(decode_header(header)?);
                }
                (PAYLOAD, Field::Bytes(payload)) => frame.payload = payload.to_vec(),
                (0..=HEADER | PAYLOAD, _) => return None,
                _ => frame.rest.extend_from_slice(&before[..before.len() - bytes.len()]),
            }
        }
        Some(frame)
    }
}

fn decode_header(mut bytes: &[u8]) -> Option<(String, String)> {
    let mut header = (String::new(), String::new());
    while !bytes.is_empty() {
        match take_field(&mut bytes)? {
            (1, Field::Bytes(key)) => header.0 = String::from_utf8_lossy(key).into_owned(),
            (2, Field::Bytes(value)) => header.1 = String::from_utf8_lossy(value).into_owned(),
            _ => {}
        }
    }
    Some(header)
}

fn put_number(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

fn put_bytes(out: &mut Vec<u8>, field: u64, bytes: &[u8]) {
    put_number(out, (field << 3) | 2);
    put_number(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

fn take_number(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

fn take_field<'a>(bytes: &mut &'a [u8]) -> Option<(u64, Field<'a>)> {
    let tag = take_number(bytes)?;
    let length = match tag & 7 {
        0 => return Some((tag >> 3, Field::Number(take_number(bytes)?))),
        1 => 8,
        2 => usize::try_from(take_number(bytes)?).ok()?,
        5 => 4,
        _ => return None,
    };
    Some((tag >> 3, Field::Bytes(bytes.split_off(..length)?)))
}

/// Events of which some parts have come, oldest first. One that is dropped is not acknowledged, and comes again.
#[derive(Default)]
pub struct Parts(VecDeque<Unfinished>);

struct Unfinished {
    id: String,
    count: usize,
    since: Instant,
    parts: BTreeMap<usize, Vec<u8>>,
}

impl Parts {
    /// The whole event, if this frame completes it. Parts are joined as bytes, since a cut may be inside a character.
    pub fn join(&mut self, frame: &Frame, now: Instant) -> Option<Vec<u8>> {
        let count: usize = frame.header("sum").map_or(Some(1), |sum| sum.parse().ok())?;
        if count <= 1 {
            return Some(frame.payload.clone());
        }
        let position: usize = frame.header("seq")?.parse().ok()?;
        let id = frame.header("message_id")?;
        if count > MAX_PARTS || position >= count {
            return None;
        }
        self.0.retain(|event| now.duration_since(event.since) < PARTS_WAIT);
        let known = self.0.iter().position(|event| event.id == id && event.count == count);
        let new = || Unfinished { id: id.to_owned(), count, since: now, parts: BTreeMap::new() };
        let mut event = known.and_then(|at| self.0.remove(at)).unwrap_or_else(new);
        event.parts.insert(position, frame.payload.clone());
        if event.parts.values().map(Vec::len).sum::<usize>() > MAX_EVENT {
            return None;
        }
        if event.parts.len() == count {
            return Some(event.parts.into_values().flatten().collect());
        }
        if self.0.len() == MAX_UNFINISHED {
            self.0.pop_front();
        }
        self.0.push_back(event);
        None
    }
}
