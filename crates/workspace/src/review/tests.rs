use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};
use reins_protocol::*;

use super::*;
use crate::git::testing::TestRepo;
use crate::snapshots::Snapshots;
use crate::undo::Body;

const GIF: &[u8] = b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";

struct Desk {
    repo: TestRepo,
    contents: Contents,
}

impl Desk {
    fn new() -> Self {
        let repo = TestRepo::new();
        let home = repo.outside.join("home");
        fs::create_dir(&home).unwrap();
        let contents =
            Contents { root: repo.root.clone(), snapshots: Snapshots::new(&home), git: Some(repo.git.clone()) };
        Self { repo, contents }
    }

    fn snapshot(&self) -> SnapshotId {
        self.contents.snapshots.take(&self.repo.root, None).unwrap()
    }

    fn turn(&self, work: impl FnOnce(&TestRepo)) -> (SnapshotId, SnapshotId) {
        let before = self.snapshot();
        work(&self.repo);
        (before, self.snapshot())
    }

    fn compared(&self, files: Result<Vec<ReviewFile>>) -> Vec<ReviewFile> {
        let mut all = Vec::new();
        let take = |files| {
            all.extend(files);
            true
        };
        self.contents.compare(files.unwrap(), take).unwrap();
        all
    }

    fn of(&self, turns: &[(SnapshotId, SnapshotId)]) -> Vec<ReviewFile> {
        self.compared(between(&self.contents.snapshots, turns))
    }

    fn uncommitted(&self) -> Vec<ReviewFile> {
        self.compared(against(&self.repo.git, None))
    }

    /// Writes plain files only. The real writer is used in the tests of the kernel.
    fn revert(&self, file: &ReviewFile, hunk: Option<u32>) -> Result<ReviewFile> {
        let Revert { edits, change } = self.contents.revert(file, hunk)?;
        self.snapshot();
        for edit in edits {
            let path = self.repo.root.join(edit.path);
            match edit.write {
                Body::File { bytes, .. } => fs::write(path, bytes).unwrap(),
                _ => fs::remove_file(path).unwrap(),
            }
        }
        Ok(change)
    }

    fn remove(&self, path: &str) {
        fs::remove_file(self.repo.root.join(path)).unwrap();
    }
}

fn summary(files: &[ReviewFile]) -> Vec<String> {
    let line = |file: &ReviewFile| {
        let from = file.renamed_from.as_ref().map(|from| format!("{from} > ")).unwrap_or_default();
        format!("{from}{} {:?} +{} -{}", file.path, file.form, file.added, file.removed)
    };
    files.iter().map(line).collect()
}

fn numbered(word: &str, count: usize) -> String {
    (1..=count).map(|number| format!("{word} {number}.\n")).collect()
}

