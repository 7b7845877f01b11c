//! The two rows of the catalog.

use std::sync::Arc;

use reins_protocol::{Access, BridgeRoute, Capabilities, InstructionRoute, Proof};

use super::Dialect;
use crate::catalog::{Harness, Vendor};

pub fn pi() -> Harness {
    Harness {
        id: "pi".into(),
        name: "Pi".to_owned(),
        program: "pi".to_owned(),
        // Reins has already asked for trust. Pi cannot ask in this mode, and would skip the project's skills.
        args: vec!["--approve".to_owned()],
        capabilities: Capabilities { rewind: true, ..capabilities() },
        vendor: Some(Vendor {
            install: Some("npm install -g --ignore-scripts @earendil-works/pi-coding-agent"),
            update: Some("pi update"),
            // Signing in is the `/login` command of its terminal interface.
            login: "pi",
            homepage: "https://pi.dev",
            proof: Proof::Real { version: "1.11.0".to_owned() },
            home_variable: None,
            // Its terminal interface never asks.
            interactive: None,
        }),
        driver: Arc::new(Dialect::Pi),
    }
}

pub fn omp() -> Harness {
    Harness {
        id: "omp".into(),
        name: "Oh My Pi".to_owned(),
        program: "omp".to_owned(),
        args: Vec::new(),
        capabilities: Capabilities { subagents: true, ..capabilities() },
        vendor: Some(Vendor {
            install: Some("bun install -g @oh-my-pi/pi-coding-agent"),
            update: Some("omp update"),
            login: "omp",
            homepage: "https://omp.sh",
            proof: Proof::Real { version: "18.2.3".to_owned() },
            home_variable: None,
            // In its terminal interface, subagents never ask.
            interactive: None,
        }),
        driver: Arc::new(Dialect::Omp),
    }
}

fn capabilities() -> Capabilities {
    Capabilities {
        access: Access::ALL.to_vec(),
        bridge: BridgeRoute::Extension,
        instructions: InstructionRoute::SystemPrompt,
        tool_wait: Some(600),
        hazard: None,
        images: true,
        steer: true,
        plan_mode: true,
        questions: true,
        subagents: false,
        live_output: true,
        compaction: true,
        resume: true,
        rewind: false,
        tokens: true,
        cost: true,
    }
}
