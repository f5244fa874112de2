//! From fixes to a library, stage by stage.

use std::sync::OnceLock;

use mbhmpi_history::Snapshot;
use mbhmpi_runtime::Matcher;
use rayon::prelude::*;

use crate::cluster::{self, Family, Thresholds};
use crate::corpus::Corpus;
use crate::generalise::Shape;
use crate::intake::Intake;
use crate::known::drop_known;
use crate::library::Library;
use crate::measure::{Measured, measure};
use crate::operator::{Chosen, Hit, discounted};
use crate::publish::publish;
use crate::ranking::{SurveyResults, contexts, fit, survey};
use crate::record::Record;
use crate::selection::select;
use crate::sources::Batch;
use crate::specific::{SpecificOptions, specific_operators};
use crate::tally::Tally;
use crate::writing::Spelling;

/// What a [`Miner`] is asked for.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// A pack for any project, with no operators for the specific mistakes of these sources.
    pub is_general: bool,
    /// How many fixes every operator needs, if that is not to follow from the size of the history.
    pub min_support: Option<usize>,
    /// The user named each fix, and wants the operators for its own mistakes alone.
    pub are_fixes_named: bool,
    /// A pack will be brought up to date, so each fix is also kept as it was before masking.
    pub will_measure: bool,
}

/// Learns mutation operators from the fixes that it is given.
pub struct Miner {
    options: Options,
    intake: Intake,
    /// The citations of the fixes that the user named.
    named: Vec<String>,
    /// Made from the intake when it is first needed.
    corpus: OnceLock<Corpus>,
}

impl Miner {
    pub fn new(options: Options) -> Self {
        Self { options, intake: Intake::default(), named: Vec::new(), corpus: OnceLock::new() }
    }

    /// The same sources give the same library, in any order and however they are split.
    pub fn add(&mut self, batch: Batch) {
        match batch {
            Batch::Records(records) => {
                for mut record in records {
                    record.unmasked.take_if(|_| !self.options.will_measure);
                    self.named.extend(self.options.are_fixes_named.then(|| record.citation()));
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
        measure(&self.intake.corpus(Record::unmasked_files), pack, &self.learn(None))
    }

    fn corpus(&self) -> &Corpus {
        self.corpus.get_or_init(|| self.intake.corpus(Record::files))
    }

    pub fn tally(&self) -> &Tally {
        &self.corpus().tally
    }

    /// The operators that the fixes teach, but for those whose bugs `against` already re-creates.
    pub fn learn(&self, against: Option<&Matcher>) -> Library {
        let Options { is_general, min_support, are_fixes_named, .. } = self.options;
        let (corpus, current) = (self.corpus(), self.intake.current());
        let thresholds = Thresholds::of(corpus, min_support.or(are_fixes_named.then_some(1)));
        let is_wanted = |shape: &Shape| {
            (is_general || !are_fixes_named)
                && Spelling::of(shape.rewrite(<[_]>::to_vec)).text().is_some()
        };
        let families = cluster::families(&thresholds, is_wanted);
        let general = general_operators(corpus, &families, &thresholds);

        let is_few = thresholds.is_few() || are_fixes_named;
        let general = if is_few || is_general { general } else { discounted(general) };
        let options = SpecificOptions {
            keeps_all: are_fixes_named || is_few && !current.is_known(),
            // With no tree in which the code of a fix could live, only a second fix speaks for it.
            min_support: min_support.unwrap_or(if is_few || current.is_known() { 1 } else { 2 }),
        };
        let specific = match is_general {
            true => Vec::new(),
            false => specific_operators(corpus, &self.intake.records(), &current, options),
        };
        let written =
            specific.into_par_iter().filter_map(|own| own.written(corpus, &general, is_few));
        let mut chosen: Vec<_> = written.collect();
        chosen.extend(general);

        let mut unlearned = self.named.clone();
        let cited = |hit: &Hit<'_>| &corpus.origins[hit.unit.origin].citation;
        unlearned
            .retain(|fix| chosen.iter().flat_map(|own| &own.hits).all(|hit| cited(hit) != fix));
        unlearned.dedup();
        let known = against.map_or(0, |library| drop_known(&mut chosen, library));
        Library { known, unlearned, ..publish(corpus, &current, chosen) }
    }
}

fn general_operators<'c>(
    corpus: &Corpus,
    families: &'c [Family<'c>],
    thresholds: &Thresholds<'_>,
) -> Vec<Chosen<'c>> {
    let contexts: Vec<_> = families.iter().map(|family| contexts(family.shape)).collect();
    let SurveyResults { functions, matches, bugs } =
        survey(corpus, families, &contexts, thresholds.function_confidence);
    let factors = fit(&functions, matches, families, contexts);
    let weighed = families.par_iter().zip(&factors);
    weighed.flat_map_iter(|(family, own)| select(family, own, &bugs)).collect()
}
