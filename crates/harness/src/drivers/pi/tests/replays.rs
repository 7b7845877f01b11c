//! What the driver makes of recordings of the real programs.

use super::*;
use crate::drivers::rig::recording;

/// The recordings were made without our extension, so their dialogs are left out.
fn replay(dialect: Dialect, name: &str) -> String {
    let mut rig = Rig::open(dialect);
    for line in recording(name, "", 0) {
        let mut message = line["msg"].clone();
        let is_running = rig.translator.turn.is_some();
        match (line["dir"] == "in", message["type"].as_str().unwrap()) {
            (true, "prompt") if !is_running => rig.command(Command::Prompt(input("Go"))),
            (true, "abort") => rig.command(Command::Cancel),
            (true, _) | (false, "extension_ui_request") => {}
            (false, "response") => {
                if let Some(ours) = rig.take(message["command"].as_str().unwrap()) {
                    message["id"] = ours["id"].clone();
                    rig.hear(message);
                }
                if rig.sent_types().contains(&"get_state") {
                    rig.succeed("get_state", state());
                }
            }
            (false, _) => rig.hear(message),
        }
    }
    rig.transcript()
}

#[test]
fn recordings_become_reports() {
    let pi = ["pi/turn", "pi/edit", "pi/errors", "pi/interrupt-queued"].map(|name| (Dialect::Pi, name));
    let omp = ["omp/turn", "omp/edit", "omp/errors", "omp/commands", "omp/host-tools-mcp", "omp/subagent"];
    for (dialect, name) in pi.into_iter().chain(omp.map(|name| (Dialect::Omp, name))) {
        insta::with_settings!({prepend_module_to_snapshot => false}, {
            insta::assert_snapshot!(name.replace('/', "-"), replay(dialect, name));
        });
    }
}
