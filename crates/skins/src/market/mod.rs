//! The skins of one home: built-in, installed, and on offer in catalogs.
//!
//! ```text
//! skins/installed/ID.json   a skin's manifest and source; one rename installs or updates it
//! skins/pictures/SUM        its pictures, written first
//! skins/catalogs/           each catalog's location, and its last good index
//! skins/cache/VERSION/      what decoding gave, and the skin that is worn
//! ```
//!
//! Readers take no lock. Writers take `skins/lock`, so that a check for a clash still holds when they write.
//! Every method blocks unless it is `async`, and only those that are use the network.

mod built_in;
mod catalogs;
mod disk;
mod download;
mod drafts;
mod fetch;
mod index;
mod installed;
mod location;
mod pictures;
mod publish;
#[cfg(test)]
mod tests;
mod worn;

use std::fs;
use std::path::{Path, PathBuf};

use reins_protocol::{
    ReinsError, ResolvedSkin, Result, SkinCatalog, SkinEntry, SkinFace, SkinFault, SkinManifest, SkinMarket, SkinMode,
    SkinPicture, SkinSource,
};

pub use self::download::Download;
use self::index::Offer;
#[cfg(any(test, feature = "fuzz"))]
pub(crate) use self::index::read_index;
use self::pictures::{Pictures, pictures_of};
pub use self::publish::{Published, pack_skin, write_index};
pub use self::worn::FirstFrame;
use crate::{parse_version, resolve};

#[derive(Clone)]
pub struct Market {
    folder: PathBuf,
    /// Another version of Reins may decode and resolve differently, so each has its own.
    cache: PathBuf,
    pictures: Pictures,
}

/// A [`SkinEntry`] before its looks are worked out.
#[derive(Clone, Debug)]
pub struct Listed {
    pub manifest: SkinManifest,
    pub source: SkinSource,
    pub installed: bool,
    pub update: Option<String>,
    pub size: Option<u64>,
}

pub struct Listing {
    pub skins: Vec<Listed>,
    pub catalogs: Vec<SkinCatalog>,
    pub damaged: Vec<SkinFault>,
}

impl Market {
    /// Touches no file.
    pub fn new(home: &Path) -> Self {
        let folder = home.join("skins");
        let cache = folder.join("cache").join(env!("CARGO_PKG_VERSION"));
        Self { pictures: Pictures::new(folder.join("pictures"), cache.clone()), cache, folder }
    }

    /// Reads no picture.
    pub fn listing(&self) -> Listing {
        let (own, damaged) = self.installed();
        let is_hidden = |id: &str| own.iter().any(|skin| skin.manifest.id == id);
        let built_in = built_in::all().iter().filter(|manifest| !is_hidden(&manifest.id));
        let mut skins: Vec<_> = built_in.map(|manifest| Listed::owned(manifest.clone(), SkinSource::BuiltIn)).collect();
        skins.extend(own);

        let mut catalogs = Vec::new();
        for catalog in self.catalogs() {
            catalogs.push(catalog.summary());
            let source = SkinSource::Catalog { location: catalog.location };
            for Offer { manifest, size, .. } in catalog.index.offers {
                match skins.iter_mut().find(|skin| skin.source == source && skin.manifest.id == manifest.id) {
                    Some(own) if parse_version(&manifest.version) > parse_version(&own.manifest.version) => {
                        (own.update, own.size) = (Some(manifest.version), size);
                    }
                    Some(_) => {}
                    None => skins.push(Listed { installed: false, size, ..Listed::owned(manifest, source.clone()) }),
                }
            }
        }
        Listing { skins, catalogs, damaged }
    }

    pub fn list(&self) -> SkinMarket {
        let Listing { skins: listed, catalogs, mut damaged } = self.listing();
        self.pictures.warm(listed.iter().flat_map(|skin| pictures_of(&skin.manifest)).collect());
        let mut skins = Vec::new();
        for skin in listed {
            let (id, installed) = (skin.manifest.id.clone(), skin.installed);
            match self.entry(skin) {
                Ok(entry) => skins.push(entry),
                Err(error) if installed => damaged.push(SkinFault { id, message: error.message }),
                Err(error) => tracing::warn!(%error, id, "a catalog's skin cannot be shown until its next refresh"),
            }
        }
        SkinMarket { skins, catalogs, damaged }
    }

    /// An installed or built-in skin.
    pub fn get(&self, id: &str) -> Result<SkinEntry> {
        self.entry(self.find(id)?)
    }

    /// Decodes nothing that has been decoded before.
    pub fn resolve(&self, manifest: SkinManifest) -> Result<ResolvedSkin> {
        let face = |mode| {
            let Some(variant) = manifest.variant(mode) else { return Ok(None) };
            let id = variant.background.as_ref().map(|background| background.image.clone());
            let facts = id.as_deref().map(|id| self.pictures.facts(id)).transpose()?;
            let look = resolve(variant, mode, facts.as_ref().map(|facts| &facts.extremes))?;
            let picture = id.zip(facts).map(|(id, facts)| SkinPicture { id, thumbnail: facts.thumbnail });
            Ok::<_, ReinsError>(Some(SkinFace { look, picture }))
        };
        Ok(ResolvedSkin { light: face(SkinMode::Light)?, dark: face(SkinMode::Dark)?, manifest })
    }

    /// A picture at full size, as a `data:` URL.
    pub fn picture(&self, id: &str) -> Result<String> {
        self.pictures.shown(id)
    }

    fn entry(&self, Listed { manifest, source, installed, update, size }: Listed) -> Result<SkinEntry> {
        Ok(SkinEntry { skin: self.resolve(manifest)?, source, installed, update, size })
    }

    /// Held until the file is dropped, or the process dies.
    fn lock(&self) -> Result<fs::File> {
        let lock = || {
            fs::create_dir_all(&self.folder)?;
            let file = fs::File::options().create(true).write(true).truncate(false).open(self.folder.join("lock"))?;
            file.lock().map(|()| file)
        };
        lock().map_err(|error| ReinsError::io(format_args!("lock {}", self.folder.display()), &error))
    }

    /// Removes what nothing uses, and at once the pictures of the skins that are `gone`. The lock must be held.
    fn sweep(&self, gone: &[SkinManifest]) {
        for version in disk::names(&self.folder.join("cache"), "") {
            if version != env!("CARGO_PKG_VERSION") {
                let _ = fs::remove_dir_all(self.cache.with_file_name(version));
            }
        }
        let (own, damaged) = self.installed();
        // Its pictures cannot be told from unused ones, and may be the user's only copy.
        if !damaged.is_empty() {
            return;
        }
        let offers = self.catalogs().into_iter().flat_map(|catalog| catalog.index.offers);
        let kept: Vec<_> =
            own.into_iter().map(|skin| skin.manifest).chain(offers.map(|offer| offer.manifest)).collect();
        let used = kept.iter().chain(built_in::all()).flat_map(pictures_of).map(str::to_owned).collect();
        self.pictures.sweep(&used, &gone.iter().flat_map(pictures_of).map(str::to_owned).collect());
    }
}

impl Listed {
    fn owned(manifest: SkinManifest, source: SkinSource) -> Self {
        Self { manifest, source, installed: true, update: None, size: None }
    }
}
