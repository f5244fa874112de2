//! Scores a reviewer who names places, where a person would repair them.

mod copy;
mod findings;

use std::collections::BTreeMap;

pub use copy::{ReviewerCopy, all_files};
pub use findings::{FindingsError, ReviewFinding};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::Key;
use crate::paths::last_name;
use crate::scoring::Sites;
use crate::text::LineMap;

/// A review serialises to the output of `score --findings --json`.
#[derive(Debug, Serialize)]
pub struct Review {
    pub planted: usize,
    pub found: usize,
    pub missed: usize,
    /// The number of lines that were reported and hold no fault.
    pub false_alarms: usize,
    /// Findings that were left out, as the reviewer says the same of the clean code.
    pub also_in_clean: usize,
    pub operators: Vec<OperatorTally>,
    pub mutations: Vec<Reviewed>,
    /// The first finding on each line of `false_alarms`.
    pub alarms: Vec<ReviewFinding>,
}

#[derive(Debug, Default, Serialize)]
pub struct OperatorTally {
    pub operator: String,
    pub planted: usize,
    pub found: usize,
    pub missed: usize,
}

#[derive(Debug, Serialize)]
pub struct Reviewed {
    pub id: String,
    pub file: String,
    /// The line in the copy.
    pub line: usize,
    pub operator: String,
    pub found: bool,
    /// What the reviewer first said of the fault.
    pub message: Option<String>,
}

impl Review {
    /// `baseline` is what the same reviewer says of the clean code.
    pub fn of(project: &Key, findings: &[ReviewFinding], baseline: &[ReviewFinding]) -> Self {
        let mut findings = new_findings(project, findings, baseline);
        let also_in_clean = findings.extract_if(.., |(.., is_old)| *is_old).count();
        let (mut mutations, mut is_alarm) = (Vec::new(), vec![true; findings.len()]);
        for (file, key) in project.files.iter().enumerate() {
            let (sites, ranges) = (Sites::of(key), key.planted_ranges());
            for (fault, site) in key.faults().iter().zip(&sites.all) {
                let (visible, mut message) = (sites.visible_lines(site), None);
                let (affected, names) = (sites.affected_lines(site), sites.changed_names(site));
                for (index, &(finding, in_file, _)) in findings.iter().enumerate() {
                    let names_effect = || {
                        finding.is_on(&affected) && names.iter().any(|name| finding.quotes(name))
                    };
                    if in_file == Some(file) && (finding.is_on(&visible) || names_effect()) {
                        is_alarm[index] = false;
                        message.get_or_insert_with(|| finding.message.clone());
                    }
                }
                mutations.push(Reviewed {
                    id: fault.mutation.id.clone(),
                    file: key.file().into(),
                    line: key.mutant().tree().position(ranges[site.index].start).line,
                    operator: fault.mutation.operator.clone(),
                    found: message.is_some(),
                    message,
                });
            }
        }
        let alarms = findings.iter().zip(is_alarm).filter(|&(_, is_alarm)| is_alarm);
        let mut alarms: Vec<_> = alarms
            .map(|(&(finding, file, _), _)| {
                let file = file
                    .filter(|_| project.is_of_project())
                    .map(|index| project.files[index].file());
                ReviewFinding { file: file.unwrap_or(&finding.file).into(), ..finding.clone() }
            })
            .collect();
        alarms.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        alarms.dedup_by(|a, b| (&a.file, a.line) == (&b.file, b.line));
        let found = mutations.iter().filter(|fault| fault.found).count();
        Self {
            planted: mutations.len(),
            found,
            missed: mutations.len() - found,
            false_alarms: alarms.len(),
            also_in_clean,
            operators: by_operator(&mutations),
            mutations,
            alarms,
        }
    }
}

/// Each finding, the index of its file's key, and whether the baseline has it too.
fn new_findings<'f>(
    project: &Key,
    findings: &'f [ReviewFinding],
    baseline: &'f [ReviewFinding],
) -> Vec<(&'f ReviewFinding, Option<usize>, bool)> {
    let to_copy = |key: &crate::FileKey| LineMap::between(key.clean().text(), key.mutant().text());
    let maps: Vec<_> = project.files.iter().map(to_copy).collect();
    // The two runs may see the files below different directories, and messages may quote lines.
    let identity = |finding: &'f ReviewFinding, file: Option<usize>| {
        let words = finding.message.replace(|c: char| c.is_ascii_digit(), "");
        (file.ok_or(last_name(&finding.file)), words)
    };
    let mut known = FxHashMap::<_, Vec<_>>::default();
    for (finding, file) in baseline.iter().zip(files_of(project, baseline)) {
        let same_line = finding.line..finding.line.saturating_add(1);
        let lines = file.map_or(same_line, |file| maps[file].images(finding.line));
        known.entry(identity(finding, file)).or_default().push(lines);
    }
    let judged = |(finding, file): (&'f ReviewFinding, Option<usize>)| {
        let places = known.get_mut(&identity(finding, file));
        let taken = places.and_then(|places| {
            Some(places.remove(places.iter().position(|lines| lines.contains(&finding.line))?))
        });
        (finding, file, taken.is_some())
    };
    findings.iter().zip(files_of(project, findings)).map(judged).collect()
}

/// For each finding, the key whose file its path names. The longest match at the end wins.
fn files_of(project: &Key, findings: &[ReviewFinding]) -> Vec<Option<usize>> {
    let is_lone_mutant =
        !project.is_of_project() && findings.iter().all(|finding| finding.file == findings[0].file);
    let keys = project.files.iter().enumerate().map(|(index, key)| (key.file(), Some(index)));
    let files: Vec<_> =
        keys.chain(project.same_named.iter().flatten().map(|file| (&**file, None))).collect();
    let ends_with = |path: &str, end: &str| {
        path.strip_suffix(end).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    };
    let file_of = |finding: &ReviewFinding| {
        let longer = files.iter().filter(|(file, _)| ends_with(&finding.file, file));
        // A tool that ran in a subdirectory gives only the end of a path.
        let shorter: Vec<_> =
            files.iter().filter(|(file, _)| ends_with(file, &finding.file)).collect();
        let only = if let [only] = shorter[..] { Some(only) } else { None };
        longer.max_by_key(|(file, _)| file.len()).or(only)?.1
    };
    findings.iter().map(|finding| if is_lone_mutant { Some(0) } else { file_of(finding) }).collect()
}

fn by_operator(mutations: &[Reviewed]) -> Vec<OperatorTally> {
    let mut tallies = BTreeMap::<_, OperatorTally>::new();
    for Reviewed { operator, found, .. } in mutations {
        let tally = tallies.entry(operator).or_default();
        tally.operator.clone_from(operator);
        tally.planted += 1;
        *(if *found { &mut tally.found } else { &mut tally.missed }) += 1;
    }
    tallies.into_values().collect()
}
