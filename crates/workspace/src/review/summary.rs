//! What has changed in a project, as far as a packet has room for it.

use std::collections::HashMap;

use reins_protocol::{Result, ReviewFile, Turn, TurnNumber};

use super::{Contents, between};

const MAX_LISTED: usize = 300;

impl Contents {
    /// The outlines of the first files, the private ones last, and how many others there are.
    pub fn first_outlines(&self, mut files: Vec<ReviewFile>) -> Result<(Vec<ReviewFile>, u32)> {
        files.sort_by_key(|file| file.private);
        let unlisted = files.len().saturating_sub(MAX_LISTED) as u32;
        files.truncate(MAX_LISTED);
        let mut outlines = Vec::new();
        self.compare(files, |batch| {
            outlines.extend(batch);
            true
        })?;
        outlines.sort_by_key(|file| file.private);
        Ok((outlines, unlisted))
    }

    /// For each path that these turns changed, the last that did. A turn whose snapshots are gone is passed over.
    pub fn changers(&self, turns: &[Turn]) -> HashMap<String, TurnNumber> {
        let mut changers = HashMap::new();
        for turn in turns.iter().filter(|turn| turn.snapshots.changed > 0 && !turn.undone.files) {
            let Some((before, after)) = turn.snapshots.pair() else { continue };
            let files = between(&self.snapshots, &[(before.clone(), after.clone())]).unwrap_or_default();
            changers.extend(files.into_iter().map(|file| (file.path, turn.number)));
        }
        changers
    }
}
