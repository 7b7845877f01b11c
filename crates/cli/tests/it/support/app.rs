//! A kernel in the test's own process, used through the command table as the window uses it.

use std::collections::{BTreeMap, VecDeque};

use reins_kernel::{Feed, Kernel, Options};
use reins_process::Environment;
use reins_protocol::{
    Access, Answer, Event, ItemId, ItemKind, ItemStatus, ItemView, Notice, Request, SessionConfig, SessionId,
    SessionPage, ToolCall, Turn, TurnStatus, Update,
};
use reins_testkit::{Lab, harness_of};
use tokio::runtime::Runtime;

use super::{DEADLINE, REINS, Terminal};

pub struct App {
    pub kernel: Kernel,
    runtime: Runtime,
    pub lab: Lab,
}

impl App {
    pub fn new(harnesses: &[&str]) -> Self {
        Self::open(Lab::new(harnesses).unwrap())
    }

    /// It knows the bad harness, as `bad`, and no other.
    pub fn with_bad_harness(flags: &[&str]) -> Self {
        let lab = Lab::new(&[]).unwrap();
        lab.add_bad_harness(flags);
        Self::open(lab)
    }

    pub fn open(lab: Lab) -> Self {
        let runtime = Runtime::new().unwrap();
        let environment = Environment::from_vars(&lab.environment);
        let options = Options { home: lab.reins_home.clone(), helper: REINS.into(), environment, login_shell: false };
        let kernel = runtime.block_on(Kernel::open(options)).unwrap();
        Self { kernel, runtime, lab }
    }

    /// Gives up, with none, at the deadline.
    pub fn try_wait<T>(&self, future: impl Future<Output = T>) -> Option<T> {
        self.runtime.block_on(async { tokio::time::timeout(DEADLINE, future).await.ok() })
    }

    #[track_caller]
    pub fn call<T>(&self, command: impl Future<Output = reins_protocol::Result<T>>) -> T {
        self.try_wait(command).expect("the command should return").unwrap()
    }

    #[track_caller]
    pub fn session(&self, harness: &str, access: Access) -> Conversation<'_> {
        self.session_with(SessionConfig { access, ..SessionConfig::new(harness_of(harness).into()) })
    }

    #[track_caller]
    pub fn session_with(&self, config: SessionConfig) -> Conversation<'_> {
        let project = self.lab.project.to_str().unwrap().to_owned();
        self.watch(self.call(self.kernel.session_create(project, config)).id)
    }

    /// Follows a session from its first event.
    #[track_caller]
    pub fn watch(&self, id: SessionId) -> Conversation<'_> {
        let feed = self.call(self.kernel.session_watch(id.clone(), 0));
        Conversation { app: self, id, feed, unread: VecDeque::new(), read: Vec::new(), texts: BTreeMap::new() }
    }
}

impl Drop for App {
    /// A harness that still ran would write into the lab's folder as it is being removed.
    fn drop(&mut self) {
        self.try_wait(self.kernel.close());
    }
}

/// One session, and the events that it has sent.
pub struct Conversation<'a> {
    app: &'a App,
    pub id: SessionId,
    feed: Feed<Vec<Update>>,
    unread: VecDeque<Update>,
    read: Vec<Event>,
    /// The text of each item but the prompts, which quote what the model will say, in the units of `Event::Text`.
    texts: BTreeMap<ItemId, Vec<u16>>,
}

/// A finished turn, as it was saved.
#[derive(Debug)]
pub struct Outcome {
    pub turn: Turn,
    pub items: Vec<ItemView>,
    /// Those that were answered on the way.
    pub requests: Vec<Request>,
}

