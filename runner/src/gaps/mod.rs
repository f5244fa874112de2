//! Missed mutants, grouped by the test that they ask for, with the likeliest real gap first.

mod grouping;
mod likelihood;
mod nearness;
mod repeats;
mod signs;
mod summary;

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::ops::RangeInclusive;

use mbhmpi_python::Model;
use rustc_hash::{FxHashMap, FxHashSet};

use self::grouping::{Group, Member};
pub(crate) use self::nearness::Nearness;
use self::repeats::Likeness;
use crate::places::qualified_name;
use crate::{Judged, JudgedFile, Results, Status};

/// Missed mutants that one more test or assertion is likely to kill.
pub struct Gap<'r> {
    pub file: &'r JudgedFile,
    /// Never empty. The one that shows the gap best comes first.
    pub mutants: Vec<&'r Judged>,
    /// The name of the function, with those of the classes and functions around it, as in `Cart.total`.
    pub function: Option<String>,
    /// The lines from the first mutant to the last, leaving aside those of a helper elsewhere.
    pub lines: RangeInclusive<usize>,
    /// `Survived` if a test runs any of the mutants, or else `NoCoverage`.
    pub status: Status,
    /// What the tests lack, in one sentence.
    pub summary: String,
    /// The same change to the same code in other places. These have no repeats of their own.
    pub repeats: Vec<Gap<'r>>,
}

/// The gaps that the missed mutants show, the accepted ones aside. The likeliest real gap is first.
pub fn gaps(results: &Results) -> Vec<Gap<'_>> {
    let mut gaps = Vec::new();
    for file in &results.files {
        let model = OnceCell::new();
        for group in grouping::groups(file) {
            let likeness =
                Likeness::of(&group, model.get_or_init(|| Model::of(file.source.tree())));
            let chance = likelihood::of_group(results, &group);
            gaps.push((chance, Gap::new(results, file, group), likeness));
        }
    }
    let likeliest_first = |a: f64, first: &Gap<'_>, b: f64, second: &Gap<'_>| {
        b.total_cmp(&a).then(results.by_likeness(first.mutants[0], second.mutants[0]))
    };
    gaps.sort_by(|(a, first, _), (b, second, _)| likeliest_first(*a, first, *b, second));
    let mut gaps = repeats::joined(gaps);
    let (mut discounts, mut suggested) = (FxHashMap::default(), FxHashSet::default());
    for (chance, gap) in &mut gaps {
        let discount =
            discounts.entry((gap.file.name.clone(), gap.function.clone())).or_insert(1.0);
        *chance *= *discount;
        *discount *= likelihood::REPEAT;
        let tests: Vec<_> = gap.all_mutants().filter_map(Judged::suggestion).collect();
        if !tests.is_empty() && tests.iter().all(|test| suggested.contains(test)) {
            *chance *= likelihood::SAME_TEST;
        }
        suggested.extend(tests);
    }
    gaps.sort_by(|(a, first), (b, second)| likeliest_first(*a, first, *b, second));
    gaps.into_iter().map(|(_, gap)| gap).collect()
}

