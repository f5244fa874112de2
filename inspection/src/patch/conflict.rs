//! Both versions of an edit that is held back, as git shows a conflict.

use super::edit::Resolution;

const MARKERS: [&str; 3] = ["<<<<<<< clean", "=======", ">>>>>>> yours"];
const BREAKS: [char; 2] = ['\r', '\n'];

/// Each version is as it stands in its file, with the blank lines above it.
pub struct Conflict {
    pub(super) clean: String,
    pub(super) yours: String,
}

impl Conflict {
    /// The text for the editor. It lacks the blank lines above the code, which an editor may drop.
    pub fn marked(&self) -> String {
        let [clean, yours] =
            [&self.clean, &self.yours].map(|text| text.trim_start_matches(BREAKS).trim_end());
        [MARKERS[0], clean, MARKERS[1], yours, MARKERS[2], ""].join("\n")
    }

    /// What the author left in the editor, as a resolution. `None` while a marker is still there.
    pub fn settled(&self, text: &str) -> Option<Resolution> {
        let text = text.trim_start_matches('\u{feff}').trim_start_matches(BREAKS);
        if text.lines().any(|line| line == MARKERS[0] || line == MARKERS[2]) {
            return None;
        }
        let model = if self.clean.is_empty() { &self.yours } else { &self.clean };
        let spacing = &model[..model.len() - model.trim_start_matches(BREAKS).len()];
        let is_deleted = text.trim().is_empty();
        Some(Resolution::Settle(if is_deleted {
            String::new()
        } else {
            format!("{spacing}{text}")
        }))
    }
}
