use std::sync::Arc;

use reins_protocol::*;
use rusqlite::Connection;
use rusqlite_migration::M;
use tempfile::TempDir;

use crate::{Store, lock, open};

mod activity;
mod finding;
mod forks;
mod plans;
mod trajectory;
mod upkeep;
mod usage;

struct Fixture {
    home: TempDir,
    store: Store,
    id: SessionId,
}

impl Fixture {
    async fn new() -> Self {
        let home = tempfile::Builder::new().prefix("家 with space").tempdir().unwrap();
        let store = Store::open(home.path()).await.unwrap();
        let id = store.create_session("s".into(), "/p".into(), SessionConfig::new("h".into())).await.unwrap().id;
        Self { home, store, id }
    }

    async fn append(&self, events: impl IntoIterator<Item = Event>) -> Result<Session> {
        let events = Arc::new(events.into_iter().map(|event| (7, event)).collect());
        Ok(self.store.append(&self.id, events).await?.session)
    }

    async fn texts(&self, before: Option<ItemId>, limit: u32) -> (Vec<String>, bool) {
        let page = self.store.page(&self.id, before, limit).await.unwrap();
        (page.items.into_iter().map(|view| view.text).collect(), page.more)
    }

    fn outsider(&self) -> Connection {
        Connection::open(self.home.path().join("reins.db")).unwrap()
    }
}

fn started(turn: TurnNumber) -> Event {
    Event::TurnStarted { turn, harness: "h".into(), account: None, unprompted: false }
}

fn item(id: ItemId, kind: ItemKind) -> Event {
    let status = ItemStatus::Completed;
    let item = Item { id, turn: 1, parent: None, status, kind, full_text: None, started_at: 7, ended_at: Some(7) };
    Event::Item { item: Box::new(item) }
}

fn text(item: ItemId, offset: u32, text: &str) -> Event {
    Event::Text { item, offset, text: text.into() }
}

fn a_turn() -> Vec<Event> {
    let approval = RequestKind::Approval {
        call: ToolCall::default(),
        reason: None,
        scope: Some("make".into()),
        rules: Vec::new(),
    };
    let usage = Usage { input_tokens: 5, cost_usd: Some(0.25), ..Usage::default() };
    vec![
        started(1),
        item(1, Prompt::default().item_kind(false)),
        text(1, 0, "question"),
        item(2, ItemKind::Message),
        text(2, 0, "a false start"),
        text(2, 0, "你好"),
        text(2, 2, ", world"),
        item(3, ItemKind::Message),
        text(3, 0, "taken back"),
        Event::Retracted { item: 3 },
        Event::RequestOpened {
            request: Box::new(Request { id: 1, item: None, subagent: None, origin: None, kind: approval }),
        },
        Event::RequestSettled { request: 1, answer: Some(Answer::AllowSession) },
        Event::Used { turn: 1, model: None, usage },
        Event::Used { turn: 1, model: None, usage },
        Event::TurnEnded { turn: 1, status: TurnStatus::Completed, failure: None },
    ]
}

#[tokio::test]
async fn projections_follow_the_log() {
    let fixture = Fixture::new().await;
    let mut states = Vec::new();
    for event in a_turn() {
        states.push(fixture.append([event]).await.unwrap().state);
    }
    states.dedup();
    use SessionState::*;
    assert_eq!(states, [Running, Waiting, Running, Idle]);

    let turns = fixture.store.turn_texts(&fixture.id, 1, 1).await.unwrap();
    assert_eq!((turns[0].prompt.as_str(), turns[0].text.as_str()), ("question", "你好, world"));
    assert_eq!(turns[0].turn.usage, Usage { input_tokens: 10, cost_usd: Some(0.5), ..Usage::default() });
    let standing = fixture.store.standing(&fixture.id).await.unwrap();
    assert_eq!((standing.last_item, standing.grants), (3, vec!["make".to_owned()]));
}

#[tokio::test]
async fn pages_run_backwards_from_the_end() {
    let fixture = Fixture::new().await;
    fixture.append(a_turn()).await.unwrap();
    assert_eq!(fixture.texts(None, 1).await, (vec!["你好, world".to_owned()], true));
    assert_eq!(fixture.texts(Some(2), 1).await, (vec!["question".to_owned()], false));
}

#[tokio::test]
async fn sessions_page_without_gaps_when_their_times_are_equal() {
    let fixture = Fixture::new().await;
    for id in ["t", "u"] {
        fixture.store.create_session(id.into(), "/q".into(), SessionConfig::new("h".into())).await.unwrap();
    }
    for id in ["s", "t", "u"] {
        fixture.store.append(&id.into(), Arc::new(vec![(7, started(1))])).await.unwrap();
    }
    let ids = async |cwd: Option<&str>, before: Option<&str>| {
        let sessions =
            fixture.store.sessions(Shelf::Current, cwd.map(Into::into), before.map(Into::into), 2).await.unwrap();
        sessions.into_iter().map(|session| session.id.0).collect::<Vec<_>>()
    };
    assert_eq!(ids(None, None).await, ["u", "t"]);
    assert_eq!(ids(None, Some("t")).await, ["s"]);
    assert_eq!(ids(Some("/p"), None).await, ["s"]);
    assert_eq!(fixture.store.unsettled_sessions().await.unwrap().len(), 3);
}

