//! What `mine` does to a pack that exists: the copy that `-o` keeps, and the account of `--update`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use mbhmpi_miner::update::{Refreshed, Update, is_unedited};
use miette::{Result, miette};

use crate::files::name_of;
use crate::output::{self, count, inert};

/// Before `new` replaces the file at `path`, keeps a copy of any that a person has worked on.
pub(super) fn keep_if_edited(path: &Path, new: &str) -> Result<()> {
    if !path.is_file() {
        return Ok(());
    }
    let name = inert(&name_of(path)).into_owned();
    let old = std::fs::read(path).map_err(|error| miette!("cannot read {name}: {error}"))?;
    if old.is_empty() || old == new.as_bytes() || str::from_utf8(&old).is_ok_and(is_unedited) {
        return Ok(());
    }
    let numbered = |number: usize| {
        let mut name = path.as_os_str().to_owned();
        name.push(format!(".{number}"));
        PathBuf::from(name)
    };
    let is_free = |copy: &PathBuf| copy.symlink_metadata().is_err();
    let copy = (1..).map(numbered).find(is_free).expect("the numbers never end");
    output::write_file(&copy, old)?;
    output::note(format_args!(
        "{name} had been edited, so a copy is kept as {}. To keep the edits, use --update.",
        inert(&name_of(&copy))
    ));
    Ok(())
}

/// What an update has changed, for a person.
pub(super) fn describe(path: &Path, update: &Update) -> String {
    let Update { refreshed, unsupported, new, rejected, .. } = update;
    let mut text = format!(
        "{}: {} refreshed, {} new, {rejected} left out as rejected\n",
        name_of(path),
        count(refreshed.len(), "operator"),
        new.operators.len()
    );
    for Refreshed { name, before, after } in refreshed {
        let mut changes = Vec::new();
        if before.support != after.support {
            changes.push(format!("support {} -> {}", before.support, after.support));
        }
        if before.weight != after.weight {
            changes.push(format!("weight {} -> {}", before.weight, after.weight));
        }
        let cited = after.seen.iter().filter(|citation| !before.seen.contains(citation));
        match Vec::from_iter(cited.map(String::as_str)).join(", ") {
            _ if before.seen == after.seen => {}
            cited if cited.is_empty() => changes.push("seen revised".to_owned()),
            cited => changes.push(format!("seen in {cited}")),
        }
        _ = writeln!(text, "  ~ {name}  {}", changes.join("; "));
    }
    for operator in &new.operators {
        _ = writeln!(text, "  + {}  support {}; {}", operator.name, operator.support, operator.doc);
    }
    if !unsupported.is_empty() {
        let operators = count(unsupported.len(), "operator");
        _ = writeln!(text, "  These fixes say nothing of {operators}: {}", unsupported.join(", "));
    }
    inert(&text).into_owned()
}
