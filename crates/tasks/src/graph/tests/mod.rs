mod actions;
mod flow;
mod property;
mod world;

use reins_protocol::*;

use super::*;

fn config(access: Access) -> SessionConfig {
    SessionConfig { access, ..SessionConfig::new("codex".into()) }
}

fn context() -> Context {
    Context { now: 0, turn: 1, lead: config(Access::Full), lead_busy: false, teams_on: true, new_session: "new".into() }
}

fn member_spec(name: &str, access: Access) -> MemberSpec {
    MemberSpec { name: name.into(), role: "tester".into(), instructions: "Be thorough.".into(), config: config(access) }
}

fn spec(needs: &[TaskId]) -> TaskSpec {
    TaskSpec { prompt: "Do the work.".into(), needs: needs.to_vec(), rounds: 1, ..TaskSpec::default() }
}

fn make() -> Check {
    Check::Command { command: "make".into(), timeout: 5 }
}

fn checked_spec() -> TaskSpec {
    TaskSpec { checks: vec![make()], ..spec(&[]) }
}

fn made(status: CheckStatus) -> Vec<CheckResult> {
    vec![CheckResult { status, output: "what make printed".into(), ..CheckResult::waiting(make()) }]
}

fn branch() -> TeamBranch {
    TeamBranch { session: "branch".into(), name: "reins/team".into() }
}

fn member(member: MemberId) -> Party {
    Party::Member { member }
}

fn message(to: Party, text: &str, awaits_reply: bool) -> TeamAction {
    TeamAction::Message { to, text: text.into(), awaits_reply }
}

/// A team whose members are made at once, and whose other jobs a test ends one by one.
struct Bench {
    team: Team,
    context: Context,
}

impl Bench {
    /// With writers named m1, m2 and so on.
    fn new(writers: u32, git: bool) -> Self {
        let mut bench = Self { team: Team::default(), context: context() };
        bench.see(Outcome::BranchOpened(Ok(git.then(branch))));
        for id in 1..=writers {
            bench.user(TeamAction::AddMember { member: member_spec(&format!("m{id}"), Access::Edits) });
        }
        bench
    }

    fn save(&mut self, changes: &[TeamChange]) {
        changes.iter().for_each(|change| apply(&mut self.team, change));
    }

    fn settle(&mut self) {
        for effect in effects(&self.team) {
            if let Effect::Prepare(member) = effect {
                let config = self.team.member(member).unwrap().spec.config.clone();
                self.save(&observe(&self.team, Outcome::Prepared { member, config, result: Ok(()) }, &self.context));
            }
        }
        self.save(&schedule(&self.team, &self.context));
    }

    fn act(&mut self, who: Party, action: TeamAction) -> Result<TeamReceipt> {
        let (changes, receipt) = act(&self.team, who, action, &self.context)?;
        self.save(&changes);
        self.settle();
        Ok(receipt)
    }

    #[track_caller]
    fn user(&mut self, action: TeamAction) -> TeamReceipt {
        self.act(Party::User, action).unwrap()
    }

    #[track_caller]
    fn refusal(&mut self, who: Party, action: TeamAction) -> ReinsError {
        let error = self.act(who, action).unwrap_err();
        assert!(error.hint.is_some(), "{error}");
        error
    }

    #[track_caller]
    fn add(&mut self, task: TaskSpec, owner: impl Into<Option<MemberId>>) {
        self.act(Party::Lead, TeamAction::AddTask { task, owner: owner.into() }).unwrap();
    }

    #[track_caller]
    fn delegate(&mut self, who: Party) {
        self.act(who, TeamAction::Delegate { config: config(Access::Full), task: spec(&[]) }).unwrap();
    }

    fn see(&mut self, outcome: Outcome) {
        self.save(&observe(&self.team, outcome, &self.context));
        self.settle();
    }

    fn wait(&mut self, millis: Timestamp) {
        self.context.now += millis;
        self.settle();
    }

    fn turn_of(&self, party: Party) -> Option<&Delivery> {
        self.team.deliveries.iter().find(|delivery| delivery.to == party)
    }

    #[track_caller]
    fn prompt(&self, party: Party) -> String {
        prompt(&self.team, self.turn_of(party).unwrap())
    }

    #[track_caller]
    fn end(&mut self, party: Party, end: TurnEnd) {
        let spent = Spent { turns: 1, millis: 10, cost_usd: Some(1.0) };
        self.see(Outcome::TurnEnded { delivery: self.turn_of(party).unwrap().id, end, spent, changed_files: false });
    }

    #[track_caller]
    fn complete(&mut self, party: Party) {
        self.end(party, TurnEnd::Completed { result: format!("Words of {}", name_of(&self.team, party)) });
    }

    fn check(&mut self, task: TaskId, status: CheckStatus) {
        self.see(Outcome::Checked { task, results: Ok(made(status)) });
    }

    fn merge(&mut self, task: TaskId, landing: Landing) {
        self.see(Outcome::Merged { task, result: Ok(landing) });
    }

    fn states(&self) -> Vec<TaskState> {
        self.team.tasks.iter().map(|task| task.progress.state).collect()
    }

    fn problem(&self, task: TaskId) -> Option<TaskProblem> {
        self.team.task(task).unwrap().progress.problem.clone()
    }
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
