//! Which items a harness is shown, and how each reads.

use std::fmt::Write;
use std::path::Path;

use reins_protocol::{
    Blob, Item, ItemKind, ItemStatus, ItemView, ReinsError, Result, Session, StepStatus, ToolAction, ToolCall,
    TurnNumber,
};
use reins_store::{Store, Stretch};
use reins_workspace::private::withhold;
use reins_workspace::snapshots::Ignored;

use super::readers::{INFO, LIST, SEARCH};
use crate::packet::without_quotes;
use crate::references::redacted_title;

/// What a reader may see of a session.
#[derive(Clone, Copy)]
pub struct Sight {
    /// Of earlier turns it sees only the user's words and what was done.
    opinions_from: TurnNumber,
}

impl Sight {
    pub const WHOLE: Self = Self { opinions_from: 0 };

    /// A harness that was given a session to judge afresh must not find here what its packet left out.
    pub fn of_holder(session: &Session) -> Self {
        let blind = session.held_by().filter(|handoff| handoff.mode.is_blind());
        Self { opinions_from: blind.map_or(0, |handoff| handoff.turn) }
    }

    fn shows(self, item: &Item) -> bool {
        let has_opinions = item.turn >= self.opinions_from;
        match &item.kind {
            ItemKind::Prompt { .. } => true,
            ItemKind::Message | ItemKind::Plan { .. } => has_opinions && item.parent.is_none(),
            ItemKind::Tool { call } => !is_reading(call) && (has_opinions || !may_hold_opinions(call)),
            ItemKind::Reasoning | ItemKind::Notice { .. } | ItemKind::Screenshot { .. } => false,
        }
    }
}

/// The items of a stretch as a reader may have them, and whether there are more.
pub async fn visible(
    store: &Store,
    session: &Session,
    sight: Sight,
    stretch: Stretch,
) -> Result<(Vec<ItemView>, bool)> {
    // A subagent's own calls can be found, and read one by one.
    let is_page = matches!(stretch, Stretch::Before(_) | Stretch::From(_));
    let wanted = move |item: &Item| (!is_page || item.parent.is_none()) && sight.shows(item);
    let (mut items, has_more) = store.stretch(&session.id, stretch, wanted).await?;
    let (session, home) = (session.clone(), store.home().to_owned());
    let filter = move || {
        let ignored = Ignored::of(&session, &home);
        for ItemView { item, text } in &mut items {
            if let ItemKind::Prompt { chips, .. } = &item.kind
                && item.turn < sight.opinions_from
            {
                *text = without_quotes(text.as_str(), chips.as_slice());
            }
            if let ItemKind::Tool { call } = &mut item.kind
                && withhold(call, &ignored)
            {
                item.full_text = None;
                text.clear();
            }
        }
        (items, has_more)
    };
    tokio::task::spawn_blocking(filter).await.map_err(ReinsError::internal)
}

/// Some harnesses keep their plan in `plans/NAME.md`, and a tool that Reins does not know may be one for thinking.
fn may_hold_opinions(call: &ToolCall) -> bool {
    let path = Path::new(&call.target);
    let is_plan = call.target.ends_with(".md") && path.parent().is_some_and(|folder| folder.ends_with("plans"));
    is_plan || matches!(call.action, ToolAction::Subagent | ToolAction::Question | ToolAction::Other)
}

/// What such a call read was granted to its own thread, and not to whoever reads the session later.
pub fn is_reading(call: &ToolCall) -> bool {
    let runs = |name: &str| call.action == ToolAction::Command && call.target.contains(&format!(" tool {name}"));
    [INFO, LIST, SEARCH].into_iter().any(|name| call.name == name || runs(name))
}

pub fn title(session: &Session) -> String {
    redacted_title(&reins_process::plain_text(&session.title))
}

pub fn heading(item: &Item) -> String {
    let speaker = match &item.kind {
        kind if kind.is_from_team() => "Team (not the user)".to_owned(),
        ItemKind::Prompt { .. } => "User".to_owned(),
        ItemKind::Plan { .. } => "Plan".to_owned(),
        ItemKind::Tool { call } => format!("Tool {:.80}", clean(&call.name)),
        _ => "Assistant".to_owned(),
    };
    let outcome = match (item.status, &item.kind) {
        (_, ItemKind::Tool { call: ToolCall { exit_code: Some(code), .. } }) if *code != 0 => {
            &format!(" (exit {code})")
        }
        (ItemStatus::Completed, _) => "",
        (ItemStatus::Running, _) => " (still running)",
        (ItemStatus::Failed, _) => " (failed)",
        (ItemStatus::Refused, _) => " (refused)",
        (ItemStatus::Stopped, _) => " (cut off)",
    };
    format!("[item {}, turn {}] {speaker}{outcome}:", item.id, item.turn)
}

/// All that an item holds, redacted. Blobs are read whole, since a secret that is cut in two is not recognised.
pub async fn whole(store: &Store, ItemView { item, text }: &ItemView) -> Result<String> {
    let mut all = String::new();
    if let ItemKind::Tool { call } = &item.kind {
        let _ = writeln!(all, "{}", format!("{} {}", call.target, call.input.as_deref().unwrap_or_default()).trim());
        for change in &call.changes {
            let diff = read(store, change.full_diff.as_ref(), &change.diff).await;
            let _ = writeln!(all, "--- {}\n{diff}", change.path);
        }
    }
    all += &read(store, item.full_text.as_ref(), text).await;
    match &item.kind {
        ItemKind::Prompt { pastes, images, .. } => {
            for paste in pastes {
                all += "\n\n";
                all += &read(store, Some(&paste.blob), "").await;
            }
            all.extend(images.iter().map(|image| format!("\n[image: {}]", image.name)));
        }
        ItemKind::Plan { steps } => {
            let mark = |status| if status == StepStatus::Done { 'x' } else { ' ' };
            all.extend(steps.iter().map(|step| format!("\n- [{}] {}", mark(step.status), step.text)));
        }
        _ => {}
    }
    tokio::task::spawn_blocking(move || clean(all.trim())).await.map_err(ReinsError::internal)
}

async fn read(store: &Store, blob: Option<&Blob>, kept: &str) -> String {
    let Some(blob) = blob else { return kept.to_owned() };
    match store.blob(&blob.id).await {
        Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        Err(_) => "[This part is no longer stored.]".to_owned(),
    }
}

/// Colour codes go first, since they can split a secret.
pub fn clean(text: &str) -> String {
    reins_redact::redact(&reins_process::plain_text(text)).into_owned()
}
