//! `reins cron run`: one run, now and in this process.

use std::process::ExitCode;

use reins_kernel::{Kernel, StartedRun};
use reins_protocol::{ReinsError, Result, ScheduleRun, SessionId};
use serde::Serialize;
use tokio::task::JoinHandle;

use crate::args::Approve;
use crate::language;
use crate::output::Output;
use crate::run::answers::Answerer;
use crate::run::progress::Progress;
use crate::run::{Bookend, CANCELLED, Interrupts, exit_status, interrupts};

type Ending = JoinHandle<Result<ScheduleRun>>;

#[derive(Serialize)]
#[serde(tag = "type", rename = "result")]
struct LastLine<'a> {
    #[serde(flatten)]
    run: &'a ScheduleRun,
    text: &'a str,
}

pub async fn run(kernel: &Kernel, key: String, approve: Option<Approve>, output: &Output) -> Result<ExitCode> {
    let mut interrupts = interrupts().map_err(ReinsError::internal)?;
    let StartedRun { session, ended, .. } = kernel.schedule_run(key).await?;
    let session = tokio::select! {
        session = session => session.ok(),
        _ = interrupts.recv() => return Ok(ExitCode::from(CANCELLED)),
    };
    let mut progress = Progress::new(output);
    let run = match &session {
        Some(session) => attend(kernel, session, ended, approve, interrupts, &mut progress).await?,
        None => Some(ended.await.map_err(ReinsError::internal)??),
    };
    let Some(run) = run else { return Ok(ExitCode::from(CANCELLED)) };
    let mut text = String::new();
    if let Some(session) = session {
        let last = kernel.session_page(session.clone(), None, 0).await?.session.turns;
        text = kernel.session_turns(session, last, last).await?.pop().map(|turn| turn.text).unwrap_or_default();
    }
    if output.json {
        output.json_line(&LastLine { run: &run, text: &text });
    } else {
        progress.finish(&text);
        run.message.iter().for_each(|message| output.progress(&format!("{message}\n")));
        let session = run.session.as_ref().map(|session| format!(" · {session}")).unwrap_or_default();
        output.progress(&format!("{}{session}\n", output.say(language::status(run.status))));
    }
    Ok(ExitCode::from(exit_status(run.status)))
}

/// Shows the session and answers what it asks. With none, a second Ctrl-C would not wait for the run's end.
async fn attend(
    kernel: &Kernel,
    session: &SessionId,
    mut ended: Ending,
    approve: Option<Approve>,
    mut interrupts: Interrupts,
    progress: &mut Progress<'_>,
) -> Result<Option<ScheduleRun>> {
    let output = progress.output;
    if output.json {
        output.json_line(&Bookend::Session { session });
    }
    let mut feed = kernel.session_watch(session.clone(), 0).await?;
    let mut answerer = Answerer::new(kernel, session, approve, output);
    let (mut shown, mut stopping) = (0, false);
    // The run, and the number of its last event.
    let mut end = None;
    loop {
        tokio::select! {
            batch = feed.recv() => for update in batch.ok_or_else(|| ReinsError::internal("the session's feed ended"))? {
                shown = update.seq.unwrap_or(shown);
                progress.show(&update);
                if end.is_none() {
                    answerer.hear(&update.event).await?;
                }
            },
            line = answerer.typed_line() => answerer.take_line(line).await?,
            run = &mut ended, if end.is_none() => {
                let run = run.map_err(ReinsError::internal)??;
                end = Some((run, kernel.session_page(session.clone(), None, 0).await?.seq));
            }
            _ = interrupts.recv() => {
                if std::mem::replace(&mut stopping, true) {
                    return Ok(None);
                }
                kernel.session_stop(session.clone()).await?;
            }
        }
        if let Some((run, _)) = end.take_if(|(_, last)| shown >= *last) {
            return Ok(Some(run));
        }
    }
}
