//! The rules with which `run` mutates.

use std::path::Path;

use mbhmpi_python::Strictness;
use mbhmpi_runner::Settings;
use mbhmpi_runtime::Matcher;
use mbhmpi_runtime::program::{Operator, Pack, Program, Rewrite, Rule};
use miette::{Result, ensure};

use crate::packs::{Rules, load};

/// The packs that the flags or the settings ask for, or else `std:run`.
pub(crate) fn packs(settings: &Settings, rules: &Rules) -> Result<Matcher> {
    let asked = if rules.packs.is_empty() { &settings.rules } else { &rules.packs };
    let mut programs = asked.iter().map(|pack| load(pack)).collect::<Result<Vec<_>>>()?;
    if asked.is_empty() {
        programs.push(default_pack(settings.mined_per_function)?);
    }
    if !settings.dict_synonyms.is_empty() {
        programs.push(synonym_pack(&settings.dict_synonyms)?);
    }
    Ok(Matcher::new(programs))
}

/// `std:run`, whose only limit is that on its mined operators.
fn default_pack(mined_per_function: usize) -> Result<Program> {
    let mut program = load(Path::new("std:run"))?;
    let rewrites = program.pack.operators.iter_mut().flat_map(|operator| &mut operator.rewrites);
    for limit in rewrites.flat_map(|rewrite| &mut rewrite.limit) {
        limit.count = u32::try_from(mined_per_function).unwrap_or(u32::MAX);
    }
    Ok(program)
}

/// Does to calls of the `synonyms` what `std:classic` does to calls of `dict`.
fn synonym_pack(synonyms: &[String]) -> Result<Program> {
    let rewrite = |name: &String| {
        let rewrite = Rewrite {
            pattern: format!("{name}($$a, $k=$v, $$b)"),
            replacement: format!(r#"{name}($$a, ${{k + "XX"}}=$v, $$b)"#),
            ..Rewrite::default()
        };
        ensure!(
            rewrite.parse(Strictness::Relaxed).is_ok(),
            "dict_synonyms: {name:?} is not a name"
        );
        Ok(rewrite)
    };
    let operator = Operator {
        name: "any.rename_synonym_key".into(),
        doc: Some("Misspells a key of something that works like a dict.".into()),
        ask: Some("Does anything read this key?".into()),
        tags: vec!["argument".into(), "argument-keyword".into()],
        weight: 1.0,
        rewrites: synonyms.iter().map(rewrite).collect::<Result<_>>()?,
        ..Operator::default()
    };
    let rules = vec![Rule::everywhere("dict_synonyms", vec![0])];
    Ok(mbhmpi_compiler::emit(Pack { operators: vec![operator], rules }))
}
