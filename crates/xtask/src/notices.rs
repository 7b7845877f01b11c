//! `cargo xtask notices`: the licences of other people's code in Reins, for the packages to carry.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::setup;
use crate::workspace::Workspace;

const PROGRAMS: [&str; 2] = ["reins-cli", "reins-desktop"];
/// One file serves every system's packages.
const TARGETS: [&str; 4] =
    ["x86_64-unknown-linux-gnu", "x86_64-pc-windows-msvc", "x86_64-apple-darwin", "aarch64-apple-darwin"];
/// It is a build tool, but its base styles are in the interface.
const TAILWIND: &str = "node_modules/tailwindcss";
const FILE_NAMES: [&str; 6] = ["copying", "copyright", "licence", "license", "notice", "unlicense"];
const PREFACE: &str = "Third-party software in Reins

Reins holds these packages, unchanged; some only on one system. The source of each is at the address given.
Their licence files follow the list. For a package that comes with none, the list names its authors, and the standard
text of its licence applies. Zstandard offers a choice of BSD and GPL, and Reins takes BSD.
";

struct Package {
    /// With its version.
    name: String,
    licence: String,
    source: String,
    authors: Vec<String>,
    folder: PathBuf,
}

pub fn write(workspace: &Workspace, path: &Path) -> Result<()> {
    setup::npm_packages(workspace)?;
    let filters = TARGETS.map(|target| format!("--filter-platform {target}")).join(" ");
    let listed =
        workspace.cargo(&format!("metadata --format-version=1 {filters}")).stderr(Stdio::inherit()).output()?;
    ensure!(listed.status.success(), "`cargo metadata` failed");
    let mut packages = crates(&serde_json::from_slice(&listed.stdout)?);
    packages.extend(npm_packages(&workspace.root)?);
    let page = render(&packages)? + &palettes(&workspace.root)?;
    fs::write(path, page).with_context(|| format!("could not write {}", path.display()))?;
    println!("Wrote the notices of {} packages to {}", packages.len(), path.display());
    Ok(())
}

/// What the programs depend on, without what only builds or tests them.
fn crates(metadata: &Value) -> Vec<Package> {
    let nodes: BTreeMap<_, _> = list(&metadata["resolve"]["nodes"]).map(|node| (text(&node["id"]), node)).collect();
    let programs = list(&metadata["packages"]).filter(|package| PROGRAMS.contains(&text(&package["name"])));
    let mut waiting: Vec<_> = programs.map(|package| text(&package["id"])).collect();
    let mut reached = BTreeSet::new();
    while let Some(id) = waiting.pop() {
        if reached.insert(id) {
            let is_linked = |used: &&Value| list(&used["dep_kinds"]).any(|way| way["kind"].is_null());
            waiting.extend(list(&nodes[id]["deps"]).filter(is_linked).map(|used| text(&used["pkg"])));
        }
    }
    let theirs = list(&metadata["packages"]).filter(|package| !package["source"].is_null());
    let describe = |package: &Value| {
        let (name, version) = (text(&package["name"]), text(&package["version"]));
        Package {
            name: format!("{name} {version}"),
            licence: text(&package["license"]).to_owned(),
            source: format!("https://crates.io/crates/{name}/{version}"),
            authors: list(&package["authors"]).map(|author| text(author).to_owned()).collect(),
            folder: Path::new(text(&package["manifest_path"])).with_file_name(""),
        }
    };
    theirs.filter(|package| reached.contains(text(&package["id"]))).map(describe).collect()
}

fn npm_packages(root: &Path) -> Result<Vec<Package>> {
    let lock: Value = serde_json::from_slice(&fs::read(root.join("package-lock.json"))?)?;
    let describe = |(place, package): (&String, &Value)| {
        let (name, version) = (place.rsplit_once("node_modules/")?.1, text(&package["version"]));
        let ships = place == TAILWIND || (package["dev"] != true && package["devOptional"] != true);
        ships.then(|| Package {
            name: format!("{name} {version}"),
            licence: text(&package["license"]).to_owned(),
            source: format!("https://www.npmjs.com/package/{name}/v/{version}"),
            authors: Vec::new(),
            folder: root.join(place),
        })
    };
    Ok(lock["packages"].as_object().into_iter().flatten().filter_map(describe).collect())
}

