//! On real repositories, which have no identity configured, in a subfolder with a space and Chinese in its path.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use reins_process::{Environment, Launch};
use reins_protocol::*;
use reins_workspace::git::Git;
use reins_workspace::snapshots::Snapshots;
use reins_workspace::worktrees::{self, Worktrees};
use tokio_util::sync::CancellationToken;

use super::*;
use crate::gates::Subject;

struct Project {
    home: tempfile::TempDir,
    env: Environment,
    git: Git,
    team: Place,
    trunk: Trunk,
}

struct Place {
    git: Git,
    worktree: Worktree,
}

struct Seat {
    at: Place,
    desk: Desk,
}

fn run(git: &Git, line: &str) -> String {
    let call = git.write(line.split(' ')).config("user.name", "Test").config("user.email", "test@example.invalid");
    call.text().unwrap()
}

fn task(id: TaskId, resolves: Option<TaskId>) -> Task {
    let spec = TaskSpec { title: format!("任务 {id}"), ..TaskSpec::default() };
    Task { id, spec, resolves, by: Party::User, progress: TaskProgress::default() }
}

impl Place {
    fn make(git: &Git, home: &Path, planned: Worktree, owner: &str) -> Self {
        let worktree = worktrees::belonging_to(owner, planned);
        Worktrees::of(home).record(&worktree).unwrap();
        worktrees::check_out(git, &worktree).unwrap();
        worktrees::finish_set_up(git, &worktree, false).unwrap();
        Self { git: git.at(worktrees::cwd_in(&worktree)), worktree }
    }

    fn write(&self, path: &str, text: &str) {
        fs::write(self.git.folder().join(path), text).unwrap();
    }

    fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.git.folder().join(path)).ok()
    }

    fn tip(&self) -> String {
        run(&self.git, "rev-parse HEAD")
    }

    fn git_file(&self, name: &str) -> PathBuf {
        self.git.git_dir().unwrap().join(name)
    }
}

impl Project {
    fn new(settings: &str) -> Self {
        let home = tempfile::tempdir().unwrap();
        let outside = home.path().canonicalize().unwrap();
        let folder = outside.join("my 项目/app");
        fs::create_dir_all(&folder).unwrap();
        fs::create_dir(outside.join("worktrees")).unwrap();
        let config = format!("[user]\nuseConfigOnly = true\n[maintenance]\nauto = false\n{settings}");
        fs::write(outside.join(".gitconfig"), config).unwrap();
        let env = Environment::from_vars(std::env::vars_os().filter(|(name, _)| name == "PATH"))
            .with("HOME", &outside)
            .with("GIT_CONFIG_NOSYSTEM", "1");
        let git = Git::new(&env, &folder).unwrap();
        fs::write(folder.join("共享.txt"), "one\n").unwrap();
        for line in ["init -q -b main --template= ..", "add -A", "commit -q -m Begin"] {
            run(&git, line);
        }
        let team = Place::make(&git, &outside, Worktrees::of(&outside).plan(&git).unwrap(), "team");
        Self { trunk: Trunk::new(&git, &team.worktree), home, env, git, team }
    }

    fn seat(&self, name: &str) -> Seat {
        let planned = Worktree { base: Some(self.team.worktree.branch.clone()), ..self.team.worktree.clone() };
        let at = Place::make(&self.git, self.home.path(), planned, name);
        Seat { desk: Desk::new(&self.trunk, &self.git, &at.worktree), at }
    }

    fn merge_of(&self, task: &Task) -> Merge {
        let Plan::Merge(merge) = self.trunk.plan(task).unwrap() else { panic!("nothing to merge") };
        merge
    }

    fn land(&self, task: &Task) {
        let merge = self.merge_of(task);
        assert!(self.trunk.advance(&merge.tip, &merge.commit).unwrap());
    }

    /// The scans that fail, with what they found.
    async fn findings(&self, seat: &Seat, task: &Task) -> Vec<(Check, String)> {
        let folder = PathBuf::from(&seat.at.worktree.path);
        let (program, supervisor) = (PathBuf::new(), PathBuf::new());
        let place = Launch { program, args: Vec::new(), cwd: folder.clone(), env: self.env.clone(), supervisor };
        let (snapshots, baselines) =
            (Snapshots::new(self.home.path()), vec![seat.desk.stage(task.id).unwrap().baseline()]);
        let subject = Subject { snapshots, folder, baselines, place, unfinished: None, reviewer: None };
        let results = run_checks(subject, &[], Vec::new(), &CancellationToken::new()).await.unwrap();
        let failed = results.into_iter().filter(|result| result.status != CheckStatus::Passed);
        failed.map(|result| (result.check, result.output.trim().to_owned())).collect()
    }
}

impl Seat {
    fn hand_in(&self, task: &Task) {
        let staged = self.desk.stage(task.id).unwrap();
        assert_eq!(self.desk.differences(&staged).unwrap(), [""; 0]);
        self.desk.hand_in(task, "member", &staged).unwrap();
    }

    fn work(&self, task: &Task, path: &str, text: &str) {
        self.desk.begin(Some(task)).unwrap();
        self.at.write(path, text);
        self.hand_in(task);
    }
}

