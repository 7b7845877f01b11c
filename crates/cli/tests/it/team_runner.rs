//! The runner of a lead's task graph: across processes and crashes, and when it is stopped or runs out.

use reins_protocol::*;

use crate::support::{App, Terminal, await_gone, await_no_processes, await_process, eventually, project_files, script};

/// A command that runs until [`Lead::let_go`].
const WAIT: &str = "until [ -e ../go ]; do /bin/sleep 0.05; done";

struct Lead<'a> {
    app: &'a App,
    id: SessionId,
}

fn config(harness: &str, access: Access) -> SessionConfig {
    SessionConfig { access, ..SessionConfig::new(harness.into()) }
}

fn spec(prompt: &str) -> TaskSpec {
    TaskSpec { title: "Work".into(), prompt: prompt.into(), ..TaskSpec::default() }
}

fn is_in(task: TaskId, state: TaskState) -> impl Fn(&Team) -> bool {
    move |team| team.task(task).is_some_and(|task| task.progress.state == state)
}

impl<'a> Lead<'a> {
    fn new(app: &'a App) -> Self {
        Self { app, id: app.session("reins", Access::Full).id }
    }

    #[track_caller]
    fn act(&self, action: TeamAction) -> TeamReceipt {
        self.app.call(self.app.kernel.team_act(self.id.clone(), action))
    }

    #[track_caller]
    fn refusal(&self, action: TeamAction) -> ErrorCode {
        self.app.try_wait(self.app.kernel.team_act(self.id.clone(), action)).unwrap().unwrap_err().code
    }

    fn add(&self, name: &str, config: SessionConfig) -> (MemberId, SessionId) {
        let member = MemberSpec { name: name.into(), role: String::new(), instructions: String::new(), config };
        let id = self.act(TeamAction::AddMember { member }).member.unwrap();
        let team = self.until(|team| team.member(id).unwrap().state == MemberState::Idle);
        (id, team.member(id).unwrap().session.clone())
    }

    fn assign(&self, owner: MemberId, prompt: &str) -> TaskId {
        self.act(TeamAction::AddTask { task: spec(prompt), owner: Some(owner) }).task.unwrap()
    }

    fn delegate(&self, task: TaskSpec) -> (TaskId, SessionId) {
        let receipt = self.act(TeamAction::Delegate { config: config("reins", Access::Full), task });
        (receipt.task.unwrap(), self.team().member(receipt.member.unwrap()).unwrap().session.clone())
    }

    fn write(&self, member: MemberId, text: &str) {
        self.act(TeamAction::Message { to: Party::Member { member }, text: text.into(), awaits_reply: false });
    }

    fn team(&self) -> Team {
        self.app.call(self.app.kernel.team_get(self.id.clone(), None))
    }

    #[track_caller]
    fn until(&self, holds: impl Fn(&Team) -> bool) -> Team {
        let mut states = self.app.call(self.app.kernel.team_watch(self.id.clone()));
        loop {
            let Some(Some(team)) = self.app.try_wait(states.recv()) else { panic!("stuck: {:#?}", self.team()) };
            if holds(&team) {
                return team;
            }
        }
    }

    fn await_rest(&self) -> Team {
        eventually("the team is at rest", || !self.page(&self.id).session.team_is_active());
        self.team()
    }

    fn page(&self, id: &SessionId) -> SessionPage {
        self.app.call(self.app.kernel.session_page(id.clone(), None, 200))
    }

    fn statuses(&self, id: &SessionId) -> Vec<TurnStatus> {
        self.page(id).turns.iter().map(|turn| turn.status).collect()
    }

    /// How many prompts of the team's have brought these words to that session.
    fn times_told(&self, id: &SessionId, words: &str) -> usize {
        self.page(id).items.iter().filter(|view| view.item.kind.is_from_team() && view.text.contains(words)).count()
    }

    fn is_on(&self, shelf: Shelf) -> bool {
        self.app.call(self.app.kernel.session_list(shelf, None, None, 9)).iter().any(|session| session.id == self.id)
    }

    fn let_go(&self) {
        std::fs::write(self.app.lab.root.join("go"), "").unwrap();
    }
}

