//! A session in the terminal: asks for each step, carries it out, and shows the score.

use mbhmpi_inspection::{Hint, Next, OpenSession, Patch, Score, Step, Thresholds, Verdict};
use mbhmpi_python::Source;
use miette::Result;

use super::choice::Chooser;
use super::paths::shown;
use super::report::{self, BOLD, Scored};
use super::tested::Tests;
use super::{console, offer};
use crate::exit::Exit;
use crate::files;
use crate::output::{self, count, inert};

pub(super) struct Rounds<'a> {
    pub(super) open: OpenSession,
    pub(super) chooser: &'a Chooser<'a>,
    pub(super) thresholds: Thresholds,
    pub(super) tests: Tests<'a>,
    pub(super) person: String,
}

impl Rounds<'_> {
    pub(super) fn run(mut self) -> Result<Exit> {
        self.announce_round();
        // An editor would cover the round's opening words before they are read.
        let mut step = if console::is_live() { ask(&Step::AT_START) } else { Step::Edit };
        while step != Step::Quit {
            if matches!(step, Step::Edit | Step::NextFile) {
                let copy = self.open.open_copy(step).map_err(output::report)?;
                let passages = self.open.passages(self.open.session().current());
                console::edit(&copy, passages.first().map(|passage| *passage.lines.start()))?;
            }
            // The copies are read anew for each step, as an editor may still have them open.
            let Some(fixed) = self.read_copies() else {
                step = ask(&Step::AFTER_SYNTAX_ERROR);
                continue;
            };
            self.take(step, &fixed)?;
            let scores = self.open.session().scores(&fixed);
            let score = Score::total(&scores);
            let next =
                self.open.session().after(step, &score, self.thresholds, self.tests.has_command());
            if step.is_scored() {
                let progress = if next == Next::End { String::new() } else { self.progress() };
                output::styled(report::summary(&score, self.thresholds) + &progress)?;
            }
            step = match next {
                Next::Ask(steps) => ask(&steps),
                _ => match self.close_round(&fixed, &scores, next == Next::NewRound)? {
                    Some(exit) => return Ok(exit),
                    None => ask(&Step::IN_NEW_ROUND),
                },
            };
        }
        Ok(stop())
    }

    fn announce_round(&self) {
        let (open, session) = (&self.open, self.open.session());
        for file in (0..open.files().len()).filter(|&file| open.has_changed(file)) {
            let name = shown(&open.files()[file].original);
            output::note(format_args!("{name} has changed since the inspection began."));
        }
        let (place, untouched) = match open.files() {
            [only] => (shown(&open.copy(0)), format!("{} is", shown(&only.original))),
            all => (
                format!("{} below {}", count(all.len(), "file"), shown(&open.round_folder())),
                "Your files are".into(),
            ),
        };
        let to_read = (0..open.files().len()).filter_map(|file| report::to_read(open, file));
        output::note(format_args!(
            "{BOLD}Round {}{BOLD:#}: {} planted in {place}.\n{}\
             Repair what you find, and fix any bug of your own. {untouched} not touched.",
            session.round(),
            count(session.planted(), "fault"),
            to_read.map(|lines| format!("  {lines}\n")).collect::<String>(),
        ));
    }

    /// How far along a session of several files is.
    fn progress(&self) -> String {
        let (files, current) = (self.open.session().files(), self.open.session().current());
        match files.len() {
            1 => String::new(),
            total => format!(
                "File {:<7} {}\nNext file    {}\n",
                format!("{} of {total}", current + 1),
                inert(files[current].key().file()),
                report::to_read(&self.open, (current + 1) % total).unwrap_or_default(),
            ),
        }
    }

    /// `None` if a copy is not Python. That one is shown, and is the next to be edited.
    fn read_copies(&mut self) -> Option<Vec<Source>> {
        let read = |file| files::load_source(&self.open.copy(file)).map_err(|error| (file, error));
        let copies: Result<_, _> = (0..self.open.files().len()).map(read).collect();
        let reported = |(file, error)| {
            output::show(&error);
            self.open.return_to(file);
        };
        copies.map_err(reported).ok()
    }

    /// Does what a step needs before the copies are scored.
    fn take(&mut self, step: Step, fixed: &[Source]) -> Result<()> {
        let (session, files) = (self.open.session(), self.open.files());
        let repairs = session.repairs(fixed);
        match step {
            Step::Hint => return self.hint(fixed),
            Step::Test => self.tests.show(files, &repairs)?,
            _ if !step.is_scored() => return Ok(()),
            _ => {}
        }
        let scores = session.scores(fixed);
        let confirmed = match step {
            Step::Confirm => confirmed_by_author(&Scored::all(&repairs, &scores))?,
            _ => self.tests.confirmed(files, &repairs, &scores, step == Step::Test)?,
        };
        self.open.confirm(&confirmed, fixed, &scores).map_err(output::report)
    }

    fn hint(&mut self, fixed: &[Source]) -> Result<()> {
        let (file, hint) = self.open.hint(fixed).map_err(output::report)?.unzip();
        let files = self.open.session().files();
        let of_file = (file.filter(|_| files.len() > 1))
            .map_or(String::new(), |file| format!(" of {}", files[file].key().file()));
        let hint = match hint {
            Some(Hint::Question(question)) => question,
            Some(Hint::Function(Some(name))) => format!("It is in {name}{of_file}."),
            Some(Hint::Function(None)) => format!("It is outside the functions{of_file}."),
            Some(Hint::Line(line)) => format!("It is at line {line}{of_file}, or just after."),
            None => "You have found every planted fault.".into(),
        };
        output::styled(format!("{BOLD}Hint{BOLD:#}: {}\n", inert(&hint)))
    }

    /// Shows the answers, and offers the user's fixes or begins a new round with them. `None` if
    /// the session goes on.
    fn close_round(
        &mut self,
        fixed: &[Source],
        scores: &[Score],
        goes_on: bool,
    ) -> Result<Option<Exit>> {
        self.open.add_to_history(&self.person, scores).map_err(output::report)?;
        let keys: Vec<_> =
            self.open.session().files().iter().map(|file| file.key().clone()).collect();
        let repairs: Vec<_> = keys.iter().zip(fixed).collect();
        output::styled(format!("\n{}\n", report::mutations(&Scored::all(&repairs, scores))))?;
        let mut patch = Patch::of(&repairs);
        if goes_on {
            if !offer::carry_over(&self.open, &mut patch)? {
                return Ok(Some(stop()));
            }
            let edited = self.open.edited_files(patch.sources(), files::name_in_project);
            if let Some(keys) = self.chooser.plant(&edited, self.open.session().next_seed())? {
                self.open.begin_round(&edited, keys).map_err(output::report)?;
                self.announce_round();
                return Ok(None);
            }
            output::note("There is nothing to plant in the new code.");
        }
        if !offer::apply(&self.open, &mut patch)? {
            return Ok(Some(stop()));
        }
        self.open.end().map_err(output::report)?;
        let is_passed = Score::total(scores).verdict(self.thresholds) == Verdict::Continue;
        Ok(Some(if is_passed { Exit::Done } else { Exit::No }))
    }
}

