//! A short part of a long text that tells it from another. A test can ask for that part, where the
//! whole text would be a snapshot.

const LONGEST: usize = 70;
/// How many differing pieces are looked at.
const MOST_PIECES: usize = 20;

/// Whole lines or tags of `text` that `other` lacks, as few as will do.
pub(super) fn excerpt<'t>(text: &'t str, other: &str) -> Option<&'t str> {
    let shared = text.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    let is_cut = |&at: &usize| {
        let (before, after) = text.as_bytes().split_at(at);
        matches!(before.last(), None | Some(b'\n' | b'>'))
            || matches!(after.first(), None | Some(b'\n' | b'<'))
    };
    let earlier: Vec<_> = (0..=shared).rev().filter(is_cut).take(2).collect();
    let later = (shared + 1..=text.len()).filter(is_cut).take(MOST_PIECES);
    let cuts: Vec<_> = earlier.into_iter().rev().chain(later).collect();
    let parts = (1..=3).flat_map(|count| {
        cuts.windows(count + 1).map(move |cuts| text[cuts[0]..cuts[count]].trim())
    });
    let says_something =
        |part: &&str| part.len() <= LONGEST && part.contains(char::is_alphanumeric);
    parts.filter(says_something).find(|part| !other.contains(part))
}

#[cfg(test)]
mod tests {
    use super::excerpt;

    #[test]
    fn it_is_the_line_or_the_tag_that_differs() {
        assert_eq!(excerpt("a = 1\n  b = 2\nc = 3", "a = 1\n  b = 5\nc = 3"), Some("b = 2"));
        assert_eq!(excerpt("<p><a id='é'>x</a>", "<p><a id='è'>x</a>"), Some("<a id='é'>"));
    }

    #[test]
    fn a_piece_that_both_have_gets_its_neighbour() {
        assert_eq!(excerpt("<i>1</i><i>2</i>", "<i>1</i><i>12</i>"), Some("<i>2"));
    }

    #[test]
    fn there_is_none_where_the_other_only_goes_on_or_the_line_is_long() {
        assert_eq!(excerpt("a\n", "a\nb\n"), None);
        assert_eq!(excerpt(&"a ".repeat(50), &"b ".repeat(50)), None);
    }
}
