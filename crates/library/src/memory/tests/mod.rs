mod files;
mod giving;
mod projects;
mod proposals;
mod upkeep;

use std::fs;
use std::path::{Path, PathBuf};

use reins_protocol::*;
use tempfile::TempDir;

use super::{Memory, ProjectKey, Proposal};

const ASK: MemorySettings = MemorySettings { mode: MemoryMode::Ask, pause_profile: false, distil_with_model: false };
const AUTO: MemorySettings = MemorySettings { mode: MemoryMode::Auto, ..ASK };

struct Rig {
    memory: Memory,
    project: ProjectKey,
    scratch: TempDir,
}

impl Rig {
    fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        Self {
            memory: Memory::new(&scratch.path().join("home")),
            project: project_in(scratch.path(), "my 项目"),
            scratch,
        }
    }

    fn change(&self, change: MemoryChange) -> Result<MemoryOutcome> {
        self.memory.change(Some(&self.project), change)
    }

    fn try_add(&self, kind: MemoryKind, text: &str) -> Result<MemoryOutcome> {
        self.change(MemoryChange::Add { content: MemoryDraft::new(kind, text) })
    }

    fn add(&self, kind: MemoryKind, text: &str) -> String {
        self.try_add(kind, text).unwrap().id.unwrap()
    }

    fn propose(&self, content: MemoryDraft, untrusted: bool, settings: MemorySettings) -> Result<MemoryOutcome> {
        let source =
            MemorySource { origin: MemoryOrigin::Harness, harness: Some("pi".into()), session: Some("s1".into()) };
        self.memory.propose(&self.project, Proposal { content, source, untrusted }, settings)
    }

    fn view(&self) -> MemoryView {
        self.memory.view(Some(&self.project), None)
    }

    fn texts(&self) -> Vec<String> {
        self.view().entries.into_iter().map(|entry| entry.content.text).collect()
    }

    fn findings(&self) -> Vec<(MemoryFindingKind, bool)> {
        self.view().findings.iter().map(|finding| (finding.kind, finding.fixable)).collect()
    }

    fn given(&self) -> String {
        self.memory.for_thread(&self.project, true).unwrap_or_default()
    }

    fn path(&self, name: &str) -> PathBuf {
        let is_general = ["profile.md", "notes.md", "inbox.json"].contains(&name);
        self.memory.shelf((!is_general).then_some(&self.project)).folder().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        write(&self.path(name), bytes);
    }

    fn files_holding(&self, word: &str) -> Vec<PathBuf> {
        let (mut found, mut left) = (Vec::new(), vec![self.scratch.path().to_owned()]);
        while let Some(path) = left.pop() {
            match fs::read_dir(&path) {
                Ok(inside) => left.extend(inside.map(|file| file.unwrap().path())),
                Err(_) if String::from_utf8_lossy(&fs::read(&path).unwrap()).contains(word) => found.push(path),
                Err(_) => {}
            }
        }
        found
    }
}

fn project_in(folder: &Path, name: &str) -> ProjectKey {
    write(&folder.join(name).join(".git/HEAD"), "ref: refs/heads/main\n");
    ProjectKey::of(&folder.join(name))
}

fn write(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn decision(text: &str) -> MemoryDraft {
    MemoryDraft::new(MemoryKind::Decision, text)
}
