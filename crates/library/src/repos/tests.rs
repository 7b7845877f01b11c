use std::fs;

use reins_protocol::{RelationKind, ScanLimitKind};
use tempfile::{TempDir, tempdir};

use super::*;

/// A home, and beside it a folder of repositories.
struct Desk(TempDir);

impl Desk {
    /// The first folder of each file is a repository, whose remote has its name.
    fn with(files: &[(&str, &str)]) -> Self {
        let desk = Self(tempdir().unwrap());
        for (file, text) in files {
            let name = file.split('/').next().unwrap();
            desk.write(&format!("{name}/.git/HEAD"), "");
            let remote = format!("[remote \"origin\"]\n\turl = git@example.com:me/{name}.git\n");
            desk.write(&format!("{name}/.git/config"), &remote);
            desk.write(file, text);
        }
        desk
    }

    fn at(&self, path: &str) -> PathBuf {
        dunce::canonicalize(self.0.path()).unwrap().join("my 代码").join(path)
    }

    fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.at(file).parent().unwrap()).unwrap();
        fs::write(self.at(file), text).unwrap();
    }

    fn change(&self, what: RepoChange) -> Result<RepoMap> {
        change(self.0.path(), what, &[])
    }

    fn discover(&self) -> RepoMap {
        let folders = vec![self.at("").to_string_lossy().into_owned()];
        self.change(RepoChange::Discover { folders, dry_run: false }).unwrap()
    }

    fn decide(&self, from: &str, to: &str, state: RelationState) {
        self.change(RepoChange::Decide { key: key(from, RelationKind::DependsOn, to), state }).unwrap();
    }

    fn told(&self, folder: &str) -> String {
        for_thread(self.0.path(), &self.at(folder)).unwrap_or_default()
    }

    fn text(&self) -> String {
        fs::read_to_string(file(self.0.path())).unwrap()
    }

    fn findings(&self, verify: bool) -> Vec<RepoFindingKind> {
        read(self.0.path(), verify).findings.iter().map(|finding| finding.kind).collect()
    }
}

fn key(from: &str, kind: RelationKind, to: &str) -> RelationKey {
    RelationKey { from: from.into(), kind, to: to.into() }
}

fn relations(map: &RepoMap) -> Vec<String> {
    let lines = map.relations.iter().map(|relation| {
        let evidence = relation.evidence.iter().map(|one| format!(" {}:{} {}", one.file, one.line, one.via.name()));
        format!("{}, {}:{}", relation.key, relation.state.name(), evidence.collect::<String>())
    });
    lines.collect()
}

#[test]
fn cargo_manifests_give_evidence_and_guesses() {
    let app = "\u{FEFF}[package]\r\nname = \"app\"\r\ndescription = \"The shop\"\r\n[dependencies]\r\n\
        core = { path = \"../core/lib\" }\r\nalias = { package = \"my_log\", version = \"1\" }\r\nfork = \"1\"\r\n\
        own = { path = \"own\" }\r\n[target.'cfg(unix)'.dev-dependencies.kit]\r\n\
        git = \"https://me:hunter2@example.com/Me/kit\"\r\n[patch.crates-io]\r\nfork.path = \"../fork\"\r\n";
    let desk = Desk::with(&[
        ("app/Cargo.toml", app),
        ("app/own/Cargo.toml", "package.name = \"own\""),
        ("core/lib/Cargo.toml", "package.name = \"core\""),
        ("fork/Cargo.toml", "package.name = \"fork\""),
        ("kit/README.md", "# Kit\n\n![badge](x)\n\nHelps tests\nalong. And more."),
        ("log/Cargo.toml", "package.name = \"my-log\""),
    ]);
    let map = desk.discover();
    let expected = [
        "app depends-on core, accepted: Cargo.toml:5 path",
        "app depends-on fork, accepted: Cargo.toml:12 replace",
        "app depends-on log, proposed: Cargo.toml:6 name",
        "app dev-depends-on kit, accepted: Cargo.toml:9 git",
    ];
    assert_eq!(relations(&map), expected);
    assert_eq!([&map.repositories[0].purpose, &map.repositories[3].purpose], ["The shop", "Helps tests along."]);
    assert!(!desk.text().contains("hunter2") && desk.findings(true).is_empty());
}

