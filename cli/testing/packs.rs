//! The rules with which `run` mutates.

use std::path::PathBuf;

use mbhmpi_runner::{Pack, Settings};
use mbhmpi_runtime::Matcher;
use miette::Result;

use crate::packs::{Rules, load};
use crate::workbench::diagnostics;

/// The packs that the flags or the settings ask for, or else the default ones.
pub(crate) fn packs(settings: &Settings, rules: &Rules) -> Result<Vec<Pack>> {
    let asked = if rules.packs.is_empty() { &settings.rules } else { &rules.packs };
    let classic = [PathBuf::from("std:classic")];
    let whole = if asked.is_empty() { &classic[..] } else { asked };
    let mut programs = whole.iter().map(|pack| load(pack)).collect::<Result<Vec<_>>>()?;
    if let Some(text) = settings.synonym_rules() {
        let program = mbhmpi_compiler::compile("dict_synonyms", &text);
        programs.push(program.map_err(|errors| diagnostics::report(&errors))?);
    }
    let mut packs =
        vec![Pack { matcher: Matcher::new(programs), limit: None, is_only_in_functions: false }];
    if asked.is_empty() && settings.mined_per_function > 0 {
        packs.push(Pack {
            matcher: Matcher::new(vec![load("std:mined".as_ref())?]),
            limit: Some(settings.mined_per_function),
            is_only_in_functions: true,
        });
    }
    Ok(packs)
}
