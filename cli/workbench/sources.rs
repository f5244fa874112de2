//! The rule files that `check` and `fmt` work through.

use std::path::{Path, PathBuf};

use miette::{Report, Result, bail};

use crate::exit::Exit;
use crate::output::inert;

/// Runs `work` on each argument, or on the .mbr files below it. One bad file does not stop the
/// others; the worst outcome is the command's.
pub(super) fn for_each(
    arguments: &[PathBuf],
    work: impl Fn(&Path) -> Result<Exit>,
) -> Result<Exit> {
    let mut worst = Exit::Done;
    for argument in arguments {
        let files = if argument.is_dir() { files_below(argument)? } else { vec![argument.clone()] };
        for file in files {
            worst = worst.max(Exit::of(work(&file)));
        }
    }
    Ok(worst)
}

fn files_below(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in ignore::WalkBuilder::new(directory).sort_by_file_name(Ord::cmp).build() {
        let path =
            entry.map_err(|error| Report::msg(inert(&error.to_string()).into_owned()))?.into_path();
        if path.extension().is_some_and(|ending| ending == "mbr") && path.is_file() {
            files.push(path);
        }
    }
    if files.is_empty() {
        bail!("{} holds no .mbr file", inert(&directory.to_string_lossy()));
    }
    Ok(files)
}