/// Shows each repair that is not known to be right beside the clean code, and asks. The result has
/// a file and a fault for each yes.
fn confirmed_by_author(files: &[Scored]) -> Result<Vec<(usize, usize)>> {
    let mut confirmed = Vec::new();
    for (index, file) in files.iter().enumerate() {
        for fault in file.score.unconfirmed() {
            output::styled(file.repair(fault))?;
            let question = "Does your code do what the clean code does?";
            let answer = console::choose(question, &[("no", false), ("yes", true)]);
            confirmed.extend((answer == Some(true)).then_some((index, fault)));
        }
    }
    Ok(confirmed)
}

fn stop() -> Exit {
    output::note("Stopped. The same command takes it up again.");
    Exit::No
}

fn ask(steps: &[Step]) -> Step {
    let answers: Vec<_> = steps.iter().map(|&step| (words_for(step), step)).collect();
    console::choose("Next?", &answers).unwrap_or(Step::Quit)
}

fn words_for(step: Step) -> &'static str {
    match step {
        Step::Edit => "edit",
        Step::NextFile => "next file",
        Step::Score => "score",
        Step::Hint => "hint",
        Step::Confirm => "confirm",
        Step::Test => "test",
        Step::Remutate => "mutate again",
        Step::Finish => "finish",
        Step::Quit => "quit for now",
    }
}