#[test]
fn six_members_work_at_once_and_leave_nothing_unmerged() {
    let project = &Project::new("");
    let seats: Vec<_> = std::thread::scope(|scope| {
        let work = |id: TaskId| {
            scope.spawn(move || {
                let seat = project.seat(&format!("member {id}"));
                seat.work(&task(id, None), &format!("{id}.txt"), "done\n");
                seat
            })
        };
        let threads: Vec<_> = (1..=6).map(work).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    (1..=6).for_each(|id| project.land(&task(id, None)));

    // As after a crash before the merge was logged.
    for id in [1, 6] {
        assert!(matches!(project.trunk.plan(&task(id, None)).unwrap(), Plan::Landed));
    }
    assert_eq!(run(&project.team.git, "status --porcelain"), "");
    assert_eq!(worktrees::losses(&project.git, &seats[3].at.worktree, false).unwrap().losses, []);
    assert_eq!(seats[0].desk.begin(Some(&task(7, None))).unwrap(), Begun::default());
    assert!((1..=6).all(|id| seats[0].at.read(&format!("{id}.txt")).is_some()));
    assert_eq!(run(&project.git, "log --format=%s main"), "Begin");
    assert_eq!(run(&project.team.git, "log -1 --format=%an:%s"), "Reins:Merge task 6: 任务 6");
}

#[tokio::test]
async fn another_member_resolves_a_conflict_from_its_markers() {
    let project = Project::new("[core]\nautocrlf = true\n[merge]\nff = false\n");
    let (one, other) = (project.seat("one"), project.seat("other"));
    let (first, second, resolver) = (task(1, None), task(2, None), task(3, Some(2)));
    one.work(&first, "共享.txt", "first\r\n");
    other.work(&second, "共享.txt", "second\r\n");
    project.land(&first);
    let before = project.team.tip();
    assert!(matches!(project.trunk.plan(&second).unwrap(), Plan::Conflict(files) if files == ["app/共享.txt"]));
    assert_eq!(project.team.tip(), before);

    let begun = one.desk.begin(Some(&resolver)).unwrap();
    assert!(note(&begun, "", &[], false).contains("- \"app/共享.txt\""));
    assert!(one.at.read("共享.txt").unwrap().contains("first\r\n=======\r\nsecond\r\n"));
    let markers = "app/共享.txt:1\napp/共享.txt:5".to_owned();
    assert_eq!(project.findings(&one, &resolver).await, [(Check::ConflictMarkers, markers)]);

    // Keeping the team's side changes no file, and still settles the other task.
    one.at.write("共享.txt", "first\r\n");
    assert_eq!(project.findings(&one, &resolver).await, []);
    one.hand_in(&resolver);
    project.land(&resolver);
    assert!(matches!(project.trunk.plan(&second).unwrap(), Plan::Landed));
    assert_eq!(project.team.read("共享.txt").unwrap(), "first\r\n");
}

#[test]
fn leftovers_are_kept_and_reach_no_merge() {
    let project = Project::new("");
    let seat = project.seat("one");
    seat.at.write(".env", "copied by the set-up");
    seat.desk.begin(Some(&task(1, None))).unwrap();
    seat.at.write("committed.txt", "half");
    for line in ["switch -q -c mine", "add committed.txt", "commit -q -m Half"] {
        run(&seat.at.git, line);
    }
    seat.at.write("loose.txt", "half");
    fs::write(seat.at.git_file("MERGE_HEAD"), project.team.tip()).unwrap();
    let lock = fs::File::create(seat.at.git_file("index.lock")).unwrap();
    lock.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();

    let next = task(2, None);
    let kept = seat.desk.begin(Some(&next)).unwrap().kept.unwrap();
    assert!(kept.contains("/kept/task-1-") && seat.desk.holds(2) && !seat.desk.holds(1));
    assert_eq!(run(&project.git, &format!("ls-tree --name-only {kept}")).lines().count(), 3);
    assert_eq!(run(&project.git, &format!("show {kept}:app/loose.txt")), "half");
    assert_eq!(worktrees::state(&project.git, &seat.at.worktree).unwrap(), WorktreeState::Ready);

    seat.hand_in(&next);
    assert!(matches!(project.trunk.plan(&next).unwrap(), Plan::Landed));
    seat.at.write(".gitignore", ".env\n");
    seat.hand_in(&next);
    project.land(&next);
    assert_eq!(run(&project.team.git, "diff --name-only main"), "app/.gitignore");
    assert!(seat.at.read(".env").is_some());
}

#[test]
fn a_task_that_fails_the_gate_goes_on_from_the_combined_files() {
    let project = Project::new("");
    let (one, other) = (project.seat("one"), project.seat("other"));
    let (first, second) = (task(1, None), task(2, None));
    one.work(&first, "a", "a");
    other.work(&second, "b", "wrong");
    project.land(&first);
    let stale = project.merge_of(&second);
    other.desk.combine(2, &stale).unwrap();
    assert!(other.desk.holds(2) && other.at.read("a").is_some() && project.team.read("b").is_none());

    // Whoever takes it over finds the work that had passed.
    one.desk.begin(Some(&second)).unwrap();
    assert_eq!(one.at.read("b").unwrap(), "wrong");
    other.at.write("b", "right");
    other.hand_in(&second);
    project.land(&second);
    assert!(!project.trunk.advance(&stale.tip, &stale.commit).unwrap());
    assert_eq!(project.team.read("b").unwrap(), "right");
}

#[tokio::test]
async fn only_the_files_that_were_checked_are_committed() {
    let project = Project::new("");
    let (seat, task) = (project.seat("one"), task(1, None));
    seat.desk.begin(Some(&task)).unwrap();
    seat.at.write("key", &format!("ghp_{}\n", "a1B2c3D4e5F6".repeat(3)));
    run(&seat.at.git, "add key");
    run(&seat.at.git, "commit -q -m Key");
    assert_eq!(project.findings(&seat, &task).await, [(Check::Secrets, "app/key:1".to_owned())]);

    seat.at.write("key", "none");
    run(&seat.at.git, "update-index --assume-unchanged 共享.txt");
    seat.at.write("共享.txt", "hidden");
    let staged = seat.desk.stage(1).unwrap();
    seat.at.write("key", "written later");
    seat.at.write("new", "written later");
    assert_eq!(seat.desk.differences(&staged).unwrap(), ["app/new", "app/key", "app/共享.txt"]);

    seat.desk.hand_in(&task, "one", &staged).unwrap();
    project.land(&task);
    assert_eq!(project.team.read("key").unwrap(), "none");
    assert_eq!(run(&project.team.git, "log --format=%s"), "任务 1\nBegin");

    run(&seat.at.git, "init -q inner");
    assert!(seat.desk.stage(1).is_err_and(|error| error.message.contains("app/inner")));
    run(&seat.at.git, "update-index --no-assume-unchanged 共享.txt");
    seat.work(&self::task(2, None), "next", "next");
    project.land(&self::task(2, None));
    assert_eq!(run(&project.team.git, "diff --name-only HEAD~"), "app/next");
}

#[test]
fn a_merge_that_was_cut_off_is_repeated_and_the_users_edits_stay() {
    let project = Project::new("");
    let (seat, task) = (project.seat("one"), task(1, None));
    seat.work(&task, "new.txt", "whole");
    let merge = project.merge_of(&task);
    project.team.write("new.txt", "who");
    project.team.write("共享.txt", "the user's");
    let refused = project.trunk.advance(&merge.tip, &merge.commit).unwrap_err();
    assert!(refused.message.contains("new.txt") && project.team.read("new.txt").unwrap() == "who");

    fs::write(Path::new(&project.team.worktree.path).with_file_name(".advancing"), &merge.commit).unwrap();
    project.land(&task);
    assert_eq!(["new.txt", "共享.txt"].map(|path| project.team.read(path).unwrap()), ["whole", "the user's"]);
    assert!(run(&project.git, "for-each-ref refs/reins/teams").contains("/kept/merge-"));
}

#[test]
fn a_team_follows_its_base_only_while_it_has_nothing_of_its_own() {
    let project = Project::new("");
    assert_eq!(project.trunk.lag().unwrap(), Lag::None);
    run(&project.git, "commit -q --allow-empty -m Later");
    let Lag::Behind { tip, base } = project.trunk.lag().unwrap() else { panic!("it is not behind") };
    assert!(project.trunk.advance(&tip, &base).unwrap());

    project.seat("one").work(&task(1, None), "a", "a");
    project.land(&task(1, None));
    assert_eq!(project.trunk.lag().unwrap(), Lag::None);
    run(&project.git, "commit -q --allow-empty -m Latest");
    assert_eq!(project.trunk.lag().unwrap(), Lag::Parted);
}

#[test]
fn a_git_that_still_makes_a_worktree_is_waited_for() {
    let project = Project::new("");
    let Place { git, worktree } = project.seat("one").at;
    let lock = git.git_dir().unwrap().join("locked");
    fs::write(&lock, "initializing").unwrap();
    fs::remove_file(Path::new(&worktree.path).with_file_name(".set-up.json")).unwrap();
    // That nothing happens can be seen only by waiting.
    let making = std::thread::spawn(move || {
        std::thread::sleep(std::time::Duration::from_millis(300));
        fs::remove_file(lock)
    });
    assert!(!worktrees::reclaim(&project.git, &worktree).unwrap());
    making.join().unwrap().expect("its lock should be left to it");
}

#[test]
fn a_half_made_worktree_is_made_again_in_the_same_place() {
    let project = Project::new("");
    let Place { git, worktree } = project.seat("one").at;
    assert!(worktrees::reclaim(&project.git, &worktree).unwrap());
    fs::File::create(git.git_dir().unwrap().join("locked")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    fs::remove_file(Path::new(&worktree.path).with_file_name(".set-up.json")).unwrap();
    assert!(!worktrees::reclaim(&project.git, &worktree).unwrap());
    worktrees::discard(&project.git, &worktree).unwrap();
    assert_eq!(project.seat("one").at.worktree, worktree);
}
