//! Where a team's members work, and how their work reaches the base. The user builds each team, on the built-in harness.

use std::fs;

use reins_protocol::*;
use serde_json::{Value, json};

use crate::support::{App, Running, Terminal};

struct Crew<'a> {
    app: &'a App,
    lead: SessionId,
}

#[track_caller]
fn sh(app: &App, script: &str) -> String {
    Running::spawn(app.lab.command("sh").args(["-ec", script]), "").finish().exited(0).stdout
}

fn repository(before: &str) -> App {
    let app = App::new(&["reins"]);
    sh(&app, &format!("git init -qb main; echo one >shared; {before}; git add -A; git commit -qm first"));
    app.lab.reins(&["project", "trust"]).exited(0);
    app
}

fn config(access: Access) -> SessionConfig {
    SessionConfig { access, ..SessionConfig::new("reins".into()) }
}

fn command(line: &str) -> Check {
    Check::Command { command: line.into(), timeout: 60 }
}

/// Runs `first`, and `then` whenever a later prompt holds `when`.
fn shell(first: &str, reaction: Option<(&str, &str)>) -> Value {
    let steps = |line| vec![json!({ "shell": line }), json!({ "text": "ok" })];
    let reaction = reaction.map(|(when, then)| json!({ "when": when, "then": steps(then) }));
    steps(first).into_iter().chain(reaction).collect()
}

impl<'a> Crew<'a> {
    /// Paused, with members numbered from 1.
    fn new(app: &'a App, lead: SessionId, members: &[Access]) -> Self {
        let crew = Self { app, lead };
        for (index, access) in members.iter().enumerate() {
            let (name, config) = (format!("m{}", index + 1), config(*access));
            let member = MemberSpec { name, role: "implementer".into(), instructions: String::new(), config };
            crew.act(TeamAction::AddMember { member });
        }
        crew.act(TeamAction::Pause);
        crew
    }

    #[track_caller]
    fn act(&self, action: TeamAction) {
        self.app.call(self.app.kernel.team_act(self.lead.clone(), action));
    }

    #[track_caller]
    fn task(&self, owner: MemberId, needs: &[TaskId], steps: Value, checks: &[Check]) {
        let (prompt, needs, checks) = (reins_testkit::script(steps), needs.to_vec(), checks.to_vec());
        let task = TaskSpec { title: format!("Work of m{owner}"), prompt, needs, checks, rounds: 1, timeout: 0 };
        self.act(TeamAction::AddTask { task, owner: Some(owner) });
    }

    /// Resumes it, and waits until every task is done.
    #[track_caller]
    fn finish(&self) -> Team {
        self.act(TeamAction::Resume);
        let mut states = self.app.call(self.app.kernel.team_watch(self.lead.clone()));
        loop {
            let team = self.app.try_wait(states.recv()).flatten().expect("the team should go on");
            let is = |state| move |task: &Task| task.progress.state == state;
            let has_failed = team.members.iter().any(|member| member.state == MemberState::Failed);
            assert!(!has_failed && !team.tasks.iter().any(is(TaskState::Failed)), "{team:#?}");
            if team.tasks.iter().all(is(TaskState::Done)) {
                return team;
            }
        }
    }
}

#[test]
fn work_is_merged_through_the_leads_gate_and_lands_like_any_worktree() {
    let app = repository(
        "mkdir .reins; echo deps >.gitignore; echo '[worktree]\nsetup = \"touch deps\"' >.reins/project.toml",
    );
    fs::write(app.lab.project.join("计划.md"), "not committed").unwrap();
    let lead = app.session("reins", Access::Full).id.clone();
    // Each of the first two tasks passes it alone.
    let checks = Some(vec![command("test -f deps && ! test -f a -a -f b -a ! -f peace")]);
    let gate = GateSetting { mode: GateMode::Required, checks, ..GateSetting::default() };
    app.call(app.kernel.gate_set(lead.clone(), Some(gate)));

    let crew = Crew::new(&app, lead, &[Access::ReadOnly, Access::Full, Access::Full]);
    let repair = Some(("failed (round 1", "test -f a -a -f b && touch peace"));
    crew.task(2, &[], shell("touch a", repair), &[command("test -f a")]);
    crew.task(3, &[], shell("touch b", repair), &[]);
    crew.task(1, &[1, 2], json!([{ "text": "read" }]), &[command("test -f a -a -f b -a -f peace")]);
    let team = crew.finish();
    assert_eq!(team.tasks.iter().map(|task| task.progress.round).sum::<u32>(), 1);
    assert!(app.lab.model.requests().iter().any(|request| request.mentions("计划.md")));
    assert_eq!(sh(&app, "git log --format=%s; ls"), "first\nshared\n计划.md\n");

    let listed = app.call(app.kernel.worktree_list());
    let of_member = listed.iter().find(|info| info.sessions.iter().any(|session| session.title == "m2")).unwrap();
    let losses = app.call(app.kernel.worktree_losses(of_member.worktree.path.clone(), false));
    assert_eq!((listed.len(), &losses.losses[..]), (4, &[][..]));
    app.call(app.kernel.worktree_remove(of_member.worktree.path.clone(), losses.fingerprint, false));
    crew.task(2, &[], shell("test -f peace -a -f deps && touch again", None), &[]);
    crew.finish();

    let branch = team.branch.unwrap().session.to_string();
    assert!(app.lab.reins(&["diff", &branch]).exited(0).stdout.contains("peace"));
    assert_eq!(app.lab.reins(&["--json", "merge", &branch]).error_code(), "gate");
    app.lab.reins(&["verify", &branch]).exited(0);
    app.lab.reins(&["merge", &branch]).exited(0);
    assert_eq!(sh(&app, "git ls-files"), ".gitignore\n.reins/project.toml\na\nagain\nb\npeace\nshared\n");
}

