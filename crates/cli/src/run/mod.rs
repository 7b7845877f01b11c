//! `reins run`: one turn, from prompt to result.

pub mod answers;
pub mod course;
pub mod progress;
pub mod setup;

use std::process::ExitCode;

use reins_kernel::Kernel;
use reins_protocol::*;
use serde::Serialize;
use tokio::time::{Instant, sleep_until};

use self::answers::Answerer;
use self::course::Course;
use self::progress::Progress;
use crate::args::{Approve, RunArgs};
use crate::gate::{self, Sequel};
use crate::language;
use crate::output::Output;
use crate::team::{self, news::News};

pub const CANCELLED: u8 = 130;

/// What `--json` prints before a session's events, and after a turn's.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Bookend<'a> {
    Session {
        session: &'a SessionId,
    },
    Result {
        session: &'a SessionId,
        status: TurnStatus,
        text: String,
        failure: Option<Failure>,
        #[serde(skip_serializing_if = "Option::is_none")]
        team: Option<TeamSummary>,
    },
}

pub async fn run(kernel: &Kernel, args: RunArgs, output: &Output) -> Result<ExitCode> {
    let prompt = setup::prompt(kernel, &args).await?;
    let mut interrupts = self::interrupts().map_err(ReinsError::internal)?;
    let mut cancels = self::interrupts().map_err(ReinsError::internal)?;
    let unsent = |error| setup::keep_unsent(&args, &prompt, error);
    let setup::Prepared { session, replaced } = match setup::prepare(kernel, &args, &prompt, &mut cancels, output).await
    {
        Err(_) if futures::FutureExt::now_or_never(interrupts.recv()).is_some() => {
            return Ok(ExitCode::from(CANCELLED));
        }
        prepared => prepared.map_err(unsent)?,
    };
    let head = kernel.session_page(session.clone(), None, 0).await?.seq;
    let sending = kernel.session_send(session.clone(), prompt.clone());
    let sent = stopping_on(&mut cancels, kernel, &session, sending).await;
    if let (Err(_), Some(config)) = (&sent, replaced) {
        // The refusal is the error to report.
        let _ = kernel.session_configure(session.clone(), config).await;
    }
    if sent.is_err() && futures::FutureExt::now_or_never(interrupts.recv()).is_some() {
        return Ok(ExitCode::from(CANCELLED));
    }
    follow(kernel, session, (sent.map_err(unsent)?, head), args.flags.approve, interrupts, output).await
}

/// A prompt may wait long for the user's hooks, and a stop ends those.
pub async fn stopping_on<T>(
    cancels: &mut Interrupts,
    kernel: &Kernel,
    session: &SessionId,
    sending: impl Future<Output = T>,
) -> T {
    let stop = async {
        cancels.recv().await;
        let _ = kernel.session_stop(session.clone()).await;
        std::future::pending().await
    };
    tokio::select! {
        sent = sending => sent,
        never = stop => never,
    }
}

