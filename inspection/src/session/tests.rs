//! Sessions, played without a terminal.

use std::path::Path;

use super::*;
use crate::testing::{CHECK, clean_file, matcher, read, source, write};
use crate::{FileError, Patch, Thresholds, plant_across};

const THRESHOLDS: Thresholds = Thresholds { tm: 0.5, tc: 0.05, by_paper: false };

/// A session with `n <= 1` planted in each of these files.
fn planted(names: &[&str]) -> Session {
    let files: Vec<_> = names.iter().map(|name| clean_file(name, CHECK)).collect();
    let planters: Vec<_> = files.iter().map(|file| file.planter(&matcher())).collect();
    Session::new(files.iter().zip(plant_across(&planters, names.len(), 0).unwrap()))
}

/// The file with this condition in place of its own.
fn with_test(condition: &str) -> Source {
    source(&CHECK.replace("n < 1", condition))
}

fn after(session: &Session, step: Step, conditions: &[&str]) -> Next {
    let fixed: Vec<_> = conditions.iter().map(|condition| with_test(condition)).collect();
    session.after(step, &Score::total(&session.scores(&fixed)), THRESHOLDS, false)
}

fn record(root: &Path, function: Option<&str>) -> SessionRecord {
    SessionRecord::of_file(root, "a.py".as_ref(), function)
}

fn start(root: &Path, function: Option<&str>) -> OpenSession {
    write(&root.join("a.py"), CHECK);
    OpenSession::start(record(root, function), planted(&["a.py"])).unwrap().0
}

#[test]
fn only_a_step_that_is_scored_passes_a_round() {
    let mut session = planted(&["a.py"]);
    session.open_file(Step::Edit);
    let steps = vec![Step::Edit, Step::Score, Step::Hint, Step::Finish, Step::Quit];
    assert_eq!(after(&session, Step::Edit, &["n < 1"]), Next::End);
    assert_eq!(after(&session, Step::Hint, &["n < 1"]), Next::Ask(steps.clone()));
    assert_eq!(after(&session, Step::Edit, &["n <= 1"]), Next::Ask(steps));
    assert_eq!(after(&session, Step::Finish, &["n <= 1"]), Next::End);
    assert_eq!(after(&session, Step::Remutate, &["n <= 1"]), Next::NewRound);
}

#[test]
fn a_round_waits_for_every_file_unless_all_faults_are_restored() {
    let mut session = planted(&["a.py", "b.py"]);
    session.open_file(Step::Edit);
    let next = after(&session, Step::Edit, &["n < 1", "n <= 1"]);
    assert!(matches!(&next, Next::Ask(steps) if steps[0] == Step::NextFile), "{next:?}");
    assert_eq!(after(&session, Step::Edit, &["n < 1", "n < 1"]), Next::End);
    session.open_file(Step::NextFile);
    assert_eq!(after(&session, Step::NextFile, &["n < 1", "n <= 1"]), Next::End);
}

#[test]
fn a_confirmation_lapses_when_its_repair_is_edited() {
    let mut session = planted(&["a.py"]);
    session.open_file(Step::Edit);
    let next = after(&session, Step::Edit, &["n <= 0"]);
    assert!(matches!(&next, Next::Ask(steps) if steps[0] == Step::Confirm), "{next:?}");
    let fixed = [with_test("n <= 0")];
    let scores = session.scores(&fixed);
    session.files[0].confirm(0, &fixed[0], &scores[0]);
    assert_eq!(after(&session, Step::Confirm, &["n <= 0"]), Next::End);
    assert_ne!(after(&session, Step::Edit, &["n <= 5"]), Next::End);
}

#[test]
fn one_process_at_a_time_holds_a_session_and_each_has_its_own_folder() {
    let root = tempfile::tempdir().unwrap();
    let (first, other) = (start(root.path(), None), start(root.path(), Some("f")));
    assert_ne!(first.copy(0), other.copy(0));
    let resume = || OpenSession::resume(record(root.path(), None));
    assert!(matches!(resume(), Err(FileError::SessionInUse)));
    let restarted = OpenSession::start(record(root.path(), None), planted(&["a.py"]));
    assert!(matches!(restarted, Err(FileError::SessionInUse)));
    let copy = first.copy(0);
    drop(first);
    assert_eq!(resume().unwrap().copy(0), copy);
}

#[test]
fn a_new_start_keeps_a_record_that_cannot_be_read() {
    let root = tempfile::tempdir().unwrap();
    drop(start(root.path(), None));
    let entries = root.path().join(".mbhmpi/inspect").read_dir().unwrap();
    let mut paths = entries.map(|entry| entry.unwrap().path());
    let stored =
        paths.find(|path| path.extension().is_some_and(|ending| ending == "json")).unwrap();
    write(&stored, r#"{"version": 99}"#);
    let (_, earlier) = OpenSession::start(record(root.path(), None), planted(&["a.py"])).unwrap();
    let kept = stored.with_extension("json.1");
    assert_eq!(read(&kept), r#"{"version": 99}"#);
    assert_eq!(earlier, Some(kept));
}

#[test]
fn of_two_sessions_on_one_file_only_the_first_is_applied() {
    let root = tempfile::tempdir().unwrap();
    let (first, second) = (start(root.path(), None), start(root.path(), Some("f")));
    let apply = |open: &OpenSession, word: &str| {
        let fixed = [source(&CHECK.replace("fine", word))];
        open.apply(&Patch::of(&open.session().repairs(&fixed))).unwrap()
    };
    assert_eq!(apply(&first, "good"), Applied::All);
    assert_eq!(apply(&second, "well"), Applied::NoneFor(root.path().join("a.py")));
    assert_eq!(read(&root.path().join("a.py")), CHECK.replace("fine", "good"));
}

#[test]
fn a_settled_edit_is_found_again_and_never_taken_for_another() {
    let root = tempfile::tempdir().unwrap();
    let open = start(root.path(), None);
    let conflict_file = |condition: &str| {
        let fixed = [with_test(condition)];
        open.conflict_file(&Patch::of(&open.session().repairs(&fixed)).conflict(0)).unwrap()
    };
    write(&conflict_file("n <= 0"), "settled");
    assert!(read(&conflict_file("n <= 5")).contains("n <= 5"));
    assert_eq!(read(&conflict_file("n <= 0")), "settled");
}
