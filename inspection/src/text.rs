//! Physical lines, as Python ends them: with `\n`, `\r\n` or `\r`.

const BREAKS: [char; 2] = ['\n', '\r'];

pub(crate) fn line_start(text: &str, offset: usize) -> usize {
    let first = if text.starts_with('\u{feff}') { offset.min(3) } else { 0 };
    text[..offset].rfind(BREAKS).map_or(first, |at| at + 1)
}

/// Before the line break.
pub(crate) fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find(BREAKS).map_or(text.len(), |at| offset + at)
}

/// After the line break.
pub(crate) fn next_line(text: &str, offset: usize) -> usize {
    let end = line_end(text, offset);
    (end + 1 + usize::from(text[end..].starts_with("\r\n"))).min(text.len())
}

/// Each line with its line break.
pub(crate) fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (line, rest) = text.split_at(next_line(text, 0));
        text = rest;
        (!line.is_empty()).then_some(line)
    })
}

pub(crate) fn without_break(line: &str) -> &str {
    line.trim_end_matches(BREAKS)
}

/// The start of the line before the one that starts at `start`.
pub(crate) fn previous_line(text: &str, start: usize) -> Option<usize> {
    let before = &text[..start];
    let end = before.strip_suffix("\r\n").or_else(|| before.strip_suffix(BREAKS))?.len();
    Some(line_start(text, end))
}
