//! A package that is a git repository. It is never checked out, so no hook, filter or submodule has a turn.

use std::fs;
use std::path::Path;
use std::time::Duration;

use reins_process::Environment;
use reins_protocol::{ErrorCode, ReinsError, Result};
use reins_redact::redact;
use reins_workspace::git::Git;

use super::{MAX_BYTES, Tally, Tree, inner_path, shown, too_large};

const PROTOCOLS: [&str; 5] = ["https", "http", "ssh", "git", "file"];
const PATIENCE: Duration = Duration::from_secs(120);
/// Above the limit by enough for git's own files.
const MAX_DOWNLOAD_BYTES: u64 = MAX_BYTES + (4 << 20);

#[derive(Debug, PartialEq)]
pub struct Repository {
    url: String,
    /// A branch or a tag.
    branch: Option<String>,
    /// Only this folder of it is wanted. It may be empty.
    folder: String,
}

pub fn is_url(text: &str) -> bool {
    // As git has it, but with a user's name, so that `C:\skills` and `a:b` are paths.
    let is_ssh = text.split_once(':').is_some_and(|(host, _)| host.contains('@') && !host.contains(['/', '\\']));
    is_ssh || text.contains("://")
}

impl Repository {
    /// Takes `URL#BRANCH`, and the address of a folder's or a `SKILL.md`'s page on GitHub or GitLab.
    pub fn parse(text: &str) -> Result<Self> {
        let (mut url, mut branch) = text.split_once('#').map_or((text, None), |(url, branch)| (url, Some(branch)));
        let mut folder = String::new();
        if url.starts_with("http") {
            url = url.split('?').next().unwrap_or(url);
            // A page's mark comes after a host, an owner and a name.
            let after_name = url.match_indices('/').nth(4).map_or(url.len(), |(at, _)| at);
            let marks = ["/-/tree/", "/-/blob/", "/tree/", "/blob/"];
            let page = marks.iter().find_map(|mark| Some((after_name + url[after_name..].find(mark)?, *mark)));
            if let Some((at, mark)) = page {
                let rest = &url[at + mark.len()..];
                let (named, path) = rest.split_once('/').unwrap_or((rest, ""));
                let path = if mark.contains("blob") { path.rsplit_once('/').unwrap_or_default().0 } else { path };
                folder = inner_path(&percent_encoding::percent_decode_str(path).decode_utf8_lossy())?;
                (url, branch) = (&url[..at], Some(named));
            }
        }
        let (is_known, address) = match url.split_once("://") {
            Some((protocol, address)) => (PROTOCOLS.contains(&protocol), address),
            None => (!url.contains("::"), url),
        };
        let is_option =
            address.starts_with('-') || address.contains("@-") || branch.is_some_and(|it| it.starts_with('-'));
        if !is_known || is_option || text.contains(char::is_control) {
            return Err(ReinsError::invalid(format!("{} is not a git URL that Reins takes", shown(&redact(text))))
                .hint("Use https://, ssh://, git://, file:// or user@host:path, and #BRANCH for a branch or tag."));
        }
        Ok(Self { url: url.to_owned(), branch: branch.filter(|it| !it.is_empty()).map(str::to_owned), folder })
    }

    pub fn name(&self) -> &str {
        let path = if self.folder.is_empty() { &self.url } else { &self.folder };
        path.trim_end_matches('/').rsplit(['/', ':']).next().unwrap_or_default().trim_end_matches(".git")
    }

