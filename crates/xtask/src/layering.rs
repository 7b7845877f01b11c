//! Checks that dependencies between the workspace's crates run one way.

use serde_json::{Value, json};

/// A crate may use only those on earlier rows. Tests may also use `testkit`.
const LAYERS: &[&[&str]] = &[
    &["protocol"],
    &["redact", "disk"],
    &["store"],
    &["process"],
    &["workspace"],
    &["skins", "export"],
    &["harness"],
    &["agent"],
    &["session"],
    &["library"],
    &["tasks"],
    &["automation", "plugins", "browser", "gateway"],
    &["kernel"],
    &["cli", "desktop", "fuzz"],
    &["testkit"],
    &["xtask"],
];

fn layer(package: &str) -> Option<usize> {
    let name = package.strip_prefix("reins-")?;
    LAYERS.iter().position(|row| row.contains(&name))
}

fn violations(packages: &Value) -> Vec<String> {
    let mut violations = Vec::new();
    for package in packages.as_array().unwrap() {
        let name = package["name"].as_str().unwrap();
        let Some(own_layer) = layer(name) else {
            violations.push(format!("{name} needs a row in LAYERS"));
            continue;
        };
        for dependency in package["dependencies"].as_array().unwrap() {
            let used = dependency["name"].as_str().unwrap();
            let is_test_help = used == "reins-testkit" && dependency["kind"] == "dev";
            let is_too_low = layer(used).is_some_and(|layer| layer >= own_layer) && !is_test_help;
            if is_too_low || used.starts_with("tauri") && name != "reins-desktop" {
                violations.push(format!("{name} may not use {used}"));
            }
        }
    }
    violations
}

#[test]
fn a_crate_uses_only_earlier_crates_and_only_the_window_uses_tauri() {
    assert_eq!(violations(&crate::workspace::metadata().unwrap()["packages"]), [""; 0]);
}

#[test]
fn each_kind_of_violation_is_noticed() {
    let packages = json!([
        { "name": "reins-new", "dependencies": [] },
        { "name": "reins-store", "dependencies": [
            { "name": "reins-protocol" },
            { "name": "reins-testkit", "kind": "dev" },
            { "name": "reins-kernel", "kind": "dev" },
            { "name": "reins-testkit" },
            { "name": "tauri-specta" },
        ] },
    ]);
    let expected = [
        "reins-new needs a row in LAYERS",
        "reins-store may not use reins-kernel",
        "reins-store may not use reins-testkit",
        "reins-store may not use tauri-specta",
    ];
    assert_eq!(violations(&packages), expected);
}
