//! `reins queue`. This process ends at once, so it never runs a queued prompt itself.

use clap::Subcommand;
use reins_kernel::Kernel;
use reins_protocol::{QueueChange, QueuedPrompt, Result, SessionId, title_of};
use serde_json::json;

use crate::output::{Output, table};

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
}

pub async fn execute(kernel: &Kernel, command: QueueCommand, output: &Output) -> Result<()> {
    let (QueueCommand::List { id }
    | QueueCommand::Add { id, .. }
    | QueueCommand::Remove { id, .. }
    | QueueCommand::Resume { id }) = &command;
    let session = SessionId::from(id.as_str());
    match command {
        QueueCommand::List { .. } => {}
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
    Ok(())
}