#[test]
fn a_team_killed_in_another_process_is_paused_and_then_gets_each_message_once() {
    let app = App::new(&["reins"]);
    let lead = Lead::new(&app);
    let (ann, anns) = lead.add("ann", config("reins", Access::Full));
    let (bo, bos) = lead.add("bo", config("reins", Access::ReadOnly));
    lead.act(TeamAction::Pause);
    let task = lead.assign(ann, script![{ "shell": WAIT }, { "text": "Finished" }]);
    assert!(app.try_wait(app.kernel.release(&lead.id)).unwrap());

    let runner = app.lab.start(&["team", "resume", lead.id.as_str(), "--json"]);
    await_process(&app.lab, "sleep");
    lead.write(bo, "Quince");
    lead.write(ann, "Marmalade");
    lead.until(|team| team.member(bo).unwrap().spent.turns == 1);
    assert!(lead.is_on(Shelf::Busy) && !app.try_wait(app.kernel.runs_here(&lead.id)).unwrap());
    runner.signal("KILL");
    runner.finish();
    await_gone(&app.lab, "sleep");

    let team = lead.team();
    assert_eq!((team.pause, team.deliveries.len()), (Some(TeamPause::Restarted), 0));
    assert!(lead.is_on(Shelf::Attention) && !lead.is_on(Shelf::Busy));
    lead.let_go();
    lead.act(TeamAction::Resume);
    lead.until(is_in(task, TaskState::Done));
    lead.await_rest();
    assert_eq!([lead.times_told(&anns, "Marmalade"), lead.times_told(&bos, "Quince")], [1, 1]);
    assert_eq!(lead.statuses(&anns), [TurnStatus::Interrupted, TurnStatus::Completed]);
}

#[test]
fn a_message_that_was_saved_as_sent_but_never_arrived_is_sent_after_the_crash() {
    let app = App::new(&["reins"]);
    let lead = Lead::new(&app);
    let (ann, anns) = lead.add("ann", config("reins", Access::Full));
    lead.act(TeamAction::Pause);
    lead.write(ann, "Marmalade");
    assert!(app.try_wait(app.kernel.release(&lead.id)).unwrap());
    let mut users = app.watch(anns.clone());
    users.send(script![{ "shell": WAIT }, { "text": "Mine" }]);

    let runner = app.lab.start(&["team", "resume", lead.id.as_str(), "--json"]);
    lead.until(|team| team.deliveries.len() == 1 && team.messages[0].delivered);
    runner.signal("KILL");
    runner.finish();
    let team = lead.team();
    assert_eq!((team.pause, team.messages[0].delivered), (Some(TeamPause::Restarted), false));

    lead.let_go();
    users.finish().replied("Mine");
    lead.act(TeamAction::Resume);
    lead.await_rest();
    assert_eq!(lead.times_told(&anns, "Marmalade"), 1);
}

#[test]
fn a_message_waits_for_a_turn_that_the_user_runs_in_another_process() {
    let app = App::new(&["reins"]);
    let lead = Lead::new(&app);
    let (ann, anns) = lead.add("ann", config("reins", Access::Full));
    let users = app.lab.start(&["run", "--session", anns.as_str(), script![{ "shell": WAIT }, { "text": "Mine" }]]);
    await_process(&app.lab, "sleep");
    lead.write(ann, "Marmalade");
    assert_eq!((lead.team().deliveries.len(), lead.times_told(&anns, "Marmalade")), (1, 0));

    lead.let_go();
    users.finish().exited(0);
    lead.await_rest();
    assert_eq!((lead.statuses(&anns), lead.times_told(&anns, "Marmalade")), (vec![TurnStatus::Completed; 2], 1));
}

