//! What the skins in `built-in/` promise, beyond being valid.

use std::fs;
use std::path::{Path, PathBuf};

use reins_protocol::SkinMode;

use super::stock_variant;
use crate::readability::Scene;
use crate::stacks::STACKS;
use crate::{Skin, derive, manifest, resolve};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("built-in")
}

fn open(id: &str) -> Skin {
    Skin::open(&folder().join(id)).unwrap()
}

fn all() -> Vec<Skin> {
    let paths = fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.is_dir()).map(|path| Skin::open(&path).unwrap()).collect()
}

fn tagged(tag: &str) -> Vec<Skin> {
    all().into_iter().filter(|skin| skin.manifest.tags.iter().any(|found| found == tag)).collect()
}

#[test]
fn each_is_described_in_both_languages() {
    let skins = all();
    assert!(skins.len() >= 16);
    for Skin { manifest, .. } in skins {
        let words = [&manifest.name_zh, &manifest.description, &manifest.description_zh, &manifest.license];
        assert!(words.iter().all(|text| text.is_some()), "{}", manifest.id);
    }
}

#[test]
fn classic_palettes_are_credited() {
    let classics = tagged("classic");
    assert!(!classics.is_empty());
    for Skin { manifest, .. } in classics {
        assert!(manifest.credit.is_some_and(|credit| credit.contains("MIT")), "{}", manifest.id);
    }
}

/// Another test compares `stock_variant` with the interface's `tokens.css`.
#[test]
fn light_and_dark_are_the_stock_look() {
    for mode in SkinMode::BOTH {
        let skin = open(mode.name());
        let look = resolve(skin.manifest.variant(mode).unwrap(), mode, None).unwrap();
        assert_eq!(look.tokens, resolve(&stock_variant(mode), mode, None).unwrap().tokens);
    }
}

#[test]
fn high_contrast_has_text_at_seven_to_one_and_strong_borders() {
    for mode in SkinMode::BOTH {
        let skin = open(&format!("high-contrast-{}", mode.name()));
        let given = manifest::given_colors(skin.manifest.variant(mode).unwrap(), mode).unwrap();
        let dark = mode == SkinMode::Dark;
        let mut scene = Scene::new(derive::complete(&given, dark), dark);
        scene.protect(None);
        for token in STACKS.iter().flat_map(|stack| &stack.texts) {
            let ratio = scene.worst_ratio(token).unwrap();
            assert!(ratio >= 7.0, "{mode:?} {token} has {ratio}");
        }
        assert!(scene.palette["line"].contrast(scene.palette["panel"]) >= 7.0);
    }
}

#[test]
fn pictures_are_small_and_need_only_a_light_veil() {
    let skins = tagged("picture");
    assert!(skins.len() >= 6);
    for skin in skins {
        let id = &skin.manifest.id;
        assert!(skin.images.values().all(|bytes| bytes.len() < 120_000), "{id}");
        for resolved in skin.looks().unwrap() {
            let veil = resolved.look.veil.unwrap();
            assert!(veil.ground <= 25 && veil.panel <= 65, "{id} {:?} has {veil:?}", resolved.mode);
        }
    }
}
