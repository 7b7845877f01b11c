//! The format, and what a change leaves of a hand edit.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::super::file::TextFile;
use super::super::marks::Marks;
use super::super::{markdown, text};
use super::*;

const BY_HAND: &str = "---\ntags:\n- not an entry\n---\n# Mine\n\n> A remark\n\n* Use SQLite\n  for the log\n  - Why： one file\n\n\
                       ```\n- nor this\n```\n<!--\n- nor this\n-->\n- - -\n1. 数据库用 WAL <!-- state=Blocked owner=me -->";

#[test]
fn a_new_file_reads_well() {
    let rig = Rig::new();
    let content = MemoryDraft {
        why: Some("it explains\nlocking".into()),
        when: Some("before changing the store".into()),
        ..MemoryDraft::new(MemoryKind::Link, " https://sqlite.org/wal.html ")
    };
    let id = rig.change(MemoryChange::Add { content }).unwrap().id.unwrap();
    let date = rig.view().entries[0].date.clone().unwrap();
    let expected = format!(
        "# Links\n\n<!-- Each bullet is an entry. Add, change or delete any. -->\n\n- https://sqlite.org/wal.html\n  \
         - why: it explains locking\n  - when: before changing the store\n  <!-- id={id} state=active date={date} source=user -->\n"
    );
    assert_eq!(rig.read("links.md"), expected);
    assert!(rig.read("index.md").ends_with(&format!("-->\n\n- link: [https://sqlite.org/wal.html](links.md#{id})\n")));
    assert_eq!(rig.findings(), []);
}

