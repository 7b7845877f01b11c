//! The skills in a package, checked and ready to be written.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use reins_protocol::{ReinsError, Result};

use super::found::files_in;
use super::manifest::{self, Manifest, is_manifest};
use super::shown;
use super::source::{Content, Node, Tally, Tree, read_file};

const MAX_SKILLS: usize = 500;
const MAX_LINKS: u32 = 8;

pub struct Package {
    pub(super) skills: Vec<Packed>,
    /// The real path of the file or folder that it was read from.
    pub(super) source: Option<PathBuf>,
}

pub struct Packed {
    pub name: String,
    /// What had to be mended in its `SKILL.md`.
    pub faults: Vec<&'static str>,
    files: Files,
}

type Files = BTreeMap<String, Content>;

impl Package {
    /// `name` is the package's own, for a skill at its top that has none.
    pub(super) fn of(tree: &Tree, name: Option<&str>) -> Result<Self> {
        let folders = skill_folders(tree);
        if folders.is_empty() {
            return Err(no_skill("The package holds no SKILL.md"));
        } else if folders.len() > MAX_SKILLS {
            return Err(ReinsError::invalid("The package holds over 500 skills").hint("Add some of its folders."));
        }
        let (mut skills, mut tally) = (Vec::<Packed>::new(), Tally::default());
        for folder in folders {
            let mut files = Files::new();
            gather(tree, folder, "", 0, &mut files, &mut tally)?;
            let skill = Packed::new(files, folder.rsplit('/').nth(1).or(name));
            let skill = skill.map_err(|error| about(&format!("{folder}{}", manifest::FILE), error))?;
            match skills.iter().find(|other| other.name == skill.name) {
                Some(other) if other.files == skill.files => {}
                Some(_) => {
                    return Err(ReinsError::invalid(format!("The package holds two skills named {}", skill.name))
                        .hint(format!("Add one folder of it, such as {}.", shown(folder))));
                }
                None => skills.push(skill),
            }
        }
        Ok(Self { skills, source: None })
    }

    /// A file by itself. Browsers rename what they download, so any name will do if it has front matter.
    pub(super) fn of_file(name: &str, bytes: Vec<u8>) -> Result<Self> {
        if !is_manifest(name) && !encoding_rs::UTF_8.decode(&bytes).0.trim_start().starts_with("---") {
            return Err(no_skill(&format!("{} is neither a SKILL.md nor a zip", shown(name))));
        }
        let files = Files::from([(manifest::FILE.to_owned(), Content { bytes: bytes.into(), executable: false })]);
        Ok(Self { skills: vec![Packed::new(files, None).map_err(|error| about(name, error))?], source: None })
    }
}

impl Packed {
    fn new(mut files: Files, folder: Option<&str>) -> Result<Self> {
        // Capitals sort first, so the right spelling wins.
        let spelled = files.keys().find(|path| is_manifest(path)).cloned().unwrap_or_default();
        let written = files.remove(&spelled).ok_or_else(|| no_skill("it is not a file"))?;
        let mut manifest = Manifest::read(&written.bytes, folder)?;
        manifest.settle_name()?;
        manifest.faults.extend((spelled != manifest::FILE).then_some(MISSPELLED));
        files.insert(manifest::FILE.to_owned(), Content { bytes: manifest.text().into_bytes().into(), ..written });
        Ok(Self { name: manifest.name, faults: manifest.faults, files })
    }

    /// Whether that folder holds these files, and no others.
    pub fn is_in(&self, folder: &Path) -> bool {
        let is_same = |(path, content): (&String, &Content)| {
            read_file(&folder.join(path), 2 * content.bytes.len() as u64).is_ok_and(|bytes| {
                // Ours has lost its carriage returns, which makes it no other skill.
                let unix = || String::from_utf8_lossy(&bytes).replace("\r\n", "\n").into_bytes();
                *bytes == *content.bytes || path.as_str() == manifest::FILE && *unix() == *content.bytes
            })
        };
        self.files.iter().all(is_same) && files_in(folder, self.files.len() + 1).iter().eq(self.files.keys())
    }

    pub fn write(&self, folder: &Path) -> io::Result<()> {
        for (path, content) in &self.files {
            let path = folder.join(path);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            let mut options = File::options();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, if content.executable { 0o777 } else { 0o666 });
            options.write(true).create_new(true).open(path)?.write_all(&content.bytes)?;
        }
        Ok(())
    }
}

pub const MISSPELLED: &str = "its file is not spelled SKILL.md";

/// Each ends in a slash, unless it is the top. A pack's `skills` folder leaves out its tests, templates and the copies
/// that it keeps for single harnesses.
fn skill_folders(tree: &Tree) -> Vec<&str> {
    let manifests = tree.0.keys().map(|path| path.split_at(path.rfind('/').map_or(0, |slash| slash + 1)));
    let mut all: Vec<_> = manifests.filter(|(_, name)| is_manifest(name)).map(|(folder, _)| folder).collect();
    all.retain(|folder| !folder.split('/').any(|part| part == "node_modules"));
    all.sort_unstable();
    all.dedup_by(|inner, outer| inner.starts_with(*outer));

    // File managers and forges zip a folder, not what is in it.
    let first = tree.0.keys().next().and_then(|path| path.split_inclusive('/').next()).unwrap_or_default();
    let top = if tree.0.keys().all(|path| path.starts_with(first)) { first } else { "" };
    let is_usual = |folder: &&str| folder.strip_prefix(top).is_some_and(|rest| rest.starts_with("skills/"));
    let is_visible = |folder: &&str| !folder.split('/').any(|part| part.starts_with('.'));
    if all.iter().any(is_usual) {
        all.retain(is_usual);
    } else if all.iter().any(is_visible) {
        all.retain(is_visible);
    }
    all
}

/// Adds what lies in `folder` under the prefix `to`, with a copy in the place of each link.
fn gather(tree: &Tree, folder: &str, to: &str, links: u32, files: &mut Files, tally: &mut Tally) -> Result<()> {
    for (path, mut node) in tree.0.range(folder.to_owned()..).take_while(|(path, _)| path.starts_with(folder)) {
        let (to, before, mut links) = (format!("{to}{}", &path[folder.len()..]), files.len(), links);
        while links <= MAX_LINKS {
            match node {
                Node::File(content) => {
                    tally.add(content.bytes.len() as u64)?;
                    files.insert(to, content.clone());
                    break;
                }
                Node::Link(target) => {
                    links += 1;
                    let Some(next) = tree.0.get(target) else {
                        let target = if target.is_empty() { String::new() } else { format!("{target}/") };
                        gather(tree, &target, &format!("{to}/"), links, files, tally)?;
                        break;
                    };
                    node = next;
                }
            }
        }
        if files.len() == before {
            return Err(ReinsError::invalid(format!(
                "{} is behind a link that leads nowhere, or in a circle",
                shown(path)
            ))
            .hint("Replace the link with the file that it stands for."));
        }
    }
    Ok(())
}

fn no_skill(message: &str) -> ReinsError {
    ReinsError::invalid(message).hint("A skill is a folder with a SKILL.md that gives its `name` and `description`.")
}

fn about(file: &str, error: ReinsError) -> ReinsError {
    ReinsError { message: format!("{} cannot be installed: {}", shown(file), error.message), ..error }
}
