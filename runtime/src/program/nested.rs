//! Keeps a damaged file from nesting conditions or templates until the stack overflows.

use std::cell::Cell;

use serde::de::{Deserialize, Deserializer, Error};

/// How deeply a condition or a template may nest.
pub const MAX_NESTING: usize = 256;

pub(crate) fn bounded<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    // Serde has no way to hand state down to a field.
    thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });
    let depth = DEPTH.replace(DEPTH.get() + 1);
    let value = if depth < MAX_NESTING {
        T::deserialize(deserializer)
    } else {
        Err(D::Error::custom("nested too deeply"))
    };
    DEPTH.set(depth);
    value
}
