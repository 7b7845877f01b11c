//! Follows which sessions are at work, and keeps the machine awake while a turn runs.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;

use reins_kernel::Kernel;
use reins_protocol::{Change, Result, Session, SessionId, SessionState, Shelf};
use tauri::async_runtime::spawn;
use tauri::{AppHandle, Manager};

const MOST_BUSY: u32 = 200;

/// The sessions that are not idle, whichever process runs them.
#[derive(Default)]
pub struct Activity(Mutex<HashMap<SessionId, SessionState>>);

impl Activity {
    pub fn busy(&self) -> Vec<SessionId> {
        self.states().keys().cloned().collect()
    }

    fn states(&self) -> MutexGuard<'_, HashMap<SessionId, SessionState>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn follow(app: &AppHandle, kernel: Kernel) {
    let app = app.clone();
    spawn(async move {
        if let Err(error) = track(&app.state(), &kernel).await {
            tracing::warn!(%error, "running turns cannot be followed");
        }
    });
}

async fn track(activity: &tauri::State<'_, Activity>, kernel: &Kernel) -> Result<()> {
    let (awake, wishes) = mpsc::channel();
    thread::spawn(|| keep_awake(wishes));
    let (mut changes, mut settings) = (kernel.changes_watch().await?, kernel.settings_watch().await?);
    let (mut allowed, mut wished) = (false, false);
    loop {
        tokio::select! {
            Some(change) = changes.recv() => apply(activity, kernel, change).await,
            Some(state) = settings.recv() => allowed = state.settings.keep_awake,
            else => return Ok(()),
        }
        // A turn that waits for the user gets nowhere, however long the machine stays up.
        let wish = allowed && activity.states().values().any(|state| *state == SessionState::Running);
        if wish != std::mem::replace(&mut wished, wish) {
            let _ = awake.send(wish);
        }
    }
}

async fn apply(activity: &Activity, kernel: &Kernel, change: Change) {
    match change {
        // Its parent, or its parent's team, is at work for as long as it is.
        Change::Session { session } if session.parent.is_some() => {}
        Change::Session { session } if state_of(&session) == SessionState::Idle => {
            activity.states().remove(&session.id);
        }
        Change::Session { session } => {
            activity.states().insert(session.id.clone(), state_of(&session));
        }
        Change::Reload | Change::Replaced { .. } => match kernel.session_list(Shelf::Busy, None, None, MOST_BUSY).await
        {
            Ok(busy) => {
                *activity.states() = busy.iter().map(|session| (session.id.clone(), state_of(session))).collect()
            }
            Err(error) => tracing::warn!(%error, "the sessions at work cannot be listed"),
        },
        _ => {}
    }
}

/// A lead is idle between its turns, while its team works on.
fn state_of(session: &Session) -> SessionState {
    match session.state {
        SessionState::Idle if session.team_is_active() => SessionState::Running,
        state => state,
    }
}

/// Runs on a thread of its own: Windows ties the request to the thread that made it, and on Linux it blocks.
fn keep_awake(wishes: mpsc::Receiver<bool>) {
    let mut _request = None;
    for wish in wishes {
        _request = None;
        if wish {
            let mut request = keepawake::Builder::default();
            request.idle(true).reason("A turn is running").app_name("Reins").app_reverse_domain("app.reins.desktop");
            _request = request.create().inspect_err(|error| tracing::info!(%error, "the machine may sleep")).ok();
        }
    }
}
