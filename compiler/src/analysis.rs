//! A rule file, resolved as far as its errors allow: what the checker and an editor work from.

use std::sync::Arc;

use mbhmpi_grammar::syntax;
use mbhmpi_runtime::program::Pack;

use crate::load::load;
use crate::resolve::{Mentions, Resolved, resolve};
use crate::{Diagnostic, Document, Errors, Unit};

#[derive(Debug)]
pub struct Analysis {
    /// Every file, each after the files that it uses, so that the root is last.
    units: Vec<Unit>,
    resolved: Resolved,
    errors: Vec<Diagnostic>,
}

impl Analysis {
    pub fn of(document: Arc<Document>) -> Self {
        Self::with_unsaved(document, &[])
    }

    /// A `use` of one of the `unsaved` documents takes it instead of the file on disk.
    pub fn with_unsaved(document: Arc<Document>, unsaved: &[Arc<Document>]) -> Self {
        let (units, mut errors) = load(document, unsaved);
        let resolved = resolve(&units, &mut errors);
        errors.sort_by_cached_key(|Diagnostic { location, .. }| {
            let unit =
                units.iter().position(|unit| Arc::ptr_eq(&unit.document, &location.document));
            (unit, location.span.start)
        });
        Self { units, resolved, errors }
    }

    /// The file that was asked for. Its rules come first in the pack, in their order.
    pub fn root(&self) -> &Unit {
        self.units.last().expect("the root is always loaded")
    }

    /// Where there are errors, the parts that have them are missing or filled with defaults.
    pub fn pack(&self) -> &Pack {
        &self.resolved.pack
    }

    /// Every file, each after those that it uses.
    pub fn units(&self) -> &[Unit] {
        &self.units
    }

    /// The operator that one of the pack's is a copy of, or else that one itself.
    pub(crate) fn original(&self, operator: u32) -> u32 {
        self.resolved.originals[operator as usize]
    }

    pub fn mentions(&self) -> &Mentions {
        &self.resolved.mentions
    }

    /// The warnings that resolving gave for the root.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.resolved.warnings
    }

    /// The definition of each of the pack's operators, in its order. After them, the pack has a copy
    /// of each operator that an `apply` with a `where` or a `limit` takes.
    pub fn operators(&self) -> impl Iterator<Item = (&Arc<Document>, &syntax::Operator)> {
        self.units.iter().flat_map(|unit| {
            unit.syntax.operators.iter().map(|operator| (&unit.document, operator))
        })
    }

    /// Each set's definition, and its members as indices into the pack's operators.
    pub fn sets(&self) -> impl Iterator<Item = (&Arc<Document>, &syntax::Set, &[u32])> {
        let sets =
            self.units.iter().flat_map(|unit| unit.syntax.sets.iter().map(move |set| (unit, set)));
        sets.zip(&self.resolved.set_members)
            .map(|((unit, set), members)| (&unit.document, set, &members[..]))
    }

    pub fn errors(&self) -> &[Diagnostic] {
        &self.errors
    }

    pub fn into_pack(self) -> Result<Pack, Errors> {
        if self.errors.is_empty() { Ok(self.resolved.pack) } else { Err(Errors(self.errors)) }
    }
}
