use serde_json::json;

use super::*;

/// The index keeps only what a token does not share with the one before it, so its start is not looked for.
const WORD: &str = "zq7xylophonic";
const TAIL: &[u8] = b"xylophonic";

impl Fixture {
    fn files_with_the_word(&self) -> Vec<String> {
        let holds = |path: &PathBuf| fs::read(path).unwrap().windows(TAIL.len()).any(|bytes| bytes == TAIL);
        let name = |path: PathBuf| path.file_name().unwrap().to_string_lossy().into_owned();
        files_in(self.home.path()).into_iter().filter(holds).map(name).collect()
    }
}

#[tokio::test]
async fn no_file_holds_a_word_of_an_erased_session() {
    let fixture = Fixture::new().await;
    let doomed = fixture.add_session("doomed", "/p").await;
    fixture.interleave([(&fixture.id, "kept"), (&doomed, WORD)], 300).await;
    let [own, shared, drafted] = [format!("own {WORD}"), "shared".into(), format!("drafted {WORD}")];
    let blobs = [fixture.old_blob(&own).await, fixture.old_blob(&shared).await, fixture.old_blob(&drafted).await];
    let call = ToolCall { name: WORD.into(), ..ToolCall::default() };
    let approval =
        RequestKind::Approval { call: call.clone(), reason: Some(WORD.into()), scope: None, rules: Vec::new() };
    let prompts = vec![QueuedPrompt { id: "q".into(), prompt: WORD.into(), editing: false }];
    let events = [
        Event::Titled { title: WORD.into() },
        Event::ThreadOpened { harness: "h".into(), account: None, thread: "thread".into() },
        tool(301, "ls", Some(&blobs[0])),
        tool(302, "ls", Some(&blobs[1])),
        item(303, ItemKind::Tool { call }),
        text(303, 0, &format!("{WORD} ").repeat(3000)),
        Event::RequestOpened {
            request: Box::new(Request { id: 1, item: None, subagent: None, origin: None, kind: approval }),
        },
        Event::Queue { queue: Queue { prompts, paused: Some(Pause::Stopped) } },
        Event::Used { turn: 1, model: Some(WORD.into()), usage: Usage::default() },
        Event::TurnEnded {
            turn: 1,
            status: TurnStatus::Failed,
            failure: Some(Failure::new(FailureClass::Unknown, WORD)),
        },
    ];
    fixture.append_to(&doomed, events).await;
    fixture.append_to(&fixture.id, [tool(301, "ls", Some(&blobs[1]))]).await;
    let state = json!({
        "drafts": { "doomed": { "text": WORD, "pastes": [blobs[2]] }, "s": { "text": "doomed" } },
        "tabs": [{ "owner": "doomed", "title": WORD }, { "owner": "s" }],
        "active": { "right:doomed": WORD },
        "pane": { "session": "doomed" },
    });
    fixture.store.set_note("view/all".into(), Some(state.to_string())).await.unwrap();
    let (events, page, _) = fixture.view(&fixture.id).await;
    assert!(fixture.files_with_the_word().contains(&"reins.db".to_owned()));

    assert_eq!(fixture.erase(&doomed).await, Erased { sessions: 1, still_in: Vec::new() });
    assert_eq!(fixture.files_with_the_word(), [""; 0]);
    assert_eq!(fixture.store.session(&doomed).await.unwrap_err().code, ErrorCode::NotFound);
    assert_eq!(blobs.each_ref().map(|blob| fixture.blob_path(blob).exists()), [false, true, false]);
    let state: String = fixture.store.note("view/all".into()).await.unwrap().unwrap();
    let left = json!({
        "drafts": { "s": { "text": "doomed" } }, "tabs": [{ "owner": "s" }], "active": {}, "pane": { "session": null },
    });
    assert_eq!(serde_json::from_str::<serde_json::Value>(&state).unwrap(), left);
    let after = fixture.view(&fixture.id).await;
    assert!(after.0 == events && after.1 == page && after.2.len() == 300);
    fixture.assert_sound().await;
}

#[tokio::test]
async fn only_what_is_in_the_bin_is_condemned_and_a_later_start_finishes_the_erasure() {
    let fixture = Fixture::new().await;
    fixture.append([started(1), item(1, ItemKind::Message), text(1, 0, WORD)]).await.unwrap();
    assert_eq!(fixture.store.condemn(vec![fixture.id.clone()]).await.unwrap(), []);
    fixture.append([Event::Marked { mark: Mark::Deleted, on: true }]).await.unwrap();
    assert_eq!(fixture.store.search(WORD.into(), 9).await.unwrap(), []);
    assert_eq!(fixture.store.deleted_before(7).await.unwrap(), []);
    fixture.store.condemn(fixture.store.deleted_before(8).await.unwrap()).await.unwrap();
    let undo = fixture.append([Event::Marked { mark: Mark::Deleted, on: false }]).await;
    assert_eq!(undo.unwrap_err().code, ErrorCode::NotFound);

    let later = Store::open(fixture.home.path()).await.unwrap();
    assert!(later.has_condemned().await.unwrap());
    later.erase(Vec::new()).await.unwrap();
    assert!(!later.has_condemned().await.unwrap());
    assert_eq!(fixture.files_with_the_word(), [""; 0]);
}

