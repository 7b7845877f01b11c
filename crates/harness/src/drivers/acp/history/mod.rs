//! The history of an agent whose handshake offers `session/list` and `session/load`.
//!
//! Loading opens a thread in its project, with that project's hooks and MCP servers, so it needs the project's trust.
//! Naming an empty folder instead is no way round: Grok 1.0.41 and Qwen Code 0.24.4 then find no thread, and
//! Hermes 0.19.0 moves the thread there.

mod agent;
mod replay;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use futures::future::BoxFuture;
use reins_protocol::SkipReason;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Acp;
use super::profile::Profile;
use crate::drivers::jsonrpc::lenient;
use crate::drivers::stdio::StdioDriver;
use crate::history::asked::{Failures, MOST_LISTED, timestamp};
use crate::history::{Asking, Halt, Listed, Sink, Source};
use crate::{Driver, Link, ThreadError, ThreadSpec};
use agent::{Agent, Fault};
use replay::Replay;

/// A loaded thread keeps its memory and its MCP servers, and few agents can close one.
const LOADS_PER_PROCESS: usize = 20;

pub struct AcpDriver(pub &'static dyn Profile);

impl Driver for AcpDriver {
    fn run(&self, spec: ThreadSpec, link: Link) -> BoxFuture<'static, Result<(), ThreadError>> {
        StdioDriver(|spec: &ThreadSpec| Acp::new(self.0, spec)).run(spec, link)
    }

    fn history(&self, spec: ThreadSpec, asking: Asking) -> Option<Box<dyn Source>> {
        let (agent, threads, failures) = Default::default();
        Some(Box::new(History { profile: self.0, spec, asking, agent, threads, failures }))
    }
}

struct History {
    profile: &'static dyn Profile,
    spec: ThreadSpec,
    asking: Asking,
    agent: Option<Agent>,
    threads: HashMap<String, Thread>,
    failures: Failures,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Thread {
    session_id: String,
    #[serde(default, deserialize_with = "lenient")]
    cwd: String,
    #[serde(default, deserialize_with = "lenient")]
    title: String,
    #[serde(default, deserialize_with = "lenient")]
    updated_at: String,
}

fn threads_in(page: &Value) -> impl Iterator<Item = Thread> {
    page["sessions"].as_array().into_iter().flatten().filter_map(|thread| Thread::deserialize(thread).ok())
}

impl History {
    fn add_pages(&mut self, agent: &mut Agent, mut params: Value) -> Result<(), Fault> {
        let mut cursors = HashSet::new();
        loop {
            let page = agent.ask(&self.asking, "session/list", &params, &mut |_, _| Ok(()))?;
            let before = self.threads.len();
            self.threads.extend(threads_in(&page).map(|thread| (thread.session_id.clone(), thread)));
            if self.threads.len() > MOST_LISTED {
                return Err(Fault::Broken(format!("The harness lists more than {MOST_LISTED} conversations")));
            }
            // Pages that bring nothing could go on for ever.
            let goes_on = self.threads.len() > before || cursors.len() < 100;
            match page["nextCursor"].as_str().filter(|cursor| goes_on && cursors.insert((*cursor).to_owned())) {
                Some(cursor) => params["cursor"] = json!(cursor),
                None => return Ok(()),
            }
        }
    }

    fn load(&mut self, thread: &Thread, sink: &mut dyn Sink) -> Result<(), Fault> {
        // Copilot CLI 1.0.102 loads a thread only once in a process.
        let serves =
            |agent: &Agent| agent.loaded.len() < LOADS_PER_PROCESS && !agent.loaded.contains(&thread.session_id);
        let mut agent = match self.agent.take().filter(serves) {
            Some(agent) => agent,
            None => Agent::start(self.profile, &self.spec, &self.asking)?,
        };
        let mut spec = self.spec.clone();
        spec.launch.cwd = thread.cwd.clone().into();
        let mut replay = Replay::new(self.profile, &spec, &thread.session_id);
        let mut params = json!({"sessionId": thread.session_id, "cwd": thread.cwd, "mcpServers": []});
        if let Some(meta) = self.profile.session_meta(None) {
            params["_meta"] = meta;
        }
        let loaded =
            agent.ask(&self.asking, "session/load", &params, &mut |line, params| replay.hear(line, params, sink));
        if let Err(Fault::Refused(_)) = loaded {
            self.agent = Some(agent);
            return loaded.map(drop);
        }
        loaded?;
        if replay.may_go_on() {
            agent.linger(&self.asking, &mut |line, params| replay.hear(line, params, sink))?;
        }
        replay.end_turn(sink).map_err(Fault::Halted)?;
        agent.loaded.push(thread.session_id.clone());

        // Grok 1.0.41 counts being loaded as a change.
        let page = agent.ask(&self.asking, "session/list", &json!({"cwd": thread.cwd}), &mut |_, _| Ok(()));
        if let Ok(page) = page {
            threads_in(&page)
                .filter(|now| now.session_id == thread.session_id)
                .for_each(|now| sink.restamp(&now.updated_at));
            self.agent = Some(agent);
        }
        Ok(())
    }
}

impl Source for History {
    fn list(&mut self) -> Result<Vec<Listed>, String> {
        self.threads.clear();
        // It is not kept for reading, since a dozen harnesses may be listed before the first is read.
        let mut agent = Agent::start(self.profile, &self.spec, &self.asking)?;
        if !agent.has_history {
            return Ok(Vec::new());
        }
        self.add_pages(&mut agent, json!({}))?;
        // Qwen Code 0.24.4 takes no folder to mean its own, and not all of them.
        if self.threads.is_empty() {
            for project in self.asking.projects.clone() {
                if (self.asking.trusts)(&project) {
                    self.add_pages(&mut agent, json!({"cwd": project}))?;
                }
            }
        }
        let mut threads: Vec<_> = self.threads.values().collect();
        threads.sort_by_cached_key(|thread| (timestamp(&thread.updated_at), thread.session_id.clone()));
        let listed = |Thread { session_id, updated_at, .. }: &Thread| Listed {
            thread: session_id.clone(),
            place: session_id.clone(),
            stamp: updated_at.clone(),
            bytes: 0,
        };
        Ok(threads.into_iter().map(listed).collect())
    }

    fn read(&mut self, listed: &Listed, sink: &mut dyn Sink) -> Result<(), Halt> {
        let thread = self.threads.get(&listed.thread).filter(|thread| !thread.cwd.is_empty()).cloned();
        let thread = thread.ok_or(Halt::Skipped(SkipReason::NoProject, String::new()))?;
        if !std::path::Path::new(&thread.cwd).is_dir() {
            return Err(Halt::Skipped(SkipReason::ProjectGone, thread.cwd));
        }
        if !(self.asking.trusts)(&thread.cwd) {
            return Err(Halt::Skipped(SkipReason::Untrusted, thread.cwd));
        }
        self.failures.check().map_err(Halt::Unreadable)?;
        sink.open(&thread.cwd, timestamp(&thread.updated_at))?;
        // Some agents take the start of the first prompt for a title.
        if !thread.title.trim().is_empty() && !thread.title.contains(reins_protocol::INSTRUCTIONS_TAG) {
            sink.title(&thread.title);
        }
        let loaded = self.load(&thread, sink);
        self.failures.note(matches!(loaded, Err(Fault::Broken(_))));
        loaded.map_err(|fault| match fault {
            Fault::Halted(halt) => halt,
            _ if !(self.asking.is_wanted)() => Halt::Enough,
            fault => Halt::Unreadable(fault.into()),
        })
    }
}
