//! One question to a model, outside any thread.

use reins_protocol::Failure;

use super::{Model, ModelError, Request};
use crate::conversation::{Block, Entry, Step};

/// One attempt, with no tools.
pub async fn ask_once(model: &dyn Model, system: &str, question: &str) -> Result<String, Failure> {
    ask_after(model, system, &[], question).await
}

/// The same, after earlier questions and their answers.
pub async fn ask_after(
    model: &dyn Model,
    system: &str,
    earlier: &[(String, String)],
    question: &str,
) -> Result<String, Failure> {
    let mut entries = Vec::new();
    for (asked, answer) in earlier {
        entries.push(Entry::User { content: asked.clone().into() });
        entries.push(Entry::Step(Step { blocks: vec![Block::Text { text: answer.clone() }], ..Step::default() }));
    }
    entries.push(Entry::User { content: question.to_owned().into() });
    let request = Request { thread: "once", system, tools: &[], entries: &entries, effort: None };
    let reply = model.reply(request, &mut |_| {}).await.map_err(|error| match error {
        ModelError::Overflow { failure, .. } | ModelError::Passing { failure, .. } | ModelError::Final(failure) => {
            failure
        }
    })?;
    Ok(reply
        .blocks
        .into_iter()
        .filter_map(|block| if let Block::Text { text } = block { Some(text) } else { None })
        .collect())
}
