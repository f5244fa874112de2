//! Unified diffs.

use std::borrow::Cow;

use similar::TextDiff;

/// A diff of two versions of the file `name`, byte for byte, for `git apply` or `patch -p1`. It is
/// empty if they are equal.
pub fn unified_diff(name: &str, old: &[u8], new: &[u8]) -> Vec<u8> {
    diff_between([Some(name); 2], old, new)
}

/// The diff of one file of a change, which has a name and bytes on each side where it exists. A
/// binary file gives none. There are no blob ids, which would tell the planted files from the rest.
pub fn changed_file_diff(old: Option<(&str, &[u8])>, new: Option<(&str, &[u8])>) -> Vec<u8> {
    let ((old_name, old), (new_name, new)) = (old.unzip(), new.unzip());
    let [old, new] = [old, new].map(Option::unwrap_or_default);
    if old.contains(&0) || new.contains(&0) {
        Vec::new()
    } else if old_name == new_name {
        diff_between([old_name, new_name], old, new)
    } else {
        [diff_between([old_name, None], old, &[]), diff_between([None, new_name], &[], new)]
            .concat()
    }
}

/// A file has no name on the side where it does not exist.
fn diff_between(names: [Option<&str>; 2], old: &[u8], new: &[u8]) -> Vec<u8> {
    let [old, new] = [old, new].map(lines);
    let [old, new] =
        [&old, &new].map(|lines| lines.iter().map(AsRef::as_ref).collect::<Vec<&[u8]>>());
    let (changes, mut hunks) = (TextDiff::configure().diff_slices(&old, &new), Vec::new());
    // The writer of the whole diff would turn bytes that are not UTF-8 into U+FFFD.
    for hunk in changes.unified_diff().iter_hunks() {
        hunk.to_writer(&mut hunks).expect("memory can be written");
    }
    if hunks.is_empty() {
        return hunks;
    }
    let header =
        |side, name: Option<&str>| name.map_or("/dev/null".into(), |name| header_name(side, name));
    [format!("--- {}\n+++ {}\n", header("a", names[0]), header("b", names[1])).into(), hunks]
        .concat()
}

/// The lines as git sees them, without their `\n`. `similar` would also end a line at a lone `\r`.
fn lines(bytes: &[u8]) -> Vec<Cow<'_, [u8]>> {
    let unended = |line| [line, &b"\n\\ No newline at end of file"[..]].concat().into();
    let lines = bytes.split_inclusive(|&byte| byte == b'\n');
    lines.map(|line| line.strip_suffix(b"\n").map_or_else(|| unended(line), Cow::from)).collect()
}

/// Quoted as git does it, where the name would otherwise be misread.
fn header_name(side: &str, name: &str) -> String {
    let path = format!("{side}/{}", name.trim_start_matches('/'));
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !b"\"\\".contains(&byte);
    if path.bytes().all(is_plain) {
        return path;
    }
    let escaped = |byte| {
        if is_plain(byte) || byte == b' ' {
            char::from(byte).into()
        } else {
            format!("\\{byte:03o}")
        }
    };
    format!("\"{}\"", path.bytes().map(escaped).collect::<String>())
}

#[cfg(test)]
mod tests {
    #[test]
    fn bytes_and_line_ends_are_kept_as_git_wants_them() {
        let diff = super::unified_diff("é.py", b"a\r\n\xe9\rb\r", b"a\r\nc\n");
        let header = b"--- \"a/\\303\\251.py\"\n+++ \"b/\\303\\251.py\"\n";
        let hunk = b"@@ -1,2 +1,2 @@\n a\r\n-\xe9\rb\r\n\\ No newline at end of file\n+c\n";
        assert_eq!(diff, [&header[..], hunk].concat());
    }
}
