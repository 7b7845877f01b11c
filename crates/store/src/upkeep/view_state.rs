//! Takes a session out of what the window keeps between launches, such as its draft and its tabs. The notes
//! of how far it was distilled, and of what its hooks have yet to tell the model, go too.
//!
//! The shapes are the window's own, so this goes by where the id stands: an entry whose key holds it goes, and so
//! does a member of a list that is it, or has it as its `session` or `owner`. Any other `session` becomes null.

use std::collections::HashSet;

use reins_protocol::BlobId;
use rusqlite::Connection;
use serde_json::Value;

use super::sweep::hashes_in;
use crate::json::Json;

/// Returns the blobs that the removed parts named.
pub fn forget(db: &Connection, sessions: &HashSet<&str>) -> rusqlite::Result<Vec<BlobId>> {
    let notes: Vec<(String, String)> = db
        .prepare_cached(
            "SELECT key, body FROM notes WHERE key GLOB 'view/*' OR key GLOB 'distilled/*' OR key GLOB 'hooks/*'",
        )?
        .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
        .collect::<Result<_, _>>()?;
    let mut blobs = Vec::new();
    for (key, body) in notes {
        let text: String = serde_json::from_str(&body).unwrap_or_default();
        let mut removed = Vec::new();
        if is_named_after(&key, sessions) {
            db.execute("DELETE FROM notes WHERE key = ?", [&key])?;
            removed.push(Value::String(text));
        } else if let Ok(mut state) = serde_json::from_str(&text) {
            prune(&mut state, sessions, &mut removed);
            if !removed.is_empty() {
                db.execute("UPDATE notes SET body = ? WHERE key = ?", (Json(state.to_string()), &key))?;
            }
        }
        blobs.extend(hashes_in(&Value::Array(removed).to_string()));
    }
    Ok(blobs)
}

fn is_named_after(key: &str, sessions: &HashSet<&str>) -> bool {
    key.split([':', '/']).any(|part| sessions.contains(part))
}

fn prune(value: &mut Value, sessions: &HashSet<&str>, removed: &mut Vec<Value>) {
    let is_id = |value: &Value| value.as_str().is_some_and(|text| sessions.contains(text));
    let mut keep_unless = |goes: bool, value: &mut Value| {
        match goes {
            true => removed.push(value.take()),
            false => prune(value, sessions, removed),
        }
        !goes
    };
    match value {
        Value::Object(entries) => entries.retain(|key, value| {
            if key == "session" && is_id(value) {
                keep_unless(true, value);
                return true;
            }
            keep_unless(is_named_after(key, sessions), value)
        }),
        Value::Array(members) => members.retain_mut(|member| {
            let is_owned = ["session", "owner"].iter().any(|field| is_id(&member[field]));
            keep_unless(is_owned || is_id(member), member)
        }),
        _ => {}
    }
}
