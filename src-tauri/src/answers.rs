//! Writes the answers to the page's first calls into it, at each load. It then draws as soon as its script has run.

use std::borrow::Cow;
use std::time::Duration;

use reins_kernel::Kernel;
use serde_json::Value;
use tauri::async_runtime::block_on;
use tauri::http::{Request, Response};
use tokio::task::block_in_place;
use tokio::time::timeout;

/// After this the page goes without them, and shows that it is loading.
const PATIENCE: Duration = Duration::from_millis(200);

pub fn add_to_page(kernel: &Kernel, request: &Request<Vec<u8>>, response: &mut Response<Cow<'static, [u8]>>) {
    if request.uri().path() == "/"
        && let Ok(answers) = block_in_place(|| block_on(async { timeout(PATIENCE, kernel.first_answers()).await }))
    {
        response.body_mut().to_mut().extend(element(answers.into()).bytes());
    }
}

/// `transport.ts` reads it. With no `<` in the data, nothing there can end it.
fn element(answers: Value) -> String {
    format!(r#"<script type="application/json" id="answers">{}</script>"#, answers.to_string().replace('<', r"\u003c"))
}

#[test]
fn text_cannot_end_the_element() {
    let answers = Value::from(["</script><!-- \\<b>"]);
    let element = element(answers.clone());
    let data = element.split_once('>').unwrap().1.strip_suffix("</script>").unwrap();
    assert!(!data.contains('<'));
    assert_eq!(serde_json::from_str::<Value>(data).unwrap(), answers);
}
