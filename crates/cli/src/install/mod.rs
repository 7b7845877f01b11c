//! `reins rules install` and its kin, and `reins memory hooks`.

mod report;

use std::process::ExitCode;

use clap::{Args, Subcommand};
use reins_kernel::Kernel;
use reins_protocol::{
    HarnessId, InstallAction, InstallFindingKind, InstallPlace, InstallRequest, InstallState, InstallTarget, Result,
};
use serde_json::json;

use crate::output::Output;

#[derive(Subcommand)]
pub enum RulesInstall {
    /// Put the rules in each harness's own rule file, so that they hold outside Reins too
    Install(Change),
    /// Show where the rules are installed
    Status(Look),
    /// Take back the latest install or uninstall
    Restore(Change),
    /// Take the rules out of the harnesses' files, and leave the rest as it was
    Uninstall(Change),
    /// Show how each harness takes rules and hooks
    Capabilities(Look),
    /// Check the installed rules and hooks; exits with 1 if any needs attention
    Health(Look),
}

#[derive(Subcommand)]
pub enum HooksInstall {
    /// Give Claude Code and Codex the same memory when they run outside Reins
    Install(Change),
    /// Show where the hooks are installed
    Status(Look),
    /// Take back the latest install or uninstall of the hooks
    Restore(Change),
    /// Take the hooks out of the harnesses' files, and leave the rest as it was
    Uninstall(Change),
}

#[derive(Args)]
pub struct Look {
    /// Only this harness; may be repeated
    #[arg(long = "harness", value_name = "ID")]
    harnesses: Vec<String>,
    /// The project, for harnesses that read rules only there
    #[arg(long, value_name = "DIR")]
    cwd: Option<String>,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Args)]
pub struct Change {
    #[command(flatten)]
    look: Look,
    /// Take over an edited block, a foreign file or a link, after a backup
    #[arg(long)]
    force: bool,
}

impl RulesInstall {
    pub fn needs_the_user(&self) -> Option<&'static str> {
        let (Self::Install(change) | Self::Restore(change) | Self::Uninstall(change)) = self else { return None };
        (!change.look.dry_run).then_some("change the installed rules")
    }
}

impl HooksInstall {
    pub fn needs_the_user(&self) -> Option<&'static str> {
        let (Self::Install(change) | Self::Restore(change) | Self::Uninstall(change)) = self else { return None };
        (!change.look.dry_run).then_some("change the installed hooks")
    }
}

pub async fn rules(kernel: &Kernel, command: RulesInstall, output: &Output) -> Result<ExitCode> {
    let target = InstallTarget::Rules;
    match command {
        RulesInstall::Install(args) => change(kernel, target, InstallAction::Install, args, output).await,
        RulesInstall::Restore(args) => change(kernel, target, InstallAction::Restore, args, output).await,
        RulesInstall::Uninstall(args) => change(kernel, target, InstallAction::Uninstall, args, output).await,
        RulesInstall::Status(look) => status(kernel, target, &look, output).await,
        RulesInstall::Capabilities(look) => {
            let places = look.places(kernel, target).await?;
            output.result(&places, || report::capabilities(&places, output));
            Ok(ExitCode::SUCCESS)
        }
        RulesInstall::Health(look) => health(kernel, &look, output).await,
    }
}

pub async fn hooks(kernel: &Kernel, command: HooksInstall, output: &Output) -> Result<ExitCode> {
    let target = InstallTarget::Hooks;
    match command {
        HooksInstall::Install(args) => change(kernel, target, InstallAction::Install, args, output).await,
        HooksInstall::Restore(args) => change(kernel, target, InstallAction::Restore, args, output).await,
        HooksInstall::Uninstall(args) => change(kernel, target, InstallAction::Uninstall, args, output).await,
        HooksInstall::Status(look) => status(kernel, target, &look, output).await,
    }
}

impl Look {
    fn ids(&self) -> Vec<HarnessId> {
        self.harnesses.iter().map(|id| HarnessId(id.trim().to_lowercase())).collect()
    }

    async fn places(&self, kernel: &Kernel, target: InstallTarget) -> Result<Vec<InstallPlace>> {
        let ids = self.ids();
        for id in &ids {
            kernel.harness_info(id).await?;
        }
        let cwd = self.cwd.clone().unwrap_or_else(|| ".".to_owned());
        let mut places = kernel.install_status(target, Some(cwd)).await?;
        places.retain(|place| ids.is_empty() || ids.contains(&place.harness));
        Ok(places)
    }
}

async fn change(
    kernel: &Kernel,
    target: InstallTarget,
    action: InstallAction,
    Change { look, force }: Change,
    output: &Output,
) -> Result<ExitCode> {
    let (harnesses, dry_run) = (look.ids(), look.dry_run);
    // The folder that the user happens to be in is a project only for a harness that they named.
    let cwd = look.cwd.or_else(|| (!harnesses.is_empty()).then(|| ".".to_owned()));
    let outcome = kernel.install_change(InstallRequest { target, action, harnesses, cwd, dry_run, force }).await?;
    let is_stopped = outcome.obstacles.iter().any(|obstacle| !(force && obstacle.forcible));
    output.result(&outcome, || report::outcome(&outcome, dry_run, is_stopped, output));
    Ok(ExitCode::from(u8::from(is_stopped)))
}

async fn status(kernel: &Kernel, target: InstallTarget, look: &Look, output: &Output) -> Result<ExitCode> {
    let places = look.places(kernel, target).await?;
    let is_shown = |place: &&InstallPlace| {
        place.present || !look.harnesses.is_empty() || place.state != InstallState::NotInstalled
    };
    output.result(&places, || report::status(&places.iter().filter(is_shown).collect::<Vec<_>>(), output));
    Ok(ExitCode::SUCCESS)
}

async fn health(kernel: &Kernel, look: &Look, output: &Output) -> Result<ExitCode> {
    let needs_attention = |place: &InstallPlace| match place.state {
        InstallState::Outdated | InstallState::Blocked => true,
        InstallState::Installed => place.findings.iter().any(|finding| finding.kind != InstallFindingKind::Shared),
        InstallState::NotInstalled | InstallState::NeedsProject => false,
    };
    let mut rules = look.places(kernel, InstallTarget::Rules).await?;
    let mut hooks = look.places(kernel, InstallTarget::Hooks).await?;
    rules.retain(needs_attention);
    hooks.retain(needs_attention);
    let ok = rules.is_empty() && hooks.is_empty();
    output.result(&json!({ "ok": ok, "rules": rules, "hooks": hooks }), || report::health(&rules, &hooks, output));
    Ok(ExitCode::from(u8::from(!ok)))
}
