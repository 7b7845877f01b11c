//! Holds calls of the user's MCP servers to the access level, whatever the harness does.
//!
//! A harness should ask before such a call, and then no timeout of its own runs while the user thinks. An approval
//! that it got is good for one call here. A call that comes with none is put to the user now.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use reins_protocol::{Answer, RequestKind, SessionConfig, ToolCall};
use tokio::sync::{Notify, mpsc, oneshot};

use crate::drivers::access::{Verdict, judge, scope};
use crate::{Command, Key, Report, ThreadSpec};

const OWN_KEY: &str = "reins-consent-";
const REFUSED: &str = "The user refused this tool call.";

pub(super) struct Consent {
    project: PathBuf,
    /// Weak, since the channel's end tells the session that the driver is done.
    reports: mpsc::WeakSender<Vec<Report>>,
    stop: Notify,
    state: Mutex<State>,
}

struct State {
    config: SessionConfig,
    /// The harness's open approvals that are about one of the tools, with its name.
    harness_asks: HashMap<Key, String>,
    /// A tool's name for each call of it that the user has allowed, and that has yet to come.
    allowed: Vec<String>,
    waiting: HashMap<Key, oneshot::Sender<Answer>>,
    last_key: u64,
}

/// Withdraws a request of ours if its call is given up.
struct Asking<'a>(&'a Consent, Key);

impl Drop for Asking<'_> {
    fn drop(&mut self) {
        let Self(consent, key) = self;
        if consent.state().waiting.remove(key).is_some()
            && let Some(reports) = consent.reports.upgrade()
        {
            // Failing that, it goes with the turn.
            let _ = reports.try_send(vec![Report::Withdraw { key: key.clone() }]);
        }
    }
}

impl Consent {
    pub fn new(spec: &ThreadSpec, reports: mpsc::WeakSender<Vec<Report>>) -> Self {
        let state = State {
            config: spec.config.clone(),
            harness_asks: HashMap::new(),
            allowed: Vec::new(),
            waiting: HashMap::new(),
            last_key: 0,
        };
        Self { project: spec.launch.cwd.clone(), reports, stop: Notify::new(), state: Mutex::new(state) }
    }

    /// The error is for the model.
    pub async fn obtain(&self, tool: &str, call: ToolCall) -> Result<(), String> {
        let was_allowed = self.use_approval(tool);
        if self.must_ask(&call)? && !was_allowed {
            self.ask(call.clone()).await?;
            // The level may have been lowered meanwhile.
            self.must_ask(&call)?;
        }
        Ok(())
    }

    /// Waits until the user stops the turn.
    pub async fn stopped(&self) {
        self.stop.notified().await;
    }

    pub fn heed(&self, command: Command) -> Option<Command> {
        let mut state = self.state();
        match &command {
            Command::Answer { key, answer } if key.starts_with(OWN_KEY) => {
                let _ = state.waiting.remove(key)?.send(answer.clone());
                return None;
            }
            Command::Answer { key, answer } => {
                let tool = state.harness_asks.remove(key).filter(|_| *answer == Answer::Allow);
                state.allowed.extend(tool);
            }
            Command::Configure(config) => state.config = config.clone(),
            Command::Cancel => self.stop.notify_waiters(),
            Command::Prompt(_) | Command::Steer(_) => {}
        }
        Some(command)
    }

    /// `tool_in` names the tool that a call is for, if it is one of these.
    pub fn hear(&self, report: &Report, tool_in: impl FnOnce(&ToolCall) -> Option<String>) {
        match report {
            Report::Request { key, kind: RequestKind::Approval { call, .. }, .. } if !key.starts_with(OWN_KEY) => {
                let asks = &mut self.state().harness_asks;
                // A harness may use a key again.
                asks.remove(key);
                asks.extend(tool_in(call).map(|tool| (key.clone(), tool)));
            }
            Report::PlanMode(plan) => self.state().config.plan = *plan,
            // The session withdraws our requests now.
            Report::TurnEnded(_) => {
                let mut state = self.state();
                state.allowed.clear();
                state.waiting.clear();
            }
            _ => {}
        }
    }

    fn use_approval(&self, tool: &str) -> bool {
        let mut state = self.state();
        let place = state.allowed.iter().position(|allowed| allowed == tool);
        place.map(|place| state.allowed.swap_remove(place)).is_some()
    }

    fn must_ask(&self, call: &ToolCall) -> Result<bool, String> {
        let verdict = judge(&self.state().config, &self.project, call);
        match verdict {
            Verdict::Refuse(reason) => Err(reason.to_owned()),
            verdict => Ok(verdict == Verdict::Ask),
        }
    }

    async fn ask(&self, call: ToolCall) -> Result<(), String> {
        let (asker, answer) = oneshot::channel();
        let asking = {
            let mut state = self.state();
            state.last_key += 1;
            let key = format!("{OWN_KEY}{}", state.last_key);
            state.waiting.insert(key.clone(), asker);
            Asking(self, key)
        };
        let kind = RequestKind::Approval { scope: Some(scope(&call)), call, reason: None, rules: Vec::new() };
        let request = Report::Request { key: asking.1.clone(), item: None, kind };
        let unanswered = || "Nobody allowed this tool call, so it did not run.".to_owned();
        let reports = self.reports.upgrade().ok_or_else(unanswered)?;
        reports.send(vec![request]).await.map_err(|_| unanswered())?;
        drop(reports);
        match answer.await.map_err(|_| unanswered())? {
            Answer::Allow => Ok(()),
            Answer::Refuse { reason: Some(reason) } => Err(format!("{REFUSED} They said: {reason}")),
            _ => Err(REFUSED.to_owned()),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
