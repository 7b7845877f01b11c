//! Proposes an entry for the project's own docs. This is memory's only write to a project, and only the user's
//! acceptance makes it.

use std::path::{Component, Path, PathBuf};

use reins_protocol::{
    ErrorCode, MemoryDraft, MemoryOutcome, MemoryProposal, MemorySource, MemoryStatus, ReinsError, Result,
};

use super::file::TextFile;
use super::inbox::Inbox;
use super::shelf::{broken_file, file_of};
use super::text::{checked, gist, today};
use super::{Memory, ProjectKey, backups, markdown, needs_project};

impl Memory {
    pub(super) fn promote(&self, here: Option<&ProjectKey>, id: &str, to: Option<String>) -> Result<MemoryOutcome> {
        let (shelf, held) = self.locate(here, id)?;
        // The shelf of the project that is asked about has its key, and so the worktree that the user is in.
        let checkout = shelf.project.as_ref().or(here).ok_or_else(needs_project)?.checkout();
        let content = checked(MemoryDraft { replaces: None, ..held.entry.content })?;
        let file = to.map(|to| to.trim().to_owned()).filter(|to| !to.is_empty());
        let file = file.unwrap_or_else(|| format!("docs/{}", file_of(content.kind).0));
        let path = target(checkout, &file)?;
        let proposed = Inbox::read(&self.folder)?.add(MemoryProposal {
            id: String::new(),
            content,
            source: MemorySource::default(),
            project: Some(checkout.to_string_lossy().into_owned()),
            untrusted: false,
            promote_to: Some(file),
            date: today().to_string(),
        })?;
        Ok(MemoryOutcome { path: Some(path.to_string_lossy().into_owned()), ..proposed })
    }
}

/// Adds a bullet at the end of the file, and changes no other byte.
pub fn write(memory: &Path, checkout: &Path, file: &str, content: &MemoryDraft) -> Result<MemoryOutcome> {
    let path = target(checkout, file)?;
    let done = |status| MemoryOutcome { status, id: None, path: Some(path.to_string_lossy().into_owned()) };
    let doc = TextFile::read(&path).map_err(|why| broken_file(&path, &why, None))?;
    let bullets = markdown::parse(&doc.text, content.kind).map_err(|why| broken_file(&path, &why, None))?.bullets;
    if bullets.iter().any(|bullet| gist(&bullet.content.text) == gist(&content.text)) {
        return Ok(done(MemoryStatus::Merged));
    }
    let ends_in_bullet = bullets.last().is_some_and(|bullet| bullet.range.end == doc.text.len());
    let gap = match (doc.text.ends_with(['\r', '\n']), ends_in_bullet) {
        _ if doc.text.is_empty() => format!("# {}\n\n", file_of(content.kind).1),
        (true, true) => String::new(),
        (true, false) | (false, true) => "\n".to_owned(),
        (false, false) => "\n\n".to_owned(),
    };
    if !doc.text.is_empty() {
        backups::keep(memory, &ProjectKey::of(checkout).id(), &path)
            .map_err(|error| ReinsError::io(format_args!("back up {}", path.display()), &error))?;
    }
    doc.write(&format!("{}{}", doc.text, doc.styled(&(gap + &markdown::render("- ", content, None)))))?;
    Ok(done(MemoryStatus::Saved))
}

/// It is checked again at acceptance, since a link may have appeared meanwhile.
fn target(checkout: &Path, file: &str) -> Result<PathBuf> {
    let top = dunce::canonicalize(checkout).map_err(|_| {
        ReinsError::new(ErrorCode::NotFound, format!("There is no folder {}", checkout.display()))
            .hint("Promote the entry again from the project's folder.")
    })?;
    let is_ordinary = |part: Component| match part {
        Component::Normal(name) => !name.eq_ignore_ascii_case(".git"),
        other => other == Component::CurDir,
    };
    let is_markdown = |path: &Path| {
        path.extension()
            .is_some_and(|end| ["md", "mdx", "markdown"].iter().any(|known| end.eq_ignore_ascii_case(known)))
    };
    let path = top.join(file);
    let nearest = path.ancestors().find(|part| part.symlink_metadata().is_ok());
    let real = nearest.and_then(|part| dunce::canonicalize(part).ok());
    let stays_inside = real.as_deref().is_some_and(|real| {
        real.strip_prefix(&top).is_ok_and(|rest| rest.components().all(is_ordinary))
            && (real.is_dir() || is_markdown(real))
    });
    if Path::new(file).components().all(is_ordinary) && is_markdown(&path) && stays_inside {
        return Ok(path);
    }
    Err(ReinsError::invalid(format!("`{file}` is not a Markdown file within the project"))
        .hint("Give a path from the project's top, such as docs/decisions.md, that no link leads out of."))
}
