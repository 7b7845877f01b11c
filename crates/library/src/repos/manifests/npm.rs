//! `package.json`, as npm, pnpm and Yarn read it, and the members in `pnpm-workspace.yaml`.

use reins_protocol::RelationKind::{DependsOn, DevDependsOn};

use super::{Manifest, Mistake, Node, Source};

pub fn read(manifest: &mut Manifest, text: &str) -> Result<(), Mistake> {
    let root = Node::from_json(text)?;
    manifest.describe(&root);
    let workspaces = root.get("workspaces");
    manifest.add_members(workspaces.texts().chain(workspaces.get("packages").texts()), []);

    let keys = ["dependencies", "peerDependencies", "optionalDependencies"].map(|key| (key, DependsOn));
    for (key, kind) in keys.into_iter().chain([("devDependencies", DevDependsOn)]) {
        for (name, entry) in root.get(key).entries() {
            let Some(spec) = entry.text() else { continue };
            let name = spec.strip_prefix("npm:").map_or(name, without_version);
            manifest.add(name, entry.line, kind, source(manifest, spec));
        }
    }
    for table in [root.get("overrides"), root.get("resolutions"), root.get("pnpm").get("overrides")] {
        for (name, entry) in table.entries() {
            // One that only pins a version says nothing of where the package is.
            let source = entry.text().and_then(|spec| source(manifest, spec));
            let source = source.filter(|source| !matches!(source, Source::Registry));
            manifest.replace(without_version(name.trim_start_matches("**/")), entry.line, source);
        }
    }
    Ok(())
}

/// A scope begins with `@` too.
fn without_version(name: &str) -> &str {
    name.rfind('@').filter(|at| *at > 0).map_or(name, |at| &name[..at])
}

fn source(manifest: &Manifest, spec: &str) -> Option<Source> {
    match spec.split_once(':') {
        Some(("file", _)) => manifest.at_url(spec),
        Some(("link" | "portal", path)) => manifest.at(path),
        Some(("workspace", path)) if path.starts_with('.') => manifest.at(path),
        Some(("workspace", _)) => Some(Source::Workspace),
        Some(("npm" | "catalog" | "jsr" | "patch", _)) => Some(Source::Registry),
        _ if spec.starts_with(['.', '/']) => manifest.at(spec),
        Some(_) if spec.contains('/') => manifest.at_url(spec),
        None if spec.contains('/') => manifest.at_url(&format!("github:{spec}")),
        _ => Some(Source::Registry),
    }
}

/// Line by line, since no YAML library tells where a value was.
pub fn read_pnpm_workspace(manifest: &mut Manifest, text: &str) -> Result<(), Mistake> {
    let (mut patterns, mut is_listing) = (Vec::new(), false);
    for (line, number) in text.lines().zip(1..) {
        let line = line.split(" #").next().unwrap_or(line);
        if line.starts_with(char::is_alphabetic) {
            is_listing = line.starts_with("packages:");
        }
        if is_listing && !line.trim().starts_with('#') {
            let items = line.trim_start_matches("packages:").trim().trim_start_matches('-').split([',', '[', ']']);
            let items = items.map(|item| item.trim().trim_matches(['"', '\''])).filter(|item| !item.is_empty());
            patterns.extend(items.map(|item| (item, number)));
        }
    }
    manifest.add_members(patterns.into_iter(), []);
    Ok(())
}
