mod built_in;
mod format;
mod making;
mod packages;
mod readability;

use std::io::Cursor;

use image::{ImageFormat, Rgba, RgbaImage};
use reins_protocol::{SkinBackground, SkinPosition, SkinVariant};

use crate::Picture;

fn png(image: &RgbaImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn picture(width: u32, height: u32, paint: impl Fn(u32, u32) -> [u8; 4]) -> Picture {
    Picture::decode("test.png", &png(&RgbaImage::from_fn(width, height, |x, y| Rgba(paint(x, y))))).unwrap()
}

fn variant(colors: &[(&str, &str)]) -> SkinVariant {
    let colors = colors.iter().map(|&(token, color)| (token.to_owned(), color.to_owned())).collect();
    SkinVariant { colors, background: None }
}

fn with_background(variant: SkinVariant, strength: u8) -> SkinVariant {
    let background = SkinBackground { image: "test.png".to_owned(), position: SkinPosition::Center, strength };
    SkinVariant { background: Some(background), ..variant }
}

fn stock_variant(mode: reins_protocol::SkinMode) -> reins_protocol::SkinVariant {
    crate::tokens::variant_of(&crate::tokens::stock(mode == reins_protocol::SkinMode::Dark))
}
