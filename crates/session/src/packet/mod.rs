//! What a thread is told of the turns that it does not remember. It is built by rule, with no model call.
//!
//! `words`, `plan` and `facts` make sections from the log and the project, `entry` shares the budget among them, and
//! [`build`] frames what fits. `reminders` has the packets that the actor asks for by itself.

mod draft;
mod entry;
mod facts;
mod plan;
mod reminders;
#[cfg(test)]
mod tests;
mod text;
mod words;

use reins_protocol::{
    Drift, HandoffMode, LeftOut, MAX_PACKET_BYTES, PACKET_BUDGET_BYTES, Packet, PacketPart, ReinsError, Result,
    SessionId, TurnNumber,
};
use reins_redact::redact;
use reins_store::{Material, Store, blob_of};
use reins_workspace::snapshots::Ignored;

pub use self::draft::{Draft, draft};
use self::entry::{Section, fit};
pub use self::facts::{ChangedFile, Work};
pub use self::plan::{FoundPlan, latest_plan};
pub use self::reminders::{after_interruption, after_switch, after_undo, for_new_thread, restored_files};
pub use self::text::{frame, shorten};
pub(crate) use self::words::without_quotes;

const MAX_EVIDENCE: usize = 5000;

/// What to build.
pub struct Brief {
    pub mode: HandoffMode,
    /// The turns to tell of.
    pub first: TurnNumber,
    pub last: TurnNumber,
    /// It takes the place of the mode's own opening.
    pub preface: Option<&'static str>,
    /// In bytes, for the whole text. The frame alone takes up to 2 KB.
    pub budget: usize,
    /// The receiver can call the bridge's tools.
    pub has_bridge: bool,
    /// With none, the packet has only what is in the log.
    pub work: Option<Work>,
}

impl Brief {
    pub fn new(mode: HandoffMode, first: TurnNumber, last: TurnNumber) -> Self {
        let first = if mode.is_blind() { 1 } else { first };
        Self { mode, first, last, preface: None, budget: PACKET_BUDGET_BYTES as usize, has_bridge: false, work: None }
    }
}

/// It fails if the mode is to run a plan and there is none.
pub async fn build(store: &Store, session: &SessionId, brief: Brief) -> Result<Packet> {
    let material = store.material(session, brief.first, brief.last).await?;
    let pastes = words::read_pastes(store, &material).await;
    let (session, home) = (store.session(session).await?, store.home().to_owned());
    let compose = move || {
        let mut sections = sections(&material, &pastes, &Ignored::of(&session, &home), &brief)?;
        let text = fitted(&mut sections, &brief);
        Ok(Packet {
            mode: brief.mode,
            hash: hash_of(&text),
            text,
            edited: false,
            first: brief.first,
            last: brief.last,
            seq: material.seq,
            snapshot: brief.work.and_then(|work| work.snapshot),
            evidence: sections.iter().flat_map(Section::evidence).collect(),
            left_out: sections.iter().filter_map(Section::left_out).collect(),
        })
    };
    tokio::task::spawn_blocking(compose).await.map_err(ReinsError::internal)?
}

/// Makes a packet that the user may have edited fit to be kept or sent.
pub fn seal(mut packet: Packet) -> Result<Packet> {
    let bytes = packet.text.len();
    if bytes > MAX_PACKET_BYTES as usize || packet.evidence.len() > MAX_EVIDENCE {
        let message = format!("The packet has {bytes} bytes, and may have {MAX_PACKET_BYTES} at most");
        return Err(ReinsError::invalid(message).hint("Shorten it, or put the long part in a file and name that."));
    }
    let text = text::clean(&packet.text);
    if text.is_empty() {
        return Err(ReinsError::invalid("The packet is empty").hint("Build it again, or start a new session."));
    }
    let hash = hash_of(&text);
    packet.edited |= hash != packet.hash;
    (packet.text, packet.hash) = (text, hash);
    Ok(packet)
}

/// Tells the receiver of a sealed packet that the session has moved on, if it has.
pub fn note_drift(packet: &mut Packet, drift: Drift) {
    let notes = [
        (drift.new_turns > 0).then(|| format!("Turns that came after it: {}.", drift.new_turns)),
        drift.undone.then(|| "The user has undone or redone turns since.".to_owned()),
        (drift.changed_files > 0).then(|| format!("Files that have changed since: {}.", drift.changed_files)),
    ];
    let notes: Vec<_> = notes.into_iter().flatten().collect();
    if !notes.is_empty() {
        packet.text +=
            &format!("\n\nThe above was written earlier, so check it before you rely on it. {}", notes.join(" "));
        packet.hash = hash_of(&packet.text);
    }
}

fn hash_of(text: &str) -> String {
    blob_of(text.as_bytes()).id.0
}