#[tokio::test]
async fn automatic_backups_are_replaced_and_the_others_that_hold_it_are_named() {
    let fixture = Fixture::new().await;
    let older = fixture.store.back_up(None).await.unwrap();
    let doomed = fixture.add_session("doomed", "/p").await;
    fs::rename(&older.path, fixture.path("aside")).unwrap();
    let automatic = fixture.store.back_up_if_due().await.unwrap().unwrap();
    fs::rename(fixture.path("aside"), &older.path).unwrap();
    let elsewhere = tempfile::tempdir().unwrap();
    let manual = fixture.store.back_up(Some(elsewhere.path().into())).await.unwrap();

    assert_eq!(fixture.erase(&doomed).await.still_in, [manual.path]);
    let backups = fixture.store.backups().await.unwrap().backups;
    let automatics: Vec<_> = backups.iter().filter(|backup| backup.reason == BackupReason::Automatic).collect();
    assert_eq!((automatic.sessions, automatics.len(), automatics[0].sessions), (2, 1, 1));
    assert_eq!(backups.len(), 3);
}

#[tokio::test]
async fn the_index_can_be_merged_more_often_than_it_has_levels() {
    let fixture = Fixture::new().await;
    for round in 1..=70 {
        fixture.append([item(round, ItemKind::Message), text(round, 0, "common")]).await.unwrap();
        let doomed = fixture.add_session(&format!("doomed{round}"), "/p").await;
        fixture.append_to(&doomed, [item(1, ItemKind::Message), text(1, 0, WORD)]).await;
        fixture.erase(&doomed).await;
    }
    assert_eq!(fixture.files_with_the_word(), [""; 0]);
    assert_eq!(fixture.view(&fixture.id).await.2.len(), 70);
    fixture.assert_sound().await;
}

#[tokio::test]
async fn old_bytes_in_the_unused_middle_of_a_page_are_cleared_however_sqlite_was_built() {
    for has_page_table in [true, false] {
        let fixture = Fixture::new().await;
        fixture.store.use_project("/kept".into()).await.unwrap();
        if !has_page_table {
            let hide = "PRAGMA writable_schema = ON; CREATE TABLE sqlite_dbpage (unusable)";
            fixture.outsider().execute_batch(hide).unwrap();
        }
        fixture.store.let_go().await;
        // SQLite leaves such bytes only now and then, as it moves rows, so these are put there.
        fixture.change_page(fixture.root_page("projects"), |page| {
            page[2000..][..WORD.len()].copy_from_slice(WORD.as_bytes());
        });

        fixture.erase(&fixture.id).await;
        assert_eq!(fixture.files_with_the_word(), [""; 0]);
        assert_eq!(fixture.store.projects().await.unwrap(), ["/kept"]);
    }
}

#[tokio::test]
async fn an_erasure_at_a_start_takes_no_backup_and_leaves_that_for_later() {
    let fixture = Fixture::new().await;
    let held = async || {
        let backups = fixture.store.backups().await.unwrap().backups;
        backups.iter().map(|backup| backup.sessions).collect::<Vec<_>>()
    };
    fixture.store.back_up_if_due().await.unwrap().unwrap();
    fixture.append([Event::Marked { mark: Mark::Deleted, on: true }]).await.unwrap();
    fixture.store.condemn(vec![fixture.id.clone()]).await.unwrap();

    fixture.store.erase_condemned().await.unwrap();
    assert_eq!(held().await, [1]);
    fixture.store.replace_stale_backups().await.unwrap();
    assert_eq!(held().await, [0]);
}

#[tokio::test]
async fn an_automatic_backup_stays_if_none_can_take_its_place_or_it_is_from_before_a_damage() {
    for is_too_big in [true, false] {
        let fixture = Fixture::new().await;
        let doomed = fixture.add_session("doomed", "/p").await;
        let backup = fixture.store.back_up_if_due().await.unwrap().unwrap();
        if is_too_big {
            let huge = Blob { bytes: AUTOMATIC_BACKUP_BYTES, ..crate::blob_of(b"huge") };
            fixture.append([tool(1, "ls", Some(&huge))]).await.unwrap();
        } else {
            fixture.write(&format!("damaged/{}/reins.db", backup.at + 1), "rubbish");
        }

        let still_in = fixture.erase(&doomed).await.still_in;
        let [kept] = &fixture.store.backups().await.unwrap().backups[..] else { panic!("one should be kept") };
        assert!(kept.at == backup.at && still_in.contains(&kept.path));
    }
}
