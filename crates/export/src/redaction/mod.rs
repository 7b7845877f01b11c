//! Takes secrets out of a log, and leaves it consistent: offsets, chips, hashes and sizes all follow.
//!
//! Events are treated as plain JSON, so that a kind or field that this build does not know is covered too.

mod cuts;
mod strings;

use std::collections::{BTreeMap, HashMap};

use reins_protocol::{Blob, BlobId, ItemId, ItemKind, Result, Seq, ToolCall, text_units};
use reins_redact::{PLACEHOLDER, is_secret_field};
use reins_store::Log;
use reins_workspace::private::withhold;
use reins_workspace::snapshots::Ignored;
use serde::Deserialize;
use serde_json::{Value, json};

use self::cuts::Cuts;
pub use self::strings::{redact_shortened, redact_string};
use crate::blobs;
use crate::format::{as_blob, holds_image};
use crate::write::Job;

/// The log keeps about this much of the end of a long output.
const TAIL_BYTES: usize = 8 << 10;
/// No secret with a shape of its own is shorter, and most of the protocol's names are.
const SHORTEST_SECRET_NAME: usize = 16;

/// What has become of each blob of text. One with no secret has `None`.
#[derive(Default)]
pub struct RedactedBlobs(HashMap<BlobId, Option<RedactedBlob>>);

#[derive(Clone)]
struct RedactedBlob {
    blob: Blob,
    lines_lost: u64,
}

impl RedactedBlobs {
    /// For each changed blob, the one that it is made from.
    pub fn originals(&self) -> BTreeMap<&BlobId, &BlobId> {
        self.0.iter().filter_map(|(original, changed)| Some((&changed.as_ref()?.blob.id, original))).collect()
    }

    fn get(&mut self, job: &Job, id: &BlobId) -> Result<Option<RedactedBlob>> {
        if let Some(known) = self.0.get(id) {
            return Ok(known.clone());
        }
        let line_feeds = |part: &[u8]| part.iter().filter(|byte| **byte == b'\n').count() as u64;
        let (mut sum, mut lines_after, mut lines_before) = (blake3::Hasher::new(), 0, 0);
        let found = blobs::read_redacted(job, id, |part| {
            sum.update(part);
            lines_after += line_feeds(part);
            Ok(())
        })?;
        let blob = Blob { id: BlobId(sum.finalize().to_string()), bytes: sum.count() };
        let is_changed = found && blob.id != *id;
        if is_changed {
            blobs::read(job, id, |part| {
                lines_before += line_feeds(part);
                Ok(())
            })?;
        }
        let changed = is_changed.then(|| RedactedBlob { blob, lines_lost: lines_before.saturating_sub(lines_after) });
        self.0.insert(id.clone(), changed.clone());
        Ok(changed)
    }
}

/// Is given the events of one log, in order.
pub struct Redactor<'a> {
    job: &'a Job<'a>,
    log: &'a Log,
    blobs: &'a mut RedactedBlobs,
    ignored: Ignored,
    /// The items whose text is under way and is not passed on as it is.
    texts: HashMap<ItemId, Text>,
}

enum Text {
    Cut {
        cuts: Cuts,
        read: usize,
        written: u32,
    },
    /// All that is shown of it has been written, which is this many units.
    Dropped {
        written: u32,
    },
}

impl<'a> Redactor<'a> {
    pub fn new(job: &'a Job<'a>, log: &'a Log, blobs: &'a mut RedactedBlobs) -> Self {
        Self { job, log, blobs, ignored: Ignored::of(&log.session, job.logs.home), texts: HashMap::new() }
    }

    /// The offset and text that a text event has once it is redacted.
    pub fn text(&mut self, seq: Seq, item: ItemId, offset: u32, text: &str) -> Result<(u32, String)> {
        if offset == 0 {
            self.texts.remove(&item);
            if let Some(preview) = self.preview(seq, item)? {
                self.texts.insert(item, Text::Dropped { written: text_units(&preview) });
                return Ok((0, preview));
            }
            // A secret may end in a later event, so the whole text is read ahead.
            let cuts = self.cuts(item, seq)?;
            if !cuts.is_empty() {
                self.texts.insert(item, Text::Cut { cuts, read: 0, written: 0 });
            }
        }
        Ok(match self.texts.get_mut(&item) {
            None => (offset, text.to_owned()),
            Some(Text::Dropped { written }) => (*written, String::new()),
            Some(Text::Cut { cuts, read, written }) => {
                let (offset, redacted) = (*written, cuts.apply(*read, text));
                *read += text.len();
                *written = written.saturating_add(text_units(&redacted));
                (offset, redacted)
            }
        })
    }