/// What a mode promises is kept here, by the sections that it never makes.
fn sections(material: &Material, pastes: &words::Pastes, ignored: &Ignored, brief: &Brief) -> Result<Vec<Section>> {
    let work = brief.work.as_ref();
    let mut sections = Vec::from(words::of_user(material, pastes, brief));
    match brief.mode {
        HandoffMode::Continue => sections.push(plan::latest(material, brief)),
        HandoffMode::RunPlan => sections.push(plan::order(material, brief)?),
        HandoffMode::Review => sections.extend(work.map(|work| facts::diff(material, work, brief.budget))),
        HandoffMode::Reanalyze => {}
    }
    if !brief.mode.is_blind() {
        let mut turns = words::recent_turns(material, brief.budget);
        // A reply that is the order is not given twice.
        let plans = sections.iter().filter(|section| section.part == PacketPart::Plan).flat_map(|plan| &plan.entries);
        let order = plans.filter_map(|plan| plan.source).map(|source| source.item).next();
        turns.entries.retain(|entry| entry.source.map(|source| source.item) != order);
        sections.extend([plan::open_todos(material, brief), turns]);
    }
    sections.extend(work.into_iter().flat_map(|work| [facts::files(material, work), facts::git(work)]));
    sections.push(facts::commands(material, ignored, work.is_some()));
    sections.push(facts::gate(material, work.and_then(|work| work.fingerprint.as_deref())));
    sections.sort_by_key(|section| section.part);
    Ok(sections)
}

/// The frame, the escapes and the note of what is left out all depend on what fits, so it tries until all of it does.
fn fitted(sections: &mut [Section], brief: &Brief) -> String {
    let mut room = brief.budget;
    loop {
        fit(sections, room);
        let text = render(sections, brief);
        match text.len().saturating_sub(brief.budget) {
            excess if excess == 0 || room == 0 => return text,
            excess => room = room.saturating_sub(excess.max(brief.budget / 100)),
        }
    }
}

fn render(sections: &[Section], brief: &Brief) -> String {
    let (mut record, mut order) = (Vec::new(), None);
    for section in sections {
        match section.body() {
            body if body.is_empty() => {}
            body if section.part == PacketPart::Plan && brief.mode == HandoffMode::RunPlan => order = Some(body),
            body => record.push(format!("## {}\n\n{body}", section.title)),
        }
    }
    if record.is_empty() {
        record.push("Nothing has happened.".to_owned());
    }
    // Again as a whole, since a name at the end of one entry can make a secret of the start of the next.
    let mut blocks = vec![frame(brief.preface.unwrap_or_else(|| preface(brief)), &redact(&record.join("\n\n")))];
    let left_out: Vec<_> = sections.iter().filter_map(Section::left_out).map(describe).collect();
    if !left_out.is_empty() {
        blocks.push(format!("Left out to fit: {}.", left_out.join("; ")));
    }
    if brief.has_bridge {
        blocks.push(how_to_read_more(brief.mode));
    }
    blocks.extend(order.map(|plan| format!("This plan is your order:\n\n{}", text::tagged("plan", &redact(&plan)))));
    blocks.push("The user's next message comes after this.".to_owned());
    blocks.join("\n\n")
}

fn preface(brief: &Brief) -> &'static str {
    match (brief.mode, brief.first > 1) {
        (HandoffMode::Continue, false) => {
            "You are taking over a task from another agent. Carry on from where it stands."
        }
        (HandoffMode::Continue, true) => {
            "You are taking this task back. Another agent has worked on it since your last turn, so look at files \
             again before you rely on them."
        }
        (HandoffMode::RunPlan, false) => {
            "You are taking over a task from another agent, to carry out the plan that comes after the record."
        }
        (HandoffMode::RunPlan, true) => {
            "You are taking this task back, to carry out the plan that comes after the record of what happened meanwhile."
        }
        (HandoffMode::Review, _) => {
            "You are the independent reviewer of another agent's work. Judge the changes against the goal, and report \
             what is wrong or missing. Change nothing. Its reasoning and messages are withheld on purpose."
        }
        (HandoffMode::Reanalyze, _) => {
            "Another agent has worked on this task, and you are to analyse it afresh. You have the goal and the facts. \
             Its conclusions are withheld on purpose, so reach your own."
        }
    }
}

fn how_to_read_more(mode: HandoffMode) -> String {
    let what = if mode.is_blind() { "the prompts and tool calls of this session" } else { "this session" };
    format!(
        "To read more of {what}, use these tools: list_session_messages gives the latest page, and the cursor of the \
         one before; search_sessions finds words; get_session_info gives an outline."
    )
}

fn describe(LeftOut { part, dropped, shortened, more }: LeftOut) -> String {
    let name = match part {
        PacketPart::Goal => "the goal",
        PacketPart::Instructions => "instructions",
        PacketPart::Plan => "the plan",
        PacketPart::Todos => "todos",
        PacketPart::Turns => "messages and tool calls",
        PacketPart::Files => "files",
        PacketPart::Diff => "diffs",
        PacketPart::Git => "the git state",
        PacketPart::Commands => "commands",
        PacketPart::Gate => "gate results",
    };
    let counts = [
        (dropped > 0).then(|| format!("{dropped} omitted")),
        (shortened > 0).then(|| format!("{shortened} shortened")),
        more.then(|| "older ones not read".to_owned()),
    ];
    format!("{name} ({})", counts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}
