//! From a prompt, whose attachments are blobs, to what a harness is given.

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use reins_harness::{Input, InputImage};
use reins_protocol::{Prompt, Result};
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
    for image in &prompt.images {
        let base64 = BASE64_STANDARD.encode(store.blob(&image.blob.id).await?);
        input.images.push(InputImage { media_type: image.media_type.clone(), base64 });
    }
    Ok(input)
}
