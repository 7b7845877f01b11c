//! Bytes in the store, named by their hash: the contents of files, and trees.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Mutex;

use reins_protocol::ReinsError;
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior};
use zstd::bulk::Compressor;

use super::ContentId;
use super::database::{Fallible, gone, locked};
use super::tree::Tree;

/// Anything longer is stored in parts. That bounds memory, and a file that grew shares its start with what it was.
pub const PART: usize = 1 << 20;
/// Each batch is a transaction, and other processes get their turn between two.
const BATCH_BYTES: usize = 2 << 20;
/// A big snapshot gives up before it takes the last of the disk, which the log and the user need more.
const SPARE_DISK: u64 = 256 << 20;
/// A small one leaves this, or the turn that it is for could not be saved.
const SPARE_FOR_LOG: u64 = 1 << 20;
const LEVEL: i32 = 1;

const PLAIN: u8 = 0;
const PACKED: u8 = 1;
/// The data is the ids of the parts.
pub const IN_PARTS: u8 = 2;

pub fn read(db: &Connection, id: &ContentId) -> Fallible<Vec<u8>> {
    let (form, data) = stored(db, id)?;
    let bytes = match form {
        IN_PARTS => {
            let mut whole = Vec::new();
            for part in part_ids(&data) {
                let (form, data) = stored(db, &part)?;
                whole.append(&mut unpack(form, data));
            }
            whole
        }
        _ => unpack(form, data),
    };
    if ContentId::of(&bytes) == *id { Ok(bytes) } else { Err(gone("is damaged").into()) }
}

pub fn read_tree(db: &Connection, id: &ContentId) -> Fallible<Tree> {
    Tree::decode(&read(db, id)?).ok_or_else(|| gone("is damaged").into())
}

pub fn part_ids(data: &[u8]) -> impl Iterator<Item = ContentId> {
    data.as_chunks().0.iter().copied().map(ContentId)
}

fn stored(db: &Connection, id: &ContentId) -> Fallible<(u8, Vec<u8>)> {
    let mut query = db.prepare_cached("SELECT form, data FROM objects WHERE id = ?")?;
    let found = query.query_row([id.0], |row| Ok((row.get(0)?, row.get(1)?))).optional()?;
    found.ok_or_else(|| gone("is no longer kept").into())
}

/// What cannot be unpacked comes out empty, and then fails the check of its hash.
fn unpack(form: u8, data: Vec<u8>) -> Vec<u8> {
    if form == PACKED { zstd::bulk::decompress(&data, PART).unwrap_or_default() } else { data }
}

/// What each thread that stores files needs for itself.
#[derive(Default)]
pub struct Packer {
    compressor: Option<Compressor<'static>>,
    buffer: Vec<u8>,
}

/// Gathers new objects from several threads, and writes them in batches.
pub struct Writer<'a> {
    pub db: Mutex<&'a mut Connection>,
    folder: &'a Path,
    batch: Mutex<Batch>,
}

#[derive(Default)]
struct Batch {
    objects: Vec<(ContentId, u8, Vec<u8>)>,
    bytes: usize,
}

impl<'a> Writer<'a> {
    pub fn new(db: &'a mut Connection, folder: &'a Path) -> Self {
        Self { db: Mutex::new(db), folder, batch: Mutex::default() }
    }

    /// Gives the id and the length. The inner error is the source's, and the outer one the store's.
    pub fn put_file(&self, source: impl Read, packer: &mut Packer) -> Fallible<io::Result<(ContentId, u64)>> {
        let Packer { compressor, buffer } = packer;
        self.put(source, buffer, |id, part| {
            if locked(&self.db).prepare_cached("SELECT 1 FROM objects WHERE id = ?")?.exists([id.0])? {
                return Ok(());
            }
            if compressor.is_none() {
                *compressor = Compressor::new(LEVEL).ok();
            }
            match compressor.as_mut().and_then(|compressor| compressor.compress(part).ok()) {
                Some(packed) if packed.len() < part.len() => self.add(id, PACKED, packed),
                _ => self.add(id, PLAIN, part.to_vec()),
            }
        })
    }

    /// Trees are mostly hashes, and all are read for each snapshot, so they are not packed.
    pub fn put_tree(&self, bytes: &[u8]) -> Fallible<()> {
        let put = self.put(bytes, &mut Vec::new(), |id, part| self.add(id, PLAIN, part.to_vec()))?;
        put.map(drop).map_err(|error| ReinsError::internal(error).into())
    }

    fn put(
        &self,
        mut source: impl Read,
        buffer: &mut Vec<u8>,
        mut put_part: impl FnMut(ContentId, &[u8]) -> Fallible<()>,
    ) -> Fallible<io::Result<(ContentId, u64)>> {
        let (mut whole, mut parts) = (blake3::Hasher::new(), Vec::new());
        loop {
            buffer.clear();
            if let Err(error) = source.by_ref().take(PART as u64).read_to_end(buffer) {
                return Ok(Err(error));
            }
            if buffer.is_empty() && !parts.is_empty() {
                break;
            }
            let id = ContentId::of(buffer);
            put_part(id, buffer)?;
            if buffer.len() < PART && parts.is_empty() {
                return Ok(Ok((id, buffer.len() as u64)));
            }
            whole.update(buffer);
            parts.push(id.0);
        }
        let id = ContentId(whole.finalize().into());
        if parts.len() > 1 {
            self.add(id, IN_PARTS, parts.concat())?;
        }
        Ok(Ok((id, whole.count())))
    }

    fn add(&self, id: ContentId, form: u8, data: Vec<u8>) -> Fallible<()> {
        let mut batch = locked(&self.batch);
        batch.bytes += data.len() + size_of::<ContentId>();
        batch.objects.push((id, form, data));
        if batch.bytes < BATCH_BYTES {
            return Ok(());
        }
        let full = std::mem::take(&mut *batch);
        drop(batch);
        self.require_room(SPARE_DISK)?;
        // If the snapshot is never finished, nothing needs these.
        self.write(full, |db| db.execute("UPDATE state SET untidy = 1", []))
    }

    /// Writes what is left, and `last` in the same transaction.
    pub fn finish(&self, last: impl FnOnce(&Transaction) -> rusqlite::Result<usize>) -> Fallible<()> {
        let rest = std::mem::take(&mut *locked(&self.batch));
        // It is written twice: to the write-ahead log, and from there to the database.
        self.require_room(2 * rest.bytes as u64 + SPARE_FOR_LOG)?;
        self.write(rest, last)
    }

    fn require_room(&self, bytes: u64) -> Fallible<()> {
        if fs4::available_space(self.folder).is_ok_and(|free| free < bytes) {
            return Err(ReinsError::disk_full().into());
        }
        Ok(())
    }

    fn write(&self, batch: Batch, last: impl FnOnce(&Transaction) -> rusqlite::Result<usize>) -> Fallible<()> {
        let mut db = locked(&self.db);
        let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        // The update mends an object whose bytes went bad.
        let mut insert = transaction.prepare_cached(
            "INSERT INTO objects VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET form = ?2, data = ?3 WHERE data != ?3",
        )?;
        for (id, form, data) in batch.objects {
            insert.execute((id.0, form, data))?;
        }
        drop(insert);
        last(&transaction)?;
        Ok(transaction.commit()?)
    }
}
