//! A rule file, resolved as far as its errors allow: what the checker and an editor work from.

use std::sync::Arc;

use mbhmpi_bytecode::Pack;
use mbhmpi_grammar::syntax;

use crate::load::load;
use crate::resolve::resolve;
use crate::{Diagnostic, Document, Errors, Unit};

#[derive(Debug)]
pub struct Analysis {
    /// Each after those that it uses, so that the root is last.
    units: Vec<Unit>,
    pack: Pack,
    set_members: Vec<Vec<u32>>,
    errors: Vec<Diagnostic>,
}

impl Analysis {
    pub fn of(document: Arc<Document>) -> Self {
        Self::with_unsaved(document, &[])
    }

    /// A `use` of one of the `unsaved` documents takes it instead of the file on disk.
    pub fn with_unsaved(document: Arc<Document>, unsaved: &[Arc<Document>]) -> Self {
        let (units, mut errors) = load(document, unsaved);
        let (pack, set_members) = resolve(&units, &mut errors);
        errors.sort_by_cached_key(|Diagnostic { location, .. }| {
            let unit = units.iter().position(|it| Arc::ptr_eq(&it.document, &location.document));
            (unit, location.span.start)
        });
        Self { units, pack, set_members, errors }
    }

    /// The file that was asked for. Only its rules are in the pack, in their order.
    pub fn root(&self) -> &Unit {
        self.units.last().expect("the root is always loaded")
    }

    /// Where there are errors, the parts that have them are missing or filled with defaults.
    pub fn pack(&self) -> &Pack {
        &self.pack
    }

    /// The definition of each of the pack's operators, in its order.
    pub fn operators(&self) -> impl Iterator<Item = (&Arc<Document>, &syntax::Operator)> {
        self.units
            .iter()
            .flat_map(|unit| unit.syntax.operators.iter().map(|it| (&unit.document, it)))
    }

    /// Each set's definition, and its members as indices into the pack's operators.
    pub fn sets(&self) -> impl Iterator<Item = (&Arc<Document>, &syntax::Set, &[u32])> {
        let sets =
            self.units.iter().flat_map(|unit| unit.syntax.sets.iter().map(move |it| (unit, it)));
        sets.zip(&self.set_members)
            .map(|((unit, set), members)| (&unit.document, set, &members[..]))
    }

    pub fn errors(&self) -> &[Diagnostic] {
        &self.errors
    }

    pub fn into_pack(self) -> Result<Pack, Errors> {
        if self.errors.is_empty() { Ok(self.pack) } else { Err(Errors(self.errors)) }
    }
}
