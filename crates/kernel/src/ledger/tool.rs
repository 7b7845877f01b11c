//! Joins the bridge's `ledger` tool to the store. Who calls, and with what access, comes from the thread's session alone.

use std::convert::Infallible;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::future::{BoxFuture, try_join_all};
use reins_protocol::*;
use reins_session::bridge::{Caller, Tool, ToolSpec};
use reins_tasks::ledger::{self, Hand, Request, wording};
use reins_tasks::tools::Arguments;
use serde_json::Value;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::Place;
use crate::{Kernel, Shared};

const POLL: Duration = Duration::from_millis(200);
const WHY_ADDED: &str = "It would be kept as a criterion of a long task, and run whenever that task is verified.";
const WHY_RUN: &str = "It would run now, to verify a long task.";
const STILL_GOING: &str = "It is still under way, or waits for the user's approval, and goes on by itself. Do not add \
    anything again: `show` tells what came of it, and `verify` waits for a run.";

/// The kernel keeps threads, so a thread must not keep the kernel.
struct Offered(Weak<Shared>, Duration);

impl Tool for Offered {
    fn spec(&self) -> ToolSpec {
        ledger::spec()
    }

    fn call(&self, caller: Caller, arguments: Value) -> BoxFuture<'static, Result<String>> {
        let (shared, longest_wait) = (self.0.upgrade(), self.1);
        Box::pin(async move {
            let shared = shared.ok_or_else(|| ReinsError::new(ErrorCode::Disconnected, "Reins is closing"))?;
            let kernel = Kernel { shared, local_only: false };
            let session = kernel.store().session(&caller.session).await?;
            let call = Call { place: Place::of(&session.cwd).await?, kernel, session };
            // The user or a check may take longer than the harness waits.
            match timeout(longest_wait, tokio::spawn(async move { call.run(Arguments(&arguments)).await })).await {
                Ok(answer) => answer.map_err(ReinsError::internal)?,
                Err(_) => Ok(STILL_GOING.to_owned()),
            }
        })
    }
}

impl Kernel {
    /// A child's work is its parent's, so it has none.
    pub(crate) async fn ledger_tool(&self, session: &SessionId, capabilities: &Capabilities) -> Option<Arc<dyn Tool>> {
        let offered = Offered(Arc::downgrade(&self.shared), capabilities.longest_tool_wait());
        (!self.is_child(session).await.ok()?).then(|| Arc::new(offered) as Arc<dyn Tool>)
    }
}

struct Call {
    kernel: Kernel,
    place: Place,
    /// As it was when the call came.
    session: Session,
}

impl Call {
    async fn run(&self, arguments: Arguments<'_>) -> Result<String> {
        let Self { kernel, place, session } = self;
        let own = kernel.task_of(&session.id, place).await?;
        let request = Request::read(arguments, own, &kernel.store().named_harnesses(&session.id).await?)?;
        let own = own.unwrap_or_default();
        match request {
            Request::Show(None) => Ok(wording::list(&kernel.store().open_long_tasks(place.project.clone()).await?)),
            Request::Show(Some(task)) => Ok(wording::detail(&kernel.read_task(place, task).await?)),
            Request::Take(task) => {
                kernel.attach(place, session, task, None).await?;
                Ok(format!("It is this session's now.\n\n{}", wording::detail(&kernel.read_task(place, task).await?)))
            }
            Request::Open(draft) => self.open(draft, own).await,
            Request::Update { checkpoint, next_step, criteria } => {
                let actions = vec![
                    TaskAction::Progress { checkpoint, next_step },
                    TaskAction::Criteria { add: criteria.clone(), remove: Vec::new() },
                ];
                let mut trial = kernel.store().book(place.project.clone(), Some(own)).await?;
                actions.iter().try_for_each(|action| ledger::act(&mut trial, action.clone(), &self.hand()))?;
                self.approve(&criteria).await?;
                kernel.act_on_task(place, own, actions, self.hand().harness).await.map(|_| "Saved.".to_owned())
            }
            Request::Verify => self.verify(own).await,
            Request::Complete => {
                kernel.act_on_task(place, own, vec![TaskAction::Complete], self.hand().harness).await?;
                Ok(format!("Task #{own} is done."))
            }
        }
    }

    fn hand(&self) -> Hand {
        Hand { harness: Some(self.session.config.harness.clone()), files: None, now: now() }
    }

    /// A session that is at work on one task keeps it, and may so open others for later.
    async fn open(&self, draft: TaskDraft, own: TaskId) -> Result<String> {
        let Self { kernel, place, session } = self;
        let mut trial = kernel.store().book(place.project.clone(), None).await?;
        ledger::open(&mut trial, draft.clone(), String::new(), &self.hand())?;
        self.approve(&draft.criteria).await?;
        let task = kernel.open_task(place, draft, self.hand().harness).await?;
        let is_free = ledger::find(&trial.tasks, own).and_then(ledger::require_open).is_err();
        Ok(match is_free && kernel.attach(place, session, task, None).await.is_ok() {
            true => format!("Task #{task} is open, and is this session's."),
            false => format!("Task #{task} is open. `take` it when you come to work on it."),
        })
    }

    /// The caller has tried the change on a copy, so nobody is asked about one that would be refused.
    async fn approve(&self, criteria: &[Check]) -> Result<()> {
        let mut asked = Vec::new();
        for check in criteria {
            if let Check::Command { command, .. } = check {
                asked.push(self.kernel.approve_new_check(&self.session, command, WHY_ADDED));
            }
        }
        try_join_all(asked).await.map(drop)
    }

    /// Even the user's own command runs what the model wrote, so it asks as any of the model's commands would.
    async fn verify(&self, task: TaskId) -> Result<String> {
        let Self { kernel, place, session } = self;
        if kernel.is_verifying(place, task) {
            while kernel.is_verifying(place, task) {
                sleep(POLL).await;
            }
            return Ok(wording::verified(&kernel.read_task(place, task).await?.criteria));
        }
        let verification = kernel.prepare_verifying(place, Some(session.id.clone()), task, true).await?;
        let results = verification.progress.borrow().results.clone();
        let mut asked = Vec::new();
        for result in &results {
            if let Check::Command { command, .. } = &result.check {
                asked.push(kernel.approve_check(session, command, WHY_RUN));
            }
        }
        try_join_all(asked).await.map_err(|error| error.hint("Nothing was run. The user can verify the task."))?;
        let cancel = CancellationToken::new();
        let verdict = tokio::select! {
            verdict = kernel.verify_task(verification, &cancel) => verdict?,
            never = self.cancel_on_stop(&cancel) => match never {},
        };
        if verdict == Verdict::Cancelled {
            return Err(ReinsError::new(ErrorCode::Gate, "The checks were cancelled"));
        }
        Ok(wording::verified(&kernel.read_task(place, task).await?.criteria))
    }

    async fn cancel_on_stop(&self, cancel: &CancellationToken) -> Infallible {
        let (mut changes, id) = (self.kernel.changes(), &self.session.id);
        let goes_on = |now: Session| now.last_status != Some(TurnStatus::Cancelled) && now.deleted_at.is_none();
        while self.kernel.store().session(id).await.is_ok_and(goes_on) {
            changes.next_about(id).await;
        }
        cancel.cancel();
        std::future::pending().await
    }
}
