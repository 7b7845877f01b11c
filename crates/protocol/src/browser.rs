//! The browser that harnesses drive.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{SessionId, Timestamp};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct BrowserSettings {
    pub enabled: bool,
    /// Where the executable is, when Reins should not look for one.
    pub path: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct BrowserStatus {
    pub enabled: bool,
    /// With none, no harness is offered the tools.
    pub installed: Option<InstalledBrowser>,
    /// Those of every process that uses this home, oldest first.
    pub open: Vec<OpenBrowser>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct InstalledBrowser {
    pub name: String,
    pub path: String,
    /// False where Chromium's sandbox cannot work, which is as root.
    pub sandboxed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct OpenBrowser {
    pub session: SessionId,
    /// The session's.
    pub title: String,
    /// The origin of the page that it last showed.
    pub site: String,
    pub opened_at: Timestamp,
}
