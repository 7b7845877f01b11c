//! The checks here share only the list of stacks with the code under test. They paint real pixels, a byte at a time.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use image::imageops::{FilterType, resize};
use image::{Rgb, RgbImage};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use reins_protocol::{SkinLook, SkinMode, SkinVariant};

use super::stock_variant;
use super::{picture, variant, with_background};
use crate::color::Color;
use crate::stacks::STACKS;
use crate::{Picture, resolve, token_names};

fn bytes(look: &SkinLook, token: &str) -> [u8; 4] {
    u32::from_str_radix(&format!("{}ff", look.tokens[token])[1..9], 16).unwrap().to_be_bytes()
}

fn blend(above: [u8; 4], share: f64, below: [u8; 3]) -> [u8; 3] {
    let opacity = f64::from(above[3]) / 255.0 * share;
    [0, 1, 2].map(|at| (f64::from(below[at]) + (f64::from(above[at]) - f64::from(below[at])) * opacity).round() as u8)
}

fn brightness(color: [u8; 3]) -> f64 {
    static LIGHT: LazyLock<Vec<f64>> = LazyLock::new(|| {
        let decode = |value: f64| if value > 0.04045 { ((value + 0.055) / 1.055).powf(2.4) } else { value / 12.92 };
        (0..=255).map(|byte| decode(f64::from(byte) / 255.0)).collect()
    });
    color.iter().zip([0.2126, 0.7152, 0.0722]).map(|(&byte, weight)| LIGHT[usize::from(byte)] * weight).sum::<f64>()
        + 0.05
}

fn opaque(look: &SkinLook, token: &str) -> [u8; 3] {
    let [red, green, blue, alpha] = bytes(look, token);
    assert_eq!(alpha, 255, "{token} is opaque");
    [red, green, blue]
}

/// The colours that a browser may show: the picture's own, and those of it enlarged and reduced.
fn shown_colors(picture: &Picture, ground: [u8; 3]) -> BTreeSet<[u8; 3]> {
    let pixels = image::load_from_memory(&picture.image.bytes).unwrap().into_rgba8();
    let (width, height) = pixels.dimensions();
    let flat = RgbImage::from_fn(width, height, |x, y| Rgb(blend(pixels[(x, y)].0, 1.0, ground)));
    let filter = if picture.image.extension() == "jpg" { FilterType::CatmullRom } else { FilterType::Triangle };
    let larger = resize(&flat, width * 5 / 3, height * 5 / 3, filter);
    let smaller = resize(&flat, width.div_ceil(3), height.div_ceil(3), FilterType::Triangle);
    [flat, larger, smaller].iter().flat_map(|image| image.pixels().map(|pixel| pixel.0)).collect()
}

pub(super) fn assert_readable(look: &SkinLook, picture: Option<&Picture>) {
    let ground = opaque(look, "ground");
    let paint = |colors: &BTreeSet<[u8; 3]>, token: &str, share: f64| -> BTreeSet<[u8; 3]> {
        let above = bytes(look, token);
        colors.iter().map(|&below| blend(above, share, below)).collect()
    };
    let window = paint(&picture.map_or([ground].into(), |picture| shown_colors(picture, ground)), "ground-veil", 1.0);
    let pane = paint(&window, "panel-veil", 1.0);
    for stack in STACKS.iter() {
        let base = match stack.base {
            "ground-veil" => window.clone(),
            "panel-veil" => pane.clone(),
            token => [opaque(look, token)].into(),
        };
        let grounds = stack.layers.iter().fold(base, |below, &(token, share)| paint(&below, token, share));
        let grounds: Vec<f64> = grounds.into_iter().map(brightness).collect();
        for token in &stack.texts {
            let text = brightness(opaque(look, token));
            let ratio = grounds.iter().map(|&ground| text.max(ground) / text.min(ground)).fold(21.0, f64::min);
            assert!(ratio >= 4.5, "{token} is at {ratio:.3} on {} {:?} in {:?}", stack.base, stack.layers, look.tokens);
        }
    }
}

fn any_color() -> impl Strategy<Value = [u8; 4]> {
    let channel = || prop_oneof![3 => any::<u8>(), 1 => Just(0), 1 => Just(255)];
    let rgb = prop_oneof![
        3 => [channel(), channel(), channel()],
        1 => (100..140u8).prop_map(|grey| [grey; 3]),
        1 => [0..60u8, 0..60u8, 0..90u8],
        1 => [200..=255u8, 200..=255u8, 170..=255u8],
    ];
    (rgb, prop_oneof![4 => Just(255), 1 => channel()]).prop_map(|([red, green, blue], alpha)| [red, green, blue, alpha])
}

/// From a few tokens to nearly all.
fn any_variant() -> impl Strategy<Value = SkinVariant> {
    let draws = prop::collection::vec((0..100u8, any_color()), token_names().count());
    (0..=100u8, draws).prop_map(|(share, draws)| {
        let given = token_names().zip(draws).filter(|(_, (draw, _))| *draw < share);
        let colors = given.map(|(token, (_, color))| (token.to_owned(), format!("#{:08x}", u32::from_be_bytes(color))));
        SkinVariant { colors: colors.collect(), background: None }
    })
}

