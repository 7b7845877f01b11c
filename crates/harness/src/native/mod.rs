//! Where each harness keeps its own rule files, skills, MCP servers and hooks.
//!
//! `table.rs` is the data. [`Files`] resolves a row against an environment, and touches no file.

mod approval;
mod skills;
mod table;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use reins_process::Environment;
use reins_protocol::HarnessId;

pub use approval::Approval;
pub use skills::{Preference, SkillHabits};
use table::{Hooks, ROWS, Row, SWITCHES};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Global,
    Project,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// With comments, and JSON5 for some.
    Json,
    Toml,
    Yaml,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SkillFolder {
    pub path: PathBuf,
    pub scope: Scope,
    /// False for a folder that other harnesses read too.
    pub own: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct McpFile {
    pub path: PathBuf,
    pub scope: Scope,
    pub syntax: Syntax,
    /// The keys that lead to the servers, by name. With none, the file is a list of plugin rows.
    pub key: &'static [&'static str],
}

/// How a harness takes rules that hold outside Reins.
#[derive(Clone, Copy, Debug)]
pub struct RuleKind {
    pub scope: Scope,
    pub holder: Holder,
    /// Past this the harness cuts the file.
    pub limit: Option<Limit>,
    /// Whether a file with no text is passed over, and so hides no other.
    pub skips_empty: bool,
    /// Whether a thread that Reins starts is known to read the file.
    pub read_in_reins: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    /// A file of the user's, which may be made.
    User,
    /// A file that the harness writes when it first runs, and would not write if it were there.
    Seeded,
    /// A file of ours in a folder of rules. It must start with this header.
    Ours(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Bytes(u32),
    Characters(u32),
}

#[derive(Clone, Debug)]
pub struct RuleFiles {
    pub kind: RuleKind,
    /// The harness reads the first of these that exists, which hides the rest.
    pub candidates: Vec<PathBuf>,
    /// The candidate to make if there is none.
    pub usual: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HookFiles {
    /// JSON, as `{"hooks": {EVENT: [{"hooks": [HANDLER]}]}}`.
    pub path: PathBuf,
    /// The TOML file in which each hook needs an [`Approval`] before the harness runs it.
    pub approvals: Option<PathBuf>,
    /// Those that memory listens to.
    pub events: &'static [HookEvent],
    /// Whether, on Windows, it runs a hook in `cmd.exe` rather than Git Bash.
    pub runs_in_cmd: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HookEvent {
    pub name: &'static str,
    /// The tools that it is for.
    pub matcher: Option<&'static str>,
}

/// One harness's files, for one login.
#[derive(Clone)]
pub struct Files {
    row: &'static Row,
    env: Environment,
    home: PathBuf,
}

impl Files {
    /// None for a harness with no files that Reins knows, and for a user with no home folder.
    pub fn of(id: &HarnessId, env: &Environment) -> Option<Self> {
        let row = ROWS.iter().find(|row| row.id == id.as_str())?;
        let home = row.home.iter().find_map(|pattern| outside(pattern, env))?;
        Some(Self { row, env: env.clone(), home })
    }

    /// The folder of its settings.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// The project's come first. The first of each scope is where a new skill goes.
    pub fn skill_folders(&self, project: Option<&Path>) -> Vec<SkillFolder> {
        let own = self.row.skills.iter().map(|pattern| (pattern, true));
        let all = own.chain(self.row.shared_skills.iter().map(|pattern| (pattern, false)));
        let folder = |(pattern, own): (&&str, bool)| {
            Some(SkillFolder { path: self.resolve(pattern, project)?, scope: scope(pattern), own })
        };
        let mut folders: Vec<_> = all.filter_map(folder).collect();
        folders.sort_by_key(|folder| folder.scope == Scope::Global);
        folders
    }

    pub fn mcp_files(&self, project: Option<&Path>) -> Vec<McpFile> {
        let file = |pattern: &&str| {
            let path = self.resolve(pattern, project)?;
            let (syntax, key) = match path.extension().and_then(|extension| extension.to_str()) {
                Some("toml") => (Syntax::Toml, &["mcp_servers"][..]),
                Some("yaml" | "yml") => (Syntax::Yaml, self.row.mcp_key),
                _ => (Syntax::Json, self.row.mcp_key),
            };
            Some(McpFile { path, scope: scope(pattern), syntax, key })
        };
        self.row.mcp.iter().filter_map(file).collect()
    }

    pub fn rule_kind(&self) -> RuleKind {
        self.row.rule_kind
    }

    /// None if its rules are a project's, and no project is given.
    pub fn rule_files(&self, project: Option<&Path>) -> Option<RuleFiles> {
        let is_on =
            |name: &str| self.env.get(name).is_some_and(|value| value == "1" || value.eq_ignore_ascii_case("true"));
        let is_read = |pattern: &&&str| {
            !SWITCHES.iter().any(|(id, variable, file)| *id == self.row.id && file == *pattern && is_on(variable))
        };
        let read = self.row.rules.iter().filter(is_read);
        let candidates = read.filter_map(|pattern| self.resolve(pattern, project)).collect();
        let usual = self.resolve(self.row.rules.get(self.row.usual_rules)?, project)?;
        Some(RuleFiles { kind: self.row.rule_kind, candidates, usual })
    }

    pub fn hook_files(&self) -> Option<HookFiles> {
        let Hooks { file, approvals, events, runs_in_cmd } = self.row.hooks?;
        let approvals = approvals.map(|name| self.home.join(name));
        Some(HookFiles { path: self.home.join(file), approvals, events, runs_in_cmd })
    }

    fn resolve(&self, pattern: &str, project: Option<&Path>) -> Option<PathBuf> {
        pattern.split('|').find_map(|pattern| match pattern.strip_prefix("./") {
            Some(rest) => Some(joined(project?, rest)),
            None if pattern.starts_with(['~', '$']) => outside(pattern, &self.env),
            None => Some(joined(&self.home, pattern)),
        })
    }
}

/// The rule files that Reins may put in a project, as paths inside it.
pub fn project_rule_files() -> impl Iterator<Item = &'static str> {
    ROWS.iter().flat_map(|row| row.rules).filter_map(|pattern| pattern.strip_prefix("./"))
}

fn scope(pattern: &str) -> Scope {
    if pattern.starts_with("./") { Scope::Project } else { Scope::Global }
}

/// A variable that is empty or relative counts as unset: what it names would depend on the current folder.
fn outside(pattern: &str, env: &Environment) -> Option<PathBuf> {
    let (root, rest) = pattern.split_once('/').unwrap_or((pattern, ""));
    let root = match root.strip_prefix('$') {
        Some(variable) => Path::new(env.get(variable)?),
        None => Path::new(root),
    };
    let root = match root.strip_prefix("~") {
        Ok(inside) => env.home()?.join(inside),
        Err(_) => root.to_owned(),
    };
    root.is_absolute().then(|| joined(&root, rest))
}

fn joined(folder: &Path, rest: &str) -> PathBuf {
    folder.join(rest).components().collect()
}
