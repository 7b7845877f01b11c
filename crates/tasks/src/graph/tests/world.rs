//! A runner and all that it drives, with a record of what really happened, against which the graph is checked.

use std::collections::{BTreeMap, BTreeSet};

use super::*;

/// SplitMix64, so that a seed means the same on every platform.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit.max(1) as u64) as usize
    }

    pub fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    pub fn id(&mut self, count: usize) -> u32 {
        self.below(count) as u32 + 1
    }
}

pub struct World {
    pub dice: Dice,
    pub team: Team,
    pub context: Context,
    /// Jobs fail at random.
    pub is_rough: bool,
    /// How many points a crash could have come at, and the one at which it does.
    pub points: usize,
    pub crash_at: Option<usize>,
    git: bool,
    log: Vec<TeamChange>,
    /// The sessions' logs: each prompt that arrived, and how its turn ended.
    turns: BTreeMap<DeliveryId, Option<TurnEnd>>,
    pub heard: BTreeSet<MessageId>,
    /// Tasks whose checks have passed since their last turn.
    verified: BTreeSet<TaskId>,
    line: Vec<TaskId>,
    on_branch: BTreeSet<TaskId>,
}

/// Ends the step that it happens in.
pub struct Crash;

impl World {
    pub fn new(seed: u64) -> Self {
        let mut dice = Dice(seed);
        Self {
            git: !dice.one_in(3),
            dice,
            team: Team::default(),
            context: context(),
            is_rough: true,
            points: 0,
            crash_at: None,
            log: Vec::new(),
            turns: BTreeMap::new(),
            heard: BTreeSet::new(),
            verified: BTreeSet::new(),
            line: Vec::new(),
            on_branch: BTreeSet::new(),
        }
    }

    fn point(&mut self) -> Result<(), Crash> {
        self.points += 1;
        if self.crash_at == Some(self.points) { Err(Crash) } else { Ok(()) }
    }

    fn fails(&mut self, one_in: usize) -> bool {
        self.is_rough && self.dice.one_in(one_in)
    }

    fn save(&mut self, changes: Vec<TeamChange>) {
        for change in changes {
            self.check_change(&change);
            apply(&mut self.team, &change);
            self.log.push(change);
        }
        self.check_state();
    }

    pub fn commit(&mut self, changes: Vec<TeamChange>) -> Result<(), Crash> {
        self.point()?;
        self.save(changes);
        self.point()?;
        let was_active = summary(&self.team).active;
        let due = schedule(&self.team, &self.context);
        let starts =
            |change: &TeamChange| matches!(change, TeamChange::Sending { delivery } if delivery.to != Party::Lead);
        assert!(was_active || !due.iter().any(starts), "a team that looked idle starts work");
        if !due.is_empty() {
            self.save(due);
            assert_eq!(schedule(&self.team, &self.context), [], "scheduling is not finished in one call");
        }
        let TeamSummary { members, active, needs_user, .. } = summary(&self.team);
        let is_left = self.team.tasks.iter().any(|task| !task.progress.state.has_ended());
        assert!(!is_left || members == 0 || active || needs_user, "the team is stuck, and does not say so");
        assert!(next_wake(&self.team).is_none_or(|at| at > self.context.now), "the runner would spin");
        self.point()
    }

    pub fn act(&mut self, who: Party, action: TeamAction) -> Result<(), Crash> {
        let reads = matches!(action, TeamAction::Read { .. });
        let Ok((changes, _)) = act(&self.team, who, action, &self.context) else { return Ok(()) };
        let read = changes.iter().find_map(|change| match change {
            TeamChange::Read { messages } if reads => Some(messages.clone()),
            _ => None,
        });
        let step = self.team.step;
        let committed = self.commit(changes);
        if self.team.step > step {
            self.hear(&read.unwrap_or_default());
        }
        committed
    }