/// Noise, blocks, stripes, a speck or a gradient, in a few colours.
fn any_picture() -> impl Strategy<Value = Picture> {
    let colors = prop::collection::vec(any_color(), 1..6);
    (colors, 0..5u8, 1..32u32, 1..20u32, any::<bool>()).prop_map(|(colors, pattern, width, height, translucent)| {
        let pick = |index: u32| colors[index as usize % colors.len()];
        picture(width, height, |x, y| {
            let [red, green, blue, alpha] = match pattern {
                0 => pick((x * 7919 + y * 104_729).wrapping_mul(2_654_435_761) >> 16),
                1 => pick(x / 8 + y / 8),
                2 => pick(x / 2),
                3 => pick(u32::from(x / 2 == width / 4 && y / 2 == height / 4)),
                _ => [0, 1, 2, 3]
                    .map(|at| ((u32::from(pick(0)[at]) * x + u32::from(pick(1)[at]) * (width - x)) / width) as u8),
            };
            [red, green, blue, if translucent { alpha } else { 255 }]
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(45),
        max_shrink_iters: 100,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn all_text_is_readable_in_any_palette(variant in any_variant(), mode in prop::sample::select(SkinMode::BOTH.to_vec())) {
        assert_readable(&resolve(&variant, mode, None).unwrap(), None);
    }

    #[test]
    fn all_text_is_readable_over_any_picture(
        variant in any_variant(),
        mode in prop::sample::select(SkinMode::BOTH.to_vec()),
        picture in any_picture(),
        strength in prop_oneof![3 => Just(100), 1 => 0..=100u8],
    ) {
        let look = resolve(&with_background(variant, strength), mode, Some(&picture.extremes)).unwrap();
        assert_readable(&look, Some(&picture));
    }
}

#[test]
#[should_panic(expected = "is at")]
fn the_check_notices_a_veil_that_is_too_thin() {
    let white = picture(8, 8, |_, _| [255; 4]);
    let mut look = resolve(&with_background(variant(&[]), 100), SkinMode::Dark, Some(&white.extremes)).unwrap();
    let veil = Color::parse(&look.tokens["ground-veil"]).unwrap();
    look.tokens.insert("ground-veil".to_owned(), veil.with_opacity(veil.opacity() - 0.03).to_string());
    assert_readable(&look, Some(&white));
}

#[test]
fn the_stock_looks_are_those_of_the_interface_and_need_no_change() {
    let css = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../ui/src/styles/tokens.css")).unwrap();
    for (mode, selector) in [(SkinMode::Light, ":root {"), (SkinMode::Dark, ":root[data-theme=\"dark\"] {")] {
        let block = css.split(selector).nth(1).unwrap().split('}').next().unwrap();
        let declared =
            block.lines().filter_map(|line| line.trim().strip_prefix("--")?.strip_suffix(';')?.split_once(": "));
        let colors: Vec<_> = declared.filter(|(_, value)| value.starts_with('#')).collect();
        assert_eq!(stock_variant(mode), variant(&colors));

        let look = resolve(&stock_variant(mode), mode, None).unwrap();
        assert_eq!(look.adjustments, []);
        assert_eq!((look.dark, look.veil), (mode == SkinMode::Dark, None));
        assert_eq!(look.tokens["panel-veil"], look.tokens["panel"]);
        assert_readable(&look, None);
    }
}

#[test]
fn text_that_is_too_dim_changes_as_little_as_it_can_and_keeps_its_hue() {
    let look = resolve(&variant(&[("panel", "#101418"), ("danger", "#801020")]), SkinMode::Dark, None).unwrap();
    let change = look.adjustments.iter().find(|change| change.token == "danger").unwrap();
    assert!(change.given && change.ratio_before < 2.0 && (4.5..4.6).contains(&change.ratio_after), "{change:?}");
    let [before, after] = [&change.before, &change.after].map(|color| Color::parse(color).unwrap().oklch());
    assert!(before.turn_to(after).abs() < 2.0 && after.is_colorful(), "{change:?}");
    assert_eq!(look.tokens["panel"], "#101418");
}

#[test]
fn a_picture_is_veiled_only_as_far_as_it_needs_and_its_strength_asks() {
    let veil = |picture: &Picture, mode, strength| {
        let colors = variant(&[("panel", if mode == SkinMode::Dark { "#181820" } else { "#f8f8f4" })]);
        let veil = resolve(&with_background(colors, strength), mode, Some(&picture.extremes)).unwrap().veil.unwrap();
        (veil.ground, veil.panel)
    };
    let night = picture(64, 64, |x, y| [x as u8 / 2, 24, 30 + y as u8, 255]);
    assert_eq!(veil(&night, SkinMode::Dark, 100), (0, 30));
    assert_eq!(veil(&night, SkinMode::Dark, 50).0, 50);
    assert_eq!(veil(&night, SkinMode::Dark, 0), (100, 100));

    let chessboard = picture(64, 64, |x, y| if (x / 8 + y / 8) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    for mode in SkinMode::BOTH {
        let (ground, panel) = veil(&chessboard, mode, 100);
        assert!((70..=85).contains(&ground) && panel <= 90, "{mode:?}: {ground}, {panel}");
    }
}
