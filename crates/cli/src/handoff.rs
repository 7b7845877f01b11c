//! `reins handoff`, and what the terminal says of a handoff wherever it sees one.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use reins_kernel::Kernel;
use reins_protocol::*;
use serde_json::json;

use crate::args::{RunArgs, SessionFlags};
use crate::language::Words;
use crate::output::{Output, table};
use crate::page::{cut, one_line};
use crate::run::{self, setup};
use crate::traj::words::clock;

const PROMPT_COLUMNS: usize = 48;
const MOST_OFFERED: usize = 3;

#[derive(clap::Args)]
#[command(
    mut_arg("harness", |arg| arg.hide(true)),
    mut_arg("session", |arg| arg.hide(true)),
    mut_arg("worktree", |arg| arg.hide(true)),
    mut_arg("cwd", |arg| arg.hide(true)),
    mut_arg("model", |arg| arg.help("The model [default: the one that the harness last had in this session]")),
    mut_arg("access", |arg| arg.help("What the harness may do without asking [default: the session's]"))
)]
pub struct HandoffArgs {
    /// The session
    id: String,
    /// What to tell it besides the packet; - reads it from stdin
    prompt: Option<String>,
    /// The harness that takes over
    #[arg(long, value_name = "HARNESS", required_unless_present_any = ["checkpoint", "list", "drop"])]
    to: Option<String>,
    /// What it is given, and asked to do [default: continue]
    #[arg(long, value_parser = mode_parser())]
    mode: Option<HandoffMode>,
    /// Print the packet, and send nothing
    #[arg(long)]
    dry_run: bool,
    /// Send this file as the packet, such as an edited one from --dry-run
    #[arg(long, value_name = "FILE")]
    packet: Option<PathBuf>,
    /// Keep the packet as a checkpoint, and send nothing
    #[arg(long, conflicts_with_all = ["dry_run", "images", "references", "with"])]
    keep: bool,
    /// Send a checkpoint that was kept
    #[arg(long, value_name = "ID")]
    checkpoint: Option<String>,
    /// List the checkpoints that are kept
    #[arg(long, conflicts_with_all = ["to", "checkpoint", "drop", "prompt"])]
    list: bool,
    /// Forget a checkpoint
    #[arg(long, value_name = "ID", conflicts_with_all = ["to", "checkpoint", "prompt", "dry_run"])]
    drop: Option<String>,
    #[command(flatten)]
    flags: SessionFlags,
}

fn mode_parser() -> impl TypedValueParser<Value = HandoffMode> {
    PossibleValuesParser::new(HandoffMode::ALL.map(HandoffMode::name))
        .map(|name: String| mode_named(&name).unwrap_or_default())
}

pub fn mode_named(name: &str) -> Option<HandoffMode> {
    HandoffMode::ALL.into_iter().find(|mode| mode.name().eq_ignore_ascii_case(name))
}

impl HandoffArgs {
    /// A handoff can end a review or plan mode, so it is a change of access.
    pub fn needs_the_user(&self) -> Option<&'static str> {
        (!self.dry_run && !self.list).then_some("hand a session to another harness")
    }
}

pub async fn execute(kernel: &Kernel, args: HandoffArgs, output: &Output) -> Result<ExitCode> {
    let id = SessionId(args.id.clone());
    let (dry_run, keep, approve) = (args.dry_run, args.keep, args.flags.approve);
    if args.list {
        list(&kernel.checkpoint_list(id, None).await?, output);
    } else if let Some(checkpoint) = &args.drop {
        let checkpoint = kept(kernel, &id, checkpoint).await?.id;
        kernel.checkpoint_drop(id, checkpoint.clone()).await?;
        output.result(&json!({ "dropped": checkpoint }), String::new);
    } else if dry_run {
        let packet = kernel.handoff_packet(&id, request(kernel, &id, args).await?).await?;
        output.result(&packet, || format!("{}\n", packet.text.trim_end()));
    } else if keep {
        keep_for_later(kernel, &id, request(kernel, &id, args).await?, output).await?;
    } else {
        let request = request(kernel, &id, args).await?;
        let interrupts = run::interrupts().map_err(ReinsError::internal)?;
        let head = kernel.session_page(id.clone(), None, 0).await?.seq;
        let mut cancels = run::interrupts().map_err(ReinsError::internal)?;
        let turn = run::stopping_on(&mut cancels, kernel, &id, kernel.handoff_send(id.clone(), request)).await?;
        return run::follow(kernel, id, (turn, head), approve, interrupts, output).await;
    }
    Ok(ExitCode::SUCCESS)
}

async fn request(kernel: &Kernel, id: &SessionId, args: HandoffArgs) -> Result<HandoffRequest> {
    let HandoffArgs { prompt, to, mode, packet: file, checkpoint, flags, .. } = args;
    if flags.harness.is_some() || flags.session.is_some() || flags.worktree {
        return Err(ReinsError::new(ErrorCode::Usage, "A handoff takes no --harness, --session or --worktree")
            .hint("It stays in the session's folder. Name the harness with --to."));
    }
    setup::continued_config(kernel, &kernel.session_page(id.clone(), None, 0).await?.session, &flags).await?;
    let kept = match checkpoint {
        Some(checkpoint) => Some(kept(kernel, id, &checkpoint).await?),
        None => None,
    };
    let kept = kept.as_ref();
    let to = to.map(HarnessId).or(kept.map(|kept| kept.to.clone())).unwrap_or_else(|| "".into());
    let run =
        RunArgs { flags, task: None, prompt: prompt.or(kept.map(|kept| kept.prompt.clone())).unwrap_or_default() };
    let prompt = setup::prompt(kernel, &run).await?;
    let SessionFlags { account, model, effort, access, plan, .. } = run.flags;
    let mut request = HandoffRequest {
        mode: mode.or(kept.map(|kept| kept.packet.mode)).unwrap_or_default(),
        model: model.or(kept.filter(|kept| kept.to == to).and_then(|kept| kept.model.clone())),
        checkpoint: kept.map(|kept| kept.id.clone()),
        packet: None,
        to,
        prompt,
        account,
        effort,
        access,
        plan,
    };
    if let Some(file) = file {
        let text = read_packet(&file)?;
        let built = kernel.handoff_packet(id, request.clone()).await?;
        request.packet = Some(if text == built.text.trim_end() { built } else { Packet { text, ..built } });
    }
    Ok(request)
}

