//! From fixes to a library, stage by stage.

use mbhmpi_history::Fix;
use mbhmpi_runtime::Matcher;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::cluster::{self, Family, Quorum};
use crate::context::{Context, contexts};
use crate::corpus::Corpus;
use crate::draft::Draft;
use crate::known::drop_known;
use crate::library::Library;
use crate::publish::publish;
use crate::ranking::{Layout, Model};
use crate::revision::Tally;
use crate::selection::select;
use crate::survey::{Findings, survey};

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
        let t = std::time::Instant::now();
        let quorum = Quorum::of(&self.corpus);
        let families = cluster::families(&quorum, |shape| Draft::of(shape).probe().is_some());
        let contexts: Vec<_> = families.iter().map(|family| contexts(family.shape)).collect();
        let t1 = t.elapsed();
        let Findings { functions, bugs } = survey(&self.corpus.specimens, &families, &contexts);
        let t2 = t.elapsed();
        let layouts = layouts(&families, &contexts);
        let model = Model::fit(&functions, &layouts);
        let t3 = t.elapsed();
        let scored = model.by_family();
        let chosen = families.par_iter().zip(&contexts).zip(&scored);
        let chosen = chosen
            .map(|((family, contexts), scored)| select(family, contexts, scored, quorum.is_few));
        let mut chosen: Vec<_> = chosen.collect();
        let known = against.map_or(0, |library| drop_known(&mut chosen, &bugs, library));
        let library = publish(&self.corpus, chosen, known);
        if crate::knob("TIME", 0.0) > 0.0 {
            eprintln!(
                "cluster {t1:?} survey {t2:?} fit {t3:?} all {:?} functions {} rows {}",
                t.elapsed(),
                functions.len(),
                functions.iter().map(Vec::len).sum::<usize>()
            );
        }
        library
    }
}

fn layouts(families: &[Family<'_>], contexts: &[Vec<Context>]) -> Vec<Layout> {
    let mut numbers = FxHashMap::default();
    let mut number = |context: &Context| {
        let next = numbers.len();
        *numbers.entry(context.topic.clone()).or_insert(next)
    };
    let layout = |(family, contexts): (&Family<'_>, &Vec<Context>)| Layout {
        clusters: family.clusters.len(),
        topics: contexts.iter().map(&mut number).collect(),
    };
    families.iter().zip(contexts).map(layout).collect()
}
