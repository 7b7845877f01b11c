//! Reads a folder of Markdown files, within limits.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use reins_protocol::{RuleDocument, RuleSource, ScanLimit, ScanLimitKind};

use super::{PERSONAL, PROJECT, PROJECT_PREFIX, document};
use crate::edited_file;

const MAX_ENTRIES: usize = 2000;
const MAX_DEPTH: usize = 3;
const MAX_DOCUMENTS: usize = 100;
const MAX_KILOBYTES: usize = 1024;

/// The standing rules are in every request, so they get less.
pub fn max_bytes(name: &str) -> usize {
    match name {
        PERSONAL => 24 << 10,
        PROJECT => 8 << 10,
        _ => 64 << 10,
    }
}

pub fn is_reserved(name: &str) -> bool {
    matches!(name, "defaults" | "project") || name.starts_with(PROJECT_PREFIX)
}

/// By name. `project` is the top of the checkout whose folder this is; the user's own links may lead anywhere.
pub fn folder(root: &Path, project: Option<&Path>, limits: &mut Vec<ScanLimit>) -> Vec<RuleDocument> {
    let (source, prefix) =
        if project.is_some() { (RuleSource::Project, PROJECT_PREFIX) } else { (RuleSource::User, "") };
    let mut hit = |kind, limit: usize| {
        let limit = ScanLimit { kind, limit: limit as u32, place: Some(root.to_string_lossy().into_owned()) };
        if !limits.contains(&limit) {
            limits.push(limit);
        }
    };
    let name = |path: &Path| {
        let relative = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
        format!("{prefix}{}", document::name_of(&relative))
    };
    let mut files: Vec<_> = list(root, project, &mut hit).into_iter().map(|path| (name(&path), path)).collect();
    // No number of documents pushes the standing rules out.
    files.sort_by_cached_key(|(name, path)| (!is_standing(name), name.clone(), path.clone()));

    let (mut documents, mut bytes) = (Vec::<RuleDocument>::new(), 0);
    for (name, path) in files {
        if documents.len() >= MAX_DOCUMENTS {
            hit(ScanLimitKind::Documents, MAX_DOCUMENTS);
            break;
        }
        if bytes >= MAX_KILOBYTES << 10 {
            hit(ScanLimitKind::Kilobytes, MAX_KILOBYTES);
            break;
        }
        if let Some(twin) = documents.last_mut().filter(|last| last.name == name) {
            twin.problem = Some(format!("{} has the same name; remove one", path.display()));
            continue;
        }
        let text = text_of(&name, &path, project);
        let parse = if is_standing(&name) { document::standing } else { document::parse };
        let mut document = parse(&name, source, text.as_deref().unwrap_or_default());
        (document.path, document.problem) = (Some(path.to_string_lossy().into_owned()), text.err());
        bytes += document.text.len();
        documents.push(document);
    }
    documents
}

fn is_standing(name: &str) -> bool {
    matches!(name, PERSONAL | PROJECT)
}

/// Markdown files, and links that are refused so that they can be reported. Shallow ones come first.
fn list(root: &Path, project: Option<&Path>, hit: &mut impl FnMut(ScanLimitKind, usize)) -> Vec<PathBuf> {
    let (mut files, mut seen) = (Vec::new(), 0);
    let mut folders = VecDeque::from([(root.to_owned(), 0)]);
    while let Some((folder, depth)) = folders.pop_front() {
        if project.is_some_and(|top| real_within(&folder, top).is_none()) {
            files.push(folder);
            continue;
        }
        if depth > MAX_DEPTH {
            hit(ScanLimitKind::Depth, MAX_DEPTH);
            continue;
        }
        for path in fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            seen += 1;
            if seen > MAX_ENTRIES {
                hit(ScanLimitKind::Entries, MAX_ENTRIES);
                let standing = root.join(if project.is_some() { "project.md" } else { "personal.md" });
                files.extend(Some(standing).filter(|standing| standing.exists() && !files.contains(standing)));
                return files;
            }
            // Such as `.git`, and editors' lock files.
            if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) {
                continue;
            }
            if path.is_dir() {
                folders.push_back((path, depth + 1));
            } else if is_markdown(&path) {
                files.push(path);
            }
        }
    }
    files
}

fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
}

fn real_within(path: &Path, top: &Path) -> Option<PathBuf> {
    dunce::canonicalize(path).ok().filter(|real| real.starts_with(top))
}

fn text_of(name: &str, path: &Path, project: Option<&Path>) -> Result<String, String> {
    let real = match project {
        Some(top) => real_within(path, top).ok_or("It is a link that leads out of the project")?,
        None if is_reserved(name) => return Err("This name is reserved; rename it".to_owned()),
        None => path.to_owned(),
    };
    // A link to `.env` or `.git/config` would hand a model the user's secrets.
    if !is_markdown(&real) {
        return Err("It is a link to a file that is not Markdown".to_owned());
    }
    edited_file::read(&real, max_bytes(name)).map(Option::unwrap_or_default)
}
