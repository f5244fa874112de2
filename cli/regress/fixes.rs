//! Reading the fixes of the repository around the project, and undoing each as it comes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use mbhmpi_history::{
    FilePair, Fix, Options, Origin, Progress, Tally, WorkTree, changed_files, file_at, range_end,
};
use mbhmpi_miner::KnownLiterals;
use mbhmpi_miner::undo::{Today, changed_tests};
use mbhmpi_runner::Settings;
use miette::{Result, Severity, miette};
use rayon::prelude::*;

use super::Files;
use super::row::{About, Row};
use crate::changes::explain;
use crate::files::name_of;
use crate::output::{self, count};
use crate::reporting::path_in_repository;
use crate::testing::ROOT;

/// How many of a fix's test files are read for the names of its tests.
const MAX_TEST_FILES: usize = 5;

pub(super) struct Reader<'a> {
    files: &'a Files,
    /// What the user has asked for, from the project's root.
    paths: &'a [PathBuf],
    masks_titles: bool,
    work_tree: WorkTree,
    /// From the top of the repository to the project: empty, or ending in `/`.
    prefix: String,
    names: HashSet<&'a str>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(files: &'a Files, paths: &'a [PathBuf], masks_titles: bool) -> Result<Self> {
        let work_tree = WorkTree::around(ROOT.as_ref()).map_err(explain)?;
        let names = files.iter().map(|(name, _)| &**name).collect();
        Ok(Self { files, paths, masks_titles, work_tree, prefix: path_in_repository(), names })
    }

    /// A row for each fix, the newest first.
    pub(super) fn history(&self, today: &Today<'_>, options: &Options) -> Result<Vec<Row>> {
        if self.work_tree.is_shallow {
            output::show(&miette!(
                severity = Severity::Warning,
                help = "`git fetch --unshallow` brings the rest, as does `fetch-depth: 0` in actions/checkout",
                "this is a shallow clone, so only the fixes among its newest commits are seen"
            ));
        }
        let bar = output::progress(0).with_message("changes read");
        let show = |progress| {
            if let Progress::Reading { done, total } = progress {
                bar.set_length(total as u64);
                bar.set_position(done as u64);
            }
        };
        // Reading goes on meanwhile, so that one large fix keeps no core waiting.
        let (mut receivers, top) = (Vec::new(), &self.work_tree.top);
        let read = rayon::in_place_scope(|scope| {
            let undo = |fixes: Vec<Fix>| {
                for fix in fixes {
                    let (sender, receiver) = mpsc::sync_channel(1);
                    receivers.push(receiver);
                    scope.spawn(move |_| drop(sender.send(self.row_of(today, fix))));
                }
            };
            Origin::parse(top).and_then(|clone| clone.read(options, &show, undo))
        });
        bar.finish_and_clear();
        let (tally, _) = read.map_err(explain)?;
        let mut rows: Vec<_> = receivers.into_iter().rev().flatten().flatten().collect();
        if options.names_changes() {
            note_left_out(&tally);
        } else {
            // A pull request and its one fix commit, or a fix and its copy, have one undoing.
            let mut seen = HashSet::new();
            rows.retain(|row| {
                let id = row.whole.as_ref().map(|whole| whole.id.clone());
                seen.insert(id.unwrap_or_else(|| row.about.reference.clone()))
            });
        }
        if rows.is_empty() && self.work_tree.is_shallow {
            miette::bail!("this shallow clone holds no fix, which says nothing of the project");
        }
        Ok(rows)
    }

    fn row_of(&self, today: &Today<'_>, fix: Fix) -> Option<Row> {
        let Fix {
            repository, reference, title, link, date, base, commit, tests, mut files, ..
        } = fix;
        // A file that is still there and is no source is another project's, or excluded.
        let is_foreign = |path: &str| {
            let is_source =
                path.strip_prefix(&self.prefix).is_some_and(|name| self.names.contains(name));
            !is_source && self.work_tree.top.join(path).exists()
        };
        files.retain(|file| !is_foreign(&file.path));
        let was_asked = files.iter().any(|file| {
            file.path.strip_prefix(&self.prefix).is_some_and(|name| self.is_asked(name))
        });
        let shared_title =
            if self.masks_titles { KnownLiterals::title(&title, &files) } else { title.clone() };
        let reference = reference.citation(&repository);
        let about =
            About { commit, base, reference, title, shared_title, link, date, test_files: tests };
        let row = Row::new(about, today.undo(&files));
        let is_asked = match &row.whole {
            Some(whole) => whole.edits.iter().any(|edit| self.is_asked(&self.files[edit.file].0)),
            None => was_asked,
        };
        is_asked.then_some(row)
    }

    fn is_asked(&self, name: &str) -> bool {
        self.paths.is_empty() || self.paths.iter().any(|path| Path::new(name).starts_with(path))
    }

    /// The one row for what has changed since `reference`.
    pub(super) fn change(&self, today: &Today<'_>, reference: &str) -> Result<Vec<Row>> {
        let (root, end) = (Path::new(ROOT), range_end(reference));
        let (mut pairs, mut own_tests) = (Vec::new(), Vec::new());
        for file in changed_files(root, reference).map_err(explain)? {
            let name = name_of(&file.path);
            let is_source = self.names.contains(&*name) && self.is_asked(&name);
            let is_test = name.ends_with(".py") && Settings::is_test(&name);
            let read = || match end {
                Some(end) => file_at(root, end, &file.path).ok(),
                None => std::fs::read(&file.path).ok(),
            };
            match ((is_source || is_test).then(read).flatten(), file.old) {
                (Some(fixed), Some(buggy)) if is_source => {
                    pairs.push(FilePair::new(name, buggy, fixed))
                }
                (Some(new), old) if !is_source => own_tests.extend(named_tests(&name, old, new)),
                _ => {}
            }
        }
        let title =
            format!("The change {} {reference}", if end.is_some() { "in" } else { "since" });
        let about = About {
            reference: reference.into(),
            shared_title: title.clone(),
            title,
            ..About::default()
        };
        Ok(vec![Row { own_tests, ..Row::new(about, today.undo(&pairs)) }])
    }

    /// Looks up the tests that came with each fix of which a piece is missed.
    pub(super) fn find_own_tests(&self, rows: &mut [Row]) {
        rows.par_iter_mut().filter(|row| !row.missed().is_empty()).for_each(|row| {
            let About { base, commit, test_files, .. } = &row.about;
            for path in test_files.iter().take(MAX_TEST_FILES) {
                // The fix may have added the file.
                let at = |commit: &Option<String>| {
                    file_at(&self.work_tree.top, commit.as_ref()?, path.as_ref()).ok()
                };
                let name = path.strip_prefix(&self.prefix).unwrap_or(path);
                row.own_tests.extend(named_tests(name, at(base), at(commit).unwrap_or_default()));
            }
        });
    }
}

/// The ids of the tests that a change to the file `name` added or edited, or else the file's name.
fn named_tests(name: &str, before: Option<Vec<u8>>, after: Vec<u8>) -> Vec<String> {
    let tests = changed_tests(before.unwrap_or_default(), after);
    if tests.is_empty() {
        vec![name.into()]
    } else {
        tests.iter().map(|test| format!("{name}::{test}")).collect()
    }
}

fn note_left_out(tally: &Tally) {
    for (reason, &number) in &tally.skipped {
        output::note(format_args!("Left out: {} {}.", count(number, "change"), reason.describe()));
    }
}
