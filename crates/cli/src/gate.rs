//! `reins gate` and `reins verify`, and the gate's part in a run or a chat.

use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use reins_kernel::Kernel;
use reins_protocol::*;
use serde_json::json;

use crate::gate_reviews::{self, ReviewFlags, ReviewOrders};
use crate::language::Words;
use crate::output::Output;
use crate::page::one_line;
use crate::run::{CANCELLED, Interrupts, interrupts};

/// A run or a round that is due fails to begin only if the session is stopped, or its process dies, just then.
pub const START_PATIENCE: Duration = Duration::from_secs(20);
const RETRY_LEAVING: Duration = Duration::from_millis(50);
/// Output that comes from the log has lost its escapes and secrets, which is no gap.
const GAP_SLACK: usize = 1024;

#[derive(Args)]
pub struct GateArgs {
    pub id: String,
    #[command(flatten)]
    pub change: GateChange,
}

#[derive(Args)]
pub struct GateChange {
    /// `project` drops the session's own gate [default: only show the gate]
    #[arg(ignore_case = true, value_parser = PossibleValuesParser::new(["off", "advisory", "required", "project"]).map(|name| name.to_lowercase()))]
    mode: Option<String>,
    /// A command that must exit with 0; may be repeated, and replaces the earlier ones
    #[arg(long = "check", value_name = "COMMAND", requires = "mode")]
    checks: Vec<String>,
    /// Keep only the built-in checks
    #[arg(long, requires = "mode", conflicts_with = "checks")]
    no_checks: bool,
    /// How long each of these commands may take [default: 600]
    #[arg(long, value_name = "SECONDS", requires = "checks")]
    timeout: Option<u32>,
    /// Files in which markers and secrets are not looked for; may be repeated, and replaces the earlier ones
    #[arg(long, value_name = "GLOB", requires = "mode")]
    skip: Vec<String>,
    /// Verify after each completed turn; --after-turn=false switches it off again
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL", requires = "mode")]
    after_turn: Option<bool>,
    /// Verify after each turn, and send a failure back to the harness up to N times in a row
    #[arg(long, value_name = "N", requires = "mode")]
    rounds: Option<u32>,
    /// Also save the gate in .reins/project.toml, as the project's default
    #[arg(long, requires = "mode")]
    default: bool,
    #[command(flatten)]
    reviews: ReviewFlags,
    #[command(flatten)]
    orders: ReviewOrders,
}

impl GateArgs {
    pub fn needs_the_user(&self) -> Option<&'static str> {
        let GateChange { mode, reviews, orders, .. } = &self.change;
        (mode.is_some() || reviews.any() || orders.any()).then_some("change a gate")
    }
}

impl GateChange {
    /// The session's setting once this is applied to it.
    fn applied_to(&self, old: Option<GateSetting>, mode: &str) -> Result<Option<GateSetting>> {
        let timeout = self.timeout.unwrap_or(DEFAULT_CHECK_SECONDS);
        let checks: Vec<_> = self.checks.iter().cloned().map(|command| Check::Command { command, timeout }).collect();
        let given = GateSetting {
            mode: GateMode::Off,
            checks: Some(checks).filter(|checks| self.no_checks || !checks.is_empty()),
            skip: Some(self.skip.clone()).filter(|skip| !skip.is_empty()),
            after_turn: self.after_turn.or(self.rounds.filter(|rounds| *rounds > 0).map(|_| true)),
            rounds: self.rounds,
            ..GateSetting::default()
        };
        let Some(mode) = GateMode::named(mode) else {
            let usage = ReinsError::new(ErrorCode::Usage, "`project` takes the project's gate as it is, and no flags");
            let has_flags = given != GateSetting::default() || self.default || self.reviews.any();
            return if has_flags { Err(usage) } else { Ok(None) };
        };
        let old = old.unwrap_or_default();
        Ok(Some(GateSetting {
            mode,
            checks: given.checks.or(old.checks),
            skip: given.skip.or(old.skip),
            after_turn: given.after_turn.or(old.after_turn),
            rounds: given.rounds.or(old.rounds),
            ..old
        }))
    }
}

pub async fn gate(kernel: &Kernel, session: SessionId, change: GateChange, output: &Output) -> Result<()> {
    if change.reviews.any() {
        let GateState { gate, setting, .. } = kernel.gate_get(session.clone()).await?;
        let mut setting = change.applied_to(setting, change.mode.as_deref().unwrap_or(gate.mode.name()))?;
        setting.iter_mut().try_for_each(|setting| change.reviews.apply(setting, &gate))?;
        kernel.gate_set(session.clone(), setting).await?;
    } else if let Some(mode) = &change.mode {
        let old = kernel.session_page(session.clone(), None, 0).await?.session.gate.and_then(|gate| gate.setting);
        kernel.gate_set(session.clone(), change.applied_to(old, mode)?).await?;
    }
    if change.default {
        kernel.gate_save_default(session.clone()).await?;
    }
    change.orders.carry_out(kernel, &session).await?;
    let state = kernel.gate_get(session).await?;
    output.result(&state, || describe(&state, output));
    Ok(())
}

