//! Images in prompts: checked and scaled once, and kept as blobs.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, Limits};
use reins_protocol::{Image, ReinsError, Result};
use reins_store::Store;

pub const MAX_IMAGE_BYTES: usize = 25_000_000;
const MAX_PIXELS: u64 = 100_000_000;
/// The strictest provider takes 2,000 pixels a side in a long conversation, and 5 MB after base64.
const SENT_SIDE: u32 = 2000;
const SENT_BYTES: usize = 3_500_000;

pub async fn add_image(store: &Store, name: String, bytes: Vec<u8>) -> Result<Image> {
    let fitted = tokio::task::spawn_blocking(move || fit(bytes)).await.map_err(ReinsError::internal)?;
    let (bytes, format) = fitted.map_err(|reason| {
        ReinsError::invalid(format!("{name} {reason}"))
            .hint("Attach a PNG, JPEG, GIF or WebP of up to 25 MB and 100 megapixels.")
    })?;
    Ok(Image { name, media_type: format.to_mime_type().to_owned(), blob: store.put_blob(bytes).await? })
}

fn fit(bytes: Vec<u8>) -> Result<(Vec<u8>, ImageFormat), &'static str> {
    const NOT_AN_IMAGE: &str = "is not an image that Reins can read";
    if bytes.len() > MAX_IMAGE_BYTES {
        return Err("is over 25 MB");
    }
    let format = image::guess_format(&bytes).map_err(|_| NOT_AN_IMAGE)?;
    let reader = || ImageReader::with_format(Cursor::new(&bytes), format);
    let (width, height) = reader().into_dimensions().map_err(|_| NOT_AN_IMAGE)?;
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err("is over 100 megapixels");
    }
    // Decoded even when it is sent as it is: a provider that is given a broken image rejects every later turn too.
    let image = decode_upright(reader()).map_err(|_| NOT_AN_IMAGE)?;
    if width.max(height) <= SENT_SIDE && bytes.len() <= SENT_BYTES {
        return Ok((bytes, format));
    }
    shrink(image, format).map_err(|_| NOT_AN_IMAGE)
}

fn decode_upright(mut reader: ImageReader<Cursor<&Vec<u8>>>) -> ImageResult<DynamicImage> {
    // The pixel count has been checked.
    reader.limits(Limits::no_limits());
    let mut decoder = reader.into_decoder()?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// Screenshots stay lossless while they fit.
fn shrink(mut image: DynamicImage, source: ImageFormat) -> ImageResult<(Vec<u8>, ImageFormat)> {
    if image.width().max(image.height()) > SENT_SIDE {
        image = image.thumbnail(SENT_SIDE, SENT_SIDE);
    }
    let encode = |image: DynamicImage, format| {
        let mut bytes = Cursor::new(Vec::new());
        image.write_to(&mut bytes, format).map(|()| (bytes.into_inner(), format))
    };
    if source != ImageFormat::Jpeg {
        let lossless = encode(image.to_rgba8().into(), ImageFormat::Png)?;
        if lossless.0.len() <= SENT_BYTES {
            return Ok(lossless);
        }
    }
    loop {
        let lossy = encode(image.to_rgb8().into(), ImageFormat::Jpeg)?;
        if lossy.0.len() <= SENT_BYTES {
            return Ok(lossy);
        }
        // Only noise and the like get here.
        image = image.thumbnail(image.width() * 3 / 4, image.height() * 3 / 4);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn png(width: u32, height: u32) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        DynamicImage::new_luma8(width, height).write_to(&mut bytes, ImageFormat::Png).unwrap();
        bytes.into_inner()
    }

    #[test]
    fn a_small_image_is_untouched_and_a_large_one_is_scaled() {
        assert_eq!(fit(png(4, 4)), Ok((png(4, 4), ImageFormat::Png)));
        let scaled = image::load_from_memory(&fit(png(4000, 100)).unwrap().0).unwrap();
        assert_eq!((scaled.width(), scaled.height()), (2000, 50));
    }

    #[test]
    fn what_is_too_big_or_no_image_is_refused() {
        assert_eq!(fit(vec![0; MAX_IMAGE_BYTES + 1]), Err("is over 25 MB"));
        assert_eq!(fit(b"plain text".to_vec()), Err("is not an image that Reins can read"));
        assert_eq!(fit(png(64, 64)[..60].to_vec()), Err("is not an image that Reins can read"));
        let huge_gif = b"GIF89a\xff\xff\xff\xff\0\0\0,\0\0\0\0\x01\0\x01\0\x80\0\0\0\0\0\0\x02\x02D\x01\0;";
        assert_eq!(fit(huge_gif.to_vec()), Err("is over 100 megapixels"));
    }
}
