//! Plants mutations for a person to hunt, and scores the repair.

mod distance;

pub use distance::{Distance, OrderedTree};
