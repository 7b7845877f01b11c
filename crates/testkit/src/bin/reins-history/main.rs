//! Makes a home with years of work in it, for the benchmarks, and prints `{home, text, replies, long, short}`.
//!
//! It is the same every time, and is kept in the user's cache folder until this program changes.

mod dice;
mod prose;
mod transcript;
mod words;

use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use reins_protocol::{SessionConfig, SessionId, now};
use reins_store::Store;
use serde_json::json;

use crate::dice::Dice;
use crate::transcript::Transcript;

const SESSIONS: u64 = 10_000;
const EVENTS: usize = 1_000_000;
const LONG_ITEMS: u32 = 100_000;
const SHORT_ITEMS: u32 = 100;
const LONG: &str = "long";
const SHORT: &str = "short";
const REPLIES: usize = 1000;
const HOUR: i64 = 60 * 60 * 1000;
const HARNESSES: [&str; 3] = ["codex", "claude", "cline"];
const PROJECTS: &str = "storefront billing 数据平台 mobile-app infra docs-site search-service 管理后台 design-system \
    importer gateway dotfiles";

#[tokio::main]
async fn main() -> Result<()> {
    let cache = dirs::cache_dir().context("this system has no cache folder")?.join("reins");
    fs::create_dir_all(&cache)?;
    let lock = File::create(cache.join("history.lock"))?;
    lock.lock()?;

    let folder = cache.join("history");
    // The store is linked in, so a change to its format changes this too.
    let version = blake3::hash(&fs::read(std::env::current_exe()?)?).to_string();
    if fs::read_to_string(folder.join("version")).ok().as_ref() != Some(&version) {
        eprintln!("Writing {SESSIONS} sessions into {}", folder.display());
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        make(&folder).await?;
        fs::write(folder.join("version"), version)?;
    }
    let [home, text, replies] = ["home", "text", "replies.json"].map(|name| folder.join(name));
    println!("{}", json!({ "home": home, "text": text, "replies": replies, "long": LONG, "short": SHORT }));
    Ok(())
}

async fn make(folder: &Path) -> Result<()> {
    for name in ["home", "text"] {
        fs::create_dir_all(folder.join(name))?;
    }
    let store = Store::open(&folder.join("home")).await?;
    let mut dice = Dice::new(0);
    let projects: Vec<_> = PROJECTS.split(' ').map(|name| folder.join("projects").join(name)).collect();
    for project in projects.iter().rev() {
        fs::create_dir_all(project)?;
        store.use_project(project.to_string_lossy().into_owned()).await?;
    }

    let mut events = 0;
    for age in (0..SESSIONS).rev() {
        let (id, items, project) = match age {
            0 => (SHORT.to_owned(), SHORT_ITEMS, 0),
            1 => (LONG.to_owned(), LONG_ITEMS, 0),
            _ => (format!("session-{age}"), 3 + dice.skewed(75) as u32, dice.skewed(projects.len())),
        };
        let config = SessionConfig::new((*dice.pick(&HARNESSES)).into());
        let start = now() - (age as i64 + 1) * HOUR - i64::from(items) * transcript::ITEM_MS;
        let mut transcript = Transcript::new(config.harness.clone(), start);
        if age > 1 {
            transcript.add_items(items, &mut dice);
        } else {
            // These two end alike, so that opening them differs in nothing but their length.
            transcript.add_items(items - SHORT_ITEMS, &mut dice);
            transcript.add_items(SHORT_ITEMS, &mut Dice::new(1));
        }
        let (log, text) = transcript.finish(prose::title(&mut dice));
        fs::write(folder.join("text").join(format!("{id}.txt")), text)?;

        let id = SessionId(id);
        store.create_session(id.clone(), projects[project].to_string_lossy().into_owned(), config).await?;
        for batch in log.chunks(1000) {
            store.append(&id, Arc::new(batch.to_vec())).await?;
        }
        events += 1 + log.len();
    }
    ensure!(events >= EVENTS, "only {events} events were written");
    eprintln!("Wrote {events} events");

    let replies: Vec<_> = (0..REPLIES).map(|_| 3 + dice.below(14)).collect();
    let replies: Vec<_> = replies.into_iter().map(|blocks| prose::markdown(&mut dice, blocks)).collect();
    Ok(fs::write(folder.join("replies.json"), json!(replies).to_string())?)
}
