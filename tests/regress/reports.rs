//! The page, Markdown and SARIF.

use serde_json::Value;

use super::Shop;

const REPORTS: [&str; 3] = ["fixes.html", "fixes.md", "fixes.sarif"];
const OUTPUTS: [&str; 6] = ["-o", REPORTS[0], "-o", REPORTS[1], "-o", REPORTS[2]];

#[test]
fn old_literals_are_exact_in_runs_and_masked_in_all_that_is_passed_on() {
    let shop = Shop::new();
    shop.write("db.py", "def connect(open, key):\n    return open('main shard', 'grey-heron-4')\n");
    shop.commit("Add a database");
    shop.replace("db.py", "'grey-heron-4'", "key");
    shop.commit("Fix the login, which sent grey-heron-4");
    let rows = shop.rows(&OUTPUTS, 1);
    assert!(rows[0]["undo"][0]["replacement"].as_str().unwrap().contains("grey-heron-4"));
    for report in REPORTS.map(|name| shop.read(name)) {
        assert!(!report.contains("heron") && report.contains("masked-1"), "{report}");
        assert!(report.contains("main shard"), "{report}");
    }
    shop.regress(&[&OUTPUTS[..], &["--keep-strings"]].concat()).exits(1);
    assert!(REPORTS.iter().all(|name| shop.read(name).contains("'grey-heron-4'")));

    let id = rows[0]["id"].as_str().unwrap();
    assert!(shop.run(&["show", id]).exits(0).stdout.contains("'grey-heron-4'"));
    shop.run(&["accept", id, "--reason", "needs a server"]).exits(0);
    assert!(!shop.read("mbhmpi-accepted.toml").contains("heron"));
}

#[test]
fn an_alert_is_at_the_code_of_its_fix_and_a_title_stays_text() {
    let shop = Shop::new();
    shop.git(&["remote", "add", "origin", "https://github.com/acme/shop.git"]);
    shop.git(&["commit", "--amend", "--message", "Fix </script> *padded* labels (#12)"]);
    shop.regress(&[&OUTPUTS[..], &["--keep-strings"]].concat()).exits(1);
    let log: Value = serde_json::from_str(&shop.read("fixes.sarif")).unwrap();
    let [alert] = &log["runs"][0]["results"].as_array().unwrap()[..] else { panic!("{log}") };
    assert_eq!(alert["ruleId"], "regress.unguarded");
    assert_eq!(alert["locations"][0]["physicalLocation"]["region"]["startLine"], 7);
    let markdown = shop.read("fixes.md");
    assert!(markdown.contains(r"### unguarded: Fix \</script\> \*padded\* labels"), "{markdown}");
    assert!(markdown.contains("(<https://github.com/acme/shop/pull/12>)"), "{markdown}");
    assert!(!shop.read("fixes.html").contains("Fix </script>"));
}

#[test]
fn only_an_earlier_report_is_overwritten() {
    let shop = Shop::new();
    shop.write("README.md", "# Shop\n");
    shop.regress(&["--list", "-o", "README.md"]).exits(2).says("would be overwritten");
    shop.regress(&["--list", "-o", "cart.py"]).exits(2).says("does not end in");
    assert_eq!(shop.read("README.md"), "# Shop\n");
}