fn read_packet(path: &Path) -> Result<String> {
    let unreadable = |error| ReinsError::io(format_args!("read {}", path.display()), &error);
    // With room for line ends that are about to shrink.
    let limit = 2 * u64::from(MAX_PACKET_BYTES);
    let mut bytes = Vec::new();
    std::fs::File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)).map_err(unreadable)?;
    if bytes.len() as u64 > limit {
        return Err(ReinsError::invalid(format!("{} is over {} KB", path.display(), MAX_PACKET_BYTES / 1024))
            .hint("Shorten it. The harness can read the rest of the session by itself."));
    }
    let text = String::from_utf8(bytes)
        .map_err(|_| ReinsError::invalid(format!("{} is not UTF-8 text", path.display())).hint("Save it as UTF-8."))?;
    Ok(text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").trim_end().to_owned())
}

/// By its id, or the start of that.
async fn kept(kernel: &Kernel, session: &SessionId, id: &str) -> Result<Checkpoint> {
    let mut all = kernel.checkpoint_list(session.clone(), None).await?;
    all.retain(|kept| !id.is_empty() && kept.checkpoint.id.starts_with(id));
    let hint = format!("`reins handoff {session} --list` shows them.");
    match (all.pop(), all.is_empty()) {
        (Some(kept), true) => Ok(kept.checkpoint),
        (Some(_), false) => Err(ReinsError::invalid(format!("Several checkpoints begin with `{id}`")).hint(hint)),
        (None, _) => Err(ReinsError::new(ErrorCode::NotFound, format!("No checkpoint `{id}` is kept")).hint(hint)),
    }
}

async fn keep_for_later(kernel: &Kernel, session: &SessionId, request: HandoffRequest, output: &Output) -> Result<()> {
    let packet = kernel.handoff_packet(session, request.clone()).await?;
    let HandoffRequest { to, model, prompt, checkpoint, .. } = request;
    let checkpoint =
        Checkpoint { id: checkpoint.unwrap_or_default(), to, model, prompt: prompt.text, packet, sent_in: None };
    let Checkpoint { id, packet, .. } = kernel.checkpoint_keep(session.clone(), checkpoint).await?;
    output.result(&json!({ "checkpoint": id, "hash": packet.hash }), || {
        format!("{} reins handoff {session} --checkpoint {id}\n", output.say(("Kept. Send it with", "已保留。发送：")))
    });
    Ok(())
}

fn list(kept: &[CheckpointState], output: &Output) {
    let row = |CheckpointState { checkpoint, at, drift }: &CheckpointState| {
        let moved_on = drift.new_turns > 0 || drift.undone || drift.changed_files > 0;
        [
            checkpoint.id.clone(),
            clock(*at, "%F %R"),
            checkpoint.to.to_string(),
            checkpoint.packet.mode.name().to_owned(),
            if moved_on { output.say(("the session has moved on", "会话已有变化")) } else { "" }.to_owned(),
            cut(&one_line(&checkpoint.prompt), PROMPT_COLUMNS),
        ]
    };
    output.result(&kept, || match kept.is_empty() {
        true => format!("{}\n", output.say(("No checkpoint is kept.", "没有保留的检查点。"))),
        false => table(&kept.iter().map(row).collect::<Vec<_>>()),
    });
}

pub fn mode_words(mode: HandoffMode) -> Words {
    match mode {
        HandoffMode::Continue => ("continue", "继续"),
        HandoffMode::RunPlan => ("run the plan", "执行计划"),
        HandoffMode::Review => ("independent review, read-only", "独立评审，只读"),
        HandoffMode::Reanalyze => ("re-analyse", "重新分析"),
    }
}

/// The line for an event of a handoff.
pub fn line(event: &Event, output: &Output) -> Option<String> {
    match event {
        Event::HandedOff { handoff } => Some(format!(
            "{} → {} · {}",
            handoff.from.harness,
            handoff.to.harness,
            output.say(mode_words(handoff.mode))
        )),
        Event::HandoffSettled { taken: false, .. } => {
            let words = ("The handoff did not happen, so the session is as it was.", "交接未完成，会话保持原样。");
            Some(output.say(words).to_owned())
        }
        _ => None,
    }
}

/// The commands that go on with another harness, for a session whose own cannot.
pub async fn offer(kernel: &Kernel, session: &Session, output: &Output) -> Option<String> {
    let SessionConfig { harness, access, .. } = &session.config;
    let mut others = kernel.harness_list().await.ok()?;
    others.retain(|other| other.installed && other.id != *harness && other.capabilities.access.contains(access));
    let command = |other: &HarnessInfo| format!("  reins handoff {} --to {}\n", session.id, other.id);
    let commands: String = others.iter().take(MOST_OFFERED).map(command).collect();
    let words = output.say(("Or hand the task to another harness:", "也可以把任务交给另一个智能体："));
    (!commands.is_empty()).then(|| format!("{words}\n{commands}"))
}
