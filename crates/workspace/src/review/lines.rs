//! Compares two texts line by line. A line includes its line end, so that nothing is lost or evened out.

use std::collections::HashMap;
use std::convert::Infallible;
use std::ops::Range;
use std::time::{Duration, Instant};

use reins_protocol::{LineEdit, REVIEW_CONTEXT_LINES};
use similar::Algorithm;
use similar::algorithms::{DiffHook, diff_slices_deadline};

/// What is not matched by then counts as replaced: still true, but longer than it need be.
const PATIENCE: Duration = Duration::from_millis(500);
/// Git looks this far for a zero byte, too.
const SNIFFED_BYTES: usize = 8000;

pub fn is_binary(bytes: &[u8]) -> bool {
    bytes[..bytes.len().min(SNIFFED_BYTES)].contains(&0)
}

pub fn split(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

pub fn old_range(edit: &LineEdit) -> Range<usize> {
    edit.old as usize..edit.old as usize + edit.removed as usize
}

pub fn new_range(edit: &LineEdit) -> Range<usize> {
    edit.new as usize..edit.new as usize + edit.added as usize
}

/// In order, with at least one unchanged line between any two.
pub fn edits(old: &[&[u8]], new: &[&[u8]]) -> Vec<LineEdit> {
    let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (old_end, new_end) = (old.len() - tail, new.len() - tail);
    let matches = matching(&old[head..old_end], &new[head..new_end]).into_iter().map(|(a, b)| (head + a, head + b));

    let (mut edits, mut next) = (Vec::new(), (head, head));
    for (a, b) in matches.chain([(old_end, new_end)]) {
        if (a, b) != next {
            let [old, removed, new, added] = [next.0, a - next.0, next.1, b - next.1].map(|count| count as u32);
            edits.push(LineEdit { old, removed, new, added });
        }
        next = (a + 1, b + 1);
    }
    slide(&mut edits, old, new);
    edits
}

/// The pairs of lines that stay.
fn matching(old: &[&[u8]], new: &[&[u8]]) -> Vec<(usize, usize)> {
    // A line that only one side has cannot match. Leaving those out makes a rewrite cost no more than reading it.
    let numbers: HashMap<&[u8], usize> = old.iter().copied().zip(0..).collect();
    let (new_places, new_numbers): (Vec<usize>, Vec<usize>) =
        new.iter().enumerate().filter_map(|(place, line)| Some((place, *numbers.get(line)?))).unzip();
    let mut in_new = vec![false; old.len()];
    new_numbers.iter().for_each(|&number| in_new[number] = true);
    let (old_places, old_numbers): (Vec<usize>, Vec<usize>) =
        old.iter().map(|line| numbers[line]).enumerate().filter(|&(_, number)| in_new[number]).unzip();

    let (mut found, deadline) = (Matches(Vec::new()), Some(Instant::now() + PATIENCE));
    let Ok(()) = diff_slices_deadline(Algorithm::Patience, &mut found, &old_numbers, &new_numbers, deadline);
    found.0.into_iter().map(|(a, b)| (old_places[a], new_places[b])).collect()
}

struct Matches(Vec<(usize, usize)>);

impl DiffHook for Matches {
    type Error = Infallible;

    fn equal(&mut self, old: usize, new: usize, count: usize) -> Result<(), Infallible> {
        self.0.extend((old..old + count).zip(new..));
        Ok(())
    }
}

/// A block that is only added or only removed can often start at several lines. It reads best where it ends with a
/// blank line, as a whole function or paragraph does, and otherwise as far down as it goes.
fn slide(edits: &mut [LineEdit], old: &[&[u8]], new: &[&[u8]]) {
    for index in 0..edits.len() {
        let edit = edits[index];
        let (lines, block) = match (edit.removed, edit.added) {
            (0, _) => (new, new_range(&edit)),
            (_, 0) => (old, old_range(&edit)),
            _ => continue,
        };
        let floor = index.checked_sub(1).map_or(0, |before| old_range(&edits[before]).end + 1);
        let ceiling = edits.get(index + 1).map_or(old.len(), |after| after.old as usize - 1);
        let repeats = |at: usize| lines[at] == lines[at + block.len()];
        let up = (1..=edit.old as usize - floor).take_while(|step| repeats(block.start - step)).count();
        let down = (0..ceiling - old_range(&edit).end).take_while(|step| repeats(block.start + step)).count();
        let ends_blank = |start: &usize| lines[start + block.len() - 1].trim_ascii().is_empty();
        let start = (block.start - up..=block.start + down).rfind(ends_blank).unwrap_or(block.start + down);
        let moved = |line: u32| (line as usize + start - block.start) as u32;
        edits[index] = LineEdit { old: moved(edit.old), new: moved(edit.new), ..edit };
    }
}

/// Groups the edits whose context would touch.
pub fn hunks(edits: &[LineEdit]) -> impl Iterator<Item = &[LineEdit]> {
    edits.chunk_by(|before, after| after.old - before.old - before.removed <= 2 * REVIEW_CONTEXT_LINES)
}

/// A short name for these parts.
pub fn name_of<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
    }
    hasher.finalize().to_hex()[..12].to_owned()
}

/// Lines that move about in the new side leave it as it is.
pub fn hunk_id(path: &str, edits: &[LineEdit], old: &[&[u8]], new: &[&[u8]]) -> String {
    let parts: Vec<Vec<u8>> = edits
        .iter()
        .flat_map(|edit| {
            [edit.old.to_le_bytes().to_vec(), old[old_range(edit)].concat(), new[new_range(edit)].concat()]
        })
        .collect();
    name_of([path.as_bytes()].into_iter().chain(parts.iter().map(Vec::as_slice)))
}

/// The edits that overlap or adjoin these lines of the old side.
pub fn touching(edits: &[LineEdit], lines: Range<usize>) -> &[LineEdit] {
    let first = edits.partition_point(|edit| old_range(edit).end < lines.start);
    let count = edits[first..].partition_point(|edit| edit.old as usize <= lines.end);
    &edits[first..first + count]
}

/// From the first of these edits to the last, on one side.
pub fn span(edits: &[LineEdit], side: fn(&LineEdit) -> Range<usize>) -> Range<usize> {
    edits.first().map_or(0, |edit| side(edit).start)..edits.last().map_or(0, |edit| side(edit).end)
}

/// `new` without these edits, or nothing if they do not fit the texts.
pub fn without(edits: &[LineEdit], old: &[&[u8]], new: &[&[u8]]) -> Option<Vec<u8>> {
    let (mut lines, mut done) = (Vec::<&[u8]>::new(), 0);
    for edit in edits {
        lines.extend(new.get(done..edit.new as usize)?);
        lines.extend(old.get(old_range(edit))?);
        done = new_range(edit).end;
    }
    lines.extend(new.get(done..)?);
    Some(lines.concat())
}
