//! Our marked block in a text of the user's. Its first line holds a seal of its body, so an edit shows with no record.

use std::ops::Range;

use super::form::Part;
use super::lines::{self, ending, lines};

#[derive(Clone, Copy)]
pub struct Markers {
    begin: &'static str,
    /// The rest of the first line.
    notice: &'static str,
    end: &'static str,
}

/// Hermes refuses a whole file for a comment with words such as "ignore" or "override" in it.
pub const MARKDOWN: Markers = Markers {
    begin: "<!-- reins:begin ",
    notice: " | Written by `reins rules install`. Keep your own text outside this block. -->",
    end: "<!-- reins:end -->",
};
pub const GIT: Markers =
    Markers { begin: "# reins:begin ", notice: " | Written by `reins rules install`.", end: "# reins:end" };

#[derive(Default)]
struct Scan {
    /// Each with the place of its body.
    blocks: Vec<(Range<usize>, Range<usize>)>,
    /// Markers that lack their other half.
    strays: Vec<Range<usize>>,
    /// The start of a code fence that nothing closes.
    open_fence: Option<usize>,
}

impl Markers {
    /// A marker in the body would end the block early.
    pub fn part(self, body: &str) -> Part {
        let is_text = |line: &&str| !line.starts_with(self.begin) && line.trim_end() != self.end;
        let body = body.replace(['\0', '\r', '\u{feff}'], "");
        Part::new(body.trim_end().lines().filter(is_text).flat_map(|line| [line, "\n"]).collect())
    }

    pub fn find(self, text: &[u8]) -> Option<Part> {
        let scan = self.scan(text);
        match (&scan.blocks[..], scan.strays.is_empty()) {
            ([], true) => None,
            ([(whole, body)], true) => {
                let first = String::from_utf8_lossy(&text[whole.start + self.begin.len()..body.start]);
                let seal = first.split_whitespace().next().unwrap_or_default().to_owned();
                Some(Part { text: String::from_utf8_lossy(&text[body.clone()]).replace("\r\n", "\n"), seal })
            }
            _ => Some(Part { text: String::new(), seal: "damaged".to_owned() }),
        }
    }

    /// Of a damaged block only the markers go, since nothing says where our text ends.
    pub fn put(self, text: &[u8], part: Option<&Part>) -> Vec<u8> {
        let Scan { blocks, strays, .. } = self.scan(text);
        let splice = |text: &[u8], place: Range<usize>, block: String| {
            [&text[..place.start], block.as_bytes(), &text[place.end..]].concat()
        };
        if let (Some(part), [(whole, _)], true) = (part, &blocks[..], strays.is_empty()) {
            let old = &text[whole.clone()];
            return splice(text, whole.clone(), self.write(part, &lines::joint_in(old)).replace('\n', ending(old)));
        }
        let mut ours: Vec<_> = blocks.into_iter().map(|(whole, _)| whole).chain(strays).collect();
        ours.sort_by_key(|place| place.start);
        let theirs = match &ours[..] {
            [only] => lines::remove(text, only.clone()),
            _ => {
                let starts = [0].into_iter().chain(ours.iter().map(|place| place.end));
                let ends = ours.iter().map(|place| place.start).chain([text.len()]);
                starts.zip(ends).flat_map(|(start, end)| &text[start..end]).copied().collect()
            }
        };
        let Some(part) = part else { return theirs };
        match self.scan(&theirs).open_fence {
            // At the end, the rules would be read as code.
            Some(at) => splice(&theirs, at..at, self.write(part, "").replace('\n', ending(&theirs))),
            None => lines::append(&theirs, |joint| self.write(part, joint)),
        }
    }

    fn write(self, Part { text, seal }: &Part, joint: &str) -> String {
        format!("{}{seal}{joint}{}\n{text}{}\n", self.begin, self.notice, self.end)
    }

    /// Markers in a closed code fence are the user's text.
    fn scan(self, text: &[u8]) -> Scan {
        let (lines, mut scan) = (lines(text), Scan::default());
        let (mut begun, mut index) = (None::<Range<usize>>, 0);
        while let Some((place, line)) = lines.get(index) {
            index += 1;
            if line.starts_with(self.begin.as_bytes()) {
                scan.strays.extend(begun.replace(place.clone()));
            } else if *line == self.end.as_bytes() {
                match begun.take() {
                    Some(first) => scan.blocks.push((first.start..place.end, first.end..place.start)),
                    None => scan.strays.push(place.clone()),
                }
            } else if let Some((opening, _)) = fence(line).filter(|_| begun.is_none() && scan.open_fence.is_none()) {
                let closes = |(_, line): &(Range<usize>, &[u8])| {
                    fence(line).is_some_and(|(marks, rest)| marks.starts_with(opening) && rest.is_empty())
                };
                match lines[index..].iter().position(closes) {
                    Some(inside) => index += inside + 1,
                    None => scan.open_fence = Some(place.start),
                }
            }
        }
        scan.strays.extend(begun);
        scan
    }
}

/// A fence's backticks or tildes, and what follows them.
fn fence(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let text = line.trim_ascii_start();
    let mark = text.first().filter(|mark| matches!(**mark, b'`' | b'~'))?;
    let (marks, rest) = text.split_at(text.iter().take_while(|byte| *byte == mark).count());
    let is_inline_code = *mark == b'`' && rest.contains(&b'`');
    (line.len() - text.len() < 4 && marks.len() >= 3 && !is_inline_code).then_some((marks, rest))
}
