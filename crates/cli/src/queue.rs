//! `reins queue`. Only `send` stays, and so runs queued prompts itself.

use std::process::ExitCode;

use clap::Subcommand;
use reins_kernel::Kernel;
use reins_protocol::{ErrorCode, QueueChange, QueuedPrompt, ReinsError, Result, SessionId, SessionPage, title_of};
use serde_json::json;

use crate::args::Approve;
use crate::output::{Output, table};
use crate::run;

#[derive(Subcommand)]
pub enum QueueCommand {
    /// Show a session's queue
    List { id: String },
    /// Add a prompt, while the app or another command is running a turn of the session
    Add { id: String, prompt: String },
    /// Take a prompt out, by the id that `list` shows
    Remove { id: String, prompt_id: String },
    /// Let a paused queue go on after the turn that is running
    Resume { id: String },
    /// Send the prompts of a paused queue from this terminal, and stay for them as `run` does
    Send {
        id: String,
        /// How to answer approvals [default: ask the terminal; with none, no]
        #[arg(long)]
        approve: Option<Approve>,
    },
}

pub async fn execute(kernel: &Kernel, command: QueueCommand, output: &Output) -> Result<ExitCode> {
    let (QueueCommand::List { id }
    | QueueCommand::Add { id, .. }
    | QueueCommand::Remove { id, .. }
    | QueueCommand::Resume { id }
    | QueueCommand::Send { id, .. }) = &command;
    let session = SessionId::from(id.as_str());
    match command {
        QueueCommand::List { .. } => {}
        QueueCommand::Send { approve, .. } => return send(kernel, session, approve, output).await,
        QueueCommand::Add { prompt, .. } => {
            kernel.queue_change_elsewhere(session.clone(), QueueChange::Add { prompt: prompt.as_str().into() }).await?;
        }
        QueueCommand::Resume { .. } => kernel.queue_change_elsewhere(session.clone(), QueueChange::Resume).await?,
        // It may be done here, since the queue of a session that nothing ran is paused.
        QueueCommand::Remove { prompt_id, .. } => {
            kernel.queue_change(session.clone(), QueueChange::Remove { id: prompt_id }).await?;
        }
    }

    let queue = kernel.session_page(session, None, 0).await?.queue;
    let paused = queue.paused.is_some();
    let prompts: Vec<_> =
        queue.prompts.iter().map(|queued| json!({ "id": queued.id, "text": queued.prompt.text })).collect();
    output.result(&json!({ "prompts": prompts, "paused": paused }), || {
        let row = |QueuedPrompt { id, prompt, .. }: &QueuedPrompt| [id.clone(), title_of(&prompt.text)];
        let state = match paused {
            _ if prompts.is_empty() => output.say(("No prompt is waiting.", "没有等待中的提示。")),
            true => output.say(("The queue is paused.", "队列已暂停。")),
            false => "",
        };
        table(&queue.prompts.iter().map(row).collect::<Vec<_>>()) + state
    });
    Ok(ExitCode::SUCCESS)
}

/// Each is sent as any prompt is, so that a refusal or a failure leaves the rest in the queue.
async fn send(kernel: &Kernel, session: SessionId, approve: Option<Approve>, output: &Output) -> Result<ExitCode> {
    let mut ended = None;
    while ended.is_none_or(|code| code == ExitCode::SUCCESS) {
        let interrupts = run::interrupts().map_err(ReinsError::internal)?;
        let SessionPage { queue, seq, .. } = kernel.session_page(session.clone(), None, 0).await?;
        let Some(QueuedPrompt { id, prompt, .. }) = queue.prompts.into_iter().next() else { break };
        let turn = kernel.session_send(session.clone(), prompt).await?;
        // A window may have taken it out meanwhile.
        match kernel.queue_change(session.clone(), QueueChange::Remove { id }).await {
            Err(error) if error.code != ErrorCode::TooLate => return Err(error),
            _ => {}
        }
        ended = Some(run::follow(kernel, session.clone(), (turn, seq), approve, interrupts, output).await?);
    }
    ended.ok_or_else(|| {
        ReinsError::new(ErrorCode::NotFound, "No prompt is waiting")
            .hint(format!("Send one with `reins run --session {session}`."))
    })
}
