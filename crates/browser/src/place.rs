//! The two places for a browser in a home, which all of its processes share.
//!
//! Place N is the lock `N.lock` and the folder `N`, with the profile and a card that says whose it is. The OS frees the
//! lock if its holder dies, and whoever takes it next deletes what was left.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use reins_protocol::OpenBrowser;

pub const PLACES: usize = 2;
const CARD: &str = "card.json";
/// A process that only looks at a place holds its lock for a moment.
const TRIES: usize = 3;
const RETRY: Duration = Duration::from_millis(20);

/// Dropping it frees the place, and leaves the deleting to its next holder.
pub struct Place {
    pub folder: PathBuf,
    _lock: File,
}

impl Place {
    /// An empty one, unless both are taken.
    pub fn take(root: &Path) -> io::Result<Option<Self>> {
        fs::create_dir_all(root)?;
        for _ in 0..TRIES {
            for number in 0..PLACES {
                if let Some(place) = Self::try_take(root, number)? {
                    place.empty()?;
                    fs::create_dir(&place.folder)?;
                    return Ok(Some(place));
                }
            }
            std::thread::sleep(RETRY);
        }
        Ok(None)
    }

    fn try_take(root: &Path, number: usize) -> io::Result<Option<Self>> {
        let lock =
            File::options().create(true).write(true).truncate(false).open(root.join(format!("{number}.lock")))?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(Self { folder: root.join(number.to_string()), _lock: lock })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    pub fn empty(&self) -> io::Result<()> {
        match fs::remove_dir_all(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        }
    }
}

pub fn write_card(folder: &Path, card: &OpenBrowser) -> io::Result<()> {
    let draft = folder.join("card.new");
    fs::write(&draft, serde_json::to_vec(card)?)?;
    fs::rename(draft, folder.join(CARD))
}

/// The browsers that are open, oldest first. On the way it deletes the profiles of processes that died.
pub fn survey(root: &Path) -> Vec<OpenBrowser> {
    // A second survey would take the first one's lock for a browser's, and a short command would exit in mid-deletion.
    static SURVEYING: Mutex<()> = Mutex::new(());
    let _alone = crate::locked(&SURVEYING);
    let card = |number: usize| {
        let folder = root.join(number.to_string());
        if !folder.exists() {
            return None;
        }
        let Some(abandoned) = Place::try_take(root, number).ok()? else {
            return serde_json::from_slice::<OpenBrowser>(&fs::read(folder.join(CARD)).ok()?).ok();
        };
        if let Err(error) = abandoned.empty() {
            tracing::warn!(%error, "a browser's profile could not be deleted");
        }
        None
    };
    let mut open: Vec<_> = (0..PLACES).filter_map(card).collect();
    open.sort_by_key(|browser| browser.opened_at);
    open
}
