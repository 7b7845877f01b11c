use std::fmt;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use specta::Type;

macro_rules! text_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Type)]
        #[serde(transparent)]
        pub struct $name(pub String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.to_owned())
            }
        }
    };
}

text_id!(
    /// Names a session.
    SessionId
);
text_id!(
    /// Names a row of the catalog, such as `codex`.
    HarnessId
);
text_id!(
    /// The BLAKE3 hash of a blob's bytes, in hex.
    BlobId
);

/// An event's place in its session's log, from 1.
pub type Seq = u32;
/// A turn's place in its session, from 1.
pub type TurnNumber = u32;
/// An item's place in its session, from 1. The timeline is in this order.
pub type ItemId = u32;
/// A request's place in its session, from 1.
pub type RequestId = u32;
/// Milliseconds since the Unix epoch.
pub type Timestamp = i64;

pub fn now() -> Timestamp {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_millis() as Timestamp)
}
