//! Installing what a fresh machine lacks.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use self::Sign::{File, Font, Library, Program, PythonModule};
use crate::workspace::{Workspace, execute};

/// A Debian package, and how to tell on any Linux that it or its like is there.
pub struct Package(&'static str, Sign);

enum Sign {
    /// Any one of these is on `PATH`.
    Program(&'static [&'static str]),
    /// pkg-config knows it.
    Library(&'static str),
    File(&'static str),
    PythonModule(&'static str),
    /// Some font covers this language.
    Font(&'static str),
}

pub const TO_BUILD: &[Package] = &[
    Package("build-essential", Program(&["cc"])),
    Package("pkg-config", Program(&["pkg-config"])),
    Package("libwebkit2gtk-4.1-dev", Library("webkit2gtk-4.1")),
    Package("libayatana-appindicator3-dev", Library("ayatana-appindicator3-0.1")),
    Package("librsvg2-dev", Library("librsvg-2.0")),
    Package("libdbus-1-dev", Library("dbus-1")),
    Package("libxdo-dev", File("/usr/include/xdo.h")),
];

pub const TO_TEST: &[Package] = &[
    Package("chromium", Program(&["chromium", "chromium-browser", "google-chrome"])),
    Package("webkit2gtk-driver", Program(&["WebKitWebDriver"])),
    Package("xvfb", Program(&["Xvfb"])),
    Package("dbus-daemon", Program(&["dbus-daemon"])),
    Package("libglib2.0-bin", Program(&["gdbus"])),
    Package("fonts-noto-cjk", Font("zh-cn")),
    Package("git", Program(&["git"])),
    Package("zsh", Program(&["zsh"])),
    Package("fish", Program(&["fish"])),
];

pub const FOR_ALL_HARNESSES: &[Package] = &[Package("python3-venv", PythonModule("ensurepip"))];

pub const FOR_WINE: &[Package] = &[
    Package("build-essential", Program(&["cc"])),
    Package("gcc-mingw-w64-x86-64", Program(&["x86_64-w64-mingw32-gcc"])),
    Package("g++-mingw-w64-x86-64", Program(&["x86_64-w64-mingw32-g++"])),
    Package("wine", Program(&["wine"])),
    Package("wine64", Program(&["wineserver"])),
];

pub const TO_PROFILE: &[Package] = &[Package("valgrind", Program(&["valgrind"]))];

pub const TO_BENCH: &[Package] = &[
    Package("jq", Program(&["jq"])),
    Package("ripgrep", Program(&["rg"])),
    Package("webkit2gtk-driver", Program(&["WebKitWebDriver"])),
    Package("xvfb", Program(&["Xvfb"])),
    Package("xdotool", Program(&["xdotool"])),
    Package("fonts-noto-cjk", Font("zh-cn")),
];

impl Sign {
    fn is_present(&self) -> bool {
        match self {
            Program(names) => names.iter().any(|name| is_on_path(name)),
            Library(name) => succeeds(Command::new("pkg-config").args(["--exists", name])),
            File(path) => Path::new(path).exists(),
            PythonModule(name) => succeeds(Command::new("python3").args(["-c", &format!("import {name}")])),
            Font(language) => succeeds(Command::new("fc-list").args(["--quiet", &format!(":lang={language}")])),
        }
    }
}

/// Installs the missing packages on Debian and Ubuntu, and names them elsewhere.
pub fn system_packages(workspace: &Workspace, lists: &[&[Package]]) -> Result<()> {
    if !cfg!(target_os = "linux") {
        let needs =
            if cfg!(windows) { "the Visual Studio C++ build tools and WebView2" } else { "Xcode's command line tools" };
        println!("Building needs {needs}. Testing also needs git, and on macOS Chromium and fish.");
        return Ok(());
    }
    let packages = lists.iter().copied().flatten();
    let missing: Vec<_> =
        packages.filter(|Package(_, sign)| !sign.is_present()).map(|Package(name, _)| *name).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let missing = missing.join(" ");
    if !Path::new("/etc/debian_version").exists() {
        println!("Install your system's equivalents of these Debian packages, which seem to be missing: {missing}");
        return Ok(());
    }
    println!("Installing missing system packages with apt-get: {missing}");
    let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout.trim_ascii() == b"0");
    let apt = |args: &str| {
        let line = format!("DEBIAN_FRONTEND=noninteractive apt-get {args}");
        execute(&mut if is_root {
            workspace.command("env", &line)
        } else {
            workspace.command("sudo", &format!("env {line}"))
        })
    };
    // One unreachable source fails the update, though the others may have all that is needed.
    if let Err(error) = apt("update") {
        println!("Going on with the package lists at hand: {error:#}");
    }
    apt(&format!("install --yes --no-install-recommends {missing}"))
        .with_context(|| format!("install these packages as root, then try again: {missing}"))
}

/// Runs `npm ci` if the lock file is newer than what is installed.
pub fn npm_packages(workspace: &Workspace) -> Result<()> {
    let modified = |path| workspace.root.join(path).metadata().and_then(|file| file.modified()).ok();
    let installed = modified("node_modules/.package-lock.json");
    if installed.is_some() && installed >= modified("package-lock.json") {
        return Ok(());
    }
    execute(&mut workspace.npm("ci --no-audit --no-fund")).context("the interface needs Node 20.19 or newer, with npm")
}

/// Installs `cargo-NAME` if it is missing. The newest release may need a newer Rust than the workspace does.
pub fn cargo_tool(workspace: &Workspace, name: &str, version: &str) -> Result<()> {
    if succeeds(&mut workspace.cargo(&format!("{name} --version"))) {
        return Ok(());
    }
    execute(&mut workspace.cargo(&format!("install --locked cargo-{name}@{version}")))
}

pub fn nextest(workspace: &Workspace) -> Result<()> {
    cargo_tool(workspace, "nextest", "0.9.143")
}

pub fn is_on_path(name: &str) -> bool {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(name).is_file())
}

fn succeeds(command: &mut Command) -> bool {
    command.output().is_ok_and(|output| output.status.success())
}
