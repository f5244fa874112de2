//! Makes contexts of two others that say more together than apart.

use mbhmpi_runtime::program::Condition;

use super::context::Context;
use super::factors::Factors;
use super::hits::{Hits, Split};

/// How many of a family's most telling contexts get a partner.
const LEADERS: usize = 10;
/// Over a thousand pairs are tried, so one must gain much to be more than chance.
const MIN_GAIN: f32 = 4.0;

pub(super) fn add_contexts(factors: &mut Factors) {
    let count = factors.columns.len();
    let mut leaders: Vec<_> =
        (0..count).map(|column| (column, factors.importance(column))).collect();
    leaders.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let leaders = leaders.into_iter().take_while(|&(_, importance)| importance > 0.0).take(LEADERS);
    let mut pairs: Vec<_> =
        leaders.filter_map(|(leader, _)| with_partner(factors, leader)).collect();
    pairs.sort_unstable();
    pairs.dedup();
    for pair in pairs {
        let [one, other] = pair.map(|column| &factors.columns[column]);
        let rows = one.rows.iter().copied().filter(|row| other.rows.binary_search(row).is_ok());
        let condition =
            Condition::All([one, other].map(|column| column.context.condition.clone()).into());
        factors.add(Context { condition, topic: None }, rows.collect());
    }
}

/// `leader` and the context that best divides the rows for which it holds.
fn with_partner(factors: &Factors, leader: usize) -> Option<[usize; 2]> {
    let mut within = vec![Hits::default(); factors.rows.len()];
    for &row in &factors.columns[leader].rows {
        within[row as usize] = factors.hits(row as usize);
    }
    let all = factors.split(leader).inside;
    let gains = factors.columns.iter().map(|column| {
        let mut inside = Hits::default();
        column.rows.iter().for_each(|&row| inside += within[row as usize]);
        Split { inside, outside: all - inside }.gain()
    });
    let (partner, gain) = gains.enumerate().min_by(|(_, a), (_, b)| b.total_cmp(a))?;
    (gain > MIN_GAIN).then_some([leader.min(partner), leader.max(partner)])
}
