//! A bug that the project once fixed is planted first, and its answer tells of the fix.

use super::{assert_holds, column, statuses};
use crate::sandbox::Sandbox;

const BUGGY: &str = "\
def total(amount, coupon):
    if coupon > 50:
        coupon = coupon - 1
    return amount - coupon


def connect(client):
    return client.login(client.name, 'hunter2-Zq81xw')
";

fn fix(sandbox: &Sandbox, [old, new]: [&str; 2], title: &str) {
    sandbox.write("cart.py", sandbox.read("cart.py").replace(old, new));
    let identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"];
    sandbox.tool("git", &[&identity[..], &["commit", "-qam", title]].concat());
}

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("cart.py", BUGGY).commit_everything();
    fix(&sandbox, ["amount - coupon", "max(amount - coupon, 0)"], "Fix negative totals");
    fix(&sandbox, ["'hunter2-Zq81xw'", "client.token"], "Fix the login of other users");
    sandbox
}

#[test]
fn a_past_bug_comes_first_and_its_answer_tells_its_story() {
    let sandbox = project();
    for seed in ["1", "2", "3"] {
        let planted = sandbox.mutate(&["cart.py", "-n", "1", "--seed", seed]);
        assert_eq!(column(&planted, "operator"), ["history.past_bug"]);
        assert_holds(&sandbox.read("mutant.py"), "return amount - coupon\n");
    }
    for (file, status) in [("cart.py", "restored"), ("mutant.py", "missed")] {
        assert_eq!(statuses(&sandbox.score(&[file])), [status]);
        assert_holds(&sandbox.run(&["score", "key.json", file]).stdout, "\"Fix negative totals\"");
    }
}

#[test]
fn a_mutant_brings_back_no_secret_and_a_named_pack_gets_no_past_bug() {
    let sandbox = project();
    assert!(sandbox.mutate(&["cart.py"]).len() > 1);
    assert!(!sandbox.read("key.json").contains("hunter2"));
    let planted = sandbox.mutate(&["cart.py", "--rules", "std:inspect"]);
    assert!(!column(&planted, "operator").contains(&"history.past_bug"));
}
