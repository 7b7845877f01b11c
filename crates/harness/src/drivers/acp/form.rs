//! Puts a form, which is a flat JSON schema, to the user as questions.

use reins_protocol::{Answer, Question, QuestionOption, RequestKind};
use serde_json::{Map, Value, json};

use super::ask::Ask;

/// A field named `KEY_other` takes the user's own words for the field `KEY`.
const OTHER: &str = "_other";

struct Field {
    key: String,
    schema: Value,
    /// Each option's label and value.
    choices: Vec<(String, Value)>,
    has_other: bool,
}

/// `params` has a `message` and a `requestedSchema`. The result says `accept` or `cancel` under `verb`.
pub fn ask(params: &Value, verb: &'static str) -> Option<Ask> {
    let message = params["message"].as_str().unwrap_or_default();
    let properties = params["requestedSchema"]["properties"].as_object()?;
    let is_other = |key: &str| key.strip_suffix(OTHER).is_some_and(|key| properties.contains_key(key));
    let fields: Vec<_> = (properties.iter().filter(|(key, _)| !is_other(key)))
        .map(|(key, schema)| Field {
            key: key.clone(),
            schema: schema.clone(),
            choices: choices(schema),
            has_other: properties.contains_key(&format!("{key}{OTHER}")),
        })
        .collect();
    let mut questions: Vec<_> = fields.iter().map(|field| field.question(message, fields.len() == 1)).collect();
    // A form with no fields asks only for consent.
    if questions.is_empty() {
        let options = vec![QuestionOption { label: "OK".to_owned(), description: None }];
        questions.push(Question { text: message.to_owned(), header: None, options, multiple: false });
    }
    Some(Ask::new(&params["toolCallId"], RequestKind::Questions { questions }, move |answer| match answer {
        Answer::Reply { answers } => {
            let mut content = Map::new();
            fields.iter().zip(answers).for_each(|(field, words)| field.fill(words, &mut content));
            json!({verb: "accept", "content": content})
        }
        _ => json!({verb: "cancel"}),
    }))
}

fn choices(schema: &Value) -> Vec<(String, Value)> {
    if schema["type"] == "boolean" {
        return vec![("Yes".to_owned(), json!(true)), ("No".to_owned(), json!(false))];
    }
    let schema = schema.get("items").unwrap_or(schema);
    let listed = ["oneOf", "anyOf", "enum"].iter().find_map(|name| schema[name].as_array());
    let choice = |entry: &Value| {
        let value = entry.get("const").unwrap_or(entry);
        (entry["title"].as_str().or(value.as_str()).map_or_else(|| value.to_string(), str::to_owned), value.clone())
    };
    listed.into_iter().flatten().map(choice).collect()
}

impl Field {
    fn question(&self, message: &str, is_alone: bool) -> Question {
        let [title, description] = ["title", "description"].map(|name| self.schema[name].as_str());
        let text = match description {
            Some(description) => description.to_owned(),
            None if is_alone && !message.is_empty() => message.to_owned(),
            None => format!("{message} {}", title.unwrap_or(&self.key)).trim_start().to_owned(),
        };
        let options = self.choices.iter().map(|(label, _)| QuestionOption { label: label.clone(), description: None });
        Question { text, header: title.map(str::to_owned), options: options.collect(), multiple: self.is_list() }
    }

    fn is_list(&self) -> bool {
        self.schema["type"] == "array"
    }

    fn fill(&self, words: &[String], content: &mut Map<String, Value>) {
        let (mut values, mut own) = (Vec::new(), Vec::new());
        for word in words {
            match self.choices.iter().find(|(label, _)| label == word) {
                Some((_, value)) => values.push(value.clone()),
                None if self.has_other => own.push(word.as_str()),
                None if matches!(self.schema["type"].as_str(), Some("number" | "integer")) => {
                    values.push(word.trim().parse().map_or_else(|_| json!(word), Value::Number));
                }
                None => values.push(json!(word)),
            }
        }
        if !own.is_empty() {
            content.insert(format!("{}{OTHER}", self.key), json!(own.join(", ")));
        }
        if !values.is_empty() {
            content.insert(self.key.clone(), if self.is_list() { values.into() } else { values.swap_remove(0) });
        }
    }
}
