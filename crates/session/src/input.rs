//! From a prompt, whose attachments are blobs, to what a harness is given.

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use reins_harness::{Input, InputImage};
use reins_protocol::{Chip, ChipSource, Prompt, Result};
use reins_store::Store;

pub async fn input_of(store: &Store, prompt: &Prompt) -> Result<Input> {
    let mut input = Input { text: prompt.text.clone(), ..Input::default() };
    for paste in &prompt.pastes {
        let pasted = store.blob(&paste.blob.id).await?;
        let _ = write!(input.text, "\n\n<pasted>\n{}\n</pasted>", String::from_utf8_lossy(&pasted).trim_end());
    }
    input.text.push_str(&crate::references::pages(store, prompt).await?);
    let named: Vec<_> = prompt.harnesses().into_iter().map(|harness| harness.as_str()).collect();
    if !named.is_empty() {
        let _ = write!(
            input.text,
            "\n\nThe user has named these harnesses, which are other coding agents. You may hand work to them with \
             Reins's tools, such as `delegate`, by these ids: {}.",
            named.join(", ")
        );
    }
    input.has_stray_mention = has_stray_mention(&input.text, prompt);
    for image in &prompt.images {
        let base64 = BASE64_STANDARD.encode(store.blob(&image.blob.id).await?);
        input.images.push(InputImage { media_type: image.media_type.clone(), base64 });
    }
    Ok(input)
}

/// A slash command is the user's own, and must stay one.
fn has_stray_mention(text: &str, prompt: &Prompt) -> bool {
    let is_stray = |mention: &str| {
        let mention = mention.trim_start_matches('"');
        let word = mention.split(char::is_whitespace).next().unwrap_or_default();
        let leads_out = word.starts_with(['/', '\\', '~']) || word.contains("..") || word.get(1..2) == Some(":");
        let attaches = |chip: &Chip| matches!(&chip.source, ChipSource::File { path } if mention.starts_with(path));
        leads_out && !prompt.chips.iter().any(attaches)
    };
    // As in `from "@/lib"` or `$@`, which no harness takes for a file.
    let is_code = |before: &str| before.ends_with(|c: char| c.is_ascii_alphanumeric() || "\"'$".contains(c));
    !text.starts_with('/') && text.match_indices('@').any(|(at, _)| !is_code(&text[..at]) && is_stray(&text[at + 1..]))
}

#[test]
fn a_mention_is_stray_if_it_leads_out_of_the_project() {
    let is_stray = |text| has_stray_mention(text, &Prompt::default());
    assert_eq!(["@/etc/a", "see @../a", "看。@~/a", "see @\"/a b\""].map(is_stray), [true; 4]);
    assert_eq!(["@src/a", "import a from \"@/lib\"", "echo $@..", "/read @/a"].map(is_stray), [false; 4]);
}
