//! A JSON value's fields and types, which stay the same from run to run as its ids, times and paths do not.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

/// Scripts compare these with fixed words, so the words are part of the shape.
const NAMING: [&str; 10] = ["access", "action", "class", "code", "kind", "mode", "state", "status", "type", "verdict"];

/// One line for each field, with every type that it has in a list's entries.
pub fn shape(value: &Value) -> String {
    let mut fields = BTreeMap::new();
    gather(value, String::new(), &mut fields);
    let line = |(path, types): (String, BTreeSet<_>)| format!("  {path}: {}\n", Vec::from_iter(types).join(" | "));
    fields.into_iter().map(line).collect()
}

fn gather(value: &Value, path: String, fields: &mut BTreeMap<String, BTreeSet<String>>) {
    let is_naming = path.rsplit('.').next().is_some_and(|key| NAMING.contains(&key));
    let kind = match value {
        Value::Array(list) if !list.is_empty() => {
            return list.iter().for_each(|entry| gather(entry, format!("{path}[]"), fields));
        }
        Value::Object(object) if !object.is_empty() => {
            return object.iter().for_each(|(key, field)| gather(field, format!("{path}.{key}"), fields));
        }
        Value::String(text) if !is_naming || text.contains(' ') => "string".to_owned(),
        Value::Number(_) => "number".to_owned(),
        Value::Bool(_) => "boolean".to_owned(),
        _ => value.to_string(),
    };
    fields.entry(path).or_default().insert(kind);
}

/// Where `new` first lacks something of `old`. It may have more fields, and its lists more entries.
pub fn first_loss(old: &Value, new: &Value) -> Option<String> {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => old.iter().find_map(|(key, old)| match new.get(key) {
            Some(new) => first_loss(old, new).map(|loss| format!(".{key}{loss}")),
            None => Some(format!(".{key} is gone")),
        }),
        (Value::Array(old), Value::Array(new)) => {
            let mut rest = new.iter();
            let lost = old.iter().position(|old| !rest.any(|new| first_loss(old, new).is_none()))?;
            let loss = new.get(lost).and_then(|new| first_loss(&old[lost], new));
            Some(format!("[{lost}]{}", loss.as_deref().unwrap_or(" is gone")))
        }
        _ => (old != new).then(|| format!(" was {old} and is {new}")),
    }
}

#[test]
fn a_shape_has_every_type_of_a_field() {
    let value = json!([{ "a": 1, "status": "done", "list": [] }, { "a": null, "id": "x" }]);
    assert_eq!(shape(&value), "  [].a: null | number\n  [].id: string\n  [].list: []\n  [].status: \"done\"\n");
}

#[test]
fn only_what_is_gone_or_changed_is_a_loss() {
    let loss = |new| first_loss(&json!([{ "a": 1 }, { "a": 2 }]), &new);
    assert_eq!(loss(json!([{ "a": 0 }, { "a": 1, "b": 1 }, { "a": 2 }])), None);
    assert_eq!(loss(json!([{ "a": 1 }])).unwrap(), "[1] is gone");
    assert_eq!(loss(json!([{ "a": 1 }, {}])).unwrap(), "[1].a is gone");
    assert_eq!(loss(json!([{ "a": 2 }, { "a": 1 }])).unwrap(), "[1].a was 2 and is 1");
}
