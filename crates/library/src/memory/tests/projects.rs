use super::*;

/// Lays a worktree out as git does.
fn add_worktree(common: &Path, top: &Path) {
    let own = common.join("worktrees").join(top.file_name().unwrap());
    write(&own.join("commondir"), "../..\n");
    write(&own.join("gitdir"), format!("{}\n", top.join(".git").display()));
    write(&top.join(".git"), format!("gitdir: {}\r\n", own.display()));
}

#[test]
fn worktrees_and_subfolders_share_a_key_and_nested_repositories_do_not() {
    let Rig { project, scratch, .. } = &Rig::new();
    let worktree = scratch.path().join("feature");
    add_worktree(&project.root().join(".git"), &worktree);
    fs::create_dir_all(worktree.join("src")).unwrap();
    let key = ProjectKey::of(&worktree.join("src"));
    assert_eq!((&key, key.id()), (project, project.id()));
    assert!(key.checkout().ends_with("feature") && key.id().starts_with("my-项目-"));
    assert_ne!(&project_in(project.root(), "vendored"), project);
}

#[test]
fn a_bare_repository_is_the_root_of_its_worktrees() {
    let scratch = tempfile::tempdir().unwrap();
    let bare = scratch.path().join("app.git");
    write(&bare.join("HEAD"), "");
    fs::create_dir(bare.join("objects")).unwrap();
    add_worktree(&bare, &scratch.path().join("main"));
    assert_eq!(ProjectKey::of(&scratch.path().join("main")), ProjectKey::of(&bare.join("objects")));
}

#[test]
fn a_download_cannot_claim_another_projects_memory() {
    let Rig { project, scratch, .. } = &Rig::new();
    let (common, download) = (project.root().join(".git"), scratch.path().join("download"));
    add_worktree(&common, &scratch.path().join("feature"));
    write(&download.join("fake/commondir"), common.to_str().unwrap());
    write(&download.join("fake/gitdir"), "../.git");
    for claimed in [common.clone(), common.join("worktrees/feature"), download.join("fake")] {
        write(&download.join(".git"), format!("gitdir: {}", claimed.display()));
        assert!(ProjectKey::of(&download).root().ends_with("download"), "{claimed:?}");
    }
}

#[test]
fn a_repository_of_dotfiles_does_not_join_the_projects_below_it() {
    let rig = Rig::new();
    let home = rig.project.root();
    fs::create_dir(home.join("one")).unwrap();
    assert_eq!(ProjectKey::below(&home.join("one"), Some(home)).root(), home.join("one"));
    assert_eq!(ProjectKey::below(&home.join("one"), None).root(), home);
}

#[test]
fn the_memory_of_a_project_that_is_gone_can_still_be_forgotten() {
    let rig = Rig::new();
    let id = rig.add(MemoryKind::Decision, "Use quince");
    fs::remove_dir_all(rig.project.root()).unwrap();
    assert_eq!(rig.memory.project_at(rig.project.root()).unwrap(), rig.project);
    assert_eq!(rig.memory.project_at(&rig.project.root().join("typo")).unwrap_err().code, ErrorCode::NotFound);
    rig.memory.change(None, MemoryChange::Forget { id }).unwrap();
    assert!(rig.files_holding("quince").is_empty());
}
