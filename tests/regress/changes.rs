//! `--diff`: does a test fail without this change?

use serde_json::json;

use super::{Shop, field};

#[test]
fn a_test_must_fail_for_the_old_behaviour_and_not_for_a_missing_name() {
    let shop = Shop::new();
    shop.replace("cart.py", "sum(prices)", "whole(sum(prices))");
    shop.write("cart.py", shop.read("cart.py") + "def whole(amount):\n    return round(amount)\n");
    let test = |claim: &str| format!("import cart\ndef test_whole():\n    assert {claim}\n");

    shop.write("test_whole.py", test("cart.whole(1.4) == 1"));
    let rows = shop.rows(&["--diff", "main"], 1);
    assert_eq!((&rows[0]["commit"], &rows[0]["status"]), (&json!(null), &json!("unguarded")));
    assert_eq!(rows[0]["own_tests"], json!(["test_whole.py::test_whole"]));

    shop.write("test_whole.py", test("cart.total([1.4], 0) == 1"));
    assert_eq!(field(&shop.rows(&["--diff", "main"], 0), "status"), ["guarded"]);
}

#[test]
fn a_change_that_only_adds_or_comments_passes() {
    let shop = Shop::new();
    shop.write(
        "cart.py",
        format!("# The cart.\n{}def unused():\n    pass\n", shop.read("cart.py")),
    );
    shop.write("new.py", "x = 1\n");
    assert_eq!(field(&shop.rows(&["--diff", "main"], 0), "status"), ["gone"]);
}

#[test]
fn an_accepted_change_stays_accepted_once_it_is_merged() {
    let shop = Shop::new();
    shop.replace("cart.py", "sum(prices)", "sum(prices or [])");
    let rows = shop.rows(&["--diff", "main"], 1);
    shop.run(&["accept", rows[0]["id"].as_str().unwrap(), "--reason", "unreachable"]).exits(0);
    shop.regress(&["--diff", "main"]).exits(0);
    shop.commit("Fix a crash");
    assert_eq!(field(&shop.rows(&["--commit", "HEAD"], 0), "accepted"), ["unreachable"]);
}
