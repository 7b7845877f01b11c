//! The files of a folder that differ from a commit. Git only names the candidates; their bytes are compared here.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use reins_protocol::{ErrorCode, ReinsError, Result, ReviewContent, ReviewFile, ReviewForm, ReviewMode, ReviewSide};

use super::folder::{Now, side_of};
use super::{check_count, listed};
use crate::git::Git;

/// Few enough for any system's command line.
const PATHS_AT_ONCE: usize = 64;

/// One side of a row of `git diff-index`.
struct Staged {
    mode: ReviewMode,
    object: String,
}

#[derive(Default)]
struct Row {
    old: Option<Staged>,
    new: Option<Staged>,
    untracked: bool,
}

/// The commit at which the current branch left `base`, which may be any revision.
pub fn fork_point(git: &Git, base: &str) -> Result<String> {
    let tip = git.resolve(&format!("{base}^{{commit}}"))?.ok_or_else(|| {
        ReinsError::new(ErrorCode::NotFound, format!("There is no branch or commit {base}")).hint("Name another base.")
    })?;
    git.merge_base(&tip, "HEAD")?.ok_or_else(|| {
        ReinsError::new(ErrorCode::Git, format!("This branch has no commit in common with {base}"))
            .hint("Name another base, or fetch more history if the clone is shallow.")
    })
}

/// What the checkout has changed outside git's folder since it left `base`, committed or not. Paths are from its top.
pub fn changed_outside(git: &Git, base: &str) -> Result<Vec<String>> {
    let (prefix, top) = (git.read(["rev-parse", "--show-prefix"]).text()?, git.at_root()?);
    let committed = top.read(["diff-tree", "-r", "-z", "--name-only", &fork_point(git, base)?, "HEAD"]).fields()?;
    let all: BTreeSet<_> = top.changes()?.into_iter().map(|change| change.path).chain(committed).collect();
    Ok(all.into_iter().filter(|path| !path.starts_with(&prefix)).collect())
}

/// What differs in git's folder from a commit or, with none, from `HEAD`. Untracked files count as added.
pub fn against(git: &Git, commit: Option<String>) -> Result<Vec<ReviewFile>> {
    let tree = match commit.map_or_else(|| git.resolve("HEAD"), |commit| Ok(Some(commit)))? {
        Some(commit) => commit,
        // Nothing is committed yet.
        None => git.read(["hash-object", "-t", "tree", "--stdin"]).input("").text()?,
    };
    let rows = rows(git, &tree)?;
    check_count(rows.len())?;
    if rows.is_empty() {
        return Ok(Vec::new());
    }
    let (sizes, rules) = (sizes(git, &rows)?, Rules::of(git, &rows)?);
    let files = rows.iter().filter_map(|(path, row)| file(git, path, row, &sizes, &rules)).collect();
    without_the_merely_touched(git, files)
}

fn rows(git: &Git, tree: &str) -> Result<BTreeMap<String, Row>> {
    let args = ["diff-index", "--raw", "-z", "--no-renames", "--relative", "--ignore-submodules=dirty", tree, "--"];
    let staged = |mode: &str, object: &str| {
        let mode = match mode {
            "100755" => ReviewMode::Executable,
            "120000" => ReviewMode::Link,
            "160000" => ReviewMode::Repository,
            "000000" => return None,
            _ => ReviewMode::Plain,
        };
        Some(Staged { mode, object: object.to_owned() })
    };
    let mut rows = BTreeMap::<String, Row>::new();
    for [facts, path] in git.read(args).fields()?.as_chunks::<2>().0 {
        if let [old_mode, new_mode, old, new, _] = facts.trim_start_matches(':').split(' ').collect::<Vec<_>>()[..] {
            rows.insert(path.clone(), Row { old: staged(old_mode, old), new: staged(new_mode, new), untracked: false });
        }
    }
    for path in git.read(["ls-files", "-z", "--others", "--exclude-standard"]).fields()? {
        match path.strip_suffix('/') {
            Some(repository) => rows.entry(repository.to_owned()).or_default().new = staged("160000", ""),
            None => rows.entry(path).or_default().untracked = true,
        }
    }
    Ok(rows)
}

fn sizes(git: &Git, rows: &BTreeMap<String, Row>) -> Result<HashMap<String, u64>> {
    let objects: String = rows.values().flat_map(|row| &row.old).flat_map(|old| [old.object.as_str(), "\n"]).collect();
    let listed = git.read(["cat-file", "--batch-check=%(objectname) %(objectsize)"]).input(objects).text()?;
    let size =
        |line: &str| line.split_once(' ').and_then(|(object, size)| Some((object.to_owned(), size.parse().ok()?)));
    Ok(listed.lines().filter_map(size).collect())
}

/// How git converts files on their way between the repository and the folder.
struct Rules {
    autocrlf: String,
    /// By path and name. Unspecified ones are left out.
    attributes: HashMap<(String, String), String>,
}

impl Rules {
    fn of(git: &Git, rows: &BTreeMap<String, Row>) -> Result<Self> {
        let paths: String = rows.keys().flat_map(|path| [path.as_str(), "\0"]).collect();
        let args = ["check-attr", "-z", "--stdin", "text", "eol", "filter", "working-tree-encoding"];
        let fields = git.read(args).input(paths).fields()?;
        let set = fields.as_chunks::<3>().0.iter().filter(|[_, _, value]| value != "unspecified");
        let autocrlf = git.read(["config", "--type=bool-or-str", "--get", "core.autocrlf"]).optional()?;
        Ok(Self {
            autocrlf: autocrlf.unwrap_or_default().to_ascii_lowercase(),
            attributes: set.map(|[path, name, value]| ((path.clone(), name.clone()), value.clone())).collect(),
        })
    }