#[test]
fn any_edits_lead_from_one_text_to_the_other() {
    let line = prop::sample::select(vec!["a\n", "b\n", "c\n", "\n", "a\r\n", "}\n", "a"]);
    let text = || prop::collection::vec(line.clone(), 0..30).prop_map(|lines| lines.concat().into_bytes());
    let config = ProptestConfig { cases: 2000, failure_persistence: None, ..ProptestConfig::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let holds = |(old, new): (Vec<u8>, Vec<u8>)| {
        let (from, to) = (lines::split(&old), lines::split(&new));
        let edits = lines::edits(&from, &to);
        prop_assert!(edits.windows(2).all(|pair| pair[0].old + pair[0].removed < pair[1].old));
        prop_assert_eq!(lines::without(&edits, &from, &to), Some(old.clone()));
        let flip =
            |edit: &LineEdit| LineEdit { old: edit.new, removed: edit.added, new: edit.old, added: edit.removed };
        prop_assert_eq!(lines::without(&edits.iter().map(flip).collect::<Vec<_>>(), &to, &from), Some(new.clone()));
        Ok(())
    };
    runner.run(&(text(), text()), holds).unwrap();
}

#[test]
fn an_added_function_is_shown_whole() {
    let old = lines::split(
        b"#[test]
fn a() {}

",
    );
    let new = lines::split(
        b"#[test]
fn b() {}

#[test]
fn a() {}

",
    );
    assert_eq!(lines::edits(&old, &new).iter().flat_map(lines::new_range).collect::<Vec<_>>(), [0, 1, 2]);
}

#[test]
fn a_long_file_with_every_other_line_changed_is_compared_exactly_and_a_shuffled_one_truly() {
    let old = numbered("line", 50_000);
    let from = lines::split(old.as_bytes());
    let halved: Vec<&[u8]> = from.chunks(2).flat_map(|pair| [pair[0], b"other\n"]).collect();
    assert_eq!(lines::edits(&from, &halved).len(), 25_000);
    let shuffled: Vec<_> = (0..from.len()).map(|index| from[index * 7919 % from.len()]).collect();
    assert!(lines::without(&lines::edits(&from, &shuffled), &from, &shuffled).unwrap() == old.as_bytes());
}

#[test]
fn git_and_snapshots_tell_the_same_story() {
    let desk = Desk::new();
    desk.repo.write("old name.txt", numbered("moved", 20)).write("gone", "bye\n").write("same.bin", b"\0same");
    desk.repo.write("ends.txt", "a\nb\n").write("-touched", "as it was\n").commit("More");
    let turn = desk.turn(|repo| {
        ["old name.txt", "gone", "same.bin"].into_iter().for_each(|path| desk.remove(path));
        repo.write("目录/新.txt", numbered("moved", 21)).write("moved.bin", b"\0same").write("dot.gif", GIF);
        repo.write("ends.txt", "a\r\nb").write("-touched", "as it was\n").write("empty", "");
    });
    let expected = [
        "dot.gif Image +0 -0",
        "empty Text +0 -0",
        "ends.txt Text +2 -2",
        "gone Text +0 -1",
        "same.bin > moved.bin Binary +0 -0",
        "old name.txt > 目录/新.txt Text +1 -0",
    ];
    let index = fs::read(desk.repo.root.join(".git/index")).unwrap();
    for files in [desk.of(&[turn]), desk.uncommitted()] {
        assert_eq!(summary(&files), expected);
        let page = |side: &Option<ReviewSide>, page| ReviewPageRef { content: side.clone().unwrap().content, page };
        let wanted = [page(&files[2].old, Some(0)), page(&files[2].new, Some(0)), page(&files[0].new, None)];
        let pages = desk.contents.pages(&wanted).unwrap();
        let lines = |lines: [&str; 2]| ReviewPage::Lines { lines: lines.map(String::from).into() };
        assert_eq!(pages[..2], [lines(["a\n", "b\n"]), lines(["a\r\n", "b"])]);
        assert!(matches!(&pages[2], ReviewPage::Image { url } if url.starts_with("data:image/gif;base64,")));
    }
    assert_eq!(fs::read(desk.repo.root.join(".git/index")).unwrap(), index);
}

#[cfg(unix)]
#[test]
fn modes_and_links_are_changes_and_no_link_is_followed() {
    let desk = Desk::new();
    desk.repo.write("run", "#!/bin/sh\ntrue\n").write("folder/secret", "ours\n").commit("More");
    fs::write(desk.repo.outside.join("secret"), "theirs\n").unwrap();
    let turn = desk.turn(|repo| {
        repo.script("run", "true");
        fs::remove_dir_all(repo.root.join("folder")).unwrap();
        std::os::unix::fs::symlink("..", repo.root.join("folder")).unwrap();
    });
    for files in [desk.of(&[turn]), desk.uncommitted()] {
        assert_eq!(summary(&files), ["folder Text +1 -0", "folder/secret Text +0 -1", "run Text +0 -0"]);
        let modes: Vec<_> = files.iter().map(|file| file.new.as_ref().map(|side| side.mode)).collect();
        assert_eq!(modes, [Some(ReviewMode::Link), None, Some(ReviewMode::Executable)]);
        let edits = desk.contents.revert(&files[2], None).unwrap().edits;
        assert!(matches!(edits[0].write, Body::File { executable: Some(false), .. }));
    }
}

#[cfg(unix)]
#[test]
fn a_private_file_is_private_again_after_a_revert() {
    use std::os::unix::fs::PermissionsExt;

    let desk = Desk::new();
    let root = fs::canonicalize(&desk.repo.root).unwrap();
    let chmod = |path, mode| fs::set_permissions(root.join(path), fs::Permissions::from_mode(mode)).unwrap();
    let revert = |file: &ReviewFile| {
        let Revert { edits, change } = desk.contents.revert(file, None).unwrap();
        let restorer = crate::undo::Restorer::open(&desk.contents.snapshots, &root, None, &|_, _| Ok(false));
        restorer.unwrap().edit(edits).unwrap();
        change
    };
    let modes = |paths: [&str; 4]| paths.map(|path| folder::permissions_of(&root.join(path)));
    let paths = [".env", "moved", "opened", "run"];
    for path in paths {
        desk.repo.write(path, numbered(path, 9));
        chmod(path, 0o600);
    }
    let turn = desk.turn(|repo| {
        desk.remove(".env");
        fs::rename(root.join("moved"), root.join("to")).unwrap();
        repo.write("opened", "other\n");
        chmod("opened", 0o644);
        chmod("run", 0o755);
    });
    let changes: Vec<_> = desk.of(&[turn]).iter().map(revert).collect();
    assert_eq!(modes(paths), [Some(0o600); 4]);
    changes.iter().for_each(|change| _ = revert(change));
    assert_eq!(modes([".env", "to", "opened", "run"]), [None, Some(0o600), Some(0o644), Some(0o755)]);
}

#[test]
fn a_session_leaves_out_what_changed_between_its_turns_and_marks_what_is_ignored() {
    let desk = Desk::new();
    desk.repo.write(".gitignore", "local.json\n");
    let first = desk.turn(|repo| _ = repo.write("a", "1\n").write("brief", "x\n").write("local.json", "{}\n"));
    desk.repo.write("mine", "the user's\n");
    let second = desk.turn(|repo| {
        repo.write("a", "1\n2\n").write(".env", "KEY=1\n").write(".env.example", "KEY=\n");
        desk.remove("brief");
    });
    let files = desk.of(&[first, second]);
    let seen: Vec<_> = files.iter().map(|file| (file.path.as_str(), file.added, file.private)).collect();
    assert_eq!(seen, [(".env", 1, true), (".env.example", 1, false), ("a", 2, false), ("local.json", 1, true)]);
}

#[test]
fn a_branch_is_compared_with_where_it_left_its_base() {
    let desk = Desk::new();
    let repo = &desk.repo;
    repo.run(&["branch", "work"]);
    repo.write("later on main", "x\n").commit("Main moves on");
    repo.run(&["switch", "-q", "work"]);
    repo.write("sub/committed", "1\n").commit("Work");
    repo.write("untracked", "2\n");
    let fork = fork_point(&repo.git, "main").ok();
    assert_eq!(
        summary(&desk.compared(against(&repo.git, fork.clone()))),
        ["sub/committed Text +1 -0", "untracked Text +1 -0"]
    );
    assert_eq!(against(&repo.git.at(repo.root.join("sub")), fork).unwrap()[0].path, "committed");
    assert_eq!(fork_point(&repo.git, "--all").unwrap_err().code, ErrorCode::NotFound);

    repo.run(&["switch", "-q", "--orphan", "unborn"]);
    assert_eq!(summary(&desk.uncommitted()), ["untracked Text +1 -0"]);
}

#[test]
fn what_git_converts_is_not_mistaken_for_a_change() {
    let desk = Desk::new();
    desk.repo.write(".gitattributes", "*.txt text eol=crlf\n*.psd filter=big\n").write("a.txt", "1\r\n2\r\n");
    desk.repo.write("same.psd", "one").write("other.psd", "two").commit("More");
    desk.repo.write("a.txt", "1\r\ntwo\r\n").write("same.psd", "one").write("other.psd", "three");
    let files = desk.uncommitted();
    assert_eq!(summary(&files), ["a.txt Text +1 -1", "other.psd Filtered +0 -0"]);
    desk.revert(&files[0], Some(0)).unwrap();
    assert_eq!(desk.repo.read("a.txt"), "1\r\n2\r\n");
    assert_eq!(desk.revert(&files[1], None).unwrap_err().code, ErrorCode::Unsupported);
}

#[test]
fn a_hunk_is_reverted_past_later_edits_elsewhere_and_refused_over_them() {
    let desk = Desk::new();
    let original = numbered("line", 40) + "no end";
    desk.repo.write("a", &original).commit("More");
    let edited = original.replace("line 5.", "five\r").replace("line 20.\n", "").replace("no end", "an end\n");
    let turn = [desk.turn(|repo| _ = repo.write("a", &edited))];
    for file in [desk.of(&turn).remove(0), desk.uncommitted().remove(0)] {
        let later = format!("mine\n{}", edited.replace("five", "my five"));
        desk.repo.write("a", &later);
        assert_eq!(desk.revert(&file, Some(0)).unwrap_err().code, ErrorCode::TooLate);
        assert_eq!(desk.revert(&file, None).unwrap_err().code, ErrorCode::TooLate);

        let change = desk.revert(&file, Some(2)).unwrap();
        assert_eq!(desk.repo.read("a"), later.replace("an end\n", "no end"));
        assert_eq!(desk.of(&turn)[0].hunks.iter().map(|hunk| hunk.reverted).collect::<Vec<_>>(), [false, false, true]);
        assert_eq!(desk.revert(&file, Some(2)).unwrap_err().code, ErrorCode::TooLate);

        desk.revert(&file, Some(1)).unwrap();
        desk.revert(&change, None).unwrap();
        assert_eq!(desk.repo.read("a"), later.replace("line 21.", "line 20.\nline 21."));
    }
}

#[test]
fn a_hunk_keeps_its_name_when_another_is_reverted() {
    let desk = Desk::new();
    desk.repo.write("a", numbered("line", 30)).commit("More");
    desk.repo.write("a", numbered("line", 30).replace("line 2.\n", "").replace("line 25.", "changed"));
    let before = desk.uncommitted().remove(0);
    desk.revert(&before, Some(0)).unwrap();
    assert_eq!(desk.uncommitted()[0].hunks[0].id, before.hunks[1].id);
    let stale = ReviewPageRef { content: before.new.unwrap().content, page: Some(0) };
    assert_eq!(desk.contents.pages(&[stale]).unwrap(), [ReviewPage::Gone]);
}

#[test]
fn whole_files_go_back_and_come_again() {
    let desk = Desk::new();
    desk.repo.write("from", numbered("moved", 9)).write("deleted", "bye\n").commit("More");
    let turn = [desk.turn(|repo| {
        ["from", "deleted"].into_iter().for_each(|path| desk.remove(path));
        repo.write("to", numbered("moved", 10)).write("added", b"\0new");
    })];
    let before = desk.uncommitted();
    let changes: Vec<_> = desk.of(&turn).iter().map(|file| desk.revert(file, None).unwrap()).collect();
    assert_eq!(desk.uncommitted(), []);
    assert!(desk.of(&turn).iter().all(|file| file.reverted));
    changes.iter().for_each(|change| _ = desk.revert(change, None).unwrap());
    assert_eq!(desk.uncommitted(), before);
}

#[test]
fn a_file_that_left_git_and_is_now_ignored_counts_as_deleted() {
    let desk = Desk::new();
    desk.repo.write("config", "mine\n").write("readded", "old\n").commit("Files");
    desk.repo.run(&["rm", "-q", "--cached", "config", "readded"]);
    desk.repo.write(".git/info/exclude", "config").write("readded", "new\n");
    let files = desk.compared(against(&desk.repo.git, None));
    let listed: Vec<_> = files.iter().map(|file| (file.path.as_str(), file.new.is_some())).collect();
    assert_eq!(listed, [("config", false), ("readded", true)]);
}
