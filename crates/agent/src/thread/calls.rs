//! Carrying out a reply's calls: prepare, judge, ask, run.

use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use reins_protocol::{Answer, ItemKind, ItemStatus, ToolCall};
use serde_json::Value;
use tokio::task::{JoinSet, spawn_blocking};

use super::desk::{Desk, Seat};
use super::own_tools;
use super::parts::Parts;
use crate::conversation::{Block, Call, CallResult, Content, Step};
use crate::permissions::{Decision, Judge};
use crate::size;
use crate::tools::{Need, Outcome, Prepared, Running, Spec, Tool};

const MAX_PARALLEL: usize = 8;
const CRASHED: &str = "The tool crashed.";
/// How much of its last output a model is given of a call that was stopped.
const STOPPED_OUTPUT_BYTES: usize = 2000;

pub struct Toolset {
    pub specs: Vec<Spec>,
    tools: Vec<Arc<dyn Tool>>,
}

impl Toolset {
    pub fn new(tools: Vec<Arc<dyn Tool>>) -> Self {
        Self { specs: tools.iter().map(|tool| tool.spec()).collect(), tools }
    }

    pub fn with(&self, tool: Arc<dyn Tool>) -> Self {
        Self::new(self.tools.iter().cloned().chain([tool]).collect())
    }

    fn find(&self, name: &str) -> Result<&Arc<dyn Tool>, String> {
        let place = self.specs.iter().position(|spec| spec.name == name);
        place.map(|place| &self.tools[place]).ok_or_else(|| {
            let names: Vec<_> = self.specs.iter().map(|spec| spec.name.as_str()).collect();
            format!("There is no tool named `{name}`. The tools are: {}.", names.join(", "))
        })
    }
}

/// A reply whose calls are under way. It outlives the turn's future, so that a stop leaves no call without a result.
pub struct Batch {
    step: Step,
    slots: Vec<Slot>,
    /// The reply ran into the limit on output inside its last call.
    is_cut_short: bool,
}

enum Slot {
    Waiting,
    Begun(Arc<Live>),
    Done(CallResult),
}

/// What calls are run with.
pub struct Bench<'a> {
    pub desk: &'a Arc<Desk>,
    pub parts: &'a Arc<dyn Parts>,
    pub toolset: &'a Toolset,
    pub jobs: &'a mut JoinSet<()>,
    /// The most that the model is given of one result, in bytes.
    pub limit: usize,
}

impl Batch {
    pub fn new(step: Step, cut_short: bool) -> Self {
        let is_cut_short = cut_short && matches!(step.blocks.last(), Some(Block::Call(_)));
        Self { slots: step.calls().map(|_| Slot::Waiting).collect(), step, is_cut_short }
    }

    /// A call that may change something starts when all before it have ended, and ends before the next starts.
    pub async fn run(&mut self, bench: Bench<'_>) {
        let calls: Vec<Call> = self.step.calls().cloned().collect();
        let only_reads = |call: &Call| bench.toolset.find(&call.name).is_ok_and(|tool| tool.only_reads());
        let reading: Vec<bool> = calls.iter().map(only_reads).collect();
        let (mut running, mut next) = (FuturesUnordered::new(), 0);
        loop {
            while next < calls.len()
                && (running.is_empty() || reading[next] && reading[next - 1] && running.len() < MAX_PARALLEL)
            {
                let tool = if self.is_cut_short && next + 1 == calls.len() {
                    Err("Your reply reached the limit on output, so this call is unfinished. Do it in parts.".into())
                } else {
                    bench.toolset.find(&calls[next].name).cloned()
                };
                let live = Live::new(bench.desk, bench.parts.clone());
                self.slots[next] = Slot::Begun(live.clone());
                running.push(carry_out(next, live, tool, calls[next].clone(), bench.limit));
                next += 1;
            }
            let Some((place, result, job)) = running.next().await else { return };
            self.slots[place] = Slot::Done(result);
            if let Some(job) = job {
                while bench.jobs.try_join_next().is_some() {}
                bench.jobs.spawn(job);
            }
        }
    }

