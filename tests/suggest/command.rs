//! What `suggest` prints, takes and refuses.

use std::process::Command;

use super::{after_run, invoices, statuses_now, suggest, texts};
use crate::sandbox::Outcome;
use crate::testing::project;

#[test]
fn the_output_is_one_patch_also_for_a_file_with_a_bom_and_crlf() {
    let sandbox = invoices();
    let tests = format!("\u{feff}{}", sandbox.read("test_invoice.py").replace('\n', "\r\n"));
    sandbox.write("test_invoice.py", &tests);
    super::run(&sandbox);
    let patch = std::fs::File::create(sandbox.path("new.patch")).unwrap();
    assert!(sandbox.command(&["suggest"]).stdout(patch).status().unwrap().success());
    assert_eq!(sandbox.read("test_invoice.py"), tests);
    Outcome::of(Command::new("git").args(["apply", "new.patch"]).current_dir(sandbox.path("")))
        .exits(0);
    assert!(!sandbox.read("test_invoice.py").replace("\r\n", "").contains('\n'));
    assert_eq!(statuses_now(&sandbox), ["killed", "killed", "survived"]);
}

#[test]
fn it_takes_a_part_of_the_project_and_refuses_results_that_are_out_of_date() {
    project("").run(&["suggest"]).exits(2).says("start with `mbhmpi run`");
    let sandbox = invoices();
    assert_eq!(texts(&suggest(&sandbox, &["invoice.py::size"]), "why"), ["lost"]);
    sandbox.run(&["suggest", "--confirm"]).exits(2).says("unexpected argument");
    sandbox.write("invoice.py", sandbox.read("invoice.py").replace("10", "12"));
    sandbox.run(&["suggest"]).exits(2).says("has changed");
}

#[cfg(target_os = "linux")]
#[test]
fn a_new_input_cannot_write_outside_the_copy() {
    let outside = tempfile::tempdir().unwrap();
    let file = outside.path().join("log");
    let files = format!(
        "
--- shop.py
def order(count):
    if count == 100:
        open({file:?}, 'w').close()
    return count
--- test_shop.py
import shop
def test_order():
    assert shop.order(3) == 3"
    );
    let sandbox = after_run("`100` => `101`", &files);
    assert_eq!(texts(&suggest(&sandbox, &[]), "why"), ["same_value"]);
    assert!(!file.exists());
}

#[test]
fn a_missed_undoing_of_several_edits_gets_a_test() {
    let buggy = "
--- shop.py
def total(amount, coupon):
    return amount - coupon

def is_free(amount):
    return amount < 0
--- test_shop.py
import shop
def test_total():
    assert shop.total(10, 3) == 7
def test_free():
    assert not shop.is_free(5)";
    let sandbox = project(buggy);
    for arguments in ["init", "add .", "-c user.name=a -c user.email=a@example.com commit -m Start"]
    {
        Outcome::of(Command::new("git").args(arguments.split(' ')).current_dir(sandbox.path("")))
            .exits(0);
    }
    let fixed = sandbox.read("shop.py").replace("amount - coupon", "max(amount - coupon, 0)");
    sandbox.write("shop.py", fixed.replace("< 0", "<= 0"));
    sandbox.run(&["regress", "--diff", "HEAD"]).exits(1);
    let mutants = suggest(&sandbox, &["--write"]);
    assert!(texts(&mutants, "why").iter().all(|why| *why == "same_value"), "{mutants:?}");
    let [fix] = &sandbox.run(&["regress", "--diff", "HEAD", "--json"]).exits(0).json_lines()[..]
    else {
        panic!("the change is one fix")
    };
    assert_eq!(fix["status"], "guarded");
}