    fn attribute(&self, path: &str, name: &str) -> Option<&str> {
        self.attributes.get(&(path.to_owned(), name.to_owned())).map(String::as_str)
    }

    fn is_filtered(&self, path: &str) -> bool {
        ["filter", "working-tree-encoding"]
            .iter()
            .any(|name| self.attribute(path, name).is_some_and(|to| to != "unset"))
    }

    /// Where git evens out line ends, they are no change, and the old side takes those that the file has.
    fn has_crlf(&self, path: &str, now: &Now) -> bool {
        let (text, eol) = (self.attribute(path, "text"), self.attribute(path, "eol"));
        let asked = text.is_some() || eol.is_some() || matches!(self.autocrlf.as_str(), "true" | "input");
        let wanted = match now {
            Now::Here(_, bytes) if bytes.contains(&b'\n') => bytes.windows(2).any(|pair| pair == b"\r\n"),
            _ => eol.map_or(self.autocrlf == "true", |eol| eol == "crlf"),
        };
        asked && text != Some("unset") && wanted
    }
}

fn file(git: &Git, path: &str, row: &Row, sizes: &HashMap<String, u64>, rules: &Rules) -> Option<ReviewFile> {
    let commit = |Staged { mode, object }: &Staged| {
        // Git gives zeros for a submodule that has moved and is not staged.
        let known = if object.bytes().all(|digit| digit == b'0') { "" } else { object.as_str() };
        (*mode == ReviewMode::Repository).then(|| side_of(*mode, known.as_bytes(), None))
    };
    let now = Now::at(git.folder(), path);
    let old = row.old.as_ref().map(|old| {
        let crlf = old.mode != ReviewMode::Link && rules.has_crlf(path, &now);
        let content = ReviewContent::Git { object: old.object.clone(), crlf };
        let bytes = sizes.get(&old.object).copied().unwrap_or(0);
        commit(old).unwrap_or(ReviewSide { content, mode: old.mode, permissions: None, bytes, lines: 0 })
    });
    let unread = |bytes| Some(ReviewSide { bytes, ..side_of(ReviewMode::Plain, b"", Some(path)) });
    // A name that is not Unicode has lost bytes on its way here.
    let unreadable = now == Now::Unreadable || (now == Now::Absent && path.contains(char::REPLACEMENT_CHARACTER));
    let new = match (&now, row.new.as_ref().map(|new| new.mode)) {
        // Taken out of git and ignored, it is still on the disk, and a merge would delete it.
        (_, None) if !row.untracked => None,
        _ if unreadable => unread(0),
        (Now::Here(ReviewMode::Link, target), _) => Some(side_of(ReviewMode::Link, target, None)),
        // Git knows whether this file system's permissions mean anything.
        (Now::Here(_, bytes), Some(mode @ (ReviewMode::Plain | ReviewMode::Executable))) => {
            Some(side_of(mode, bytes, Some(path)))
        }
        (Now::Here(mode, bytes), _) => Some(side_of(*mode, bytes, Some(path))),
        (Now::TooLarge(bytes), mode) => {
            unread(*bytes).map(|side| ReviewSide { mode: mode.unwrap_or(side.mode), ..side })
        }
        _ => row.new.as_ref().and_then(commit),
    };
    let mut file = listed(path.to_owned(), old, new);
    if unreadable {
        file.form = ReviewForm::Unreadable;
    } else if file.old.iter().chain(&file.new).any(|side| side.mode == ReviewMode::Repository) {
        file.form = ReviewForm::Repository;
    } else if file.old.is_some() && rules.is_filtered(path) {
        file.form = ReviewForm::Filtered;
    }
    (file.old.is_some() || file.new.is_some()).then_some(file)
}

/// Git lists a file whose time alone has changed. Those that are not read here are put to it again.
fn without_the_merely_touched(git: &Git, mut files: Vec<ReviewFile>) -> Result<Vec<ReviewFile>> {
    let in_doubt = |file: &ReviewFile| match (file.form, &file.old, &file.new) {
        // Other line ends can at most double a file, and git would read all of it.
        (ReviewForm::TooLarge, Some(old), Some(new)) if new.bytes / 2 > old.bytes => None,
        (ReviewForm::Filtered | ReviewForm::TooLarge, Some(old), Some(new)) if old.mode == new.mode => {
            let ReviewContent::Git { object, .. } = &old.content else { return None };
            Some((file.path.clone(), object.clone()))
        }
        _ => None,
    };
    let mut same = Vec::new();
    for some in files.iter().filter_map(in_doubt).collect::<Vec<_>>().chunks(PATHS_AT_ONCE) {
        let objects =
            git.read(["hash-object"]).paths(some.iter().map(|(path, _)| path)).optional()?.unwrap_or_default();
        let unchanged = some.iter().zip(objects.lines()).filter(|((_, old), new)| old == new);
        same.extend(unchanged.map(|((path, _), _)| path.clone()));
    }
    files.retain(|file| same.binary_search(&file.path).is_err());
    Ok(files)
}
