//! `Cargo.toml`.

use reins_protocol::RelationKind::{DependsOn, DevDependsOn};

use super::{Manifest, Mistake, Node, Source};

pub fn read(manifest: &mut Manifest, text: &str) -> Result<(), Mistake> {
    let root = Node::from_toml(text)?;
    let workspace = root.get("workspace");
    manifest.describe(root.get("package"));
    manifest.describe(workspace.get("package"));
    manifest.add_members(workspace.get("members").texts(), workspace.get("exclude").texts());

    let targets = root.get("target").entries().map(|(_, target)| target);
    let kinds = [("dependencies", DependsOn), ("dev-dependencies", DevDependsOn), ("build-dependencies", DevDependsOn)];
    for table in [&root, workspace].into_iter().chain(targets) {
        for (key, kind) in kinds {
            for (name, entry) in table.get(key).entries() {
                // The workspace's own line says where it comes from.
                let source = manifest.located(entry).filter(|source| !matches!(source, Source::Workspace));
                manifest.add(entry.get("package").text().unwrap_or(name), entry.line, kind, source);
            }
        }
    }
    let patches = root.get("patch").entries().flat_map(|(_, registry)| registry.entries());
    for (name, entry) in patches.chain(root.get("replace").entries()) {
        let name = entry.get("package").text().or(name.split([':', '@']).next()).unwrap_or(name);
        manifest.replace(name, entry.line, manifest.located(entry));
    }
    Ok(())
}
