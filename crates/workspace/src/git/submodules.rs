//! Git moves a submodule's commit in a merge, and leaves its checkout where it was. Staged as it stands, that checkout
//! would take the move back. `self` is at the root throughout.

use reins_protocol::Result;

use super::{Call, Git};

/// A submodule whose commit differs between two sides.
struct Moved {
    path: String,
    old: String,
    new: String,
}

impl Git {
    /// Runs a `git add`, and takes out of it the submodules whose checkouts have not caught up with the index. Gives
    /// their paths.
    pub fn add_but_for_lagging_submodules(&self, add: Call) -> Result<Vec<String>> {
        let mut lagging = Vec::new();
        for Moved { path, old: recorded, .. } in self.moved_submodules(&["diff-files"])? {
            let Some(checkout) = self.submodule(&path) else { continue };
            if !checkout.has_commit(&recorded)? || checkout.is_ancestor("HEAD", &recorded)? {
                lagging.push((path, recorded));
            }
        }
        add.run()?;
        let put_back = |(path, recorded): (String, String)| {
            let entry = format!("160000,{recorded},{path}");
            self.write_without_hooks(["update-index", "--cacheinfo", &entry]).run().map(|()| path)
        };
        lagging.into_iter().map(put_back).collect()
    }

    /// Each submodule with uncommitted changes to its tracked files, and a hash of them.
    pub fn edited_submodules(&self) -> Result<Vec<(String, String)>> {
        let mut edited = Vec::new();
        if self.folder().join(".gitmodules").is_file() {
            let raw = self.read(["diff-files", "--raw", "-z", "--ignore-submodules=untracked"]).fields()?;
            for [_, path] in raw.as_chunks::<2>().0.iter().filter(|[facts, _]| facts.starts_with(":160000")) {
                let Some(checkout) = self.submodule(path) else { continue };
                let edits = checkout.read(["diff", "--binary", "HEAD", "--"]).bytes()?;
                edited.extend((!edits.is_empty()).then(|| (path.clone(), blake3::hash(&edits).to_string())));
            }
        }
        Ok(edited)
    }

    /// Checks out what the index now names, in each submodule that is still as the tree `before` had it. One that
    /// cannot follow, for its own edits or for want of the commit, stays.
    pub fn catch_up_submodules(&self, before: &str) -> Result<()> {
        for Moved { path, old, new } in self.moved_submodules(&["diff-index", "--cached", before])? {
            let Some(checkout) = self.submodule(&path) else { continue };
            if checkout.resolve("HEAD")? == Some(old) {
                self.obtain(&path, &new)?;
                let follow = checkout.write_without_hooks(["checkout", "--quiet", "--no-overwrite-ignore", "--detach"]);
                follow.arg(new).seen_through().succeeds()?;
            }
        }
        Ok(())
    }

    /// A commit that was made in a worktree's submodule would otherwise go with that worktree.
    pub(super) fn obtain_submodule_commits(&self, from: &str, to: &str) -> Result<()> {
        let moved = self.moved_submodules(&["diff-tree", "-r", from, to])?;
        moved.iter().try_for_each(|Moved { path, new, .. }| self.obtain(path, new))
    }

    /// From the same submodule in another checkout of the repository, so that it needs no network.
    fn obtain(&self, path: &str, commit: &str) -> Result<()> {
        let Some(own) = self.submodule(path) else { return Ok(()) };
        if own.has_commit(commit)? {
            return Ok(());
        }
        for other in self.checkouts()?.into_iter().filter_map(|checkout| self.at(checkout.path).submodule(path)) {
            if other.has_commit(commit)? {
                let fetch = own.write_without_hooks(["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"]);
                let wanted = format!("{commit}:refs/reins/merged/{commit}");
                return fetch.config("protocol.version", "2").arg(other.folder()).arg(wanted).run();
            }
        }
        Ok(())
    }

    fn moved_submodules(&self, diff: &[&str]) -> Result<Vec<Moved>> {
        if !self.folder().join(".gitmodules").is_file() {
            return Ok(Vec::new());
        }
        let raw = self.read(diff).args(["--raw", "-z", "--no-abbrev", "--ignore-submodules=dirty", "--"]).fields()?;
        let moved = |[facts, path]: &[String; 2]| match facts.split(' ').collect::<Vec<_>>()[..] {
            [":160000", "160000", old, new, _] => Some(Moved { path: path.clone(), old: old.into(), new: new.into() }),
            _ => None,
        };
        Ok(raw.as_chunks::<2>().0.iter().filter_map(moved).collect())
    }

    /// None if it is not checked out.
    fn submodule(&self, path: &str) -> Option<Self> {
        Some(self.at(self.folder().join(path))).filter(|inner| inner.folder().join(".git").exists())
    }

    fn has_commit(&self, commit: &str) -> Result<bool> {
        Ok(self.resolve(&format!("{commit}^{{commit}}"))?.is_some())
    }
}