#[test]
fn stopping_the_lead_cancels_its_delegates_and_pauses_its_team_and_erasing_it_ends_all() {
    let app = App::new(&["reins"]);
    let lead = Lead::new(&app);
    let (ann, anns) = lead.add("ann", config("reins", Access::ReadOnly));
    let held = script![{ "text": "Thinking", "hold": true }];
    let task = lead.assign(ann, held);
    let (delegated, delegates) = lead.delegate(spec(script![{ "shell": WAIT }]));
    await_process(&app.lab, "sleep");
    app.watch(anns.clone()).await_text("Thinking");

    app.call(app.kernel.session_stop(lead.id.clone()));
    let team = lead.await_rest();
    assert!(is_in(delegated, TaskState::Cancelled)(&team) && !team.task(task).unwrap().progress.state.has_ended());
    assert_eq!((team.pause, lead.page(&lead.id).session.turns), (Some(TeamPause::User), 0));
    assert_eq!([lead.statuses(&anns), lead.statuses(&delegates)], [[TurnStatus::Cancelled]; 2]);
    await_gone(&app.lab, "sleep");

    lead.delegate(spec(script![{ "shell": WAIT }]));
    await_process(&app.lab, "sleep");
    app.call(app.kernel.session_erase(lead.id.clone()));
    await_no_processes(&app.lab);
    assert_eq!(app.call(app.kernel.session_list_with_children(Shelf::Current)), []);
}

#[test]
fn a_turn_times_out_but_not_while_it_waits_for_the_user() {
    let app = App::new(&["reins"]);
    let mut conversation = app.session("reins", Access::Ask);
    let lead = Lead { app: &app, id: conversation.id.clone() };
    let asks = script![{ "shell": "echo hi > a.txt" }, { "text": "Wrote it" }];
    let (asking, _) = lead.delegate(TaskSpec { timeout: 2, ..spec(asks) });
    let request = conversation.await_request();
    lead.until(|team| team.members[0].state == MemberState::Asking);

    let (slow, slows) = lead.delegate(TaskSpec { timeout: 2, ..spec(script![{ "text": "Hm", "hold": true }]) });
    let team = lead.until(|team| is_in(slow, TaskState::Failed)(team) && team.deliveries.len() == 1);
    assert_eq!(team.task(slow).unwrap().progress.problem, Some(TaskProblem::TimedOut));
    assert_eq!(lead.statuses(&slows), [TurnStatus::Cancelled]);

    conversation.answer(&request, Answer::Allow);
    let team = lead.until(|team| team.task(asking).unwrap().progress.state.has_ended());
    assert_eq!(team.task(asking).unwrap().progress.result.as_deref(), Some("Wrote it"));
    let delegates = &team.members[0].session;
    eventually("its harness is closed", || !app.try_wait(app.kernel.runs_here(delegates)).unwrap());
}

#[test]
fn a_member_is_replaced_through_a_handoff() {
    let app = App::new(&["reins"]);
    app.lab.add_bad_harness(&[]);
    let lead = Lead::new(&app);
    let (ann, anns) = lead.add("ann", config("reins", Access::Full));
    let task = lead.assign(ann, script![{ "text": "The jam is marmalade", "hold": true }]);
    app.watch(anns.clone()).await_text("marmalade");

    lead.act(TeamAction::ReplaceMember { member: ann, harness: "bad".into(), model: None });
    let team = lead.until(is_in(task, TaskState::Done));
    let result = team.task(task).unwrap().progress.result.clone().unwrap();
    assert!(result.starts_with("heard:") && result.contains("Team (not the user): Task 1"), "{result}");
    let handoff = lead.page(&anns).session.handoff.unwrap();
    assert_eq!((handoff.to.harness.as_str(), handoff.state), ("bad", HandoffState::Taken));
}

