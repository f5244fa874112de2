//! `hotspots`: the functions that most need a second reading.

use std::cmp::Reverse;
use std::path::PathBuf;

use mbhmpi_inspection::{Focus, Planter, hotspots};
use mbhmpi_runtime::Matcher;
use miette::Result;
use rayon::prelude::*;

use super::planting::DEFAULT_PACKS;
use super::report::{BOLD, DIM};
use crate::exit::Exit;
use crate::files::{self, Found, name_of};
use crate::output::{self, inert};
use crate::packs::Rules;

/// How many questions a person is shown for one function. The JSON has all.
const QUESTIONS: usize = 6;

#[derive(clap::Args)]
pub(crate) struct Hotspots {
    /// Python files or directories
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    rules: Rules,
    /// Show only the N most complex functions [default: 10, and all with --json]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Print one JSON object a function
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Row {
    file: String,
    line: usize,
    function: String,
    complexity: u32,
    checklist: Vec<String>,
}

impl Hotspots {
    pub(super) fn run(self) -> Result<Exit> {
        let matcher = self.rules.matcher(DEFAULT_PACKS)?;
        let files = files::python_files(&self.paths)?;
        let rows =
            files.par_iter().map(|file| rows_of(file, &matcher)).collect::<Result<Vec<_>>>()?;
        let mut rows: Vec<_> = rows.into_iter().flatten().collect();
        rows.sort_by_key(|row| Reverse(row.complexity));
        let top = self.top.unwrap_or(if self.json { usize::MAX } else { 10 });
        for row in rows.iter().take(top) {
            if self.json { output::json(row)? } else { output::styled(row.text())? }
        }
        if rows.is_empty() {
            output::note("There is no function here.");
        } else if rows.len() > top && self.top.is_none() {
            output::note(format_args!(
                "The first {top} of {} functions; --top N shows more.",
                rows.len()
            ));
        }
        Ok(Exit::Done)
    }
}

fn rows_of(file: &Found, matcher: &Matcher) -> Result<Vec<Row>> {
    let (Some(source), name) = (file.load()?, name_of(&file.path)) else { return Ok(Vec::new()) };
    let planter = Planter::new(&name, &source, matcher, &Focus::WholeFile);
    let rows = hotspots(source.tree()).into_iter().map(|function| Row {
        checklist: planter.checklist(&function).into_iter().map(String::from).collect(),
        file: name.clone(),
        line: function.line,
        function: function.name,
        complexity: function.complexity,
    });
    Ok(rows.collect())
}

impl Row {
    fn text(&self) -> String {
        let Self { line, complexity, .. } = self;
        let (file, function) = (inert(&self.file), inert(&self.function));
        let questions =
            self.checklist.iter().take(QUESTIONS).map(|ask| format!("     [ ] {}\n", inert(ask)));
        format!("{BOLD}{complexity:3}  {function}{BOLD:#}  {DIM}{file}:{line}{DIM:#}\n")
            + &questions.collect::<String>()
    }
}
