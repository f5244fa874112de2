//! Which faults were put back exactly, and the repaired file without those that were left alone.

use mbhmpi_python::{Kind, Source};
use mbhmpi_runtime::Mutation;

use crate::Status;
use crate::outline::Part;
use crate::scoring::{Repair, Reworded, Site, formula_around, is_exactly_back};
use crate::text::{self, LineMap, Replacement};

pub(super) fn is_put_back(repair: &Repair, reworded: &Reworded, site: &Site) -> bool {
    reworded.statuses[site.index] == Status::Restored && is_exactly_back(repair, site)
}

/// Puts the clean text back at each of these sites whose code the author did not touch. It only
/// serves to show held edits, so it need not find every one.
pub(super) fn without<'s>(
    repair: &Repair,
    missed: impl Iterator<Item = &'s Site>,
) -> Option<Source> {
    let (sites, images) = (repair.sites, repair.mutant_to_fixed());
    let (mutant, fixed) = (sites.mutant.tree(), repair.fixed.tree());
    let (ranges, lines) =
        (sites.key.planted_ranges(), LineMap::between(mutant.text(), fixed.text()));
    let fixed_starts: Vec<_> = text::line_starts(fixed.text()).collect();
    let undone = |site: &Site| {
        // A site may begin with the break of the line above, which the author is free to edit.
        let Mutation { original, replacement, .. } = &sites.key.faults()[site.index].mutation;
        let is_shared = |&(old, new): &(u8, u8)| old == new && old.is_ascii_whitespace();
        let shared = original.bytes().zip(replacement.bytes()).take_while(is_shared).count();
        let planted = ranges[site.index].start + shared..ranges[site.index].end;
        // `n <= 0` may be a repair of the planted `n <= 1`, and must not become `n < 0`.
        let first = site.planted.first().map(|changed| sites.mutant.part(changed.index));
        let is_edited = |formula: Part| {
            let place = formula.header_range();
            let faults =
                ranges.iter().filter(|range| range.start <= place.end && place.start <= range.end);
            faults.count() == 1
                && images.of(formula).is_none_or(|image| image.hash() != formula.hash())
        };
        if first.and_then(|first| formula_around(first).next()).is_some_and(is_edited) {
            return None;
        }
        // Code before the site locates it, if the text is the same from there to the site's end.
        let starts_before = |part: &Part| part.header_range().start <= planted.start;
        let line = sites.mutant.root().lines().take_while(starts_before).last()?;
        let parts = line
            .header_parts()
            .rev()
            .filter(|part| starts_before(part) && part.kind() != Kind::Absent);
        let anchors = parts.filter_map(|part| {
            Some((part.header_range().start, images.of(part)?.header_range().start))
        });
        let same_line = fixed_starts.get(lines.nearest(mutant.position(planted.start).line) - 1);
        let by_line = same_line.map(|&to| (text::line_start(mutant.text(), planted.start), to));
        anchors.chain(by_line).find_map(|(from, to)| {
            let range = to + (planted.start - from)..to + (planted.end - from);
            let is_same = fixed.text().get(to..range.end)
                == Some(&mutant.text()[from..planted.end])
                && fixed.text()[range.end..].chars().next()
                    == mutant.text()[planted.end..].chars().next()
                && (sites.is_inline(site)
                    || fixed.indentation_at(to) == mutant.indentation_at(from));
            let text = original[shared..].to_owned();
            (is_same && range.end > to).then_some(Replacement { range, text })
        })
    };
    let replacements = text::apart(missed.filter_map(undone).collect());
    Source::from_text(text::replaced(fixed.text(), &replacements)).ok()
}
