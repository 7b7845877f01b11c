use std::collections::HashMap;
use std::sync::Mutex;

use futures::future::BoxFuture;
use reins_protocol::*;
use reins_tasks::gates::Command;
use tokio_util::sync::CancellationToken;

use super::super::{Ending, Host, Job, Work, Workflow, interrupt, outcome, resume, run, status_of};
use super::begin;

/// A command `fail N` fails until N prompts have come, and `hang` runs until it is cancelled.
struct World(Mutex<State>);

struct State {
    saved: WorkflowRun,
    saves_left: usize,
    commands: Vec<Vec<String>>,
    prompts: Vec<String>,
    replies: HashMap<DeliveryId, String>,
    /// Now, and at most.
    at_work: (usize, usize),
}

impl World {
    fn new(saved: WorkflowRun) -> Self {
        let (commands, prompts, replies) = Default::default();
        Self(Mutex::new(State { saved, saves_left: usize::MAX, commands, prompts, replies, at_work: (0, 0) }))
    }

    fn with<T>(&self, read: impl FnOnce(&mut State) -> T) -> T {
        read(&mut self.0.lock().unwrap())
    }

    fn saved(&self) -> WorkflowRun {
        self.with(|state| state.saved.clone())
    }

    fn change(&self, changes: fn(&WorkflowRun) -> Vec<WorkflowChange>) {
        self.with(|state| changes(&state.saved).iter().for_each(|change| state.saved.apply(change, 0)));
    }

    fn statuses(&self) -> String {
        self.saved().steps.iter().map(|step| status_of(&step.progress)).collect::<Vec<_>>().join(" ")
    }

    async fn run(&self, workflow: &Workflow) -> Result<()> {
        run(self, workflow, self.saved(), &CancellationToken::new()).await
    }

    async fn command(&self, words: Vec<String>, cancel: &CancellationToken) -> Ending {
        let prompts = self.with(|state| {
            assert!(state.saved.steps.iter().any(|step| step.progress.task.state == TaskState::Working));
            state.commands.push(words.clone());
            state.at_work = (state.at_work.0 + 1, state.at_work.1.max(state.at_work.0 + 1));
            state.prompts.len()
        });
        tokio::task::yield_now().await;
        self.with(|state| state.at_work.0 -= 1);
        let status = match words[0].as_str() {
            "fail" if prompts < words[1].parse().unwrap() => CheckStatus::Failed,
            "hang" => {
                cancel.cancelled().await;
                CheckStatus::Cancelled
            }
            _ => CheckStatus::Passed,
        };
        let waiting = CheckResult::waiting(Check::Command { command: words[0].clone(), timeout: 1 });
        Ending::of_checks(vec![CheckResult { status, output: words[1..].join(" ") + "\n", ..waiting }])
    }
}

impl Host for World {
    fn save(&self, changes: Vec<WorkflowChange>) -> BoxFuture<'_, Result<()>> {
        Box::pin(std::future::ready(self.with(|state| {
            state.saves_left = state.saves_left.checked_sub(1).ok_or_else(ReinsError::disk_full)?;
            changes.iter().for_each(|change| state.saved.apply(change, 0));
            Ok(())
        })))
    }

    fn carry_out(&self, job: Job) -> BoxFuture<'_, Result<Ending>> {
        Box::pin(async move {
            Ok(match job.work {
                Work::Command { command: Command::Arguments(words), .. } => self.command(words, &job.cancel).await,
                Work::Prompt { prompt, .. } if prompt.text.contains("fix 1 of at most 9") => {
                    Ending::failed(TaskProblem::TurnsFailed { message: "429".into() })
                }
                Work::Prompt { prompt, delivery, .. } => self.with(|State { prompts, replies, .. }| {
                    let reply = replies.entry(delivery).or_insert_with(|| {
                        prompts.push(prompt.text);
                        format!("reply {}", prompts.len())
                    });
                    Ending { output: reply.clone(), ..Ending::default() }
                }),
                _ => unreachable!(),
            })
        })
    }
}

const FIXING: &str = "step = [
    { id = 'first', run = ['echo', 'one'] },
    { id = 'write', needs = 'first', harness = 'h', prompt = 'Write {{ steps.first.output }}' },
    { id = 'test', needs = 'write', run = ['fail', '3'], fix = 'write', retries = 2 },
    { id = 'last', needs = 'test', run = ['echo', '{{ steps.write.output }}'] },
]";

