//! Starts the agent and opens its thread; and does both again, unnoticed, when the process no longer serves.

use reins_process::Launch;
use reins_protocol::{Failure, FailureClass, SessionConfig};
use serde_json::json;

use super::meter::Meter;
use super::{Acp, Call, wire};
use crate::drivers::jsonrpc::{Peer, RpcError};
use crate::drivers::stdio::{Outbox, unknown};
use crate::{Report, ThreadError};

const PROTOCOL_VERSION: u64 = 1;

/// What is known of the running process.
pub struct Process {
    /// The session's choices when it was started.
    config: SessionConfig,
    /// The method with which the agent opens an earlier thread.
    resumes_with: &'static str,
    /// It can reach an MCP server over HTTP.
    pub takes_http: bool,
    /// It is tried once.
    auth_method: Option<&'static str>,
    /// It runs no further prompt.
    pub is_broken: bool,
    /// See [`Event::Working`](super::event::Event::Working).
    pub is_working: bool,
    pub must_restart: bool,
}

impl Process {
    pub fn new(config: &SessionConfig) -> Self {
        Self {
            config: config.clone(),
            resumes_with: "session/load",
            takes_http: false,
            auth_method: None,
            is_broken: false,
            is_working: false,
            must_restart: false,
        }
    }
}

impl Acp {
    pub(super) fn initialize(&mut self, launch: &mut Launch, out: &mut Outbox) {
        self.profile.prepare(launch, &self.config);
        if let Some(bridge) = &self.bridge {
            bridge.avoid_proxy(launch);
            // Only its answer will show whether it needs the shell.
            bridge.expose(launch);
        }
        self.process = Process::new(&self.config);
        (self.rpc, self.meter) = (Peer::default(), Meter::new(self.resume.is_some()));
        // Offered no files and no terminal, an agent uses its own tools.
        let mut offered = json!({
            "fs": {"readTextFile": false, "writeTextFile": false}, "terminal": false, "elicitation": {"form": {}},
        });
        if let Some(meta) = self.profile.client_meta() {
            offered["_meta"] = meta;
        }
        let params = json!({
            "protocolVersion": PROTOCOL_VERSION,
            "clientCapabilities": offered,
            "clientInfo": {"name": "reins", "title": "Reins", "version": env!("CARGO_PKG_VERSION")},
        });
        self.rpc.call(Call::Initialize, "initialize", params, out);
    }

    pub(super) fn initialized(&mut self, agent: &wire::Agent, out: &mut Outbox) -> Result<(), ThreadError> {
        if let Some(version) = agent.protocol_version.filter(|version| *version != PROTOCOL_VERSION) {
            return Err(unknown(format!(
                "The agent speaks ACP version {version}, and Reins speaks {PROTOCOL_VERSION}"
            )));
        }
        let offered = &agent.agent_capabilities;
        self.process.takes_http = offered["mcpCapabilities"]["http"] == true;
        let resumes = offered["sessionCapabilities"]["resume"].is_object();
        let capabilities = &mut self.settings.options.capabilities;
        capabilities.images &= offered["promptCapabilities"]["image"] == true || self.profile.habits().hides_images;
        capabilities.resume &= resumes || offered["loadSession"] == true;
        if self.resume.is_some() && !capabilities.resume {
            return Err(ThreadError::CannotResume("The agent cannot resume a conversation".to_owned()));
        }
        if resumes && !self.profile.habits().resumes_by_loading {
            self.process.resumes_with = "session/resume";
        }
        let methods: Vec<_> = agent.auth_methods.iter().map(|method| method.id.as_str()).collect();
        self.process.auth_method = self.profile.auth_method(&methods, &self.launch);
        self.open(out);
        Ok(())
    }

    pub(super) fn open(&mut self, out: &mut Outbox) {
        let servers = self.mcp_servers().unwrap_or(json!([]));
        let mut params = json!({"cwd": self.project.to_string_lossy(), "mcpServers": servers});
        if let Some(thread) = &self.resume {
            params["sessionId"] = json!(thread);
        }
        if let Some(meta) = self.profile.session_meta(self.instructions.as_deref()) {
            params["_meta"] = meta;
        }
        let method = if self.resume.is_some() { self.process.resumes_with } else { "session/new" };
        self.rpc.call(Call::Open, method, params, out);
    }

    pub(super) fn opened(&mut self, mut opened: wire::Opened, out: &mut Outbox) -> Result<(), ThreadError> {
        let is_blank = opened.models.current_model_id.is_none();
        if self.resume.is_some() && is_blank && self.profile.habits().resumes_by_loading {
            return Err(ThreadError::CannotResume("The agent no longer has the conversation".to_owned()));
        }
        let thread = opened.session_id.take().or_else(|| self.resume.clone());
        let thread = thread.ok_or_else(|| unknown("The agent opened a conversation without naming it"))?;
        self.thread = Some(thread.clone());
        self.settings.opened(opened, self.profile);
        // It names the model that it was started with, which is not its default.
        if self.profile.habits().takes_model_at_start && self.process.config.model.is_some() {
            self.settings.forget_default_model();
        }
        out.report(Report::Opened { thread });
        self.report_options(out);
        self.send_next(out);
        Ok(())
    }

    pub(super) fn not_opened(&mut self, error: &RpcError, out: &mut Outbox) -> Result<(), ThreadError> {
        if self.gives_up_server(error) {
            self.open(out);
            return Ok(());
        }
        let failure = self.failure(error);
        let needs_login = failure.class == FailureClass::Login;
        if let Some(method) = self.process.auth_method.take().filter(|_| needs_login) {
            self.rpc.call(Call::Authenticate, "authenticate", json!({"methodId": method}), out);
            return Ok(());
        }
        // Signing in, or closing the other process, brings the thread back, so it must not be replaced.
        Err(if self.resume.is_none() || needs_login || self.profile.is_held_elsewhere(error) {
            ThreadError::Failed(failure)
        } else {
            ThreadError::CannotResume(failure.message)
        })
    }

    pub(super) fn not_authenticated(&self, error: &RpcError) -> ThreadError {
        ThreadError::Failed(Failure { class: FailureClass::Login, ..self.failure(error) })
    }

    /// Asks for a new process if this one is broken, or was started for another access level.
    pub(super) fn restart_if_stale(&mut self) {
        let prepared = |config| {
            let mut launch = self.launch.clone();
            self.profile.prepare(&mut launch, config);
            launch
        };
        let is_outdated = self.process.config != self.config && {
            let (then, now) = (prepared(&self.process.config), prepared(&self.config));
            then.args != now.args || !then.env.vars().eq(now.env.vars())
        };
        if self.process.is_broken || is_outdated {
            (self.thread, self.process.must_restart) = (None, true);
        }
    }

    pub(super) fn report_options(&self, out: &mut Outbox) {
        out.reports.extend(self.thread.as_ref().map(|_| Report::Options(self.settings.offered())));
    }
}
