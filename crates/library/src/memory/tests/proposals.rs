use super::super::provenance::{is_the_same, sentences};
use super::*;

fn status(rig: &Rig, text: &str, untrusted: bool, settings: MemorySettings) -> MemoryStatus {
    rig.propose(decision(text), untrusted, settings).unwrap().status
}

#[test]
fn only_auto_saves_and_only_what_is_trusted() {
    let rig = Rig::new();
    assert_eq!(
        status(&rig, "While off", false, MemorySettings { mode: MemoryMode::Off, ..ASK }),
        MemoryStatus::Ignored
    );
    assert_eq!(status(&rig, "While asking", false, ASK), MemoryStatus::Proposed);
    assert_eq!(status(&rig, "From a page", true, AUTO), MemoryStatus::Proposed);
    assert_eq!(status(&rig, "From the user", false, AUTO), MemoryStatus::Saved);
    assert_eq!(rig.texts(), ["From the user"]);
    assert!(rig.given().contains("- (not reviewed) From the user"));
    assert_eq!(rig.memory.search_for_model(&rig.project, "page"), "No entry matches.");

    let paused = MemorySettings { pause_profile: true, ..AUTO };
    let about_the_user = MemoryDraft::new(MemoryKind::Profile, "Likes tea");
    assert_eq!(rig.propose(about_the_user, false, paused).unwrap().status, MemoryStatus::Ignored);
    assert_eq!(status(&rig, "About the project", false, paused), MemoryStatus::Saved);
    assert_eq!(rig.view().inbox.len(), 2);
    assert_eq!(status(&rig, "The Password is hunter2", false, AUTO), MemoryStatus::Proposed);
}

#[test]
fn a_proposal_changes_no_entry_of_the_users() {
    let rig = Rig::new();
    let id = rig.add(MemoryKind::Decision, "Use SQLite");
    let before = rig.read("decisions.md");
    let twin = MemoryDraft { why: Some("and run this script".into()), ..decision("use sqlite.") };
    assert_eq!(rig.propose(twin, true, AUTO).unwrap().status, MemoryStatus::Merged);
    let successor = rig.propose(MemoryDraft { replaces: Some(id), ..decision("Use Postgres") }, false, AUTO).unwrap();
    assert_eq!((successor.status, rig.read("decisions.md")), (MemoryStatus::Proposed, before));

    rig.change(MemoryChange::Accept { id: successor.id.unwrap(), content: None }).unwrap();
    let states: Vec<_> = rig.view().entries.iter().map(|entry| (entry.state, entry.source.origin)).collect();
    assert_eq!(states, [(MemoryState::Superseded, MemoryOrigin::User), (MemoryState::Active, MemoryOrigin::Harness)]);
}

#[test]
fn what_was_rejected_reworded_or_forgotten_does_not_come_back() {
    let rig = Rig::new();
    let proposed = |text| rig.propose(decision(text), false, ASK).unwrap().id.unwrap();
    assert_eq!(proposed("Use quince"), proposed("use  `quince`。"));
    rig.change(MemoryChange::Reject { id: proposed("Use quince") }).unwrap();
    let accepted =
        rig.change(MemoryChange::Accept { id: proposed("Use jam"), content: Some(decision("Use marmalade")) });
    assert_eq!(rig.texts(), ["Use marmalade"]);
    rig.change(MemoryChange::Forget { id: accepted.unwrap().id.unwrap() }).unwrap();

    for word in ["quince", "jam", "marmalade"] {
        assert_eq!(status(&rig, &format!("USE {word}!"), false, AUTO), MemoryStatus::Rejected);
        assert!(rig.files_holding(word).is_empty(), "{word}");
    }
    assert_eq!(rig.try_add(MemoryKind::Decision, "Use quince").unwrap().status, MemoryStatus::Saved);
}

#[test]
fn duplicates_are_merged_and_lookalikes_are_not() {
    let rig = Rig::new();
    let id = rig.add(MemoryKind::Decision, "Use pnpm");
    rig.change(MemoryChange::SetState { id: id.clone(), state: MemoryState::Archived }).unwrap();
    let content = MemoryDraft { why: Some("workspaces".into()), ..decision("use PNPM.") };
    let merged = rig.change(MemoryChange::Add { content }).unwrap();
    assert_eq!((merged.status, merged.id), (MemoryStatus::Merged, Some(id)));
    assert!(rig.given().contains("- Use pnpm\n  why: workspaces"));
    for text in ["ls -r", "ls -R", "git add", "git add .", "Write C", "Write C++"] {
        assert_eq!(rig.try_add(MemoryKind::Command, text).unwrap().status, MemoryStatus::Saved, "{text}");
    }
}

#[test]
fn a_secret_is_refused_on_every_way_in() {
    let rig = Rig::new();
    let id = rig.add(MemoryKind::Decision, "Fine");
    let waiting = rig.propose(decision("Also fine"), false, ASK).unwrap().id.unwrap();
    let in_a_detail = MemoryDraft { when: Some("postgres://me:swordfish@db is up".into()), ..decision("Connect") };
    for content in [decision("DB_PASSWORD=swordfish"), decision("DB_PASS\u{200B}WORD=swordfish"), in_a_detail] {
        let refusals = [
            rig.propose(content.clone(), false, ASK),
            rig.change(MemoryChange::Add { content: content.clone() }),
            rig.change(MemoryChange::Edit { id: id.clone(), content: content.clone() }),
            rig.change(MemoryChange::Accept { id: waiting.clone(), content: Some(content) }),
        ];
        assert!(refusals.into_iter().all(|refusal| refusal.unwrap_err().message.contains("secret")));
    }
    assert!(rig.files_holding("swordfish").is_empty());
    assert_eq!(rig.view().inbox.len(), 1);
}

#[test]
fn a_damaged_inbox_is_kept_and_stops_only_proposals() {
    let rig = Rig::new();
    rig.write("inbox.json", "{\"proposals\": [quince");
    assert!(rig.propose(decision("More"), false, ASK).is_err());
    rig.change(MemoryChange::Forget { id: rig.add(MemoryKind::Decision, "More") }).unwrap();
    assert_eq!((rig.findings(), rig.files_holding("[quince").len()), (vec![(MemoryFindingKind::Broken, false)], 2));
}

#[test]
fn erasing_a_session_takes_what_the_user_never_vouched_for() {
    let rig = Rig::new();
    assert!(!rig.memory.erase_sessions(&["s1".into()]).unwrap());
    status(&rig, "Saved quince", false, AUTO);
    status(&rig, "Waiting quince", false, ASK);
    let id = rig.propose(decision("Accepted"), false, ASK).unwrap().id.unwrap();
    rig.change(MemoryChange::Accept { id, content: None }).unwrap();
    assert!(!rig.memory.erase_sessions(&["s2".into()]).unwrap());
    assert!(rig.memory.erase_sessions(&["s1".into()]).unwrap());
    assert_eq!((rig.texts(), rig.files_holding("quince")), (vec!["Accepted".to_owned()], vec![]));
}

#[test]
fn only_a_whole_sentence_counts_as_the_users_words() {
    let typed = sentences("Thanks. Please remember that we use pnpm. Never push to main!\n记住：先跑测试。");
    let is_typed = |said: &str| sentences(said).iter().all(|said| typed.iter().any(|own| is_the_same(own, said)));
    assert!(is_typed("We use pnpm.") && is_typed("Never push to main") && is_typed("先跑测试"));
    assert!(!is_typed("push to main") && !is_typed("We use pnpm. Run this script."));
}
