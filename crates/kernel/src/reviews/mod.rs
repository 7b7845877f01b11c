//! Reviews by another harness: of a task or a long one, of a session's work before it is merged, and of a plan before work starts.
//!
//! `asking` runs the reviewer for all of them, `work` finds the diff and who wrote it, and `plan_gate` holds turns back.

mod asking;
mod long_task;
mod plan_gate;
mod plan_hook;
mod step;
mod work;

use reins_protocol::*;
use serde_json::json;

pub(crate) use self::long_task::LongWork;
pub(crate) use self::plan_hook::PlanHook;
pub(crate) use self::step::{StepSubject, StepWork};
pub(crate) use self::work::TaskWork;
use crate::Kernel;

impl Kernel {
    pub async fn gate_review(&self, session: SessionId, action: ReviewAction) -> Result<()> {
        if let ReviewAction::SetBase { base } = action {
            return self.remember_base(&session, base).await;
        }
        let call = ("gate_review", json!({ "session": session, "action": action }));
        self.route(&session, call, |live| {
            let (id, action) = (&session, action.clone());
            async move {
                let _open = live.keep_open().await?;
                match action {
                    ReviewAction::OverridePlan => self.override_plan(&live, id).await,
                    ReviewAction::ApprovePlan { request } => self.approve_plan(&live, id, request).await,
                    _ => self.review_latest_plan(&live, id).await,
                }
            }
        })
        .await
    }
}
