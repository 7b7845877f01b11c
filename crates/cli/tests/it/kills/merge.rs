//! `reins merge` of uncommitted work, into a base that has changed the same files and has uncommitted work too.

use std::fs;
use std::path::PathBuf;

use reins_testkit::Lab;
use serde_json::Value;

use super::checks::reopen;
use super::victim::git_calls;
use super::{Work, binary, owned, reins, sh};
use crate::support::{Running, await_no_processes, eventually};

const BEGIN: &str = "git init -q; for n in $(seq 100); do seq 20 >shared-$n; done; echo old >users
    git add -A; git commit -qm Begin";
const WORK: &str = "for file in shared-*; do seq 0 20 >$file; done; echo new >from-work";
const MOVE_ON: &str = "for file in shared-*; do echo 21 >>$file; done; echo new >from-base
    git add -A; git commit -qm 'Move on'; echo uncommitted >users";
const UNCOMMITTED: &str = " M users\n";

pub struct Merge {
    lab: Lab,
    squash: bool,
    session: String,
    worktree: PathBuf,
    base: String,
}

impl Merge {
    fn in_project(&self, script: &str) -> String {
        sh(&self.lab, &self.lab.project, script)
    }

    /// Says whether it has landed.
    fn assert_whole(&self) -> bool {
        assert_eq!(self.in_project("find .git -name '*.lock' -o -name MERGE_HEAD"), "", "git is stuck");
        assert_eq!(self.in_project("git status --porcelain"), UNCOMMITTED, "the user's checkout is half merged");
        let in_worktree = |script| sh(&self.lab, &self.worktree, script);
        if self.worktree.join("from-base").exists() || !in_worktree("git log --format=%s main..HEAD").is_empty() {
            assert_eq!(in_worktree("git status --porcelain"), "", "the worktree is half merged");
        }
        let landed = self.in_project("git rev-parse main") != self.base;
        if landed {
            assert_eq!(self.in_project("git rev-parse main^"), self.base, "it should land as one commit");
            let merged = "cat shared-* | sort -n | uniq -c";
            let lines: Vec<_> = (0..=21).map(|line| format!("100 {line}")).collect();
            assert_eq!(self.in_project(merged).lines().map(str::trim).collect::<Vec<_>>(), lines);
            assert_eq!(self.in_project("cat from-base from-work users"), "new\nnew\nuncommitted\n");
        }
        landed
    }
}

impl Work for Merge {
    const VARIANTS: &[&str] = &["merge", "squash"];

    fn prepare(variant: &'static str) -> Self {
        let lab = Lab::new(&["reins"]).unwrap();
        sh(&lab, &lab.project, BEGIN);
        let session = reins(&lab, &["run", "--harness", "reins", "--worktree", "Work"]).exited(0).session();
        let worktree = PathBuf::from(reins(&lab, &["session", "show", &session]).json()["cwd"].as_str().unwrap());
        sh(&lab, &worktree, WORK);
        let base = sh(&lab, &lab.project, &format!("{MOVE_ON}; git rev-parse main"));
        Self { lab, squash: variant == "squash", session, worktree, base }
    }

    fn lab(&self) -> &Lab {
        &self.lab
    }

    fn arguments(&self) -> Vec<String> {
        owned(&["merge", &self.session, "--squash"][..2 + usize::from(self.squash)])
    }

    fn progress(&mut self, _: &[Value]) -> usize {
        if is_begun(&self.lab) { git_calls(&self.lab) } else { 0 }
    }

    fn verify(&mut self, _: &[Value], _: &Self) -> String {
        await_no_processes(&self.lab);
        reopen(&self.lab);
        let (landed, is_combined) = (self.assert_whole(), self.worktree.join("from-base").exists());
        let arguments = self.arguments();
        let again = reins(&self.lab, &arguments.iter().map(String::as_str).collect::<Vec<_>>()).json();
        assert_eq!(again["status"], if landed { "nothing_to_do" } else { "merged" });
        assert!(self.assert_whole());
        match (landed, is_combined) {
            (true, _) => "it has landed",
            (false, true) => "not landed, with the base merged into the worktree",
            (false, false) => "not landed",
        }
        .to_owned()
    }
}

/// Before its lock is taken, it only looks.
fn is_begun(lab: &Lab) -> bool {
    let mut locks = fs::read_dir(lab.reins_home.join("run/sessions")).into_iter().flatten().flatten();
    locks.any(|lock| lock.file_name().to_string_lossy().ends_with(".git.lock"))
}

#[test]
fn git_gets_to_its_end_though_nobody_is_left_to_read_what_it_prints() {
    let merge = Merge::prepare("merge");
    // As Git LFS does, it talks while git is writing files.
    merge.in_project(
        "echo 'from-base filter=slow' >.git/info/attributes
         git config filter.slow.smudge 'touch ~/writing; until [ -e ~/killed ]; do sleep 0.02; done; echo Got it >&2; cat'",
    );
    let merging = Running::spawn(merge.lab.command(binary()).args(merge.arguments()), "");
    eventually("git is writing", || merge.lab.home.join("writing").exists());
    merging.signal("KILL");
    merging.finish();
    merge.in_project("touch ~/killed");
    await_no_processes(&merge.lab);
    assert!(merge.worktree.join("from-base").exists() && !merge.assert_whole());
}
