mod failures;
mod hooks;
mod links;
mod random;
mod rules;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use reins_process::Environment;
use reins_protocol::InstallAction::{Install, Restore, Uninstall};
use reins_protocol::{InstallFindingKind as Kind, InstallState, Settings};

use super::*;

const RULES: &str = "## Rules\n\nSay what you ran. 先读再改。\n\n```sh\nmake check\n```";
const CODEX: &str = ".codex/AGENTS.md";
const CLAUDE: &str = ".claude/CLAUDE.md";

/// A user's home, with Reins's beside it.
struct World {
    _root: tempfile::TempDir,
    user: PathBuf,
    home: PathBuf,
    /// With none, it installs the hooks.
    rules: Option<&'static str>,
    project: Option<PathBuf>,
}

impl World {
    fn with(files: &[(&str, &str)]) -> Self {
        let root = tempfile::tempdir().unwrap();
        let real = dunce::canonicalize(root.path()).unwrap();
        let (user, home) = (real.join("the 用户"), real.join("it's reins"));
        fs::create_dir(&user).unwrap();
        let world = Self { _root: root, user, home, rules: Some(RULES), project: None };
        files.iter().for_each(|(path, text)| world.write(path, text));
        world
    }

    fn for_hooks(files: &[(&str, &str)]) -> Self {
        Self { rules: None, ..Self::with(files) }
    }

    fn path(&self, path: &str) -> PathBuf {
        self.user.join(path)
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    fn link(&self, path: &str, target: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(path)).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    fn edit(&self, path: &str, change: impl FnOnce(String) -> String) {
        self.write(path, change(self.read(path)));
    }

    /// Every file, link and folder of the user's. A folder has no content.
    fn tree(&self) -> BTreeMap<PathBuf, Option<Content>> {
        let (mut found, mut waiting) = (BTreeMap::new(), vec![self.user.clone()]);
        while let Some(path) = waiting.pop() {
            if path.symlink_metadata().unwrap().is_dir() {
                waiting.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
            }
            found.insert(path.clone(), Content::read(&path).ok());
        }
        found
    }

    fn files(&self, id: &str) -> Files {
        Files::of(&id.into(), &Environment::from_vars([("HOME", &self.user)])).unwrap()
    }

    fn installer(&self) -> Installer {
        let site = |row: reins_harness::catalog::Harness| Site {
            files: self.files(row.id.as_str()),
            harness: row.id,
            name: row.name,
            account: None,
            installed: false,
        };
        let sites = reins_harness::catalog::all(&Settings::default()).into_iter().map(site).collect();
        let payload = match self.rules {
            Some(text) => Payload::Rules(text.to_owned()),
            None => Payload::Hooks { helper: "/opt/my apps/reins".into() },
        };
        Installer::new(self.home.clone(), sites, self.project.clone(), payload)
    }

    fn request(&self, action: InstallAction, harnesses: &str) -> InstallRequest {
        let harnesses = harnesses.split_whitespace().map(HarnessId::from).collect();
        let target = if self.rules.is_some() { InstallTarget::Rules } else { InstallTarget::Hooks };
        InstallRequest { target, action, harnesses, cwd: None, dry_run: false, force: false }
    }

    #[track_caller]
    fn run(&self, action: InstallAction, harnesses: &str) -> InstallOutcome {
        self.installer().change(&self.request(action, harnesses)).unwrap()
    }

    #[track_caller]
    fn force(&self, action: InstallAction, harnesses: &str) -> InstallOutcome {
        self.installer().change(&InstallRequest { force: true, ..self.request(action, harnesses) }).unwrap()
    }

    /// What stops it, which a dry run must foretell. Neither may change anything.
    #[track_caller]
    fn stopped(&self, action: InstallAction, harnesses: &str) -> Vec<Kind> {
        let (before, request) = (self.tree(), self.request(action, harnesses));
        assert_eq!(self.installer().change(&request).unwrap_err().code, ErrorCode::InTheWay);
        let foretold = self.installer().change(&InstallRequest { dry_run: true, ..request }).unwrap();
        assert_eq!(self.tree(), before);
        kinds(&foretold.obstacles)
    }

    fn state(&self, id: &str) -> InstallState {
        self.installer().status().unwrap().into_iter().find(|place| place.harness.as_str() == id).unwrap().state
    }

    fn is_read_by(&self, id: &str) -> bool {
        reads_rules(&self.files(id), self.project.as_ref().unwrap_or(&self.user), self.rules.unwrap())
    }
}

fn kinds(findings: &[InstallFinding]) -> Vec<Kind> {
    findings.iter().map(|finding| finding.kind).collect()
}

fn backs_up(folder: impl AsRef<Path>, text: &str) -> bool {
    fs::read_dir(folder).unwrap().any(|entry| fs::read(entry.unwrap().path()).unwrap() == text.as_bytes())
}
