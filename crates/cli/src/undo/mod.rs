//! `reins undo`, `reins redo` and `reins recover`.

pub mod recover;
mod report;
mod words;

use clap::{Args, value_parser};
use reins_kernel::Kernel;
use reins_protocol::{Result, SessionId, TurnNumber, UndoRequest, UndoScope, UndoTarget};

pub use self::report::Report;
pub use self::words::no_undo;
use crate::output::Output;

#[derive(Args)]
pub struct UndoArgs {
    /// The session
    id: String,
    /// How many of the latest turns go back [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    turns: Option<u32>,
    #[command(flatten)]
    pub flags: UndoFlags,
}

// What `/undo` in a chat takes too.
#[derive(Args)]
pub struct UndoFlags {
    /// Undo this turn and all after it
    #[arg(long, value_name = "TURN", conflicts_with = "turns", value_parser = value_parser!(u32).range(1..))]
    from: Option<TurnNumber>,
    /// Say what would happen, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Only the files go back; the model is told which
    #[arg(long, conflicts_with = "conversation")]
    files: bool,
    /// Only the conversation goes back
    #[arg(long)]
    conversation: bool,
    /// Also undo a change that may be someone else's: a listed file, a folder, or . for all; may be repeated
    #[arg(long = "pick", value_name = "PATH", conflicts_with = "conversation")]
    picks: Vec<String>,
}

#[derive(Args)]
pub struct RedoArgs {
    /// The session
    id: String,
    /// Say what would happen, and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

/// An undo or a redo, as it was asked for.
pub struct Order {
    request: UndoRequest,
    dry_run: bool,
}

impl Order {
    pub fn undo(turns: Option<u32>, UndoFlags { from, dry_run, files, conversation, picks }: UndoFlags) -> Self {
        let target = from.map_or(UndoTarget::Last { count: turns.unwrap_or(1) }, |turn| UndoTarget::From { turn });
        let scope = match (files, conversation) {
            (true, _) => UndoScope::Files,
            (_, true) => UndoScope::Conversation,
            _ => UndoScope::Both,
        };
        Self { request: UndoRequest { target, scope, picks, seen: None }, dry_run }
    }

    pub fn redo(dry_run: bool) -> Self {
        let request = UndoRequest { target: UndoTarget::Redo, scope: UndoScope::Both, picks: Vec::new(), seen: None };
        Self { request, dry_run }
    }

    pub async fn carry_out(self, kernel: &Kernel, session: SessionId) -> Result<Report> {
        let plan = match self.dry_run {
            true => kernel.undo_preview(session, self.request).await?,
            false => kernel.undo_apply(session, self.request).await?,
        };
        Ok(Report { plan, dry_run: self.dry_run })
    }
}

pub async fn undo(kernel: &Kernel, UndoArgs { id, turns, flags }: UndoArgs, output: &Output) -> Result<()> {
    let report = Order::undo(turns, flags).carry_out(kernel, id.as_str().into()).await?;
    output.result(&report.json(), || report.text(output, &format!("reins redo {id}")));
    Ok(())
}

pub async fn redo(kernel: &Kernel, RedoArgs { id, dry_run }: RedoArgs, output: &Output) -> Result<()> {
    let report = Order::redo(dry_run).carry_out(kernel, SessionId(id)).await?;
    output.result(&report.json(), || report.text(output, ""));
    Ok(())
}
