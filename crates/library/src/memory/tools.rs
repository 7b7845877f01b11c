//! The bridge's two tools: what they take, and what the model is told.

use reins_protocol::{MemoryDraft, MemoryEntry, MemoryKind, MemoryOutcome, MemoryStatus, ReinsError, Result};
use reins_session::bridge::{ToolSpec, text_argument};
use serde_json::{Value, json};

use super::given::{for_model, framed, words};
use super::marks::origin_name;
use super::text::cut;
use super::{Memory, ProjectKey, search};

pub const SEARCH: &str = "memory_search";
pub const PROPOSE: &str = "memory_propose";

/// Some harnesses cut a tool's result at 16,000 characters.
const RESULT_BYTES: usize = 12 * 1024;
const ENTRY_CHARACTERS: usize = 2400;

pub fn search_spec() -> ToolSpec {
    let query = json!({"type": "string", "description": "Words, a kind, or an entry's id."});
    ToolSpec {
        name: SEARCH,
        description: "Searches the notes that Reins keeps on the user and this project.",
        parameters: json!({"type": "object", "properties": {"query": query}, "required": ["query"]}),
        only_reads: true,
        shown: &["query"],
    }
}

pub fn propose_spec() -> ToolSpec {
    let text = |description: &str| json!({"type": "string", "description": description});
    let properties = json!({
        "kind": {"type": "string", "enum": MemoryKind::ALL.map(MemoryKind::name)},
        "text": {"type": "string"},
        "why": {"type": "string"},
        "when": text("When it applies."),
        "handoff": text("For an episode: the next step."),
        "replaces": text("An entry's id."),
    });
    ToolSpec {
        name: PROPOSE,
        description: "Proposes a short, lasting fact for later sessions. No secrets. A profile (about the user) or a \
                      note holds in every project; a quote is the user's own words.",
        parameters: json!({"type": "object", "properties": properties, "required": ["kind", "text"]}),
        only_reads: false,
        shown: &["text"],
    }
}

/// From the arguments of [`PROPOSE`].
pub fn draft_of(arguments: &Value) -> Result<MemoryDraft> {
    let text = |name| text_argument(arguments, name).map(|text| text.map(str::to_owned));
    let kind = text_argument(arguments, "kind")?.and_then(MemoryKind::named).ok_or_else(|| {
        ReinsError::invalid(format!("`kind` must be one of {}", MemoryKind::ALL.map(MemoryKind::name).join(", ")))
    })?;
    Ok(MemoryDraft {
        kind,
        text: text("text")?.unwrap_or_default(),
        why: text("why")?,
        when: text("when")?,
        handoff: text("handoff")?,
        replaces: text("replaces")?,
    })
}

pub fn reply_to(outcome: &MemoryOutcome) -> &'static str {
    match outcome.status {
        MemoryStatus::Saved => "Saved. New threads will be given it.",
        MemoryStatus::Proposed => "Proposed. It is remembered only if the user accepts it.",
        MemoryStatus::Merged => "That is already known or proposed.",
        MemoryStatus::Rejected | MemoryStatus::Forgotten => {
            "The user has turned that down before. Do not propose it again."
        }
        MemoryStatus::Ignored | MemoryStatus::Maintained => {
            "Not kept: the user has switched this kind of learning off."
        }
    }
}

impl Memory {
    /// The answer to [`SEARCH`], from the profile, the general notes and this project alone.
    pub fn search_for_model(&self, project: &ProjectKey, query: &str) -> String {
        let shelves = [self.shelf(None), self.shelf(Some(project))];
        let entries = shelves.iter().flat_map(|shelf| shelf.entries().cloned()).collect();
        let found = search::find(entries, query, for_model);
        if found.is_empty() {
            return "No entry matches.".to_owned();
        }
        let (mut body, mut shown) = (String::new(), 0);
        for described in found.iter().map(described) {
            if body.len() + described.len() > RESULT_BYTES {
                break;
            }
            body += &described;
            shown += 1;
        }
        match found.len() - shown {
            0 => framed(&body),
            more => format!("{}\n{more} more match; search with more words.", framed(&body)),
        }
    }
}

fn described(entry: &MemoryEntry) -> String {
    let MemoryEntry { id, content, state, source, .. } = entry;
    let facts = [id.as_str(), content.kind.name(), state.name(), origin_name(source.origin)];
    let facts: Vec<_> =
        facts.into_iter().chain(entry.date.as_deref()).chain(entry.automatic.then_some("not reviewed")).collect();
    format!("- [{}] {}\n", facts.join(", "), cut(&words(entry), ENTRY_CHARACTERS))
}
