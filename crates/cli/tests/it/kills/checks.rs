//! What must hold after every kill, whatever the work was.

use std::collections::BTreeMap;

use reins_protocol::{Event, Item, ItemId, ItemKind, ItemStatus, SessionId, TurnStatus, Update};
use reins_store::Store;
use reins_testkit::Lab;
use serde::Deserialize;
use serde_json::{Value, json};

use super::reins;

pub struct Log(Vec<Update>);

/// Starts Reins once, checks what that leaves, and gives each session's log.
pub fn reopen(lab: &Lab) -> BTreeMap<String, Log> {
    let logs = read_logs(lab);
    logs.values().for_each(Log::assert_all_ended_once);
    // SQLite's own check, and each projection and the search index against a replay of the log.
    let check = reins(lab, &["storage", "check"]).json();
    assert_eq!((&check["problems"], &check["sessions"]), (&json!([]), &json!(logs.len())));
    logs
}

pub fn read_logs(lab: &Lab) -> BTreeMap<String, Log> {
    let listed = reins(lab, &["session", "list"]).json();
    // A store repairs nothing as it opens, so this is what that one start has left.
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let (store, mut logs) = (Store::open(&lab.reins_home).await.unwrap(), BTreeMap::new());
        for session in listed.as_array().unwrap() {
            let (id, mut log, mut after) = (SessionId::from(session["id"].as_str().unwrap()), Vec::new(), 0);
            loop {
                let (updates, last) = store.events_after(&id, after).await.unwrap();
                if std::mem::replace(&mut after, last) == last {
                    break;
                }
                log.extend(updates);
            }
            logs.insert(id.to_string(), Log(log));
        }
        store.let_go().await;
        logs
    })
}

impl Log {
    pub fn printed(lines: &[Value]) -> Self {
        let update = |line: &Value| Update {
            seq: Option::deserialize(&line["seq"]).unwrap(),
            at: line["at"].as_i64().unwrap(),
            event: Event::deserialize(line).unwrap(),
        };
        Self(lines.iter().filter(|line| line.get("seq").is_some()).map(update).collect())
    }

    pub fn events(&self) -> impl DoubleEndedIterator<Item = &Event> {
        self.0.iter().map(|update| &update.event)
    }

    /// Each as it last stood, with its text.
    pub fn items(&self) -> BTreeMap<ItemId, (&Item, String)> {
        let (mut items, mut texts) = (BTreeMap::new(), BTreeMap::<_, Vec<u16>>::new());
        for event in self.events() {
            match event {
                Event::Item { item } => drop(items.insert(item.id, &**item)),
                Event::Retracted { item } => drop(items.remove(item)),
                Event::Text { item, offset, text } => {
                    let units = texts.entry(*item).or_default();
                    units.truncate(*offset as usize);
                    units.extend(text.encode_utf16());
                }
                _ => {}
            }
        }
        let text = |id| texts.get(&id).map(|units| String::from_utf16_lossy(units)).unwrap_or_default();
        items.into_iter().map(|(id, item)| (id, (item, text(id)))).collect()
    }

    pub fn prompts(&self) -> Vec<String> {
        let prompts = self.items().into_values().filter(|(item, _)| matches!(item.kind, ItemKind::Prompt { .. }));
        prompts.map(|(_, text)| text).collect()
    }

    pub fn endings(&self) -> Vec<TurnStatus> {
        let ending = |event: &Event| if let Event::TurnEnded { status, .. } = event { Some(*status) } else { None };
        self.events().filter_map(ending).collect()
    }

    /// Every event that was printed with a number, and the whole text of every item that was printed as finished.
    pub fn assert_keeps(&self, printed: &[Value]) {
        let printed = Self::printed(printed);
        // Text is saved joined, and so differs from what was printed.
        for update in printed.0.iter().filter(|one| one.seq.is_some() && !matches!(one.event, Event::Text { .. })) {
            assert_eq!(self.0.iter().find(|saved| saved.seq == update.seq), Some(update), "an event is lost");
        }
        let saved = self.items();
        for (id, (item, text)) in printed.items().iter().filter(|(_, (item, _))| item.status != ItemStatus::Running) {
            let kept = saved.get(id).is_some_and(|saved| saved.0.status == item.status && saved.1.starts_with(text));
            assert!(kept, "a finished item is lost: {item:?} with {text:?} is now {:?}", saved.get(id));
        }
    }

    fn assert_all_ended_once(&self) {
        let edge = |event: &Event| match event {
            Event::TurnStarted { turn, .. } => Some((*turn, "starts")),
            Event::TurnEnded { turn, .. } => Some((*turn, "ends")),
            _ => None,
        };
        let edges: Vec<_> = self.events().filter_map(edge).collect();
        let turns = edges.last().map_or(0, |(turn, _)| *turn);
        let expected: Vec<_> = (1..=turns).flat_map(|turn| [(turn, "starts"), (turn, "ends")]).collect();
        assert_eq!(edges, expected, "each turn should end exactly once");
        let open = self.items().into_values().find(|(item, _)| item.status == ItemStatus::Running);
        assert_eq!(open, None, "an item is left running");
    }
}
