//! Makes a home with years of work in it, for the benchmarks, and prints its paths and the ids of four sessions:
//! `{home, text, replies, long, thousand, short, empty}`.
//!
//! It is the same every time, and is kept in the user's cache folder until this program changes.
//!
//! `reins-history --showcase HOME CWD` instead adds one session to a home, and prints its id. `--few FOLDER` writes
//! only those four sessions, which is quick enough in a debug build. `--sized FOLDER SESSIONS` writes that many,
//! with ten items for each in the long one.

mod bulk;
mod dice;
mod log;
mod native;
mod prose;
mod showcase;
mod transcript;
mod words;

use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use reins_protocol::{Event, SessionConfig, SessionId, Timestamp, now};
use reins_store::Store;
use serde_json::json;

use crate::dice::Dice;
use crate::log::Log;

const SESSIONS: u64 = 10_000;
const EVENTS: usize = 1_000_000;
const LONG_ITEMS: u32 = 100_000;
const SHORT_ITEMS: u32 = 100;
const LONG: &str = "long";
const THOUSAND: &str = "thousand";
const SHORT: &str = "short";
const EMPTY: &str = "empty";
const SHOWCASE: &str = "showcase";
const REPLIES: usize = 1000;
const HOUR: i64 = 60 * 60 * 1000;
const HARNESSES: [&str; 3] = ["codex", "claude", "cline"];
const PROJECTS: &str = "storefront billing 数据平台 mobile-app infra docs-site search-service 管理后台 design-system \
    importer gateway dotfiles";

#[tokio::main]
async fn main() -> Result<()> {
    if std::env::args().nth(1).as_deref() == Some("--bulk") {
        return bulk::write(&std::env::args().skip(2).collect::<Vec<_>>()).await;
    }
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => cached_home().await,
        [flag, home, cwd] if flag == "--showcase" => add_showcase(Path::new(home), cwd).await,
        [flag, folder] if flag == "--few" => make(Path::new(folder), 4, LONG_ITEMS).await,
        [flag, folder, sessions] if flag == "--sized" => {
            let sessions: u32 = sessions.parse()?;
            ensure!((10..=100_000).contains(&sessions), "--sized takes 10 to 100,000 sessions");
            make(Path::new(folder), sessions.into(), 10 * sessions).await
        }
        [flag, rest @ ..] if flag == "--native" => native::write(rest),
        _ => bail!("usage: reins-history [--showcase HOME CWD | --few FOLDER | --sized … | --native … | --bulk …]"),
    }
}

async fn add_showcase(home: &Path, cwd: &str) -> Result<()> {
    fs::create_dir_all(home)?;
    let store = Store::open(home).await?;
    store.use_project(cwd.to_owned()).await?;
    let config = SessionConfig::new("claude".into());
    let mut log = Log::new(config.harness.clone());
    showcase::write(&mut log);
    save(&store, SHOWCASE.into(), cwd.to_owned(), config, &log.finish(showcase::TITLE.to_owned(), now()).0).await?;
    println!("{SHOWCASE}");
    Ok(())
}

async fn save(
    store: &Store,
    id: SessionId,
    cwd: String,
    config: SessionConfig,
    log: &[(Timestamp, Event)],
) -> Result<()> {
    store.create_session(id.clone(), cwd, config).await?;
    for batch in log.chunks(1000) {
        store.append(&id, Arc::new(batch.to_vec())).await?;
    }
    Ok(())
}

async fn cached_home() -> Result<()> {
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
        make(&folder, SESSIONS, LONG_ITEMS).await?;
        fs::write(folder.join("version"), version)?;
    }
    let [home, text, replies] = ["home", "text", "replies.json"].map(|name| folder.join(name));
    let made = json!({
        "home": home, "text": text, "replies": replies,
        "long": LONG, "thousand": THOUSAND, "short": SHORT, "empty": EMPTY,
    });
    println!("{made}");
    Ok(())
}

async fn make(folder: &Path, sessions: u64, long_items: u32) -> Result<()> {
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
    for age in (0..sessions).rev() {
        let (id, items, project) = match age {
            0 => (SHORT.to_owned(), SHORT_ITEMS, 0),
            1 => (LONG.to_owned(), long_items, 0),
            2 => (THOUSAND.to_owned(), 1000, 0),
            3 => (EMPTY.to_owned(), 0, 0),
            _ => (format!("session-{age}"), 3 + dice.skewed(75) as u32, dice.skewed(projects.len())),
        };
        let config = SessionConfig::new((*dice.pick(&HARNESSES)).into());
        let mut log = Log::new(config.harness.clone());
        if age > 2 {
            transcript::add_items(&mut log, items, &mut dice);
        } else {
            // These end alike, so that opening them differs in nothing but their length.
            transcript::add_items(&mut log, items - SHORT_ITEMS, &mut dice);
            transcript::add_items(&mut log, SHORT_ITEMS, &mut Dice::new(1));
        }
        let (log, text) = log.finish(prose::title(&mut dice), now() - (age as i64 + 1) * HOUR);
        fs::write(folder.join("text").join(format!("{id}.txt")), text)?;
        save(&store, SessionId(id), projects[project].to_string_lossy().into_owned(), config, &log).await?;
        events += 1 + log.len();
    }
    ensure!(sessions < SESSIONS || events >= EVENTS, "only {events} events were written");
    eprintln!("Wrote {events} events");

    let replies: Vec<_> = (0..REPLIES).map(|_| 3 + dice.below(14)).collect();
    let replies: Vec<_> = replies.into_iter().map(|blocks| prose::markdown(&mut dice, blocks)).collect();
    Ok(fs::write(folder.join("replies.json"), json!(replies).to_string())?)
}