    pub fn see(&mut self, outcome: Outcome) -> Result<(), Crash> {
        self.commit(observe(&self.team, outcome, &self.context))
    }

    fn hear(&mut self, messages: &[MessageId]) {
        for id in messages {
            assert!(self.heard.insert(*id), "message {id} arrived twice");
        }
    }

    /// Takes one of the jobs a step further. False if there is none.
    pub fn work(&mut self) -> Result<bool, Crash> {
        let jobs: Vec<_> = effects(&self.team).into_iter().filter(|job| !matches!(job, Effect::Stop(_))).collect();
        let Some(&job) = jobs.get(self.dice.below(jobs.len())) else { return Ok(false) };
        assert!(!is_void(&self.team, job));
        let error = self.fails(15).then(|| ReinsError::invalid("It broke"));
        let result = error.clone().map_or(Ok(()), Err);
        let outcome = match job {
            Effect::OpenBranch => Outcome::BranchOpened(result.map(|()| self.git.then(branch))),
            Effect::Prepare(member) => {
                Outcome::Prepared { member, config: self.team.member(member).unwrap().spec.config.clone(), result }
            }
            Effect::Deliver(id) | Effect::Stop(id) => match self.deliver(id, error) {
                Some(end) => Outcome::TurnEnded { delivery: id, end, spent: Spent::default(), changed_files: false },
                None => return self.point().map(|()| true),
            },
            Effect::Check(task) => Outcome::Checked { task, results: result.map(|()| self.check(task)) },
            Effect::Merge(task) => Outcome::Merged { task, result: result.map(|()| self.merge(task)) },
        };
        self.see(outcome).map(|()| true)
    }

    /// The first call sends the prompt, and the second ends its turn.
    fn deliver(&mut self, id: DeliveryId, error: Option<ReinsError>) -> Option<TurnEnd> {
        let delivery = self.team.delivery(id).unwrap().clone();
        if !self.turns.contains_key(&id) {
            if delivery.stopping || error.is_some() {
                return Some(TurnEnd::NotSent { error: error.map(|error| error.message) });
            }
            self.hear(&delivery.messages);
            self.turns.insert(id, None);
            self.context.turn += u32::from(delivery.to == Party::Lead);
            if let Some(task) = delivery.task {
                self.verified.remove(&task);
            }
            return None;
        }
        let end = if self.fails(if delivery.stopping { 2 } else { 20 }) {
            TurnEnd::Cancelled
        } else if self.fails(4) {
            TurnEnd::Failed { message: "Overloaded".into() }
        } else {
            TurnEnd::Completed { result: String::new() }
        };
        self.turns.insert(id, Some(end.clone()));
        Some(end)
    }

    fn check(&mut self, task: TaskId) -> Vec<CheckResult> {
        let count = self.team.task(task).unwrap().spec.checks.len();
        let mut results = vec![made(CheckStatus::Passed); count].concat();
        if self.fails(3) {
            results.extend(made(CheckStatus::Failed));
        } else {
            self.verified.insert(task);
            self.line.retain(|other| *other != task);
            self.line.push(task);
        }
        results
    }

    fn merge(&mut self, task: TaskId) -> Landing {
        let is_merging = |id: &&TaskId| self.team.task(**id).unwrap().progress.state == TaskState::Merging;
        assert_eq!(self.line.iter().find(is_merging), Some(&task), "merged out of order");
        assert!(self.verified.contains(&task), "task {task} is merged unchecked");
        if !self.on_branch.contains(&task) && self.fails(2) {
            let conflicts = !self.dice.one_in(3);
            return if conflicts { Landing::Conflict(vec![]) } else { Landing::GateFailed(made(CheckStatus::Failed)) };
        }
        self.on_branch.extend(std::iter::successors(Some(task), |id| self.team.task(*id).unwrap().resolves));
        Landing::Merged(vec![])
    }