pub async fn execute_verify(kernel: &Kernel, session: SessionId, output: &Output) -> Result<ExitCode> {
    let mut interrupts = interrupts().map_err(ReinsError::internal)?;
    let status = verify(kernel, session.clone(), &mut interrupts, output).await?;
    // A turn that the app began meanwhile runs in this process, and would end with it.
    while !kernel.release(&session).await {
        if tokio::time::timeout(RETRY_LEAVING, interrupts.recv()).await.is_ok() {
            kernel.session_stop(session.clone()).await?;
        }
    }
    Ok(ExitCode::from(status))
}

/// Gives the exit status.
pub async fn verify(kernel: &Kernel, session: SessionId, interrupts: &mut Interrupts, output: &Output) -> Result<u8> {
    gate_reviews::settle_base(kernel, &session, interrupts, output).await?;
    kernel.gate_verify(session.clone(), RunCause::Asked).await?;
    follow(kernel, &session, interrupts, output).await?;
    let GateState { verdict, run, changed, .. } = kernel.gate_get(session).await?;
    let (checks, problem) = run.map(|run| (run.results, run.problem)).unwrap_or_default();
    if let Some(problem) = problem {
        return Err(problem);
    }
    let result =
        json!({ "passed": verdict == Verdict::Passed, "verdict": verdict, "checks": checks, "changed": changed });
    output.result(&result, || summary(verdict, &changed, output));
    Ok(match verdict {
        Verdict::Passed => 0,
        Verdict::Cancelled => CANCELLED,
        _ => 1,
    })
}

/// What comes after a turn's gate.
#[derive(PartialEq)]
pub enum Sequel {
    Nothing,
    /// The failure goes back to the harness, in a turn that is about to start.
    Round,
    Interrupted,
}

/// Sees through the run that follows this event, if it is the end of a completed turn and the gate has one.
pub async fn after_turn(
    kernel: &Kernel,
    session: &SessionId,
    update: &Update,
    interrupts: &mut Interrupts,
    output: &Output,
) -> Result<Sequel> {
    if let Event::TurnEnded { turn, status: TurnStatus::Failed, failure: Some(failure) } = &update.event
        && kernel.gate_replans_after(session, *turn).await?
    {
        if !output.json {
            let sent = output.say(("The findings go back to the planner.", "评审意见已交回给制定计划的智能体。"));
            output.progress(&format!("{}\n{sent}\n", failure.message));
        }
        return Ok(Sequel::Round);
    }
    let (Some(ended), Event::TurnEnded { status: TurnStatus::Completed, .. }) = (update.seq, &update.event) else {
        return Ok(Sequel::Nothing);
    };
    if !kernel.gate_follows_turns(session).await? {
        return Ok(Sequel::Nothing);
    }
    let mut feed = kernel.session_watch(session.clone(), ended).await?;
    let mut interrupted = false;
    while let Ok(Some(batch)) = tokio::time::timeout(START_PATIENCE, feed.recv()).await {
        for update in batch {
            let run = match update.event {
                Event::GateRan { run } if run.cause == RunCause::AfterTurn => run,
                Event::TurnStarted { .. } => return Ok(Sequel::Nothing),
                _ => continue,
            };
            if run.verdict == Verdict::Running {
                interrupted = follow(kernel, session, interrupts, output).await?;
                continue;
            }
            if !output.json {
                let problem = run.problem.as_ref().map(|problem| format!("{problem}\n")).unwrap_or_default();
                let sent = run.round.map_or("", |_| output.say((" It goes back to the harness.", "已交回给智能体。")));
                output.progress(&format!("{problem}{}{sent}\n", summary(run.verdict, &run.changed, output)));
            }
            return Ok(match run.round {
                Some(_) => Sequel::Round,
                None if interrupted => Sequel::Interrupted,
                None => Sequel::Nothing,
            });
        }
    }
    Ok(Sequel::Nothing)
}

/// Shows each check and its output as they come, until the run ends. Says whether Ctrl-C cancelled it.
async fn follow(kernel: &Kernel, session: &SessionId, interrupts: &mut Interrupts, output: &Output) -> Result<bool> {
    let mut feed = kernel.gate_watch(session.clone()).await?;
    let (mut shown, mut interrupted) = (Shown::default(), false);
    loop {
        tokio::select! {
            run = feed.recv() => match run {
                None => return Ok(interrupted),
                Some(_) if output.json => {}
                Some(run) => output.progress(&shown.news(&run, output)),
            },
            _ = interrupts.recv() => {
                interrupted = true;
                kernel.gate_cancel(session.clone()).await?;
            }
        }
    }
}

#[derive(Default)]
pub struct Shown {
    /// How many checks are shown to their end.
    checks: usize,
    /// How much of the next one's output is, once its command is.
    bytes: Option<u64>,
    in_mid_line: bool,
}

