//! Who owns a mutant, which ones a limit keeps, and what their ids and offsets mean.

use std::path::Path;

use mbhmpi_python::Source;
use mbhmpi_runtime::Matcher;

use crate::{mutants, program, source};

#[test]
fn the_heaviest_operator_owns_a_mutant_and_then_the_first_name() {
    let rules = "operator any.c { weight 2 `a + b` => `a` }  operator any.b { weight 2 `$x + $_` => `$x` }  operator any.a { `$_ + b` => `a` }";
    let owners: Vec<_> = mutants(rules, "v = a + b\n")
        .into_iter()
        .map(|mutant| (mutant.mutation.operator, mutant.mutation.weight))
        .collect();
    assert_eq!(owners, [("any.b".to_owned(), 2.0)]);
}

#[test]
fn a_limit_keeps_the_heaviest_of_each_outermost_function() {
    let rules = "operator any.x { `$n` => `0` where $n is int  scale 5 when $n is returned }";
    let text = "def f():\n  use(1)\n  def g(): return 2\ndef h():\n  use(3, 4)\nuse(5, 6)\n";
    let kept =
        Matcher::new(vec![program(rules)]).mutants("case.py", &source(text), Some(1)).mutants;
    assert_eq!(
        kept.iter()
            .map(|mutant| (&*mutant.mutation.original, mutant.mutation.weight))
            .collect::<Vec<_>>(),
        [("2", 5.0), ("3", 1.0), ("5", 1.0)]
    );
}

#[test]
fn a_limit_keeps_what_sorting_every_mutant_would() {
    let matcher =
        Matcher::new(vec![mbhmpi_compiler::compile_files(&[Path::new("std:mined")]).unwrap()]);
    let source = source(
        "def f(rows, row_count, limit=None):\n  total = 0\n  for row in rows[:limit]:\n    if row.size > 0 and not row.hidden:\n      total += add(row.size, row_count)\n  return total, row_count\n",
    );
    let mut all = matcher.mutants("case.py", &source, None).mutants;
    all.sort_by(|a, b| b.mutation.weight.total_cmp(&a.mutation.weight));
    for limit in [1, 3, 10, 40, all.len()] {
        let mut kept = matcher.mutants("case.py", &source, Some(limit)).mutants;
        kept.sort_by(|a, b| b.mutation.weight.total_cmp(&a.mutation.weight));
        assert!(kept.iter().all(|mutant| all.contains(mutant)));
        assert!(
            kept.iter()
                .map(|mutant| mutant.mutation.weight)
                .eq(all[..limit].iter().map(|mutant| mutant.mutation.weight))
        );
    }
}

#[test]
fn the_limit_of_an_apply_leaves_other_operators_alone() {
    let rules = "operator any.x { `$n` => `0` where $n is int  scale 5 when $n is last }
        operator any.y { weight 0.1 `a` => `b` }
        rule r { match k: _  apply any.x at k limit 1  apply any.y at k }";
    let kept = mutants(rules, "def f(): use(1, a, a, 2)\ndef g(): use(3)\n");
    assert_eq!(
        kept.iter().map(|mutant| &*mutant.mutation.original).collect::<Vec<_>>(),
        ["a", "a", "2", "3"]
    );
}

#[test]
fn ids_differ_and_survive_edits_elsewhere() {
    let rules = "operator any.x { `if $c:` => `if not $c:`  `n + 1` => `n` }";
    let ids = |text: &str| {
        mutants(rules, text).into_iter().map(|mutant| mutant.mutation.id).collect::<Vec<_>>()
    };
    let before = ids("def f(n):\n  if n:\n    use(n + 1, n + 1)\n    use(n + 1, n + 1)\n");
    let after = ids(
        "import os\n\n\ndef f(n):\n    m = 0\n    if n:  # why\n        use(n+1, n+1)\n        go()\n        use(n+1, n+1)\n",
    );
    assert_eq!(before, after);
    assert_eq!(before.iter().collect::<std::collections::HashSet<_>>().len(), 5);
}

#[test]
fn offsets_count_the_files_bytes_and_columns_its_characters() {
    let matcher = Matcher::new(vec![program("operator any.x { `n` => `m`  `n` => `'€'` }")]);
    let places = |bytes: &[u8]| {
        let listing = matcher.mutants("case.py", &Source::decode(bytes.to_vec()).unwrap(), None);
        listing
            .mutants
            .iter()
            .map(|mutant| (mutant.mutation.line, mutant.mutation.column, mutant.mutation.start))
            .collect::<Vec<_>>()
    };
    assert_eq!(places("\u{feff}v = 'é', n".as_bytes()), [(1, 10, 13); 2]);
    // Latin-1 has no euro sign, so that mutant could not be written.
    assert_eq!(places(b"# coding: latin-1\nv = '\xe9', n"), [(2, 10, 27)]);
}
