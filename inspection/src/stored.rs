//! Reading and writing the versioned JSON of keys, sessions and histories.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Why a stored file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("it has format version {found}, and this release reads up to {known}; upgrade mbhmpi")]
    Newer { found: u32, known: u32 },
    #[error("{0}")]
    Malformed(#[from] serde_json::Error),
    #[error("it is damaged: {0}")]
    Damaged(String),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Versioned<T> {
    pub(crate) version: u32,
    #[serde(flatten)]
    pub(crate) content: T,
}

#[derive(Deserialize)]
struct Version {
    version: u32,
}

pub(crate) fn version(json: &str) -> Result<u32, StoreError> {
    Ok(serde_json::from_str::<Version>(json.trim_start_matches('\u{feff}'))?.version)
}

pub(crate) fn read<T: DeserializeOwned>(json: &str, known: u32) -> Result<T, StoreError> {
    match version(json)? {
        found if found > known => Err(StoreError::Newer { found, known }),
        _ => Ok(serde_json::from_str(json.trim_start_matches('\u{feff}'))?),
    }
}

pub(crate) fn write(content: &impl Serialize, version: u32) -> String {
    let json = serde_json::to_string_pretty(&Versioned { version, content });
    json.expect("the stored types have only text keys") + "\n"
}