#[test]
fn a_file_as_people_save_it_gives_the_same_entries_and_keeps_its_bytes() {
    let whole = format!("{BY_HAND}\n");
    let crlf = whole.replace('\n', "\r\n");
    let utf16 = format!("\u{FEFF}{crlf}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms: [Vec<u8>; 5] =
        [whole.clone().into(), format!("\u{FEFF}{whole}").into(), crlf.into(), whole.replace('\n', "\r").into(), utf16];
    for bytes in forms {
        let rig = Rig::new();
        rig.write("decisions.md", &bytes);
        let entries = rig.view().entries;
        assert_eq!(rig.texts(), ["Use SQLite\nfor the log", "数据库用 WAL"]);
        assert_eq!((entries[0].content.why.as_deref(), entries[1].state), (Some("one file"), MemoryState::Blocked));

        let id = rig.add(MemoryKind::Decision, "One more");
        assert!(fs::read(rig.path("decisions.md")).unwrap().starts_with(&bytes));
        assert_eq!(rig.texts().len(), 3);
        rig.change(MemoryChange::Forget { id }).unwrap();
        assert_eq!(fs::read(rig.path("decisions.md")).unwrap(), bytes);
    }
}

#[test]
fn a_change_of_state_leaves_the_words_and_unknown_marks() {
    let rig = Rig::new();
    rig.write("decisions.md", BY_HAND);
    for entry in rig.view().entries {
        rig.change(MemoryChange::SetState { id: entry.id, state: MemoryState::Complete }).unwrap();
    }
    let marks = |at: usize| {
        let MemoryEntry { id, date, .. } = rig.view().entries.remove(at);
        format!("<!-- id={id} state=complete date={} source=user", date.unwrap())
    };
    let expected = BY_HAND.replace("one file\n", &format!("one file\n  {} -->\n", marks(0)));
    assert_eq!(rig.read("decisions.md"), expected.replace("<!-- state=Blocked", &marks(1)));
    assert_eq!(rig.given(), "");
}

#[test]
fn a_copied_entry_gets_an_id_of_its_own() {
    let rig = Rig::new();
    rig.write("pitfalls.md", "- One <!-- id=same -->\n- Two <!-- id=same -->\nA paragraph\n");
    let ids: Vec<_> = rig.view().entries.into_iter().map(|entry| entry.id).collect();
    assert!(ids[0] == "same" && ids[1] != "same");
    rig.change(MemoryChange::Forget { id: ids[1].clone() }).unwrap();
    assert_eq!(rig.read("pitfalls.md"), "- One <!-- id=same -->\n\nA paragraph\n");
    assert_eq!(rig.findings(), [(MemoryFindingKind::Unindexed, false)]);
}

#[test]
fn a_file_that_does_not_parse_is_backed_up_and_never_written() {
    let broken: [(&[u8], &str); 5] = [
        (b"- quince \xC4\xE3\xBA\n", "not UTF-8"),
        (b"- quince\n<<<<<<< HEAD\n", "line 2 has a merge conflict"),
        (b"- quince\n  <!-- id=a state=activ -->\n", "line 2 has a state other than"),
        (b"- quince\n  <!-- id=a\n", "not closed"),
        (b"- quince\n\n```\n", "line 3 is never closed"),
    ];
    for (bytes, why) in broken {
        let rig = Rig::new();
        rig.write("decisions.md", bytes);
        let error = rig.try_add(MemoryKind::Decision, "More").unwrap_err();
        assert!(error.message.contains(why), "{error}");
        assert_eq!(rig.propose(decision("More"), false, AUTO).unwrap().status, MemoryStatus::Proposed);
        rig.add(MemoryKind::Pitfall, "The others still work");
        rig.change(MemoryChange::Maintain).unwrap();

        assert_eq!(rig.findings(), [(MemoryFindingKind::Broken, false)]);
        assert!(rig.given().contains("still work") && !rig.given().contains("quince"));
        let copies: Vec<_> = rig.files_holding("quince").iter().map(|path| fs::read(path).unwrap()).collect();
        assert_eq!(copies, [bytes, bytes]);
    }
}

#[test]
fn a_save_by_an_editor_is_not_overwritten() {
    let rig = Rig::new();
    rig.write("notes.md", "- Old\n");
    let file = TextFile::read(&rig.path("notes.md")).unwrap();
    rig.write("notes.md", "- Typed meanwhile\n");
    assert_eq!(file.write("- Ours\n").unwrap_err().code, ErrorCode::StorageBusy);
    assert_eq!(rig.read("notes.md"), "- Typed meanwhile\n");
}

#[cfg(unix)]
#[test]
fn a_linked_file_stays_a_link() {
    let rig = Rig::new();
    let real = rig.scratch.path().join("dotfiles/me.md");
    write(&real, "- Likes tea\n");
    fs::create_dir_all(&rig.memory.folder).unwrap();
    std::os::unix::fs::symlink(&real, rig.path("profile.md")).unwrap();
    rig.add(MemoryKind::Profile, "Writes Rust");
    assert!(rig.path("profile.md").is_symlink() && fs::read_to_string(real).unwrap().contains("tea\n- Writes Rust"));
}

#[test]
fn writers_at_once_lose_nothing() {
    let rig = &Rig::new();
    std::thread::scope(|scope| {
        for writer in 0..4 {
            scope.spawn(move || (0..3).for_each(|n| drop(rig.add(MemoryKind::Command, &format!("make {writer}{n}")))));
        }
    });
    assert_eq!((rig.texts().len(), rig.findings()), (12, vec![]));
}

fn awkward_text() -> impl Strategy<Value = String> {
    let pieces = vec![
        "word",
        "中文",
        "\n",
        "\n",
        "\r\n",
        " ",
        "\t",
        "\u{3000}",
        "- ",
        "1. ",
        "- why: ",
        "\\",
        "<!--",
        "-->",
        "<!-- id=x state=archived -->",
        "```",
        "# ",
        "---",
        "<<<<<<< ",
    ];
    prop::collection::vec(prop::sample::select(pieces), 1..14).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(10), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_stays_one_entry_with_its_own_marks(words in awkward_text(), why in awkward_text()) {
        let _ = markdown::parse(&words, MemoryKind::Decision);
        if let Ok(content) = text::checked(MemoryDraft { why: Some(why), ..decision(&words) }) {
            let marks = Marks { id: Some("own".into()), ..Marks::default() };
            let file = markdown::render("- ", &content, Some(&marks)).repeat(2);
            let bullets = markdown::parse(&file, MemoryKind::Decision).unwrap().bullets;
            let read: Vec<_> = bullets.into_iter().map(|bullet| (bullet.content, bullet.marks)).collect();
            prop_assert_eq!(read, vec![(content, marks); 2]);
        }
    }
}