    /// Redacts any other event, and says whether that changed it.
    pub fn event(&mut self, event: &mut Value) -> Result<bool> {
        let item = event.pointer("/item/id").and_then(Value::as_u64).and_then(|id| ItemId::try_from(id).ok());
        let mut changed = false;
        // They hold the user's profile and notes, which are no part of the conversation that is being shared.
        if let Some(Value::String(text)) = event.pointer_mut("/instructions/text")
            && !text.is_empty()
        {
            (*text, changed) = (reins_redact::PLACEHOLDER.to_owned(), true);
        }
        for place in ["/item/kind/call", "/request/kind/call"] {
            if let Some(shown) = event.pointer_mut(place)
                && let Ok(mut call) = ToolCall::deserialize(&*shown)
                && withhold(&mut call, &self.ignored)
            {
                (*shown, changed) = (json!(call), true);
                event.pointer_mut("/item/full_text").map(Value::take);
            }
        }
        if let Some(Value::Array(chips)) = event.pointer_mut("/item/kind/chips")
            && let Some(item) = item.filter(|_| !chips.is_empty())
            && let Some(stored) = self.job.logs.item(self.log, item)?
        {
            changed = self.cuts(item, stored.text_from)?.move_chips(chips);
        }
        Ok(self.value(event, "", false)? || changed)
    }

    fn cuts(&self, item: ItemId, from: Seq) -> Result<Cuts> {
        Cuts::find(|scan| {
            self.job.logs.text(self.log, item, from, |text| {
                scan(text);
                self.job.go_on()
            })
        })
    }

    /// What the log shows of a long output is cut out of it anywhere, even from the middle of a private key, where no
    /// pattern would know it. So if the output has a secret, the last showing is made again and the others are emptied.
    /// Nothing is shown of a call that is withheld.
    fn preview(&mut self, seq: Seq, item: ItemId) -> Result<Option<String>> {
        let Some(mut stored) = self.job.logs.item(self.log, item)? else { return Ok(None) };
        if let ItemKind::Tool { call } = &mut stored.item.kind
            && withhold(call, &self.ignored)
        {
            return Ok(Some(String::new()));
        }
        let Some(whole) = &stored.item.full_text else { return Ok(None) };
        if self.blobs.get(self.job, &whole.id)?.is_none() {
            return Ok(None);
        }
        let mut end = Vec::new();
        if seq >= stored.text_from {
            blobs::read_redacted(self.job, &whole.id, |part| {
                end.extend_from_slice(part);
                if end.len() > 2 * TAIL_BYTES {
                    end.drain(..end.len() - 2 * TAIL_BYTES);
                }
                Ok(())
            })?;
        }
        let end = String::from_utf8_lossy(&end);
        let end = &end[end.ceil_char_boundary(end.len().saturating_sub(TAIL_BYTES))..];
        let whole_lines = end.split_once('\n').map(|(_, lines)| lines).filter(|lines| !lines.is_empty());
        Ok(Some(whole_lines.unwrap_or(end).to_owned()))
    }

    /// `name` is that of the field that holds the value.
    fn value(&mut self, value: &mut Value, name: &str, in_image: bool) -> Result<bool> {
        let mut changed = false;
        if let Some(blob) = as_blob(value).filter(|_| !in_image)
            && let Some(RedactedBlob { blob, .. }) = self.blobs.get(self.job, &blob.id)?
        {
            (value["id"], value["bytes"], changed) = (blob.id.0.into(), blob.bytes.into(), true);
        }
        changed |= self.follow_paste(value)? | follow_prompt(value);
        let is_image = holds_image(value);
        match value {
            Value::String(text) if is_secret_field(name, text) => (*text, changed) = (PLACEHOLDER.to_owned(), true),
            Value::String(text) if matches!(name, "title" | "name" | "label" | "input") => {
                changed = redact_shortened(text);
            }
            Value::String(text) => changed = redact_string(text),
            Value::Array(values) => {
                for value in values {
                    changed |= self.value(value, name, false)?;
                }
            }
            Value::Object(fields) => {
                for (mut name, mut field) in std::mem::take(fields) {
                    changed |= self.value(&mut field, &name, is_image)?;
                    changed |= name.len() >= SHORTEST_SECRET_NAME && redact_string(&mut name);
                    fields.insert(name, field);
                }
            }
            _ => {}
        }
        Ok(changed)
    }

    /// A paste says how many lines it has, and a private key shrinks to one.
    fn follow_paste(&mut self, value: &mut Value) -> Result<bool> {
        let Some((lines, blob)) = value["lines"].as_u64().zip(as_blob(&value["blob"])) else { return Ok(false) };
        let Some(changed) = self.blobs.get(self.job, &blob.id)? else { return Ok(false) };
        value["lines"] = lines.saturating_sub(changed.lines_lost).into();
        Ok(true)
    }
}

/// A queued prompt holds its own text, beside its chips.
fn follow_prompt(value: &mut Value) -> bool {
    let Some(text) = value["text"].as_str().filter(|_| value["chips"].is_array()) else { return false };
    let cuts = Cuts::of(text);
    value["text"] = cuts.apply(0, text).into();
    if let Value::Array(chips) = &mut value["chips"] {
        cuts.move_chips(chips);
    }
    !cuts.is_empty()
}
