//! The harnesses that Reins can drive. What each can do is data here, not a branch elsewhere.

use std::sync::Arc;

use futures::future::BoxFuture;
use reins_protocol::{
    Access, BridgeRoute, Capabilities, Failure, FailureClass, HarnessId, InstructionRoute, Proof, Settings,
};

use crate::drivers::{acp, antigravity, claude, codex, dsh, openclaw, opencode, pi, zcode};
use crate::{Driver, Interactive, Link, ThreadError, ThreadSpec};

#[derive(Clone)]
pub struct Harness {
    pub id: HarnessId,
    pub name: String,
    /// A name to look for, or a path.
    pub program: String,
    pub args: Vec<String>,
    pub capabilities: Capabilities,
    /// With none, it is an agent that the user added.
    pub vendor: Option<Vendor>,
    pub driver: Arc<dyn Driver>,
}

impl Harness {
    /// Whether it is Reins's own, which has no program and runs in the kernel's process.
    pub fn is_own(&self) -> bool {
        self.vendor.as_ref().is_some_and(|vendor| vendor.proof == Proof::BuiltIn)
    }
}

#[derive(Clone)]
pub struct Vendor {
    /// A shell command, or none for a program that is downloaded from its homepage.
    pub install: Option<&'static str>,
    /// A shell command.
    pub update: Option<&'static str>,
    /// The program's name, then arguments with no spaces in them.
    pub login: &'static str,
    pub homepage: &'static str,
    pub proof: Proof,
    /// The variable that moves its folder of settings and credentials, which gives each account its own.
    pub home_variable: Option<&'static str>,
    /// With none, a thread cannot be continued in the harness's own terminal interface.
    pub interactive: Option<Interactive>,
}

/// [`all`], then Reins's own harness, whose driver is in a later crate. It is last, since the first that is installed
/// is the default.
pub fn with_own(settings: &Settings, driver: Arc<dyn Driver>) -> Vec<Harness> {
    let own = own(driver);
    let mut rows = all(settings);
    rows.retain(|row| row.id != own.id);
    rows.push(own);
    rows
}

/// [`with_own`] for those who only read the rows: Reins's own harness cannot be started from these.
pub fn to_read() -> Vec<Harness> {
    struct Absent;
    impl Driver for Absent {
        fn run(&self, _: ThreadSpec, _: Link) -> BoxFuture<'static, Result<(), ThreadError>> {
            let failure = Failure::new(FailureClass::Unknown, "Only a kernel can run the built-in harness");
            Box::pin(std::future::ready(Err(ThreadError::Failed(failure))))
        }
    }
    with_own(&Settings::default(), Arc::new(Absent))
}

fn own(driver: Arc<dyn Driver>) -> Harness {
    Harness {
        id: "reins".into(),
        name: "Reins".to_owned(),
        program: String::new(),
        args: Vec::new(),
        capabilities: Capabilities {
            access: Access::ALL.to_vec(),
            bridge: BridgeRoute::InProcess,
            instructions: InstructionRoute::SystemPrompt,
            tool_wait: Some(600),
            hazard: None,
            images: true,
            steer: true,
            plan_mode: true,
            questions: true,
            subagents: true,
            live_output: true,
            compaction: true,
            resume: true,
            rewind: true,
            tokens: true,
            cost: true,
        },
        vendor: Some(Vendor {
            install: None,
            update: None,
            login: "reins provider add",
            homepage: "",
            proof: Proof::BuiltIn,
            home_variable: None,
            interactive: None,
        }),
        driver,
    }
}

/// The built-in rows, with the paths that the settings give them, then the agents that the user added.
pub fn all(settings: &Settings) -> Vec<Harness> {
    let mut rows = built_in();
    for (id, wanted) in &settings.harness {
        match (rows.iter_mut().find(|row| row.id == *id), wanted.command.as_deref()) {
            (Some(row), _) => row.program = wanted.path.clone().unwrap_or_else(|| row.program.clone()),
            (None, Some([program, args @ ..])) => rows.push(acp::plain(id, program, args)),
            (None, _) => {}
        }
    }
    rows
}

fn built_in() -> Vec<Harness> {
    let rows: &[fn() -> Harness] = &[
        codex::harness,
        claude::harness,
        // In the order of their ids, from here.
        antigravity::harness,
        acp::profiles::cline::harness,
        acp::profiles::codebuddy::harness,
        acp::profiles::copilot::harness,
        acp::profiles::cursor::harness,
        dsh::harness,
        acp::profiles::grok::harness,
        acp::profiles::hermes::harness,
        acp::profiles::kiro::harness,
        pi::omp,
        openclaw::harness,
        opencode::harness,
        pi::pi,
        acp::profiles::qoder::harness,
        acp::profiles::qwen::harness,
        acp::profiles::trae::harness,
        zcode::harness,
    ];
    rows.iter().map(|row| row()).collect()
}
