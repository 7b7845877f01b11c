//! Gives each thread a state folder of its own, `~/.openclaw/reins/<thread>`.
//!
//! A folder admits one gateway, so the user's own would serve neither two threads nor a user whose gateway is running.
//! A gateway there would also continue the assistant's interrupted turns and send its queued messages.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use reins_process::{Environment, Launch};
use serde_json::json;
use tempfile::TempDir;

/// Retries and the like, and no credentials.
const AGENT_SETTINGS: &str = "agents/main/agent/settings.json";

const FILES: [(&str, &str); 4] = [
    ("blank.json5", include_str!("files/blank.json5")),
    ("reins.json5", include_str!("files/reins.json5")),
    ("plugin/index.mjs", include_str!("files/plugin.mjs")),
    ("plugin/openclaw.plugin.json", include_str!("files/manifest.json")),
];

const SWITCHES: [(&str, &str); 7] = [
    ("OPENCLAW_CONFIG_READONLY", "1"),
    ("OPENCLAW_DISABLE_BONJOUR", "1"),
    ("OPENCLAW_EXEC_SHELL_SNAPSHOT", "0"),
    ("OPENCLAW_NO_AUTO_UPDATE", "1"),
    ("OPENCLAW_NO_RESPAWN", "1"),
    ("OPENCLAW_SKIP_CHANNELS", "1"),
    ("OPENCLAW_SKIP_CRON", "1"),
];

/// These would lead the gateway back to the user's own.
const HIDDEN: [&str; 6] = [
    "OPENCLAW_AGENT_DIR",
    "OPENCLAW_GATEWAY_PASSWORD",
    "OPENCLAW_GATEWAY_TOKEN",
    "OPENCLAW_GATEWAY_URL",
    "OPENCLAW_PROFILE",
    "PI_CODING_AGENT_DIR",
];

pub struct StateFolder {
    path: PathBuf,
    /// A new folder is removed with the process, unless it was kept.
    new: Option<TempDir>,
}

impl StateFolder {
    /// Points `launch` at the folder of the thread to resume, or at a new one if there is no such folder.
    pub fn prepare(launch: &mut Launch, resume: Option<&str>, port: u16, token: &str) -> io::Result<Self> {
        let own = users_folder(&launch.env).ok_or_else(|| io::Error::other("there is no home folder"))?;
        let folder = Self::find_or_make(&own.join("reins"), resume)?;
        let path = &folder.path;
        for (name, content) in FILES {
            write(&path.join(name), content)?;
        }
        if let Ok(settings) = fs::read_to_string(own.join(AGENT_SETTINGS)) {
            write(&path.join(AGENT_SETTINGS), &settings)?;
        }
        for name in [".env", "skills"] {
            link(&own.join(name), &path.join(name));
        }

        // OpenClaw itself reads the user's settings, which may hold keys.
        let settings = variable(&launch.env, "OPENCLAW_CONFIG_PATH").unwrap_or_else(|| own.join("openclaw.json"));
        let settings = dunce::canonicalize(settings).ok();
        let layers =
            settings.iter().map(|file| file.to_string_lossy()).chain(["blank.json5", "reins.json5"].map(Into::into));
        let gateway = json!({"port": port, "auth": {"mode": "token", "token": token}});
        let config = json!({"$include": layers.collect::<Vec<_>>(), "gateway": gateway});
        write(&path.join("openclaw.json"), &config.to_string())?;

        let mut roots: Vec<_> =
            launch.env.get("OPENCLAW_INCLUDE_ROOTS").into_iter().flat_map(env::split_paths).collect();
        roots.extend(settings.as_deref().and_then(Path::parent).map(Path::to_owned));
        let env = HIDDEN.iter().fold(launch.env.clone(), |env, name| env.without(name));
        launch.env = SWITCHES
            .iter()
            .fold(env, |env, (name, value)| env.with(name, value))
            .with("OPENCLAW_STATE_DIR", path)
            .with("OPENCLAW_CONFIG_PATH", path.join("openclaw.json"))
            .with("OPENCLAW_INCLUDE_ROOTS", env::join_paths(roots).map_err(io::Error::other)?);
        launch.args.extend(["--port".into(), OsString::from(port.to_string())]);
        // It would take variables from a `.env` in the project. Its session is told where that is.
        launch.cwd = path.clone();
        Ok(folder)
    }

    fn find_or_make(parent: &Path, resume: Option<&str>) -> io::Result<Self> {
        let is_a_name = |thread: &&str| !thread.is_empty() && thread.chars().all(|c| c.is_ascii_alphanumeric());
        if let Some(path) = resume.filter(is_a_name).map(|thread| parent.join(thread)).filter(|path| path.is_dir()) {
            return Ok(Self { path, new: None });
        }
        make_private(parent)?;
        let new = tempfile::Builder::new().prefix("").rand_bytes(16).tempdir_in(parent)?;
        Ok(Self { path: new.path().to_owned(), new: Some(new) })
    }

    pub fn thread(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn is_new(&self) -> bool {
        self.new.is_some()
    }

    pub fn keep(&mut self) {
        _ = self.new.take().map(TempDir::keep);
    }
}

fn users_folder(env: &Environment) -> Option<PathBuf> {
    let name = match env.get("OPENCLAW_PROFILE").map(|profile| profile.to_string_lossy()) {
        Some(profile) if !profile.is_empty() && profile != "default" => format!(".openclaw-{profile}"),
        _ => ".openclaw".to_owned(),
    };
    variable(env, "OPENCLAW_STATE_DIR")
        .or_else(|| Some(variable(env, "OPENCLAW_HOME").or_else(|| env.home())?.join(name)))
}

/// An absolute path, or one that begins with `~`.
fn variable(env: &Environment, name: &str) -> Option<PathBuf> {
    let path = Path::new(env.get(name)?);
    match path.strip_prefix("~") {
        Ok(rest) => Some(env.home()?.join(rest)),
        Err(_) => path.is_absolute().then(|| path.to_owned()),
    }
}

fn write(path: &Path, content: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), make_private)?;
    fs::write(path, content)
}

/// The token is below it.
fn make_private(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// It may be there already, and Windows lets only some users make one. What it leads to is then not found.
fn link(target: &Path, link: &Path) {
    #[cfg(unix)]
    use std::os::unix::fs::{symlink as symlink_dir, symlink as symlink_file};
    #[cfg(windows)]
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if target.is_file() {
        _ = symlink_file(target, link);
    } else if target.is_dir() {
        _ = symlink_dir(target, link);
    }
}
