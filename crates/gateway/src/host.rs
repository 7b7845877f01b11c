//! What a bot needs of the kernel.

use futures::future::BoxFuture;
use reins_protocol::*;

pub trait Host: Send + Sync {
    fn create(&self, cwd: String, config: SessionConfig) -> BoxFuture<'_, Result<Session>>;

    /// It need hold no items.
    fn page(&self, session: SessionId) -> BoxFuture<'_, Result<SessionPage>>;

    fn turns_after(&self, session: SessionId, turn: TurnNumber) -> BoxFuture<'_, Result<Vec<TurnText>>>;

    fn act(&self, session: SessionId, act: Act) -> BoxFuture<'_, Result<()>>;

    /// The sessions in which a request waits.
    fn waiting(&self) -> BoxFuture<'_, Result<Vec<SessionId>>>;

    /// Whether a schedule or the like began it, so that nobody may be watching.
    fn is_unattended<'a>(&'a self, session: &'a Session) -> BoxFuture<'a, bool>;

    /// A model's reply to someone who is not paired. The model must be given these words and nothing else.
    fn answer_guest<'a>(&'a self, earlier: &'a [(String, String)], question: &'a str) -> BoxFuture<'a, Result<String>>;
}

pub enum Act {
    Send(Prompt),
    Queue(QueueChange),
    Configure(SessionConfig),
    HandOff(Box<HandoffRequest>),
    Answer(RequestId, Answer),
    Stop,
}

/// What may have ended a turn, or opened or settled a request.
pub enum News {
    Session(SessionId),
    Anything,
}
