//! One hook, from its start to the end of its whole tree, and what its answer means.

use std::time::Duration;

use reins_process::{Interpreter, Launch, StderrTail, plain_text};
use reins_protocol::{Hook, HookEvent};
use reins_redact::redact;
use serde::Deserialize;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

const MOST_OUTPUT_BYTES: usize = 64 << 10;
const MOST_CONTEXT_BYTES: usize = 16 << 10;
const MOST_REASON_BYTES: usize = 2 << 10;
const REFUSING_STATUS: i32 = 2;
const NO_REASON: &str = "it gave no reason";

/// Its texts are plain, redacted and bounded.
#[derive(Debug, Default, PartialEq)]
pub struct Said {
    pub context: Option<String>,
    pub refusal: Option<String>,
}

/// An unknown field is an error, since it may be meant to refuse.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Printed {
    context: Option<String>,
    refuse: Option<String>,
}

/// An error says how it failed, and follows "it". `place` says where and with what environment it runs.
pub async fn run(hook: &Hook, place: &Launch, input: &str) -> Result<Said, String> {
    let stderr = StderrTail::default();
    let launch = Interpreter::plain(&place.env).launch_piped(&hook.command, place);
    let mut child = launch.spawn(&stderr).map_err(|error| format!("did not start: {error}"))?;
    let (stdin, stdout) = (child.stdin.take(), child.stdout.take());
    let feed = async {
        // It need not read its input, and then this fails or never ends.
        if let Some(mut stdin) = stdin {
            let _ = stdin.write_all(format!("{input}\n").as_bytes()).await;
        }
        std::future::pending().await
    };
    let hear = async {
        let mut output = Vec::new();
        if let Some(stdout) = stdout {
            let read = stdout.take(MOST_OUTPUT_BYTES as u64 + 1).read_to_end(&mut output).await;
            read.map_err(|error| format!("could not be heard: {error}"))?;
        }
        if output.len() > MOST_OUTPUT_BYTES {
            return Err("printed more than 64 KB".to_owned());
        }
        let status = child.wait().await.map_err(|error| format!("could not be waited for: {error}"))?;
        Ok((status.code(), output))
    };
    let ended = tokio::select! {
        ended = hear => ended,
        never = feed => never,
        () = tokio::time::sleep(Duration::from_secs(hook.timeout.into())) => {
            Err(format!("timed out after {} s", hook.timeout))
        }
    };
    child.terminate().await;
    let (code, output) = ended?;
    meaning(hook.event, code, &String::from_utf8_lossy(&output), &stderr.text())
}

pub fn meaning(event: HookEvent, code: Option<i32>, stdout: &str, stderr: &str) -> Result<Said, String> {
    let stdout = stdout.trim_start_matches('\u{feff}').trim();
    let reason = |text: &str| tidy(text, MOST_REASON_BYTES);
    let refusal = |text: &str| reason(text).unwrap_or_else(|| NO_REASON.to_owned());
    // Serde would take a list for the fields in their order.
    let printed = stdout.starts_with('{').then(|| serde_json::from_str::<Printed>(stdout));
    match (code, printed) {
        (Some(REFUSING_STATUS), Some(Ok(Printed { refuse: Some(text), .. }))) => {
            Ok(Said { context: None, refusal: Some(refusal(&text)) })
        }
        (Some(REFUSING_STATUS), _) => {
            Ok(Said { context: None, refusal: Some(reason(stderr).unwrap_or_else(|| refusal(stdout))) })
        }
        (Some(0), Some(Ok(Printed { context, refuse }))) => Ok(Said {
            context: context.and_then(|text| tidy(&text, MOST_CONTEXT_BYTES)),
            refusal: refuse.as_deref().map(refusal),
        }),
        (Some(0), Some(Err(error))) => {
            Err(format!("printed JSON that is not understood: {}", refusal(&error.to_string())))
        }
        (Some(0), None) if stdout.is_empty() || event == HookEvent::SessionStart => {
            Ok(Said { context: tidy(stdout, MOST_CONTEXT_BYTES), refusal: None })
        }
        (Some(0), None) => Err(format!(
            "printed something other than a JSON object, which belongs on stderr: {:.200}",
            reason(stdout).unwrap_or_default()
        )),
        (code, _) => {
            let how = code.map_or("was ended by a signal".to_owned(), |code| format!("exited with {code}"));
            Err(reason(stderr).map_or(how.clone(), |words| format!("{how}: {words}")))
        }
    }
}

/// Redacted before it is cut, so that a secret at the cut is still seen whole.
fn tidy(text: &str, most_bytes: usize) -> Option<String> {
    let mut text = redact(plain_text(text).trim()).into_owned();
    if text.len() > most_bytes {
        text.truncate(text.floor_char_boundary(most_bytes));
        text.push('…');
    }
    Some(text).filter(|text| !text.is_empty())
}
