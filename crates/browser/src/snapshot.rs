//! A tab with its frames, as text with references.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use reins_protocol::{ReinsError, Result};
use serde_json::json;

use crate::chromium::Chromium;
use crate::outline::{Element, Line, MOST_LINES, Tree, quoted_up_to};
use crate::tabs::Tab;
use crate::wire::text;

const PART_BYTES: usize = 12_000;
const MOST_FRAMES: usize = 16;
const MOST_INDENT: usize = 8;

#[derive(PartialEq, Eq, Hash)]
pub struct Frame {
    pub id: String,
    pub address: String,
    /// See [`crate::tabs::Tabs::document_of`]. Another document may give the same number to another element.
    pub document: u64,
    /// For a frame in a process of its own, the element that shows it.
    pub host: Option<Target>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Target {
    pub frame: Arc<Frame>,
    pub element: i64,
}

/// Those of the latest snapshot. An element keeps its number for as long as it is in each, and no other ever gets it.
pub struct References {
    last: Arc<AtomicU32>,
    tab: String,
    numbers: HashMap<Target, u32>,
}

impl References {
    pub fn new(last: Arc<AtomicU32>) -> Self {
        Self { last, tab: String::new(), numbers: HashMap::new() }
    }

    pub fn find(&self, number: u32, chromium: &Chromium) -> Result<Target> {
        let tabs = chromium.tabs();
        let found = self.numbers.iter().find(|(_, known)| **known == number).map(|(target, _)| target.clone());
        found
            .filter(|Target { frame, .. }| tabs.document_of(&frame.id) == frame.document)
            .filter(|_| tabs.current().is_some_and(|tab| tab.id == self.tab))
            .ok_or_else(|| stale(number))
    }
}

pub fn stale(number: u32) -> ReinsError {
    ReinsError::invalid(format!("e{number} is stale: it is not on the page now, so nothing was done"))
        .hint("Call browser_snapshot, and use a ref from that.")
}

pub struct Snapshot {
    heading: String,
    parts: Vec<String>,
}

impl Snapshot {
    pub async fn take(chromium: &Chromium, tab: &Tab, references: &mut References) -> Result<Self> {
        let document = chromium.tabs().document_of(&tab.id);
        let main = Arc::new(Frame { id: tab.id.clone(), address: tab.address.clone(), document, host: None });
        let (title, lines) = read(chromium, &main).await?;
        let mut stack = vec![(main, 0_usize, lines.into_iter())];
        let (mut numbers, mut parts) = (HashMap::new(), vec![String::new()]);
        let (mut frames, mut count) = (0, 0);
        while let Some((frame, base, lines)) = stack.last_mut() {
            let Some(Line { depth, mut words, element }) = lines.next() else {
                stack.pop();
                continue;
            };
            let (frame, depth) = (frame.clone(), *base + depth);
            match element {
                Element::Operable(element) => {
                    let target = Target { frame, element };
                    let known = references.numbers.get(&target).copied();
                    let number = known.unwrap_or_else(|| references.last.fetch_add(1, Ordering::Relaxed) + 1);
                    numbers.insert(target, number);
                    words += &format!(" [e{number}]");
                }
                Element::Frame(element) => {
                    frames += 1;
                    // A frame may go away while it is read.
                    if frames <= MOST_FRAMES
                        && let Ok(inner) = frame_in(chromium, Target { frame, element }).await
                        && let Ok((_, lines)) = read(chromium, &inner).await
                    {
                        stack.push((inner, depth + 1, lines.into_iter()));
                    } else {
                        words += " unread";
                    }
                }
                Element::Inert => {}
            }
            count += 1;
            if count >= MOST_LINES {
                words = "(The rest of the page is left out.)".to_owned();
                stack.clear();
            }
            let line = format!("{}{words}\n", " ".repeat(depth.min(MOST_INDENT)));
            match parts.last_mut().filter(|part| part.len() + line.len() <= PART_BYTES) {
                Some(part) => *part += &line,
                None => parts.push(line),
            }
        }
        (references.numbers, references.tab) = (numbers, tab.id.clone());
        Ok(Self { heading: format!("page {title} at {}\n", quoted_up_to(&tab.url, 500)), parts })
    }

    /// The page's own text, and what Reins has to say after it. Parts count from 1.
    pub fn part(&self, number: usize) -> Result<(String, String)> {
        let count = self.parts.len();
        let part = self.parts.get(number.wrapping_sub(1));
        let part = part.ok_or_else(|| ReinsError::invalid(format!("`part` must be from 1 to {count} on this page")))?;
        let more = format!("\nPart {number} of {count}. browser_snapshot gives another by `part`.");
        Ok((format!("{}{part}", self.heading), if count > 1 { more } else { String::new() }))
    }
}

async fn read(chromium: &Chromium, frame: &Frame) -> Result<(String, Vec<Line>)> {
    let params = json!({"frameId": frame.id});
    let tree = chromium.wire.call_unparsed(&frame.address, "Accessibility.getFullAXTree", params).await?;
    let outline = move || serde_json::from_str::<Tree>(tree.get()).map(|tree| (tree.title(), tree.lines()));
    tokio::task::spawn_blocking(outline).await.map_err(ReinsError::internal)?.map_err(ReinsError::internal)
}

async fn frame_in(chromium: &Chromium, holder: Target) -> Result<Arc<Frame>> {
    let outer = holder.frame.clone();
    let described =
        chromium.wire.call(&outer.address, "DOM.describeNode", json!({"backendNodeId": holder.element})).await?;
    let id = text(&described["node"]["frameId"]).to_owned();
    let tabs = chromium.tabs();
    let (address, host) = match tabs.remote_frames.get(&id) {
        Some(address) => (address.clone(), Some(holder)),
        None => (outer.address.clone(), outer.host.clone()),
    };
    Ok(Arc::new(Frame { document: tabs.document_of(&id), id, address, host }))
}
