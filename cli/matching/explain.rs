//! `explain`

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anstyle::{AnsiColor, Style};
use mbhmpi_runtime::{ApplicationTrace, Matcher, NestLine, Step};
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

#[derive(clap::Args)]
pub(crate) struct Explain {
    /// A Python file, or one line of it
    #[arg(value_name = "FILE[:LINE]")]
    place: PathBuf,
    #[command(flatten)]
    rules: Rules,
    /// Explain the operators' fixes, which `scan` looks for, and not their mutants
    #[arg(long)]
    fixes: bool,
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
        let explanation = matcher.explain(&source, line);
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
        output::styled(text)?;
        Ok(Exit::Done)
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
    operators.sort_by_key(|(name, step)| (std::cmp::Reverse(step), name));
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
