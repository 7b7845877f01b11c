use super::super::manifest::Manifest;
use super::*;

const CLEAN: &str = "---\nname: tidy\ndescription: \"Use when: 整理\"\n---\n# Tidy\n\nSteps\n";

fn installed(bytes: impl AsRef<[u8]>) -> Result<String> {
    let mut manifest = Manifest::read(bytes.as_ref(), None)?;
    manifest.settle_name()?;
    Ok(manifest.text())
}

#[test]
fn the_way_that_it_was_saved_changes_nothing() {
    let bare = CLEAN.replace('"', "");
    let windows = format!("\u{feff}{}", bare.replace('\n', "\r\n"));
    for variant in [
        CLEAN,
        &bare,
        &windows,
        &bare.replace('\n', "\r"),
        &format!("\n\n{}", bare.replace("---", "--- ")),
        &bare.replace("name: ", "Name:").replace("description: ", "Description："),
        &bare.replace("when: ", "when:\n  "),
        &bare.replace("description: ", "description:\n"),
    ] {
        assert_eq!(installed(variant).unwrap(), CLEAN, "{variant:?}");
    }
    assert_eq!(installed(windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap(), CLEAN);
}

#[test]
fn a_sound_file_keeps_its_bytes() {
    let sound =
        "---\n# Mine\nname: 'a'\ndescription: >-\n  One: two\n\n  three\nallowed-tools:\n- Read\n---\n---\nBody";
    assert_eq!(installed(sound).unwrap(), sound);
    let manifest = Manifest::read(sound.as_bytes(), None).unwrap();
    assert_eq!((manifest.description.as_str(), manifest.faults.len()), ("One: two three", 0));
}

#[test]
fn only_the_entries_that_are_not_yaml_are_rewritten() {
    let loose =
        "---\nname: 2048\ndescription: [WIP]\nargument-hint: [a] [b]\nmetadata:\n\tnote: x: y\n\tn: 1\nok: true\n---\n";
    let strict = "---\nname: \"2048\"\ndescription: \"[WIP]\"\nargument-hint: \"[a] [b]\"\n\
        metadata:\n  note: \"x: y\"\n  n: 1\nok: true\n---\n";
    assert_eq!(installed(loose).unwrap(), strict);
}

#[test]
fn what_harnesses_require_is_filled_in_and_kept_within_their_limits() {
    assert_eq!(
        installed("# Fix Bugs\n\nFinds the cause.\n").unwrap(),
        "---\nname: \"fix-bugs\"\ndescription: \"Finds the cause.\"\n---\n# Fix Bugs\n\nFinds the cause.\n"
    );
    let long = installed(format!("---\nname: a\ndescription: {}\n---\n", "长".repeat(2000))).unwrap();
    assert_eq!(long.matches('长').count(), 1024);
}

#[test]
fn a_name_that_is_no_safe_folder_is_refused() {
    for name in ["../up", "a/b", r"a\b", "..", ".hidden", "-rf", "C:x", "nul.txt", "COM1", "end.", &"n".repeat(65)] {
        let refusal = installed(text(&format!("'{name}'"), "").replace("About '", "")).unwrap_err();
        assert!(refusal.message.contains("not a safe name"), "{name}: {refusal}");
    }
}

#[test]
fn what_cannot_be_mended_says_why() {
    let nested = format!("---\nname: a\ndescription: b\n{}\n---\n", "[".repeat(500));
    assert!(installed(nested).is_ok_and(|text| text.contains("description: \"b [[[")));
    for (bytes, cause) in [
        (&b""[..], "no name"),
        (b"---\nname: a\n", "never ends"),
        (b"---\nname: a\n---\n", "no description"),
        (b"---\nname: a\nname: b\n---\n", "not YAML"),
        (b"---\nname: caf\xe9\n---\n", "not UTF-8"),
    ] {
        assert!(installed(bytes).unwrap_err().message.contains(cause), "{cause}");
    }
}
