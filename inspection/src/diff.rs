//! Unified diffs.

use similar::{Algorithm, capture_diff_slices, group_diff_ops};

const CONTEXT: usize = 3;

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
    let header =
        |side, name: Option<&str>| name.map_or("/dev/null".into(), |it| header_name(side, it));
    let [old, new] =
        [old, new].map(|bytes| bytes.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    let mut diff = Vec::new();
    for group in group_diff_ops(capture_diff_slices(Algorithm::Myers, &old, &new), CONTEXT) {
        if diff.is_empty() {
            diff.extend(
                format!("--- {}\n+++ {}\n", header("a", names[0]), header("b", names[1])).bytes(),
            );
        }
        diff.extend(format!("{}\n", similar::udiff::UnifiedHunkHeader::new(&group)).bytes());
        for change in group.iter().flat_map(|hunk| hunk.iter_changes(&old, &new)) {
            diff.extend(change.tag().to_string().bytes().chain(change.value().iter().copied()));
            if !diff.ends_with(b"\n") {
                diff.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
    diff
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
