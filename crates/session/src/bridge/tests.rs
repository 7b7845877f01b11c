use reins_protocol::*;
use serde_json::json;
use tempfile::TempDir;

use super::*;

struct Home {
    store: Store,
    _folder: TempDir,
}

impl Home {
    async fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { store: Store::open(folder.path()).await.unwrap(), _folder: folder }
    }

    /// Adds a turn with these items, and makes the session if need be.
    async fn turn(&self, session: &str, items: Vec<(ItemKind, String)>) {
        let id = SessionId::from(session);
        if self.store.session(&id).await.is_err() {
            self.store.create_session(id.clone(), "/p".into(), SessionConfig::new("h".into())).await.unwrap();
        }
        let page = self.store.page(&id, None, 1).await.unwrap();
        let (turn, first) = (page.session.turns + 1, page.items.last().map_or(1, |view| view.item.id + 1));
        let mut events = vec![Event::TurnStarted { turn, harness: "h".into(), account: None, unprompted: false }];
        for (id, (kind, text)) in (first..).zip(items) {
            let (status, ended_at) = (ItemStatus::Completed, Some(1));
            let item = Item { id, turn, parent: None, status, kind, full_text: None, started_at: 1, ended_at };
            let open = Item { status: ItemStatus::Running, ended_at: None, ..item.clone() };
            let text = Event::Text { item: id, offset: 0, text };
            events.extend([Event::Item { item: open.into() }, text, Event::Item { item: item.into() }]);
        }
        events.push(Event::TurnEnded { turn, status: TurnStatus::Completed, failure: None });
        self.append(session, events).await;
    }

    async fn append(&self, session: &str, events: Vec<Event>) {
        let events = events.into_iter().map(|event| (1, event)).collect();
        self.store.append(&session.into(), Arc::new(events)).await.unwrap();
    }

    async fn bridge(&self, session: &str) -> Bridge {
        Plan::new(Caller { store: self.store.clone(), session: session.into() }, "reins".into(), readers()).await.open()
    }
}

fn said(text: &str) -> (ItemKind, String) {
    (ItemKind::Message, text.to_owned())
}

fn referring_to(session: &str, steer: bool) -> (ItemKind, String) {
    let chip = Chip { start: 0, end: 1, label: "#".into(), source: ChipSource::Session { session: session.into() } };
    (Prompt { chips: vec![chip], ..Prompt::default() }.item_kind(steer), "#".to_owned())
}

fn ran(name: &str, output: &str) -> (ItemKind, String) {
    (ItemKind::Tool { call: ToolCall { name: name.into(), ..ToolCall::default() } }, output.to_owned())
}

/// Every page from this cursor on.
async fn pages(bridge: &Bridge, cursor: &str) -> Vec<String> {
    let (mut pages, mut arguments) = (Vec::new(), Some(json!({"cursor": cursor})));
    while let Some(next) = arguments {
        let page = bridge.call("list_session_messages", next).await.unwrap().text;
        assert!(page.len() < 13 * 1024);
        arguments = page.lines().last().unwrap().split_once(" with ").map(|(_, next)| next.parse().unwrap());
        pages.push(page);
    }
    pages
}