/// A text that many packages share stands once.
fn render(packages: &[Package]) -> Result<String> {
    let (mut page, mut holders) = (format!("{PREFACE}\n"), BTreeMap::<String, BTreeSet<&str>>::new());
    for Package { name, licence, source, authors, folder } in packages {
        let texts = licence_texts(folder, 1).with_context(|| format!("could not read {}", folder.display()))?;
        ensure!(!licence.is_empty() || !texts.is_empty(), "{name} has no licence");
        page += &format!("{name} ({licence}) {source}\n");
        if texts.is_empty() && !authors.is_empty() {
            page += &format!("    by {}\n", authors.join(", "));
        }
        for text in texts {
            holders.entry(text).or_default().insert(name);
        }
    }
    for (text, names) in holders {
        page += &format!("\n{}\n{}\n\n{text}\n", "=".repeat(80), Vec::from_iter(names).join("\n"));
    }
    Ok(page)
}

/// Some built-in skins have other people's colours.
fn palettes(root: &Path) -> Result<String> {
    let mut credits = BTreeSet::new();
    for entry in fs::read_dir(root.join("crates/skins/built-in"))? {
        let folder = entry?.path();
        if folder.is_dir() {
            let skin: Value = serde_json::from_slice(&fs::read(folder.join("skin.json"))?)?;
            credits.extend(skin["credit"].as_str().map(|credit| format!("{credit}\n")));
        }
    }
    Ok(format!("\n{}\nThe built-in skins\n\n{}", "=".repeat(80), String::from_iter(credits)))
}

/// A C library that a crate bundles has its licence a folder down.
fn licence_texts(folder: &Path, depth: u8) -> Result<Vec<String>> {
    let is_named = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        FILE_NAMES.iter().any(|start| name.starts_with(start)) && !name.ends_with(".rs") && !name.ends_with(".js")
    };
    let mut texts = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() && depth > 0 {
            texts.extend(licence_texts(&path, depth - 1)?);
        } else if path.is_file() && (is_named(&path) || is_named(folder)) {
            texts.push(String::from_utf8_lossy(&fs::read(&path)?).replace("\r\n", "\n").trim_end().to_owned());
        }
    }
    Ok(texts)
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_npm_packages_that_ship_have_licences_that_are_allowed() {
        let root = Workspace::find().unwrap().root;
        let (policy, packages) = (fs::read_to_string(root.join("deny.toml")).unwrap(), npm_packages(&root).unwrap());
        let has = |name: &str| packages.iter().any(|package| package.name.starts_with(name));
        assert!(has("react ") && has("scheduler ") && has("tailwindcss ") && !has("vitest "));
        for Package { name, licence, .. } in &packages {
            let is_allowed = |id: &str| policy.lines().any(|line| line.trim() == format!("\"{id}\","));
            assert!(licence.split(" OR ").any(is_allowed), "{name} is under {licence:?}");
        }
    }

    #[test]
    fn crates_that_only_build_or_test_are_left_out() {
        let package = |name: &str, source: Value| json!({ "id": name, "name": name, "version": "1", "source": source });
        let uses = |name: &str, kind: Value| json!({ "pkg": name, "dep_kinds": [{ "kind": kind }] });
        let mut packages = vec![package("reins-cli", Value::Null)];
        packages.extend(["direct", "indirect", "builder", "tester"].map(|name| package(name, json!("registry"))));
        let used = [uses("direct", Value::Null), uses("builder", json!("build")), uses("tester", json!("dev"))];
        let nodes = json!([
            { "id": "reins-cli", "deps": used },
            { "id": "direct", "deps": [uses("indirect", Value::Null)] },
            { "id": "indirect" },
        ]);
        let found = crates(&json!({ "packages": packages, "resolve": { "nodes": nodes } }));
        assert_eq!(found.iter().map(|package| &package.name).collect::<Vec<_>>(), ["direct 1", "indirect 1"]);
    }
}