#[test]
fn the_team_of_a_lead_in_a_worktree_resolves_a_conflict_and_lands_on_the_leads_branch() {
    let app = repository("true");
    let (watcher, _progress) = tokio::sync::mpsc::channel(64);
    let project = app.lab.project.to_str().unwrap();
    let lead = app.call(app.kernel.session_create_isolated(project, config(Access::Full), &watcher));
    sh(&app, &format!("cd '{}'; touch leads; git add leads; git commit -qm lead", lead.cwd));

    let crew = Crew::new(&app, lead.id, &[Access::Full; 2]);
    let resolve = Some(("Resolve the merge conflict", "grep -q '^<<<<<<<' shared && echo both >shared"));
    crew.task(1, &[], shell("echo first >shared", resolve), &[command("test -f leads")]);
    crew.task(2, &[], shell("echo second >shared", resolve), &[]);
    let team = crew.finish();
    assert!(team.tasks.len() == 3 && team.tasks[2].resolves.is_some());

    app.lab.reins(&["merge", team.branch.unwrap().session.as_str()]).exited(0);
    assert_eq!(sh(&app, &format!("cat shared '{}/shared'", lead.cwd)), "one\nboth\n");
}

#[test]
fn without_git_writers_share_the_folder_and_only_their_own_changes_are_scanned() {
    let app = App::new(&["reins"]);
    fs::write(app.lab.project.join("old"), "<<<<<<< from before\n").unwrap();
    let crew = Crew::new(&app, app.session("reins", Access::Full).id.clone(), &[Access::Full; 2]);
    crew.task(1, &[], shell("echo '>>>>>>> new' >a", Some(("a:1", "echo clean >a"))), &[command("test -f a")]);
    crew.task(2, &[1], shell("cp a b", None), &[command("grep -q clean b")]);
    let team = crew.finish();
    assert_eq!((team.branch, team.tasks[0].progress.round), (None, 1));
    assert_eq!(app.call(app.kernel.worktree_list()), []);
}

#[test]
fn an_edit_in_a_submodule_fails_its_task_and_the_lead_is_not_what_is_merged() {
    let library = "git init -q ../lib; echo a >../lib/a; git -C ../lib add a; git -C ../lib commit -qm a";
    let app = repository(&format!("{library}; git -c protocol.file.allow=always submodule add -q ../lib lib"));
    let crew = Crew::new(&app, app.session("reins", Access::Full).id.clone(), &[Access::Full]);
    crew.task(1, &[], shell("echo fix >lib/a", None), &[command("grep fix lib/a")]);
    crew.act(TeamAction::Resume);
    let mut states = app.call(app.kernel.team_watch(crew.lead.clone()));
    let is_over = |team: &Team| matches!(team.tasks[0].progress.state, TaskState::Failed | TaskState::Done);
    let team = std::iter::from_fn(|| app.try_wait(states.recv()).flatten()).find(is_over).unwrap();
    let problem = &team.tasks[0].progress.problem;
    assert!(matches!(problem, Some(TaskProblem::Broken { message }) if message.contains("submodule")), "{problem:?}");

    let refusal = app.lab.reins(&["merge", crew.lead.as_str()]).exited(1).stderr;
    assert!(refusal.contains(&format!("reins merge {}", team.branch.unwrap().session)), "{refusal}");
}
