//! `cargo xtask hot-code`: lists the functions that an ordinary turn runs, for `reins` to be linked with them together.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::setup;
use crate::workspace::{Workspace, execute, not_started};

const LIST: &str = "crates/cli/hot-code.txt";
/// One for each of the most used drivers.
const HARNESSES: [&str; 3] = ["codex", "claude", "cline"];

/// With `reins`, a release build that has its symbols, nothing is built for release.
pub fn hot_code(workspace: &Workspace, reins: Option<&Path>) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "the list is made and used only on Linux");
    setup::system_packages(workspace, &[setup::TO_PROFILE])?;
    execute(&mut workspace.cargo("build -p reins-testkit"))?;
    if reins.is_none() {
        execute(&mut workspace.cargo("rustc --release -p reins-cli --bin reins -- -Cstrip=none"))?;
    }
    let reins = reins.map_or_else(|| Ok(workspace.binary("release", "reins")), fs::canonicalize)?;

    let mut command = workspace.command(workspace.binary("debug", "reins-lab"), &HARNESSES.join(" "));
    let mut lab =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().with_context(|| not_started(&command))?;
    let line = lab.stdout.take().and_then(|out| BufReader::new(out).lines().next()).context("the lab did not open")?;
    let facts: Value = serde_json::from_str(&line?)?;
    let mut names = BTreeSet::new();
    for harness in HARNESSES {
        let profile = profile(&reins, harness, &facts)?;
        names.extend(profile.lines().filter_map(|line| start_of(line.strip_prefix("fn=")?)).map(str::to_owned));
    }
    lab.wait()?;
    ensure!(names.iter().any(|name| name.contains("reins_kernel")), "{} has no symbols", reins.display());
    Ok(fs::write(workspace.root.join(LIST), names.into_iter().map(|name| name + "\n").collect::<String>())?)
}

fn profile(reins: &Path, harness: &str, lab: &Value) -> Result<String> {
    let text = |key: &str| lab[key].as_str().with_context(|| format!("the lab gave no {key}"));
    let (output, variables) = (Path::new(text("root")?).join("profile"), lab["env"].as_object().into_iter().flatten());
    let mut command = Command::new("valgrind");
    command.args(["--quiet", "--tool=callgrind", "--demangle=no", "--compress-strings=no"]);
    command.arg(format!("--callgrind-out-file={}", output.display()));
    command.arg(reins).args(["run", "--harness", harness, "Hello"]).current_dir(text("project")?);
    execute(command.env_clear().envs(variables.filter_map(|(name, value)| Some((name, value.as_str()?)))))?;
    Ok(fs::read_to_string(output)?)
}

/// As much of a symbol as outlasts changes to the code: no hash, and for C little more than the library's prefix.
fn start_of(symbol: &str) -> Option<&str> {
    // Callgrind marks depths of recursion with a quote.
    let symbol = symbol.split('\'').next()?;
    let is_plain = symbol.chars().all(|c| c.is_ascii_alphanumeric() || "_$.".contains(c));
    let (name, length) = match symbol {
        _ if !is_plain || symbol.starts_with("0x") || symbol.starts_with("_R") => return None,
        _ if symbol.starts_with("_ZN") => (symbol.rsplit_once("17h").map_or(symbol, |(path, _)| path), 40),
        _ => (symbol, "sqlite3".len()),
    };
    name.get(..length.min(name.len()))
}

#[test]
fn a_symbol_is_cut_to_what_lasts() {
    for (symbol, start) in [
        ("_ZN11reins_store4open17h0123456789abcdefE'2", Some("_ZN11reins_store4open")),
        (
            "_ZN13reins_session5actor5Actor12take_reports17h0123456789abcdefE",
            Some("_ZN13reins_session5actor5Actor12take_rep"),
        ),
        ("sqlite3VdbeExec", Some("sqlite3")),
        ("(below main)", None),
        ("0x0000000000001100", None),
    ] {
        assert_eq!(start_of(symbol), start);
    }
}
