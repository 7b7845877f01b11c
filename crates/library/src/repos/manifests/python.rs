//! `pyproject.toml`, with the tables of uv and Poetry, and pip's requirements files.

use reins_protocol::RelationKind::{self, DependsOn, DevDependsOn};

use super::{Manifest, Mistake, Node, Source};

pub fn read(manifest: &mut Manifest, text: &str) -> Result<(), Mistake> {
    let root = Node::from_toml(text)?;
    let (project, uv, poetry) = (root.get("project"), root.get("tool").get("uv"), root.get("tool").get("poetry"));
    manifest.describe(project);
    manifest.describe(poetry);
    manifest.add_members(uv.get("workspace").get("members").texts(), uv.get("workspace").get("exclude").texts());

    let mut lists = vec![(project.get("dependencies"), DependsOn), (uv.get("dev-dependencies"), DevDependsOn)];
    lists.extend(project.get("optional-dependencies").entries().map(|(extra, list)| (list, kind_of(extra))));
    lists.extend(root.get("dependency-groups").entries().map(|(_, list)| (list, DevDependsOn)));
    for (list, kind) in lists {
        list.texts().for_each(|(requirement, line)| require(manifest, requirement, line, kind));
    }
    // uv says apart from a requirement where it comes from.
    for (name, entry) in uv.get("sources").entries() {
        let key = manifest.ecosystem.key(name);
        let same: Vec<_> = manifest.dependencies.extract_if(.., |one| key.0.key(&one.name) == key).collect();
        let is_for_tests = !same.is_empty() && same.iter().all(|one| one.kind == DevDependsOn);
        add_located(manifest, name, entry, if is_for_tests { DevDependsOn } else { DependsOn });
    }

    let mut tables = vec![(poetry.get("dependencies"), DependsOn), (poetry.get("dev-dependencies"), DevDependsOn)];
    tables.extend(poetry.get("group").entries().map(|(_, group)| (group.get("dependencies"), DevDependsOn)));
    for (table, kind) in tables {
        table.entries().for_each(|(name, entry)| add_located(manifest, name, entry, kind));
    }
    Ok(())
}

/// An entry may be a list, with one source for each platform.
fn add_located(manifest: &mut Manifest, name: &str, entry: &Node, kind: RelationKind) {
    for entry in entry.list().unwrap_or(std::slice::from_ref(entry)) {
        manifest.add(name, entry.line, kind, manifest.located(entry));
    }
}

/// Of an extra, or of a requirements file, by its name.
fn kind_of(name: &str) -> RelationKind {
    let mut words = name.split(|c: char| !c.is_alphabetic());
    let is_for_work = |word| matches!(word, "dev" | "development" | "test" | "tests" | "testing" | "lint" | "docs");
    if words.any(is_for_work) { DevDependsOn } else { DependsOn }
}

pub fn read_requirements(manifest: &mut Manifest, text: &str) -> Result<(), Mistake> {
    let kind = kind_of(&manifest.file);
    for (line, number) in text.lines().zip(1..) {
        let line = line.split(" #").next().unwrap_or(line).trim();
        let editable = line.strip_prefix("--editable").or(line.strip_prefix("-e"));
        let requirement = editable.unwrap_or(line).trim_start_matches([' ', '\t', '=']).trim_matches(['"', '\'']);
        if !requirement.is_empty() && !requirement.starts_with(['#', '-']) {
            require(manifest, requirement, number, kind);
        }
    }
    Ok(())
}

/// `name[extra]>=1; marker` or `name @ URL` or, for pip, a bare URL or path.
fn require(manifest: &mut Manifest, requirement: &str, line: u32, kind: RelationKind) {
    let requirement = requirement.split(';').next().unwrap_or(requirement).trim();
    let rest = requirement.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'));
    let name = &requirement[..requirement.len() - rest.len()];
    let is_bare = requirement.starts_with('.') || rest.starts_with(['/', '\\', ':', '+']);
    let location = if is_bare { Some(requirement) } else { rest.split_once('@').map(|(_, location)| location.trim()) };
    let Some(location) = location else { return manifest.add(name, line, kind, Some(Source::Registry)) };

    let (location, is_url) =
        (location.split('[').next().unwrap_or(location), location.contains(":/") || location.starts_with("file:"));
    let source = if is_url { manifest.at_url(location) } else { manifest.at(location) };
    let egg = location.split_once("egg=").and_then(|(_, egg)| egg.split('&').next());
    // A URL may hold a password, so its address stands for it.
    let name = match (&source, egg) {
        _ if !is_bare => name.to_owned(),
        (_, Some(egg)) => egg.to_owned(),
        (Some(Source::Git(address)), None) => address.clone(),
        _ => location.to_owned(),
    };
    manifest.add(&name, line, kind, source);
}