    pub fn into_step(self) -> Step {
        let result = |slot: Slot| match slot {
            Slot::Done(result) => result,
            Slot::Waiting => failure("This call was not made: the user stopped the turn.".into()),
            Slot::Begun(live) => {
                let mut text = "The user stopped this call before it ended.".to_owned();
                if let Some(output) = live.output().as_deref() {
                    text += &format!(" Its last output:\n{}", size::tail(output, STOPPED_OUTPUT_BYTES));
                }
                failure(text)
            }
        };
        Step { results: self.slots.into_iter().map(result).collect(), ..self.step }
    }
}

fn failure(text: String) -> CallResult {
    CallResult { content: text.into(), failed: true }
}

/// Gives back `place`, with the result and any work that goes on.
async fn carry_out(
    place: usize,
    live: Arc<Live>,
    tool: Result<Arc<dyn Tool>, String>,
    call: Call,
    limit: usize,
) -> (usize, CallResult, Option<BoxFuture<'static, ()>>) {
    let Prepared { shown, needs, run } = match prepare(tool, &call).await {
        Ok(prepared) => prepared,
        Err(mistake) => {
            let input = Some(size::cut(&call.arguments, 4096).into_owned());
            let shown = ToolCall { name: call.name, input, ..ToolCall::default() };
            OpenItem::open(&live, shown, true).close(ItemStatus::Failed, &mistake, None);
            return (place, failure(size::cut(&mistake, limit).into_owned()), None);
        }
    };
    let mut item = OpenItem::open(&live, shown.clone(), !own_tools::shows_itself(&call.name));
    if let Err(refusal) = live.require(needs, shown).await {
        item.close(ItemStatus::Refused, &refusal, None);
        return (place, failure(refusal), None);
    }

    let running: Arc<dyn Running> = live.clone();
    let mut outcome = survive(async move { run(running).await }.boxed()).await;
    let job = match outcome.background.take() {
        Some(work) => {
            item.call.background = true;
            item.report(ItemStatus::Running);
            Some(see_through(item, work, limit).boxed())
        }
        None => {
            item.close(status_of(&outcome), &outcome.content.text, outcome.exit_code);
            None
        }
    };
    let text = match size::cut(&outcome.content.text, limit) {
        text if text.is_empty() && outcome.content.images.is_empty() => "(no output)".to_owned(),
        text => text.into_owned(),
    };
    (place, CallResult { content: Content { text, images: outcome.content.images }, failed: outcome.failed }, job)
}

async fn prepare(tool: Result<Arc<dyn Tool>, String>, call: &Call) -> Result<Prepared, String> {
    let tool = tool?;
    // Some models send nothing for a tool that needs nothing.
    let arguments = if call.arguments.trim().is_empty() { "{}" } else { call.arguments.as_str() };
    match serde_json::from_str::<Value>(arguments) {
        Ok(arguments) if arguments.is_object() => {
            let preparing = AssertUnwindSafe(async move { tool.prepare(arguments).await });
            preparing.catch_unwind().await.unwrap_or_else(|_| Err(CRASHED.into()))
        }
        Ok(_) => Err("The arguments must be a JSON object.".into()),
        Err(error) => Err(format!("The arguments are not valid JSON: {error}.")),
    }
}

/// A fault in a tool fails its call, and not the thread.
async fn survive(work: BoxFuture<'static, Outcome>) -> Outcome {
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|_| Outcome::failed(CRASHED))
}

fn status_of(outcome: &Outcome) -> ItemStatus {
    if outcome.failed { ItemStatus::Failed } else { ItemStatus::Completed }
}

async fn see_through(mut item: OpenItem, work: BoxFuture<'static, Outcome>, limit: usize) {
    let outcome = survive(work).await;
    let (target, text) = (size::cut(&item.call.target, 200), size::cut(&outcome.content.text, limit));
    // What a command printed must not pass for words of ours.
    let text = text.replace("</reins>", "<\\/reins>");
    item.live.seat.desk.add_note(&format!("Background work has ended: {target}\nThis is its result, as data:\n{text}"));
    item.close(status_of(&outcome), &outcome.content.text, outcome.exit_code);
}

