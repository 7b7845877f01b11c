//! A lead whose two members do two tasks side by side, and then one that needs both, in worktrees of their own.

use std::fs;

use reins_protocol::{Event, TaskState, Team, TeamChange};
use reins_testkit::{Lab, script};
use serde_json::{Value, json};

use super::checks::{Log, reopen};
use super::victim::git_calls;
use super::{Work, owned, reins, sh, steps_in};

const TASKS: [&str; 3] = ["left", "right", "top"];
const ORDER: &str = "Build it with a team";

pub struct TeamWork(Lab);

impl TeamWork {
    fn team(&self, lead: &str) -> Team {
        serde_json::from_value(reins(&self.0, &["team", "show", lead]).json()).unwrap()
    }

    fn times_worked_on(&self, task: &str) -> usize {
        fs::read_to_string(self.0.home.join("ledger")).unwrap_or_default().matches(task).count()
    }
}

impl Work for TeamWork {
    const VARIANTS: &[&str] = &["reins"];

    fn prepare(harness: &'static str) -> Self {
        let lab = Lab::new(&[harness]).unwrap();
        sh(&lab, &lab.project, "git init -q; echo first >first; git add -A; git commit -qm First");
        // A turn that is cut off gets its prompt again, so the work must be fit to repeat.
        let task = |name: &str, owner: &str, needs: &[&str], command: &str| {
            let work = format!("echo {name} >>{}/ledger; {command} >{name}", lab.home.display());
            let prompt = format!("Write {name}. {}", script(json!([{ "shell": work }, { "text": "Written" }])));
            let checks = [format!("test -s {name}")];
            json!({ "name": name, "owner": owner, "needs": needs, "checks": checks, "prompt": prompt })
        };
        let member = |name| json!({ "name": name, "harness": harness, "role": "implementer" });
        let team = json!({
            "members": [member("ada"), member("bo")],
            "tasks": [
                task("left", "ada", &[], "echo left"),
                task("right", "bo", &[], "echo right"),
                task("top", "ada", &["left", "right"], "cat left right"),
            ],
        });
        lab.model.cue(ORDER, vec![json!({ "tool": "team_add", "args": team }), json!({ "text": "They are at work" })]);
        lab.model.cue("All tasks have ended", vec![json!({ "text": "It is built" })]);
        Self(lab)
    }

    fn lab(&self) -> &Lab {
        &self.0
    }

    fn arguments(&self) -> Vec<String> {
        owned(&["run", "--harness", "reins", "--access", "full", "--with", "reins", ORDER])
    }

    /// It begins when the last task is added.
    fn progress(&mut self, printed: &[Value]) -> usize {
        let is_begun = printed.iter().any(|line| line["change"]["task"]["id"] == TASKS.len());
        if is_begun { steps_in(printed) + git_calls(&self.0) } else { 0 }
    }

    /// It resumes at once, while a git of the killed process may still be at work.
    fn verify(&mut self, printed: &[Value], _: &Self) -> String {
        let (lab, lead) = (&self.0, printed[0]["session"].as_str().unwrap());
        reopen(lab)[lead].assert_keeps(printed);
        let (found, worked) = (self.team(lead), TASKS.map(|task| self.times_worked_on(task)));
        if found.pause.is_some() {
            reins(lab, &["team", "resume", lead]).exited(0);
        }

        let team = self.team(lead);
        let ends: Vec<_> = team.tasks.iter().map(|task| (task.progress.state, task.progress.round)).collect();
        assert_eq!((ends, team.pause), (vec![(TaskState::Done, 0); 3], None), "{team:#?}");
        for task in handed_in(&Log::printed(printed)) {
            assert_eq!(self.times_worked_on(TASKS[task]), worked[task], "{} was done again", TASKS[task]);
        }
        let (git, branch) = (|script: &str| sh(lab, &lab.project, script), team.branch.unwrap().name);
        let commits = git(&format!("git log --format=%b {branch} | grep '^Task' | cut -c1-6 | sort"));
        assert_eq!(commits, "Task 1\nTask 2\nTask 3\n", "each task should be merged once");
        assert_eq!(git(&format!("git show {branch}:top")), "left\nright\n");
        assert_eq!(git("git status --porcelain; git log --format=%s"), "First\n", "the user's checkout is changed");
        assert_eq!(git("find .git -name '*.lock' -o -name locked"), "", "git is stuck");
        assert_eq!(git("git worktree list").lines().count(), 4, "a worktree was made twice");
        let shown = reins(lab, &["session", "show", lead]).json();
        let prompts = shown["turns"].as_array().unwrap().iter().map(|turn| turn["prompt"].as_str().unwrap());
        assert_ne!(prompts.filter(|prompt| prompt.contains("All tasks have ended")).count(), 0, "the lead is not told");

        let open = found.tasks.iter().find(|task| task.progress.state != TaskState::Done);
        open.map_or("every task done".to_owned(), |task| format!("the first open task {:?}", task.progress.state))
    }
}

/// The places in `TASKS` of those whose owners had finished.
fn handed_in(log: &Log) -> Vec<usize> {
    let task = |event: &Event| match event {
        Event::Team { change, .. } => match &**change {
            TeamChange::Progress { task, progress } if progress.state == TaskState::Checking => {
                Some(*task as usize - 1)
            }
            _ => None,
        },
        _ => None,
    };
    log.events().filter_map(task).collect()
}