    pub fn read(&self, env: &Environment, scratch: &Path) -> Result<Tree> {
        let clone = scratch.join("clone.git");
        let git = Git::new(env, scratch)?;
        self.download(&git, &clone)?;
        let git = git.at(&clone);
        let listing = git.read(["ls-tree", "-r", "-l", "-z", &format!("HEAD:{}", self.folder)]).env("GIT_DIR", &clone);
        let listed = listing.fields().map_err(|_| {
            ReinsError::new(ErrorCode::NotFound, format!("The repository has nothing at /{}", shown(&self.folder)))
                .hint("Check the URL. For a branch with a slash in its name, use URL#BRANCH.")
        })?;

        let (mut tally, mut blobs) = (Tally::default(), Vec::new());
        for (facts, path) in listed.iter().filter_map(|line| line.split_once('\t')) {
            // Anything else is a submodule.
            if let [mode, "blob", id, size] = facts.split_whitespace().collect::<Vec<_>>()[..] {
                let size: usize = size.parse().map_err(ReinsError::internal)?;
                tally.add(size as u64)?;
                blobs.push((inner_path(path)?, mode, id, size));
            }
        }
        let ids: String = blobs.iter().flat_map(|(_, _, id, _)| [*id, "\n"]).collect();
        // Each comes as an empty line, its bytes, and a line's end.
        let output = git.read(["cat-file", "--batch="]).env("GIT_DIR", &clone).input(ids).bytes()?;
        let (mut tree, mut at) = (Tree::default(), 0);
        for (path, mode, _, size) in blobs {
            let bytes = output.get(at + 1..at + 1 + size).ok_or_else(|| ReinsError::internal("git left out a file"))?;
            at += size + 2;
            match mode {
                "120000" => tree.add_link(path, &String::from_utf8_lossy(bytes))?,
                _ => tree.add_file(path, bytes, mode == "100755")?,
            }
        }
        Ok(tree)
    }

    fn download(&self, git: &Git, clone: &Path) -> Result<()> {
        let packs = clone.join("objects/pack");
        let is_too_large = move || {
            let files = fs::read_dir(&packs).into_iter().flatten().flatten();
            files.filter_map(|file| Some(file.metadata().ok()?.len())).sum::<u64>() > MAX_DOWNLOAD_BYTES
        };
        let output = git
            .write_without_hooks(["clone", "--quiet", "--bare", "--depth=1", "--no-tags", "--template="])
            .args(self.branch.iter().map(|branch| format!("--branch={branch}")))
            .paths([self.url.as_ref(), clone.as_os_str()])
            .env("GIT_ALLOW_PROTOCOL", PROTOCOLS.join(":"))
            .env("GIT_ASKPASS", "")
            .env("SSH_ASKPASS_REQUIRE", "never")
            .timeout(PATIENCE)
            .give_up_when(is_too_large, too_large())
            .output();
        let failure = match output {
            Ok(output) if output.succeeded() => return Ok(()),
            Ok(output) => output
                .failure(&format!("git could not clone {}", self.url))
                .hint("Check the URL. A private repository needs a login that git can use without asking."),
            Err(error) => error,
        };
        Err(ReinsError { message: redact(&failure.message).into_owned(), ..failure })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_names_a_branch_and_a_folder() {
        for (text, url, branch, folder) in [
            ("https://h.test/o/r.git#v2", "https://h.test/o/r.git", Some("v2"), ""),
            ("git@h.test:o/r.git", "git@h.test:o/r.git", None, ""),
            ("https://h.test/tree/tree?tab=readme", "https://h.test/tree/tree", None, ""),
            ("https://h.test/o/r/tree/main/skills/a%20b", "https://h.test/o/r", Some("main"), "skills/a b"),
            ("https://h.test/o/g/r/-/blob/main/a/SKILL.md#L2", "https://h.test/o/g/r", Some("main"), "a"),
        ] {
            let expected = Repository { url: url.into(), branch: branch.map(Into::into), folder: folder.into() };
            assert_eq!(Repository::parse(text).unwrap(), expected);
        }
    }

    #[test]
    fn no_url_becomes_an_option_or_a_command() {
        for text in ["ext::sh -c x://", "--upload-pack=x@h:y", "ssh://-oProxyCommand=x/r", "a@-x:r", "file:///r#--x"] {
            assert!(is_url(text) && Repository::parse(text).is_err(), "{text}");
        }
        assert!(!is_url(r"C:\skills\a@b") && !is_url("./a@b:c"));
    }
}
