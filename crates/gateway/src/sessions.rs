//! A chat's session: prompts, `/new`, `/stop`, `/switch` and `/status`.

use reins_protocol::*;

use crate::bot::Bot;
use crate::command::{self, Command, first_word};
use crate::host::Act;
use crate::record::Record;
use crate::wire::Chat;
use crate::words;

const MOST_SESSIONS: usize = 10;

fn is_at_work(page: &SessionPage) -> bool {
    page.session.state != SessionState::Idle || page.queue.is_draining() || page.session.team_is_active()
}

impl Bot {
    pub(crate) async fn prompt(&self, chat: &Chat, text: &str) -> Result<()> {
        let SessionPage { session, queue, .. } = self.session_for(chat).await?;
        if session.state == SessionState::Idle && queue.prompts.is_empty() {
            match self.host.act(session.id.clone(), Act::Send(text.into())).await {
                Err(error) if error.code == ErrorCode::Busy => {}
                outcome => return outcome,
            }
        }
        self.host.act(session.id.clone(), Act::Queue(QueueChange::Add { prompt: text.into() })).await?;
        if queue.paused.is_some() {
            let id = chat.id.clone();
            self.change(move |record| record.room_mut(&id).into_iter().for_each(|room| room.told_of_pause = false))
                .await?;
            self.host.act(session.id, Act::Queue(QueueChange::Resume)).await?;
        }
        let waiting = self.waiting_here(&self.file.read().await?, chat);
        self.tell(chat, &format!("{}\n{waiting}", self.say(words::QUEUED))).await
    }

    pub(crate) async fn new_session(&self, chat: &Chat) -> Result<()> {
        let moved = self.move_to(chat, None).await?;
        self.tell(chat, self.say(if moved { words::NEW } else { words::BUSY })).await
    }

    pub(crate) async fn stop(&self, chat: &Chat) -> Result<()> {
        let Some(SessionPage { session, queue, .. }) = self.current(chat).await? else {
            return self.tell(chat, self.say(words::NOTHING_RUNS)).await;
        };
        let removals = queue.prompts.iter().map(|queued| Act::Queue(QueueChange::Remove { id: queued.id.clone() }));
        for act in removals.chain([Act::Stop]).collect::<Vec<_>>() {
            match self.host.act(session.id.clone(), act).await {
                Err(error) if error.code != ErrorCode::TooLate => return Err(error),
                _ => {}
            }
        }
        let words = match session.last_status {
            // The end of the turn will say so.
            Some(TurnStatus::Running) => return Ok(()),
            _ if session.team_is_active() => words::STOPPED,
            _ if queue.prompts.is_empty() => words::NOTHING_RUNS,
            _ => words::DROPPED,
        };
        self.tell(chat, self.say(words)).await
    }

    /// Only the chat's own sessions are offered: the user's others are none of its business.
    pub(crate) async fn switch(&self, chat: &Chat, target: &str) -> Result<()> {
        let number = target.parse::<usize>().ok();
        if number.is_none() && !target.is_empty() {
            return self.switch_harness(chat, target).await;
        }
        let room = self.file.read().await?.room(&chat.id).cloned();
        let (current, ids) = room.map(|room| (room.session, room.sessions)).unwrap_or_default();
        let mut sessions = Vec::new();
        for id in &ids {
            sessions.extend(self.page(id).await?.map(|page| page.session).filter(|session| self.fits(session)));
        }
        let text = match number.and_then(|number| sessions.get(number.checked_sub(1)?)) {
            Some(session) => match self.move_to(chat, Some(session)).await? {
                true => format!("{}{}", self.say(words::SWITCHED), session.title),
                false => self.say(words::BUSY).to_owned(),
            },
            None => {
                let line = |(index, session): (usize, &Session)| {
                    let mark = if current.as_ref() == Some(&session.id) { " ←" } else { "" };
                    format!("{}. {} ({}){mark}\n", index + 1, session.title, session.config.harness)
                };
                sessions.iter().enumerate().map(line).collect::<String>() + self.say(words::HOW_TO_SWITCH)
            }
        };
        self.tell(chat, &text).await
    }

