//! Long lists in JSON.

use std::fmt::{Display, Write};

/// Appends the items with commas between them. Each becomes text as it comes, since a tree of
/// JSON values for them all would take twenty times the memory of the text.
pub(crate) fn json_items(text: &mut String, items: impl IntoIterator<Item = impl Display>) {
    for (index, item) in items.into_iter().enumerate() {
        _ = write!(text, "{}{item}", if index == 0 { "" } else { "," });
    }
}
