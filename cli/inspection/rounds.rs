//! The loop of one session: edit, score, and go on as the verdict says.

use std::path::{Path, PathBuf};

use mbhmpi_inspection::{
    Assessment, Hint, Inspection, Key, Patch, Placed, Session, Thresholds, Verdict,
};
use mbhmpi_python::{ModuleName, Source};
use mbhmpi_runtime::Matcher;
use miette::{Result, miette};

use super::offer::Offer;
use super::report::{self, BOLD, Scored};
use super::store::{make_directory, shown};
use super::{console, history, tested};
use crate::exit::Exit;
use crate::files;
use crate::output::{self, count, inert};

pub(super) struct Rounds<'a> {
    /// The user's files, which only an [`Offer`] writes.
    pub(super) files: Vec<Placed>,
    /// For the copies and the patches.
    pub(super) folder: PathBuf,
    /// Where the session is stored.
    pub(super) record: PathBuf,
    pub(super) inspection: Inspection,
    pub(super) matcher: &'a Matcher,
    pub(super) count: usize,
    pub(super) thresholds: Thresholds,
    pub(super) test_command: Option<&'a str>,
    pub(super) person: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Edit,
    NextFile,
    Score,
    Hint,
    Confirm,
    Test,
    Remutate,
    Finish,
    Quit,
}

const EDIT: (&str, Step) = ("edit", Step::Edit);
const NEXT_FILE: (&str, Step) = ("next file", Step::NextFile);
const SCORE: (&str, Step) = ("score", Step::Score);
const HINT: (&str, Step) = ("hint", Step::Hint);
const CONFIRM: (&str, Step) = ("confirm", Step::Confirm);
const TEST: (&str, Step) = ("test", Step::Test);
const REMUTATE: (&str, Step) = ("mutate again", Step::Remutate);
const FINISH: (&str, Step) = ("finish", Step::Finish);
const QUIT: (&str, Step) = ("quit for now", Step::Quit);

