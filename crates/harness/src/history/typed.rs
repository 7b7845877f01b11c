//! Tells what the user typed from what harnesses and editors put into the user's messages.

const INJECTED: &str = "system-reminder system_reminder ide_opened_file ide_selection ide_diagnostics \
    local-command-caveat local-command-stdout local-command-stderr bash-stdout bash-stderr task-notification \
    user-prompt-submit-hook session-start-hook command-message environment_context user_instructions user_info \
    subagent_notification turn_aborted additional_data project_context skill file reins-instructions";

/// What is left of the blocks of a message. Empty if the user typed none of it.
pub fn typed(blocks: &[String]) -> String {
    let typed: Vec<_> = blocks.iter().map(|block| of_block(block)).filter(|text| !text.is_empty()).collect();
    typed.join("\n")
}

/// For a harness that gives a prompt back as it was sent, where nothing else is known to be put into it.
pub fn without_instructions(prompt: &str) -> &str {
    after(prompt, reins_protocol::INSTRUCTIONS_TAG).map_or(prompt, str::trim_start)
}

fn of_block(block: &str) -> String {
    let mut text = block.trim();
    // Only at either end: in the middle, it is the user who writes of such a tag.
    while let Some(rest) = INJECTED.split(' ').find_map(|tag| after(text, tag).or_else(|| before(text, tag))) {
        text = rest.trim();
    }
    if text.starts_with("<command-name>") {
        let part = |tag| inside(text, tag).unwrap_or_default();
        return format!("{} {}", part("command-name"), part("command-args")).trim().to_owned();
    }
    if let Some(command) = inside(text, "bash-input").filter(|_| text.starts_with("<bash-input>")) {
        return format!("!{command}");
    }
    let query = inside(text, "user_query").filter(|_| text.starts_with('<'));
    let from_editor = || text.strip_prefix("# Context from my IDE")?.split_once("## My request for Codex:");
    query.or_else(|| Some(from_editor()?.1)).unwrap_or(text).trim().to_owned()
}

fn after<'t>(text: &'t str, tag: &str) -> Option<&'t str> {
    let rest = text.strip_prefix('<')?.strip_prefix(tag).filter(|rest| rest.starts_with(['>', ' ']))?;
    Some(rest.split_once(&format!("</{tag}>"))?.1)
}

fn before<'t>(text: &'t str, tag: &str) -> Option<&'t str> {
    let rest = text.strip_suffix('>')?.strip_suffix(tag)?.strip_suffix("</")?;
    Some(rest.rsplit_once(&format!("\n<{tag}>"))?.0)
}

fn inside<'t>(text: &'t str, tag: &str) -> Option<&'t str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0.trim())
}
