//! The lab, for callers that are not written in Rust.

use std::io;

use anyhow::Result;
use reins_testkit::{EVERYDAY, HANDSHAKES, Lab, RECIPES, install, recipe};
use serde_json::json;

const USAGE: &str = "\
reins-lab [HARNESS...]          opens a lab, prints {root, project, env, badHarness}, and removes it when stdin closes
reins-lab install [HARNESS...]  fills the cache, with those of every test run if none is named, or with --all";

fn main() -> Result<()> {
    reins_process::supervise_if_asked();
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.split_first() {
        Some((first, _)) if first == "--help" || first == "-h" => println!("{USAGE}"),
        Some((first, ids)) if first == "install" => {
            let ids: Vec<&str> = match ids {
                [] => EVERYDAY.to_vec(),
                [all] if all == "--all" => RECIPES.iter().chain(HANDSHAKES).map(|recipe| recipe.id).collect(),
                ids => ids.iter().map(String::as_str).collect(),
            };
            ids.iter().try_for_each(|id| install(recipe(id)?).map(drop))?;
        }
        _ => {
            let lab = Lab::new(&arguments.iter().map(String::as_str).collect::<Vec<_>>())?;
            let Lab { root, project, environment, .. } = &lab;
            println!(
                "{}",
                json!({ "root": root, "project": project, "env": environment, "badHarness": lab.bad_harness() })
            );
            io::copy(&mut io::stdin(), &mut io::sink())?;
        }
    }
    Ok(())
}
