//! Changes an input a line or a JSON value at a time. Changing bytes alone would seldom get past the JSON parser.

mod dice;
mod vocabulary;

use serde_json::{Value, json};

use self::dice::Dice;
pub use self::vocabulary::Vocabulary;

/// Text that is apt to be cut inside a character, or to change its length with its case.
const ODD_TEXT: [&str; 14] =
    ["é", "项", "🙂", "İ", "Σ", "\u{0}", "\n", "\r\n", " ", "\u{2028}", "\u{feff}", "\"", "\\", "\\ud83d"];

/// `change_bytes` is the engine's own mutation, which knows what the target has compared its input with.
pub fn mutate(input: &[u8], vocabulary: &Vocabulary, seed: u32, change_bytes: &dyn Fn(&mut Vec<u8>)) -> Vec<u8> {
    Mutation { dice: Dice::new(seed), vocabulary, change_bytes }.input(input)
}

struct Mutation<'a> {
    dice: Dice,
    vocabulary: &'a Vocabulary,
    change_bytes: &'a dyn Fn(&mut Vec<u8>),
}

impl Mutation<'_> {
    fn input(&mut self, input: &[u8]) -> Vec<u8> {
        let mut lines: Vec<Vec<u8>> = input.split(|byte| *byte == b'\n').map(Vec::from).collect();
        let [at, other] = [(); 2].map(|()| self.dice.below(lines.len()));
        match self.dice.below(16) {
            0 => return self.bytes(input.to_vec()),
            1 => drop(lines.remove(at)),
            2 => lines.insert(at, lines[other].clone()),
            3 => lines.swap(at, other),
            4 | 5 => {
                let more = self.vocabulary.lines_for(&lines[0], &mut self.dice);
                lines.splice(at + 1..at + 1, more.iter().cloned());
            }
            _ => lines[at] = self.line(std::mem::take(&mut lines[at])),
        }
        lines.join(&b'\n')
    }

    fn line(&mut self, line: Vec<u8>) -> Vec<u8> {
        match serde_json::from_slice::<Value>(&line) {
            Ok(mut value) if value.is_object() || value.is_array() => {
                let mut place = self.dice.below(size(&value));
                self.visit("", &mut value, &mut place);
                value.to_string().into_bytes()
            }
            _ => self.bytes(line),
        }
    }

    fn bytes(&mut self, mut bytes: Vec<u8>) -> Vec<u8> {
        let at = self.dice.below(bytes.len() + 1);
        let added = match self.dice.below(16) {
            0..=3 => self.vocabulary.word(&mut self.dice).into(),
            4 | 5 => ODD_TEXT[self.dice.below(ODD_TEXT.len())].into(),
            // Deep nesting, and long runs.
            6 => bytes[at..bytes.len().min(at + 1 + self.dice.below(4))].repeat(self.dice.below(300)),
            _ => {
                (self.change_bytes)(&mut bytes);
                return bytes;
            }
        };
        bytes.splice(at..at, added);
        bytes
    }

    /// Changes the value that is so many places on, and says whether it was reached.
    fn visit(&mut self, key: &str, value: &mut Value, place: &mut usize) -> bool {
        let Some(left) = place.checked_sub(1) else {
            self.change(key, value);
            return true;
        };
        *place = left;
        match value {
            Value::Object(fields) => fields.iter_mut().any(|(key, value)| self.visit(key, value, place)),
            Value::Array(items) => items.iter_mut().any(|item| self.visit(key, item, place)),
            _ => false,
        }
    }

    fn change(&mut self, key: &str, value: &mut Value) {
        match (self.dice.below(8), value) {
            (0..=3, Value::Object(fields)) => {
                let near = fields.keys().nth(self.dice.below(fields.len())).map_or(key, String::as_str);
                let key = self.vocabulary.word_near(near, &mut self.dice);
                fields.insert(key.to_owned(), self.any(key));
            }
            (4 | 5, Value::Object(fields)) => {
                let gone = fields.keys().nth(self.dice.below(fields.len())).cloned();
                fields.remove(&gone.unwrap_or_default());
            }
            (0..=2, Value::Array(items)) => items.push(self.any(key)),
            (3..=5, Value::Array(items)) if !items.is_empty() => {
                items.push(items[self.dice.below(items.len())].clone())
            }
            (0..=2, Value::String(text)) => *text = self.vocabulary.word_near(text, &mut self.dice).to_owned(),
            // It may hold JSON itself.
            (3..=5, Value::String(text)) => {
                *text = String::from_utf8_lossy(&self.line(std::mem::take(text).into_bytes())).into_owned();
            }
            (0..=4, value @ Value::Number(_)) => *value = self.odd_number(),
            (0..=4, Value::Bool(flag)) => *flag = !*flag,
            (_, value) => *value = self.any(key),
        }
    }

    fn any(&mut self, key: &str) -> Value {
        match (self.dice.below(8), self.vocabulary.value_of(key, &mut self.dice)) {
            (0..=3, Some(seen)) => seen.clone(),
            (0 | 4, _) => self.vocabulary.word_near(key, &mut self.dice).into(),
            (1 | 5, _) => self.odd_number(),
            (2 | 6, _) => self.vocabulary.value_of("", &mut self.dice).cloned().unwrap_or_default(),
            _ => json!([null, true, false, "", [], [[]], {}, [{}]])[self.dice.below(8)].take(),
        }
    }

    fn odd_number(&mut self) -> Value {
        json!([0, 1, 2, 3, -1, 0.5, 1000, u32::MAX, i64::MIN, i64::MAX, u64::MAX, f64::MAX])[self.dice.below(12)].take()
    }
}

fn size(value: &Value) -> usize {
    1 + match value {
        Value::Object(fields) => fields.values().map(size).sum(),
        Value::Array(items) => items.iter().map(size).sum(),
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn most_changes_stay_json_and_some_reach_what_only_the_source_names() {
        let seed = br#"{"type": "text", "size": 5}"#.to_vec();
        let source = "match kind {\n    \"text\" => 1,\n    \"image\" => 2,\n}\n    media_type: String,\n";
        let vocabulary = Vocabulary::new(std::slice::from_ref(&seed), &[source.to_owned()]);
        let changed = (0..2000).map(|roll| mutate(&seed, &vocabulary, roll, &|bytes| bytes.push(b'x')));
        let values: Vec<Value> = changed.filter_map(|input| serde_json::from_slice(&input).ok()).collect();
        assert!(values.len() > 1200, "{}", values.len());
        assert!(values.iter().any(|value| value["type"] == "image"));
        assert!(values.iter().any(|value| value["size"] == u64::MAX));
        assert!(values.iter().any(|value| value.get("mediaType").is_some()));
    }
}
