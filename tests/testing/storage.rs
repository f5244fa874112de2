//! results.sqlite: its formats, and disks that cannot be written.

use super::{check, field, results, shop, statuses};
use crate::sandbox::{Sandbox, in_repository};

const DATABASE: &str = ".mbhmpi/results.sqlite";
/// The last byte of the header's user version.
const VERSION_BYTE: usize = 63;

fn sample(version: u8) -> Vec<u8> {
    std::fs::read(in_repository(&format!("tests/testing/results-v{version}.sqlite"))).unwrap()
}

#[test]
fn the_first_format_is_read_and_merged_as_it_is() {
    let (sandbox, whole) = (Sandbox::new(), Sandbox::new());
    sandbox.write(DATABASE, sample(1));
    assert_eq!(statuses(&sandbox), ["killed", "survived"]);
    whole.run(&["merge", sandbox.path(DATABASE).to_str().unwrap()]).exits(0);
    assert_eq!(results(&whole), results(&sandbox));
    assert!(std::fs::read(sandbox.path(DATABASE)).unwrap() == sample(1));
}

#[test]
fn a_run_migrates_the_first_format_and_keeps_its_survivors() {
    let sandbox = shop();
    sandbox.write(DATABASE, sample(1));
    let ids = field(&sandbox, "id");
    check(&sandbox, &[&ids[0]]).exits(0);
    assert_eq!(std::fs::read(sandbox.path(DATABASE)).unwrap()[VERSION_BYTE], 3);
    assert_eq!(field(&sandbox, "id"), ids);
    assert_eq!(statuses(&sandbox), ["killed", "survived"]);
}

#[test]
fn the_second_format_is_read_whole() {
    let sandbox = Sandbox::new();
    sandbox.write(DATABASE, sample(2));
    let mutants = results(&sandbox);
    assert_eq!(statuses(&sandbox), ["killed", "killed", "survived"]);
    assert!(mutants[1]["killed_by"].as_str().unwrap().starts_with("type check `mypy shop.py`"));
    assert_eq!(mutants[2]["tests"][0], "test_shop.py::test_shop");
    assert!(sandbox.run(&["results"]).stdout.contains("1 file still to test"));
}

#[test]
fn a_newer_or_damaged_database_is_refused() {
    let (sandbox, mut database) = (Sandbox::new(), sample(1));
    database[VERSION_BYTE] = 99;
    sandbox.write(DATABASE, &database);
    sandbox.run(&["results"]).exits(2).says("newer release");
    sandbox.write(DATABASE, "not a database");
    sandbox.run(&["results"]).exits(2).says("delete it");
}

#[cfg(unix)]
#[test]
fn a_disk_with_no_room_is_read_and_not_taken_for_damage() {
    let sandbox = shop();
    check(&sandbox, &[]).exits(0);
    let without_room = |arguments: &str| {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {arguments}")]);
        shell.arg(env!("CARGO_BIN_EXE_mbhmpi")).current_dir(sandbox.path(""));
        crate::sandbox::Outcome::of(&mut shell)
    };
    assert!(without_room("results").exits(0).stdout.contains("50.0%"));
    let refusal = without_room("run --test-command true").exits(2).says("the disk has room");
    assert!(!refusal.stderr.contains("delete"));
    assert_eq!(statuses(&sandbox), ["killed", "survived"]);
}