impl<'r> Gap<'r> {
    /// The mutants of this gap and of its repeats.
    pub fn all_mutants(&self) -> impl Iterator<Item = &'r Judged> {
        self.places().flat_map(|place| place.mutants.iter().copied())
    }

    /// This gap and its repeats.
    pub fn places(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.repeats)
    }

    fn new(results: &Results, file: &'r JudgedFile, mut group: Group<'r>) -> Self {
        let region = group.region;
        let statement = region.statement().unwrap_or(region);
        group.members.sort_by(|a, b| results.by_likeness(a.judged, b.judged));
        group.members.sort_by_cached_key(|member| {
            let chance = likelihood::of_survivor(results, member);
            // The bits of positive floats are in the order of their values.
            (!statement.contains(member.line), member.judged.status, Reverse(chance.to_bits()))
        });
        let is_own = |member: &&Member<'_>| statement.contains(member.line);
        let numbers = group.members.iter().filter(is_own).map(Member::line_number);
        let (first, last) =
            numbers.fold((usize::MAX, 0), |(a, b), line| (a.min(line), b.max(line)));
        let mutants: Vec<_> = group.members.iter().map(|member| member.judged).collect();
        let function = Some(qualified_name(region)).filter(|name| !name.is_empty());
        let summary = summary::summary(&group, function.as_deref());
        let (status, lines) = (mutants[0].status, first..=last);
        Self { file, status, mutants, function, lines, summary, repeats: Vec::new() }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use mbhmpi_python::Source;
    use mbhmpi_runtime::Mutation;

    use super::*;
    use crate::suggest::{Study, Why};

    /// Each letter of a line's comment is a mutant that removes the line: killed, survived or
    /// uncovered.
    fn results(text: &str) -> Results {
        let (mut mutants, mut start) = (Vec::new(), 0);
        for (code, line) in text.split_inclusive('\n').zip(1..) {
            let end = start + code.len();
            for letter in code.split_once("# ").map_or("", |(_, letters)| letters.trim()).chars() {
                let mutant = Mutation {
                    id: mutants.len().to_string(),
                    file: "a.py".to_owned(),
                    line,
                    column: 1,
                    start,
                    end,
                    original: code.to_owned(),
                    replacement: String::new(),
                    operator: "any.drop".to_owned(),
                    rule: "all".to_owned(),
                    keyword: "def".to_owned(),
                    weight: 0.5,
                    range: start..end,
                };
                let status = match letter {
                    'k' => Status::Killed,
                    's' => Status::Survived,
                    _ => Status::NoCoverage,
                };
                mutants.push(Judged::new(mutant, status));
            }
            start = end;
        }
        let source = Source::from_text(text.to_owned()).unwrap();
        let files = vec![JudgedFile::new("a.py".to_owned(), source, mutants)];
        Results { files, operators: BTreeMap::new() }
    }

    fn gaps_in(text: &str) -> Vec<String> {
        let results = results(text);
        let gaps = gaps(&results);
        let mut gaps: Vec<_> = gaps.iter().flat_map(Gap::places).collect();
        gaps.sort_by_key(|gap| *gap.lines.start());
        gaps.iter().map(|gap| format!("{:?} {}", gap.lines, gap.summary)).collect()
    }

    #[test]
    fn a_branch_that_no_test_takes_is_one_gap_with_its_condition() {
        let text = "\
def f(a):
    if a:  # ks
        b = 1  # uu
        for c in a:  # u
            g(c)  # u
    return g(  # ks
        a)  # s
";
        let expected = [
            "2..=5 No test enters this `if` block in `f`.",
            "6..=7 The tests do not fully check this returned value in `f`.",
        ];
        assert_eq!(gaps_in(text), expected);
    }

    #[test]
    fn a_function_in_which_nothing_is_caught_is_one_gap_apart_from_its_neighbours() {
        let text = "\
class C:
    size = 1  # s
    def f(self):
        'Says so.'
        a = 1  # u
        return a  # u
    def g(self):
        a = 1  # s
        if a:  # s
            def h():
                return 1  # u
";
        let expected = [
            "2..=2 The tests do not fully check this assignment in `C`.",
            "5..=6 No test calls `C.f`.",
            "8..=9 The tests do not check what these lines do in `C.g`.",
            "11..=11 No test calls `C.g.h`.",
        ];
        assert_eq!(gaps_in(text), expected);
    }

    #[test]
    fn a_function_is_not_called_unused_because_its_only_tested_line_is() {
        let text = "def f(a):\n    if a:\n        g()  # u\n";
        assert_eq!(gaps_in(text), ["3..=3 No test runs this code in `f`."]);
    }

    #[test]
    fn a_block_that_can_be_removed_is_one_gap_though_a_crash_in_it_is_caught() {
        let text = "def f(a):\n    if a:  # s\n        g(a)  # ks\n";
        assert_eq!(gaps_in(text).len(), 2);
        let mut results = results(text);
        let removal = &mut results.files[0].mutants[0].mutant;
        removal.range.end = text.len();
        removal.original = text[removal.range.clone()].to_owned();
        assert_eq!(gaps(&results).len(), 1);
    }

    #[test]
    fn a_handler_that_no_test_enters_is_one_gap_with_its_try() {
        let text = "try:  # s\n    a()  # k\nexcept E:\n    b()  # u\n";
        assert_eq!(gaps_in(text), ["1..=4 The tests do not check what these lines do."]);
    }

    #[test]
    fn functions_that_one_test_would_call_are_one_gap() {
        let text = "\
class C:
    def _load(self):
        return 1  # u
    def _shared(self):
        return 2  # u
    @property
    def size(self):
        return self._load() + self._shared()  # u
    @size.setter
    def size(self, size):
        self.n = size  # u
    def used(self, a):
        return a and self._shared()  # k
";
        let expected = ["5..=5 No test calls `C._shared`.", "8..=8 No test calls `C.size`."];
        assert_eq!(gaps_in(text), expected);
    }

    #[test]
    fn an_untested_error_leads_and_a_starting_value_comes_last() {
        let text = "\
def __init__(self):
    self.n = 0  # s
    go()  # k
def _private(a):
    a.shut()  # ks
def public(a):
    a.close()  # ks
def excused(a):  #pragma: no cover
    a.stop()  # u
def uncalled(a):
    a.close()  # u
def check(a):
    if a: raise Refusal  # ks
";
        let results = results(text);
        let order = gaps(&results).into_iter().map(|gap| gap.function.unwrap());
        let expected = ["check", "uncalled", "public", "_private", "excused", "__init__"];
        assert_eq!(order.collect::<Vec<_>>(), expected);
    }

    #[test]
    fn an_untested_mutant_is_no_sign_that_nothing_checks_a_block() {
        let mut results = results("def f(a):\n    g(a)  # s\n    h(a)  # s\n    return a  # s\n");
        assert_eq!(gaps(&results).len(), 1);
        let untested = results.files[0].mutants.remove(2).mutant;
        results.files[0].untested.push(untested);
        assert_eq!(gaps(&results).len(), 2);
    }

    #[test]
    fn the_same_change_to_the_same_code_is_one_item() {
        let text = "\
def f(a):
    if a is None: raise RuntimeError('no a')  # ks
    a.close()  # ks
def g(self):
    if self.b is None: raise RuntimeError  # ks
    self.b.close()  # ks
def h(c):
    if c is None: raise ValueError  # ks
    c.close()  # ks
";
        let results = results(text);
        let lines = |gap: &Gap<'_>| gap.places().map(|place| *place.lines.start()).collect();
        let mut items: Vec<Vec<_>> = gaps(&results).iter().map(lines).collect();
        items.sort();
        assert_eq!(items, [&[2, 5][..], &[3, 9], &[6], &[8]]);
    }

    #[test]
    fn a_seen_difference_leads_and_none_in_thousands_of_evaluations_comes_last() {
        let mut results = results("def f(a):\n    g(a)  # s\n    h(a)  # s\n    return a  # ks\n");
        let mutants = &mut results.files[0].mutants;
        let study = |why| Study {
            why,
            explanation: String::new(),
            evaluations: 5000,
            is_only_wording: false,
            suggestion: None,
        };
        mutants[0].study = Some(study(Why::SameValue));
        mutants[3].study = Some(study(Why::Unchecked));
        let lines: Vec<_> = gaps(&results).iter().map(|gap| *gap.lines.start()).collect();
        assert_eq!(lines, [4, 3, 2]);
    }

    #[test]
    fn changes_that_are_seldom_more_than_equivalent_come_after_an_ordinary_one() {
        let cases = [
            ("f(a is not None)", "a is not None", "a"),
            ("f(a is None)", "a is None", "not a"),
            ("f(list(a))", "list(a)", "a"),
            ("f(a, **b)", "f(a, **b)", "f(a)"),
            ("f(4096)", "4096", "4097"),
            ("if a not in b: b[a] = 1", "if a not in b: b[a] = 1", "b[a] = 1"),
        ];
        for (code, original, replacement) in cases {
            let text = format!("def f(a, b):\n    {code}  # ks\ndef g(a):\n    a.close()  # ks\n");
            let mut results = results(&text);
            let (mutant, start) =
                (&mut results.files[0].mutants[1].mutant, text.find(original).unwrap());
            mutant.range = start..start + original.len();
            (mutant.original, mutant.replacement) = (original.into(), replacement.into());
            assert_eq!(gaps(&results)[0].function.as_deref(), Some("g"), "{code}");
        }
    }

    #[test]
    fn an_exit_that_can_be_removed_counts_for_less_if_a_test_takes_it() {
        let text = "def f(a):\n    if a:  # ks\n        return 1  # k\ndef g(a):\n    if a > 1:  # ks\n        return 1\n";
        let mut results = results(text);
        let removal = &mut results.files[0].mutants[1].mutant;
        removal.range.end = text.find("def g").unwrap();
        removal.original = text[removal.range.clone()].to_owned();
        assert_eq!(gaps(&results)[0].function.as_deref(), Some("g"));
    }

    #[test]
    fn an_accepted_mutant_shows_no_gap() {
        let mut results = results("a = 1  # s\nb = 2  # s\n");
        results.files[0].mutants[0].accepted = Some("It is only a default.".to_owned());
        let lines: Vec<_> = gaps(&results).into_iter().map(|gap| gap.lines).collect();
        assert_eq!(lines, [2..=2]);
    }
}
