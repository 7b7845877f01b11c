//! What the kernel asks of a harness, and what it hears back.
//!
//! A [`Driver`] runs one thread: [`Command`]s go in and [`Report`]s come out, over a [`Link`]. Neither side ever
//! waits for an answer from the other, so a harness that hangs cannot hold up its session. A driver only
//! translates. Numbering, storing, ending every turn exactly once and closing what the harness left open are the
//! session's work.

use futures::future::BoxFuture;
use reins_process::{Launch, StderrTail};
use reins_protocol::{
    Answer, Capabilities, ContextUse, Failure, HarnessOptions, ItemKind, ItemStatus, RateLimit, RequestKind,
    SessionConfig, Usage,
};
use tokio::sync::{mpsc, oneshot};

use crate::history::{Asking, Source};

/// The code for one wire protocol.
pub trait Driver: Send + Sync {
    /// Runs a thread until the link closes it or the harness fails. When this returns, no process is left.
    fn run(&self, spec: ThreadSpec, link: Link) -> BoxFuture<'static, Result<(), ThreadError>>;

    /// The harness's past conversations, where the protocol has a way to ask for them.
    fn history(&self, _spec: ThreadSpec, _asking: Asking) -> Option<Box<dyn Source>> {
        None
    }
}

/// How to open a thread.
#[derive(Clone, Debug)]
pub struct ThreadSpec {
    /// The executable, the project folder, the environment, and the arguments that the catalog row names.
    pub launch: Launch,
    pub config: SessionConfig,
    /// The catalog row's, for the handshake to narrow.
    pub capabilities: Capabilities,
    /// The id that [`Report::Opened`] gave earlier.
    pub resume: Option<String>,
    /// A [`Report::Point`] of that thread, which is then left as it is: the driver opens a fork that ends there.
    pub fork_at: Option<String>,
    /// None for a harness that is started only to be asked what it offers.
    pub bridge: Option<crate::bridge::Bridge>,
    /// To go after the harness's own system prompt and the user's additions to it, and never on a command line. Only a
    /// row that says that it can add to the system prompt is given any.
    pub instructions: Option<String>,
}

/// The driver's end of a thread.
pub struct Link {
    /// When this closes, the driver ends the harness politely.
    pub commands: mpsc::UnboundedReceiver<Command>,
    /// A batch holds what one read from the harness gave. It is bounded, so a slow disk slows the harness.
    pub reports: mpsc::Sender<Vec<Report>>,
    /// When this fires or is dropped, the driver ends the harness at once.
    pub kill: oneshot::Receiver<()>,
    pub stderr: StderrTail,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ThreadError {
    /// The harness no longer has the thread in [`ThreadSpec::resume`], or cannot resume or fork it. A new one may work.
    CannotResume(String),
    Failed(Failure),
}

/// Commands come only after [`Report::Opened`].
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// Starts a turn; none is running. The driver must answer with one [`Report::TurnEnded`].
    Prompt(Input),
    /// Adds to the running turn, which still ends once. If it has just ended, the words begin an unprompted turn.
    Steer(Input),
    /// Ends the running turn and its commands, and stops background work. The session has already withdrawn every
    /// open request, so the driver tells the harness whatever it needs to hear about them.
    Cancel,
    /// Reins remembers [`Answer::AllowSession`] and [`Answer::AllowAlways`] itself, so a driver gets
    /// [`Answer::Allow`] in their place and never leaves a rule behind in the harness.
    Answer { key: Key, answer: Answer },
    /// The access level holds from now on, as far as the harness allows; the rest holds from the next prompt.
    Configure(SessionConfig),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    pub text: String,
    pub images: Vec<InputImage>,
    /// What happened before, for a thread that does not know. The user did not type it, so the harness must not
    /// expand commands or file names in it.
    pub packet: Option<String>,
    /// The text has an `@path` that leads out of the project and that the user did not attach. It may come from a
    /// command's output, so the harness must not read that file unasked.
    pub has_stray_mention: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct InputImage {
    pub media_type: String,
    pub base64: String,
}

/// The driver's name for an item or request, unique within the life of its process.
pub type Key = String;

#[derive(Clone, Debug, PartialEq)]
pub enum Report {
    /// The thread is ready, and has this id. It comes again if the id changes.
    Opened {
        thread: String,
    },
    Options(HarnessOptions),
    /// The harness began a turn that nobody asked for. Ignored while a turn runs.
    TurnStarted,
    TurnEnded(TurnEnd),
    /// Where the thread can be forked so that the fork holds all that has been said. The last one of a turn counts.
    /// Only a harness that can `rewind` gives any.
    Point(String),
    /// Adds an item or replaces it, keeping its text. An item that has ended does not run again. When a turn
    /// ends, the session closes its open items, except `background` tool calls and their children; a later word
    /// on one of them is still taken.
    Item {
        key: Key,
        parent: Option<Key>,
        kind: ItemKind,
        status: ItemStatus,
    },
    /// Adds to the text of an item that was reported before.
    Append {
        key: Key,
        text: String,
    },
    /// Gives an item's whole text, whether or not part of it was streamed.
    SetText {
        key: Key,
        text: String,
    },
    Retract {
        key: Key,
    },
    /// `item` is the tool call that it is about. It is withdrawn when the turn ends, unless that is in the background.
    Request {
        key: Key,
        item: Option<Key>,
        kind: RequestKind,
    },
    Withdraw {
        key: Key,
    },
    /// Used since the last such report, by the chosen model or else the default one.
    Used(Usage),
    /// The same, where the harness names the model.
    UsedBy {
        model: String,
        usage: Usage,
    },
    /// Each replaces the account's window of the same id.
    Limits(Vec<RateLimit>),
    Context(ContextUse),
    /// The harness entered or left plan mode by itself, for instance when its plan was approved.
    PlanMode(bool),
}

#[derive(Clone, Debug, PartialEq)]
pub enum TurnEnd {
    Completed,
    Cancelled,
    Failed(Failure),
}