#[test]
fn a_spent_budget_pauses_the_team_whose_steps_are_kept_in_an_export_and_not_in_a_fork() {
    let app = App::new(&["reins"]);
    let lead = Lead::new(&app);
    let (ann, _) = lead.add("ann", config("reins", Access::Full));
    lead.act(TeamAction::SetBudget { budget: Budget { turns: 1, ..Budget::default() } });
    let [_, second] = ["One", "Two"].map(|prompt| lead.assign(ann, prompt));
    let paused = lead.await_rest();
    assert_eq!((paused.pause, paused.spent.turns), (Some(TeamPause::Turns), 1));
    assert!(is_in(second, TaskState::Pending)(&paused) && lead.is_on(Shelf::Attention));

    lead.act(TeamAction::SetBudget { budget: Budget::default() });
    lead.act(TeamAction::Resume);
    let team = lead.await_rest();
    assert!(is_in(second, TaskState::Done)(&team) && lead.times_told(&lead.id, "All tasks have ended") == 1);
    assert_eq!(app.call(app.kernel.team_get(lead.id.clone(), Some(paused.step))), paused);
    assert_eq!(app.call(app.kernel.team_steps(lead.id.clone())).len() as u32, team.step);
    app.lab.reins(&["storage", "check"]).exited(0);

    app.lab.reins(&["session", "export", lead.id.as_str(), "-o", "../team.zip"]).exited(0);
    let mut opening = app.call(app.kernel.replay_open(app.lab.root.join("team.zip").to_str().unwrap().into()));
    let replay = loop {
        if let ReplayUpdate::Opened { replay } = app.try_wait(opening.recv()).unwrap().unwrap() {
            break replay;
        }
    };
    let replayed = app.call(app.kernel.team_get(replay.sessions[0].id.clone(), None));
    assert_eq!((&replayed.tasks, &replayed.members[0].session), (&team.tasks, &replay.sessions[1].id));

    app.lab.reins(&["session", "fork", lead.id.as_str()]).exited(0);
    let fork = app.call(app.kernel.session_lineage(lead.id.clone())).forks.remove(0);
    assert_eq!((fork.team, app.call(app.kernel.team_get(fork.id, None))), (None, Team::default()));
}

#[test]
fn a_child_follows_its_lead_down_and_cannot_be_raised_above_it() {
    let app = App::new(&["reins"]);
    let lead = Lead::new(&app);
    let (_, idle) = lead.add("ann", config("reins", Access::Full));
    let (task, working) = lead.delegate(spec(script![{ "shell": WAIT }, { "shell": "echo hi > a.txt" }]));
    await_process(&app.lab, "sleep");

    app.call(app.kernel.session_configure(lead.id.clone(), config("reins", Access::ReadOnly)));
    eventually("the delegate is told", || lead.page(&working).session.config.access == Access::ReadOnly);
    lead.let_go();
    lead.until(is_in(task, TaskState::Done));
    app.watch(idle.clone()).turn(script![{ "shell": "echo hi > b.txt" }, { "text": "Tried" }]).replied("Tried");
    assert_eq!(project_files(&app.lab), [""; 0]);
    let raised = app.try_wait(app.kernel.session_configure(idle, config("reins", Access::Ask))).unwrap();
    assert_eq!(raised.unwrap_err().code, ErrorCode::AccessUnsupported);
}

#[test]
fn the_switches_are_enforced_and_a_child_cannot_delegate() {
    let app = App::new(&["reins"]);
    let lead = Lead::new(&app);
    let switch_off = |name: &str| {
        let key = vec!["collaboration".to_owned(), name.to_owned()];
        app.call(app.kernel.settings_set(key, Some(SettingValue::Switch(false))));
    };
    let delegation = || TeamAction::Delegate { config: config("reins", Access::Full), task: spec("Work") };

    switch_off("teams");
    assert_eq!(lead.refusal(TeamAction::AddTask { task: spec("Work"), owner: None }), ErrorCode::Unsupported);
    let (task, child) = lead.delegate(spec("Work"));
    lead.until(is_in(task, TaskState::Done));
    assert_eq!(Lead { app: &app, id: child }.refusal(delegation()), ErrorCode::Unsupported);
    switch_off("enabled");
    assert_eq!(lead.refusal(delegation()), ErrorCode::Unsupported);
}

#[test]
fn closing_the_kernel_leaves_the_team_paused_and_nothing_running() {
    let app = App::new(&["reins"]);
    let lead = Lead::new(&app);
    let (ann, anns) = lead.add("ann", config("reins", Access::Full));
    lead.assign(ann, script![{ "shell": WAIT }]);
    await_process(&app.lab, "sleep");

    app.try_wait(app.kernel.close()).unwrap();
    assert!(!lead.is_on(Shelf::Busy));
    assert_eq!((lead.team().pause, lead.statuses(&anns)), (Some(TeamPause::Restarted), vec![TurnStatus::Interrupted]));
    await_no_processes(&app.lab);
}
