//! Forgetting, checking and promoting.

use reins_protocol::MemoryFindingKind::{Circular, Duplicated, Stale, Unindexed};

use super::*;

#[test]
fn forgetting_reaches_the_index_the_inbox_and_backups() {
    let rig = Rig::new();
    let id = rig.add(MemoryKind::Decision, "Use quince\nin every pie");
    rig.add(MemoryKind::Decision, "Keep marmalade");
    rig.change(MemoryChange::Promote { id: id.clone(), to: None }).unwrap();
    for name in ["decisions.md", "index.md"] {
        let sound = rig.read(name);
        rig.write(name, format!("{sound}```\n"));
        rig.view();
        rig.write(name, sound);
    }
    assert_eq!(rig.files_holding("quince").len(), 5);
    rig.change(MemoryChange::Forget { id }).unwrap();
    assert!(rig.files_holding("quince").is_empty() && rig.files_holding("every pie").is_empty());
    assert_eq!(rig.files_holding("marmalade").len(), 4);
}

#[test]
fn an_edit_keeps_the_id_and_renews_the_index() {
    let rig = Rig::new();
    let id = rig.add(MemoryKind::Decision, "Use quince");
    rig.change(MemoryChange::Edit { id: id.clone(), content: decision("Use [jam]") }).unwrap();
    assert!(rig.read("index.md").ends_with(&format!("- decision: [Use \\[jam\\]](decisions.md#{id})\n")));
    assert!(rig.files_holding("quince").is_empty() && rig.findings().is_empty());
}

#[test]
fn check_reports_each_kind_and_maintain_leaves_what_needs_judgement() {
    let rig = Rig::new();
    rig.write(
        "decisions.md",
        "- Use pnpm\n- use pnpm.\n- Old way <!-- id=old -->\n- New way\n  - replaces: old\n\
         - Hen <!-- id=hen -->\n  - replaces: egg\n- Egg <!-- id=egg -->\n  - replaces: hen\n\
         - Always run the whole suite first\n- Always run the whole suite first please\n",
    );
    rig.write("working.md", "- Mine <!-- id=a date=2020-01-01 -->\n- Learned <!-- id=b date=2020-01-01 auto -->\n");
    rig.write("links.md", "- docs/gone.md\n- example.org/page\n");
    rig.write("index.md", "- decision: [Gone](decisions.md#gone)\n- My note on [this](decisions.md#storage)\n");
    let found = rig.findings();
    for expected in [(Unindexed, true), (Stale, true), (Stale, false), (Duplicated, true), (Circular, false)] {
        assert!(found.contains(&expected), "{expected:?}: {found:?}");
    }

    rig.change(MemoryChange::Maintain).unwrap();
    assert_eq!(rig.findings(), [(Duplicated, false), (Circular, false), (Stale, false), (Stale, false)]);
    let (given, index) = (rig.given(), rig.read("index.md"));
    assert!(given.matches("pnpm").count() == 1 && !given.contains("Old way") && !given.contains("Learned"));
    assert!(given.contains("Hen") && given.contains("Egg") && rig.texts().len() == 12);
    assert!(index.starts_with("- My note on") && index.contains("[New way]") && !index.contains("Gone"));
}

#[test]
fn a_promotion_is_written_only_when_it_is_accepted() {
    let rig = Rig::new();
    let (id, doc) = (rig.add(MemoryKind::Decision, "Use SQLite"), rig.project.root().join("docs/decisions.md"));
    let promote = |to: Option<&str>| rig.change(MemoryChange::Promote { id: id.clone(), to: to.map(Into::into) });
    let accept =
        |proposed: Result<MemoryOutcome>| rig.change(MemoryChange::Accept { id: proposed?.id.unwrap(), content: None });
    let proposed = promote(None);
    assert!(!doc.parent().unwrap().exists());
    accept(proposed).unwrap();
    assert_eq!(fs::read_to_string(&doc).unwrap(), "# Decisions\n\n- Use SQLite\n");
    assert_eq!(accept(promote(None)).unwrap().status, MemoryStatus::Merged);

    let readme = rig.project.root().join("README.md");
    write(&readme, "\u{FEFF}# Mine\r\n\r\nText");
    accept(promote(Some("README.md"))).unwrap();
    assert_eq!(fs::read_to_string(&readme).unwrap(), "\u{FEFF}# Mine\r\n\r\nText\r\n\r\n- Use SQLite\r\n");

    let outside = rig.scratch.path().join("outside.md");
    for refused in ["../outside.md", outside.to_str().unwrap(), ".git/notes.md", "build.rs"] {
        assert_eq!(promote(Some(refused)).unwrap_err().code, ErrorCode::Invalid, "{refused}");
    }
    #[cfg(unix)]
    {
        let proposed = promote(Some("later/outside.md"));
        std::os::unix::fs::symlink(rig.scratch.path(), rig.project.root().join("later")).unwrap();
        assert!(accept(proposed).is_err() && !outside.exists());
    }
}
