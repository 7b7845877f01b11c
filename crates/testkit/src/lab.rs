//! A scratch world for one test.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::{Model, Program, install, recipe};

const BAD_HARNESS: &str = "bad-harness.mjs";
const GIT_CONFIG: &str = "[user]\nname = Lab\nemail = lab@example.invalid\n[init]\ndefaultBranch = main\n";

/// A home folder, a Reins home, a project and a model, with an environment that leads to them and holds nothing
/// of the caller's. Dropping it stops the model and removes the folders.
pub struct Lab {
    pub model: Model,
    /// Holds the other folders. No harness's sandbox may write here.
    pub root: PathBuf,
    pub home: PathBuf,
    pub reins_home: PathBuf,
    pub project: PathBuf,
    /// The whole environment for programs in the lab.
    pub environment: BTreeMap<String, String>,
    _scratch: TempDir,
}

impl Lab {
    /// Only the named harnesses are on its `PATH`. One that the cache lacks is installed first.
    pub fn new(harnesses: &[&str]) -> Result<Self> {
        let recipes = harnesses.iter().map(|id| recipe(id)).collect::<Result<Vec<_>>>()?;
        ensure!(
            cfg!(unix) || recipes.iter().all(|recipe| matches!(recipe.program, Program::BuiltIn)),
            "only the built-in harness runs in a lab on Windows, where no variable keeps others from the user's settings"
        );
        let scratch = scratch_folder()?;
        let root = dunce::canonicalize(scratch.path())?;
        let (home, project) = (root.join("home"), root.join("my 项目"));
        // Codex leaves out its helper programs when its home lies inside TMPDIR.
        let temporary = home.join(".tmp");
        fs::create_dir_all(&temporary)?;
        fs::create_dir(&project)?;
        let model = Model::start()?;

        let mut path = recipes.iter().map(|recipe| install(recipe)).collect::<Result<Vec<_>>>()?.concat();
        path.extend(system_path(&root)?);
        let path = std::env::join_paths(path)?.to_string_lossy().into_owned();
        let mut environment = BTreeMap::new();
        let mut set = |name: &str, value: &str| environment.insert(name.to_owned(), value.to_owned());
        set("PATH", &path);
        set("HOME", &home.to_string_lossy());
        set("TMPDIR", &temporary.to_string_lossy());
        set("REINS_HOME", &root.join("reins").to_string_lossy());
        set("MODEL_URL", model.url());
        set("LANG", "C.UTF-8");
        set("REINS_DEMO_PACE", "off");
        // With no address, a client would find the user's own bus, and the keyring on it.
        set("DBUS_SESSION_BUS_ADDRESS", &format!("unix:path={}", root.join("no-bus").display()));
        set("SHELL", "/bin/bash");
        if cfg!(windows) {
            set("SystemRoot", &std::env::var("SystemRoot")?);
            for (name, folder) in [("USERPROFILE", &home), ("TEMP", &temporary), ("TMP", &temporary)] {
                set(name, &folder.to_string_lossy());
            }
        }
        for name in ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy"] {
            set(name, model.dead_end());
        }
        for name in ["NO_PROXY", "no_proxy"] {
            set(name, "127.0.0.1,localhost,::1");
        }

        let fill = |text: &str| text.replace("{model}", model.url()).replace("{home}", &home.to_string_lossy());
        for recipe in recipes {
            if let Program::Fake(scripts) = recipe.program {
                scripts.iter().try_for_each(|(name, source)| write_script(&root.join("bin").join(name), source))?;
            }
            for (name, value) in recipe.environment {
                set(name, &fill(value));
            }
            for (file, content) in recipe.files {
                write(&home.join(file), &fill(content))?;
            }
        }
        // Reins and Codex both start login shells, and Debian's /etc/profile resets PATH.
        write(&home.join(".profile"), &format!("export PATH={}\n", shlex::try_quote(&path)?))?;
        write(&home.join(".gitconfig"), GIT_CONFIG)?;
        write(&root.join(BAD_HARNESS), include_str!("bad-harness.mjs"))?;

        Ok(Self { model, reins_home: root.join("reins"), root, home, project, environment, _scratch: scratch })
    }

    /// A command that runs in the project, with the lab's environment and no other.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.environment).current_dir(&self.project);
        command
    }

    /// The program and arguments of an ACP agent that misbehaves on request, to give to `reins harness add`.
    pub fn bad_harness(&self) -> Vec<String> {
        vec!["node".to_owned(), self.root.join(BAD_HARNESS).to_string_lossy().into_owned()]
    }
}

/// Sandboxes let anything write to /tmp, and below the user's home a harness would find the user's own
/// instructions in a parent folder.
fn scratch_folder() -> Result<TempDir> {
    let parent = if cfg!(unix) { PathBuf::from("/var/tmp") } else { std::env::temp_dir() };
    tempfile::Builder::new().prefix("reins-lab-").tempdir_in(parent).context("could not make the lab's folder")
}

/// Node is linked into a folder of its own, as its real one often holds the user's own harnesses.
#[cfg(unix)]
fn system_path(root: &Path) -> Result<Vec<PathBuf>> {
    // A version manager's shim would not work in the lab's home, so ask for the real executable.
    let node = Command::new("node").args(["-p", "process.execPath"]).output().context("the lab needs Node")?;
    let links = root.join("bin");
    fs::create_dir(&links)?;
    std::os::unix::fs::symlink(String::from_utf8(node.stdout)?.trim_end(), links.join("node"))?;
    Ok([links].into_iter().chain(["/usr/bin", "/bin", "/usr/sbin", "/sbin"].map(PathBuf::from)).collect())
}

#[cfg(not(unix))]
fn system_path(_root: &Path) -> Result<Vec<PathBuf>> {
    let system = PathBuf::from(std::env::var("SystemRoot")?).join("System32");
    Ok(vec![system.join(r"WindowsPowerShell\v1.0"), system])
}

fn write(path: &Path, content: &str) -> Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::write(path, content).with_context(|| format!("could not write {}", path.display()))
}

fn write_script(path: &Path, source: &str) -> Result<()> {
    write(path, source)?;
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(())
}
