//! New text for a range, and joining texts so that their tokens stay apart.

use std::ops::Range;

#[derive(Clone, Debug)]
pub(in crate::rewrite) struct Patch {
    pub(in crate::rewrite) range: Range<usize>,
    pub(in crate::rewrite) text: String,
    /// Whether the text and what follows are one word, as the `el` of `elif` is.
    pub(super) is_glued: bool,
}

/// Appends `piece`, after a space if the two would otherwise read as one token.
pub(super) fn append(text: &mut String, piece: &str, is_glued: bool) {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let fuses = match (text.chars().next_back(), piece.chars().next()) {
        // In an f-string, `{{` is a brace and no field.
        (Some('{'), Some('{')) => true,
        (Some(last), Some(first)) => {
            is_word(last) && (is_word(first) || first == '"' || first == '\'')
        }
        _ => false,
    };
    if fuses && !is_glued {
        text.push(' ');
    }
    text.push_str(piece);
}

impl Patch {
    pub(in crate::rewrite) fn new(range: Range<usize>, text: String) -> Self {
        Self { range, text, is_glued: false }
    }

    /// One patch of `source` that does what all of `patches` do.
    pub(super) fn merged(source: &str, patches: &[Self]) -> Self {
        let start = patches.first().map_or(0, |first| first.range.start);
        // The characters on either side take part, to be kept apart from the new text.
        let before = source.floor_char_boundary(start.saturating_sub(1));
        let (mut text, mut end, mut is_glued) = (String::new(), before, false);
        for patch in patches {
            append(&mut text, &source[end..patch.range.start.max(end)], is_glued);
            append(&mut text, &patch.text, false);
            (end, is_glued) = (patch.range.end.max(end), patch.is_glued);
        }
        let after = &source[end..source.ceil_char_boundary((end + 1).min(source.len()))];
        append(&mut text, after, is_glued);
        Self::new(start..end, text[start - before..text.len() - after.len()].to_owned())
    }

    /// A range of `source` that holds this patch's, with the patch applied.
    pub(in crate::rewrite) fn applied_to(&self, source: &str, range: Range<usize>) -> String {
        [&source[range.start..self.range.start], &self.text, &source[self.range.end..range.end]]
            .concat()
    }

    /// The same patch without the text that it leaves as it was at either end.
    pub(in crate::rewrite) fn trimmed(self, source: &str) -> Self {
        let (old, new) = (&source[self.range.clone()], self.text.as_str());
        let same = |(a, b): &(u8, u8)| a == b;
        let head = old.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(same).count());
        let (old, new) = (&old[head..], &new[head..]);
        let tail = old.bytes().rev().zip(new.bytes().rev()).take_while(same).count();
        let tail = old.len() - old.ceil_char_boundary(old.len() - tail);
        Self::new(
            self.range.start + head..self.range.end - tail,
            new[..new.len() - tail].to_owned(),
        )
    }
}
