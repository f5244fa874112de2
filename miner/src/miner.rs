//! From fixes to a library, stage by stage.

use mbhmpi_history::Fix;
use mbhmpi_runtime::Matcher;
use rayon::prelude::*;

use crate::cluster::{self, Quorum};
use crate::corpus::Corpus;
use crate::known::drop_known;
use crate::library::Library;
use crate::publish::publish;
use crate::ranking::{Findings, contexts, fit, survey};
use crate::selection::select;
use crate::tally::Tally;
use crate::writing::Draft;

/// Learns mutation operators from the fixes that it is given.
#[derive(Default)]
pub struct Miner {
    corpus: Corpus,
}

impl Miner {
    /// Reads some more fixes. The same fixes in the same order give the same library, however
    /// they are split into batches.
    pub fn add(&mut self, fixes: Vec<Fix>) {
        self.corpus.add(&fixes);
    }

    pub fn tally(&self) -> &Tally {
        &self.corpus.tally
    }

    /// The operators that the fixes teach, but for those whose bugs `against` already re-creates.
    pub fn learn(&self, against: Option<&Matcher>) -> Library {
        let quorum = Quorum::of(&self.corpus);
        let families = cluster::families(&quorum, |shape| Draft::of(shape).probe().is_some());
        let contexts: Vec<_> = families.iter().map(|family| contexts(family.shape)).collect();

        let Findings { functions, bugs } =
            survey(&self.corpus.specimens, &families, &contexts, quorum.function_credit);

        let scored = fit(&functions, &families, &contexts);

        let chosen = families.par_iter().zip(&contexts).zip(&scored);
        let chosen = chosen
            .map(|((family, contexts), scored)| select(family, contexts, scored, quorum.is_few()));
        let mut chosen: Vec<_> = chosen.flatten_iter().collect();
        let known = against.map_or(0, |library| drop_known(&mut chosen, &bugs, library));
        Library { known, ..publish(&self.corpus, chosen) }
    }
}