#[test]
fn npm_manifests_do() {
    let web = "{\n\"dependencies\": {\n\"@me/ui\": \"workspace:*\",\n\"api\": \"git+ssh://git@example.com:me/api.git#v1\",\n\
        \"old\": \"npm:icons@2\"\n},\n\"devDependencies\": {\"kit\": \"file:../../kit\"}\n}";
    let desk = Desk::with(&[
        ("all/pnpm-workspace.yaml", "packages:\n  - '*' # all\n  - \"!skipped\"\n"),
        ("all/web/package.json", web),
        ("all/web/.git/HEAD", ""),
        ("all/ui/package.json", "{\"name\": \"@me/ui\"}"),
        ("all/ui/.git/HEAD", ""),
        ("all/skipped/package.json", "{}"),
        ("all/skipped/.git/HEAD", ""),
        ("api/package.json", "{\"overrides\": {\"kit@1\": \"link:../kit\", \"icons\": \"1\"}}"),
        ("icons/package.json", "{\"name\": \"icons\"}"),
        ("icons/node_modules/x/package.json", "{\"dependencies\": {\"@me/ui\": \"1\"}}"),
        ("kit/package.json", "{\n\"name\": }"),
    ]);
    let map = desk.discover();
    let expected = [
        "all contains ui, accepted: pnpm-workspace.yaml:2 workspace",
        "all contains web, accepted: pnpm-workspace.yaml:2 workspace",
        "api depends-on kit, accepted: package.json:1 replace",
        "web depends-on api, accepted: package.json:4 git",
        "web depends-on icons, proposed: package.json:5 name",
        "web depends-on ui, accepted: package.json:3 workspace",
        "web dev-depends-on kit, accepted: package.json:7 path",
    ];
    assert_eq!(relations(&map), expected);
    assert!(matches!(&map.findings[..], [only] if only.detail.contains("package.json, line 2")));
}

#[test]
fn python_and_go_manifests_do() {
    let train = "[project]\ndependencies = [\n\"Data.Set[all]>=1; os_name == 'posix'\",\n\"models\",\n\
        \"plots @ git+https://example.com/me/plots.git@main\",\n]\n[tool.uv.sources]\nmodels = { path = \"../models\" }";
    let serve = "module example.com/me/serve\nrequire (\n\texample.com/me/wire/v2 v2.0.0\n\tvanity.dev/auth v1.0.0\n\
        \texample.com/me/plots v1.0.0 // indirect\n\tx.dev/data v1.0.0\n)\nreplace x.dev/data v1.0.0 => ../data\n";
    let desk = Desk::with(&[
        ("auth/go.mod", "module \"vanity.dev/auth\""),
        (
            "data/pyproject.toml",
            "[tool.poetry]\nname = \"data-set\"\n[tool.poetry.group.test.dependencies]\nm.path = \"../models\"",
        ),
        ("models/requirements-dev.txt", "# tools\n-r base.txt\n-e ../plots[svg]  # local\n"),
        ("plots/pyproject.toml", "project.name = \"plots\""),
        ("serve/go.mod", serve),
        ("train/pyproject.toml", train),
        ("wire/go.work", "go 1.22\nuse (\n\t.\n\t../auth\n)"),
    ]);
    let expected = [
        "data dev-depends-on models, accepted: pyproject.toml:4 path",
        "models dev-depends-on plots, accepted: requirements-dev.txt:3 path",
        "serve depends-on auth, proposed: go.mod:4 name",
        "serve depends-on data, accepted: go.mod:8 replace",
        "serve depends-on wire, accepted: go.mod:3 git",
        "train depends-on data, proposed: pyproject.toml:3 name",
        "train depends-on models, accepted: pyproject.toml:8 path",
        "train depends-on plots, accepted: pyproject.toml:5 git",
        "wire contains auth, accepted: go.work:4 workspace",
    ];
    assert_eq!(relations(&desk.discover()), expected);
}

fn shop() -> Desk {
    Desk::with(&[
        ("api/package.json", "{\"name\": \"api\", \"description\": \"Takes\\norders, see @/notes\"}"),
        ("ui/package.json", "{\"name\": \"ui\"}"),
        ("web/package.json", "{\"dependencies\": {\n\"api\": \"file:../api\",\n\"ui\": \"1\"}}"),
        ("web/src/client.ts", "// Orders\nfetch(API)\n"),
    ])
}

