//! The comment under an entry: its id, state and source.

use std::fmt;

use reins_protocol::{MemoryOrigin, MemorySource, MemoryState};

const ORIGINS: [(&str, MemoryOrigin); 5] = [
    ("user", MemoryOrigin::User),
    ("harness", MemoryOrigin::Harness),
    ("log", MemoryOrigin::Log),
    ("model", MemoryOrigin::Model),
    ("hook", MemoryOrigin::Hook),
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Marks {
    pub id: Option<String>,
    pub state: MemoryState,
    pub source: MemorySource,
    pub date: Option<String>,
    pub automatic: bool,
    /// Words that this version does not know.
    pub unknown: Vec<String>,
}

impl Marks {
    /// Where a comment of marks begins. Any other comment is the user's.
    pub fn comment_in(line: &str) -> Option<usize> {
        line.match_indices("<!--").map(|(at, _)| at).find(|at| {
            let name = line[at + 4..].trim_start().chars().take(12).collect::<String>();
            let name = name.split_once(['=', ':']).map(|(name, _)| name.trim().to_ascii_lowercase());
            matches!(name.as_deref(), Some("id" | "state"))
        })
    }

    /// From the start of a comment. Also gives the comment's length.
    pub fn read(comment: &str) -> Result<(Self, usize), String> {
        let inside = comment[4..].split_once("-->").ok_or("has a comment that is not closed on that line")?.0;
        let spaced = inside.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut marks = Self::default();
        for word in spaced.replace(" =", "=").replace("= ", "=").replace("state: ", "state=").split_whitespace() {
            let (name, value) = word.split_once(['=', ':']).unwrap_or((word, ""));
            let value = value.trim_matches(['"', '\'', '“', '”', ',']);
            let origin = ORIGINS.iter().find(|(name, _)| name.eq_ignore_ascii_case(value));
            match (name.to_ascii_lowercase().as_str(), origin) {
                ("id", _) => marks.id = is_id(value).then(|| value.to_ascii_lowercase()),
                ("state", _) => {
                    marks.state = MemoryState::named(value)
                        .ok_or("has a state other than active, blocked, complete, superseded or archived")?;
                }
                ("source", Some((_, origin))) => marks.source.origin = *origin,
                ("harness", _) if !value.is_empty() => marks.source.harness = Some(value.into()),
                ("session", _) if !value.is_empty() => marks.source.session = Some(value.into()),
                ("date", _) if value.parse::<jiff::civil::Date>().is_ok() => marks.date = Some(value.to_owned()),
                ("auto", _) if value.is_empty() => marks.automatic = true,
                _ => marks.unknown.push(word.to_owned()),
            }
        }
        Ok((marks, inside.len() + 7))
    }
}

pub fn is_id(text: &str) -> bool {
    (1..=40).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
}

pub fn origin_name(origin: MemoryOrigin) -> &'static str {
    ORIGINS.iter().find(|(_, known)| *known == origin).map_or("user", |(name, _)| name)
}

impl fmt::Display for Marks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields = [
            ("id", self.id.as_deref()),
            ("state", Some(self.state.name())),
            ("date", self.date.as_deref()),
            ("source", Some(origin_name(self.source.origin))),
            ("harness", self.source.harness.as_ref().map(|id| id.as_str())),
            ("session", self.source.session.as_ref().map(|id| id.as_str())),
        ];
        f.write_str("<!--")?;
        for (name, value) in fields {
            // A hook's ids come from outside.
            if let Some(value) = value.filter(|value| !value.contains(|c: char| c.is_whitespace() || c == '>')) {
                write!(f, " {name}={value}")?;
            }
        }
        for word in self.automatic.then_some("auto").into_iter().chain(self.unknown.iter().map(String::as_str)) {
            write!(f, " {word}")?;
        }
        f.write_str(" -->")
    }
}
