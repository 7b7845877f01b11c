//! The portable archive, the .deb and the AppImage.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use super::{APP, CLI, LICENCES, NOTICES, Stage, copy, output};
use crate::workspace::execute;

/// Where Debian's shells look.
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "/usr/share/bash-completion/completions/reins"),
    ("zsh", "/usr/share/zsh/vendor-completions/_reins"),
    ("fish", "/usr/share/fish/vendor_completions.d/reins.fish"),
];

pub fn package(stage: &Stage, appimage: bool) -> Result<()> {
    archive(stage)?;
    if Path::new("/etc/debian_version").exists() {
        let deb = json!({ "depends": depends(stage)?, "files": deb_files(stage)? });
        stage.bundle("deb", json!({ "linux": { "deb": deb } }), "linux", ".deb")?;
    } else {
        println!("No .deb is made: only Debian and Ubuntu can say which packages it depends on.");
    }
    if appimage {
        stage
            .bundle("appimage", json!({ "resources": stage.licences() }), "linux", ".AppImage")
            .context("for an AppImage, the bundler downloads its tools from GitHub")?;
    }
    Ok(())
}

fn archive(stage: &Stage) -> Result<()> {
    let name = stage.name("linux");
    let folder = stage.root.join(&name);
    fs::create_dir(&folder)?;
    for file in [APP, CLI, NOTICES].into_iter().chain(LICENCES) {
        copy(&stage.folder.join(file), &folder.join(file))?;
    }
    copy(&stage.workspace.root.join("icons/icon.png"), &folder.join("reins.png"))?;
    fs::write(
        folder.join("portable"),
        "While this file is here, Reins keeps its data in the folder `data` beside it.\n",
    )?;
    let mut tar =
        stage.workspace.command("tar", "--create --gzip --sort=name --owner=0 --group=0 --numeric-owner --file");
    execute(tar.arg(stage.out.join(format!("{name}-portable.tar.gz"))).arg(name).current_dir(&stage.root))
}

/// The packages of the libraries that the programs link, at the versions that their symbols need.
fn depends(stage: &Stage) -> Result<Vec<String>> {
    // The tool expects a source package around it.
    fs::create_dir(stage.root.join("debian"))?;
    fs::write(stage.root.join("debian/control"), "")?;
    let mut tool = stage.workspace.command("dpkg-shlibdeps", "-O");
    let line = output(tool.args([APP, CLI].map(|name| stage.program(name))).current_dir(&stage.root))?;
    let libraries = line.trim().strip_prefix("shlibs:Depends=").context("dpkg-shlibdeps named no library")?;
    // TLS trusts the system's certificates, and schedules read its time zones.
    Ok(libraries.split(", ").chain(["ca-certificates", "tzdata"]).map(str::to_owned).collect())
}

/// Each installed path, and its source.
fn deb_files(stage: &Stage) -> Result<Map<String, Value>> {
    let mut files = Map::new();
    for (shell, path) in COMPLETIONS {
        let script = stage.root.join(shell);
        fs::write(&script, output(stage.workspace.command(stage.program(CLI), "completions").arg(shell))?)?;
        files.insert(path.to_owned(), json!(script));
    }
    for name in LICENCES.into_iter().chain([NOTICES]) {
        files.insert(format!("/usr/share/doc/reins/{name}"), json!(stage.folder.join(name)));
    }
    let sources = &stage.workspace.root;
    files.insert("/usr/share/doc/reins/copyright".to_owned(), json!(sources.join("src-tauri/bundle/copyright")));
    let icon = "/usr/share/icons/hicolor/scalable/apps/reins-desktop.svg";
    files.insert(icon.to_owned(), json!(sources.join("icons/icon.svg")));
    Ok(files)
}
