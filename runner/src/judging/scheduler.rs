//! Deciding what each tester does next, and passing what they find to the ledger.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use mbhmpi_project::sandbox::Learned;

use super::outlook::Forecast;
use super::profile::Profile;
use super::tasks::{self, Start, Task};
use super::{
    AFFORDABLE_SECONDS, Baseline, Batch, Check, Coverage, Queue, Report, Session, Subject, Suite,
    Verdict, groups, outlook,
};
use crate::ledger::Ledger;
use crate::{Event, RunError, Status};

/// Neighbours share controls. Batches shrink toward the end, so that no tester has all the rest.
const LARGEST_BATCH: usize = 200;
const BATCHES_FOR_EACH_TESTER: usize = 2;
/// Only so few mutants may each meet the whole suite, as the time of its tests is not all that counts.
const FEW_MUTANTS: usize = 24;
const LEAST_TIME_BETWEEN_CHECKS: Duration = Duration::from_secs(120);
const SUITES_BETWEEN_CHECKS: u32 = 20;
/// A survivor that has had to leave this many groups is checked by itself.
const MOST_GROUPS_LEFT: usize = 3;

/// What a mutant needs before its verdict counts.
#[derive(Clone)]
pub(crate) enum Need {
    Nothing,
    /// Its own tests, but for those that it has passed.
    Tests(Passed),
    /// It has passed its own tests as they are now. With `Check::Done` it counts already, and joins
    /// a check only where there is room.
    Check(Verdict),
}

/// What an earlier run has shown of a survivor, by the tests that have not changed since.
#[derive(Clone, Default)]
pub(crate) struct Passed {
    pub(crate) tests: Vec<usize>,
    /// The ids of those that skip only with it.
    pub(crate) skipped: Vec<String>,
}