impl Shown {
    pub fn news(&mut self, run: &GateRun, output: &Output) -> String {
        let mut text = String::new();
        for result in run.results.iter().skip(self.checks).take_while(|result| result.status != CheckStatus::Waiting) {
            let name = name(&result.check, output);
            if self.bytes.is_none() && matches!(result.check, Check::Command { .. }) {
                text += &format!("$ {name}\n");
            }
            let unseen = result.printed.saturating_sub(self.bytes.replace(result.printed).unwrap_or(0)) as usize;
            if unseen > result.output.len() + GAP_SLACK {
                text += "[…]\n";
            }
            let start = result.output.ceil_char_boundary(result.output.len().saturating_sub(unseen));
            text += &reins_process::plain_text(&result.output[start..]);
            self.in_mid_line = if text.is_empty() { self.in_mid_line } else { !text.ends_with('\n') };
            if result.status == CheckStatus::Running {
                break;
            }
            text += &format!("{}{}\n", if self.in_mid_line { "\n" } else { "" }, result_line(result, output));
            *self = Self { checks: self.checks + 1, ..Self::default() };
        }
        text
    }
}

pub fn name(check: &Check, output: &Output) -> String {
    match check {
        Check::UnfinishedTurn => output.say(("No unfinished turn", "没有未完成的轮次")).into(),
        Check::ConflictMarkers => output.say(("No conflict markers", "没有冲突标记")).into(),
        Check::Secrets => output.say(("No secrets in the diff", "改动中没有密钥")).into(),
        Check::Command { command, .. } => one_line(command),
        Check::Review { .. } => output.say(("Review by another harness", "由另一个智能体评审")).into(),
        Check::Attest { statement } => one_line(statement),
    }
}

pub fn result_line(result: &CheckResult, output: &Output) -> String {
    let by = gate_reviews::reviewer_of(result);
    let how = match (result.status, result.exit_code) {
        (CheckStatus::Passed, _) => return format!("✓ {}{by}", name(&result.check, output)),
        _ if result.shut().is_some() => output.say(("no verdict", "没有结论")).to_owned(),
        (CheckStatus::TimedOut, _) => output.say(("timed out", "已超时")).to_owned(),
        (CheckStatus::Cancelled, _) => output.say(("cancelled", "已取消")).to_owned(),
        (_, Some(code)) => format!("{} {code}", output.say(("exit status", "退出码"))),
        _ => output.say(("failed", "未通过")).to_owned(),
    };
    format!("✗ {} ({how}){by}", name(&result.check, output))
}

fn summary(verdict: Verdict, changed: &[String], output: &Output) -> String {
    let words: Words = match verdict {
        Verdict::Unverified => ("The checks have not run.", "尚未运行检查。"),
        Verdict::Running => ("The checks are running.", "正在运行检查。"),
        Verdict::Passed => ("The gate passed.", "门禁已通过。"),
        Verdict::Failed => ("The gate failed.", "门禁未通过。"),
        Verdict::Stale if changed.is_empty() => ("The result is stale.", "结果已过期。"),
        Verdict::Stale => ("The result is stale, since these changed: ", "结果已过期，以下文件有变动："),
        Verdict::Cancelled => ("The checks were cancelled.", "检查已取消。"),
        Verdict::Interrupted => ("The checks were cut off.", "检查被中断。"),
    };
    format!("{}{}", output.say(words), changed.join(", "))
}

fn describe(state: &GateState, output: &Output) -> String {
    let GateState { gate, .. } = state;
    let mode = output.say(match gate.mode {
        GateMode::Off => ("Gate: off", "门禁：关闭"),
        GateMode::Advisory => ("Gate: advisory", "门禁：仅提示"),
        GateMode::Required => ("Gate: required", "门禁：必须通过"),
    });
    let whose = state.setting.as_ref().map_or((" (the project's)", "（项目默认）"), |_| ("", ""));
    let mut lines = vec![format!("{mode}{}", output.say(whose))];
    for check in [Check::UnfinishedTurn, Check::ConflictMarkers, Check::Secrets].iter().chain(&gate.checks) {
        let limit = if let Check::Command { timeout, .. } = check { format!("  ({timeout} s)") } else { String::new() };
        lines.push(format!("  {}{limit}", name(check, output)));
    }
    lines.extend(gate_reviews::describe(state, output));
    if !gate.skip.is_empty() {
        lines.push(format!("{}{}", output.say(("Not scanned: ", "不扫描：")), gate.skip.join(", ")));
    }
    if gate.after_turn {
        let words = ("Runs after each turn. Rounds back to the harness: ", "每轮结束后运行。交回给智能体的次数上限：");
        lines.push(format!("{}{}", output.say(words), gate.rounds));
    }
    if gate.checks.is_empty() && !state.suggestions.is_empty() {
        lines.push(format!("{}{}", output.say(("Suggested checks: ", "建议的检查：")), state.suggestions.join(", ")));
    }
    if let Some(base) = state.base.as_ref().filter(|_| state.uncommitted) {
        let words = (
            "The gate in .reins/project.toml counts only once it is committed to ",
            ".reins/project.toml 中的门禁需提交到此分支后才生效：",
        );
        lines.push(format!("{}{base}", output.say(words)));
    }
    lines.push(match &state.problem {
        Some(problem) => problem.to_string(),
        None => summary(state.verdict, &state.changed, output),
    });
    lines.join("\n")
}