    /// All that is in memory is lost. The logs are left.
    pub fn recover(&mut self) {
        self.team = Team::default();
        self.log.iter().for_each(|change| apply(&mut self.team, change));
        for delivery in self.team.deliveries.clone() {
            let end = match self.turns.get(&delivery.id) {
                Some(end) => end.clone().unwrap_or(TurnEnd::Interrupted),
                None => TurnEnd::NotSent { error: None },
            };
            let outcome =
                Outcome::TurnEnded { delivery: delivery.id, end, spent: Spent::default(), changed_files: false };
            self.save(observe(&self.team, outcome, &self.context));
        }
        self.save(observe(&self.team, Outcome::Restarted, &self.context));
        assert!(!summary(&self.team).active, "work starts by itself after a restart");
    }

    fn check_change(&self, change: &TeamChange) {
        let team = &self.team;
        match change {
            TeamChange::Progress { task, progress } => {
                let old = team.task(*task).unwrap();
                assert_ne!(old.progress.state, TaskState::Done, "task {task} changed after it was done");
                if progress.state == TaskState::Done {
                    assert!(old.spec.checks.is_empty() || self.verified.contains(task), "task {task} is unchecked");
                    let writes = team.owner(old).is_some_and(|owner| !owner.delegate && is_writer(owner));
                    assert!(!(self.git && writes) || self.on_branch.contains(task), "task {task} is not merged");
                }
            }
            TeamChange::Sending { delivery } if delivery.id > team.last_delivery => {
                if let Some(task) = delivery.task.and_then(|task| team.task(task)) {
                    let is_done = |need: &TaskId| team.task(*need).unwrap().progress.state == TaskState::Done;
                    assert!(task.spec.needs.iter().all(is_done), "task {} starts too early", task.id);
                    assert_eq!(task.progress.state, TaskState::Working);
                    assert_eq!(task.progress.owner.map(member), Some(delivery.to));
                    assert!(task.progress.round <= task.spec.rounds && task.progress.failures < 3);
                }
                assert!(delivery.messages.iter().all(|id| team.message(*id).unwrap().to == delivery.to));
                let shares_budget =
                    |to| matches!(to, Party::Member { member } if !team.member(member).unwrap().delegate);
                if shares_budget(delivery.to) {
                    assert_eq!(team.pause, None, "a turn starts in a pause");
                    let running = team.deliveries.iter().filter(|open| shares_budget(open.to)).count() as u32;
                    assert!(team.spent.turns + running < team.budget.turns, "the budget is overspent");
                }
            }
            _ => {}
        }
    }

    fn check_state(&self) {
        use TaskState::*;
        let team = &self.team;
        let mut in_folder = 0;
        for one in &team.members {
            let turns = team.deliveries.iter().filter(|open| open.to == member(one.id)).count();
            let owned = team.tasks.iter().filter(|task| task.progress.owner == Some(one.id));
            let in_hand: Vec<_> = owned
                .map(|task| task.progress.state)
                .filter(|state| matches!(state, Working | Waiting | Checking | Merging))
                .collect();
            assert!(in_hand.len() <= 1, "member {} has two tasks in hand", one.id);
            let uses = turns + usize::from(matches!(in_hand[..], [Checking | Merging]));
            assert!(uses <= 1, "member {} does two things at once", one.id);
            in_folder += if !one.delegate && is_writer(one) { uses } else { 0 };
        }
        assert!(self.git || in_folder <= 1, "two writers share the folder");
        for task in &team.tasks {
            assert!(team.deliveries.iter().filter(|open| open.task == Some(task.id)).count() <= 1, "worked on twice");
            let is_cancelled = |id: &TaskId| team.task(*id).unwrap().progress.state == Cancelled;
            let is_moot = task.spec.needs.iter().chain(&task.resolves).any(is_cancelled);
            assert!(!is_moot || matches!(task.progress.state, Cancelled | Done), "task {} outlives its need", task.id);
        }
    }
}