/// `stored` is the last baseline, if that still stands.
pub(crate) fn judge(
    suite: &Suite<'_>,
    subjects: &[Subject<'_>],
    stored: Option<Baseline>,
    ledger: &mut Ledger<'_>,
) -> Result<(), RunError> {
    let (sender, reports) = mpsc::channel();
    let due = ledger.due();
    let testers = if stored.as_ref().is_some_and(|stored| stored.conflict.is_some()) {
        1
    } else {
        suite.jobs.min(due.len()).max(1)
    };
    let starts_early = stored.is_none() && testers > 1 && !suite.settings.all_killers;
    let near = if starts_early { ledger.near_test_files() } else { Vec::new() };
    let session = Session {
        suite,
        subjects,
        reports: sender,
        knowledge: Mutex::default(),
        profile: Profile::open()?,
        recorded_seconds: Default::default(),
        testers: testers.into(),
        machine: Default::default(),
        has_early_work: (stored.is_none() && testers > 1).into(),
        has_stopped: false.into(),
    };
    thread::scope(|scope| {
        let start_tester = |number| {
            let start = match number {
                _ if stored.is_some() => Start::Nothing,
                0 => Start::TakeBaseline,
                1 if !near.is_empty() => Start::RecordNear(near.clone()),
                _ => Start::Serve,
            };
            let ((sender, tasks), session) = (mpsc::channel(), &session);
            scope.spawn(move || tasks::work(session, number, &start, tasks));
            sender
        };
        let testers = (0..testers).map(start_tester).collect();
        let mut scheduler = Scheduler {
            session: &session,
            ledger,
            testers,
            state: State { waiting: due.into(), ..State::default() },
        };
        let result = stored
            .map_or(Ok(()), |stored| scheduler.follow(stored, None))
            .and_then(|()| scheduler.run(&reports));
        session.has_stopped.store(true, Relaxed);
        result
    })
}

struct Scheduler<'a, 'l> {
    session: &'a Session<'a>,
    ledger: &'a mut Ledger<'l>,
    testers: Vec<Sender<Task>>,
    state: State,
}

#[derive(Default)]
struct State {
    idle: BTreeSet<usize>,
    has_baseline: bool,
    /// That of the near tests at first, and then the baseline's, if it has one.
    coverage: Option<Arc<Coverage>>,
    runs_whole_suite: bool,
    /// With the time at which the baseline ended.
    forecast: Option<(Forecast, Instant)>,
    /// How many testers have yet to finish running the clean tests side by side.
    side_by_side: Option<usize>,
    waiting: VecDeque<usize>,
    /// Those that meet the rest of the near tests, if the baseline leaves time for that.
    second_round: VecDeque<usize>,
    /// The tests and the verdicts of the mutants that are caught in this run.
    caught: BTreeMap<usize, Verdict>,
    survivors: BTreeMap<usize, Verdict>,
    /// How many groups each survivor has had to leave.
    groups_left: BTreeMap<usize, usize>,
    groups: VecDeque<Vec<usize>>,
    /// When survivors were last put into groups.
    last_deal: Option<Instant>,
    /// What is left of the batch that each tester is judging, or the group that it is checking.
    judging: BTreeMap<usize, Queue>,
    checking: BTreeMap<usize, Vec<usize>>,
}

impl Scheduler<'_, '_> {
    fn run(&mut self, reports: &Receiver<Report>) -> Result<(), RunError> {
        loop {
            self.hand_out();
            if self.state.has_baseline && self.state.idle.len() == self.testers.len() {
                return Ok(());
            }
            match reports.recv().expect("the session holds a sender") {
                Report::Progress(done, count) => {
                    self.ledger.tell(Event::BaselineProgress(done, count))
                }
                Report::PlainBaseline => self.ledger.tell(Event::PlainBaseline),
                Report::NearTests(_) if self.state.has_baseline => {}
                Report::NearTests(recording) => {
                    let coverage = self.ledger.note_near_tests(*recording)?;
                    let reaches = |mutant: &usize| {
                        !coverage.reach(&self.session.subjects[*mutant]).tests.is_empty()
                    };
                    self.state.waiting.retain(reaches);
                    self.state.coverage = Some(coverage);
                    self.put_cheap_first();
                    self.state.second_round = self.state.waiting.clone();
                }
                Report::Baseline(baseline, learned) => self.follow(*baseline, Some(learned))?,
                Report::Verdict(mutant, verdict) => self.note(mutant, verdict)?,
                Report::Checked(members) => {
                    members
                        .into_iter()
                        .try_for_each(|mutant| self.note_passed(mutant, Check::Done))?;
                }
                Report::Doubted(test) => {
                    self.withdraw(|verdict| verdict.killed_by.as_ref() == Some(&test))?
                }
                Report::Flaky(test) => self.note_flaky(&test)?,
                Report::NoForks(reason) => self.ledger.tell(Event::NoForks(&reason)),
                Report::Conflict => self.use_one_tester("fail when run side by side"),
                Report::Done(number, groups) => {
                    self.state.idle.insert(number);
                    self.state.judging.remove(&number);
                    let members = self.state.checking.remove(&number).unwrap_or_default();
                    self.regroup(members, &groups);
                    // Halves go first, so that a failure of every run is soon known for one.
                    groups.into_iter().for_each(|group| self.state.groups.push_front(group));
                }
                Report::Failed(error) => return Err(error),
            }
        }
    }

    /// Goes on from the baseline. `learned` is what its sandbox saw, unless it is an earlier run's.
    fn follow(&mut self, baseline: Baseline, learned: Option<Learned>) -> Result<(), RunError> {
        let session = self.session;
        session.has_early_work.store(false, Relaxed);
        let (coverage, needs) = self.ledger.note_baseline(&baseline, learned.as_ref())?;
        for tester in &self.testers {
            let (framework, left_out) = (baseline.framework.clone(), baseline.left_out.clone());
            let _ = tester.send(Task::Follow {
                framework,
                left_out,
                learned: learned.clone().unwrap_or_default(),
                peak_bytes: baseline.peak_bytes,
            });
        }
        if let Some(coverage) = &coverage {
            session
                .recorded_seconds
                .get_or_init(|| super::tester::with_launch(coverage.recording.suite_seconds()));
        }
        let early = std::mem::take(&mut self.state.caught);
        (self.state.has_baseline, self.state.coverage, self.state.waiting) =
            (true, coverage, VecDeque::new());
        let mut passed = BTreeMap::new();
        for (mutant, need) in needs.into_iter().enumerate() {
            match need {
                Need::Tests(before) if !early.contains_key(&mutant) => {
                    self.state.waiting.push_back(mutant);
                    passed.insert(mutant, before);
                }
                Need::Check(verdict) => drop(self.state.survivors.insert(mutant, verdict)),
                Need::Tests(_) | Need::Nothing => {}
            }
        }
        if let Some(conflict) = &baseline.conflict {
            self.use_one_tester(conflict);
        }
        for (mutant, verdict) in early {
            self.ledger.withdraw(mutant)?;
            self.note(mutant, verdict)?;
        }
        session
            .knowledge
            .lock()
            .expect("no tester panics")
            .flaky
            .extend(baseline.flaky.iter().cloned());
        baseline.flaky.iter().try_for_each(|test| self.note_flaky(test))?;
        self.put_cheap_first();
        match self.state.coverage.clone() {
            Some(coverage) => {
                let work = |&mutant: &usize| {
                    let mut reach = coverage.reach(&session.subjects[mutant]);
                    if let Some(Passed { tests, .. }) = passed.get(&mutant) {
                        reach.tests.retain(|test| tests.binary_search(test).is_err());
                    }
                    (mutant, reach)
                };
                let waiting = self.state.waiting.iter().map(work);
                self.state.runs_whole_suite = waiting.len() as f64
                    * coverage.recording.seconds(&coverage.all())
                    < AFFORDABLE_SECONDS
                    && waiting.len() <= FEW_MUTANTS;
                let forecast = Forecast::new(&coverage, waiting.clone());
                self.state.forecast = Some((forecast, Instant::now()));
                if let Some(outlook) =
                    outlook::of(&coverage, waiting, session.testers.load(Relaxed))
                {
                    self.ledger.tell(Event::Outlook(&outlook));
                }
                let mut knowledge = session.knowledge.lock().expect("no tester panics");
                for (mutant, Passed { tests, skipped }) in passed {
                    let ids = tests.into_iter().map(|test| coverage.id(test).to_owned());
                    knowledge.passed_early.entry(mutant).or_default().extend(ids);
                    knowledge.skipped.entry(mutant).or_default().extend(skipped);
                }
            }
            None => {
                self.state.side_by_side =
                    session.has_several_testers().then_some(self.testers.len())
            }
        }
        Ok(())
    }

    fn use_one_tester(&mut self, reason: &str) {
        if self.session.testers.swap(1, Relaxed) > 1
            || self.session.suite.jobs > 1
                && self.testers.len() == 1
                && self.state.waiting.len() > 1
        {
            self.ledger.tell(Event::OneWorker(reason));
        }
    }

    /// Mutants that take about as long stay neighbours. With a deadline, the order is given.
    fn put_cheap_first(&mut self) {
        let Some(coverage) =
            self.state.coverage.as_ref().filter(|_| self.session.suite.deadline.is_none())
        else {
            return;
        };
        let cost = |mutant: &usize| {
            let reach = coverage.reach(&self.session.subjects[*mutant]);
            (
                reach.needs_import,
                (100.0 * coverage.recording.seconds(&reach.tests) + 1.0).log(4.0) as u32,
            )
        };
        self.state.waiting.make_contiguous().sort_by_cached_key(cost);
    }

    fn note(&mut self, mutant: usize, mut verdict: Verdict) -> Result<(), RunError> {
        if verdict.check == Check::Alone && self.state.survivors.contains_key(&mutant) {
            return self.note_passed(mutant, Check::Alone);
        }
        // A kill by the near tests counts if the whole baseline has no doubt about them.
        if let Some((near, tests)) =
            verdict.tests.take_if(|(near, _)| near.is_partial && self.state.has_baseline)
        {
            let whole = self.state.coverage.as_ref().filter(|_| self.session.has_several_testers());
            let numbers = whole.and_then(|whole| {
                tests.iter().map(|&test| whole.number_of(near.id(test))).collect()
            });
            match whole.zip(numbers) {
                Some((whole, numbers)) => verdict = verdict.after(whole, numbers),
                None => {
                    self.wait_again(mutant);
                    return Ok(());
                }
            }
        }
        let knowledge = self.session.knowledge.lock().expect("no tester panics");
        if verdict.killed_by.as_ref().is_some_and(|test| knowledge.flaky.contains(test)) {
            self.wait_again(mutant);
            return Ok(());
        }
        drop(knowledge);
        if let Some((forecast, started)) = &mut self.state.forecast {
            let left =
                forecast.after(mutant, started.elapsed(), self.session.testers.load(Relaxed));
            self.ledger.tell(Event::TimeLeft(left));
        }
        self.ledger.record(mutant, &verdict)?;
        self.state.survivors.remove(&mutant);
        if verdict.status.is_caught() {
            self.state.caught.insert(mutant, verdict);
        } else if verdict.check == Check::Pending
            || self.session.suite.confirm
                && verdict.check != Check::Alone
                && verdict.status == Status::Survived
        {
            self.state.survivors.insert(mutant, verdict);
            self.join_waiting_groups(&[mutant]);
        }
        Ok(())
    }

    fn note_passed(&mut self, mutant: usize, check: Check) -> Result<(), RunError> {
        let Some(verdict) = self.state.survivors.remove(&mutant) else { return Ok(()) };
        self.ledger.record(mutant, &Verdict { check, ..verdict })
    }

    fn wait_again(&mut self, mutant: usize) {
        if !self.state.waiting.contains(&mutant) {
            self.state.waiting.push_front(mutant);
        }
    }

    fn note_flaky(&mut self, test: &str) -> Result<(), RunError> {
        self.withdraw(|verdict| verdict.killed_by.as_deref() == Some(test))?;
        self.ledger.note_flaky(test)
    }

    fn withdraw(&mut self, is_doubtful: impl Fn(&Verdict) -> bool) -> Result<(), RunError> {
        let doubtful: Vec<_> =
            self.state.caught.extract_if(.., |_, verdict| is_doubtful(verdict)).collect();
        for (mutant, _) in doubtful {
            self.ledger.withdraw(mutant)?;
            self.wait_again(mutant);
        }
        Ok(())
    }

    fn hand_out(&mut self) {
        let is_all_idle = self.state.idle.len() == self.testers.len();
        if self.state.side_by_side.is_some() && !is_all_idle {
            return;
        }
        if self.state.side_by_side.take_if(|left| *left > 0).is_some() {
            self.testers.iter().for_each(|tester| drop(tester.send(Task::RunSideBySide)));
            (self.state.idle, self.state.side_by_side) = (BTreeSet::new(), Some(0));
            return;
        }
        self.state.side_by_side = None;
        // With a conflict, the one tester must also wait for the others' last tasks.
        let usable = self.session.testers.load(Relaxed);
        while let Some(&number) = self.state.idle.first().filter(|&&number| number < usable) {
            let others_are_idle = self.state.idle.len() == self.testers.len();
            let Some(task) = (usable > 1 || others_are_idle).then(|| self.next_task()).flatten()
            else {
                return;
            };
            self.state.idle.remove(&number);
            match &task {
                Task::Check(_, members) => {
                    drop(self.state.checking.insert(number, members.clone()))
                }
                Task::Judge(batch) if !batch.is_early() => {
                    self.state.judging.insert(number, batch.mutants.clone());
                }
                _ => {}
            }
            // A tester that has failed has said so.
            let _ = self.testers[number].send(task);
        }
    }

    fn next_task(&mut self) -> Option<Task> {
        let (session, now) = (self.session, Instant::now());
        let is_late = |deadline: Option<Instant>| deadline.is_some_and(|deadline| deadline <= now);
        let state = &mut self.state;
        if state.waiting.is_empty() && !state.has_baseline {
            state.waiting.append(&mut state.second_round);
        }
        state.waiting.retain(|mutant| !state.caught.contains_key(mutant));
        let longest = state.judging.values().max_by_key(|queue| queue.lock().len());
        if let Some(mut queue) = longest.filter(|_| state.waiting.is_empty()).map(Queue::lock) {
            let kept = queue.len() / 2;
            state.waiting = queue.split_off(kept);
        }
        let can_start =
            state.has_baseline || state.coverage.is_some() && session.has_early_work.load(Relaxed);
        let deadline = self.deadline_of_mutants();
        let has_mutants = can_start && !self.state.waiting.is_empty() && !is_late(deadline);
        let can_check = self.state.has_baseline && !is_late(session.suite.deadline);
        if let Some(coverage) = self.state.coverage.clone().filter(|_| can_check) {
            let judging = self.testers.len() - self.state.idle.len() - self.state.checking.len();
            let is_time = match has_mutants {
                true => self.has_waited_long(),
                false => judging == 0 || self.state.survivors.len() > self.affordable_checks(),
            };
            if is_time && self.state.groups.is_empty() {
                self.deal(&coverage, has_mutants);
            }
            // A group waits for each mutant that is still judged, which would else need a run of its own.
            if self.state.groups.len() > if has_mutants { 0 } else { judging } {
                return self.state.groups.pop_front().map(|members| Task::Check(coverage, members));
            }
        }
        let state = has_mutants.then_some(&mut self.state)?;
        let share = state.waiting.len().div_ceil(BATCHES_FOR_EACH_TESTER * self.testers.len());
        let mutants = Queue::default();
        mutants.lock().extend(state.waiting.drain(..share.min(LARGEST_BATCH)));
        let (coverage, runs_whole_suite) = (state.coverage.clone(), state.runs_whole_suite);
        Some(Task::Judge(Batch { mutants, coverage, runs_whole_suite, deadline }))
    }

    /// In a long run, survivors should not wait for its end before they count.
    fn has_waited_long(&self) -> bool {
        let suite =
            Duration::from_secs_f64(self.session.recorded_seconds.get().copied().unwrap_or(0.0));
        let since = self.state.last_deal.unwrap_or(self.session.profile.started);
        since.elapsed() > LEAST_TIME_BETWEEN_CHECKS.max(SUITES_BETWEEN_CHECKS * suite)
    }

    fn affordable_checks(&self) -> usize {
        let seconds = self.session.recorded_seconds.get();
        seconds.map_or(0.0, |seconds| AFFORDABLE_SECONDS / seconds) as usize
    }

    /// Leaves time for a check of the survivors that are found.
    fn deadline_of_mutants(&self) -> Option<Instant> {
        let seconds =
            self.session.recorded_seconds.get().filter(|_| !self.state.survivors.is_empty());
        let reserve = Duration::from_secs_f64(seconds.map_or(0.0, |seconds| 2.0 * seconds));
        self.session
            .suite
            .deadline
            .map(|deadline| deadline.checked_sub(reserve).unwrap_or(deadline))
    }

    /// Finds room in the waiting groups for the `members` that a check has had to leave out. Each
    /// would otherwise need a run of the suite after all the others.
    fn regroup(&mut self, mut members: Vec<usize>, halves: &[Vec<usize>]) {
        let state = &mut self.state;
        members.retain(|mutant| {
            let left = state.groups_left.entry(*mutant).or_default();
            let is_left =
                state.survivors.get(mutant).is_some_and(|one| one.check == Check::Pending)
                    && !halves.iter().any(|half| half.contains(mutant));
            *left += usize::from(is_left);
            is_left && *left < MOST_GROUPS_LEFT
        });
        self.join_waiting_groups(&members);
    }

    fn join_waiting_groups(&mut self, mutants: &[usize]) {
        // A group of one is meant to be alone.
        let shared = self.state.groups.iter_mut().filter(|group| group.len() > 1);
        groups::fill(self.session.subjects, &mut shared.collect::<Vec<_>>(), mutants);
    }

    /// Puts the survivors that still need a check into groups. While `more_follow`, there is one
    /// group for each tester, and those that do not fit wait for the groups of the later ones.
    fn deal(&mut self, coverage: &Coverage, more_follow: bool) {
        let affordable = self.affordable_checks();
        let (session, state) = (self.session, &mut self.state);
        let is_needed =
            |verdict: &Verdict| verdict.check == Check::Pending || session.suite.confirm;
        let is_free =
            |mutant: &&usize| !state.checking.values().any(|group| group.contains(mutant));
        let free = state.survivors.keys().filter(is_free);
        let (needed, standing): (Vec<usize>, Vec<usize>) =
            free.partition(|mutant| is_needed(&state.survivors[mutant]));
        let is_alone = |mutant: &usize| {
            session.suite.confirm
                || state.groups_left.get(mutant).is_some_and(|left| *left >= MOST_GROUPS_LEFT)
        };
        let (alone, together): (Vec<_>, Vec<_>) = needed.into_iter().partition(is_alone);
        let is_first = state.last_deal.replace(Instant::now()).is_none();
        session.knowledge.lock().expect("no tester panics").wants_exact_checks |=
            is_first && together.len() <= affordable;
        let least = if is_first { affordable.max(self.testers.len()).max(2) } else { 1 };
        let mut groups = if more_follow {
            let mut groups = vec![Vec::new(); self.testers.len()];
            groups::fill(session.subjects, &mut groups.iter_mut().collect::<Vec<_>>(), &together);
            groups
        } else {
            groups::deal(session.subjects, &together, least, |one| coverage.tests_before(one))
        };
        groups.retain(|group| !group.is_empty());
        // A new test may meet what an old survivor leaks.
        if is_first && !standing.is_empty() {
            session.knowledge.lock().expect("no tester panics").standing.extend(&standing);
            groups.extend(groups.is_empty().then(Vec::new));
            groups::fill(session.subjects, &mut groups.iter_mut().collect::<Vec<_>>(), &standing);
        }
        state.groups.extend(groups.into_iter().chain(alone.into_iter().map(|mutant| vec![mutant])));
    }
}
