//! Says where the interface is, and builds it if it is to be embedded and nobody has, as under `cargo install --git`.
//! Also tells the linker how to lay the program out, so that little of it has to be in memory.

#[path = "build/relocations.rs"]
mod relocations;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs, io};

/// All that `npm run build` reads, from the repository's root.
const SOURCES: [&str; 5] = ["package.json", "package-lock.json", ".npmrc", "icons", "ui"];

fn main() -> ExitCode {
    relocations::pack();
    gather_hot_code().and_then(|()| declare_interface()).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// Linux maps a program 64 kB at a time, so a tenth of the code, if it is scattered, brings in most of the rest.
/// `cargo xtask hot-code` writes the list.
fn gather_hot_code() -> Result<(), Box<dyn Error>> {
    let setting = |name| env::var(name).unwrap_or_default();
    // mold and gold cannot read the script.
    let has_own_linker = !setting("RUSTC_LINKER").is_empty() || setting("CARGO_ENCODED_RUSTFLAGS").contains("link");
    if setting("TARGET") != "x86_64-unknown-linux-gnu" || setting("PROFILE") != "release" || has_own_linker {
        return Ok(());
    }
    println!("cargo::rerun-if-changed=hot-code.txt");
    let sections: String = fs::read_to_string("hot-code.txt")?.lines().map(|name| format!(".text.{name}*\n")).collect();
    let script = Path::new(&setting("OUT_DIR")).join("hot-code.ld");
    fs::write(&script, format!("SECTIONS {{ .text.hot : {{ *({sections}) }} }} INSERT BEFORE .text;\n"))?;
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    Ok(())
}

fn declare_interface() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    // Relative to the package, so that checkouts can share a target folder.
    let root = Path::new("../..");
    let mut folder = root.join("ui/dist");
    // With debug assertions, the files are read from that folder at run time.
    if env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none() {
        if folder.join("index.html").is_file() {
            println!("cargo::rerun-if-changed={}", folder.display());
        } else {
            folder = build_interface(root, &out.join("interface"))?;
        }
    }
    let declaration =
        format!("#[derive(rust_embed::Embed)] #[folder = {folder:?}] #[allow_missing = true] struct Interface;");
    Ok(fs::write(out.join("interface.rs"), declaration)?)
}

/// Builds in a copy, since a build script must not write to its sources. Gives the result's folder.
fn build_interface(root: &Path, copy: &Path) -> Result<PathBuf, Box<dyn Error>> {
    if copy.exists() {
        fs::remove_dir_all(copy)?;
    }
    fs::create_dir_all(copy)?;
    for source in SOURCES {
        println!("cargo::rerun-if-changed={}", root.join(source).display());
        copy_all(&root.join(source), &copy.join(source))?;
    }
    for args in ["ci --include=dev --ignore-scripts --no-audit --no-fund", "run build"] {
        let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        // Cargo reads this script's stdout as instructions.
        let failure = match npm.args(args.split(' ')).current_dir(copy).stdout(io::stderr()).status() {
            Ok(status) if status.success() => continue,
            Ok(status) => format!("`npm {args}` failed ({status})"),
            Err(error) => format!("npm could not be started ({error})"),
        };
        let needs = "Building the web interface of reins needs Node 20.19 or newer, with npm and a way to its registry";
        return Err(format!("{failure}.\n{needs}. See to that, then try again.").into());
    }
    Ok(copy.join("ui/dist"))
}

fn copy_all(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        if name != "node_modules" {
            copy_all(&from.join(&name), &to.join(&name))?;
        }
    }
    Ok(())
}
