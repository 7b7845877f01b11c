//! The shapes that our part of a file can have.

use serde::{Deserialize, Serialize};

use super::block::{GIT, MARKDOWN};
use super::lines::seal;
use super::{approvals, hooks};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// A marked block in the user's Markdown.
    Block,
    /// A file of ours: this header, then the block.
    Whole(String),
    /// A marked block in git's local exclude file.
    Exclude,
    Hooks,
    Approvals,
}

/// What is ours in a file, apart from where and how it is written.
#[derive(Clone, Debug)]
pub struct Part {
    pub text: String,
    /// That of the text as we wrote it.
    pub seal: String,
}

impl Part {
    pub fn new(text: String) -> Self {
        Self { seal: seal(text.as_bytes()), text }
    }

    pub fn is_intact(&self) -> bool {
        self.seal == seal(self.text.as_bytes())
    }
}

impl PartialEq for Part {
    fn eq(&self, other: &Self) -> bool {
        self.seal == other.seal && seal(self.text.as_bytes()) == seal(other.text.as_bytes())
    }
}

/// Why a file does not parse.
pub type Parsed<T> = Result<T, String>;

impl Form {
    /// What a file that we make holds besides our part.
    pub fn blank(&self) -> &[u8] {
        match self {
            Self::Whole(header) => header.as_bytes(),
            Self::Hooks => b"{}\n",
            _ => b"",
        }
    }

    pub fn find(&self, text: &[u8]) -> Parsed<Option<Part>> {
        match self {
            _ if text.trim_ascii().is_empty() => Ok(None),
            Self::Block | Self::Whole(_) => Ok(MARKDOWN.find(text)),
            Self::Exclude => Ok(GIT.find(text)),
            Self::Hooks => hooks::find(utf8(text)?),
            Self::Approvals => approvals::find(utf8(text)?),
        }
    }

    /// The text with our part added, replaced or removed. `kept` is what [`Self::empty_containers`] first gave.
    pub fn put(&self, text: &[u8], part: Option<&Part>, kept: &[String]) -> Parsed<Vec<u8>> {
        let changed = match self {
            Self::Block | Self::Whole(_) => MARKDOWN.put(text, part),
            Self::Exclude => GIT.put(text, part),
            Self::Hooks => hooks::put(utf8(text)?, part, kept)?.into_bytes(),
            Self::Approvals => approvals::put(utf8(text)?, part)?,
        };
        // Nothing is written that could not be found, and so taken out, again.
        if self.find(&changed)?.as_ref() != part {
            return Err("Reins's part could not be told from the rest".to_owned());
        }
        Ok(changed)
    }

    /// The user's own empty lists and tables, which must outlive what we put in them.
    pub fn empty_containers(&self, text: &[u8]) -> Vec<String> {
        match (self, utf8(text)) {
            (Self::Hooks, Ok(text)) => hooks::empty_containers(text),
            _ => Vec::new(),
        }
    }
}

pub fn utf8(text: &[u8]) -> Parsed<&str> {
    std::str::from_utf8(text).map_err(|_| "it is not UTF-8".to_owned())
}
