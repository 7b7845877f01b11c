//! The fuzz targets for what harnesses send, and for the history that they keep.

pub mod history;
mod players;
mod scripts;
pub mod wire;

use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// What is written to the log must be read back.
fn assert_storable<T: Serialize + DeserializeOwned + Debug>(value: &T) {
    let json = serde_json::to_string(value).expect("it can be written");
    if let Err(error) = serde_json::from_str::<T>(&json) {
        panic!("{value:?} cannot be read back: {error}");
    }
}
