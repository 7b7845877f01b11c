//! Adding whole lines to a text, and taking them out again so that its bytes are as they were.

use std::ops::Range;

const JOINT: &str = " after=";

/// Each line's place, with its ending, and its text without trailing white space.
pub fn lines(text: &[u8]) -> Vec<(Range<usize>, &[u8])> {
    let mut end = 0;
    let mut found = Vec::new();
    for line in text.split_inclusive(|byte| *byte == b'\n') {
        found.push((end..end + line.len(), line.trim_ascii_end()));
        end += line.len();
    }
    found
}

/// That of the first line.
pub fn ending(text: &[u8]) -> &'static str {
    let first = text.split_inclusive(|byte| *byte == b'\n').next().unwrap_or_default();
    if first.ends_with(b"\r\n") { "\r\n" } else { "\n" }
}

/// A short hash that line endings, blank lines and trailing spaces leave alone, since editors change those unasked.
pub fn seal(text: &[u8]) -> String {
    let mut hasher = blake3::Hasher::new();
    for (_, line) in lines(text).into_iter().filter(|(_, line)| !line.is_empty()) {
        hasher.update(line).update(b"\n");
    }
    hasher.finalize().to_hex()[..12].to_owned()
}

/// Adds what `write` gives, which must have its argument in its first line. For a text with no final newline that
/// argument is a joint, which records that the newline before is ours.
pub fn append(text: &[u8], write: impl FnOnce(&str) -> String) -> Vec<u8> {
    let added = match text.last() {
        None | Some(b'\n') => write(""),
        Some(_) => format!("\n{}", write(&joint_after(text))),
    };
    [text, added.replace('\n', ending(text)).as_bytes()].concat()
}

fn joint_after(text: &[u8]) -> String {
    format!("{JOINT}{}", seal(text.rsplit(|byte| *byte == b'\n').next().unwrap_or_default()))
}

/// The joint in the first of these lines, or nothing.
pub fn joint_in(ours: &[u8]) -> String {
    let first = String::from_utf8_lossy(ours.split(|byte| *byte == b'\n').next().unwrap_or_default());
    let hash = first.rsplit_once(JOINT).and_then(|(_, rest)| rest.split_whitespace().next());
    hash.map(|hash| format!("{JOINT}{hash}")).unwrap_or_default()
}

/// The newline before goes too if it is ours, and still ends the same last line.
pub fn remove(text: &[u8], range: Range<usize>) -> Vec<u8> {
    let (before, ours, after) = (&text[..range.start], &text[range.clone()], &text[range.end..]);
    match before.strip_suffix(ending(ours).as_bytes()) {
        Some(bare) if after.is_empty() && joint_after(bare) == joint_in(ours) => bare.to_vec(),
        _ => [before, after].concat(),
    }
}
