use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use reins_protocol::{ErrorCode, FileContent};
use tempfile::TempDir;

use crate::index::Index;
use crate::{Finder, list, read};

fn project(files: &[&str]) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let root = dunce::canonicalize(folder.path()).unwrap();
    for file in files {
        fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
        fs::write(root.join(file), "").unwrap();
    }
    (folder, root)
}

fn found(finder: &Finder, root: &Path, query: &str) -> Vec<String> {
    finder.find(root, query, 10).files.into_iter().map(|file| file.path).collect()
}

#[test]
fn names_rank_above_folders_and_ignored_files_are_left_out() {
    let (_keep, root) =
        project(&["main/x.rs", "src/main.rs", "out/main.o", ".git/main", ".env", "文档/说明.md", "a/[id]!.ts"]);
    fs::write(root.join(".gitignore"), "out").unwrap();
    let finder = Finder::default();
    assert_eq!(found(&finder, &root, "MAIN"), ["src/main.rs", "main/x.rs"]);
    assert_eq!(found(&finder, &root, "rs src"), ["src/main.rs"]);
    assert_eq!(found(&finder, &root, "!"), ["a/[id]!.ts"]);
    assert_eq!(found(&finder, &root, "")[..2], [".env", ".gitignore"]);
    assert_eq!(finder.find(&root, "说明", 1).files[0].matched, [3, 4]);
    assert_eq!(finder.find(&root, "main", 0).files, []);
}

#[test]
fn a_new_file_is_found_soon() {
    let (_keep, root) = project(&["src/old.rs"]);
    let finder = Finder::default();
    assert_eq!(found(&finder, &root, "fresh"), [""; 0]);
    // Past the tick of the file system's clock.
    std::thread::sleep(Duration::from_millis(600));
    fs::write(root.join("src/fresh.rs"), "").unwrap();
    assert_eq!(found(&finder, &root, "fresh"), ["src/fresh.rs"]);
}

#[test]
fn a_walk_stops_at_its_cap_and_says_so() {
    let (_keep, root) = project(&["a", "b", "c", "d"]);
    assert!(!Index::walk(&root, 3).complete);
    assert!(Index::walk(&root, 5).complete);
}

#[test]
#[ignore = "a measurement: see docs/files-and-terminals.md"]
fn measure_100_000_files() {
    let names = (0..100_000).map(|n| format!("packages/pkg{}/src/module{}/component{n}.tsx", n / 1000, n / 20));
    let names: Vec<_> = names.collect();
    let (_keep, root) = project(&names.iter().map(String::as_str).collect::<Vec<_>>());
    let finder = Finder::default();
    for query in ["", "c", "comp4242", "pkg7 mod 99", "zzz"] {
        let began = Instant::now();
        assert!(finder.find(&root, query, 50).complete);
        println!("{query:?}: {:?}", began.elapsed());
    }
}

#[test]
fn a_listing_is_in_natural_order() {
    let (_keep, root) = project(&["b10", "B2", "a", "src/x", ".git/HEAD"]);
    let entries = list(&root).unwrap();
    assert_eq!(entries.folders, ["src"]);
    assert_eq!(entries.files, ["a", "B2", "b10"]);
}

#[test]
fn content_is_told_by_its_bytes() {
    let (_keep, root) = project(&[]);
    let content = |bytes: &[u8]| {
        fs::write(root.join("file.png"), bytes).unwrap();
        read(&root, Path::new("file.png"), false).unwrap().content
    };
    let text = |text: &str| FileContent::Text { text: text.to_owned() };
    assert_eq!(content(b"\xEF\xBB\xBFhi \xFF"), text("hi \u{FFFD}"));
    assert_eq!(content(b"\xFF\xFEh\0i\0"), text("hi"));
    assert_eq!(content(b"\x7FELF\0"), FileContent::Binary);
    assert_eq!(content(&vec![b'a'; 5 << 20]), FileContent::TooLarge);
    let gif =
        |size: &[u8]| [b"GIF89a", size, b"\x80\0\0\0\0\0\xFF\xFF\xFF,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;"].concat();
    assert!(
        matches!(content(&gif(b"\x01\0\x01\0")), FileContent::Image { media_type, .. } if media_type == "image/gif")
    );
    assert_eq!(content(&gif(b"\xFF\xFF\xFF\xFF")), FileContent::TooLarge);
    assert_eq!(read(&root, Path::new("gone"), false).unwrap_err().code, ErrorCode::NotFound);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use reins_process::Environment;

    use super::*;
    use crate::editor_command;

    #[test]
    fn what_lies_outside_is_read_only_on_request_and_a_pipe_never() {
        let (_keep, outer) = project(&["project/a", "note"]);
        let root = outer.join("project");
        symlink(outer.join("note"), root.join("link")).unwrap();
        for path in ["../note", "link"].map(Path::new) {
            let view = read(&root, path, false).unwrap();
            assert_eq!((Path::new(&view.path), view.content), (&*outer.join("note"), FileContent::Outside));
            assert_eq!(read(&root, path, true).unwrap().content, FileContent::Text { text: String::new() });
        }
        assert!(std::process::Command::new("mkfifo").arg(root.join("pipe")).status().unwrap().success());
        assert_eq!(read(&root, Path::new("pipe"), false).unwrap().content, FileContent::Special);
    }

    #[test]
    fn a_path_reaches_the_editor_as_one_argument() {
        let (_keep, bin) = project(&["zed", "vim", "my editor"]);
        for name in ["zed", "vim", "my editor"] {
            fs::set_permissions(bin.join(name), fs::Permissions::from_mode(0o755)).unwrap();
        }
        let env = Environment::from_vars([("PATH", bin.to_str().unwrap()), ("VISUAL", "vim"), ("EDITOR", "zed -w")]);
        let command = |setting| editor_command(setting, &env, Path::new("/p/$(a) {line}.rs"), Some(7));
        assert_eq!(command("").unwrap().program, bin.join("zed"));
        assert_eq!(command("").unwrap().args, ["/p/$(a) {line}.rs:7"]);
        assert_eq!(command("my editor").unwrap().args, ["/p/$(a) {line}.rs"]);
        assert_eq!(command("'my editor' -l{line} {file}").unwrap().args, ["-l7", "/p/$(a) {line}.rs"]);
        assert_eq!(command("{file}").unwrap_err().code, ErrorCode::NotInstalled);
        assert_eq!(command("zed '").unwrap_err().code, ErrorCode::Invalid);
    }
}
