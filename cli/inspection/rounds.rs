//! The loop of one session: edit, score, and go on as the verdict says.

use std::path::{Path, PathBuf};

use mbhmpi_inspection::{
    Hint, Planter, Score, Session, Thresholds, Verdict, own_fixes, score, unified_diff,
};
use mbhmpi_python::Source;
use mbhmpi_runtime::Matcher;
use miette::{Result, miette};

use super::report::{self, BOLD};
use super::store::{make_directory, shown};
use super::{console, history};
use crate::exit::Exit;
use crate::files::{self, name_of};
use crate::output::{self, count, inert};

pub(super) struct Rounds<'a> {
    /// The user's file, which only [`Rounds::offer`] writes.
    pub(super) path: &'a Path,
    /// For the copies and the patch.
    pub(super) folder: PathBuf,
    /// Where the session is stored.
    pub(super) record: PathBuf,
    pub(super) session: Session,
    pub(super) matcher: &'a Matcher,
    pub(super) count: usize,
    pub(super) thresholds: Thresholds,
    pub(super) person: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Finished(Verdict),
    Stopped,
}

impl Ending {
    pub(super) fn exit(self) -> Exit {
        if self == Self::Finished(Verdict::Continue) { Exit::Done } else { Exit::No }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Edit,
    Score,
    Hint,
    Remutate,
    Finish,
    Quit,
}

const EDIT: (&str, Step) = ("edit", Step::Edit);
const SCORE: (&str, Step) = ("score", Step::Score);
const HINT: (&str, Step) = ("hint", Step::Hint);
const REMUTATE: (&str, Step) = ("mutate again", Step::Remutate);
const FINISH: (&str, Step) = ("finish", Step::Finish);
const QUIT: (&str, Step) = ("quit for now", Step::Quit);

impl Rounds<'_> {
    pub(super) fn run(mut self) -> Result<Ending> {
        self.open_round()?;
        // An editor would cover the round's opening words before they are read.
        let mut step =
            if console::is_live() { next(&[EDIT, SCORE, HINT, QUIT]) } else { Step::Edit };
        loop {
            match step {
                Step::Quit => return Ok(self.stop()),
                Step::Edit => console::edit(&self.copy())?,
                _ => {}
            }
            // The copy is read anew for each step, as an editor may still have it open.
            let fixed = match files::load_source(&self.copy()) {
                Ok(fixed) => fixed,
                Err(error) => {
                    output::show(&error);
                    step = next(&[EDIT, SCORE, QUIT]);
                    continue;
                }
            };
            let score = score(self.session.key(), &fixed, self.thresholds);
            if matches!(step, Step::Edit | Step::Score) {
                output::styled(report::summary(&score, self.thresholds))?;
            }
            step = match (step, score.verdict) {
                (Step::Finish, _) | (Step::Edit | Step::Score, Verdict::Continue) => {
                    let source = self.close_round(&fixed, &score)?;
                    return self.offer(&source, score.verdict);
                }
                (Step::Remutate, _) => {
                    let source = self.close_round(&fixed, &score)?;
                    if !self.remutate(&source)? {
                        return self.offer(&source, score.verdict);
                    }
                    next(&[EDIT, FINISH, QUIT])
                }
                (_, verdict) => {
                    if step == Step::Hint {
                        self.hint(&score)?;
                    }
                    let choices = [REMUTATE, EDIT, SCORE, HINT, FINISH, QUIT];
                    next(&choices[usize::from(verdict != Verdict::Remutate)..])
                }
            };
        }
    }

    fn copy(&self) -> PathBuf {
        let name = self.path.file_name().unwrap_or("copy.py".as_ref());
        self.folder.join(format!("round-{}", self.session.round)).join(name)
    }

    /// Whether the user's file is as it was when the session began.
    fn is_unchanged(&self) -> bool {
        std::fs::read(self.path).is_ok_and(|bytes| bytes == self.session.original.bytes())
    }

    fn save(&self) -> Result<()> {
        output::write_file(&self.record, self.session.to_json())
    }

