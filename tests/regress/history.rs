//! The fixes of a history.

use serde_json::json;

use super::{Shop, field};
use crate::sandbox::{Outcome, Sandbox};

#[test]
fn a_past_bug_that_could_come_back_is_named_first_and_can_be_accepted() {
    let shop = Shop::new();
    let rows = shop.rows(&[], 1);
    assert_eq!(field(&rows, "title"), ["Fix padded labels", "Fix negative totals"]);
    assert_eq!(field(&rows, "status"), ["unguarded", "guarded"]);
    assert_eq!(rows[1]["parts"][0]["killed_by"], "test_cart.py::test_large_coupon");
    let undo =
        json!([{"file": "cart.py", "start": 63, "end": 86, "replacement": "amount - coupon"}]);
    assert_eq!(rows[1]["undo"], undo);

    let again = shop.regress(&[]).exits(1).says("2 fixes: 1 unguarded, 1 guarded.");
    assert!(!again.stderr.contains("Running the tests"), "{}", again.stderr);
    assert!(again.stdout.starts_with("unguarded "), "{}", again.stdout);
    for text in [
        "It came with no test.",
        "-     return name.strip().title()",
        "Guarded by `test_cart.py::test_large_coupon`",
    ] {
        assert!(again.stdout.contains(text), "{}", again.stdout);
    }

    let id = rows[0]["id"].as_str().unwrap();
    assert!(shop.run(&["show", id]).exits(0).stdout.contains("+    return name.title()"));
    shop.run(&["accept", id, "--reason", "only cosmetic"]).exits(0);
    shop.write("cart.py", format!("import os\n\n{}", shop.read("cart.py")));
    assert_eq!(field(&shop.rows(&[], 0), "accepted"), ["only cosmetic", "null"]);
}

#[test]
fn a_new_test_makes_a_fix_guarded_and_the_results_of_run_stay() {
    let shop = Shop::new();
    shop.run(&["run", "--jobs", "1", "cart.py::label"]).exits(0);
    let results = || shop.run(&["results", "--all", "--json"]).exits(0).stdout;
    let before = results();
    shop.regress(&[]).exits(1);
    assert_eq!(results(), before);
    shop.add_test("test_padding", "label(' a') == 'A'");
    assert_eq!(field(&shop.rows(&[], 0), "status"), ["guarded"; 2]);
}

#[test]
fn a_fix_is_followed_through_moves_and_renamings() {
    let shop = Shop::new();
    let total = "def total(prices: list[int], rebate: int) -> int:\n    due = sum(prices)\n    \
                 return max(\n        due - rebate,\n        0,\n    )\n";
    shop.write("money.py", total);
    shop.write("cart.py", "from money import total\ndef label(name):\n    return name\n");
    shop.replace("test_cart.py", "== 'A'", "== 'a'");
    let rows = shop.rows(&[], 0);
    assert_eq!(field(&rows, "status"), ["gone", "guarded"]);
    assert_eq!((&rows[0]["undo"], &rows[1]["undo"][0]["file"]), (&json!([]), &json!("money.py")));
    assert_eq!(rows[0]["reason"], "the fix's code in `label` has been rewritten");
    assert_eq!(field(&shop.rows(&["--list", "money.py"], 0), "title"), ["Fix negative totals"]);
}

#[test]
fn a_fix_of_two_files_of_which_one_is_tested_is_partly_guarded() {
    let shop = Shop::new();
    shop.write("tax.py", "def rate(land):\n    return land.count('e')\n");
    shop.commit("Add taxes");
    shop.replace("cart.py", "sum(prices)", "sum(prices or [])");
    shop.replace("tax.py", "land.count", "(land or '').count");
    shop.add_test("test_none", "total(None, 0) == 0");
    shop.commit("Take None");
    let rows = shop.rows(&["--commit", "HEAD"], 0);
    assert_eq!(field(&rows, "status"), ["partly"]);
    assert_eq!(field(rows[0]["parts"].as_array().unwrap(), "status"), ["killed", "no_coverage"]);
    assert_eq!(rows[0]["own_tests"], json!(["test_cart.py::test_none"]));
    let diff = shop.run(&["show", rows[0]["id"].as_str().unwrap()]).exits(0).stdout;
    assert!(diff.contains("+++ cart.py") && diff.contains("+++ tax.py"), "{diff}");
}

#[test]
fn a_branch_that_comes_back_after_code_that_never_runs_is_tested() {
    let shop = Shop::new();
    let guard = "    if name is None:\n        raise TypeError\n";
    let branch = "    elif not name:\n        raise ValueError\n";
    shop.replace("cart.py", "    return name", &format!("{guard}{branch}    return name"));
    shop.commit("Check names");
    shop.replace("cart.py", branch, "");
    shop.add_test("test_empty", "label('') == ''");
    shop.commit("Fix empty names");
    assert_eq!(field(&shop.rows(&["--commit", "HEAD"], 0), "status"), ["guarded"]);
}

#[test]
fn a_listing_runs_no_test_and_writes_nothing() {
    let shop = Shop::new();
    shop.write("test_cart.py", "raise SystemExit(1)\n");
    let rows = shop.rows(&["--list"], 0);
    assert_eq!(field(&rows, "status"), ["null"; 2]);
    assert_eq!(rows[0]["parts"][0]["line"], 7);
    assert!(!shop.path(".mbhmpi").exists());
    shop.regress(&[]).exits(2);
}

#[test]
fn offsets_are_those_of_the_file_as_it_is_saved() {
    let shop = Shop::new();
    let text = shop.read("cart.py").replace('\n', "\r\n");
    let bytes = [b"# coding: latin-1\r\n# caf\xe9\r\n", text.as_bytes()].concat();
    shop.write("cart.py", &bytes);
    let edit = &shop.rows(&["--list"], 0)[1]["undo"][0];
    let [start, end] = ["start", "end"].map(|name| edit[name].as_u64().unwrap() as usize);
    assert_eq!(&bytes[start..end], b"max(amount - coupon, 0)");
}

#[test]
fn a_project_in_a_folder_has_only_its_own_fixes() {
    let shop = Shop::new();
    shop.write("tools/cart.py", super::CART);
    shop.commit("Add tools");
    shop.replace("tools/cart.py", "sum(prices)", "sum(prices or [])");
    shop.commit("Fix a crash");
    let mut command = shop.command(&["regress", "--list", "--json"]);
    let rows = Outcome::of(command.current_dir(shop.path("tools"))).exits(0).json_lines();
    assert_eq!(field(&rows, "title"), ["Fix a crash"]);
    assert_eq!(rows[0]["undo"][0]["file"], "cart.py");
}

#[test]
fn a_shallow_clone_is_said_to_be_one() {
    let shop = Shop::new();
    let source = format!("file://{}", shop.path("").display());
    for (depth, code, fixes) in [("2", 0, 1), ("1", 2, 0)] {
        let clone = Sandbox::new();
        shop.git(&["clone", "--depth", depth, &source, clone.path("").to_str().unwrap()]);
        let listing = clone.run(&["regress", "--list", "--json"]).exits(code).says("shallow clone");
        assert_eq!(listing.json_lines().len(), fixes);
    }
}

#[test]
fn bad_input_is_refused() {
    let shop = Shop::new();
    shop.regress(&["nowhere.py"]).exits(2).says("nowhere.py does not exist");
    shop.regress(&["--commit", "nothing"]).exits(2).says("nothing");
    shop.regress(&["--diff", "main", "--commit", "HEAD"]).exits(2).says("cannot be used with");
    Sandbox::new().write("a.py", "x = 1\n").run(&["regress"]).exits(2).says("not a git repository");
}