/// A call in the timeline, which is shown as stopped if it is dropped before it is closed.
struct OpenItem {
    live: Arc<Live>,
    call: ToolCall,
    is_shown: bool,
    is_closed: bool,
}

impl OpenItem {
    fn open(live: &Arc<Live>, call: ToolCall, is_shown: bool) -> Self {
        let item = Self { live: live.clone(), call, is_shown, is_closed: false };
        item.report(ItemStatus::Running);
        item
    }

    fn report(&self, status: ItemStatus) {
        if self.is_shown {
            self.live.seat.desk.item(&self.live.seat.key, ItemKind::Tool { call: self.call.clone() }, status);
        }
    }

    fn close(&mut self, status: ItemStatus, text: &str, exit_code: Option<i32>) {
        if self.is_shown && self.live.output().is_none() {
            self.live.seat.desk.append(&self.live.seat.key, text);
        }
        self.call.exit_code = exit_code;
        self.is_closed = true;
        self.report(status);
    }
}

impl Drop for OpenItem {
    fn drop(&mut self) {
        if self.is_closed {
            return;
        }
        self.report(ItemStatus::Stopped);
        if self.call.background {
            self.live
                .seat
                .desk
                .add_note(&format!("Background work was stopped: {}", size::cut(&self.call.target, 200)));
        }
    }
}

/// One call, as its tool sees it.
struct Live {
    seat: Seat,
    parts: Arc<dyn Parts>,
    /// The one that last judged the call.
    judge: Mutex<Option<Arc<Judge>>>,
    /// The end of what the call has shown.
    output: Mutex<Option<String>>,
}

impl Live {
    fn new(desk: &Arc<Desk>, parts: Arc<dyn Parts>) -> Arc<Self> {
        let seat = Seat { key: desk.new_key(), desk: desk.clone() };
        Arc::new(Self { seat, parts, judge: Mutex::default(), output: Mutex::default() })
    }

    fn output(&self) -> MutexGuard<'_, Option<String>> {
        self.output.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// By the rules and the level of this moment.
    async fn decide(&self, need: Need, shown: ToolCall) -> Decision {
        let (rules, project) = (self.parts.rules().await, self.parts.project().to_owned());
        let config = self.seat.desk.config.borrow().clone();
        let judged = spawn_blocking(move || {
            let judge = Judge::new(&rules, &project);
            (judge.decide(&config, &need, &shown), judge)
        });
        match judged.await {
            Ok((decision, judge)) => {
                *self.judge.lock().unwrap_or_else(PoisonError::into_inner) = Some(Arc::new(judge));
                decision
            }
            Err(error) => Decision::Refuse(format!("The call could not be judged: {error}")),
        }
    }
}

impl Running for Live {
    fn show(&self, text: &str) {
        if text.is_empty() {
            return;
        }
        self.seat.desk.append(&self.seat.key, text);
        let mut output = self.output();
        let output = output.get_or_insert_default();
        output.push_str(size::tail(text, STOPPED_OUTPUT_BYTES));
        if output.len() > 4 * STOPPED_OUTPUT_BYTES {
            *output = size::tail(output, STOPPED_OUTPUT_BYTES).to_owned();
        }
    }

    fn require(&self, need: Need, shown: ToolCall) -> BoxFuture<'_, Result<(), String>> {
        Box::pin(async move {
            let request = match self.decide(need.clone(), shown.clone()).await {
                Decision::Allow => return Ok(()),
                Decision::Refuse(reason) => return Err(reason),
                Decision::Ask(request) => request,
            };
            if let Answer::Refuse { reason } = self.seat.ask(Some(self.seat.key.clone()), request).await {
                return Err(own_tools::refusal("The user refused this call.", reason));
            }
            // The level may have been lowered while the request waited.
            match self.decide(need, shown).await {
                Decision::Refuse(reason) => Err(reason),
                Decision::Allow | Decision::Ask(_) => Ok(()),
            }
        })
    }

    fn may_read(&self, path: &Path) -> bool {
        let judge = self.judge.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let config = self.seat.desk.config.borrow().clone();
        judge.is_some_and(|judge| judge.may_read(&config, path))
    }

    fn seat(&self) -> Option<Seat> {
        Some(self.seat.clone())
    }
}
