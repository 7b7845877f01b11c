use super::*;

#[test]
fn small_ignored_files_are_kept_and_ignored_folders_are_outside_with_no_repository() {
    for rules in [".env\n*.log\nbuild/\n", "\u{feff}.env\r\n\r\n*.log  \r\n[\r\nbuild/"] {
        let bench = Bench::with(&[(".gitignore", rules), (".env", "KEY=1"), ("build/a", ""), ("src/keep.log", "")]);
        bench.write("src/.gitignore", "!keep.log");
        bench.write("big.log", vec![0; MAX_IGNORED_BYTES as usize]);
        let id = bench.take();
        assert_eq!(
            bench.listing(&id),
            [
                ".env ignored",
                ".gitignore file",
                "big.log IgnoredLarge",
                "build IgnoredFolder",
                "src/.gitignore file",
                "src/keep.log file"
            ]
        );
        assert_eq!(bench.bytes(&id, ".env"), b"KEY=1");
        assert_eq!(bench.node(&id, "build/a"), Node::Outside(OutsideReason::IgnoredFolder));
    }
}

#[test]
fn a_private_file_is_known_by_any_spelling_of_its_path() {
    let bench = Bench::with(&[(".gitignore", "keys/"), ("keys/a", "")]);
    let (ignored, file) = (Ignored::in_folders(&[&bench.project]), bench.project.join("keys").join("a"));
    let shouted = PathBuf::from(file.to_str().unwrap().replace("my ", "MY "));
    for path in [file.canonicalize().unwrap(), file, shouted].into_iter().filter(|path| path.exists()) {
        assert!(ignored.holds(path.to_str().unwrap()), "{path:?}");
    }
    assert!(reins_protocol::is_named_private(r"C:\app\.env.local"));
}

#[test]
fn a_word_that_names_no_file_counts_only_if_it_looks_like_one() {
    let bench = Bench::with(&[(".gitignore", "bin/\nbuild\n*.log\n*.pem\nkeys/"), ("app/main", "")]);
    let ignored = Ignored::in_folders(&[&bench.project]);
    for word in ["#!/usr/bin/env", "~/.cargo/bin/x.sh", "https://a.test/bin/a.js", "build", "app/build", "console.log"]
    {
        assert!(!ignored.holds(word), "{word}");
    }
    assert!(ignored.holds("app/../gone.pem") && ignored.holds("keys/gone.txt"));
}

#[test]
fn a_changed_rule_creates_and_deletes_nothing() {
    let bench = Bench::with(&[(".gitignore", "old/"), ("x/old/a", ""), ("x/new/a", ""), ("x/note", "")]);
    bench.write("x/big", vec![0; MAX_IGNORED_BYTES as usize]);
    let before = bench.take_settled();
    bench.write(".gitignore", "new/\nnote\nbig");
    let after = bench.take();
    assert_eq!(
        bench.diff(&before, &after),
        [".gitignore file > file", "x/new folder > IgnoredFolder", "x/old IgnoredFolder > folder"]
    );
    assert_eq!(bench.node(&after, "x/big"), Node::Outside(OutsideReason::IgnoredLarge));
}

#[test]
fn tracked_files_are_kept_though_ignored_in_every_form_of_index() {
    for (init, then) in [
        ("init -q", "status"),
        ("init -q", "update-index --skip-worktree .gitignore"),
        ("init -q", "update-index --index-version 4"),
        ("init -q", "update-index --split-index"),
        ("init -q --object-format=sha256", "status"),
    ] {
        let long = format!("dist/deep/{}", "k".repeat(200));
        let bench = Bench::with(&[(".gitignore", "dist*/\n*.bin"), (&long, ""), ("dist/loose", ""), ("dist/o/x", "")]);
        bench.write("dist-old/x", "");
        bench.write("model.bin", vec![0; MAX_IGNORED_BYTES as usize]);
        bench.git("", init);
        assert_eq!(bench.node(&bench.take_settled(), &long), Node::Outside(OutsideReason::IgnoredFolder));
        bench.git("", "add -f .gitignore dist/deep model.bin");
        bench.git("", then);
        assert_eq!(
            bench.listing(&bench.take()),
            [
                ".git Repository",
                ".gitignore file",
                &format!("{long} file"),
                "dist/loose IgnoredFolder",
                "dist/o IgnoredFolder",
                "dist-old IgnoredFolder",
                "model.bin file"
            ],
            "{init}, {then}"
        );
    }
}

#[test]
fn a_broken_index_tracks_nothing() {
    let bench = Bench::with(&[(".gitignore", "a"), ("a", "")]);
    for index in [&b""[..], b"DIRC", b"DIRC\0\0\0\x04\xff\xff\xff\xff", &[b"DIRC\0\0\0\x04", &[0xff; 99][..]].concat()]
    {
        bench.write(".git/index", index);
        assert_eq!(bench.listing(&bench.take())[2], "a ignored");
    }
}

#[test]
fn nested_repositories_and_submodules_are_seen_into_by_their_own_rules() {
    let bench = Bench::with(&[(".gitignore", "*.txt\nvendor/"), ("nested/a.txt", ""), ("nested/out/x", "")]);
    bench.git("", "init -q");
    bench.git("nested", "init -q");
    bench.write("nested/.git/info/exclude", "out/");
    bench.git("nested", "add a.txt");
    bench.git("nested", "commit -qm first");
    bench.git("", "-c protocol.file.allow=always submodule add -f ./nested vendor/module");
    bench.write("vendor/module/.gitignore", "a.txt");
    bench.write("vendor/module/new", "");
    assert_eq!(
        bench.listing(&bench.take())[3..],
        [
            "nested/.git Repository",
            "nested/a.txt file",
            "nested/out IgnoredFolder",
            "vendor/module/.git Repository",
            "vendor/module/.gitignore file",
            "vendor/module/a.txt file",
            "vendor/module/new file"
        ]
    );
}

#[test]
fn a_repository_above_the_project_counts_unless_it_ignores_the_project() {
    let mut bench = Bench::with(&[(".gitignore", "/apps/web/out\nmine/"), ("apps/web/out/x", ""), ("mine/p/x", "")]);
    bench.git("", "init -q");
    let top = std::mem::take(&mut bench.project);
    for (project, expected) in [("apps/web", "out IgnoredFolder"), ("mine/p", "x file")] {
        bench.project = top.join(project);
        assert_eq!(bench.listing(&bench.take()), [expected]);
    }
}

#[test]
fn the_fingerprint_is_of_the_files_that_are_not_ignored() {
    let bench = Bench::with(&[(".gitignore", ".env\nout/"), ("a", "1")]);
    let fingerprint = || bench.snapshots.fingerprint(&bench.take()).unwrap();
    let first = fingerprint();
    [(".env", "new"), ("out/x", "new"), ("a", "1")].iter().for_each(|(path, text)| bench.write(path, text));
    fs::create_dir(bench.project.join("empty")).unwrap();
    assert_eq!(fingerprint(), first);
    fs::rename(bench.project.join("a"), bench.project.join("b")).unwrap();
    let moved = fingerprint();
    bench.write("b", "2");
    assert!(moved != first && fingerprint() != moved);
}
