//! `mine --update`: brings a pack's file up to date, and gives an account of that.

use std::fmt::Write;
use std::path::Path;

use mbhmpi_miner::update::{Curated, Refreshed, Scope, Update};
use mbhmpi_miner::{Library, Miner};
use miette::{Result, bail};

use super::lock::exclusively;
use crate::files::name_of;
use crate::output::{self, count, inert};
use crate::workbench::diagnostics;

pub(super) fn open(path: &Path) -> Result<Curated> {
    if !path.is_file() {
        let name = inert(&name_of(path)).into_owned();
        bail!(help = "make a first pack with -o", "{name} is not a file to update");
    }
    Curated::open(path).map_err(|errors| diagnostics::report(&errors))
}

pub(super) fn apply(path: &Path, miner: &Miner, mined: &Library, scope: Scope) -> Result<Update> {
    exclusively(path, || {
        // An editor takes no lock, so the work is done again if a person saves meanwhile.
        loop {
            let before = std::fs::read(path).ok();
            let update = open(path)?.update(miner, mined, scope);
            let update = update.map_err(|errors| diagnostics::report(&errors))?;
            if std::fs::read(path).ok() == before {
                return output::write_file(path, &update.text).map(|()| update);
            }
        }
    })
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
        match cited.map(String::as_str).collect::<Vec<_>>().join(", ") {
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
