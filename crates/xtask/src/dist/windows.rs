//! The installer, and the app as a single file.

use std::fs::{self, OpenOptions};
use std::io::Write;

use anyhow::{Result, ensure};
use serde_json::json;

use super::{APP, CLI, NOTICES, Stage, copy};

/// `src-tauri/src/package/helper.rs` reads the trailer.
const TRAILER_MARK: &[u8; 8] = b"REINSCLI";

pub fn package(stage: &Stage) -> Result<()> {
    ensure!(
        stage.triple.ends_with("-msvc"),
        "use Rust's MSVC toolchain: a GNU build needs WebView2Loader.dll beside it"
    );
    let name = stage.name("windows");
    let single = stage.out.join(format!("{name}-portable.exe"));
    copy(&stage.program(APP), &single)?;
    // Windows loads a program by its headers, and ignores what follows it.
    let helper = fs::read(stage.program(CLI))?;
    let trailer = [&helper[..], &(helper.len() as u64).to_le_bytes(), TRAILER_MARK].concat();
    OpenOptions::new().append(true).open(single)?.write_all(&trailer)?;
    copy(&stage.folder.join(NOTICES), &stage.out.join(format!("{name}-notices.txt")))?;

    stage.bundle("nsis", json!({ "resources": stage.licences() }), "windows", "-setup.exe")
}
