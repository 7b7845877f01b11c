//! The proto2 message of Feishu's long connection, read as strictly as the service does.

use std::collections::BTreeMap;

#[derive(Default)]
pub struct Frame {
    /// Fields 1 to 4: `SeqID`, `LogID`, `service` and `method`.
    pub numbers: [u64; 4],
    pub headers: BTreeMap<String, String>,
    pub payload: Vec<u8>,
    pub log_id_new: Vec<u8>,
}

impl Frame {
    pub fn write(&self) -> Vec<u8> {
        let mut out = Vec::new();
        for (field, number) in (1u8..).zip(self.numbers) {
            out.push(field << 3);
            out.extend(varint(number));
        }
        for (key, value) in &self.headers {
            out.extend(delimited(5, &[delimited(1, key.as_bytes()), delimited(2, value.as_bytes())].concat()));
        }
        [out, delimited(8, &self.payload), delimited(9, &self.log_id_new)].concat()
    }

    /// Nothing, if a required field is absent.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let mut frame = Self::default();
        let mut numbers = [None; 4];
        for (field, number, content) in fields(bytes)? {
            match field {
                1..=4 => numbers[field as usize - 1] = Some(number),
                5 => {
                    let [(1, _, key), (2, _, value)] = fields(content)?[..] else { return None };
                    frame.headers.insert(str::from_utf8(key).ok()?.into(), str::from_utf8(value).ok()?.into());
                }
                8 => frame.payload = content.to_vec(),
                9 => frame.log_id_new = content.to_vec(),
                _ => {}
            }
        }
        frame.numbers = [numbers[0]?, numbers[1]?, numbers[2]?, numbers[3]?];
        Some(frame)
    }
}

fn varint(number: u64) -> Vec<u8> {
    match number {
        0..128 => vec![number as u8],
        _ => [vec![number as u8 | 128], varint(number >> 7)].concat(),
    }
}

fn delimited(field: u8, content: &[u8]) -> Vec<u8> {
    [vec![(field << 3) | 2], varint(content.len() as u64), content.to_vec()].concat()
}

/// Each field's number, with its value or length, and its content.
fn fields(mut bytes: &[u8]) -> Option<Vec<(u8, u64, &[u8])>> {
    let mut found = Vec::new();
    while let Some((tag, rest)) = bytes.split_first() {
        let (digits, rest) = rest.split_at(rest.iter().position(|byte| *byte < 128)? + 1);
        let number = digits.iter().rev().fold(0, |number: u64, digit| (number << 7) | u64::from(digit & 127));
        let (content, rest) = rest.split_at_checked(if tag & 7 == 2 { number as usize } else { 0 })?;
        found.push((tag >> 3, number, content));
        bytes = rest;
    }
    Some(found)
}
