//! Tells plugins of a turn's course. One task follows each turn, so its events come in order, and nothing waits for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures::future::{BoxFuture, join_all};
use reins_plugins::{Manifest, Occasion};
use reins_protocol::*;
use reins_session::{HookedTurn, TurnHook};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{RwLock, broadcast, mpsc};
use tokio_util::sync::CancellationToken;

use crate::Kernel;

/// How long listeners may hold up the exit of Reins, as after the one turn of `reins run`.
const EXIT_PATIENCE: Duration = Duration::from_secs(3);
/// Events of one turn that wait for a slow listener. Past this, `turn_waiting` is left out.
const BACKLOG: usize = 16;

type Heard = (PluginEvent, TurnStatus);

#[derive(Default)]
pub struct Listeners {
    /// As it was when a turn was last planned.
    any: AtomicBool,
    /// Read while a turn is followed, so that closing can wait.
    following: Arc<RwLock<()>>,
    closing: CancellationToken,
}

impl Listeners {
    pub(super) fn note(&self, plugins: &[Manifest]) {
        self.any.store(plugins.iter().any(|plugin| !plugin.permissions.events.is_empty()), Ordering::Relaxed);
    }

    pub async fn close(&self) {
        let _ = tokio::time::timeout(EXIT_PATIENCE, self.following.write()).await;
        self.closing.cancel();
    }
}

pub struct ListeningHook(pub Kernel);

impl TurnHook for ListeningHook {
    fn before(&self, turn: &HookedTurn) -> Option<BoxFuture<'static, Result<Vec<Event>>>> {
        let listeners = &self.0.shared.listeners;
        if !listeners.any.load(Ordering::Relaxed) {
            return None;
        }
        let following = listeners.following.clone().try_read_owned().ok()?;
        let (kernel, id, number) = (self.0.clone(), turn.session.id.clone(), turn.number);
        let changes = kernel.shared.services.changes.subscribe();
        let (sender, heard) = mpsc::channel(BACKLOG);
        if number == 1 || turn.session.inherited(number.saturating_sub(1)) {
            let _ = sender.try_send((PluginEvent::SessionStarted, TurnStatus::Running));
        }
        tokio::spawn(async move {
            let both = async {
                tokio::join!(
                    kernel.follow_turn(&id, number, changes, sender),
                    kernel.tell_listeners(&id, number, heard)
                )
            };
            kernel.shared.listeners.closing.run_until_cancelled(both).await;
            drop(following);
        });
        None
    }
}

impl Kernel {
    async fn follow_turn(
        &self,
        id: &SessionId,
        number: TurnNumber,
        mut changes: broadcast::Receiver<Change>,
        events: mpsc::Sender<Heard>,
    ) -> Option<()> {
        events.send((PluginEvent::TurnStarted, TurnStatus::Running)).await.ok()?;
        let mut was_waiting = false;
        let status = loop {
            let session = match changes.recv().await {
                Ok(Change::Session { session }) if session.id == *id => *session,
                Ok(_) => continue,
                Err(RecvError::Lagged(_)) => self.store().session(id).await.ok()?,
                Err(RecvError::Closed) => return None,
            };
            if session.turns > number {
                break self.store().turns(id, number, number).await.ok()?.pop()?.status;
            }
            if let Some(status) =
                session.last_status.filter(|status| session.turns == number && *status != TurnStatus::Running)
            {
                break status;
            }
            let is_waiting = session.state == SessionState::Waiting;
            if is_waiting && !was_waiting {
                let _ = events.try_send((PluginEvent::TurnWaiting, TurnStatus::Running));
            }
            was_waiting = is_waiting;
        };
        events.send((PluginEvent::TurnEnded, status)).await.ok()
    }

    async fn tell_listeners(&self, id: &SessionId, turn: TurnNumber, mut heard: mpsc::Receiver<Heard>) {
        while let Some((name, status)) = heard.recv().await {
            let mut plugins = self.active_plugins().await;
            plugins.retain(|plugin| plugin.permissions.events.contains(&name));
            let Ok(setting) = self.plugin_setting(Some(id)).await else { return };
            let calls = plugins.iter().map(|plugin| setting.run(plugin, Occasion::Event { name, turn, status }));
            for error in join_all(calls).await.into_iter().filter_map(Result::err) {
                tracing::warn!(session = %id, error = %reins_redact::redact(&error.message), "a listener failed");
            }
        }
    }
}
