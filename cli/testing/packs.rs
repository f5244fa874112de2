//! The rules with which `run` mutates.

use mbhmpi_runner::Settings;
use mbhmpi_runtime::Matcher;
use miette::Result;

use crate::packs::{Rules, load};
use crate::workbench::diagnostics;

/// The packs that the flags or the settings ask for, or else `std:run`.
pub(crate) fn packs(settings: &Settings, rules: &Rules) -> Result<Matcher> {
    let compile = |name, text: &str| {
        mbhmpi_compiler::compile(name, text).map_err(|errors| diagnostics::report(&errors))
    };
    let asked = if rules.packs.is_empty() { &settings.rules } else { &rules.packs };
    let mut programs = asked.iter().map(|pack| load(pack)).collect::<Result<Vec<_>>>()?;
    if asked.is_empty() {
        programs.push(compile("std:run", &default_rules(settings.mined_per_function))?);
    }
    if let Some(text) = settings.synonym_rules() {
        programs.push(compile("dict_synonyms", &text)?);
    }
    Ok(Matcher::new(programs))
}

/// The text of `std:run`, which ends in the limit that `mined_per_function` sets.
fn default_rules(mined_per_function: usize) -> String {
    let text = mbhmpi_rules::text("run").and_then(|text| text.strip_suffix("limit 4\n"));
    let limit = u32::try_from(mined_per_function).unwrap_or(u32::MAX);
    format!("{}limit {limit}\n", text.expect("std:run ends in its limit"))
}