    fn open_round(&self) -> Result<()> {
        let (copy, key) = (self.copy(), self.session.key());
        make_directory(copy.parent().unwrap_or(&self.folder))?;
        self.save()?;
        if !copy.exists() {
            output::write_file(&copy, key.mutant().bytes())?;
        }
        if !self.is_unchanged() {
            let file = shown(self.path);
            output::note(format_args!("{file} has changed since the inspection began."));
        }
        output::note(format_args!(
            "{BOLD}Round {}{BOLD:#}: {} planted in {}.\nRepair what you find, and fix any bug of your own. {} is not touched.",
            self.session.round,
            count(key.mutations().len(), "fault"),
            shown(&copy),
            shown(self.path),
        ));
        Ok(())
    }

    fn hint(&mut self, score: &Score) -> Result<()> {
        let hint = match self.session.hint(score) {
            Some(Hint::Question(question)) => question,
            Some(Hint::Function(Some(name))) => format!("It is in {name}."),
            Some(Hint::Function(None)) => "It is outside the functions.".into(),
            Some(Hint::Line(line)) => format!("It is at line {line}, or just after."),
            None => "Every planted fault is restored.".into(),
        };
        self.save()?;
        output::styled(format!("{BOLD}Hint{BOLD:#}: {}\n", inert(&hint)))
    }

    /// Shows the answers, and returns the code with the user's fixes and without any fault.
    fn close_round(&self, fixed: &Source, score: &Score) -> Result<Source> {
        let key = self.session.key();
        history::update(|history| history.record(&self.person, key, score, self.session.hints()))?;
        let fixes = own_fixes(key, fixed);
        output::styled(format!("\n{}\n", report::mutations(key, fixed, score)))?;
        report::cautions(&fixes, &self.copy()).into_iter().for_each(output::note);
        Ok(fixes.source)
    }

    /// False if the new code has nothing to plant in.
    fn remutate(&mut self, source: &Source) -> Result<bool> {
        let (name, seed) = (name_of(self.path), self.session.key().seed().wrapping_add(1));
        let planter = Planter::new(&name, source, self.matcher, &self.session.focus);
        let Some(key) = planter.plant(self.count, seed) else {
            output::note("There is nothing to plant in the new code.");
            return Ok(false);
        };
        self.session.begin_round(key);
        self.open_round().map(|()| true)
    }

    fn offer(&self, source: &Source, verdict: Verdict) -> Result<Ending> {
        let (original, file) = (self.session.original.bytes(), shown(self.path));
        let diff = unified_diff(&name_of(self.path), original, source.bytes());
        if diff.is_empty() {
            output::note(format_args!(
                "There is no fix of your own to apply; {file} stays as it is."
            ));
        } else {
            let patch = self.folder.join("fixes.patch");
            output::write_file(&patch, &diff)?;
            output::styled(format!("{BOLD}Your own fixes{BOLD:#}\n{}", report::patch(&diff)))?;
            let question = format!("Apply them to {file}?");
            let answer = if self.is_unchanged() {
                console::choose(&question, &[("no", false), ("yes", true)])
            } else {
                Some(true)
            };
            match answer {
                None => {
                    output::note(format_args!("The patch is in {}.", shown(&patch)));
                    return Ok(self.stop());
                }
                Some(false) => {
                    output::note(format_args!("Not applied. The patch is in {}.", shown(&patch)))
                }
                Some(true) if self.is_unchanged() => {
                    output::write_file(self.path, source.bytes())?;
                    output::note(format_args!("Applied to {file}."));
                }
                Some(true) => output::note(format_args!(
                    "{file} has changed since the inspection began, so it is left alone. The patch is in {}.",
                    shown(&patch),
                )),
            }
        }
        std::fs::remove_file(&self.record)
            .map_err(|error| miette!("cannot remove {}: {error}", shown(&self.record)))?;
        Ok(Ending::Finished(verdict))
    }

    fn stop(&self) -> Ending {
        output::note("Stopped. The same command takes it up again.");
        Ending::Stopped
    }
}

fn next(choices: &[(&str, Step)]) -> Step {
    console::choose("Next?", choices).unwrap_or(Step::Quit)
}
