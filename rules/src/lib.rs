//! The standard packs, embedded as text.

/// Each pack's name, as it follows `std:`, and its rules.
pub const PACKS: [(&str, &str); 5] = [
    ("classic", include_str!("../classic.mbr")),
    ("inspect", include_str!("../inspect.mbr")),
    ("mined", include_str!("../mined.mbr")),
    ("resources", include_str!("../resources.mbr")),
    ("security", include_str!("../security.mbr")),
];

/// The text of `std:NAME`.
pub fn text(name: &str) -> Option<&'static str> {
    PACKS.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
}
