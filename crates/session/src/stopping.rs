//! What a stop does, at each stage of a turn.

use std::time::Duration;

use reins_harness::Command;
use reins_protocol::{Notice, Pause, TurnStatus};
use tokio::time::Instant;

use crate::actor::Actor;
use crate::hooking::Phase;
use crate::thread::Thread;
use crate::turn::RunningTurn;

/// How long a harness gets to obey a stop. With the time to kill it, a stop takes under 5 s.
const STOP_GRACE: Duration = Duration::from_secs(3);

impl Actor {
    pub fn stop(&mut self) {
        self.pause_queue(Pause::Stopped);
        self.drop_after_hooks();
        self.screening.stop();
        self.askers.withdraw(|request| request.origin.is_none(), &mut self.journal);
        self.stop_turn();
    }

    pub fn stop_turn(&mut self) {
        let harness_is_ready = self.thread.as_ref().is_some_and(Thread::is_open);
        let has_background_work = self.has_background_work();
        match &mut self.turn {
            Some(turn) if turn.stop_by.is_some() => {}
            Some(turn) if matches!(turn.phase, Phase::Ending { .. }) => {
                (turn.stop_by, turn.stopped_at_end) = (Some(Instant::now() + STOP_GRACE), true);
                if has_background_work {
                    self.end_thread(Thread::kill);
                }
            }
            // The harness has not heard of the turn, so it has nothing to cancel.
            Some(RunningTurn { phase: Phase::Preparing { harness_is_busy }, .. }) => {
                if harness_is_ready && !has_background_work && !*harness_is_busy {
                    self.end_turn(TurnStatus::Cancelled, None);
                } else {
                    self.abandon(TurnStatus::Cancelled, None);
                }
            }
            Some(turn) if harness_is_ready => {
                turn.stop_by = Some(Instant::now() + STOP_GRACE);
                self.screening.withdraw(|_, _| true);
                self.requests.withdraw(|_, _| true, &mut self.journal);
                self.tell(Command::Cancel);
            }
            Some(_) => self.abandon(TurnStatus::Cancelled, None),
            // No turn will end to show that the harness obeyed, so it is not asked.
            None if has_background_work => self.end_thread(Thread::kill),
            None => {}
        }
    }

    pub fn force_stop(&mut self) {
        if self.is_ending() {
            return self.finish_turn();
        }
        self.notice(Notice::ForcedStop, "");
        self.abandon(TurnStatus::Cancelled, None);
    }
}
