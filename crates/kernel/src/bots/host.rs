//! What a bot may do in the kernel.

use std::collections::HashMap;

use futures::future::BoxFuture;
use reins_automation::schedule::Book;
use reins_gateway::{Act, Host, News};
use reins_protocol::*;
use reins_session::references::redacted_title;
use tokio::sync::mpsc::Sender;
use tokio::task::{AbortHandle, JoinSet};

use crate::feeds::feed;
use crate::{Feed, Kernel, blocking};

const MOST_BUSY: u32 = 500;
/// All that a guest's model is told. It names nothing of the user's.
const FOR_GUESTS: &str = "You are an assistant in a chat. You have no tools, and can see no files and no other \
    conversation. Answer briefly, in plain text, in the language of the question.";

pub struct BotHost(pub Kernel);

impl Host for BotHost {
    fn create(&self, cwd: String, config: SessionConfig) -> BoxFuture<'_, Result<Session>> {
        Box::pin(self.0.session_create(cwd, config))
    }

    fn page(&self, session: SessionId) -> BoxFuture<'_, Result<SessionPage>> {
        Box::pin(async move {
            let mut page = self.0.session_page(session, None, 0).await?;
            page.session.title = redacted_title(&page.session.title);
            Ok(page)
        })
    }

    fn turns_after(&self, session: SessionId, turn: TurnNumber) -> BoxFuture<'_, Result<Vec<TurnText>>> {
        Box::pin(self.0.session_turns(session, turn + 1, TurnNumber::MAX))
    }

    fn act(&self, session: SessionId, act: Act) -> BoxFuture<'_, Result<()>> {
        Box::pin(async move {
            match act {
                Act::Send(prompt) => self.0.session_send(session, prompt).await.map(drop),
                Act::Queue(change) => self.0.queue_change(session, change).await,
                Act::Configure(config) => self.0.session_configure(session, config).await,
                Act::HandOff(request) => self.0.handoff_send(session, *request).await.map(drop),
                Act::Answer(request, answer) => self.0.session_answer(session, request, answer).await,
                Act::Stop => self.0.session_stop(session).await,
            }
        })
    }

    fn waiting(&self) -> BoxFuture<'_, Result<Vec<SessionId>>> {
        Box::pin(self.0.waiting_sessions())
    }

    fn is_unattended<'a>(&'a self, session: &'a Session) -> BoxFuture<'a, bool> {
        Box::pin(async move {
            session.workflow.as_ref().is_some_and(|run| run.unattended)
                || self.0.is_run_of_a_schedule(&session.id).await
        })
    }

    fn answer_guest<'a>(&'a self, earlier: &'a [(String, String)], question: &'a str) -> BoxFuture<'a, Result<String>> {
        Box::pin(async move {
            let providers = self.0.providers_of(&self.0.settings().await).await;
            let failed = |failure: Failure| ReinsError::new(ErrorCode::Provider, failure.message);
            let model = providers.small(None).await.map_err(failed)?;
            reins_agent::model::ask_after(&*model, FOR_GUESTS, earlier, question).await.map_err(failed)
        })
    }
}

impl Kernel {
    /// It begins with [`News::Anything`].
    pub(super) async fn news_for_bots(&self) -> Result<Feed<News>> {
        let (kernel, mut changes) = (self.clone(), self.changes_watch().await?);
        Ok(feed(|sender| async move {
            // A second request changes nothing in the summary of a session that waits already, so that is watched.
            let (mut tasks, mut watched) = (JoinSet::new(), HashMap::<SessionId, AbortHandle>::new());
            while let Some(change) = changes.recv().await {
                let (news, waiting) = match change {
                    Change::Session { session } if session.parent.is_some() => continue,
                    Change::Session { session } if session.state == SessionState::Waiting => {
                        (News::Session(session.id.clone()), vec![session.id])
                    }
                    Change::Session { session } => {
                        watched.remove(&session.id).iter().for_each(AbortHandle::abort);
                        (News::Session(session.id), Vec::new())
                    }
                    Change::Reload | Change::Replaced { .. } | Change::Erased { .. } => {
                        (News::Anything, kernel.waiting_sessions().await.unwrap_or_default())
                    }
                    _ => continue,
                };
                while tasks.try_join_next().is_some() {}
                for id in waiting {
                    let watch = kernel.clone().tell_of_requests(id.clone(), sender.clone());
                    watched.entry(id).or_insert_with(|| tasks.spawn(watch));
                }
                let _ = sender.send(news).await;
            }
        }))
    }

    async fn tell_of_requests(self, id: SessionId, sender: Sender<News>) -> Result<()> {
        let seq = self.session_page(id.clone(), None, 0).await?.seq;
        let mut updates = self.session_watch(id.clone(), seq).await?;
        let _ = sender.send(News::Session(id.clone())).await;
        while let Some(batch) = updates.recv().await {
            if batch.iter().any(|one| matches!(one.event, Event::RequestOpened { .. } | Event::RequestSettled { .. })) {
                let _ = sender.send(News::Session(id.clone())).await;
            }
        }
        Ok(())
    }

    async fn is_run_of_a_schedule(&self, session: &SessionId) -> bool {
        let book = Book::new(&self.shared.options.home);
        let schedules = blocking(move || book.read()).await;
        schedules.is_ok_and(|(schedules, _)| schedules.iter().any(|schedule| schedule.runs_in(session)))
    }

    async fn waiting_sessions(&self) -> Result<Vec<SessionId>> {
        let busy = self.session_list(Shelf::Busy, None, None, MOST_BUSY).await?;
        Ok(busy.into_iter().filter(|session| session.state == SessionState::Waiting).map(|one| one.id).collect())
    }
}
