use reins_protocol::{LossKind, WorktreeSettings, WorktreeState};

use super::*;
use crate::git::testing::TestRepo;
use crate::project_file::PATH;

fn all(repo: &TestRepo) -> Worktrees {
    Worktrees::of(&repo.outside.join("reins 数据"))
}

fn make_for(repo: &TestRepo, project: &Path, copy: &[&str]) -> (Worktree, TestRepo) {
    let worktree = all(repo).plan(&repo.git.at(project)).unwrap();
    all(repo).record(&worktree).unwrap();
    check_out(&repo.git, &worktree).unwrap();
    copy_files(project, &cwd_in(&worktree), &copy.iter().map(|path| (*path).to_owned()).collect::<Vec<_>>()).unwrap();
    assert_eq!(state(&repo.git, &worktree).unwrap(), WorktreeState::Unfinished);
    finish_set_up(&repo.git, &worktree, true).unwrap();
    let inside = repo.at(Path::new(&worktree.path));
    (worktree, inside)
}

fn make(repo: &TestRepo) -> (Worktree, TestRepo) {
    make_for(repo, &repo.root, &[])
}

/// A commit is known by its subject's last word.
fn listed(repo: &TestRepo, worktree: &Worktree, keep_branch: bool) -> Vec<String> {
    let name = |loss: reins_protocol::Loss| match loss.kind {
        LossKind::Unmerged => format!("Unmerged {}", loss.name.rsplit(' ').next().unwrap()),
        kind => format!("{kind:?} {}", loss.name),
    };
    losses(&repo.git, worktree, keep_branch).unwrap().losses.into_iter().map(name).collect()
}

fn remove_confirmed(repo: &TestRepo, worktree: &Worktree, keep_branch: bool) {
    let seen = losses(&repo.git, worktree, keep_branch).unwrap();
    remove(&repo.git, worktree, &seen.fingerprint, keep_branch).unwrap();
    assert!(!holder(worktree).exists());
}

#[test]
fn a_subfolder_on_a_detached_head_gets_its_counterpart() {
    let repo = TestRepo::new();
    let commit = repo.write("apps/网 站/a.txt", "a").commit("Add");
    repo.run(&["checkout", "-q", "--detach"]);
    let (worktree, _) = make_for(&repo, &repo.root.join("apps/网 站"), &[]);
    assert_eq!((&worktree.base, &worktree.base_commit), (&None, &commit));
    assert!(cwd_in(&worktree).ends_with("my 项目/apps/网 站") && cwd_in(&worktree).join("a.txt").is_file());
    assert_eq!(state(&repo.git, &worktree).unwrap(), WorktreeState::Ready);
    assert_eq!(all(&repo).around(&cwd_in(&worktree)).unwrap().worktree, worktree);
    assert!(all(&repo).around(&repo.root).is_none());
}

#[test]
fn what_cannot_be_isolated_says_why() {
    let repo = TestRepo::new();
    let why = |folder: &Path| {
        fs::create_dir_all(folder).unwrap();
        all(&repo).plan(&repo.git.at(folder)).unwrap_err().message
    };
    assert!(why(&repo.root.join("new")).contains("is committed"));
    let plain = repo.outside.join("plain");
    assert!(why(&plain).contains("not in a git repository"));
    repo.at(&plain).run(&["init", "-q"]);
    assert!(why(&plain).contains("no commit"));
    assert!(all(&repo).list().is_empty());
}

#[test]
fn every_kind_of_work_is_listed_and_only_that_list_confirms() {
    let repo = TestRepo::new();
    repo.write(".gitignore", ".env*\nbuild/\n").write("hidden.txt", "1").commit("Ignore");
    repo.write(".env", "A=1").write(".env.same", "B=1");
    let (worktree, inside) = make_for(&repo, &repo.root, &[".env*"]);
    assert_eq!(listed(&repo, &worktree, false), [""; 0]);

    inside.write("done.txt", "x").commit("Work");
    inside.run(&["update-index", "--assume-unchanged", "hidden.txt"]);
    inside.write("README.md", "changed").write("新 文件", "n").write(".env", "A=22").write("build/out", "o");
    inside.write("hidden.txt", "2");
    let work = ["Unmerged Work", "Uncommitted README.md", "Uncommitted hidden.txt", "Untracked 新 文件"];
    assert_eq!(listed(&repo, &worktree, false), [&work[..], &["Ignored .env", "Ignored build/"]].concat());
    assert_eq!(listed(&repo, &worktree, true)[0], work[1]);

    let seen = losses(&repo.git, &worktree, false).unwrap();
    inside.write("build/more", "o");
    assert_eq!(remove(&repo.git, &worktree, &seen.fingerprint, false).unwrap_err().code, ErrorCode::TooLate);
    assert_eq!(inside.read("新 文件"), "n");

    remove_confirmed(&repo, &worktree, false);
    assert_eq!((repo.git.tip(&worktree.branch).unwrap(), repo.git.checkouts().unwrap().len()), (None, 1));
}

