//! The fuzz target for skins. An input is tried as a manifest, a package, a catalog's index and a VS Code theme.

use std::io::{Cursor, Write};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{ImageFormat, RgbaImage};
use reins_protocol::{Result, SkinManifest};
use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::market::read_index;
use crate::text::is_unsafe;
use crate::{Skin, check_id, import_vscode, manifest_json, parse_manifest, resolve};

pub fn run(input: &[u8], scratch: &Path) {
    if let Some(manifest) = refusable(parse_manifest(input)) {
        assert_eq!(parse_manifest(manifest_json(&manifest).as_bytes()).as_ref(), Ok(&manifest));
        wear(&manifest);
    }
    // A change to a zip's bytes mostly breaks a checksum, so one is also made from a list of its files.
    let zipped = serde_json::from_slice::<Vec<(String, Value)>>(input).ok().and_then(|files| zip(&files));
    let skins = [Skin::unpack("a.zip", zipped.as_deref().unwrap_or(input)), import_vscode("a.json", input)];
    for skin in skins.into_iter().filter_map(refusable) {
        let packed = skin.pack().expect("a skin that was accepted can be packed");
        assert_eq!(Skin::unpack("a.zip", &packed).expect("what was packed can be unpacked").manifest, skin.manifest);
        for path in skin.files().expect("it was just packed").keys() {
            assert!(Path::new(path).components().all(|part| matches!(part, std::path::Component::Normal(_))), "{path}");
        }
        wear(&skin.manifest);
    }
    for (manifest, url) in read_index("https://skins.invalid/index.json", input, scratch).unwrap_or_default() {
        assert!(check_id(&manifest.id).is_ok() && url.starts_with("https://"), "{url}");
    }
}

/// A refusal is shown in a terminal.
fn refusable<T>(outcome: Result<T>) -> Option<T> {
    outcome.inspect_err(|error| assert!(!error.message.contains(is_unsafe), "{:?}", error.message)).ok()
}

/// Its tokens go into a style sheet.
fn wear(manifest: &SkinManifest) {
    for (mode, variant) in manifest.variants() {
        let look = resolve(variant, mode, None).expect("a manifest that was accepted can be worn");
        let is_hex = |digits: &str| matches!(digits.len(), 6 | 8) && digits.bytes().all(|c| c.is_ascii_hexdigit());
        assert!(look.tokens.values().all(|color| color.strip_prefix('#').is_some_and(is_hex)), "{:?}", look.tokens);
    }
}

/// A file with no content is a picture.
fn zip(files: &[(String, Value)]) -> Option<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(name, SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored)).ok()?;
        zip.write_all(&if content.is_null() { picture() } else { content.to_string().into_bytes() }).ok()?;
    }
    Some(zip.finish().ok()?.into_inner())
}

fn picture() -> Vec<u8> {
    let mut png = Cursor::new(Vec::new());
    RgbaImage::new(2, 2).write_to(&mut png, ImageFormat::Png).expect("memory can be written to");
    png.into_inner()
}

/// The built-in skins as they are, and a small one in each of the other forms.
pub fn seeds() -> Vec<Vec<u8>> {
    let folders =
        std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("built-in")).expect("it is in the checkout");
    let built_in = folders.flatten().filter_map(|folder| std::fs::read(folder.path().join("skin.json")).ok());
    let mut values: Vec<Value> = built_in.filter_map(|text| serde_json::from_slice(&text).ok()).collect();

    let colors =
        json!({"panel": "oklch(20% 0.05 250 / 90%)", "ink": "hsl(10deg, 5%, 90%)", "accent": "rgb(1 2 3 / .5)"});
    let small = json!({"id": "small", "name": "小", "dark": {"colors": colors, "background": {"image": "a/b.png"}}});
    let files = [("top/skin.json".to_owned(), small.clone()), ("top/a/b.png".to_owned(), Value::Null)];
    let mut entry = small.clone();
    (entry["url"], entry["sha256"], entry["size"]) = (json!("small.zip"), json!("0".repeat(64)), json!(1));
    entry["thumbnails"] = json!({"a/b.png": BASE64_STANDARD.encode(picture())});
    let theme = json!({
        "name": "Theme", "type": "dark", "colors": {"editor.background": "#101820", "focusBorder": "#40a0e080"},
        "tokenColors": [{"scope": ["comment", "string, keyword.control"], "settings": {"foreground": "#8090a0"}}],
    });
    values.extend([small, json!(files), json!({"format": 1, "name": "Catalog", "skins": [entry]}), theme]);
    values.iter().map(|value| value.to_string().into_bytes()).chain(zip(&files)).collect()
}

#[test]
fn the_seeds_pass_and_each_form_is_accepted() {
    let (seeds, scratch) = (seeds(), tempfile::tempdir().unwrap());
    let [.., manifest, _, index, theme, package] = &seeds[..] else { panic!("too few seeds") };
    seeds[seeds.len() - 6..].iter().for_each(|seed| run(seed, scratch.path()));
    parse_manifest(manifest).unwrap();
    assert_eq!(read_index("https://skins.invalid/index.json", index, scratch.path()).unwrap().len(), 1);
    import_vscode("a.json", theme).unwrap();
    Skin::unpack("a.zip", package).unwrap();
}
