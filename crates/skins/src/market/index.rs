//! Reads a catalog's index. An entry is a skin's manifest with a few more keys, and is trusted no more than one.

use std::collections::BTreeMap;
use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use reins_protocol::{ReinsError, Result, SkinFault, SkinManifest};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::location::Location;
use super::pictures::{Pictures, pictures_of};
use super::{built_in, disk};
use crate::text::is_unsafe;
use crate::{MAX_PACKAGE_BYTES, Skin, parse_manifest, parse_version};

pub const INDEX_FORMAT: u32 = 1;
pub const MAX_INDEX_BYTES: u64 = 20_000_000;
pub const MAX_OFFERS: usize = 1000;
const MAX_THUMBNAIL_SIDE: u32 = 480;
const MAX_THUMBNAIL_BYTES: usize = 100_000;
const MAX_NAME_LENGTH: usize = 80;

#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    pub name: Option<String>,
    pub offers: Vec<Offer>,
    pub skipped: Vec<SkinFault>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Offer {
    /// Its pictures are the thumbnails.
    pub manifest: SkinManifest,
    pub url: String,
    pub sha256: String,
    pub size: Option<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "an object with `skins`")]
pub struct IndexFile<E> {
    pub format: Option<u32>,
    pub name: Option<String>,
    pub skins: Vec<E>,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "an object")]
pub struct Entry {
    #[serde(flatten)]
    pub manifest: Map<String, Value>,
    pub url: String,
    pub sha256: String,
    pub size: Option<u64>,
    /// In base64, by the path that the manifest has for each picture.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub thumbnails: BTreeMap<String, String>,
}

pub fn parse<E: serde::de::DeserializeOwned>(name: impl std::fmt::Display, bytes: &[u8]) -> Result<IndexFile<E>> {
    serde_json::from_slice(bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes)).map_err(|error| {
        ReinsError::invalid(format!("{name} is not a catalog's index: {error}"))
            .hint("Name the index.json that `reins skin index` wrote.")
    })
}

/// An entry with a fault costs only itself. Of several versions of a skin, the newest is offered.
pub fn read(location: &Location, bytes: &[u8], pictures: &Pictures) -> Result<Index> {
    // Entries stay text until they are counted.
    let file: IndexFile<Box<serde_json::value::RawValue>> = parse(location, bytes)?;
    if file.format.is_some_and(|format| format > INDEX_FORMAT) {
        return Err(ReinsError::invalid(format!("{location} was written for a newer Reins")).hint("Update Reins."));
    }
    if file.skins.len() > MAX_OFFERS {
        return Err(ReinsError::invalid(format!("{location} has more than {MAX_OFFERS} skins")));
    }
    let (mut offers, mut skipped) = (Vec::<Offer>::new(), Vec::new());
    for (position, entry) in file.skins.iter().enumerate() {
        match offer(location, entry.get(), pictures) {
            Ok(new) => match offers.iter_mut().find(|old| old.manifest.id == new.manifest.id) {
                Some(old) if parse_version(&new.manifest.version) > parse_version(&old.manifest.version) => *old = new,
                Some(_) => {}
                None => offers.push(new),
            },
            Err(error) => {
                let id = id_of(entry.get()).unwrap_or_else(|| format!("#{}", position + 1));
                skipped.push(SkinFault { id, message: error.message });
            }
        }
    }
    Ok(Index { name: file.name.as_deref().and_then(one_line), offers, skipped })
}

fn offer(location: &Location, entry: &str, pictures: &Pictures) -> Result<Offer> {
    let Entry { manifest, url, sha256, size, thumbnails } = serde_json::from_str(entry)
        .map_err(|error| ReinsError::invalid(format!("Its entry cannot be read: {error}")))?;
    let mut manifest = parse_manifest(Value::Object(manifest).to_string().as_bytes())?;
    let sha256 = sha256.trim().to_lowercase();
    if !disk::is_sha256(&sha256) {
        return Err(ReinsError::invalid("Its `sha256` is not 64 hexadecimal digits"));
    }
    if size.is_some_and(|size| size > MAX_PACKAGE_BYTES) {
        return Err(disk::too_large("Its package", MAX_PACKAGE_BYTES));
    }
    if built_in::get(&manifest.id).is_some() {
        return Err(ReinsError::invalid("Its id belongs to a built-in skin"));
    }
    location.follow(&url)?;

    for variant in manifest.light.iter_mut().chain(&mut manifest.dark) {
        variant.background.take_if(|background| !thumbnails.contains_key(&background.image));
    }
    let used = thumbnails.iter().filter(|(path, _)| pictures_of(&manifest).any(|used| used == *path));
    let images = used.map(|(path, base64)| Ok((path.clone(), thumbnail(path, base64)?))).collect::<Result<_>>()?;
    let skin = pictures.examine(Skin::new(manifest, images)?)?;
    pictures.keep(&skin)?;
    Ok(Offer { manifest: skin.manifest, url, sha256, size })
}

/// Held to a small size, since a thousand are decoded before the user has chosen any.
fn thumbnail(path: &str, base64: &str) -> Result<Vec<u8>> {
    let refused = |why: &str| ReinsError::invalid(format!("The thumbnail of {path} {why}"));
    let bytes = BASE64_STANDARD.decode(base64).map_err(|_| refused("is not base64"))?;
    let reader = image::ImageReader::new(Cursor::new(&bytes)).with_guessed_format().ok();
    let (width, height) =
        reader.and_then(|reader| reader.into_dimensions().ok()).ok_or_else(|| refused("is not a picture"))?;
    if bytes.len() > MAX_THUMBNAIL_BYTES || width.max(height) > MAX_THUMBNAIL_SIDE {
        return Err(refused(&format!("is over {MAX_THUMBNAIL_SIDE} pixels or {} KB", MAX_THUMBNAIL_BYTES / 1000)));
    }
    Ok(bytes)
}

fn id_of(entry: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Named {
        id: String,
    }
    one_line(&serde_json::from_str::<Named>(entry).ok()?.id)
}

fn one_line(text: &str) -> Option<String> {
    let line: String = text.trim().chars().filter(|c| !is_unsafe(*c)).take(MAX_NAME_LENGTH).collect();
    (!line.is_empty()).then_some(line)
}

/// Each offer's manifest, and where its package is.
#[cfg(any(test, feature = "fuzz"))]
pub(crate) fn read_index(url: &str, bytes: &[u8], home: &std::path::Path) -> Result<Vec<(SkinManifest, String)>> {
    let (location, pictures) = (Location::of_index(url)?, Pictures::new(home.join("pictures"), home.join("cache")));
    let offers = read(&location, bytes, &pictures)?.offers.into_iter();
    offers.map(|offer| Ok((offer.manifest, location.follow(&offer.url)?.url().to_string()))).collect()
}