impl Rounds<'_> {
    pub(super) fn run(mut self) -> Result<Exit> {
        self.open_round()?;
        // An editor would cover the round's opening words before they are read.
        let mut step =
            if console::is_live() { next(&[EDIT, SCORE, HINT, QUIT]) } else { Step::Edit };
        loop {
            match step {
                Step::Quit => return Ok(stop()),
                Step::Edit | Step::NextFile => self.edit(step)?,
                _ => {}
            }
            // The copies are read anew for each step, as an editor may still have them open.
            let Some(fixed) = self.read_copies() else {
                step = next(&[EDIT, SCORE, QUIT]);
                continue;
            };
            let is_scoring = !matches!(step, Step::Hint | Step::Remutate | Step::Finish);
            match step {
                Step::Hint => self.hint(&fixed)?,
                Step::Confirm => self.confirm(&fixed)?,
                _ if is_scoring => self.test(&fixed, step == Step::Test)?,
                _ => {}
            }
            let assessments = self.assess(&fixed);
            let score = Assessment::total(&assessments, self.thresholds);
            let is_through = self.inspection.opened >= self.files.len() || score.mdr >= 1.0;
            let is_passed = is_scoring && is_through && score.verdict == Verdict::Continue;
            if is_scoring {
                let progress = if is_passed { String::new() } else { self.progress() };
                output::styled(report::summary(&score, &assessments, self.thresholds) + &progress)?;
            }
            if !is_passed && !matches!(step, Step::Finish | Step::Remutate) {
                step = next(&self.choices(score.verdict, &assessments));
            } else if let Some(exit) = self.close_round(&fixed, step == Step::Remutate)? {
                return Ok(exit);
            } else {
                step = next(&[EDIT, FINISH, QUIT]);
            }
        }
    }

    /// The likeliest comes first, as an empty answer picks it.
    fn choices(&self, verdict: Verdict, assessments: &[Assessment]) -> Vec<(&'static str, Step)> {
        let has_unopened = self.inspection.opened < self.files.len();
        let choices = [
            (NEXT_FILE, has_unopened),
            (CONFIRM, assessments.iter().any(|it| it.unconfirmed().next().is_some())),
            (REMUTATE, verdict == Verdict::Remutate),
            (EDIT, true),
            (NEXT_FILE, !has_unopened && self.files.len() > 1),
            (SCORE, true),
            (TEST, self.test_command.is_some()),
            (HINT, true),
            (FINISH, true),
            (QUIT, true),
        ];
        choices
            .into_iter()
            .filter_map(|(choice, is_offered)| is_offered.then_some(choice))
            .collect()
    }

    fn round(&self) -> u32 {
        self.inspection.files[0].round
    }

    fn round_folder(&self) -> PathBuf {
        self.folder.join(format!("round-{}", self.round()))
    }

    fn copy(&self, file: usize) -> PathBuf {
        self.round_folder().join(&self.files[file].relative)
    }

    fn keys(&self) -> Vec<&Key> {
        self.inspection.files.iter().map(Session::key).collect()
    }

    fn save(&self) -> Result<()> {
        output::write_file(&self.record, self.inspection.to_json())
    }

    fn open_round(&self) -> Result<()> {
        for (index, (file, session)) in self.files.iter().zip(&self.inspection.files).enumerate() {
            let copy = self.copy(index);
            make_directory(copy.parent().unwrap_or(&self.folder))?;
            // A session of version 1 has its copy at the top of the round's folder.
            let earlier = self.round_folder().join(copy.file_name().unwrap_or_default());
            if !copy.exists() && (self.files.len() > 1 || std::fs::rename(earlier, &copy).is_err())
            {
                output::write_file(&copy, session.key().mutant().bytes())?;
            }
            if !super::offer::is_unchanged(file, session) {
                output::note(format_args!(
                    "{} has changed since the inspection began.",
                    shown(&file.original)
                ));
            }
        }
        self.files.iter().for_each(|file| file.copy_neighbours(&self.round_folder()));
        self.save()?;
        let (place, untouched) = match &self.files[..] {
            [only] => (shown(&self.copy(0)), format!("{} is", shown(&only.original))),
            all => (
                format!("{} below {}", count(all.len(), "file"), shown(&self.round_folder())),
                "Your files are".into(),
            ),
        };
        output::note(format_args!(
            "{BOLD}Round {}{BOLD:#}: {} planted in {place}.\n{}\
             Repair what you find, and fix any bug of your own. {untouched} not touched.",
            self.round(),
            count(self.inspection.planted(), "fault"),
            report::scope(&self.inspection),
        ));
        Ok(())
    }

    fn edit(&mut self, step: Step) -> Result<()> {
        let inspection = &mut self.inspection;
        inspection.current =
            (inspection.current + usize::from(step == Step::NextFile)) % self.files.len();
        inspection.opened = inspection.opened.max(inspection.current + 1);
        self.save()?;
        console::edit(&self.copy(self.inspection.current))
    }

    /// How far along a session of several files is.
    fn progress(&self) -> String {
        let (Inspection { current, files, .. }, total) = (&self.inspection, self.files.len());
        let described = |file: usize| report::file_in_scope(&files[file]);
        match total {
            1 => String::new(),
            _ => format!(
                "File {:<7} {}\nNext file    {}\n",
                format!("{} of {total}", current + 1),
                inert(files[*current].key().file()),
                described((current + 1) % total),
            ),
        }
    }

    /// `None` if one is not Python. That one is shown, and is the next to be edited.
    fn read_copies(&mut self) -> Option<Vec<Source>> {
        let read = |file| files::load_source(&self.copy(file)).map_err(|error| (file, error));
        let copies: Result<_, _> = (0..self.files.len()).map(read).collect();
        let reported = |(file, error)| {
            output::show(&error);
            self.inspection.current = file;
        };
        copies.map_err(reported).ok()
    }

    fn assess(&self, fixed: &[Source]) -> Vec<Assessment> {
        self.inspection.files.iter().zip(fixed).map(|(file, fixed)| file.assess(fixed)).collect()
    }

    fn hint(&mut self, fixed: &[Source]) -> Result<()> {
        let hint = self.inspection.hint(&self.assess(fixed));
        let file = hint
            .as_ref()
            .filter(|_| self.files.len() > 1)
            .map(|(file, _)| self.keys()[*file].file());
        let of_file = file.map_or(String::new(), |name| format!(" of {name}"));
        let hint = match hint.map(|(_, hint)| hint) {
            Some(Hint::Question(question)) => question,
            Some(Hint::Function(Some(name))) => format!("It is in {name}{of_file}."),
            Some(Hint::Function(None)) => format!("It is outside the functions{of_file}."),
            Some(Hint::Line(line)) => format!("It is at line {line}{of_file}, or just after."),
            None => "You have found every planted fault.".into(),
        };
        self.save()?;
        output::styled(format!("{BOLD}Hint{BOLD:#}: {}\n", inert(&hint)))
    }

    /// Shows each repair that is not known to be right beside the clean code, and asks.
    fn confirm(&mut self, fixed: &[Source]) -> Result<()> {
        let assessments = self.assess(fixed);
        for ((file, fixed), assessment) in
            self.inspection.files.iter_mut().zip(fixed).zip(&assessments)
        {
            for mutation in assessment.unconfirmed() {
                output::styled(Scored { key: file.key(), fixed, assessment }.repair(mutation))?;
                let question = "Does your code do what the clean code does?";
                if console::choose(question, &[("no", false), ("yes", true)]) == Some(true) {
                    file.confirm(mutation, fixed, assessment);
                }
            }
        }
        self.save()
    }

    /// Lets the test command judge the repairs in doubt, or if asked runs it on the whole copy.
    fn test(&mut self, fixed: &[Source], is_asked: bool) -> Result<()> {
        let Some(command) = self.test_command else { return Ok(()) };
        if is_asked {
            return tested::show(command, &self.files, fixed);
        }
        let (assessments, files) =
            (self.assess(fixed), Vec::from_iter(self.keys().into_iter().zip(fixed)));
        for (file, mutation) in tested::confirmed(command, &self.files, &files, &assessments)? {
            self.inspection.files[file].confirm(mutation, &fixed[file], &assessments[file]);
        }
        self.save()
    }

    /// Shows the answers, and offers the user's fixes or begins a new round with them. `None` if
    /// the session goes on.
    fn close_round(&mut self, fixed: &[Source], goes_on: bool) -> Result<Option<Exit>> {
        let (assessments, keys) =
            (self.assess(fixed), Vec::from_iter(self.keys().into_iter().cloned()));
        let verdict = Assessment::total(&assessments, self.thresholds).verdict;
        history::update(|history| {
            for (file, assessment) in self.inspection.files.iter().zip(&assessments) {
                history.record_file(&self.person, file.key(), &assessment.mutations, file.hints());
            }
        })?;
        let files = Vec::from_iter(keys.iter().zip(fixed));
        output::styled(format!("\n{}\n", report::mutations(&Scored::all(&files, &assessments))))?;
        let (mut patch, round_folder) = (Patch::of(&files), self.round_folder());
        if goes_on {
            if !self.offer(&round_folder).carry_over(&mut patch)? {
                return Ok(Some(stop()));
            }
            let in_module = |(source, file): (&Source, &Placed)| {
                source.clone().in_module(ModuleName::on_disk(&file.original))
            };
            let sources = patch.sources().iter().zip(&self.files).map(in_module).collect();
            if self.inspection.plant_again(sources, self.matcher, self.count) {
                return self.open_round().map(|()| None);
            }
            output::note("There is nothing to plant in the new code.");
        }
        if !self.offer(&round_folder).apply(&mut patch)? {
            return Ok(Some(stop()));
        }
        std::fs::remove_file(&self.record)
            .map_err(|error| miette!("cannot remove {}: {error}", shown(&self.record)))?;
        Ok(Some(if verdict == Verdict::Continue { Exit::Done } else { Exit::No }))
    }

    fn offer<'o>(&'o self, round_folder: &'o Path) -> Offer<'o> {
        Offer {
            files: &self.files,
            sessions: &self.inspection.files,
            folder: &self.folder,
            round_folder,
        }
    }
}

fn stop() -> Exit {
    output::note("Stopped. The same command takes it up again.");
    Exit::No
}

fn next(choices: &[(&str, Step)]) -> Step {
    console::choose("Next?", choices).unwrap_or(Step::Quit)
}