#[tokio::test]
async fn a_crash_at_any_point_repeats_no_finished_step_and_no_prompt() {
    for saves in 0.. {
        let (workflow, first) = begin(FIXING, &[]).unwrap();
        let world = World::new(first);
        world.with(|state| state.saves_left = saves);
        let has_crashed = world.run(&workflow).await.is_err();
        if has_crashed {
            world.change(interrupt);
            let (before, ran) = (world.saved(), world.with(|state| state.commands.len()));
            world.with(|state| state.saves_left = usize::MAX);
            world.change(resume);
            world.run(&workflow).await.unwrap();
            let is_repeated = world.with(|state| state.commands[ran..].iter().any(|words| words[1] == "one"));
            assert_eq!(is_repeated, before.steps[0].progress.task.state != TaskState::Done, "{saves}");
        }
        let (saved, prompts) = (world.saved(), world.with(|state| state.prompts.clone()));
        assert_eq!((saved.status, prompts.len()), (WorkflowStatus::Passed, 3), "{saves}");
        assert!(prompts[0] == "Write one" && prompts[2].contains("fix 2 of at most 2"), "{prompts:?}");
        assert_eq!(saved.steps[3].progress.task.result.as_deref(), Some("reply 3"));
        if !has_crashed {
            return assert!(saves > 8);
        }
    }
}

#[tokio::test]
async fn retries_run_out_and_resuming_gives_fresh_ones() {
    let (workflow, first) = begin(&FIXING.replace("'3'", "'5'"), &[]).unwrap();
    let world = World::new(first);
    world.run(&workflow).await.unwrap();
    assert_eq!(world.statuses(), "passed passed failed cancelled");
    assert_eq!(outcome(&world.saved()), "The step `test` failed");
    world.change(resume);
    world.run(&workflow).await.unwrap();
    assert_eq!(world.with(|state| (state.saved.status, state.prompts.len())), (WorkflowStatus::Passed, 5));
}

#[tokio::test]
async fn a_fix_whose_turn_fails_uses_one_retry() {
    let (workflow, first) = begin(&FIXING.replace("retries = 2", "retries = 9"), &[]).unwrap();
    let world = World::new(first);
    world.run(&workflow).await.unwrap();
    assert_eq!((world.saved().status, world.saved().steps[2].progress.task.round), (WorkflowStatus::Passed, 3));
}

#[tokio::test]
async fn conditions_skip_and_only_an_allowed_failure_lets_others_go_on() {
    let text = r#"parallel = 2
    step = [
        { id = 'soft', run = ['fail', '9'], may_fail = true },
        { id = 'hard', run = ['fail', '9'] },
        { id = 'apart', run = ['echo'] },
        { id = 'yes', needs = 'soft', if = "steps.soft.status == 'failed'", run = ['echo'] },
        { id = 'no', needs = 'soft', if = "steps.soft.status == 'passed'", run = ['echo'] },
        { id = 'after', needs = 'no', run = ['echo'] },
        { id = 'never', needs = ['hard', 'after'], if = 'true', run = ['echo'] },
    ]"#;
    let (workflow, first) = begin(text, &[]).unwrap();
    let world = World::new(first);
    world.run(&workflow).await.unwrap();
    assert_eq!(world.statuses(), "failed failed passed passed skipped passed cancelled");
    assert_eq!(world.with(|state| (state.saved.status, state.at_work.1)), (WorkflowStatus::Failed, 2));
}

#[tokio::test]
async fn a_value_is_one_argument_and_is_never_read_again() {
    let text = "input = { a = {}, b = { type = 'arguments' } }
        step = [{ id = 's', run = ['echo', '{{ inputs.a }}', '{{ inputs.b }}', '-{{ inputs.b }}'] }]";
    let hostile = "$(touch x); {{ inputs.b }} '\n";
    let (workflow, first) = begin(text, &[("a", hostile), ("b", "x 'y z'")]).unwrap();
    let world = World::new(first);
    world.run(&workflow).await.unwrap();
    assert_eq!(world.with(|state| state.commands.clone()), [["echo", hostile, "x", "y z", "-x 'y z'"]]);
}

#[tokio::test]
async fn cancelling_ends_what_runs_and_what_is_to_come() {
    let text = "step = [{ id = 'a', run = ['hang'], retries = 3, may_fail = true }, { id = 'b', needs = 'a', run = ['echo'] }]";
    let (workflow, first) = begin(text, &[]).unwrap();
    let (world, cancel) = (World::new(first.clone()), CancellationToken::new());
    let stop = async {
        while world.with(|state| state.commands.is_empty()) {
            tokio::task::yield_now().await;
        }
        cancel.cancel();
    };
    tokio::join!(run(&world, &workflow, first, &cancel), stop).0.unwrap();
    assert_eq!(world.statuses(), "cancelled cancelled");
    assert_eq!(world.with(|state| (state.saved.status, state.commands.len())), (WorkflowStatus::Cancelled, 1));
}
