//! From fixes to a library, stage by stage.

use std::sync::OnceLock;

use mbhmpi_history::Snapshot;
use mbhmpi_runtime::Matcher;
use rayon::prelude::*;

use crate::cluster::{self, Thresholds};
use crate::corpus::Corpus;
use crate::intake::Intake;
use crate::known::drop_known;
use crate::library::Library;
use crate::measure::{Measured, measure};
use crate::operator::discounted;
use crate::publish::publish;
use crate::ranking::{SurveyResults, contexts, fit, survey};
use crate::record::Record;
use crate::selection::select;
use crate::sources::Batch;
use crate::specific::{SpecificOptions, specific_operators};
use crate::tally::Tally;
use crate::writing::Draft;

/// What a [`Miner`] is asked for.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// A pack for any project, with no operators for the specific mistakes of these sources.
    pub is_general: bool,
    /// How many fixes every operator needs, if that is not to follow from the size of the history.
    pub min_support: Option<usize>,
    /// The user named each fix, so every one of them gives an operator.
    pub are_fixes_named: bool,
    /// A pack will be brought up to date, so each fix is also kept as it was before masking.
    pub will_measure: bool,
}

/// Learns mutation operators from the fixes that it is given.
pub struct Miner {
    options: Options,
    intake: Intake,
    /// Made from the intake when it is first needed.
    corpus: OnceLock<Corpus>,
}

impl Miner {
    pub fn new(options: Options) -> Self {
        Self { options, intake: Intake::default(), corpus: OnceLock::new() }
    }

    /// The same sources give the same library, in any order and however they are split.
    pub fn add(&mut self, batch: Batch) {
        match batch {
            Batch::Records(records) => {
                for mut record in records {
                    record.unmasked.take_if(|_| !self.options.will_measure);
                    self.intake.add_fix(record);
                }
            }
            Batch::Snapshot(Snapshot { repository, files }) => {
                for (path, code) in files {
                    self.intake.add_file(&repository, path, code);
                }
            }
        }
        self.corpus.take();
    }

    /// What the fixes say of each operator in the first program of `pack`. A person's operator may
    /// spell any literal, so this counts in the unmasked code, of which only numbers come out.
    pub(crate) fn measure(&self, pack: &Matcher) -> Vec<Measured> {
        measure(&self.intake.corpus(Record::unmasked_files, false), pack, &self.learn(None))
    }

    fn corpus(&self) -> &Corpus {
        self.corpus.get_or_init(|| self.intake.corpus(Record::files, !self.options.is_general))
    }

    pub fn tally(&self) -> &Tally {
        &self.corpus().tally
    }

    /// The operators that the fixes teach, but for those whose bugs `against` already re-creates.
    pub fn learn(&self, against: Option<&Matcher>) -> Library {
        let Options { is_general, min_support, are_fixes_named, .. } = self.options;
        let thresholds =
            Thresholds::of(self.corpus(), min_support.or(are_fixes_named.then_some(1)));
        let families = cluster::families(&thresholds, |shape| Draft::of(shape).probe().is_some());
        let contexts: Vec<_> = families.iter().map(|family| contexts(family.shape)).collect();

        let SurveyResults { functions, matches, bugs } =
            survey(self.corpus(), &families, &contexts, thresholds.function_confidence);
        let factors = fit(&functions, matches, &families, contexts);
        let general = families.par_iter().zip(&factors);
        let general: Vec<_> =
            general.flat_map_iter(|(family, own)| select(family, own, &bugs)).collect();
        drop((functions, factors));

        let current = self.intake.current();
        let keeps_all = thresholds.is_few() || are_fixes_named;
        let general = if keeps_all || is_general { general } else { discounted(general) };
        let options = SpecificOptions { keeps_all, min_support: min_support.unwrap_or(1) };
        let specific = specific_operators(self.corpus(), &current, options).into_par_iter();
        let mut chosen: Vec<_> =
            specific.filter_map(|operator| operator.written(&general, keeps_all)).collect();
        chosen.extend(general);

        let known = against.map_or(0, |library| drop_known(&mut chosen, library));
        Library { known, ..publish(self.corpus(), &current, chosen) }
    }
}
