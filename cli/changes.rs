//! The lines that differ from a git reference, for `--diff`.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;

use miette::{Result, bail, miette};
use similar::{Algorithm, DiffTag};

use crate::output::inert;

/// Each changed Python file, relative to the root, with its changed lines as they are now.
pub(crate) type Changes = BTreeMap<PathBuf, Vec<RangeInclusive<usize>>>;

/// What the work tree below `root` has changed since it parted from `reference`, with files that
/// git does not track yet. A deletion counts for the line before it.
pub(crate) fn changed_lines(root: &Path, reference: &str) -> Result<Changes> {
    let base =
        git(root, &["merge-base", "--end-of-options", reference, "HEAD"]).map_err(|error| {
            miette!(
                help = "a shallow clone needs more history: git fetch --unshallow",
                "cannot compare with {}: {error}",
                inert(reference)
            )
        })?;
    let base = String::from_utf8_lossy(&base).trim().to_owned();
    let changed = git(
        root,
        &[
            "diff",
            "--name-status",
            "-z",
            "-M",
            "--relative",
            "--diff-filter=AMRT",
            &base,
            "--",
            "*.py",
        ],
    )?;
    let untracked = git(root, &["ls-files", "--others", "--exclude-standard", "-z", "--", "*.py"])?;
    let (changed, untracked) =
        (String::from_utf8_lossy(&changed), String::from_utf8_lossy(&untracked));
    let mut old_names: Vec<_> = untracked.split_terminator('\0').map(|name| (name, None)).collect();
    let mut words = changed.split_terminator('\0');
    while let (Some(status), Some(name)) = (words.next(), words.next()) {
        let new_name = if status.starts_with('R') { words.next().unwrap_or(name) } else { name };
        old_names.push((new_name, (status != "A").then_some(name)));
    }
    let mut changes = Changes::new();
    for (name, old_name) in old_names {
        let old = old_name
            .map(|old| git(root, &["cat-file", "blob", &format!("{base}:./{old}")]))
            .transpose()?;
        let lines = differing_lines(
            &old.unwrap_or_default(),
            &crate::files::read(&root.join(name), mbhmpi_python::MAX_SOURCE_BYTES)?,
        );
        if !lines.is_empty() {
            changes.insert(name.into(), lines);
        }
    }
    Ok(changes)
}

/// Compares without line ends, which git may have converted on checkout.
fn differing_lines(old: &[u8], new: &[u8]) -> Vec<RangeInclusive<usize>> {
    let (old, new) = (String::from_utf8_lossy(old), String::from_utf8_lossy(new));
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let edits = similar::capture_diff_slices(Algorithm::Myers, &old, &new)
        .into_iter()
        .filter(|edit| edit.tag() != DiffTag::Equal);
    edits
        .map(|edit| edit.new_range())
        .map(|lines| (lines.start + 1).min(lines.end).max(1)..=lines.end.max(1))
        .collect()
}

fn git(root: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    let output = Command::new("git")
        .args(arguments)
        .current_dir(root)
        .output()
        .map_err(|error| miette!("cannot run git: {error}"))?;
    match String::from_utf8_lossy(&output.stderr).trim() {
        _ if output.status.success() => Ok(output.stdout),
        "" => bail!("git {} found nothing", arguments[0]),
        cause => bail!("{}", inert(cause)),
    }
}
