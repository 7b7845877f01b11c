use crate::{Home, PATIENCE};

#[test]
fn path_comes_before_install_folders_and_only_executables_count() {
    let home = Home::new();
    let env = home.env().with("PATH", format!("{0}/a:{0}/b:{0}/c", home.path().display()));
    assert_eq!(env.find("agent"), None);
    home.file("a/agent", "");
    home.file("b/agent/inside", "");
    let installed = home.program(".local/bin/agent", "");
    assert_eq!(env.find("agent"), Some(installed));
    let on_path = home.program("c/agent", "");
    assert_eq!(env.find("agent"), Some(on_path));
}

#[test]
fn a_set_path_is_taken_as_it_is() {
    let home = Home::new();
    let program = home.program("my tools/agent", "");
    home.program(".local/bin/agent", "");
    assert_eq!(home.env().find("~/my tools/agent"), Some(program.clone()));
    assert_eq!(home.env().find(program.to_str().unwrap()), Some(program));
    for missing in ["~/elsewhere/agent", "~", ""] {
        assert_eq!(home.env().find(missing), None);
    }
}

#[test]
fn package_managers_folders_are_searched() {
    for folder in [".volta/bin", ".bun/bin", ".local/share/pnpm", ".fnm/node-versions/v20.1.0/installation/bin"] {
        let home = Home::new();
        let program = home.program(&format!("{folder}/agent"), "");
        assert_eq!(home.env().find("agent"), Some(program));
    }
}

#[test]
fn a_relative_folder_on_path_is_skipped() {
    let home = Home::new();
    home.program("project/agent", "");
    let to_root = "../".repeat(std::env::current_dir().unwrap().components().count());
    assert_eq!(home.env().with("PATH", format!("{to_root}{}/project", home.path().display())).find("agent"), None);
}

#[tokio::test]
async fn the_newest_nvm_install_runs_with_the_node_beside_it() {
    let home = Home::new();
    for version in ["v9.0.0", "v22.10.0", "v22.9.0"] {
        home.program(&format!(".nvm/versions/node/{version}/bin/agent"), "#!/usr/bin/env node\n");
        home.program(&format!(".nvm/versions/node/{version}/bin/node"), &format!("#!/bin/sh\necho {version}"));
    }
    let program = home.env().find("agent").unwrap();
    assert_eq!(home.launch(program, &[]).output(PATIENCE).await.unwrap(), "v22.10.0\n");
}

#[tokio::test]
async fn a_program_with_no_node_beside_it_gets_one_from_another_install_folder() {
    let home = Home::new();
    home.program(".bun/bin/agent", "#!/usr/bin/env node\n");
    home.program(".volta/bin/node", "#!/bin/sh\necho volta");
    let mut launch = home.launch("agent", &[]);
    launch.env = launch.env.without("PATH");
    assert_eq!(launch.output(PATIENCE).await.unwrap(), "volta\n");
}

#[tokio::test]
async fn a_bare_script_is_run_with_node() {
    let home = Home::new();
    let script = home.file("app/agent.cjs", "");
    home.program(".volta/bin/node", "#!/bin/sh\necho node \"$@\"");
    let mut launch = home.launch(&script, &["--version"]);
    launch.env = launch.env.without("PATH");
    assert_eq!(launch.output(PATIENCE).await.unwrap(), format!("node {} --version\n", script.display()));
}

#[test]
fn debug_output_has_no_values() {
    assert_eq!(format!("{:?}", Home::new().env().with("API_KEY", "dummy")), "Environment(3 variables)");
}
