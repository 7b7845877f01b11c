//! The commands of the review tab. Any process answers them, from the store, the snapshots and git.

use std::path::PathBuf;

use reins_protocol::*;
use reins_workspace::git::Git;
use reins_workspace::review::{self, Contents, Revert};
use tokio::sync::mpsc;

use crate::exports::is_replayed;
use crate::{Feed, Kernel, blocking};

/// What the files are compared with.
enum Source {
    /// The snapshots around each turn. One that still runs ends with the files as they are now.
    Turns(Vec<(SnapshotId, Option<SnapshotId>)>),
    Commit(Git, Option<String>),
}

impl Kernel {
    pub async fn review_open(
        &self,
        cwd: String,
        session: Option<SessionId>,
        scope: ReviewScope,
    ) -> Result<Feed<ReviewUpdate>> {
        let contents = self.review_contents(&cwd).await?;
        let session = match session {
            Some(id) if is_replayed(&id) => return Err(no_snapshots("An export holds none of the project's files")),
            Some(id) => Some(self.store().session(&id).await?),
            None => None,
        };
        let outside = changed_outside(&contents, session.as_ref()).await?;
        let (source, base) = match scope {
            ReviewScope::Turn { turn } => (self.review_turns(session, Some(turn)).await?, None),
            ReviewScope::Session => (self.review_turns(session, None).await?, None),
            ReviewScope::Uncommitted => (Source::Commit(self.review_git(&contents).await?, None), None),
            ReviewScope::Branch { base } => {
                let (git, worktree) = (self.review_git(&contents).await?, session.and_then(|session| session.worktree));
                blocking(move || {
                    let base = match (base, worktree) {
                        (Some(base), _) => base,
                        (None, Some(worktree)) => worktree.base.unwrap_or(worktree.base_commit),
                        (None, None) => git.base_branch(None)?.unwrap_or_else(|| "HEAD".to_owned()),
                    };
                    let commit = review::fork_point(&git, &base)?;
                    Ok((Source::Commit(git, Some(commit)), Some(base)))
                })
                .await?
            }
        };
        let (sender, feed) = mpsc::channel(2);
        tokio::task::spawn_blocking(move || {
            let send = |update| sender.blocking_send(update).is_ok();
            send(ReviewUpdate::Begun { base, outside });
            let compared = list(&contents, source)
                .and_then(|files| contents.compare(files, |files| send(ReviewUpdate::Files { files })));
            send(compared.map_or_else(|error| ReviewUpdate::Failed { error }, |()| ReviewUpdate::Done));
        });
        Ok(feed)
    }

    pub async fn review_pages(&self, cwd: String, pages: Vec<ReviewPageRef>) -> Result<Vec<ReviewPage>> {
        let contents = self.review_contents(&cwd).await?;
        blocking(move || contents.pages(&pages)).await
    }

    pub async fn review_revert(
        &self,
        cwd: String,
        session: Option<SessionId>,
        file: ReviewFile,
        hunk: Option<u32>,
    ) -> Result<ReviewFile> {
        let cwd = self.folder(&cwd).await?;
        let contents = self.review_contents(&cwd).await?;
        let Revert { edits, change } = blocking(move || contents.revert(&file, hunk)).await?;
        self.revert_files(&cwd, session, edits).await?;
        Ok(change)
    }

    async fn review_contents(&self, cwd: &str) -> Result<Contents> {
        let root = self.folder(cwd).await?;
        Ok(Contents { git: self.git(&root).await.ok(), root: PathBuf::from(root), snapshots: self.snapshots() })
    }

    /// Fails outside a repository.
    async fn review_git(&self, contents: &Contents) -> Result<Git> {
        let git = self.git(&contents.root).await?;
        blocking(move || git.at_root().map(|_| git)).await
    }

    async fn review_turns(&self, session: Option<Session>, only: Option<TurnNumber>) -> Result<Source> {
        let session = session.ok_or_else(|| ReinsError::invalid("Name the session whose turns to review"))?;
        let mut turns = self.store().turns(&session.id, only.unwrap_or(1), only.unwrap_or(TurnNumber::MAX)).await?;
        match only {
            Some(turn) if turns.is_empty() => {
                return Err(ReinsError::new(ErrorCode::NotFound, format!("The session has no turn {turn}")));
            }
            Some(_) => {}
            None => turns.retain(|turn| !turn.undone.files),
        }
        let pair = |Turn { snapshots, status, .. }: &Turn| {
            let before = snapshots.before.clone()?;
            (snapshots.after.is_some() || *status == TurnStatus::Running).then(|| (before, snapshots.after.clone()))
        };
        let pairs: Vec<_> = turns.iter().filter_map(pair).collect();
        let lacks = |turn: &Turn| turn.status != TurnStatus::Running && turn.snapshots.no_undo.is_some();
        if pairs.is_empty() && turns.iter().any(lacks) {
            return Err(no_snapshots("No snapshots were taken, so what changed is not known"));
        }
        Ok(Source::Turns(pairs))
    }
}

async fn changed_outside(contents: &Contents, session: Option<&Session>) -> Result<Vec<String>> {
    let in_a_subfolder = session.and_then(|session| session.worktree.clone()).filter(|it| it.project != it.repository);
    let Some((git, Worktree { base, base_commit, .. })) = contents.git.clone().zip(in_a_subfolder) else {
        return Ok(Vec::new());
    };
    blocking(move || {
        let tip = base.map(|base| git.tip(&base)).transpose()?.flatten();
        // A base that was rewritten may have nothing in common with the branch.
        let since_base = tip.and_then(|tip| review::changed_outside(&git, &tip).ok());
        since_base.map_or_else(|| review::changed_outside(&git, &base_commit), Ok)
    })
    .await
}

fn no_snapshots(message: &str) -> ReinsError {
    ReinsError::new(ErrorCode::SnapshotGone, message).hint("In a git repository, review the uncommitted work instead.")
}

fn list(Contents { root, snapshots, .. }: &Contents, source: Source) -> Result<Vec<ReviewFile>> {
    match source {
        Source::Commit(git, commit) => review::against(&git, commit),
        Source::Turns(turns) => {
            let ended =
                |(before, after): (_, Option<_>)| Ok((before, after.map_or_else(|| snapshots.take(root, None), Ok)?));
            review::between(snapshots, &turns.into_iter().map(ended).collect::<Result<Vec<_>>>()?)
        }
    }
}