/// Sees a turn that began after the event `head` through to its result.
pub async fn follow(
    kernel: &Kernel,
    session: SessionId,
    (turn, head): (TurnNumber, Seq),
    approve: Option<Approve>,
    mut interrupts: Interrupts,
    output: &Output,
) -> Result<ExitCode> {
    if output.json {
        output.json_line(&Bookend::Session { session: &session });
    }
    let mut progress = Progress::new(output);
    let mut course = Course::new(turn, kernel.runs_here(&session).await);
    let stopped = attend(kernel, (&session, head), &mut course, approve, &mut interrupts, &mut progress).await?;
    if course.abandoned {
        return Ok(ExitCode::from(CANCELLED));
    }

    let first = turn;
    let (turn, mut status, mut failure) = course.ended.unwrap_or((turn, TurnStatus::Interrupted, None));
    if turn != first
        && let Some(held) = crate::gate_reviews::held_back(kernel, &session, first).await?
    {
        (status, failure) = (TurnStatus::Failed, Some(held));
    }
    if stopped {
        status = TurnStatus::Cancelled;
    }
    let text = kernel.session_turns(session.clone(), turn, turn).await?.pop().map(|turn| turn.text).unwrap_or_default();
    let team = if course.has_team { kernel.session_page(session.clone(), None, 0).await?.session.team } else { None };
    if output.json {
        output.json_line(&Bookend::Result { session: &session, status, text, failure, team });
    } else {
        progress.finish(&text);
        if let Some(failure) = &failure {
            output.progress(&explain(kernel, &session, failure, output).await);
        }
        if team.is_some_and(|team| team.needs_user) {
            output.progress(&team::needs(kernel, &session, output).await?);
        }
        if let waiting @ 1.. = kernel.session_page(session.clone(), None, 0).await?.session.queued {
            let (label, send) = (output.say(("Queued prompts", "排队中的提示")), output.say(("send with", "发送：")));
            output.progress(&format!("{label}: {waiting} · {send} reins queue send {session}\n"));
        }
        let (ended, go_on) = (output.say(language::status(status)), output.say(("continue with", "继续：")));
        output.progress(&format!("{ended} · {go_on} reins run --session {session}\n"));
    }
    Ok(ExitCode::from(exit_status(status)))
}

/// Shows what follows the event `head`, and answers what it asks, until the course is run. Says whether Ctrl-C came.
pub async fn attend(
    kernel: &Kernel,
    (session, head): (&SessionId, Seq),
    course: &mut Course,
    approve: Option<Approve>,
    interrupts: &mut Interrupts,
    progress: &mut Progress<'_>,
) -> Result<bool> {
    let output = progress.output;
    let mut feed = kernel.session_watch(session.clone(), head).await?;
    let mut answerer = Answerer::new(kernel, session, approve, output);
    let mut news = News::default();
    let mut stopping = false;
    loop {
        tokio::select! {
            batch = feed.recv() => for update in batch.ok_or_else(|| ReinsError::internal("the session's feed ended"))? {
                progress.show(&update);
                if let Some((_, line)) = news.line(kernel, session, &update.event, output).await {
                    progress.say(&line);
                }
                if course.may_answer(&update.event) {
                    answerer.hear(&update.event).await?;
                }
                if matches!(update.event, Event::TurnEnded { .. }) && !stopping && course.task.is_none() {
                    progress.end_line();
                    match gate::after_turn(kernel, session, &update, interrupts, output).await? {
                        Sequel::Round => course.expect_round(),
                        Sequel::Interrupted if !course.team_works => stopping = true,
                        Sequel::Interrupted => {
                            stopping = true;
                            stop(kernel, session, course).await?;
                        }
                        Sequel::Nothing => {}
                    }
                }
                course.follow(update.event);
                if course.overtaken {
                    break;
                }
            },
            line = answerer.typed_line() => answerer.take_line(line).await?,
            _ = interrupts.recv() => {
                // A second Ctrl-C does not wait for the harness.
                if std::mem::replace(&mut stopping, true) {
                    course.abandoned = true;
                    return Ok(true);
                }
                stop(kernel, session, course).await?;
            }
            () = sleep_until(course.done_at().unwrap_or_else(Instant::now)), if course.done_at().is_some() => {}
        }
        if course.done_at().is_some_and(|at| at <= Instant::now()) {
            // Its result is about to be read here. If that cannot be saved, a dot in the sidebar is the only harm.
            if std::mem::take(&mut course.unread) {
                let _ = kernel.session_mark(session.clone(), Mark::Unread, false).await;
            }
            if course.overtaken || kernel.release(session).await {
                return Ok(stopping);
            }
            course.hold_back();
        }
    }
}

/// Stopping a session also cancels its delegates, and pauses its team.
async fn stop(kernel: &Kernel, session: &SessionId, course: &Course) -> Result<()> {
    let Some((task, _)) = course.task else { return kernel.session_stop(session.clone()).await };
    match kernel.team_act(session.clone(), TeamAction::CancelTask { task }).await {
        Err(error) if error.code != ErrorCode::TooLate => Err(error),
        _ => Ok(()),
    }
}

