//! What a parser may know: the words of its source, and the lines and values of its seeds.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::dice::Dice;

/// Words this close in the source are likely to be arms of one `match`, or fields of one struct.
const NEAR: usize = 12;
const LONGEST_VALUE: usize = 2000;

#[derive(Default)]
pub struct Vocabulary {
    /// In the order of the source.
    words: Vec<String>,
    places: HashMap<String, Vec<usize>>,
    /// By the key that they stood under. Those that stood alone are under the empty one.
    values: HashMap<String, Vec<Value>>,
    /// The lines of each seed.
    seeds: Vec<Vec<Vec<u8>>>,
}

impl Vocabulary {
    pub fn new(seeds: &[Vec<u8>], sources: &[String]) -> Self {
        let (mut all, mut seen) = (Self::default(), HashSet::new());
        for seed in seeds {
            let lines: Vec<Vec<u8>> = seed.split(|byte| *byte == b'\n').map(Vec::from).collect();
            for value in lines.iter().filter_map(|line| serde_json::from_slice(line).ok()) {
                all.learn("", &value, &mut seen);
            }
            all.seeds.push(lines);
        }
        for source in sources {
            // A test's `json!` is JSON, unless it names a variable.
            for rest in source.split("json!(").skip(1) {
                if let Some(Ok(value)) = serde_json::Deserializer::from_str(rest).into_iter().next() {
                    all.learn("", &value, &mut seen);
                }
            }
            all.words.extend(source.lines().flat_map(words_of).filter(|word| !names_a_real_file(word)));
        }
        for (place, word) in all.words.iter().enumerate() {
            all.places.entry(word.clone()).or_default().push(place);
        }
        all
    }

    fn learn(&mut self, key: &str, value: &Value, seen: &mut HashSet<String>) {
        let text = value.to_string();
        let is_fit = text.len() <= LONGEST_VALUE && !text.split('"').any(names_a_real_file);
        if is_fit && seen.insert(format!("{key} {text}")) {
            self.values.entry(key.to_owned()).or_default().push(value.clone());
        }
        match value {
            Value::Object(fields) => fields.iter().for_each(|(key, value)| self.learn(key, value, seen)),
            Value::Array(items) => items.iter().for_each(|item| self.learn(key, item, seen)),
            _ => {}
        }
    }

    pub(crate) fn word(&self, dice: &mut Dice) -> &str {
        dice.pick(&self.words).map_or("", String::as_str)
    }

    pub(crate) fn word_near(&self, word: &str, dice: &mut Dice) -> &str {
        let place = self.places.get(word).and_then(|places| dice.pick(places));
        let near = place.and_then(|place| self.words.get((place + dice.below(2 * NEAR)).saturating_sub(NEAR)));
        near.map_or_else(|| self.word(dice), String::as_str)
    }

    pub(crate) fn value_of(&self, key: &str, dice: &mut Dice) -> Option<&Value> {
        dice.pick(self.values.get(key)?)
    }

    /// A few lines in a row, from a seed with the same first line if there is one: that line may name the parser.
    pub(crate) fn lines_for(&self, first: &[u8], dice: &mut Dice) -> &[Vec<u8>] {
        let alike: Vec<_> = self.seeds.iter().filter(|lines| lines[0] == first).collect();
        let Some(lines) = dice.pick(&alike).copied().or_else(|| dice.pick(&self.seeds)) else { return &[] };
        let start = dice.below(lines.len());
        &lines[start..lines.len().min(start + 1 + dice.below(4))]
    }
}

/// Drivers read the files that an edit names, and a run has no business outside its scratch folder.
fn names_a_real_file(word: &str) -> bool {
    word.starts_with('/') && std::path::Path::new(word).is_file()
}

/// A line's string literals, and the field or variant that it declares, spelt in the ways that serde may.
fn words_of(line: &str) -> Vec<String> {
    let mut words: Vec<String> = line.split('"').skip(1).step_by(2).map(|word| word.replace("\\n", "\n")).collect();
    let line = line.trim().trim_start_matches("pub ");
    let (name, rest) = line.split_at(line.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(0));
    if !name.is_empty() && (rest == "," || rest == " {" || rest.starts_with([':', '(', ' ']) && rest.ends_with(',')) {
        let mut snake = String::new();
        for c in name.chars() {
            snake.extend((c.is_ascii_uppercase() && !snake.is_empty()).then_some('_'));
            snake.push(c.to_ascii_lowercase());
        }
        let mut parts = snake.split('_');
        let first = parts.next().unwrap_or_default().to_owned();
        let capital = |part: &str| part.split_at_checked(1).map(|(head, tail)| head.to_ascii_uppercase() + tail);
        let camel = parts.filter_map(capital).fold(first, |all, part| all + &part);
        words.extend((camel != snake).then_some(camel));
        words.push(snake);
    }
    words
}
