//! `reins repos`.

use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use reins_kernel::Kernel;
use reins_protocol::{
    RelationKey, RelationKind, RelationState, RepoChange, RepoFinding, RepoMap, RepoRelation, Result,
};
use serde_json::json;

use crate::output::{Output, table};
use crate::rules::{or_else, warn};

#[derive(Subcommand)]
pub enum ReposCommand {
    /// Show the repositories and their relations
    List,
    /// Map the repositories in some folders, and read their Cargo, npm, Python and Go manifests
    Discover {
        /// Where to look [default: the projects that Reins has opened]
        #[arg(value_name = "DIR")]
        folders: Vec<String>,
        /// Show what it would add, and save nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Put one folder in the map
    Add {
        #[arg(value_name = "DIR", default_value = ".")]
        path: String,
        /// [default: the folder's]
        #[arg(long)]
        name: Option<String>,
        /// What it is for [default: what its manifest or README says]
        #[arg(long, value_name = "TEXT")]
        purpose: Option<String>,
    },
    /// Say what a repository is for
    Describe { name: String, purpose: String },
    /// Take a repository and its relations out of the map; its files stay
    Remove { name: String },
    /// Record a relation, such as: web calls api
    Relate {
        #[command(flatten)]
        relation: Relation,
        /// A line in FROM that shows it
        #[arg(long, value_name = "FILE:LINE")]
        evidence: Option<String>,
    },
    /// Accept a proposed relation
    Accept(Relation),
    /// Reject a relation, so that no discovery brings it back
    Reject(Relation),
    /// Delete a relation
    Unrelate(Relation),
    /// Check that the map agrees with itself; exits with 1 if not
    Check,
    /// Also check it against the repositories' files; exits with 1 if they have drifted
    Verify,
    /// Print what a new thread in a project is told of its neighbours
    #[command(alias = "neighbors")]
    Neighbours {
        #[arg(long, value_name = "DIR", default_value = ".")]
        cwd: String,
    },
}

#[derive(Args)]
pub struct Relation {
    from: String,
    #[arg(ignore_case = true, value_parser = kind_parser())]
    kind: RelationKind,
    to: String,
}

impl From<Relation> for RelationKey {
    fn from(Relation { from, kind, to }: Relation) -> Self {
        Self { from, kind, to }
    }
}

fn kind_parser() -> impl TypedValueParser<Value = RelationKind> {
    PossibleValuesParser::new(RelationKind::ALL.map(RelationKind::name))
        .map(|name: String| RelationKind::named(&name).unwrap_or(RelationKind::DependsOn))
}

impl ReposCommand {
    pub fn needs_the_user(&self) -> Option<&'static str> {
        match self {
            Self::List | Self::Check | Self::Verify | Self::Neighbours { .. } => None,
            Self::Discover { dry_run: true, .. } => None,
            _ => Some("change the repository map"),
        }
    }
}

pub async fn execute(kernel: &Kernel, command: ReposCommand, output: &Output) -> Result<ExitCode> {
    let change = match command {
        ReposCommand::List => {
            let map = kernel.repos_read(false).await?;
            let empty =
                ("The map is empty. Try `reins repos discover DIR`.", "地图为空。可运行 `reins repos discover DIR`。");
            output.result(&map, || or_else(listing(&map, &RepoMap::default(), output), empty, output));
            report(&map, output);
            return Ok(ExitCode::SUCCESS);
        }
        ReposCommand::Check => return Ok(verdict(&kernel.repos_read(false).await?, output)),
        ReposCommand::Verify => return Ok(verdict(&kernel.repos_read(true).await?, output)),
        ReposCommand::Neighbours { cwd } => {
            let text = kernel.repos_neighbours(&cwd).await?;
            let none = ("This project has no accepted neighbour.", "此项目没有已接受的相邻仓库。");
            output.result(&json!({ "text": text }), || or_else(text.clone().unwrap_or_default(), none, output));
            return Ok(ExitCode::SUCCESS);
        }
        ReposCommand::Discover { folders, dry_run } => RepoChange::Discover { folders, dry_run },
        ReposCommand::Add { path, name, purpose } => RepoChange::Add { path, name, purpose },
        ReposCommand::Describe { name, purpose } => RepoChange::Describe { name, purpose },
        ReposCommand::Remove { name } => RepoChange::Remove { name },
        ReposCommand::Relate { relation, evidence } => RepoChange::Relate { key: relation.into(), evidence },
        ReposCommand::Accept(relation) => RepoChange::Decide { key: relation.into(), state: RelationState::Accepted },
        ReposCommand::Reject(relation) => RepoChange::Decide { key: relation.into(), state: RelationState::Rejected },
        ReposCommand::Unrelate(relation) => RepoChange::Unrelate { key: relation.into() },
    };
    let is_dry = matches!(change, RepoChange::Discover { dry_run: true, .. });
    let before = kernel.repos_read(false).await?;
    let map = kernel.repos_change(change).await?;
    output.result(&map, || {
        let ending =
            output.say(match (&map.repositories, &map.relations) == (&before.repositories, &before.relations) {
                true => ("Nothing changed.", "没有变化。"),
                false if is_dry => ("Nothing was saved.", "未保存任何内容。"),
                false => ("Saved.", "已保存。"),
            });
        listing(&map, &before, output) + ending
    });
    report(&map, output);
    Ok(ExitCode::SUCCESS)
}

