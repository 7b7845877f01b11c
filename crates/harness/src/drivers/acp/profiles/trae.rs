//! Trae's row and profile, from its documents and from hosts that drive versions 0.120 to 0.216.

use reins_protocol::{Access, BridgeRoute, Capabilities, Hazard, InstructionRoute, Proof};
use serde_json::Value;

use crate::catalog::{Harness, Vendor};
use crate::drivers::acp::driver;
use crate::drivers::acp::event::Event;
use crate::drivers::acp::profile::Profile;

const INSTALL: &str = if cfg!(windows) {
    "irm https://trae.cn/trae-cli/install_v2.ps1 | iex"
} else {
    r#"sh -c "$(curl -fsSL https://trae.cn/trae-cli/install_v2.sh)""#
};

pub fn harness() -> Harness {
    Harness {
        id: "trae".into(),
        name: "Trae".to_owned(),
        program: "traecli".to_owned(),
        // `acp` alone prints its help.
        args: ["acp", "serve"].map(String::from).into(),
        // CLI 2.0 asks only to leave its sandbox, and 1.x lets through commands that can write, such as `awk`.
        capabilities: Capabilities {
            access: vec![Access::Full],
            bridge: BridgeRoute::Mcp,
            instructions: InstructionRoute::FirstPrompt,
            hazard: Some(Hazard::ActsUnasked),
            images: true,
            resume: true,
            rewind: false,
            tokens: true,
            ..Capabilities::default()
        },
        vendor: Some(Vendor {
            install: Some(INSTALL),
            update: Some(INSTALL),
            login: "traecli login",
            homepage: "https://docs.trae.cn",
            proof: Proof::Documents,
            home_variable: None,
            interactive: None,
        }),
        driver: driver(&Trae),
    }
}

pub struct Trae;

impl Profile for Trae {
    /// The counts are the prompt's own.
    fn result(&self, result: &Value) -> Vec<Event> {
        Vec::from_iter(Event::tokens(&result["usage"]))
    }
}
