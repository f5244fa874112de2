//! The environment of a command in the copy.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Places;

/// The variables that differ from ours.
pub(super) fn for_copy(places: &Places) -> Vec<(OsString, OsString)> {
    let point_at_copy = |(name, value): (OsString, OsString)| {
        let (top, copy) = (places.top.to_str()?, places.copied_top.to_str()?);
        Some((name, with_top_replaced(value.to_str()?, top, copy)?.into()))
    };
    let mut variables: Vec<_> = std::env::vars_os().filter_map(point_at_copy).collect();
    variables.push(("PWD".into(), places.copied_root.clone().into()));
    variables.push(("TMPDIR".into(), places.temporary.clone().into()));
    // `uv run` would otherwise install the copy into the user's virtualenv.
    variables.push(("UV_NO_SYNC".into(), "1".into()));
    variables
}

/// `value` with each path at or below `top` moved to `copy`, if it has one. The path may be one of
/// a list, an option's argument or part of a URL. A virtualenv stays, as it knows its own place.
fn with_top_replaced(value: &str, top: &str, copy: &str) -> Option<String> {
    const SEPARATORS: [char; 7] = [':', ';', ',', '=', ' ', '"', '\''];
    let (mut replaced, mut done) = (String::new(), 0);
    for (start, _) in value.match_indices(top) {
        let (before, after) = (&value[..start], &value[start + top.len()..]);
        let below = after.split(SEPARATORS).next().unwrap_or_default();
        let is_path = (before.is_empty() || before.ends_with(SEPARATORS) || before.ends_with("//"))
            && (below.is_empty() || below.starts_with('/'));
        let path = PathBuf::from([top, below].concat());
        if is_path && !path.ancestors().any(|folder| folder.join("pyvenv.cfg").exists()) {
            replaced.extend([&value[done..start], copy]);
            done = start + top.len();
        }
    }
    (done > 0).then(|| replaced + &value[done..])
}

/// A path from the settings, with `~` expanded and the links resolved as far as it exists. A link
/// in the project that leads out is kept, since its place in the copy is what gets written.
pub(super) fn real(root: &Path, path: &Path) -> PathBuf {
    let at_home = path.strip_prefix("~").ok().zip(std::env::home_dir());
    let path = at_home.map_or_else(|| root.join(path), |(rest, home)| home.join(rest));
    if path.starts_with(root) && path.iter().all(|part| part != "..") {
        return path;
    }
    let resolved = |above: &Path| super::moved(&path, above, &above.canonicalize().ok()?);
    path.ancestors().find_map(resolved).unwrap_or_else(|| path.clone())
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_paths_in_the_project_are_moved() {
        let moved = |value| super::with_top_replaced(value, "/app", "/copy");
        assert_eq!(moved("/app/src:/usr/lib:/app").unwrap(), "/copy/src:/usr/lib:/copy");
        assert_eq!(moved("sqlite:////app/dev.db").unwrap(), "sqlite:////copy/dev.db");
        assert_eq!(moved("-q --junitxml=/app/out.xml").unwrap(), "-q --junitxml=/copy/out.xml");
        for other in ["/application", "/usr/app/x", "http://app/x", "http://host/app"] {
            assert_eq!(moved(other), None, "{other}");
        }
    }
}
