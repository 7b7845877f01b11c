//! The prompts that wait for their turn. It works the same for every harness, since none of them ever sees it.

use reins_protocol::*;

use crate::actor::Actor;
use crate::entering::Entry;

/// Each change saves the whole queue, which these keep cheap.
const MAX_PROMPTS: usize = 50;
const MAX_TEXT_BYTES: usize = 1 << 20;

impl Actor {
    pub async fn change_queue(&mut self, change: QueueChange) -> Result<()> {
        let overtakes = matches!(change, QueueChange::SendNow { .. });
        if matches!(change, QueueChange::BeginEdit { .. }) {
            self.editors.expect_one();
        }
        let queue = changed(self.queue.clone(), change)?;
        self.journal.commit([Event::Queue { queue: queue.clone() }]).await?;
        self.queue = queue;
        if overtakes && let Some(turn) = &mut self.turn {
            turn.overtaken = true;
            self.stop_turn();
        } else if overtakes {
            self.drop_after_hooks();
        }
        Ok(())
    }

    /// No turn runs, and one that began now would cut nothing short.
    pub fn is_free(&self) -> bool {
        let is_hooked = self.hooking.is_some() || self.screening.holds_entry();
        self.turn.is_none() && self.lent.is_none() && !is_hooked && !self.holds.any()
    }

    /// Sends the first prompt, if it is time to.
    pub async fn drain_queue(&mut self) {
        let ready = self.is_free() && self.queue.is_draining();
        let Some(first) = self.queue.prompts.first().filter(|first| ready && !first.editing).cloned() else { return };
        self.enter(Entry::Queued(first)).await;
    }

    /// Puts a hook's prompt before the user's. A queue that is paused stays so.
    pub fn queue_first(&mut self, prompt: Prompt) {
        self.queue.prompts.insert(0, queued(prompt));
        self.journal.push(Event::Queue { queue: self.queue.clone() });
    }

    /// The prompts stay as they were queued. The window keeps what was typed, as a draft.
    pub fn drop_edits(&mut self) {
        self.queue.prompts.iter_mut().for_each(|queued| queued.editing = false);
        self.journal.push(Event::Queue { queue: self.queue.clone() });
    }

    pub fn pause_queue(&mut self, why: Pause) {
        if self.queue.is_draining() {
            self.queue.paused = Some(why);
            self.journal.push(Event::Queue { queue: self.queue.clone() });
        }
    }
}

fn queued(prompt: Prompt) -> QueuedPrompt {
    QueuedPrompt { id: uuid::Uuid::new_v4().simple().to_string()[..8].to_owned(), prompt, editing: false }
}

fn changed(mut queue: Queue, change: QueueChange) -> Result<Queue> {
    let prompts = &mut queue.prompts;
    let index_of = |prompts: &[QueuedPrompt], id: &str| {
        let gone = || {
            ReinsError::new(ErrorCode::TooLate, "This prompt is not in the queue")
                .hint("It may have been sent or taken out.")
        };
        prompts.iter().position(|queued| queued.id == id).ok_or_else(gone)
    };
    match change {
        QueueChange::Add { prompt } => prompts.push(queued(prompt)),
        QueueChange::BeginEdit { id } => {
            let index = index_of(prompts, &id)?;
            prompts[index].editing = true;
        }
        QueueChange::EndEdit { id, prompt } => {
            let index = index_of(prompts, &id)?;
            let prompt = prompt.unwrap_or_else(|| prompts[index].prompt.clone());
            prompts[index] = QueuedPrompt { id, prompt, editing: false };
        }
        QueueChange::Remove { id } => drop(prompts.remove(index_of(prompts, &id)?)),
        QueueChange::Move { id, to } => {
            let moved = prompts.remove(index_of(prompts, &id)?);
            prompts.insert(prompts.len().min(to as usize), moved);
        }
        QueueChange::SendNow { id } => {
            let moved = prompts.remove(index_of(prompts, &id)?);
            prompts.insert(0, QueuedPrompt { editing: false, ..moved });
            queue.paused = None;
        }
        // The window that began an edit may be gone.
        QueueChange::Resume => {
            prompts.iter_mut().for_each(|queued| queued.editing = false);
            queue.paused = None;
        }
    }
    let bytes: usize = queue.prompts.iter().map(|queued| queued.prompt.text.len()).sum();
    if queue.prompts.len() > MAX_PROMPTS || bytes > MAX_TEXT_BYTES {
        return Err(ReinsError::invalid("The queue holds at most 50 prompts and 1 MB of text")
            .hint("Wait for some of them to be sent, or remove some."));
    }
    queue.paused = queue.paused.filter(|_| !queue.prompts.is_empty());
    Ok(queue)
}