#[tokio::test]
async fn projections_can_be_rebuilt() {
    let fixture = Fixture::new().await;
    fixture.append(a_turn()).await.unwrap();
    let before = fixture.store.page(&fixture.id, None, 10).await.unwrap();
    fixture.outsider().execute_batch("DELETE FROM items; DELETE FROM turns").unwrap();
    fixture.store.rebuild(&fixture.id).await.unwrap();
    assert_eq!(fixture.store.page(&fixture.id, None, 10).await.unwrap(), before);
}

#[tokio::test]
async fn an_unknown_kind_is_kept_and_passed_over() {
    let fixture = Fixture::new().await;
    let outsider = fixture.outsider();
    let sql = r#"INSERT INTO events VALUES (1, 2, 7, 1, NULL, '{"type":"hologram"}'); UPDATE sessions SET head = 2"#;
    outsider.execute_batch(sql).unwrap();
    fixture.append([started(1)]).await.unwrap();
    fixture.store.rebuild(&fixture.id).await.unwrap();

    let expected = vec![Update { seq: Some(3), at: 7, event: started(1) }];
    assert_eq!(fixture.store.events_after(&fixture.id, 1).await.unwrap(), (expected, 3));
    assert_eq!(outsider.query_row("SELECT count(*) FROM events", [], |row| row.get(0)), Ok(3));
}

#[tokio::test]
async fn a_full_disk_is_named_and_loses_nothing_saved() {
    let fixture = Fixture::new().await;
    fixture.append(a_turn()).await.unwrap();
    // SQLite reports this limit exactly as it does a full disk.
    lock(&fixture.store.0.attach().unwrap().writer).pragma_update(None, "max_page_count", 1).unwrap();
    let refused = fixture.append([text(2, 0, "lost"), text(2, 4, &"x".repeat(100_000))]).await;
    assert_eq!(refused.unwrap_err().code, ErrorCode::DiskFull);
    assert_eq!(fixture.texts(None, 10).await.0, ["question", "你好, world"]);
}

#[tokio::test]
async fn a_locked_database_is_named_and_can_still_be_read() {
    let fixture = Fixture::new().await;
    fixture.append(a_turn()).await.unwrap();
    lock(&fixture.store.0.attach().unwrap().writer).busy_timeout(std::time::Duration::ZERO).unwrap();
    let outsider = fixture.outsider();
    outsider.execute_batch("BEGIN EXCLUSIVE").unwrap();
    assert_eq!(fixture.append([started(2)]).await.unwrap_err().code, ErrorCode::DatabaseLocked);
    assert_eq!(fixture.texts(None, 10).await.0, ["question", "你好, world"]);
    outsider.execute_batch("ROLLBACK").unwrap();
    assert_eq!(fixture.append([started(2)]).await.unwrap().turns, 2);
}

const THREE_VERSIONS: &[M] =
    &[M::up("CREATE TABLE t (a); INSERT INTO t VALUES (1)"), M::up("UPDATE t SET a = 2"), M::up("UPDATE t SET a = 3")];

fn value_in(database: &std::path::Path) -> u32 {
    Connection::open(database).unwrap().query_row("SELECT a FROM t", [], |row| row.get(0)).unwrap()
}

#[test]
fn each_migration_is_preceded_by_a_backup() {
    let home = tempfile::tempdir().unwrap();
    drop(open::open(home.path(), &THREE_VERSIONS[..1]).unwrap());
    drop(open::open(home.path(), THREE_VERSIONS).unwrap());
    let mut backups: Vec<_> =
        home.path().join("backups").read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    backups.sort();
    assert_eq!(backups.iter().map(|backup| value_in(backup)).collect::<Vec<_>>(), [1, 2]);
    assert_eq!(value_in(&home.path().join("reins.db")), 3);
}

#[test]
fn migration_needs_the_home_alone() {
    let home = tempfile::tempdir().unwrap();
    let _older = open::open(home.path(), &THREE_VERSIONS[..1]).unwrap();
    assert_eq!(open::open(home.path(), THREE_VERSIONS).unwrap_err().0.code, ErrorCode::DatabaseLocked);
    assert_eq!(value_in(&home.path().join("reins.db")), 1);
}

#[test]
fn a_newer_database_is_refused_untouched() {
    let home = tempfile::tempdir().unwrap();
    drop(open::open(home.path(), THREE_VERSIONS).unwrap());
    let bytes = || std::fs::read(home.path().join("reins.db")).unwrap();
    let before = bytes();
    assert_eq!(open::open(home.path(), &THREE_VERSIONS[..2]).unwrap_err().0.code, ErrorCode::DatabaseTooNew);
    assert!(bytes() == before);
}

#[tokio::test]
async fn blobs_are_found_by_their_hash_alone() {
    let fixture = Fixture::new().await;
    let blob = fixture.store.put_blob("bytes").await.unwrap();
    assert_eq!(fixture.store.put_blob("bytes").await.unwrap(), blob);
    assert_eq!(fixture.store.blob(&blob.id).await.unwrap(), b"bytes");
    assert_eq!(fixture.store.blob(&"../reins.db".into()).await.unwrap_err().code, ErrorCode::NotFound);
}
