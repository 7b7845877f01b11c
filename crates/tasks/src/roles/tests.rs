use super::*;

const SAMPLE: &str = "---\ndescription: Checks: the docs\nread-only: true\n---\n\nRead 文档.\n\n---\nThen report.\n";

fn folder_with(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    folder
}

#[test]
fn four_roles_are_built_in_and_two_of_them_only_read() {
    let roles = list(&folder_with(&[]).path().join("absent")).unwrap();
    assert!(roles.iter().all(|role| role.built_in && role.problem.is_none() && !role.description.is_empty()));
    let seen: Vec<_> = roles.iter().map(|role| (role.name.as_str(), role.read_only)).collect();
    assert_eq!(seen, [("architect", true), ("implementer", false), ("tester", false), ("reviewer", true)]);
}

#[test]
fn a_file_replaces_a_built_in_role_or_adds_one() {
    let files: [(&str, &[u8]); 4] =
        [("Tester.MD", b"Only fuzz."), ("文档 作者.md", SAMPLE.as_bytes()), ("tester.md.bak", b""), (".#a.md", b"")];
    let folder = folder_with(&files);
    assert_eq!(list(folder.path()).unwrap().len(), 5);
    let tester = find(folder.path(), " TESTER").unwrap();
    assert_eq!((tester.instructions.as_str(), tester.built_in, tester.path.is_some()), ("Only fuzz.", true, true));
    assert!(!find(folder.path(), "文档 作者").unwrap().built_in);
    assert_eq!(find(folder.path(), "cook").unwrap_err().code, ErrorCode::NotFound);
}

#[test]
fn a_file_as_people_save_it_reads_as_the_clean_one_does() {
    let utf16 = format!("\u{FEFF}{SAMPLE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        SAMPLE.to_owned(),
        format!("\u{FEFF}\n\n{SAMPLE}"),
        SAMPLE.replace('\n', "\r\n"),
        SAMPLE.replace('\n', "\r"),
        SAMPLE.replace("read-only: true\n---", "\n# Mine\n  Read_Only ：\u{A0}YES # safer\n---  "),
        SAMPLE.replace("Checks: the docs", "“Checks: the docs”"),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let role = from_bytes("docs", &bytes);
        assert_eq!(
            (role.description.as_str(), role.read_only, role.instructions.as_str(), role.problem),
            ("Checks: the docs", true, "Read 文档.\n\n---\nThen report.", None)
        );
    }
}

#[test]
fn a_broken_file_is_reported_with_its_line_and_not_replaced_by_the_built_in_role() {
    let broken: [(&[u8], Option<u32>); 9] = [
        (b"---\nred-only: true\n---\nGo.", Some(2)),
        (b"---\nread-only: maybe\n---\nGo.", Some(2)),
        (b"---\nread-only: true\nreadonly: false\n---\nGo.", Some(3)),
        (b"\n---\nread-only: true\nGo.", Some(2)),
        (b"# Title\n---\nread-only: true\n---\nGo.", Some(3)),
        (b"Go.\nCaf\xE9", Some(2)),
        (b"Go\x1b[2J", Some(1)),
        (b"---\n---\n", None),
        (&[b'a'; MAX_BYTES + 1], None),
    ];
    for (bytes, line) in broken {
        let folder = folder_with(&[("reviewer.md", bytes)]);
        assert_eq!(list(folder.path()).unwrap()[3].problem.as_ref().map(|problem| problem.line), Some(line));
        assert!(find(folder.path(), "reviewer").unwrap_err().message.contains("reviewer.md"));
        assert_eq!(fs::read(folder.path().join("reviewer.md")).unwrap(), bytes);
    }
}

#[test]
fn a_name_cannot_lead_out_of_the_folder() {
    for name in ["", "../up", "a/b", "a\\b", "a.b", &"a".repeat(MAX_NAME + 1)] {
        assert!(draft(name, "Go.").unwrap_err().message.ends_with(NAME_RULE), "{name}");
    }
}
