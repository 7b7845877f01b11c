//! Starting, listing and resuming sessions, and the commands that are about a whole one.

use clap::Parser;
use reins_protocol::*;
use serde_json::json;

use super::Chat;
use super::commands::path_of;
use super::view::View;
use crate::output::table;
use crate::page::{cut, one_line};
use crate::traj::TrajArgs;
use crate::traj::words::clock;

const LISTED: u32 = 20;
const TITLE_COLUMNS: usize = 48;
/// How many of its latest items a resumed session shows.
const RECALLED: u32 = 20;

impl Chat {
    /// If the harness cannot start, the chat stays where it was.
    pub(super) async fn start_afresh(&mut self, config: SessionConfig) -> Result<()> {
        self.ask_to_trust(self.project.clone()).await?;
        self.prepare_new(&config).await?;
        self.let_go().await;
        self.cwd = self.project.clone();
        self.config = config;
        self.greet().await
    }

    /// Starts the harness ahead, unless its folder is still to be made.
    pub(super) async fn prepare_new(&self, config: &SessionConfig) -> Result<()> {
        match self.isolated {
            true => self.kernel.admit_session(&self.project, config).await,
            false => self.kernel.session_prepare_new(self.project.clone(), config.clone()).await,
        }
    }

    pub(super) async fn resume(&mut self, id: SessionId) -> Result<()> {
        let page = self.kernel.session_page(id.clone(), None, RECALLED).await?;
        if self.session().as_ref() != Some(&id) {
            self.let_go().await;
        }
        let running = page.session.last_status == Some(TurnStatus::Running);
        (self.project, self.isolated) = (page.session.project().to_owned(), page.session.worktree.is_some());
        (self.cwd, self.config) = (page.session.cwd, page.session.config);
        self.watch(id, page.seq).await?.awaited = running.then_some(page.session.turns);
        self.greet().await?;
        if !self.output.json {
            // A script wants only what is new.
            let shown =
                page.items.into_iter().filter(|view| self.input.has_user() || view.item.status == ItemStatus::Running);
            let undone = |number| page.turns.iter().any(|turn| turn.number == number && turn.undone.conversation);
            let shown = shown.filter(|view| !undone(view.item.turn));
            self.view.recall(shown.collect());
        }
        for request in page.requests {
            self.answer_unasked(&request).await?;
            self.line_up(request);
        }
        Ok(())
    }

    /// Ends the session's harness, unless it is at work for the app.
    async fn let_go(&mut self) {
        if let Some(open) = self.open.take() {
            self.kernel.release(&open.id).await;
        }
        self.view = View::new(&self.output);
    }

    pub(super) fn begun(&self) -> Result<SessionId> {
        self.session().ok_or_else(|| ReinsError::invalid("The session has not begun").hint("Send a prompt first."))
    }

    async fn latest(&self) -> Result<Vec<Session>> {
        self.kernel.session_list(Shelf::Current, Some(self.project.clone()), None, LISTED).await
    }
}

pub async fn new(chat: &mut Chat, harness: &str) -> Result<()> {
    let config = match harness {
        _ if harness.is_empty() || harness == chat.config.harness.as_str() => chat.config.clone(),
        other => SessionConfig::new(other.into()),
    };
    chat.start_afresh(config).await
}

pub async fn list(chat: &mut Chat, _: &str) -> Result<()> {
    let (sessions, current, output) = (chat.latest().await?, chat.session(), chat.output);
    let row = |(index, session): (usize, &Session)| {
        let mark = if current.as_ref() == Some(&session.id) { '›' } else { ' ' };
        let (title, harness) = (cut(&one_line(&session.title), TITLE_COLUMNS), session.config.harness.to_string());
        [format!("{mark} {:>2}", index + 1), title, harness, clock(session.updated_at, "%F %R")]
    };
    let summaries: Vec<_> = sessions.iter().map(crate::session::summary).collect();
    output.result(&json!({ "type": "sessions", "sessions": summaries }), || match sessions.is_empty() {
        true => output.say(("This project has no sessions yet.", "此项目还没有会话。")).to_owned(),
        false => {
            let rows: Vec<_> = sessions.iter().enumerate().map(row).collect();
            table(&rows) + output.say(("/resume NUMBER goes on with one.", "用 /resume 编号 继续其中一个。"))
        }
    });
    Ok(())
}

pub async fn resume(chat: &mut Chat, which: &str) -> Result<()> {
    let mut latest = chat.latest().await?.into_iter().map(|session| session.id);
    let id = match which.parse::<usize>() {
        _ if which.is_empty() => latest.find(|id| chat.session().as_ref() != Some(id)),
        Ok(number) => number.checked_sub(1).and_then(|index| latest.nth(index)),
        Err(_) => Some(which.into()),
    };
    let missing = || ReinsError::new(ErrorCode::NotFound, "There is no such session").hint("/sessions lists them.");
    chat.resume(id.ok_or_else(missing)?).await
}

pub async fn rename(chat: &mut Chat, title: &str) -> Result<()> {
    chat.kernel.session_rename(chat.begun()?, title.to_owned()).await?;
    chat.view.screen.note(&format!("{} {}", chat.output.say(("Renamed to", "已重命名为")), title_of(title)));
    Ok(())
}

pub async fn trajectory(chat: &mut Chat, flags: &str) -> Result<()> {
    let id = chat.begun()?;
    let words = ["/trajectory", id.as_str()].into_iter().chain(flags.split_whitespace());
    let wrong = |error| crate::output::usage_error(&error).hint("It takes the flags of `reins traj --help`.");
    crate::traj::execute(&chat.kernel, TrajArgs::try_parse_from(words).map_err(wrong)?, &chat.output).await
}

pub async fn export(chat: &mut Chat, file: &str) -> Result<()> {
    let id = chat.begun()?;
    let file = if file.is_empty() { format!("reins-{:.8}.md", id.as_str()).into() } else { path_of(file) };
    let args = crate::export::ExportArgs::new(&id, file);
    let exported = crate::export::export(&chat.kernel, args, &chat.output).await;
    // The export has heard any Ctrl-C itself.
    futures::FutureExt::now_or_never(chat.interrupts.recv());
    exported.map(drop)
}