#[test]
fn merged_commits_are_no_loss_and_detached_ones_are() {
    let repo = TestRepo::new();
    let (worktree, inside) = make(&repo);
    inside.commit("Merged");
    repo.run(&["merge", "-q", &worktree.branch]);
    inside.run(&["checkout", "-q", "--detach"]);
    inside.commit("Adrift");
    assert_eq!(listed(&repo, &worktree, true), ["Unmerged Adrift"]);
    assert_eq!(state(&repo.git, &worktree).unwrap(), WorktreeState::Switched { to: None });
    assert!(switch_back(&repo.git, &worktree).unwrap_err().message.contains("on no branch"));
}

#[test]
fn a_switch_a_removal_and_a_lost_link_are_noticed() {
    let repo = TestRepo::new();
    let (worktree, inside) = make(&repo);
    let now = || state(&repo.git, &worktree).unwrap();
    inside.write("kept.txt", "k").commit("Keep");
    assert!(!inside.git.write(["rebase", "--exec", "false", "HEAD~"]).succeeds().unwrap());
    assert_eq!(now(), WorktreeState::Ready);
    inside.run(&["rebase", "--abort"]);

    inside.run(&["switch", "-q", "-c", "other"]);
    assert_eq!(now(), WorktreeState::Switched { to: Some("other".into()) });
    switch_back(&repo.git, &worktree).unwrap();
    assert_eq!(now(), WorktreeState::Ready);

    fs::remove_dir_all(&worktree.path).unwrap();
    assert_eq!(now(), WorktreeState::Missing);
    check_out(&repo.git, &worktree).unwrap();
    assert_eq!((now(), inside.read("kept.txt")), (WorktreeState::Unfinished, "k".into()));

    fs::remove_file(inside.root.join(".git")).unwrap();
    assert!(matches!(now(), WorktreeState::Broken { .. }));
    assert_eq!(listed(&repo, &worktree, false), ["Unknown ./"]);
    remove_confirmed(&repo, &worktree, true);
    assert!(repo.git.tip(&worktree.branch).unwrap().is_some());
}

#[test]
fn a_locked_worktree_stays() {
    let repo = TestRepo::new();
    let (worktree, inside) = make(&repo);
    inside.run(&["worktree", "lock", "."]);
    let seen = losses(&repo.git, &worktree, false).unwrap();
    assert!(remove(&repo.git, &worktree, &seen.fingerprint, false).unwrap_err().message.contains("locked"));
    assert_eq!(inside.read("README.md"), "hello\n");
}

#[test]
fn submodules_are_cloned_and_their_work_is_listed() {
    let repo = TestRepo::new();
    let library = TestRepo::new();
    repo.run(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root.to_str().unwrap(), "库 lib"]);
    repo.commit("Add a submodule");
    let (worktree, inside) = make(&repo);
    let module = inside.at(&inside.root.join("库 lib"));
    assert_eq!(module.read("README.md"), "hello\n");
    assert_eq!(module.run(&["remote", "get-url", "origin"]), library.root.to_str().unwrap());
    assert_eq!(listed(&repo, &worktree, false), [""; 0]);

    repo.at(&repo.root.join("库 lib")).write("theirs", "t").commit("Theirs");
    let before = inside.run(&["rev-parse", "HEAD"]);
    inside.run(&["merge", "-q", &repo.commit("Bump")]);
    inside.git.catch_up_submodules(&before).unwrap();
    assert_eq!((module.read("theirs"), listed(&repo, &worktree, false)), ("t".into(), vec![]));

    module.commit("Inner");
    module.write("note", "n");
    assert_eq!(listed(&repo, &worktree, true), ["Unmerged Inner", "Uncommitted 库 lib", "Untracked 库 lib/note"]);
    remove_confirmed(&repo, &worktree, false);
    assert_eq!((repo.run(&["status", "--short"]), repo.read("库 lib/README.md")), (String::new(), "hello\n".into()));
}

#[test]
fn a_half_made_worktree_is_taken_from_a_git_that_has_had_its_time() {
    let repo = TestRepo::new();
    let (worktree, inside) = make(&repo);
    let _ = fs::remove_file(holder(&worktree).join(SET_UP));
    let lock = inside.git.git_dir().unwrap().join("locked");
    let began = std::time::SystemTime::now() - std::time::Duration::from_secs(31);
    fs::File::create(&lock).unwrap().set_modified(began).unwrap();
    assert!(!reclaim(&repo.git, &worktree).unwrap());
    assert!(!lock.exists());
}

