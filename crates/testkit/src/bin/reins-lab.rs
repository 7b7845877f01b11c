//! The lab, for callers that are not written in Rust.

use std::io;

use anyhow::{Result, bail};
use reins_testkit::chat::{APP_ID, FakeChat, SECRET};
use reins_testkit::{EVERYDAY, HANDSHAKES, Lab, RECIPES, install, install_acpx, recipe};
use serde_json::json;

const USAGE: &str = "\
reins-lab [HARNESS...]          opens a lab, prints {root, project, env, badHarness}, and removes it when stdin closes
reins-lab chat feishu|qq        serves a fake chat service until stdin closes, and prints {url, tokenUrl, appId, secret}
reins-lab acpx                  installs acpx into the cache, and prints its command as a list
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
        Some((first, _)) if first == "acpx" => println!("{}", json!(install_acpx()?)),
        Some((first, service)) if first == "chat" => {
            let fake = match service {
                [name] if name == "feishu" => FakeChat::feishu()?,
                [name] if name == "qq" => FakeChat::qq()?,
                _ => bail!("name one service: feishu or qq"),
            };
            let facts = json!({ "url": fake.url(), "tokenUrl": fake.token_url(), "appId": APP_ID, "secret": SECRET });
            println!("{facts}");
            io::copy(&mut io::stdin(), &mut io::sink())?;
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
