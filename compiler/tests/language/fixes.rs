//! An operator's `fix`: the same matcher, run the other way.

use mbhmpi_runtime::Matcher;
use mbhmpi_runtime::program::Program;

use crate::{mutants, mutated, program, source};

const RULES: &str = "operator try.x {
  in statement
  weight 0.5
  ```
    try: $$body
    finally: $f.close()
  ``` => `$$body`
  fix `if $d.get($k): $$body` => `if $k in $d: $$body`
    scale 4 when it inside loop
  fix `$d.pop($k, None)` => `$d.pop($k)`
}
rule only_in_classes { match class { k: try }  apply try.x at k }";

const CODE: &str = "for k in ks:\n  if d.get(k): f()\nd.pop(k, None)\n";

#[test]
fn fixes_are_found_whatever_the_keyword_place_and_template() {
    let stored = Program::from_bytes(&program(RULES).to_bytes()).unwrap();
    let findings = Matcher::for_fixes(vec![stored]).mutants("a.py", &source(CODE), None).mutants;
    let found: Vec<_> =
        findings.iter().map(|finding| (mutated(CODE, finding), finding.mutation.weight)).collect();
    let fixed = [(CODE.replace("d.get(k)", "k in d"), 2.0), (CODE.replace(", None", ""), 0.5)];
    assert_eq!(found, fixed);
}

#[test]
fn a_fix_makes_no_mutant() {
    assert_eq!(mutants(RULES, CODE), []);
}