impl Conversation<'_> {
    #[track_caller]
    pub fn send(&self, prompt: &str) {
        self.app.call(self.app.kernel.session_send(self.id.clone(), prompt.into()));
    }

    #[track_caller]
    pub fn steer(&self, text: &str) {
        self.app.call(self.app.kernel.session_steer(self.id.clone(), text.into()));
    }

    #[track_caller]
    pub fn answer(&self, request: &Request, answer: Answer) {
        self.app.call(self.app.kernel.session_answer(self.id.clone(), request.id, answer));
    }

    #[track_caller]
    pub fn configure(&self, change: impl FnOnce(&mut SessionConfig)) {
        let mut config = self.page().session.config;
        change(&mut config);
        self.app.call(self.app.kernel.session_configure(self.id.clone(), config));
    }

    #[track_caller]
    pub fn page(&self) -> SessionPage {
        self.app.call(self.app.kernel.session_page(self.id.clone(), None, 200))
    }

    /// A whole turn, which must ask nothing.
    #[track_caller]
    pub fn turn(&mut self, prompt: &str) -> Outcome {
        self.send(prompt);
        self.finish()
    }

    #[track_caller]
    pub fn turn_answering(&mut self, prompt: &str, answer: Answer) -> Outcome {
        self.send(prompt);
        self.finish_answering(|_| answer.clone())
    }

    #[track_caller]
    pub fn stop(&mut self) -> Outcome {
        self.app.call(self.app.kernel.session_stop(self.id.clone()));
        self.finish()
    }

    #[track_caller]
    pub fn finish(&mut self) -> Outcome {
        self.finish_answering(|request| panic!("nothing should be asked, but this was: {request:#?}"))
    }

    #[track_caller]
    pub fn finish_answering(&mut self, mut answer: impl FnMut(&Request) -> Answer) -> Outcome {
        let mut requests = Vec::new();
        let number = loop {
            match self.next_event() {
                Event::RequestOpened { request } => {
                    self.answer(&request, answer(&request));
                    requests.push(*request);
                }
                Event::TurnEnded { turn, .. } => break turn,
                _ => {}
            }
        };
        let SessionPage { turns, mut items, .. } = self.page();
        items.retain(|view| view.item.turn == number);
        Outcome { turn: turns.into_iter().find(|turn| turn.number == number).unwrap(), items, requests }
    }

    #[track_caller]
    pub fn await_request(&mut self) -> Request {
        loop {
            if let Event::RequestOpened { request } = self.next_in_turn() {
                return *request;
            }
        }
    }

    /// Waits until the harness has streamed `text`, in a message or a tool's output.
    #[track_caller]
    pub fn await_text(&mut self, text: &str) {
        while !self.texts.values().any(|units| String::from_utf16_lossy(units).contains(text)) {
            self.next_in_turn();
        }
    }

    /// Waits for the turn's first snapshot, until which its prompt is held.
    #[track_caller]
    pub fn await_snapshot(&mut self) {
        while !matches!(self.next_in_turn(), Event::Snapshots { .. }) {}
    }

    /// Reads on past the end of a turn, and answers nothing.
    #[track_caller]
    pub fn pass_turn(&mut self) {
        while !matches!(self.next_event(), Event::TurnEnded { .. }) {}
    }

    /// Every event that was waited for or passed so far.
    pub fn events(&self) -> &[Event] {
        &self.read
    }

    #[track_caller]
    fn next_in_turn(&mut self) -> Event {
        let event = self.next_event();
        assert!(!matches!(event, Event::TurnEnded { .. }), "the turn ended too soon:\n{}", self.history());
        event
    }

    #[track_caller]
    fn next_event(&mut self) -> Event {
        let event = loop {
            if let Some(update) = self.unread.pop_front() {
                break update.event;
            }
            match self.app.try_wait(self.feed.recv()) {
                Some(Some(batch)) => self.unread.extend(batch),
                Some(None) => panic!("the feed ended after:\n{}", self.history()),
                None => panic!("gave up waiting for an event after:\n{}", self.history()),
            }
        };
        match &event {
            Event::Item { item } if !matches!(item.kind, ItemKind::Prompt { .. }) => {
                self.texts.entry(item.id).or_default();
            }
            Event::Text { item, offset, text } => {
                if let Some(units) = self.texts.get_mut(item) {
                    assert!(units.len() >= *offset as usize, "text was skipped before offset {offset} of item {item}");
                    units.truncate(*offset as usize);
                    units.extend(text.encode_utf16());
                }
            }
            _ => {}
        }
        self.read.push(event.clone());
        event
    }

    fn history(&self) -> String {
        self.read.iter().map(|event| format!("{:.600}\n", format!("{event:?}"))).collect()
    }
}

impl Outcome {
    #[track_caller]
    pub fn ended(self, status: TurnStatus) -> Self {
        assert_eq!(self.turn.status, status, "{:.8000}", format!("{self:#?}"));
        self
    }

    /// Checks that the turn completed, with this as its last message.
    #[track_caller]
    pub fn replied(self, text: &str) -> Self {
        let outcome = self.ended(TurnStatus::Completed);
        assert_eq!(outcome.texts(&ItemKind::Message).last(), Some(&text), "{:.8000}", format!("{outcome:#?}"));
        outcome
    }

    /// Checks that the harness itself ended the turn when asked to.
    #[track_caller]
    pub fn stopped_without_force(self) -> Self {
        assert_eq!(self.notices(Notice::ForcedStop), [""; 0], "the harness did not heed the stop");
        self.ended(TurnStatus::Cancelled)
    }

    pub fn texts(&self, kind: &ItemKind) -> Vec<&str> {
        self.items.iter().filter(|view| view.item.kind == *kind).map(|view| view.text.as_str()).collect()
    }

    pub fn notices(&self, notice: Notice) -> Vec<&str> {
        self.texts(&ItemKind::Notice { notice })
    }

    /// The turn's one tool call, with its status and output.
    #[track_caller]
    pub fn tool(&self) -> (&ToolCall, ItemStatus, &str) {
        let mut tools = self.items.iter().filter_map(|view| match &view.item.kind {
            ItemKind::Tool { call } => Some((call, view.item.status, view.text.as_str())),
            _ => None,
        });
        match (tools.next(), tools.next()) {
            (Some(tool), None) => tool,
            _ => panic!("there should be one tool call: {:#?}", self.items),
        }
    }
}
