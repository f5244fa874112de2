//! `explain`

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anstyle::{AnsiColor, Style};
use mbhmpi_runtime::{ApplicationTrace, Matcher, NestLine, RuleTrace, Step};
use miette::{Result, ensure};

use crate::exit::Exit;
use crate::files;
use crate::output::{self, count, inert};
use crate::packs::Rules;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const FIRED: Style = AnsiColor::Green.on_default();

/// How many lines or names of a list are shown.
const SHOWN: usize = 12;
/// Of more than [`SHOWN`] operators, how many of those that failed are explained.
const CLOSEST: usize = 6;

#[derive(clap::Args)]
pub(crate) struct Explain {
    /// A Python file, or one line of it
    #[arg(value_name = "FILE[:LINE]")]
    place: PathBuf,
    #[command(flatten)]
    rules: Rules,
    /// Explain the operators' `fix`es and `find`s, which `scan` looks for, and not their mutants
    #[arg(long)]
    fixes: bool,
    /// Explain only the operators whose names have this text; may be repeated
    #[arg(long = "operator", value_name = "NAME")]
    operators: Vec<String>,
    /// Explain every operator that failed, and not only those that came closest
    #[arg(long)]
    all: bool,
}

impl Explain {
    pub(crate) fn run(self) -> Result<Exit> {
        let (path, line) = split_line(&self.place);
        let (matcher, source) = (self.rules.matcher(&["std:inspect"])?, files::load_source(path)?);
        let matcher = if self.fixes {
            Matcher::for_fixes(matcher.programs().cloned().collect())
        } else {
            matcher
        };
        let last_line = source.tree().position(source.text().trim_end().len()).line;
        let name = files::name_of(path);
        ensure!(
            line.is_none_or(|line| (1..=last_line).contains(&line)),
            "{} has lines 1 to {last_line} only",
            inert(&name)
        );
        let mut explanation = matcher.explain(&source, line);
        if !self.operators.is_empty() {
            let programs = matcher.programs();
            let mut names =
                programs.flat_map(|program| &program.pack.operators).map(|own| &own.name);
            ensure!(names.any(|name| self.is_asked_for(name)), "no operator has such a name");
        }
        let left_out = self.abridge(&mut explanation.rules);
        let mut text =
            format!("{BOLD}Nesting tree of {}{BOLD:#}\n{}", inert(&name), draw(&explanation.nests));
        for rule in &explanation.rules {
            let _ = writeln!(
                text,
                "\n{BOLD}rule {}{BOLD:#}  match {}",
                inert(&rule.name),
                inert(&rule.template)
            );
            rule.applications.iter().for_each(|application| text += &tell(application));
        }
        if left_out > 0 {
            let others = count(left_out, "other operator");
            let _ = writeln!(
                text,
                "\n{DIM}{others} did not fire; see --operator NAME, or --all.{DIM:#}"
            );
        }
        output::styled(text)?;
        Ok(Exit::Done)
    }

    fn is_asked_for(&self, operator: &str) -> bool {
        self.operators.is_empty() || self.operators.iter().any(|text| operator.contains(text))
    }

    /// Keeps the operators that were asked for. Of many, it keeps those that fired or came closest, and
    /// gives the number of the others.
    fn abridge(&self, rules: &mut Vec<RuleTrace>) -> usize {
        let applications = rules.iter().flat_map(|rule| &rule.applications);
        let mut furthest = BTreeMap::new();
        for (name, step) in applications.flat_map(|application| &application.operators) {
            if self.is_asked_for(name) {
                let known = furthest.entry(name.clone()).or_insert_with(|| step.clone());
                *known = step.clone().max(known.clone());
            }
        }
        let is_long = furthest.len() > SHOWN && !self.all;
        let mut failed: Vec<_> =
            furthest.iter().filter(|(_, step)| !matches!(step, Step::Fired(_))).collect();
        failed.sort_by_key(|&(_, step)| Reverse(step));
        let far: BTreeSet<_> =
            failed.iter().skip(CLOSEST).filter(|_| is_long).map(|&(name, _)| name).collect();
        if is_long || !self.operators.is_empty() {
            for rule in &mut *rules {
                rule.applications.retain_mut(|ApplicationTrace { operators, targets, .. }| {
                    operators.retain(|(name, _)| self.is_asked_for(name) && !far.contains(name));
                    // An operator that no rule got to try failed at some template.
                    !operators.is_empty() || targets.is_err() && furthest.is_empty()
                });
            }
            rules.retain(|rule| !rule.applications.is_empty());
        }
        far.len()
    }
}