/// What `map` has and `before` has not.
fn listing(map: &RepoMap, before: &RepoMap, output: &Output) -> String {
    let repositories = map.repositories.iter().filter(|one| !before.repositories.contains(one));
    let repositories: Vec<_> =
        repositories.map(|one| [&one.name, &one.path, &one.purpose].map(String::clone)).collect();
    let relations: Vec<_> = map.relations.iter().filter(|one| !before.relations.contains(one)).collect();
    let row = |relation: &&RepoRelation| {
        let state = output.say(match relation.state {
            RelationState::Accepted => ("accepted", "已接受"),
            RelationState::Proposed => ("proposed", "待确认"),
            RelationState::Rejected => ("rejected", "已拒绝"),
        });
        let evidence = relation.evidence.iter().map(|one| format!("{}:{} ({})", one.file, one.line, one.via.name()));
        [relation.key.to_string(), state.to_owned(), evidence.collect::<Vec<_>>().join(", ")]
    };
    let guess = relations.iter().find(|relation| relation.state == RelationState::Proposed).map(|relation| {
        let advice =
            ("No harness is told of a proposal until you accept it:", "待确认的关系在你接受之前不会告知智能体：");
        let RelationKey { from, kind, to } = &relation.key;
        let words = shlex::try_join([from.as_str(), kind.name(), to.as_str()]).unwrap_or_default();
        format!("{} reins repos accept {words}\n", output.say(advice))
    });
    let parts =
        [table(&repositories), table(&relations.iter().map(row).collect::<Vec<_>>()), guess.unwrap_or_default()];
    parts.into_iter().filter(|part| !part.is_empty()).map(|part| part + "\n").collect()
}

fn finding(map: &RepoMap, finding: &RepoFinding, output: &Output) -> String {
    let label = output.say(if finding.kind.is_advice() { ("note", "提示") } else { ("problem", "问题") });
    let place = finding.line.map(|line| format!("{}:{line}: ", map.path)).unwrap_or_default();
    format!("{label}: {place}{}\n", finding.detail)
}

fn report(map: &RepoMap, output: &Output) {
    for one in map.findings.iter().filter(|_| !output.json) {
        output.progress(&finding(map, one, output));
    }
    warn(&map.limits, output);
}

fn verdict(map: &RepoMap, output: &Output) -> ExitCode {
    let ok = map.findings.iter().all(|finding| finding.kind.is_advice());
    output.result(&json!({ "ok": ok, "findings": map.findings, "limits": map.limits }), || {
        let ending = output.say(match ok {
            true => ("No problem was found.", "未发现问题。"),
            false => (
                "`reins repos discover` records new relations and moved lines. Correct the rest in the file, or with `remove` and `unrelate`.",
                "`reins repos discover` 会记录新的关系和移动的行。其余问题请直接修改文件，或使用 `remove` 和 `unrelate`。",
            ),
        });
        map.findings.iter().map(|one| finding(map, one, output)).collect::<String>() + ending
    });
    warn(&map.limits, output);
    if ok { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