#[cfg(unix)]
#[test]
fn no_link_is_followed() {
    use std::os::unix::fs::symlink;
    let repo = TestRepo::new();
    let elsewhere = repo.at(&repo.outside.join("elsewhere"));
    elsewhere.write("precious", "p");
    symlink(&elsewhere.root, repo.root.join("tracked")).unwrap();
    repo.commit("Link");
    symlink(&elsewhere.root, repo.root.join("loose")).unwrap();
    let (worktree, inside) = make_for(&repo, &repo.root, &["loose", "loose/precious", "**/precious"]);
    assert!(inside.root.join("loose").symlink_metadata().is_err());
    remove_confirmed(&repo, &worktree, false);

    let (worktree, _) = make(&repo);
    fs::remove_dir_all(&worktree.path).unwrap();
    symlink(&repo.root, &worktree.path).unwrap();
    assert!(matches!(state(&repo.git, &worktree).unwrap(), WorktreeState::Broken { .. }));
    remove_confirmed(&repo, &worktree, false);
    assert_eq!((elsewhere.read("precious"), repo.read("README.md")), ("p".into(), "hello\n".into()));
}

#[test]
fn files_folders_and_globs_are_copied_and_replace_nothing() {
    let repo = TestRepo::new();
    let (worktree, inside) = make(&repo);
    for path in ["README.md", "certs/a/key", "x/y/.local", "config/a.local.json", "config/b.json", "[id].txt"] {
        repo.write(path, "mine");
    }
    let patterns =
        ["README.md", "./certs/", "**/.local", "config\\*.local.json", "[id].txt", "absent"].map(String::from);
    assert_eq!(copy_files(&repo.root, &inside.root, &patterns).unwrap(), ["absent"]);
    let copied = ["[id].txt", "certs/a/key", "config/a.local.json", "x/y/.local"];
    assert_eq!(listed(&repo, &worktree, false), copied.map(|path| format!("Untracked {path}")));
}

#[test]
fn a_private_file_is_not_copied_to_where_a_commit_would_take_it() {
    let repo = TestRepo::new();
    let (_, inside) = make(&repo);
    repo.write(".gitignore", "keys/").write("keys/a", "mine").write(".env", "mine");
    for path in ["keys/a", ".env"] {
        let error = copy_files(&repo.root, &inside.root, &[path.into()]).unwrap_err();
        assert!(error.message.contains("a commit would hold it") && !inside.root.join(path).exists(), "{error}");
    }
    repo.write(".git/info/exclude", "keys/\n.env");
    copy_files(&repo.root, &inside.root, &["keys".into(), ".env".into()]).unwrap();
    assert_eq!(inside.git.count_changes().unwrap(), 0);
}

#[test]
fn the_file_reads_the_same_however_it_was_saved() {
    let repo = TestRepo::new();
    let text = "# 设置\n[gate]\nmode = 'off'\n\n[worktree]\nsetup = '''\necho 一\necho B\n'''\ncopy = ['.env']\n";
    let utf16: Vec<_> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(settings(&repo.write(PATH, utf16).root).unwrap_err().message.contains("not UTF-8"));
    let shouted = text.replace("worktree", "Worktree").replace("setup", "SETUP").replace("['.env']", "'.env'");
    let wanted = WorktreeSettings { setup: "echo 一\necho B".into(), copy: vec![".env".into()], timeout: 600 };
    for bytes in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n")), shouted] {
        assert_eq!(settings(&repo.write(PATH, bytes).root).unwrap(), wanted);
    }
}

#[test]
fn a_mistake_in_the_file_is_named_and_left_alone() {
    let repo = TestRepo::new();
    for (body, words) in [
        ("setpu = 'x'", "line 2: in [worktree], unknown field `setpu`"),
        ("setup = “x”", "retype"),
        ("setup = 'a'\nSetup = 'b'", "twice"),
        ("copy = 3", "list of paths"),
        ("copy = ['../secret']", "inside the project"),
        ("copy = ['/etc/hosts']", "inside the project"),
        ("timeout = 0", "from 1 to"),
    ] {
        let text = format!("[worktree]\n{body}\n");
        let message = settings(&repo.write(PATH, &text).root).unwrap_err().message;
        assert!(message.contains(words), "{message}");
        assert!(save_settings(&repo.root, WorktreeSettings { timeout: 5, ..Default::default() }).is_err());
        assert_eq!(repo.read(PATH), text);
    }
}

#[test]
fn saving_keeps_the_rest_of_the_file() {
    let repo = TestRepo::new();
    repo.write(PATH, "# Ours\r\n[Worktree]\r\nSetup = 'old' # why\r\n\r\n[gate]\r\nmode = 'off'\r\n");
    let new = WorktreeSettings { setup: "npm ci".into(), copy: vec![".env".into(), " ".into()], timeout: 600 };
    save_settings(&repo.root, new).unwrap();
    let wanted = "# Ours\n[Worktree]\nSetup = \"npm ci\" # why\ncopy = [\".env\"]\n\n[gate]\nmode = 'off'\n";
    assert_eq!(repo.read(PATH), wanted.replace('\n', "\r\n"));
}
