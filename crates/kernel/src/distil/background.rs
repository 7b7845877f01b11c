//! Distilling after each turn. Neither the turn nor the queue waits for it.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use reins_protocol::{Distilled, MemoryMode, Prompt, Result, TurnStatus};
use reins_session::{HookedTurn, LiveSession, TurnHook};
use tokio::sync::{Mutex, RwLock};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::{is_due, is_the_users};
use crate::{Kernel, SESSION_VARIABLE};

/// The rules take a few milliseconds. A turn that they do not finish is left for `memory compact`.
const EXIT_PATIENCE: Duration = Duration::from_millis(500);
/// By then `reins run` has ended, and so never pays for an answer that it would not wait for.
const BEFORE_SLOW_WORK: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Distilling {
    /// Held while a session's progress, or the hooks' records, are read and changed.
    pub(super) alone: Mutex<()>,
    /// Read while the rules are at work, so that closing can wait for them.
    by_rules: Arc<RwLock<()>>,
    closing: CancellationToken,
}

impl Distilling {
    pub async fn close(&self) {
        self.closing.cancel();
        let _ = timeout(EXIT_PATIENCE, self.by_rules.write()).await;
    }
}

pub struct DistilHook(pub Kernel);

impl TurnHook for DistilHook {
    fn after(&self, turn: &HookedTurn, _: TurnStatus, _: &LiveSession) -> Option<BoxFuture<'static, Option<Prompt>>> {
        if is_the_users(&turn.session) {
            let (kernel, turn) = (self.0.clone(), turn.clone());
            let reading = kernel.shared.distilling.by_rules.clone().try_read_owned().ok()?;
            tokio::spawn(async move {
                let by_rules = kernel.distil_by_rules(&turn).await;
                drop(reading);
                let closing = &kernel.shared.distilling.closing;
                let outcome = match by_rules {
                    Ok(true) => closing.run_until_cancelled(kernel.distil_the_rest(&turn)).await.unwrap_or(Ok(())),
                    other => other.map(drop),
                };
                if let Err(error) = outcome {
                    tracing::warn!(session = %turn.session.id, %error, "a turn was not distilled");
                }
            });
        }
        None
    }
}

impl Kernel {
    /// Says whether the turn was one to learn from.
    async fn distil_by_rules(&self, HookedTurn { session, number }: &HookedTurn) -> Result<bool> {
        // A harness ran `reins`, so the prompt was its own. It must not pass for the user's later either.
        if self.shared.options.environment.get(SESSION_VARIABLE).is_some() {
            let mut progress = self.progress_of(&session.id).await?;
            progress.mark_read(*number);
            progress.by_model = *number;
            return self.keep_progress(&session.id, progress).await.map(|()| false);
        }
        if self.memory_settings().await.mode == MemoryMode::Off {
            return Ok(false);
        }
        self.distil_turns(session, std::iter::once(*number), &mut Distilled::default()).await.map(|()| true)
    }

    async fn distil_the_rest(&self, HookedTurn { session, number }: &HookedTurn) -> Result<()> {
        tokio::time::sleep(BEFORE_SLOW_WORK).await;
        let settings = self.memory_settings().await;
        if settings.mode == MemoryMode::Off {
            return Ok(());
        }
        self.distil_finished_records().await;
        if settings.distil_with_model && is_due(session, &self.progress_of(&session.id).await?, *number) {
            let mut round = Distilled::default();
            self.distil_with_model(session, *number, false, &mut round).await?;
            if let Some(problem) = round.model_problem {
                tracing::warn!(session = %session.id, problem, "the small model distilled nothing");
            }
        }
        Ok(())
    }
}
