//! OpenCode's history, from a server that starts in an empty folder and reads no project's settings or plugins.

#[cfg(test)]
mod tests;
mod turns;

use std::collections::HashMap;
use std::time::Instant;

use futures::future::BoxFuture;
use reins_protocol::{SkipReason, Timestamp};
use reins_redact::redact;
use serde::Deserialize;
use serde_json::Value;

use super::{OpenCode, launch, refusal};
use crate::drivers::guard::Plugin;
use crate::drivers::jsonrpc::lenient;
use crate::drivers::server::{self, Reply, ServerDriver};
use crate::history::asked::{Failures, MOST_LISTED, PATIENCE, Process};
use crate::history::{Asking, Halt, Listed, Sink, Source};
use crate::{Driver, Link, ThreadError, ThreadSpec};

pub struct OpenCodeDriver;

impl Driver for OpenCodeDriver {
    fn run(&self, spec: ThreadSpec, link: Link) -> BoxFuture<'static, Result<(), ThreadError>> {
        ServerDriver(OpenCode::new).run(spec, link)
    }

    fn history(&self, spec: ThreadSpec, asking: Asking) -> Option<Box<dyn Source>> {
        let (server, threads, failures) = Default::default();
        Some(Box::new(History { spec, asking, server, threads, failures }))
    }
}

struct History {
    spec: ThreadSpec,
    asking: Asking,
    server: Option<Server>,
    threads: HashMap<String, Thread>,
    failures: Failures,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Thread {
    id: String,
    directory: String,
    #[serde(deserialize_with = "lenient")]
    title: String,
    time: Times,
    /// Names the first message that `/undo` has taken back. Those stay until the next prompt.
    revert: Value,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Times {
    created: Timestamp,
    updated: Timestamp,
}

struct Server {
    process: Process,
    http: reqwest::Client,
    port: u16,
    password: String,
    _plugin: Plugin,
}

impl Server {
    fn start(asking: &Asking) -> Result<Self, String> {
        let (mut launch, password) = (asking.launch.clone(), server::secret());
        let claim = server::Port::claim().map_err(|error| error.to_string())?;
        let plugin = launch::prepare(&mut launch, claim.number, &password, None).map_err(|error| error.to_string())?;
        launch.env = launch.env.with("OPENCODE_PURE", "1").with("OPENCODE_DISABLE_PROJECT_CONFIG", "1");
        // It installs its plugin library beside its settings, under a lock. Ended in the middle of that, it would keep
        // the next OpenCode waiting for a minute. History is in neither of these folders.
        let (config, state) = (plugin.folder().join("config"), plugin.folder().join("state"));
        launch.env = launch.env.with("XDG_CONFIG_HOME", config).with("XDG_STATE_HOME", state);
        launch.env = launch.env.with("npm_config_offline", "true");
        let http =
            reins_process::http::loopback().redirect(reqwest::redirect::Policy::none()).pool_max_idle_per_host(0);
        let http = http.build().map_err(|error| error.to_string())?;
        let (mut process, deadline) = (Process::start(launch)?, Instant::now() + PATIENCE);
        loop {
            let line = asking.wait(deadline, process.line())??;
            if let Some(port) = server::port_after("opencode server listening on", &line) {
                return Ok(Self { process, http, port, password, _plugin: plugin });
            }
        }
    }

    fn get(&mut self, asking: &Asking, path: &str) -> Result<Reply, String> {
        let request = self.http.get(format!("http://127.0.0.1:{}{path}", self.port));
        let request = request.basic_auth(launch::USER, Some(&self.password));
        let reply = server::fetch(request, server::MAX_REPLY);
        // A server that cannot print stands still.
        let died = async {
            loop {
                if let Err(why) = self.process.line().await {
                    return why;
                }
            }
        };
        asking.wait(Instant::now() + PATIENCE, async {
            tokio::select! {
                reply = reply => reply,
                why = died => Err(why),
            }
        })?
    }
}

impl History {
    fn get(&mut self, path: &str) -> Result<Vec<Value>, String> {
        self.failures.check()?;
        let server = self.server.take().map_or_else(|| Server::start(&self.asking), Ok);
        let answered = server.and_then(|mut server| Ok((server.get(&self.asking, path)?, server)));
        self.failures.note(answered.is_err());
        let (reply, server) = answered?;
        self.server = Some(server);
        reply.parse().ok_or_else(|| redact(&refusal(&reply).message).into_owned())
    }

    fn messages(&mut self, thread: &str) -> Result<Vec<Value>, String> {
        if thread.is_empty() || !thread.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)) {
            return Err("OpenCode gave a conversation an id that Reins cannot ask for".to_owned());
        }
        self.get(&format!("/session/{thread}/message"))
    }
}

impl Source for History {
    fn list(&mut self) -> Result<Vec<Listed>, String> {
        // `/session` covers one project. Roots leave out subagents, which are read with their parents.
        let all = self.get(&format!("/experimental/session?roots=true&archived=true&limit={MOST_LISTED}"));
        // It takes 280 MB, and there may be nothing to read.
        self.server = None;
        let mut threads: Vec<_> = all?.iter().filter_map(|thread| Thread::deserialize(thread).ok()).collect();
        threads.sort_by_key(|thread| thread.time.created);
        let listed = |Thread { id, time, .. }: &Thread| Listed {
            thread: id.clone(),
            place: id.clone(),
            stamp: time.updated.to_string(),
            bytes: 0,
        };
        let listed = threads.iter().map(listed).collect();
        self.threads = threads.into_iter().map(|thread| (thread.id.clone(), thread)).collect();
        Ok(listed)
    }

    fn read(&mut self, listed: &Listed, sink: &mut dyn Sink) -> Result<(), Halt> {
        let thread = self.threads.get(&listed.thread).filter(|thread| !thread.directory.is_empty()).cloned();
        let thread = thread.ok_or(Halt::Skipped(SkipReason::NoProject, String::new()))?;
        sink.open(&thread.directory, thread.time.created)?;
        // What it is called until a model has named it.
        if !thread.title.is_empty() && !thread.title.starts_with("New session - ") {
            sink.title(&thread.title);
        }
        let translator = OpenCode::new(&self.spec);
        let read = turns::read(translator, &thread, &mut |thread| self.messages(thread), sink);
        read.map_err(|halt| if (self.asking.is_wanted)() { halt } else { Halt::Enough })
    }
}
