//! One of the user's commands, from its start to the end of its whole tree.

use std::path::PathBuf;
use std::time::Duration;

use reins_process::{Interpreter, Launch, StderrTail};
use reins_protocol::CheckStatus;
use tokio::io::AsyncReadExt;
use tokio::time::{Instant, sleep, timeout_at};
use tokio_util::sync::CancellationToken;

const CHUNK: usize = 64 << 10;
/// The pipe closes when the tree is gone, unless it was handed to a process outside it.
const DRAIN_PATIENCE: Duration = Duration::from_millis(250);
/// More than a pipe can hold.
const DRAIN_CHUNKS: usize = 32;

pub enum Command {
    /// For the shell.
    Line(String),
    /// A program and its arguments, which are never read as shell text.
    Arguments(Vec<String>),
}

impl Command {
    fn launch(&self, place: &Launch) -> Launch {
        match self {
            Self::Line(line) => Interpreter::plain(&place.env).launch(line, place),
            Self::Arguments(arguments) => {
                // The shell only joins stderr to stdout, and then gives way to the program.
                let mut launch = Interpreter::Sh.launch(r#"exec "$@""#, place);
                let mut arguments = arguments.iter().map(PathBuf::from);
                if cfg!(windows) {
                    (launch.program, launch.args) = (arguments.next().unwrap_or_default(), Vec::new());
                } else {
                    launch.args.push("reins".into());
                }
                launch.args.extend(arguments.map(PathBuf::into_os_string));
                launch
            }
        }
    }
}

/// Gives how it ended and its exit code. `place` says where and with what environment it runs.
pub(super) async fn run(
    command: &Command,
    seconds: u32,
    place: &Launch,
    cancel: &CancellationToken,
    mut print: impl FnMut(&str),
) -> (CheckStatus, Option<i32>) {
    let stderr = StderrTail::default();
    let mut child = match command.launch(place).spawn(&stderr) {
        Ok(child) => child,
        Err(error) => {
            print(&format!("The command did not start: {error}\n"));
            return (CheckStatus::Failed, None);
        }
    };
    child.stdin = None;
    let Some(mut stdout) = child.stdout.take() else { return (CheckStatus::Failed, None) };
    // It holds the start of a character that a read has split.
    let mut decoder = encoding_rs::UTF_8.new_decoder_without_bom_handling();
    let mut take = |bytes: &[u8], is_last: bool| {
        let mut text = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let _ = decoder.decode_to_string(bytes, &mut text, is_last);
        print(&text);
    };

    let mut chunk = vec![0; CHUNK];
    let mut time_up = std::pin::pin!(sleep(Duration::from_secs(seconds.into())));
    let mut is_open = true;
    let ending = loop {
        tokio::select! {
            read = stdout.read(&mut chunk), if is_open => match read {
                Ok(length @ 1..) => take(&chunk[..length], false),
                _ => is_open = false,
            },
            status = child.wait() => break match status {
                Ok(status) if status.success() => (CheckStatus::Passed, status.code()),
                status => (CheckStatus::Failed, status.ok().and_then(|status| status.code())),
            },
            () = &mut time_up => break (CheckStatus::TimedOut, None),
            () = cancel.cancelled() => break (CheckStatus::Cancelled, None),
        }
    };
    child.terminate().await;
    let deadline = Instant::now() + DRAIN_PATIENCE;
    for _ in 0..DRAIN_CHUNKS {
        let Ok(Ok(length @ 1..)) = timeout_at(deadline, stdout.read(&mut chunk)).await else { break };
        take(&chunk[..length], false);
    }
    // What the shell says before it has joined stderr to stdout, such as a syntax error.
    take(stderr.text().as_bytes(), true);
    ending
}