pub fn exit_status(status: TurnStatus) -> u8 {
    match status {
        TurnStatus::Completed => 0,
        TurnStatus::Cancelled => CANCELLED,
        _ => 1,
    }
}

/// Lines that say what went wrong, and what to do next.
pub async fn explain(kernel: &Kernel, session: &SessionId, failure: &Failure, output: &Output) -> String {
    let Failure { class, message, stderr } = failure;
    let stderr = stderr.as_ref().map(|stderr| format!("{stderr}\n")).unwrap_or_default();
    let Ok(page) = kernel.session_page(session.clone(), None, 0).await else { return format!("{stderr}{message}\n") };
    // After a handoff that failed, the session is no longer with the harness that did.
    let handoff = page.turns.last().and_then(|turn| turn.handoff.as_ref());
    let refused = handoff.filter(|handoff| handoff.state == HandoffState::Failed).map(|handoff| &handoff.to);
    let offer = match class {
        FailureClass::Login | FailureClass::Quota if refused.is_none() => {
            crate::handoff::offer(kernel, &page.session, output).await.unwrap_or_default()
        }
        _ => String::new(),
    };
    let config = refused.unwrap_or(&page.session.config);
    if *class == FailureClass::Login && is_built_in(kernel, config).await == Some(true) {
        let next =
            ("`reins config check` shows where each key comes from.", "`reins config check` 会显示各密钥的来源。");
        return format!("{message}\n{}\n{offer}", output.say(next));
    }
    let way_out = match (class, refused) {
        (FailureClass::Quota, Some(_)) => String::new(),
        _ => way_out(kernel, session, config, *class, output).await.unwrap_or_default(),
    };
    format!("{stderr}{message}\n{}\n{way_out}{offer}", output.say(language::next_step(*class)))
}

/// That harness has keys, and no login.
async fn is_built_in(kernel: &Kernel, config: &SessionConfig) -> Option<bool> {
    Some(kernel.harness_info(&config.harness).await.ok()?.proof == Some(reins_protocol::Proof::BuiltIn))
}

/// The commands that get past a failure: signing in, or going on with another account.
async fn way_out(
    kernel: &Kernel,
    session: &SessionId,
    config: &SessionConfig,
    class: FailureClass,
    output: &Output,
) -> Option<String> {
    let info = kernel.harness_info(&config.harness).await.ok()?;
    let used = config.account.as_deref().unwrap_or(OWN_ACCOUNT);
    match class {
        FailureClass::Login if config.account.is_none() => Some(format!("  {}\n", info.login?)),
        FailureClass::Login => Some(format!("  {}\n", crate::account::login_command(info.id.as_str(), Some(used)))),
        FailureClass::Quota => {
            let names = info.accounts.as_ref()?.iter().map(|account| account.name.as_str()).chain([OWN_ACCOUNT]);
            let switch = |name| format!("  reins run --session {session} --account {name} PROMPT\n");
            let mut commands: String = names.filter(|name| *name != used).map(switch).collect();
            if commands.is_empty() {
                commands = format!("  reins account add {} NAME\n", info.id);
            }
            Some(format!("{}\n{commands}", output.say(("Or go on with another account:", "也可以换一个账号继续："))))
        }
        _ => None,
    }
}

#[cfg(unix)]
pub type Interrupts = tokio::signal::unix::Signal;
#[cfg(windows)]
pub type Interrupts = tokio::signal::windows::CtrlC;

#[cfg(unix)]
pub fn interrupts() -> std::io::Result<Interrupts> {
    tokio::signal::unix::signal(tokio::signal::unix::SignalKind::interrupt())
}

#[cfg(windows)]
pub fn interrupts() -> std::io::Result<Interrupts> {
    tokio::signal::windows::ctrl_c()
}
