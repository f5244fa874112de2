//! Each gap with its reasons and its tests. All but the diffs are comments, so the whole is a patch.

use std::collections::BTreeSet;
use std::time::Duration;

use anstyle::Style;
use mbhmpi_runner::suggest::Why;
use mbhmpi_runner::{Judged, Results, gaps};
use miette::Result;

use super::patches::TestFiles;
use crate::output::{self, count, inert};
use crate::reporting::formats::wording;
use crate::testing::print_diff;

const BOLD: Style = Style::new().bold();

pub(super) fn print(results: &Results, files: &mut TestFiles) -> Result<()> {
    let (gaps, mut shown) = (gaps(results), BTreeSet::new());
    let heading = |gap: &mbhmpi_runner::Gap<'_>| {
        format!("{}:{}: {}", gap.file.name, gap.lines.start(), gap.summary)
    };
    let mut groups: Vec<_> =
        gaps.iter().map(|gap| (heading(gap), gap.all_mutants().collect::<Vec<_>>())).collect();
    // An accepted mutant is in no gap, but may be asked for by its id.
    let accepted = results.mutants().filter(|judged| judged.accepted.is_some());
    groups
        .extend(accepted.map(|judged| {
            (format!("{}:{}", judged.mutant.file, judged.mutant.line), vec![judged])
        }));
    for (heading, mut mutants) in groups {
        mutants.retain(|judged| judged.study.is_some() && shown.insert(&judged.mutant.id));
        if mutants.is_empty() {
            continue;
        }
        let lines: String =
            mutants.chunk_by(|a, b| is_explained_alike(a, b)).map(explained).collect();
        output::styled(format!("{BOLD}{}{BOLD:#}{}", comment(&heading), lines))?;
        for test in mutants.iter().filter_map(|judged| judged.suggestion()) {
            files.add(test).map_or(Ok(()), |diff| print_diff(&diff, files.on_disk(test)))?;
        }
        output::styled("\n")?;
    }
    Ok(())
}

fn is_explained_alike(a: &Judged, b: &Judged) -> bool {
    a.study == b.study
}

fn explained(mutants: &[&Judged]) -> String {
    let change = |judged: &&Judged| {
        let mutant = &judged.mutant;
        comment(&format!("  {}  line {}: {}", mutant.id, mutant.line, wording::change(mutant)))
    };
    let mut lines: String = mutants.iter().map(change).collect();
    lines.extend(wording::why(mutants[0]).map(|why| comment(&format!("    {why}"))));
    lines.extend(
        mutants[0]
            .suggestion()
            .map(|test| comment(&format!("    Killed by the new {}.", test.test))),
    );
    lines
}

fn comment(text: &str) -> String {
    format!("# {}\n", inert(text).replace('\n', "\n# "))
}

pub(super) fn tally(results: &Results, time: Duration) -> String {
    const REASONS: [(Why, &str); 5] = [
        (Why::Unchecked, "unchecked"),
        (Why::Lost, "lost on the way"),
        (Why::SameValue, "with the same value"),
        (Why::NotRun, "not run"),
        (Why::Unknown, "unknown"),
    ];
    let studies: Vec<_> = results.mutants().filter_map(|judged| judged.study.as_ref()).collect();
    let number = |why| studies.iter().filter(|study| study.why == why).count();
    let reasons = REASONS.iter().filter(|(why, _)| number(*why) > 0);
    let reasons: Vec<_> = reasons.map(|(why, words)| format!("{} {words}", number(*why))).collect();
    let killers: Vec<_> =
        studies.iter().filter_map(|study| Some(&study.suggestion.as_ref()?.test)).collect();
    let outcome = match killers.iter().collect::<BTreeSet<_>>().len() {
        0 => "Found no test that kills one".to_owned(),
        1 => format!("1 new test kills {}", killers.len()),
        tests => format!("{tests} new tests kill {}", killers.len()),
    };
    let (mutants, seconds) = (count(studies.len(), "mutant"), time.as_secs_f64());
    format!("Studied {mutants} in {seconds:.1} s: {}. {outcome}.", reasons.join(", "))
}
