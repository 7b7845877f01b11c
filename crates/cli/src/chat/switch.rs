//! `/switch`.

use reins_protocol::{ErrorCode, HandoffMode, HandoffRequest, Prompt, ReinsError, Result};

use super::Chat;
use crate::handoff::mode_named;

pub async fn switch(chat: &mut Chat, words: &str) -> Result<()> {
    let (harness, mode, dry_run, text) = parse(words)?;
    let id = chat.begun().map_err(|error| error.hint(format!("`/new {harness}` begins with that harness.")))?;
    let mut prompt = Prompt { images: chat.images.clone(), ..text.into() };
    chat.with.iter().for_each(|harness| prompt.name_harness(harness));
    let request = HandoffRequest::new(harness.to_lowercase().as_str().into(), mode, prompt);
    if dry_run {
        let packet = chat.kernel.handoff_packet(&id, request).await?;
        let json = serde_json::json!({ "type": "packet", "packet": packet });
        chat.output.result(&json, || format!("{}\n", packet.text.trim_end()));
        return Ok(());
    }
    chat.ask_for_trust().await?;
    let turn = chat.kernel.handoff_send(id, request).await?;
    chat.images.clear();
    chat.with.clear();
    if let Some(open) = &mut chat.open {
        open.awaited = Some(turn);
    }
    Ok(())
}

/// The harness, the mode, whether only to show the packet, and the prompt. A mode is a flag, since a prompt may well
/// begin with "review".
fn parse(words: &str) -> Result<(&str, HandoffMode, bool, &str)> {
    fn first_word(words: &str) -> (&str, &str) {
        words.split_once(char::is_whitespace).map_or((words, ""), |(word, rest)| (word, rest.trim_start()))
    }
    let wrong = |message: String| {
        ReinsError::new(ErrorCode::Usage, message)
            .hint("It is written `/switch HARNESS [--mode continue|run-plan|review|reanalyze] [--dry-run] [PROMPT]`.")
    };
    let ((harness, mut rest), mut mode, mut dry_run) = (first_word(words), HandoffMode::Continue, false);
    if harness.starts_with('-') {
        return Err(wrong("The harness comes first".into()));
    }
    loop {
        rest = match first_word(rest) {
            ("--dry-run", after) => {
                dry_run = true;
                after
            }
            ("--mode", after) => {
                let (name, after) = first_word(after);
                mode = mode_named(name).ok_or_else(|| wrong(format!("There is no mode `{name}`")))?;
                after
            }
            (flag, _) if flag.starts_with("--") => return Err(wrong(format!("There is no flag `{flag}`"))),
            _ => return Ok((harness, mode, dry_run, rest)),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_prompt_is_what_follows_the_flags() {
        assert_eq!(parse("pi").unwrap(), ("pi", HandoffMode::Continue, false, ""));
        assert_eq!(parse("pi review it's --mode").unwrap(), ("pi", HandoffMode::Continue, false, "review it's --mode"));
        assert_eq!(parse("pi  --mode Review --dry-run 看看").unwrap(), ("pi", HandoffMode::Review, true, "看看"));
        for wrong in ["--mode review pi", "pi --mode", "pi --mode=review"] {
            assert_eq!(parse(wrong).unwrap_err().code, ErrorCode::Usage);
        }
    }
}
