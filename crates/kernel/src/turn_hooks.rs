//! The features that take part in every turn.

use std::sync::Arc;

use reins_session::TurnHooks;

use crate::Kernel;
use crate::distil::DistilHook;
use crate::gates::GateHook;
use crate::plugins::ListeningHook;
use crate::reviews::PlanHook;
use crate::turn_snapshots::TurnSnapshotter;

impl Kernel {
    /// They run in this order. One that writes files before a turn goes before the snapshots, so that its work is not
    /// taken for the turn's.
    pub(crate) fn turn_hooks(&self) -> TurnHooks {
        vec![
            Arc::new(TurnSnapshotter::new(self.clone())),
            Arc::new(PlanHook(self.clone())),
            Arc::new(GateHook(self.clone())),
            Arc::new(DistilHook(self.clone())),
            Arc::new(ListeningHook(self.clone())),
        ]
    }
}
