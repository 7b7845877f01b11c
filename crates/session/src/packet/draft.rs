//! A session in a few paragraphs, for a reader who has no tools and no files.

use reins_protocol::{HandoffMode, PacketPart, ReinsError, Result, SessionId, TurnNumber, Verdict};
use reins_store::{Material, Store};
use reins_workspace::snapshots::Ignored;

use super::entry::{Entry, Section, fit};
use super::text::clean;
use super::{Brief, facts, plan, words};

const GOAL_BYTES: usize = 3000;
const STATE_BYTES: usize = 3000;
const ERROR_BYTES: usize = 2500;

/// Each part is redacted, and may be empty.
#[derive(Debug, Default, PartialEq)]
pub struct Draft {
    pub goal: String,
    pub state: String,
    pub error: String,
}

pub async fn draft(store: &Store, session: &SessionId) -> Result<Draft> {
    let mut material = store.material(session, 1, TurnNumber::MAX).await?;
    let pastes = words::read_pastes(store, &material).await;
    let (session, home) = (store.session(session).await?, store.home().to_owned());
    let write = move || {
        let brief = Brief { budget: 4 * GOAL_BYTES, ..Brief::new(HandoffMode::Continue, 1, TurnNumber::MAX) };
        let goal = join(words::of_user(&material, &pastes, &brief), GOAL_BYTES);
        let reply = material.answers.first().map(|(reply, _)| format!("Assistant: {}", clean(&reply.text)));
        let reply = Section::new(PacketPart::Turns, "", reply.map(|text| Entry::new(&text, None, STATE_BYTES / 2)));
        let state = join([reply, plan::open_todos(&material, &brief)], STATE_BYTES);
        Draft { goal, state, error: join(errors(&mut material, &Ignored::of(&session, &home)), ERROR_BYTES) }
    };
    tokio::task::spawn_blocking(write).await.map_err(ReinsError::internal)
}

/// The latest turn's failure, the latest command that failed and has not passed since, and a gate that failed.
fn errors(material: &mut Material, ignored: &Ignored) -> [Section; 3] {
    let failure = material.turns.values().next_back().and_then(|turn| turn.failure.as_ref());
    let failure = failure.map(|failure| Entry::new(&clean(&failure.message), None, ERROR_BYTES / 4));
    let mut seen = std::collections::HashSet::new();
    material
        .commands
        .items
        .retain(|view| facts::call_of(view).is_some_and(|(_, call)| seen.insert(call.target.clone())));
    material.commands.items.retain(facts::has_failed);
    material.commands.items.truncate(1);
    material.gate.take_if(|(_, run)| run.verdict != Verdict::Failed);
    let mut sections = [
        Section::new(PacketPart::Goal, "", failure),
        facts::commands(material, ignored, true),
        facts::gate(material, None),
    ];
    sections.iter_mut().flat_map(|section| &mut section.entries).for_each(|entry| entry.cap = ERROR_BYTES / 3);
    sections
}

fn join<const N: usize>(mut sections: [Section; N], room: usize) -> String {
    sections.iter_mut().flat_map(|section| &mut section.entries).for_each(|entry| entry.heading = None);
    fit(&mut sections, room);
    let bodies: Vec<_> = sections.iter().map(Section::body).filter(|body| !body.is_empty()).collect();
    clean(&bodies.join("\n\n"))
}
