//! `hotspots`.

use super::column;
use crate::sandbox::Sandbox;

#[test]
fn functions_are_ranked_across_files_with_the_questions_that_fit() {
    let sandbox = Sandbox::with_window();
    sandbox.write_faults(&["`break` => ``", "`$a > $b` => `$a >= $b`"]).write("broken.py", "(");
    sandbox.write("more/a.py", "class A:\n    def f(self, x):\n        return x and y\n");
    let outcome = sandbox.run(&["hotspots", "--rules", "faults.mbr", "--json"]).exits(0);
    let rows = outcome.says("skipped broken.py").json_lines();
    assert_eq!(column(&rows, "function"), ["window_maxima", "first_alarm", "A.f"]);
    assert_eq!(rows.iter().map(|row| &row["complexity"]).collect::<Vec<_>>(), [8, 3, 1]);
    let text =
        sandbox.run(&["hotspots", "window.py", "--rules", "faults.mbr", "--top", "1"]).stdout;
    assert_eq!(text, "  8  window_maxima  window.py:4\n     [ ] Question 1?\n");
}
