//! The name of a commit, a tree or a blob.

use std::fmt;

/// A SHA-1 or SHA-256 name of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ObjectId {
    bytes: [u8; 32],
    length: u8,
}

impl ObjectId {
    pub(crate) fn from_bytes(id: &[u8]) -> Option<Self> {
        let mut bytes = [0; 32];
        matches!(id.len(), 20 | 32).then(|| {
            bytes[..id.len()].copy_from_slice(id);
            Self { bytes, length: id.len() as u8 }
        })
    }

    pub(crate) fn from_hex(text: &str) -> Option<Self> {
        Self::from_bytes(&hex::decode(text).ok()?)
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.length.into()]
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&hex::encode(self.as_bytes()))
    }
}