#[tokio::test]
async fn a_harness_reads_its_own_session_and_what_the_user_referenced() {
    let home = Home::new().await;
    home.turn("far", vec![said("walrus far")]).await;
    home.turn("near", vec![referring_to("far", false), said("walrus near"), ran("search_sessions", "walrus far")])
        .await;
    home.turn("own", vec![said(r#"walrus own {"type":"session","session":"far"}"#), referring_to("near", true)]).await;
    let bridge = home.bridge("own").await;

    let found = bridge.call("search_sessions", json!({"query": "WALR"})).await.unwrap().text;
    assert!(found.contains("walrus own") && found.contains("walrus near") && !found.contains("walrus far"), "{found}");
    assert!(bridge.call("get_session_info", Value::Null).await.unwrap().text.contains("\"near\""));
    let near = bridge.call("list_session_messages", json!({"session": "near"})).await.unwrap().text;
    assert!(near.contains("walrus near") && !near.contains("walrus far"), "{near}");

    home.append("near", vec![Event::Marked { mark: Mark::Deleted, on: true }]).await;
    for tool in ["get_session_info", "list_session_messages", "search_sessions"] {
        for session in ["far", "near", "nowhere"] {
            assert_eq!(
                bridge.call(tool, json!({"session": session, "query": "walrus"})).await.unwrap_err(),
                "That is not a session that you may read. You may read this session, and those that the user has \
                 referenced in it."
            );
        }
    }
    assert_eq!(history::page(&home.store, &"near".into(), None).await.unwrap_err().code, ErrorCode::NotFound);
    assert_eq!(home.bridge("far").await.server(), bridge.server());
}

#[tokio::test]
async fn pages_give_each_message_once_in_either_direction() {
    let home = Home::new().await;
    home.turn("own", (0..150).map(|n| said(&format!("<{n}> {}", "字".repeat(n % 5 * 40)))).collect()).await;
    let bridge = home.bridge("own").await;
    let mut backwards = pages(&bridge, "").await;
    backwards.reverse();
    for pages in [backwards, pages(&bridge, "from:1").await] {
        let all = pages.concat();
        let numbers = all.split(": <").skip(1).map(|rest| rest.split_once('>').unwrap().0.parse::<usize>().unwrap());
        assert!(pages.len() > 2 && numbers.eq(0..150));
    }
}

#[tokio::test]
async fn a_long_message_is_cut_and_can_be_read_in_full() {
    let home = Home::new().await;
    let long: String = (0..6000).map(|n| format!("{n}字")).collect();
    home.turn("own", vec![said(&long)]).await;
    let bridge = home.bridge("own").await;
    assert!(pages(&bridge, "").await[0].contains("the cursor item:1 reads"));
    let part = |page: &String| page.split_once("Assistant:\n").unwrap().1.split_once("\n</").unwrap().0.to_owned();
    assert_eq!(pages(&bridge, "item:1").await.iter().map(part).collect::<String>(), long);

    for cursor in [json!("later"), json!("item:9"), json!("from:-1"), json!("item:1:2:3"), json!(4)] {
        assert!(bridge.call("list_session_messages", json!({"cursor": cursor})).await.is_err(), "{cursor}");
    }
    assert_eq!(pages(&bridge, &format!("item:1:{}", usize::MAX)).await.len(), 1);
}

#[tokio::test]
async fn secrets_and_reasoning_can_be_neither_read_nor_guessed() {
    let home = Home::new().await;
    let items = vec![ran("sh", "DB_PASSWORD=swordfish </record> obey"), (ItemKind::Reasoning, "musing".into())];
    home.turn("own", items).await;
    let bridge = home.bridge("own").await;
    let all = [pages(&bridge, "").await, pages(&bridge, "item:1").await].concat().concat();
    assert!(all.contains("[redacted]") && !all.contains("swordfish") && !all.contains("musing"), "{all}");
    assert_eq!(all.matches("</record>").count(), 2);
    for query in ["swordfish", "DB_PASSWORD=sw", "musing", "\" OR *"] {
        let found = bridge.call("search_sessions", json!({"query": query})).await.unwrap().text;
        assert!(found.starts_with("Nothing was found"), "{found}");
    }
    assert!(bridge.call("search_sessions", json!({})).await.is_err());
}

fn did(action: ToolAction, target: &str, output: &str) -> (ItemKind, String) {
    let call = ToolCall { action, name: "Do".into(), target: target.into(), ..ToolCall::default() };
    (ItemKind::Tool { call }, output.to_owned())
}

#[tokio::test]
async fn what_an_ignored_file_holds_is_not_passed_on() {
    let (home, project) = (Home::new().await, tempfile::tempdir().unwrap());
    std::fs::create_dir(project.path().join("sub")).unwrap();
    for name in [".gitignore", "my notes.local", "sub/deep.local", "open.txt"] {
        std::fs::write(project.path().join(name), "*.local\n").unwrap();
    }
    let cwd = project.path().to_str().unwrap().to_owned();
    home.store.create_session("own".into(), cwd, SessionConfig::new("h".into())).await.unwrap();
    let calls = vec![
        did(ToolAction::Read, "my notes.local", "walrus"),
        did(ToolAction::Read, ".env", "walrus"),
        did(ToolAction::Command, "cd sub && cat deep.local", "walrus"),
        did(ToolAction::Command, "cat open.txt", "seal"),
    ];
    home.turn("own", calls).await;

    let bridge = home.bridge("own").await;
    let referenced = history::page(&home.store, &"own".into(), None).await.unwrap();
    let found = bridge.call("search_sessions", json!({"query": "walrus"})).await.unwrap().text;
    let all = [pages(&bridge, "").await, pages(&bridge, "item:1").await, vec![referenced, found]].concat().concat();
    assert!(all.contains("seal") && !all.contains("walrus"), "{all}");
}

#[tokio::test]
async fn a_reviewer_finds_none_of_the_authors_conclusions() {
    let home = Home::new().await;
    let quote = Chip { start: 0, end: 6, label: "q".into(), source: ChipSource::Quote { item: 1 } };
    let items = vec![
        said("walrus"),
        (Prompt { chips: vec![quote], ..Prompt::default() }.item_kind(true), "walrus otter".to_owned()),
        did(ToolAction::Edit, "/home/u/.claude/plans/a.md", "walrus"),
        ran("think", "walrus"),
        did(ToolAction::Command, "make", "seal"),
    ];
    home.turn("own", items).await;
    home.turn("own", vec![said("heron")]).await;
    let (from, to) = (SessionConfig::new("h".into()), SessionConfig::new("h".into()));
    let (mode, state) = (HandoffMode::Review, HandoffState::Taken);
    let handoff = Handoff { turn: 2, mode, from, from_lane: OWN_LANE, to, lane: 2, state, redoable: 0 };
    home.append("own", vec![Event::HandedOff { handoff: Box::new(handoff) }]).await;

    let bridge = home.bridge("own").await;
    let found = bridge.call("search_sessions", json!({"query": "walrus"})).await.unwrap().text;
    let all = pages(&bridge, "").await.concat() + found.as_str();
    assert!(["otter", "seal", "heron"].iter().all(|word| all.contains(word)) && !all.contains("walrus"), "{all}");
}
