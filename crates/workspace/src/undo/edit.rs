//! Writing given content, as reverting a hunk does.

use std::path::{Component, Path, PathBuf};

use reins_protocol::{ErrorCode, FileVerdict, KeptReason, ReinsError, RestoreKind, Result};

use super::Restorer;
use super::plan::{Plan, outside, shown};
use super::umask::new_file_mode;
use crate::snapshots::{ContentId, Node};

const MODE_BITS: u32 = 0o7777;
const EXECUTE_BITS: u32 = 0o111;

#[derive(Clone, Debug)]
pub struct Edit {
    /// Relative to the project.
    pub path: PathBuf,
    /// What the caller last saw there.
    pub expect: Body,
    pub write: Body,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    Absent,
    File {
        bytes: Vec<u8>,
        /// With none, the mode stays. Neither this nor `executable` plays a part in what is expected.
        permissions: Option<u32>,
        /// It overrules `permissions`.
        executable: Option<bool>,
    },
    Link(PathBuf),
}

impl Body {
    fn is(&self, node: &Node) -> bool {
        match (self, node) {
            (Self::Absent, Node::Absent) => true,
            (Self::File { bytes, .. }, Node::File { content, .. }) => ContentId::of(bytes) == *content,
            (Self::Link(expected), Node::Link { target }) => expected == target,
            _ => false,
        }
    }
}

impl Restorer<'_> {
    /// Makes all of the edits or none, and gives the id of the restore.
    pub fn edit(&self, edits: Vec<Edit>) -> Result<String> {
        edits.iter().try_for_each(|edit| require_inside(&edit.path))?;
        let mut plan = self.plan_over(edits.iter().map(|edit| edit.path.as_path()))?;
        for Edit { path, expect, write } in edits {
            let Some(fate) = plan.fates.get_mut(&path) else { continue };
            if let Some(why) = outside(&fate.now) {
                return Err(refusal(&shown(&path), &KeptReason::Outside { why }));
            }
            if !expect.is(&fate.now) {
                return Err(refusal(&shown(&path), &KeptReason::ChangedMeanwhile));
            }
            fate.wanted = match write {
                Body::Absent => Node::Absent,
                Body::Link(target) => Node::Link { target },
                Body::File { bytes, permissions, executable } => {
                    plan.contents.add_file(bytes, mode_for(&fate.now, permissions, executable))
                }
            };
            fate.original = fate.wanted.clone();
        }
        plan.fit_together(&self.root);
        require_whole(&plan)?;
        self.apply(&mut plan, RestoreKind::Revert, |_, done| require_whole(done))
    }
}

fn mode_for(now: &Node, permissions: Option<u32>, executable: Option<bool>) -> u32 {
    let mode = if let Node::File { mode, .. } = now { *mode } else { new_file_mode() };
    let mode = permissions.map_or(mode, |bits| bits & MODE_BITS);
    match executable {
        // Whoever may read it may run it.
        Some(true) if mode & EXECUTE_BITS == 0 => mode | (mode >> 2 & EXECUTE_BITS),
        Some(false) => mode & !EXECUTE_BITS,
        _ => mode,
    }
}

fn require_inside(path: &Path) -> Result<()> {
    if path.file_name().is_some() && path.components().all(|part| matches!(part, Component::Normal(_))) {
        return Ok(());
    }
    Err(ReinsError::invalid(format!("{path:?} is not a path inside the project"))
        .hint("Give it from the project's folder, with no `.` or `..`."))
}

fn require_whole(plan: &Plan) -> Result<()> {
    let mut files = plan.files().into_iter().filter(|file| file.verdict != FileVerdict::Safe);
    files.find_map(|file| Some(refusal(&file.path, &file.reason?))).map_or(Ok(()), Err)
}

fn refusal(path: &str, reason: &KeptReason) -> ReinsError {
    match reason {
        KeptReason::Outside { .. } => ReinsError::new(
            ErrorCode::Unsupported,
            format!("Snapshots do not hold {path:?}, so Reins will not change it"),
        )
        .hint("It is ignored or too big. Change it in your editor, or with git."),
        KeptReason::InTheWay => {
            ReinsError::new(ErrorCode::Exists, format!("A file or link stands where a folder of {path:?} should be"))
                .hint("Move that away first. Nothing was changed.")
        }
        KeptReason::Unwritable { message } => {
            ReinsError::new(ErrorCode::Storage, format!("Could not write {path:?}: {message}"))
                .hint("Check that you may change it. Nothing was changed.")
        }
        _ => ReinsError::new(ErrorCode::TooLate, format!("{path:?} has changed since it was read"))
            .hint("Look at it again. Nothing was changed."),
    }
}
