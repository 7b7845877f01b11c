//! Random graphs, actions, failures and crashes. The invariants are in `world`, and at the end of [`finish`].

use TeamAction::*;

use super::world::{Crash, World};
use super::*;

/// Names the seed of a run that panics.
struct Seed(u64, Option<usize>);

impl Drop for Seed {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("seed {}, crash at {:?}", self.0, self.1);
        }
    }
}

fn seeds(default: u64) -> std::ops::Range<u64> {
    0..default * std::env::var("REINS_GRAPH_RUNS").map_or(1, |times| times.parse().unwrap())
}

fn random_task(world: &mut World) -> TeamAction {
    let (dice, team) = (&mut world.dice, &world.team);
    let needs: Vec<_> = (0..dice.below(3).min(team.tasks.len())).map(|_| dice.id(team.tasks.len())).collect();
    let checks = if dice.one_in(2) { vec![make()] } else { vec![] };
    let task = TaskSpec { checks, rounds: dice.below(3) as u32, timeout: 100, ..spec(&needs) };
    AddTask { task, owner: dice.one_in(2).then(|| dice.id(team.members.len())) }
}

fn random_member(world: &mut World) -> TeamAction {
    let access = if world.dice.one_in(4) { Access::ReadOnly } else { Access::Edits };
    AddMember { member: member_spec(&format!("m{}", world.team.members.len()), access) }
}

fn random_action(world: &mut World) -> (Party, TeamAction) {
    let (tasks, members) = (world.team.tasks.len(), world.team.members.len());
    let dice = &mut world.dice;
    let (mut task, mut id, other) = (dice.id(tasks), dice.id(members), dice.id(members));
    // The hard cases are those in which an action meets a job that is running.
    let is_live = |task: &&Task| task.progress.state != TaskState::Pending && !task.progress.state.has_ended();
    let live: Vec<_> = world.team.tasks.iter().filter(is_live).collect();
    if let Some(live) = live.get(dice.below(live.len() * 3 / 2 + 1)) {
        (task, id) = (live.id, live.progress.owner.unwrap());
    }
    let boss = if dice.one_in(2) { Party::User } else { Party::Lead };
    let anyone = if dice.one_in(3) { boss } else { member(id) };
    match dice.below(24) {
        0 => (boss, random_member(world)),
        1 | 2 => (anyone, random_task(world)),
        3 => (boss, Delegate { config: config(Access::Ask), task: checked_spec() }),
        4 => (boss, FollowUp { member: id, prompt: "More".into() }),
        5 => (boss, RemoveMember { member: id }),
        6 => (boss, RetryMember { member: id }),
        7 => (boss, ReplaceMember { member: id, harness: "pi".into(), model: None }),
        8 => (boss, SetNeeds { task, needs: vec![dice.id(tasks)] }),
        9 => (boss, Assign { task, owner: (!dice.one_in(3)).then_some(other) }),
        10 => (anyone, Claim { task }),
        11 => (boss, RetryTask { task }),
        12 => (boss, CancelTask { task }),
        13 => (anyone, GiveUp { reason: "No".into() }),
        14 => (anyone, Read { messages: unread(&world.team, anyone).map(|message| message.id).collect() }),
        15 => (boss, SetBudget { budget: Budget { turns: dice.id(30), minutes: dice.id(9), cost_usd: 9.0 } }),
        16 => (boss, Pause),
        17..20 => (Party::User, Resume),
        _ => (anyone, message(if dice.one_in(4) { Party::Lead } else { member(other) }, "Hi", dice.one_in(2))),
    }
}

fn step(world: &mut World) -> Result<(), Crash> {
    match world.dice.below(40) {
        0 => {
            world.context.now += world.dice.below(90_000) as Timestamp;
            world.context.lead_busy = world.dice.one_in(3);
            world.context.teams_on = !world.dice.one_in(8);
            world.commit(Vec::new())
        }
        1 if world.dice.one_in(4) => world.see(Outcome::LeadStopped),
        1 => {
            let delivery = world.team.last_delivery;
            let asking = world.dice.one_in(2);
            world.see(Outcome::Asking { delivery, asking })
        }
        2..28 if world.work()? => Ok(()),
        _ => {
            let (who, action) = random_action(world);
            world.act(who, action)
        }
    }
}

fn build(seed: u64) -> World {
    let mut world = World::new(seed);
    let (members, tasks) = (world.dice.id(4), world.dice.id(7));
    let budget = Budget { turns: world.dice.id(40), ..Budget::default() };
    assert!(world.act(Party::User, SetBudget { budget }).is_ok());
    for place in 0..members + tasks {
        let action = if place < members { random_member(&mut world) } else { random_task(&mut world) };
        assert!(world.act(Party::Lead, action).is_ok());
    }
    world
}

/// From any state, a user who retries and answers gets all the work done and all the mail delivered.
fn finish(mut world: World) {
    (world.is_rough, world.crash_at) = (false, None);
    (world.context.lead_busy, world.context.teams_on) = (false, true);
    let mut help = vec![
        SetBudget { budget: Budget { turns: 1000, ..Budget::default() } },
        AddMember { member: member_spec("spare", Access::Edits) },
        Resume,
    ];
    for _ in 0..20 {
        world.context.turn += 1;
        assert!(world.commit(Vec::new()).is_ok());
        for action in help {
            assert!(world.act(Party::User, action).is_ok());
        }
        assert!((0..1000).any(|_| matches!(world.work(), Ok(false))), "the team never comes to rest");
        let team = &world.team;
        let failed = team.members.iter().filter(|one| !one.delegate && one.state == MemberState::Failed);
        help = failed.map(|one| RetryMember { member: one.id }).collect();
        for task in team.tasks.iter().filter(|task| !team.is_delegated(task)) {
            help.extend(match task.progress.state {
                TaskState::Failed => Some(RetryTask { task: task.id }),
                TaskState::Waiting => task.progress.owner.map(|owner| message(member(owner), "Go on", false)),
                _ => None,
            });
        }
        help.extend((!team.troubles.is_empty()).then_some(Resume));
        if help.is_empty() && unread(team, Party::Lead).next().is_none() {
            break;
        }
    }
    let team = &world.team;
    for task in &team.tasks {
        let state = task.progress.state;
        assert!(state.has_ended() && (state != TaskState::Failed || team.is_delegated(task)), "{task:?} is left");
    }
    let has_left =
        |to| matches!(to, Party::Member { member } if team.member(member).unwrap().state == MemberState::Removed);
    // Reins takes back news that is out of date.
    for message in team.messages.iter().filter(|message| !has_left(message.to)) {
        assert!(
            world.heard.contains(&message.id) || (message.from == Party::Reins && message.delivered),
            "{message:?}"
        );
    }
    assert!(!summary(team).active && !summary(team).needs_user);
}

#[test]
fn the_invariants_hold_under_random_actions_failures_and_crashes() {
    for seed in seeds(300) {
        let (_seed, mut world) = (Seed(seed, None), build(seed));
        for _ in 0..120 {
            world.crash_at.get_or_insert(world.points + 1 + world.dice.below(300));
            if step(&mut world).is_err() {
                world.recover();
                world.crash_at = None;
            }
        }
        finish(world);
    }
}

#[test]
fn the_work_is_finished_after_a_crash_at_any_point() {
    for seed in seeds(2) {
        for point in 1.. {
            let (_seed, mut world) = (Seed(seed, Some(point)), build(seed));
            world.crash_at = Some(world.points + point);
            if (0..40).try_for_each(|_| step(&mut world)).is_ok() {
                break;
            }
            world.recover();
            finish(world);
        }
    }
}
