//! The six tools, and their arguments. Every word of a description is paid for in each request.

use reins_harness::bridge::ToolSpec;
use reins_protocol::{ReinsError, Result};
use serde_json::{Value, json};
use url::Url;

use crate::sites::checked_url;

const MAX_TYPED_BYTES: usize = 100_000;

#[derive(Clone, Copy, Debug)]
pub enum Verb {
    Navigate,
    Snapshot,
    Click,
    Type,
    Screenshot,
    Close,
}

/// A call whose arguments are sound. An element is given by the number of its reference.
#[derive(Debug, PartialEq)]
pub enum Action {
    Navigate(Url),
    /// Which part of it, from 1.
    Snapshot(usize),
    Click(u32),
    Type {
        target: u32,
        text: String,
        submit: bool,
    },
    Screenshot(Option<u32>),
    Close,
}

impl Action {
    pub fn changes_the_page(&self) -> bool {
        matches!(self, Self::Click(_) | Self::Type { .. })
    }
}

impl Verb {
    pub const ALL: [Self; 6] = [Self::Navigate, Self::Snapshot, Self::Click, Self::Type, Self::Screenshot, Self::Close];

    pub fn spec(self) -> ToolSpec {
        let string = json!({"type": "string"});
        let (name, description, properties, required): (_, _, _, &[&str]) = match self {
            Self::Navigate => (
                "browser_navigate",
                "Opens an http(s) page. Gives a snapshot with refs.",
                json!({"url": string}),
                &["url"],
            ),
            Self::Snapshot => ("browser_snapshot", "Reads the page again.", json!({"part": {"type": "integer"}}), &[]),
            Self::Click => ("browser_click", "Clicks a ref, such as e1.", json!({"ref": string}), &["ref"]),
            Self::Type => (
                "browser_type",
                "Replaces a field's text, or picks an option. submit presses Enter.",
                json!({"ref": string, "text": string, "submit": {"type": "boolean"}}),
                &["ref", "text"],
            ),
            Self::Screenshot => {
                ("browser_screenshot", "Pictures the page, scrolled to ref if given.", json!({"ref": string}), &[])
            }
            Self::Close => ("browser_close", "Closes the browser.", json!({}), &[]),
        };
        let mut parameters = json!({"type": "object", "properties": properties});
        if !required.is_empty() {
            parameters["required"] = json!(required);
        }
        let only_reads = matches!(self, Self::Snapshot | Self::Screenshot);
        ToolSpec { name, description, parameters, only_reads, shown: &["url", "ref"] }
    }

    pub fn action(self, arguments: &Value) -> Result<Action> {
        let needed = |name: &str| {
            arguments[name].as_str().ok_or_else(|| ReinsError::invalid(format!("`{name}` must be given, as a string")))
        };
        let target = || {
            let number =
                needed("ref")?.trim_matches([' ', '[', ']']).strip_prefix(['e', 'E']).and_then(|n| n.parse().ok());
            number
                .ok_or_else(|| ReinsError::invalid("`ref` must be one from the snapshot, such as e1, and no selector"))
        };
        Ok(match self {
            Self::Navigate => Action::Navigate(checked_url(needed("url")?.trim())?),
            Self::Snapshot if arguments["part"].is_null() => Action::Snapshot(1),
            Self::Snapshot => {
                let part = arguments["part"].as_u64().and_then(|part| usize::try_from(part).ok());
                Action::Snapshot(part.ok_or_else(|| ReinsError::invalid("`part` must be a whole number"))?.max(1))
            }
            Self::Click => Action::Click(target()?),
            Self::Type => {
                let text = needed("text")?.to_owned();
                if text.len() > MAX_TYPED_BYTES {
                    return Err(ReinsError::invalid("`text` is over 100 KB"));
                }
                let submit = arguments["submit"].as_bool().or(arguments["submit"].is_null().then_some(false));
                let submit = submit.ok_or_else(|| ReinsError::invalid("`submit` must be true or false"))?;
                Action::Type { target: target()?, text, submit }
            }
            // Models often send an empty string for none.
            Self::Screenshot if arguments["ref"].is_null() || arguments["ref"] == "" => Action::Screenshot(None),
            Self::Screenshot => Action::Screenshot(Some(target()?)),
            Self::Close => Action::Close,
        })
    }
}