#[test]
fn a_thread_hears_of_accepted_neighbours_only_and_decisions_last() {
    let desk = shop();
    desk.discover();
    let line = "this project depends on it (package.json:2). \"Takes orders, see \\@/notes\"";
    assert!(desk.told("web/src").ends_with(line) && desk.told("api").contains("it depends on this project"));
    assert_eq!([desk.told("ui"), desk.told("")], ["", ""]);

    desk.decide("web", "ui", RelationState::Accepted);
    desk.decide("WEB", "api", RelationState::Rejected);
    let before = desk.text();
    desk.discover();
    assert!(desk.text() == before && desk.told("web").contains("- ui") && !desk.told("web").contains("- api"));

    desk.write("web/.git/worktrees/copy/commondir", "../..");
    desk.write("web/.git/worktrees/copy/gitdir", &desk.at("copy/.git").to_string_lossy());
    desk.write("copy/.git", "gitdir: ../web/.git/worktrees/copy");
    desk.write("web/nested/.git/HEAD", "");
    assert_eq!([desk.told("copy"), desk.told("web/nested")], [desk.told("web"), String::new()]);

    desk.change(RepoChange::Remove { name: "api".into() }).unwrap();
    let names: Vec<_> = desk.discover().repositories.into_iter().map(|repository| repository.name).collect();
    assert_eq!(names, ["ui", "web", "nested"]);
}

#[test]
fn verify_finds_drift_and_discovery_mends_what_it_can() {
    use RepoFindingKind::*;
    let desk = shop();
    desk.discover();
    let relate = |evidence: &str| {
        desk.change(RepoChange::Relate { key: key("web", RelationKind::Calls, "api"), evidence: Some(evidence.into()) })
    };
    assert!(
        ["../ui/package.json:1", "src/client.ts:9", "src/client.ts"].iter().all(|evidence| relate(evidence).is_err())
    );
    relate("src/client.ts:2").unwrap();
    assert_eq!(desk.findings(true), []);

    desk.write("web/package.json", "{\"dependencies\": {\"api\": \"file:../api\",\n\n\"ui\": \"1\"}}");
    desk.write("web/src/client.ts", "// Orders\nnothing()\n");
    desk.write("ui/package.json", "{\"name\": \"ui\", \"dependencies\": {\"api\": \"../api\"}}");
    assert_eq!((desk.findings(false), desk.findings(true)), (vec![], vec![EvidenceMoved, EvidenceGone, Unrecorded]));
    desk.discover();
    assert_eq!(desk.findings(true), [EvidenceGone]);
    fs::remove_dir_all(desk.at("api")).unwrap();
    assert_eq!(desk.findings(true), [MissingFolder]);
}

#[test]
fn hand_edits_are_checked_and_kept() {
    use RepoFindingKind::*;
    let desk = shop();
    let repository =
        |name: &str| format!("[[Repository]]\nName = \"{name}\" # mine\npath = '{}'\n", desk.at(name).display());
    let relation =
        |from: &str, kind: &str, to: &str| format!("[[relation]]\nfrom = '{from}'\nkind = '{kind}'\nto = '{to}'\n");
    let entries = [
        "\u{FEFF}# My map\n".to_owned(),
        repository("api"),
        repository("web") + "owner = 'me'\n",
        relation("web", "likes", "api"),
        relation("web", "Depends on", "api") + "evidence = 'src/client.ts:2'\n",
        relation("api", "depends_on", "web"),
        relation("api", "calls", "gone") + "evidence = ['a:1']\n",
    ];
    fs::write(file(desk.0.path()), entries.concat().replace('\n', "\r\n")).unwrap();
    assert_eq!(desk.findings(false), [Cycle, Malformed, Malformed, NoEvidence, Dangling]);

    assert_eq!(
        relations(&desk.discover())[0],
        "web depends-on api, accepted: src/client.ts:2 manual package.json:2 path"
    );
    desk.change(RepoChange::Remove { name: "api".into() }).unwrap();
    let text = desk.text();
    assert!(
        ["# My map\r\n", "\"web\" # mine\r\n", "owner = 'me'", "'likes'"].iter().all(|kept| text.contains(kept)),
        "{text}"
    );
    assert!(text.starts_with('\u{FEFF}'));

    fs::write(file(desk.0.path()), "\n[[repository]\n").unwrap();
    assert!(desk.change(RepoChange::Remove { name: "web".into() }).unwrap_err().message.contains("line 2"));
    assert_eq!((desk.findings(false), desk.text().as_str()), (vec![Broken], "\n[[repository]\n"));
}

#[test]
fn a_dry_run_writes_nothing_and_limits_are_reported() {
    let desk = shop();
    desk.write("a/b/c/d/.git/HEAD", "");
    (0..201).for_each(|number| desk.write(&format!("web/p{number}/go.mod"), ""));
    let folders = ["web", "a/.."].map(|folder| desk.at(folder).to_string_lossy().into_owned()).to_vec();
    let map = desk.change(RepoChange::Discover { folders, dry_run: true }).unwrap();
    let limits: Vec<_> = map.limits.iter().map(|limit| limit.kind).collect();
    assert_eq!((limits, map.relations.len()), (vec![ScanLimitKind::Manifests, ScanLimitKind::Depth], 2));
    assert!(!file(desk.0.path()).exists());
}
