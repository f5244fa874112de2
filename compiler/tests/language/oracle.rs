//! Holds the VM to the interpreter, and edits to the trees that they were drafted from.

use mbhmpi_python::{Source, Tree};
use mbhmpi_runtime::{Match, Matcher};

use crate::samples::{Sampler, runs};
use crate::{cases, mutated, program, source};

fn summary(matches: Vec<Match<'_>>) -> Vec<String> {
    let line = |found: Match<'_>| {
        let mut holes: Vec<_> = found
            .bindings
            .iter()
            .map(|(name, bound)| (name, bound.nodes().map(|node| node.id()).collect::<Vec<_>>()))
            .collect();
        holes.sort();
        format!(
            "{:?} {} {:?} {:?} {} {holes:?}",
            found.origin,
            found.keyword,
            found.site.parent.id(),
            found.site.slots,
            found.weight
        )
    };
    let mut lines: Vec<_> = matches.into_iter().map(line).collect();
    lines.sort();
    lines
}

/// Gives the number of matches.
fn compare_engines(rules: &str, text: &str) -> usize {
    let (matcher, tree, mut matches) =
        (Matcher::new(vec![program(rules)]), Tree::parse(text).unwrap(), Vec::new());
    matcher.matches(&tree, |found| matches.push(found));
    let count = matches.len();
    assert_eq!(summary(matches), summary(matcher.interpret(&tree)), "{rules}\n{text}");
    count
}

#[test]
fn the_vm_agrees_with_the_interpreter_on_the_cases() {
    let matches: usize =
        cases::all().values().map(|case| compare_engines(&case.rules, &case.source)).sum();
    assert!(matches > 100);
}

#[test]
fn the_vm_agrees_with_the_interpreter_on_random_rules() {
    let compare = |seed| {
        let mut sampler = Sampler::new(seed);
        compare_engines(&sampler.rules(), &sampler.module())
    };
    assert!((0..runs(150)).map(compare).sum::<usize>() > 3_000);
}

/// The printer checks only the piece around an edit. Here the whole file is parsed again.
#[test]
fn every_mutant_compiles_and_has_the_drafted_tree() {
    let mut count = 0;
    for seed in 0..runs(60) {
        let mut sampler = Sampler::new(seed);
        let (rules, text) = (sampler.rules(), sampler.module());
        // Fewer parentheses leave more for the printer to get right.
        let bare = text.replace("= (", "=  ").replace(")  # how", "   # how");
        let text = if Source::from_text(bare.clone()).is_ok() { bare } else { text };
        for mutant in
            Matcher::new(vec![program(&rules)]).mutants("case.py", &source(&text), None).mutants
        {
            assert_eq!(
                source(&mutated(&text, &mutant)).tree().root().hash(),
                mutant.result,
                "seed {seed}: {mutant:?}"
            );
            count += 1;
        }
    }
    assert!(count > 1_000);
}

#[test]
fn any_expression_fits_any_place() {
    let expressions = [
        "x for x in y",
        "yield x",
        "x, y",
        "x := y",
        "lambda: x",
        "x if y else z",
        "x or y",
        "x and y",
        "not x",
        "x < y",
        "x < y < z",
        "x | y",
        "x ^ y",
        "x & y",
        "x << y",
        "x + y",
        "x * y",
        "-x",
        "x ** y",
        "await x",
        "1",
        "1.5",
        "{x}",
        "x.y",
    ];
    let places = [
        "P",
        "v = P",
        "v += P",
        "v: t = P",
        "return P",
        "assert P, P",
        "raise P from P",
        "f(P)",
        "f(P, k=P)",
        "f(*P, **P)",
        "[P, *P]",
        "{P: P, **P}",
        "{P}",
        "v = P, P",
        "v = (P, P)",
        "v[P]",
        "v[P:P]",
        "v[P, P]",
        "P[0]",
        "P.a",
        "P()",
        "-P",
        "not P",
        "await P",
        "P ** P",
        "P * P",
        "P - P",
        "P >> P",
        "P & P",
        "P ^ P",
        "P | P",
        "P in P",
        "P and P",
        "P or P",
        "P if P else P",
        "(v := P)",
        "yield P",
        "f'{P} {P!r:{P}}'",
        "[0 for v in P]",
        "if P: pass",
        "while P: pass",
        "for v in P: pass",
        "with P as v, P: pass",
        "def g(a=P): pass",
        "class C(P): pass",
    ];
    for expression in expressions {
        let matcher =
            Matcher::new(vec![program(&format!("operator any.x {{ `P` => `({expression})` }}"))]);
        for place in places {
            let text = format!("async def f():\n  {place}\n");
            let with_parentheses = |(at, _)| {
                Source::from_text(format!("{}({expression}){}", &text[..at], &text[at + 1..])).ok()
            };
            let wanted: Vec<_> = text
                .match_indices('P')
                .filter_map(with_parentheses)
                .map(|source| source.tree().root().hash())
                .collect();
            let mutants = matcher.mutants("case.py", &source(&text), None).mutants;
            let found: Vec<_> = mutants
                .iter()
                .map(|mutant| source(&mutated(&text, mutant)).tree().root().hash())
                .collect();
            assert_eq!(found, wanted, "{expression} in {place}: {mutants:?}");
        }
    }
}

/// Of a long statement or f-string, only the piece around an edit is parsed again.
#[test]
fn a_long_chain_has_the_mutants_that_its_links_promise() {
    let repeated = |link: &str| {
        (0..12).map(|number| link.replace('N', &number.to_string())).collect::<String>()
    };
    let chains = [
        ("`if $c:` => `if not $c:`", format!("if a: b\n{}", repeated("elif N: b\n")), 13),
        ("`elif $c:` => `else:`", format!("if a: b\n{}", repeated("elif N: b\n")), 1),
        ("`elif $c: $$b` => `elif $c: break`", format!("if a: b\n{}", repeated("elif N: b\n")), 0),
        (
            "`elif $_: $$_` => ``",
            format!("def f():\n if a: b\n{}", repeated(" elif N: b  # c\n")),
            12,
        ),
        (
            "`except $_:` => `except:`",
            format!("try: a\n{}else: b\n", repeated("except EN: b\n")),
            1,
        ),
        (
            "`except $_: $$_` => ``",
            format!("try: a\n{}finally: b\n", repeated("except EN: b\n")),
            12,
        ),
        ("`case $_:` => `case _:`", format!("match a:\n{}", repeated(" case N: b\n")), 1),
        ("`g($x)` => `h($x, 'y')`", format!("(f'a' {})\n", repeated("f'{g(N)}, '\n")), 12),
        ("`$a or $_` => `$a`", format!("x = a{}\n", repeated(" or bN")), 12),
    ];
    for (rewrite, text, count) in chains {
        let mutants = crate::mutants(&format!("operator any.x {{ {rewrite} }}"), &text);
        assert_eq!(mutants.len(), count, "{rewrite}");
        for mutant in mutants {
            assert_eq!(
                source(&mutated(&text, &mutant)).tree().root().hash(),
                mutant.result,
                "{rewrite}"
            );
        }
    }
}