fn split_line(place: &Path) -> (&Path, Option<usize>) {
    let parts = place.to_str().filter(|_| !place.exists()).and_then(|place| place.rsplit_once(':'));
    parts
        .and_then(|(path, line)| Some((Path::new(path), Some(line.parse().ok()?))))
        .unwrap_or((place, None))
}

fn draw(nests: &[NestLine]) -> String {
    // From the bottom up, it is known at each depth whether a sibling is still to come.
    let (mut goes_on, mut rows) = (Vec::new(), Vec::new());
    for NestLine { depth, keyword, line } in nests.iter().rev() {
        goes_on.resize(depth + 1, false);
        let branch = |level: usize| match (level == *depth, goes_on[level]) {
            (true, true) => "├─ ",
            (true, false) => "└─ ",
            (false, true) => "│  ",
            (false, false) => "   ",
        };
        let place = if *depth == 0 { String::new() } else { format!("  {DIM}line {line}{DIM:#}") };
        rows.push(format!("{}{keyword}{place}\n", (1..=*depth).map(branch).collect::<String>()));
        goes_on[*depth] = true;
    }
    rows.into_iter().rev().collect()
}

fn listed(items: &[impl ToString]) -> String {
    let shown = items.iter().take(SHOWN).map(ToString::to_string).collect::<Vec<_>>().join(", ");
    if items.len() > SHOWN { format!("{shown} and {} more", items.len() - SHOWN) } else { shown }
}

fn lines(numbers: &[usize]) -> String {
    let mut numbers = numbers.to_vec();
    numbers.dedup();
    format!("line{} {}", if numbers.len() == 1 { "" } else { "s" }, listed(&numbers))
}

fn tell(application: &ApplicationTrace) -> String {
    let at = inert(&application.at);
    let mut text = match &application.targets {
        Ok(targets) => {
            format!("  at {at}: {}, at {}\n", count(targets.len(), "target"), lines(targets))
        }
        Err(reason) => format!("  at {at}: failed at the template: {}\n", inert(reason)),
    };
    let mut operators: Vec<_> = application.operators.iter().collect();
    operators.sort_by_key(|(name, step)| (Reverse(step), name));
    let (mut wrong_keyword, mut unmatched) = (Vec::new(), Vec::new());
    for (name, step) in operators {
        let name = inert(name);
        let mut failed = |step: &str, reason: &str| {
            text += &format!("    ✗ {name} failed at the {step}: {}\n", inert(reason))
        };
        match step {
            Step::Keyword => wrong_keyword.push(name),
            Step::Pattern(None) => unmatched.push(name),
            Step::Pattern(Some(reason)) => failed("pattern", reason),
            Step::Place(reason) => failed("place", reason),
            Step::Condition(reason) => failed("condition", reason),
            Step::Replacement(reason) => failed("replacement", reason),
            Step::Duplicate(reason) => text += &format!("    = {name}: {}\n", inert(reason)),
            Step::Fired(at) => {
                text += &format!("    {FIRED}✓ {name} fired{FIRED:#} at {}\n", lines(at))
            }
        }
    }
    for (names, reason) in [
        (unmatched, "pattern, as nothing here is like it"),
        (wrong_keyword, "keyword, which no target has"),
    ] {
        if !names.is_empty() {
            let _ = writeln!(text, "    {DIM}✗ failed at the {reason}: {}{DIM:#}", listed(&names));
        }
    }
    text
}
