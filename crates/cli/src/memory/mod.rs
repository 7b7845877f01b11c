//! `reins memory`.

mod args;
mod show;

use std::process::ExitCode;

use reins_kernel::{Kernel, SESSION_VARIABLE};
use reins_protocol::{
    ErrorCode, MemoryChange, MemoryDraft, MemoryEntry, MemoryFindingKind, MemoryMode, MemoryView, ReinsError, Result,
    SessionId, SettingValue,
};

pub use self::args::MemoryCommand;
use self::args::{Place, Target};
use crate::output::Output;

/// Who runs the command: the user, or a harness, which reaches only its own project.
struct Asker<'a> {
    kernel: &'a Kernel,
    session: Option<SessionId>,
    output: &'a Output,
}

pub async fn execute(kernel: &Kernel, command: MemoryCommand, output: &Output) -> Result<ExitCode> {
    let session = std::env::var_os(SESSION_VARIABLE).map(|id| SessionId(id.to_string_lossy().into_owned()));
    let asker = Asker { kernel, session, output };
    match command {
        MemoryCommand::Add { kind, place, details, text } => {
            asker.add(&place, details.over(MemoryDraft::new(kind, text), None)).await?;
        }
        MemoryCommand::List { kind, state, place } => {
            let mut view = asker.read(&place, None).await?;
            view.entries.retain(|entry| kind.is_none_or(|kind| entry.content.kind == kind));
            view.entries.retain(|entry| state.is_none_or(|state| entry.state == state));
            show::entries(&view, output);
        }
        MemoryCommand::Search { words, place } => {
            show::entries(&asker.read(&place, Some(words.join(" "))).await?, output)
        }
        MemoryCommand::Show { id: Some(id), place } => show::entry(&asker.entry(&Target { id, place }).await?, output),
        MemoryCommand::Show { id: None, place } => {
            show::given(&asker.read(&place, None).await?, kernel.settings().await.memory.mode, output);
        }
        MemoryCommand::Edit { target, text, details } => {
            let content = details.over(asker.entry(&target).await?.content, text);
            asker.change(&target.place, MemoryChange::Edit { id: target.id, content }).await?;
        }
        MemoryCommand::State { target: Target { id, place }, state } => {
            asker.change(&place, MemoryChange::SetState { id, state }).await?;
        }
        MemoryCommand::Forget(Target { id, place }) => asker.change(&place, MemoryChange::Forget { id }).await?,
        MemoryCommand::Inbox(place) => {
            // Asking distils what hooks have recorded.
            kernel.memory_waiting().await?;
            show::inbox(&asker.read(&place, None).await?, output);
        }
        MemoryCommand::Accept { target: Target { id, place }, text, kind, details } => {
            let inbox = asker.read(&place, None).await?.inbox;
            let proposed =
                inbox.into_iter().find(|proposal| proposal.id.eq_ignore_ascii_case(&id)).map(|found| found.content);
            let content = proposed.map(|old| details.over(MemoryDraft { kind: kind.unwrap_or(old.kind), ..old }, text));
            asker.change(&place, MemoryChange::Accept { id, content }).await?;
        }
        MemoryCommand::Reject(Target { id, place }) => asker.change(&place, MemoryChange::Reject { id }).await?,
        MemoryCommand::Promote { target: Target { id, place }, to } => {
            asker.change(&place, MemoryChange::Promote { id, to }).await?;
        }
        MemoryCommand::Check(place) => {
            let findings = asker.read(&place, None).await?.findings;
            show::findings(&findings, None, output);
            return Ok(if findings.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE });
        }
        MemoryCommand::Maintain(place) => return asker.maintain(&place).await,
        MemoryCommand::Compact(args) => crate::distil::compact(kernel, args, output).await?,
        MemoryCommand::Model { switch } => asker.set("distil_with_model", SettingValue::Switch(switch == "on")).await?,
        MemoryCommand::Hooks(command) => return crate::install::hooks(kernel, command, output).await,
        MemoryCommand::Mode { mode: None } => show::settings(kernel.settings().await.memory, output),
        MemoryCommand::Mode { mode: Some(mode) } => {
            asker.set("mode", SettingValue::Text(mode.name().to_owned())).await?
        }
        MemoryCommand::Pause => asker.set("pause_profile", SettingValue::Switch(true)).await?,
        MemoryCommand::Resume => asker.set("pause_profile", SettingValue::Switch(false)).await?,
        MemoryCommand::Path(place) => show::folders(&asker.read(&place, None).await?, output),
    }
    Ok(ExitCode::SUCCESS)
}

impl Asker<'_> {
    async fn folder(&self, place: &Place) -> String {
        let own = match &self.session {
            Some(session) => self.kernel.memory_folder_of(session).await,
            None => None,
        };
        own.or_else(|| place.cwd.clone()).unwrap_or_else(|| ".".to_owned())
    }

    async fn read(&self, place: &Place, query: Option<String>) -> Result<MemoryView> {
        let mut view = self.kernel.memory_read(Some(self.folder(place).await), query).await?;
        if self.session.is_some() {
            if self.kernel.settings().await.memory.mode == MemoryMode::Off {
                return Err(ReinsError::new(ErrorCode::InsideSession, "The user has switched memory off"));
            }
            view.inbox.retain(|proposal| proposal.project.is_some() && proposal.project == view.project);
            view.entries.iter_mut().for_each(|entry| show::redact(&mut entry.content));
        }
        Ok(view)
    }

    async fn entry(&self, Target { id, place }: &Target) -> Result<MemoryEntry> {
        let entries = self.read(place, None).await?.entries;
        entries.into_iter().find(|entry| entry.id.eq_ignore_ascii_case(id)).ok_or_else(|| {
            ReinsError::new(ErrorCode::NotFound, format!("There is no entry {id} here"))
                .hint("`reins memory list` shows the ids, and --cwd names another project.")
        })
    }

    async fn add(&self, place: &Place, content: MemoryDraft) -> Result<()> {
        let Some(session) = &self.session else {
            self.change(place, MemoryChange::Add { content }).await?;
            if !self.output.json && self.kernel.settings().await.memory.mode == MemoryMode::Off {
                self.output.progress(&format!("{}\n", self.output.say(show::IS_OFF)));
            }
            return Ok(());
        };
        let outcome = self.kernel.memory_propose_from_shell(session, &self.folder(place).await, content).await?;
        show::outcome(&outcome, self.output);
        Ok(())
    }

    async fn change(&self, place: &Place, change: MemoryChange) -> Result<()> {
        show::outcome(&self.kernel.memory_change(Some(self.folder(place).await), change).await?, self.output);
        Ok(())
    }

    async fn maintain(&self, place: &Place) -> Result<ExitCode> {
        let mut fixed = self.read(place, None).await?.findings;
        fixed.retain(|finding| finding.fixable);
        self.kernel.memory_change(Some(self.folder(place).await), MemoryChange::Maintain).await?;
        let left = self.read(place, None).await?.findings;
        show::findings(&left, Some(&fixed), self.output);
        let is_broken = left.iter().any(|finding| finding.kind == MemoryFindingKind::Broken);
        Ok(if is_broken { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }

    async fn set(&self, key: &str, value: SettingValue) -> Result<()> {
        let state = self.kernel.settings_set(vec!["memory".to_owned(), key.to_owned()], Some(value)).await?;
        show::settings(state.settings.memory, self.output);
        Ok(())
    }
}
