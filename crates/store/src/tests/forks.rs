use super::*;
use crate::{NewFork, ThreadName};

fn ended(turn: TurnNumber) -> Event {
    Event::TurnEnded { turn, status: TurnStatus::Completed, failure: None }
}

async fn fork(Fixture { store, .. }: &Fixture, of: &str, turn: TurnNumber, id: &str) -> Session {
    let cut = store.cut_after(&of.into(), turn).await.unwrap();
    let (origin, config) = (Origin { session: of.into(), turn, own_files: false }, cut.config.clone());
    let fork = NewFork { id: id.into(), origin, cut, cwd: "/p".into(), worktree: None, config, events: Vec::new() };
    store.fork(fork).await.unwrap()
}

#[tokio::test]
async fn a_fork_has_the_conversation_and_none_of_what_was_pending() {
    let fixture = Fixture::new().await;
    let store = &fixture.store;
    let mut first = a_turn();
    let end = first.pop().unwrap();
    let Event::Item { item: mut job } = item(4, ItemKind::Tool { call: ToolCall::default() }) else { panic!() };
    job.status = ItemStatus::Running;
    let kind = RequestKind::Questions { questions: Vec::new() };
    first.extend([
        Event::Item { item: job },
        Event::RequestOpened {
            request: Box::new(Request { id: 2, item: Some(4), subagent: None, origin: None, kind }),
        },
        Event::Marked { mark: Mark::Pinned, on: true },
        Event::ThreadOpened { harness: "h".into(), account: None, thread: "native".into() },
        end,
        started(2),
        text(4, 0, "later"),
    ]);
    fixture.append(first).await.unwrap();
    let before = store.events_after(&fixture.id, 0).await.unwrap();

    let made = fork(&fixture, "s", 1, "f").await;
    assert_eq!((made.turns, made.state, made.pinned, made.unread), (1, SessionState::Idle, false, false));
    assert_eq!((&made.parent, made.deleted_at), (&None, None));
    assert_eq!(store.events_after(&fixture.id, 0).await.unwrap(), before);
    for _ in 0..2 {
        let standing = store.standing(&made.id).await.unwrap();
        assert_eq!((standing.grants.len(), standing.open_items.len(), standing.open_requests.len()), (0, 0, 0));
        assert_eq!(standing.session, made);
        let page = store.page(&made.id, None, 10).await.unwrap();
        assert_eq!(
            page.items.iter().map(|view| view.text.as_str()).collect::<Vec<_>>(),
            ["question", "你好, world", ""]
        );
        let total = store.usage(vec![0, Timestamp::MAX], UsageBy::Harness).await.unwrap().total;
        assert_eq!((total.turns, total.cost_usd.value), (1, Some(0.5)));
        assert_eq!(store.relatives("s".into()).await.unwrap(), std::slice::from_ref(&made));
        store.rebuild(&made.id).await.unwrap();
    }
    assert!(
        store.activity(&fixture.id, 0, 10).await.unwrap().others.is_empty(),
        "the copy is no rival of its original"
    );
}

#[tokio::test]
async fn a_long_log_is_copied_under_the_same_numbers_and_can_be_forked_again() {
    let fixture = Fixture::new().await;
    let items = (1..=600).flat_map(|id| [item(id, ItemKind::Message), text(id, 0, &"x".repeat(2000))]);
    let titled = Event::Titled { title: "left out".into() };
    fixture.append([started(1), titled].into_iter().chain(items).chain([ended(1)])).await.unwrap();
    fork(&fixture, "s", 1, "f").await;
    let again = fork(&fixture, "f", 1, "g").await;
    assert_eq!(again.origin.unwrap().session.as_str(), "f");
    for after in [3, 1000] {
        let copied = fixture.store.events_after(&again.id, after).await.unwrap().0;
        assert_eq!(copied[..200], fixture.store.events_after(&fixture.id, after).await.unwrap().0[..200]);
    }
    assert_eq!(fixture.store.standing(&again.id).await.unwrap().last_item, 600);
}

#[tokio::test]
async fn a_fork_of_an_imported_session_has_its_live_branch_as_last_imported() {
    let fixture = Fixture::new().await;
    let reply = |turn, id, words| {
        let Event::Item { item: mut reply } = item(id, ItemKind::Message) else { panic!() };
        reply.turn = turn;
        let snapshots = TurnSnapshots { no_undo: Some(NoUndo::Imported), ..TurnSnapshots::default() };
        let point = Event::ThreadPoint { turn, thread: "t".into(), point: format!("after {id}") };
        [Event::Snapshots { turn, snapshots }, Event::Item { item: reply }, text(id, 0, words), point, ended(turn)]
    };
    let mut events = vec![started(1), Event::ThreadOpened { harness: "h".into(), account: None, thread: "t".into() }];
    events.extend(reply(1, 1, "half"));
    events.push(Event::Retracted { item: 1 });
    events.extend(reply(1, 2, "whole"));
    events.push(started(2));
    events.extend(reply(2, 3, "abandoned"));
    events.push(started(3));
    events.extend(reply(3, 4, "live"));
    events.push(Event::Retracted { item: 3 });
    fixture.append(events).await.unwrap();

    for (turn, id, texts, point) in [(1, "f", "whole", 1), (2, "g", "whole", 1), (3, "h", "whole live", 3)] {
        let made = fork(&fixture, "s", turn, id).await;
        let page = fixture.store.page(&made.id, None, 10).await.unwrap();
        assert_eq!(page.items.iter().map(|view| view.text.as_str()).collect::<Vec<_>>().join(" "), texts);
        let arrears = fixture.store.arrears(&made.id, ThreadName::of(&made.config, OWN_LANE)).await.unwrap();
        assert_eq!(arrears.point.unwrap().turn, point);
    }
}

#[tokio::test]
async fn a_check_leaves_an_unfinished_copy_alone() {
    let fixture = Fixture::new().await;
    fixture.append(a_turn()).await.unwrap();
    fixture.outsider().execute("UPDATE sessions SET deleted_at = ?", [crate::forks::LONG_AGO]).unwrap();
    assert!(fixture.store.check(true).await.unwrap().problems.is_empty());
}
