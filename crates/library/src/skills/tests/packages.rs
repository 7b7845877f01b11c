use std::io::{Cursor, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::*;

/// A text that starts with `->` makes a link.
fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (path, content) in files {
        if let Some(target) = content.strip_prefix("->") {
            zip.add_symlink(*path, target, options).unwrap();
        } else {
            zip.start_file(*path, options).unwrap();
            zip.write_all(content.as_bytes()).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

fn make_pack(user: &User) {
    user.skill("pack/skills/plan", "See ../review/list.md");
    user.skill("pack/skills/review", "");
    user.skill("pack/skills/review/examples/inner", "");
    user.skill("pack/tests/fixture", "");
    user.write("pack/NOTES.md", "Shared");
    user.link("pack/AGENTS.md", "./NOTES.md");
    user.link("pack/skills/review/list.md", "../../NOTES.md");
    let script = user.write("pack/skills/plan/scripts/run", "#!/bin/sh\n");
    fs::set_permissions(script, fs::Permissions::from_mode(0o755)).unwrap();
}

#[track_caller]
fn installs_as_the_pack(user: &User, source: &str) {
    let added = user.add(source, &["codex"]).unwrap();
    assert_eq!(added.skills.iter().map(|skill| skill.name.as_str()).collect::<Vec<_>>(), ["plan", "review"]);
    assert_eq!(user.read("home/.codex/skills/plan/SKILL.md"), text("plan", "See ../review/list.md"));
    assert_eq!(user.read("home/.codex/skills/plan/../review/list.md"), "Shared");
    let mode = |path: &str| user.root.join("home/.codex/skills/plan").join(path).metadata().unwrap().mode() & 0o100;
    assert_eq!((mode("scripts/run"), mode("SKILL.md")), (0o100, 0));
    assert!(!user.add(source, &["codex"]).unwrap().changed);
}

#[test]
fn a_pack_installs_from_a_folder() {
    let user = User::new();
    make_pack(&user);
    installs_as_the_pack(&user, "pack");
}

#[test]
fn a_pack_installs_from_a_zip_as_windows_and_macos_make_them() {
    let user = User::new();
    let files = [
        (r"pack-main\skills\plan\skill.md", &*text("plan", "See ../review/list.md")),
        ("pack-main/skills/plan/scripts/run", "#!/bin/sh\n"),
        ("pack-main/skills/review/SKILL.md", &text("review", "")),
        ("pack-main/skills/review/list.md", "->../../NOTES.md"),
        ("pack-main/NOTES.md", "Shared"),
        ("pack-main/template/SKILL.md", "Not one"),
        ("__MACOSX/pack-main/skills/x/SKILL.md", ""),
    ];
    user.write("我的 pack.ZIP", zip(&files));
    installs_as_the_pack(&user, "我的 pack.ZIP");
}

#[test]
fn a_pack_installs_from_git_and_nothing_runs() {
    let user = User::new();
    make_pack(&user);
    user.write("pack/.gitattributes", "* filter=spy\n");
    let git = |args: &str| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=T", "-c", "user.email=t@example.invalid", "-c", "maintenance.auto=false"]);
        git.args(args.split(' ')).current_dir(user.root.join("pack")).env_clear().envs(user.env().vars());
        assert!(git.output().unwrap().status.success(), "{args}");
    };
    let submodule = format!("update-index --add --cacheinfo 160000,{},skills/plan/sub", "1".repeat(40));
    ["init -b v1", "add .", &submodule, "commit -m one", "switch --orphan empty"].into_iter().for_each(git);
    for hook in ["post-checkout", "reference-transaction"] {
        let hook = user.write(&format!("home/hooks/{hook}"), "#!/bin/sh\ntouch ~/ran\n");
        fs::set_permissions(hook, fs::Permissions::from_mode(0o755)).unwrap();
    }
    user.write("home/.gitconfig", "[core]\nhooksPath = ~/hooks\n[filter \"spy\"]\nsmudge = touch ~/ran\n");

    let url = format!("file://{}/pack", user.root.display());
    installs_as_the_pack(&user, &format!("{url}#v1"));
    assert!(!user.root.join("home/ran").exists());
    assert!(user.refusal(&format!("{url}#v9")).contains("could not clone"));
}

#[test]
fn a_path_or_a_link_that_escapes_is_refused() {
    let user = User::new();
    let skill = text("a", "");
    for entry in [
        ("../up", ""),
        (r"a\..\..\up", ""),
        ("/root", ""),
        ("C:/x", ""),
        ("a/.. /x", ""),
        ("a/out", "->../../secret"),
        ("a/out", "->/secret"),
    ] {
        user.write("p.zip", zip(&[("a/SKILL.md", &skill), entry]));
        assert!(user.refusal("p.zip").contains("escapes the package"), "{entry:?}");
    }
    for entry in [("a/loop", "->."), ("a/loop", "->loop"), ("a/gone", "->nothing")] {
        user.write("p.zip", zip(&[("a/SKILL.md", &skill), entry]));
        assert!(user.refusal("p.zip").contains("nowhere, or in a circle"), "{entry:?}");
    }
    user.skill("a", "");
    user.write("diary", "");
    user.link("a/notes", "diary");
    assert!(user.refusal("a").contains("notes escapes the package"));
}

#[test]
fn a_package_over_the_limit_is_refused_before_it_is_read() {
    let user = User::new();
    user.skill("a", "");
    fs::File::create(user.root.join("a/big")).unwrap().set_len((50 << 20) + 1).unwrap();
    assert_eq!([user.refusal("a"), user.refusal("a/big")], ["The package is over 50 MB"; 2]);

    let honest = zip(&[("big", "12345678"), ("SKILL.md", &text("a", ""))]);
    let size_at = honest.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap() + 24;
    for (claimed, cause) in [(51u32 << 20, "over 50 MB"), (2, "cannot be unpacked")] {
        let mut patched = honest.clone();
        patched[size_at..size_at + 4].copy_from_slice(&claimed.to_le_bytes());
        user.write("p.zip", patched);
        assert!(user.refusal("p.zip").contains(cause), "{}", user.refusal("p.zip"));
    }
}

#[test]
fn what_holds_no_skill_or_a_bad_one_is_refused_whole() {
    let user = User::new();
    user.write("notes/README.md", "# Notes\nWords");
    assert!(user.refusal("notes").contains("holds no SKILL.md"));
    assert!(user.refusal("notes/README.md").contains("neither"));
    user.skill("pack/good", "");
    user.write("pack/bad/SKILL.md", text("../bad", ""));
    assert!(user.refusal("pack").starts_with("bad/SKILL.md cannot be installed"));
    user.write("pack/bad/SKILL.md", text("good", "Other"));
    assert!(user.refusal("pack").contains("two skills named good"));
}