    /// The access stays, so a harness that cannot enforce it is refused.
    async fn switch_harness(&self, chat: &Chat, target: &str) -> Result<()> {
        let (harness, prompt) = first_word(target);
        if !matches!(command::parse(prompt), Command::Prompt(_)) {
            return self.tell(chat, self.say(words::HELP)).await;
        }
        let harness = HarnessId(harness.to_lowercase());
        let page = self.session_for(chat).await?;
        if is_at_work(&page) {
            return self.tell(chat, self.say(words::BUSY)).await;
        }
        let Session { id, turns, config: SessionConfig { access, plan, .. }, .. } = page.session;
        let act = match turns {
            0 => Act::Configure(SessionConfig { access, plan, ..SessionConfig::new(harness.clone()) }),
            _ => Act::HandOff(Box::new(HandoffRequest {
                access: Some(access),
                ..HandoffRequest::new(harness.clone(), HandoffMode::Continue, prompt.into())
            })),
        };
        self.host.act(id, act).await?;
        self.tell(chat, &format!("{}{harness}", self.say(words::SWITCHED))).await?;
        if turns == 0 && !prompt.is_empty() { self.prompt(chat, prompt).await } else { Ok(()) }
    }

    pub(crate) async fn status(&self, chat: &Chat) -> Result<()> {
        let BotSettings { project, harness, access, .. } = &self.settings;
        let project = std::path::Path::new(project).file_name().unwrap_or_default().to_string_lossy();
        let text = match self.current(chat).await? {
            None => format!("{}\n{project} · {harness} · {}", self.say(words::NO_SESSION), access.name()),
            Some(SessionPage { session: Session { title, config, state, queued, .. }, .. }) => {
                let state = self.say(match state {
                    SessionState::Idle => words::IDLE,
                    SessionState::Running => words::RUNNING,
                    SessionState::Waiting => words::WAITING,
                });
                let (harness, access, in_queue) = (config.harness, config.access.name(), self.say(words::IN_QUEUE));
                format!("{title}\n{project} · {harness} · {access}\n{state} · {in_queue}{queued}")
            }
        };
        let waiting = self.waiting_here(&self.file.read().await?, chat);
        self.tell(chat, &format!("{text}\n{waiting}")).await
    }

    /// The chat's session, made now if it has none that it may use.
    async fn session_for(&self, chat: &Chat) -> Result<SessionPage> {
        if let Some(page) = self.current(chat).await?.filter(|page| self.fits(&page.session)) {
            return Ok(page);
        }
        let config =
            SessionConfig { access: self.settings.access, ..SessionConfig::new(self.settings.harness.clone()) };
        let session = self.host.create(self.settings.project.clone(), config).await?;
        if self.assign(chat, Some(&session)).await?.is_some() {
            self.tell(chat, self.say(words::REPLACED)).await?;
        }
        self.host.page(session.id).await
    }

    /// The settings, or the session, may have been changed since it began.
    fn fits(&self, session: &Session) -> bool {
        session.cwd == self.settings.project && session.config.access <= self.settings.access
    }

    async fn current(&self, chat: &Chat) -> Result<Option<SessionPage>> {
        let session = self.file.read().await?.room(&chat.id).and_then(|room| room.session.clone());
        match session {
            Some(session) => self.page(&session).await,
            None => Ok(None),
        }
    }

    /// None for a session that was deleted.
    pub(crate) async fn page(&self, session: &SessionId) -> Result<Option<SessionPage>> {
        match self.host.page(session.clone()).await {
            Ok(page) => Ok(page.session.deleted_at.is_none().then_some(page)),
            Err(error) if error.code == ErrorCode::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// A chat has one turn at a time, so it does not leave a session that is at work.
    async fn move_to(&self, chat: &Chat, session: Option<&Session>) -> Result<bool> {
        if let Some(page) = self.current(chat).await? {
            if is_at_work(&page) {
                return Ok(false);
            }
            self.follow(&page.session.id).await?;
        }
        self.assign(chat, session).await.map(|_| true)
    }

    /// Gives the session that the chat had.
    async fn assign(&self, chat: &Chat, session: Option<&Session>) -> Result<Option<SessionId>> {
        let (chat, id) = (chat.id.clone(), session.map(|session| session.id.clone()));
        let told =
            session.map_or(0, |session| session.turns - u32::from(session.last_status == Some(TurnStatus::Running)));
        let assign = move |record: &mut Record| {
            let room = record.room_mut(&chat)?;
            if let Some(new) = id.as_ref().filter(|id| !room.sessions.contains(id)) {
                room.sessions.insert(0, new.clone());
                room.sessions.truncate(MOST_SESSIONS);
            }
            (room.told, room.told_of_pause) = (told, false);
            std::mem::replace(&mut room.session, id)
        };
        self.change(assign).await
    }
}
