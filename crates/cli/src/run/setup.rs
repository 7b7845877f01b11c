//! From the flags of `reins run` and `reins chat` to a session and a prompt.

use std::io::Write;

use reins_kernel::{Kernel, SESSION_VARIABLE};
use reins_protocol::{
    Access, ErrorCode, HarnessId, Prompt, ReinsError, Result, Session, SessionConfig, SessionId, TurnStatus,
};
use tokio::io::AsyncReadExt;

use super::Interrupts;
use crate::args::{RunArgs, SessionFlags};
use crate::output::Output;
use crate::team::actions::harness_named;

/// More than the kernel takes, so that it is the one to refuse.
pub const STDIN_LIMIT: u64 = 8 << 20;

pub struct Prepared {
    pub session: SessionId,
    /// What the flags changed, to be put back if the prompt is refused after all.
    pub replaced: Option<SessionConfig>,
}

/// Nothing is made or changed unless the prompt seems fit to send.
pub async fn prepare(
    kernel: &Kernel,
    RunArgs { flags, task, .. }: &RunArgs,
    prompt: &Prompt,
    interrupts: &mut Interrupts,
    output: &Output,
) -> Result<Prepared> {
    let Some(id) = flags.session.as_deref().map(SessionId::from) else {
        let config = new_config(kernel, flags).await?;
        kernel.check_prompt(&config, prompt).await?;
        let cwd = flags.cwd.as_deref().unwrap_or(".");
        let title = match task {
            Some(task) => Some(kernel.admit_task(cwd, *task).await?),
            None => None,
        };
        let session = match flags.worktree {
            true => crate::worktree::start(kernel, cwd, config, interrupts, output).await?,
            false => kernel.session_create(cwd.to_owned(), config).await?,
        };
        crate::task::attach(kernel, &session, *task).await?;
        if let Some(title) = title {
            kernel.session_rename(session.id.clone(), title).await?;
        }
        return Ok(Prepared { session: session.id, replaced: None });
    };

    let session = kernel.session_page(id.clone(), None, 0).await?.session;
    let config = continued_config(kernel, &session, flags).await?;
    kernel.check_prompt(&config, prompt).await?;
    if matches!(config.access, Access::Edits | Access::Full) && std::env::var_os(SESSION_VARIABLE).is_some() {
        return Err(crate::inside_session("continue a session that does not ask"));
    }
    // The prompt would pass for the user's, and so steer the team.
    if std::env::var_os(SESSION_VARIABLE).is_some()
        && (session.parent.is_some() || !kernel.team_get(id.clone(), None).await?.members.is_empty())
    {
        return Err(crate::inside_session("continue a lead or a child session"));
    }
    crate::task::attach(kernel, &session, *task).await?;
    let replaced = (config != session.config).then(|| session.config.clone());
    reconfigure(kernel, &session, config).await?;
    Ok(Prepared { session: id, replaced })
}

/// A prompt from stdin is in no shell's history, so it is saved if a worktree keeps it from being sent.
pub fn keep_unsent(args: &RunArgs, prompt: &Prompt, mut error: ReinsError) -> ReinsError {
    let save = || {
        let mut file = tempfile::Builder::new().prefix("reins-prompt-").suffix(".txt").tempfile().ok()?;
        file.write_all(prompt.text.as_bytes()).ok()?;
        Some(file.keep().ok()?.1)
    };
    let stopped = error.code == ErrorCode::Worktree || args.flags.worktree && !prompt.text.is_empty();
    if let Some(path) = (stopped && args.prompt == "-").then(save).flatten() {
        let hint = format!("{} The prompt is saved in {}", error.hint.unwrap_or_default(), path.display());
        error.hint = Some(hint.trim_start().to_owned());
    }
    error
}

pub async fn new_config(kernel: &Kernel, flags: &SessionFlags) -> Result<SessionConfig> {
    let harness = match &flags.harness {
        Some(id) => id.as_str().into(),
        None => first_installed(kernel).await?,
    };
    Ok(with_flags(SessionConfig::new(harness), flags))
}

pub async fn continued_config(kernel: &Kernel, session: &Session, flags: &SessionFlags) -> Result<SessionConfig> {
    if let Some(cwd) = &flags.cwd
        && ![session.cwd.as_str(), session.project()].contains(&kernel.folder(cwd).await?.as_str())
    {
        return Err(ReinsError::new(ErrorCode::Usage, format!("This session works in {}", session.cwd))
            .hint("Leave out --cwd, or leave out --session to start a new one."));
    }
    Ok(with_flags(session.config.clone(), flags))
}

pub async fn reconfigure(kernel: &Kernel, session: &Session, config: SessionConfig) -> Result<()> {
    if config == session.config {
        return Ok(());
    }
    // The flags would reach that turn, which is someone else's.
    if session.last_status == Some(TurnStatus::Running) {
        return Err(ReinsError::new(ErrorCode::Busy, "A turn is already running in this session")
            .hint("Wait for it to end, or stop it."));
    }
    kernel.session_configure(session.id.clone(), config).await
}

fn with_flags(config: SessionConfig, args: &SessionFlags) -> SessionConfig {
    SessionConfig {
        harness: args.harness.clone().map_or(config.harness, HarnessId),
        account: args.account.as_deref().map_or(config.account, crate::account::named),
        model: args.model.clone().or(config.model),
        effort: args.effort.clone().or(config.effort),
        access: args.access.unwrap_or(config.access),
        plan: args.plan.unwrap_or(config.plan),
    }
}

pub async fn prompt(kernel: &Kernel, args: &RunArgs) -> Result<Prompt> {
    let mut prompt = Prompt::from(prompt_text(&args.prompt).await?.as_str());
    for path in &args.flags.images {
        prompt.images.push(kernel.image_add_file(path).await?);
    }
    for reference in references(kernel, &args.flags.references).await? {
        prompt.refer_to(&reference);
    }
    named(&args.flags).iter().for_each(|harness| prompt.name_harness(harness));
    Ok(prompt)
}

/// For `--with`.
pub fn named(flags: &SessionFlags) -> Vec<HarnessId> {
    flags.with.iter().filter(|name| !name.trim().is_empty()).map(|name| harness_named(name)).collect()
}

/// For `--reference`.
pub async fn references(kernel: &Kernel, ids: &[String]) -> Result<Vec<reins_protocol::Reference>> {
    let mut references = Vec::new();
    for id in ids {
        let reference = kernel.reference_to(&id.trim().into()).await?;
        if !references.contains(&reference) {
            references.push(reference);
        }
    }
    Ok(references)
}

/// The words as they were given, or for `-`, those of stdin.
pub async fn prompt_text(given: &str) -> Result<String> {
    if given != "-" {
        return Ok(given.to_owned());
    }
    let mut text = String::new();
    tokio::io::stdin().take(STDIN_LIMIT).read_to_string(&mut text).await.map_err(|error| {
        ReinsError::invalid(format!("The prompt could not be read from stdin: {error}")).hint("Give it as UTF-8 text.")
    })?;
    Ok(text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").trim_end().to_owned())
}

pub async fn first_installed(kernel: &Kernel) -> Result<HarnessId> {
    let found = kernel.harness_list().await?.into_iter().find(|harness| harness.installed);
    found.map(|harness| harness.id).ok_or_else(|| {
        ReinsError::new(ErrorCode::NotInstalled, "No harness was found")
            .hint("`reins harness list` shows how to install one. `reins chat --demo` needs none.")
    })
}
