//! From fixes to a library, stage by stage.

use std::sync::OnceLock;

use mbhmpi_history::Fix;
use mbhmpi_runtime::Matcher;
use rayon::prelude::*;

use crate::cluster::{self, Quorum};
use crate::corpus::Corpus;
use crate::extract::Record;
use crate::intake::Intake;
use crate::known::drop_known;
use crate::library::Library;
use crate::measure::{Measured, measure};
use crate::operator::discounted;
use crate::publish::publish;
use crate::ranking::{Findings, contexts, fit, survey};
use crate::selection::select;
use crate::specific::{Terms, specific_operators};
use crate::tally::Tally;
use crate::writing::Draft;

/// Learns mutation operators from the fixes that it is given.
#[derive(Default)]
pub struct Miner {
    intake: Intake,
    /// Made from the intake when it is first needed.
    corpus: OnceLock<Corpus>,
    is_general: bool,
    min_support: Option<usize>,
    are_fixes_chosen: bool,
}

impl Miner {
    /// Reads some more fixes. The same sources give the same library, in any order and however
    /// they are split into batches.
    pub fn add(&mut self, fixes: Vec<Fix>) {
        self.add_records(Record::all_of(fixes));
    }

    /// The same for fixes from an extract.
    pub fn add_records(&mut self, records: Vec<Record>) {
        records.into_iter().for_each(|record| self.intake.add_fix(record));
        self.corpus.take();
    }

    /// Reads a repository's product files as they are today, by path.
    pub fn add_present(&mut self, repository: &str, files: Vec<(String, Vec<u8>)>) {
        files.into_iter().for_each(|(path, code)| self.intake.add_file(repository, path, code));
    }

    /// Asks for a pack for any project, with no operators for the specific mistakes of these.
    pub fn set_general(&mut self) {
        self.is_general = true;
        self.corpus.take();
    }

    /// Sets how many fixes every operator needs.
    pub fn set_min_support(&mut self, fixes: usize) {
        self.min_support = Some(fixes);
    }

    /// Says that the user named each fix, so that every one of them is worth an operator.
    pub fn set_chosen(&mut self, are_fixes_chosen: bool) {
        self.are_fixes_chosen = are_fixes_chosen;
    }

    /// What the fixes say of each operator in the first program of `pack`.
    pub fn measure(&self, pack: &Matcher) -> Vec<Measured> {
        measure(self.corpus(), pack, &self.learn(None))
    }

    fn corpus(&self) -> &Corpus {
        self.corpus.get_or_init(|| self.intake.corpus(!self.is_general))
    }

    pub fn tally(&self) -> &Tally {
        &self.corpus().tally
    }

    /// The operators that the fixes teach, but for those whose bugs `against` already re-creates.
    pub fn learn(&self, against: Option<&Matcher>) -> Library {
        let quorum =
            Quorum::of(self.corpus(), self.min_support.or(self.are_fixes_chosen.then_some(1)));
        let families = cluster::families(&quorum, |shape| Draft::of(shape).probe().is_some());
        let contexts: Vec<_> = families.iter().map(|family| contexts(family.shape)).collect();

        let Findings { functions, matches, bugs } =
            survey(self.corpus(), &families, &contexts, quorum.function_credit);
        let factors = fit(&functions, matches, &families, contexts);
        let general = families.par_iter().zip(&factors);
        let general: Vec<_> = general.flat_map_iter(|(it, own)| select(it, own, &bugs)).collect();
        drop((functions, factors));

        let present = self.intake.present();
        let keeps_all = quorum.is_few() || self.are_fixes_chosen;
        let general = if keeps_all || self.is_general { general } else { discounted(general) };
        let terms = Terms { keeps_all, min_support: self.min_support.unwrap_or(1) };
        let specific = specific_operators(self.corpus(), &present, terms).into_par_iter();
        let mut chosen: Vec<_> =
            specific.filter_map(|it| it.written(&general, keeps_all)).collect();
        chosen.extend(general);

        let known = against.map_or(0, |library| drop_known(&mut chosen, library));
        Library { known, ..publish(self.corpus(), &present, chosen) }
    }
}
