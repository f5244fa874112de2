//! results.sqlite: its formats, and disks that cannot be written.

use super::commands::edit;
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
fn the_third_format_is_read_whole() {
    let sandbox = Sandbox::new();
    sandbox.write(DATABASE, sample(3));
    assert_eq!(statuses(&sandbox), ["killed"]);
    let merged = sandbox.run(&["merge", DATABASE, "--fail-on-new"]).exits(2);
    merged.says("Missing shards: 2/2. Could not be read: broken.py.");
}

#[test]
fn a_run_migrates_the_second_format() {
    let sandbox = shop();
    sandbox.write(DATABASE, sample(2));
    assert!(!check(&sandbox, &[]).exits(0).stderr.contains("damaged"));
    assert_eq!(std::fs::read(sandbox.path(DATABASE)).unwrap()[VERSION_BYTE], 3);
}

#[test]
fn a_newer_database_is_refused_and_left_alone() {
    let (sandbox, mut database) = (shop(), sample(1));
    database[VERSION_BYTE] = 99;
    sandbox.write(DATABASE, &database).write("shard.sqlite", sample(1));
    sandbox.run(&["results"]).exits(2).says("newer release");
    sandbox.run(&["merge", "shard.sqlite"]).exits(2).says("newer release");
    check(&sandbox, &[]).exits(2).says("newer release");
    assert!(std::fs::read(sandbox.path(DATABASE)).unwrap() == database);
}

#[test]
fn a_damaged_database_is_set_aside_and_the_run_goes_on() {
    const PAGE: usize = 4096;
    let sandbox = shop();
    check(&sandbox, &[]).exits(0);
    let sound = std::fs::read(sandbox.path(DATABASE)).unwrap();
    let replacing = |old: &[u8], new: &[u8]| {
        let at = sound.windows(old.len()).rposition(|bytes| bytes == old).unwrap();
        [&sound[..at], new, &sound[at + old.len()..]].concat()
    };
    let damaged = [
        b"not a database".to_vec(),
        sound[..sound.len() / 2].to_vec(),
        [&sound[..3 * PAGE], &[0; PAGE], &sound[4 * PAGE..]].concat(),
        replacing(b"survived", b"survivor"),
        replacing(b"witnesses", b"witnessed"),
    ];
    for bytes in damaged {
        sandbox.write(DATABASE, &bytes);
        check(&sandbox, &["--fail-under", "50"]).exits(0).says("set aside").says("Tested 2");
        assert!(std::fs::read(sandbox.path(".mbhmpi/results.damaged.sqlite")).unwrap() == bytes);
    }
    sandbox.write(DATABASE, "not a database").write("shard.sqlite", sound);
    sandbox.run(&["results"]).exits(2).says("`mbhmpi run` sets a damaged file aside");
    sandbox.run(&["merge", "shard.sqlite", DATABASE]).exits(2).says("not a database");
    sandbox.run(&["merge", "shard.sqlite"]).exits(0).says("set aside");
}

#[test]
fn a_merge_keeps_the_earlier_verdicts_for_the_next_run_to_review() {
    let (sandbox, other) = (shop(), shop());
    check(&sandbox, &[]).exits(0);
    edit(&other, "tests/check.py", "import sys", "import sys, os");
    check(&other, &["--shard", "2/2"]).exits(0);
    sandbox.run(&["merge", other.path(DATABASE).to_str().unwrap()]).exits(0);
    assert_eq!(statuses(&sandbox), ["survived"]);
    check(&sandbox, &[]).exits(0).says("Tested 1 mutant ");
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
