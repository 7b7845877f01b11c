//! A terminal's output on its way to the page.
//!
//! Neither a Tauri channel nor a WebSocket pushes back, so the page acknowledges what it has drawn, and the program
//! is held up while too much is outstanding. With no page watching, it runs freely and only the tail is kept.

use std::collections::VecDeque;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use reins_protocol::TerminalUpdate;
use tokio::sync::{mpsc, watch};

/// What the page must still draw after Ctrl-C. It acknowledges at least every 16 KiB.
const WINDOW: u64 = 64 << 10;
const TAIL_BYTES: usize = 512 << 10;
/// An echo goes out at once, and a flood in batches.
const BATCH_PAUSE: Duration = Duration::from_millis(4);

#[derive(Default)]
struct State {
    tail: VecDeque<u8>,
    /// These three count bytes from the program's start.
    end: u64,
    delivered: u64,
    acknowledged: u64,
    watchers: u32,
    exit: Option<TerminalUpdate>,
}

impl State {
    fn start(&self) -> u64 {
        self.end - self.tail.len() as u64
    }

    fn base64(&self, from: u64, to: u64) -> String {
        let range = (from - self.start()) as usize..(to - self.start()) as usize;
        BASE64_STANDARD.encode(self.tail.range(range).copied().collect::<Vec<_>>())
    }

    /// What no page has seen is not part of it: the program may be waiting for the answer to a question there.
    fn replay(&mut self) -> (u64, TerminalUpdate) {
        let end = if self.delivered < self.start() { self.end } else { self.delivered };
        self.acknowledged = self.acknowledged.max(end);
        (end, TerminalUpdate::Replay { base64: self.base64(self.start(), end), end })
    }

    /// The update for a page that has everything up to `sent`, and how far that takes it.
    fn next(&mut self, sent: Option<u64>) -> (u64, TerminalUpdate) {
        let (end, update) = match (sent.filter(|sent| *sent >= self.start()), &self.exit) {
            (None, _) => self.replay(),
            (Some(sent), Some(exit)) if sent == self.end => (sent, exit.clone()),
            (Some(sent), _) => {
                (self.end, TerminalUpdate::Output { base64: self.base64(sent, self.end), end: self.end })
            }
        };
        self.delivered = self.delivered.max(end);
        (end, update)
    }
}

#[derive(Clone, Default)]
pub struct Output(watch::Sender<State>);

impl Output {
    /// Takes all that the program prints, as fast as the page draws it.
    pub async fn fill(&self, mut program: mpsc::Receiver<Vec<u8>>) {
        let mut state = self.0.subscribe();
        while let Some(bytes) = program.recv().await {
            drop(state.wait_for(|state| state.watchers == 0 || state.end - state.acknowledged < WINDOW).await);
            self.0.send_modify(|state| {
                state.end += bytes.len() as u64;
                state.tail.extend(bytes);
                if let Some(excess) = state.tail.len().checked_sub(TAIL_BYTES) {
                    // A replay that starts with a line does not start inside a character or an escape sequence.
                    let line = state.tail.range(excess..).take(4096).position(|byte| *byte == b'\n');
                    state.tail.drain(..excess + line.map_or(0, |end| end + 1));
                }
            });
        }
    }

    pub fn finish(&self, code: Option<i32>) {
        self.0.send_modify(|state| state.exit = Some(TerminalUpdate::Exited { code }));
    }

    pub fn acknowledge(&self, end: u64) {
        self.0.send_modify(|state| state.acknowledged = state.acknowledged.max(end.min(state.end)));
    }

    /// Sends updates until it is dropped.
    pub async fn forward(self, page: mpsc::Sender<TerminalUpdate>) {
        let _watching = Watcher::of(&self);
        let (mut changes, mut sent) = (self.0.subscribe(), None);
        loop {
            let mut next = None;
            self.0.send_modify(|state| next = Some(state.next(sent)));
            let Some((end, update)) = next else { return };
            let is_last = matches!(update, TerminalUpdate::Exited { .. });
            if page.send(update).await.is_err() || is_last {
                // A stream that ended would be opened again.
                return page.closed().await;
            }
            sent = Some(end);
            tokio::time::sleep(BATCH_PAUSE).await;
            drop(changes.wait_for(|state| state.end > end || state.exit.is_some()).await);
        }
    }
}

struct Watcher<'a>(&'a Output);

impl<'a> Watcher<'a> {
    fn of(output: &'a Output) -> Self {
        output.0.send_modify(|state| state.watchers += 1);
        Self(output)
    }
}

impl Drop for Watcher<'_> {
    fn drop(&mut self) {
        self.0.0.send_modify(|state| state.watchers -= 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn watch(output: &Output) -> mpsc::Receiver<TerminalUpdate> {
        let (page, updates) = mpsc::channel(64);
        tokio::spawn(output.clone().forward(page));
        updates
    }

    #[tokio::test]
    async fn a_flood_waits_for_the_page() {
        let (output, (program, printed)) = (Output::default(), mpsc::channel(1));
        let mut updates = watch(&output);
        updates.recv().await;
        let filling = output.clone();
        tokio::spawn(async move { filling.fill(printed).await });
        tokio::spawn(async move { while program.send(vec![b'y'; 1024]).await.is_ok() {} });
        for limit in [WINDOW, 2 * WINDOW] {
            while !matches!(updates.recv().await, Some(TerminalUpdate::Output { end, .. }) if end >= limit) {}
            assert_eq!(output.0.borrow().end, limit);
            output.acknowledge(limit);
        }
    }

    #[tokio::test]
    async fn only_what_a_page_has_seen_is_replayed_and_the_tail_is_bounded() {
        let output = Output::default();
        let print = async |bytes: Vec<u8>| {
            let (program, printed) = mpsc::channel(1);
            program.send(bytes).await.unwrap();
            drop(program);
            output.fill(printed).await;
        };
        print(b"hi".to_vec()).await;
        let mut first = watch(&output);
        assert_eq!(first.recv().await, Some(TerminalUpdate::Replay { base64: String::new(), end: 0 }));
        assert_eq!(first.recv().await, Some(TerminalUpdate::Output { base64: "aGk=".into(), end: 2 }));
        assert_eq!(watch(&output).recv().await, Some(TerminalUpdate::Replay { base64: "aGk=".into(), end: 2 }));
        print(vec![b'y'; 2 * TAIL_BYTES]).await;
        assert_eq!(output.0.borrow().tail.len(), TAIL_BYTES);
    }
}
