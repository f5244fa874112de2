//! `scan --fix`, and what a fix does with comments.

use crate::sandbox::{Outcome, Sandbox};

/// The file after `--fix`, where `rule` is `PATTERN => REPLACEMENT` and perhaps ` ; CONDITION`.
fn fixed(code: impl AsRef<[u8]>, rule: &str) -> (Vec<u8>, Outcome) {
    let (sides, condition) =
        rule.split_once(" ; ").unwrap_or((rule, "it is expression | statement"));
    let (pattern, replacement) = sides.split_once(" =>").unwrap();
    let sandbox = Sandbox::new();
    let arguments =
        ["scan", "--fix", "-p", pattern, "--rewrite", replacement.trim(), "--where", condition];
    let outcome = sandbox.write("a.py", code).run(&arguments);
    (std::fs::read(sandbox.path("a.py")).unwrap(), outcome)
}

#[track_caller]
fn becomes(code: &str, rule: &str, expected: &str) -> Outcome {
    let crlf = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let (bytes, outcome) = fixed(code, rule);
    assert_eq!(String::from_utf8(bytes).unwrap(), expected, "{}", outcome.stderr);
    assert_eq!(String::from_utf8(fixed(crlf(code), rule).0).unwrap(), crlf(expected));
    outcome
}

#[test]
fn nested_findings_are_each_fixed_once() {
    let timeout = "$s.post($u) => $s.post($u, t=3)";
    becomes(
        "s.post(s.post(1)).post(2)  # all\n",
        timeout,
        "s.post(s.post(1, t=3), t=3).post(2, t=3)  # all\n",
    )
    .exits(0)
    .says("Fixed 3 findings in 1 file");
    // These rules match their own results, which are then what is left.
    becomes("f(f(1, 2), f(3, 4))\n", "f($a, $b) => f($b, $a)", "f(f(4, 3), f(2, 1))\n").exits(1);
    becomes("f(f(1))\nf(2)\n", "f($a) => f(g($a))", "f(g(f(g(1))))\nf(g(2))\n").exits(1);
}

#[test]
fn fixes_that_share_an_import_or_a_block_are_all_made() {
    let rule = "eval($x) => ast.literal_eval($x) ; it is call needs `import ast`";
    let expected = "import ast\nimport os\na = ast.literal_eval(ast.literal_eval(1))\nb = ast.literal_eval(2)\n";
    becomes("import os\na = eval(eval(1))\nb = eval(2)\n", rule, expected).exits(0);
    // The file's first import goes right where the outer finding, or its line, begins.
    for start in ["", "a = ", "import_ = "] {
        let expected = format!("import ast\n\n{start}ast.literal_eval(ast.literal_eval(1))\n");
        becomes(&format!("{start}eval(eval(1))\n"), rule, &expected).exits(0);
    }
    let two = "f($x) => a.g(b.h) ; it is call needs `import a` needs `import b`";
    becomes("import os\nf(1)\n", two, "import a\nimport b\nimport os\na.g(b.h)\n").exits(0);
    let chain = "$s.post($u) => net.post($s, $u) ; it is call needs `import net`";
    becomes("s.post(1).post(2)\n", chain, "import net\n\nnet.post(net.post(s, 1), 2)\n").exits(0);
    becomes("if a:\n    p(1)\n    p(2)\nb()\n", "p($_) =>", "if a:\n    pass\nb()\n").exits(0);
}

#[test]
fn a_file_keeps_its_encoding() {
    let (bytes, _) = fixed(b"# coding: latin-1\nf('\xe9'); f('\xe8')\n", "f($x) => g($x)");
    assert_eq!(bytes, b"# coding: latin-1\ng('\xe9'); g('\xe8')\n");
}

#[test]
fn comments_move_with_their_code() {
    for (code, rule, expected) in [
        (
            "P = set([\n    # in order\n    80,  # plain\n    443,  # secure\n])\n",
            "set([$$xs]) => {$$xs}",
            "P = {\n    # in order\n    80,  # plain\n    443,  # secure\n}\n",
        ),
        (
            "post(\n    url,\n    verify=False  # nosec\n)\n",
            "post($$a) => post($$a, t=3)",
            "post(\n    url,\n    verify=False,  # nosec\n    t=3\n)\n",
        ),
        (
            "f(\n    a,  # first\n    # second\n    b,\n)\n",
            "f($a, $b) => g($b, $a)",
            "g(\n    # second\n    b,\n    a,  # first\n)\n",
        ),
        (
            "x = 0\n# why\nf(1)\ng(2)\n",
            "f($a); g($b) => g($b); f($a)",
            "x = 0\ng(2)\n# why\nf(1)\n",
        ),
        (
            "if x:  # outer\n    # why\n    if y:  # inner\n        go()  # now\n",
            "if $a:\n if $b: $$c => if $a and $b: $$c",
            "# why\nif x and y:  # inner  # outer\n    go()  # now\n",
        ),
        ("f(a,  # why\n  b=False)  # all\n", "False => True", "f(a,  # why\n  b=True)  # all\n"),
    ] {
        becomes(code, rule, expected);
    }
}

#[test]
fn a_fix_that_deletes_commented_code_is_shown_and_not_made() {
    for (code, rule) in [
        ("f(\n    a,\n    b,  # needed on Windows\n)\n", "f($a, $_) => f($a)"),
        ("a()\np(1)  # needed on Windows\n", "p($_) =>"),
    ] {
        let left = becomes(code, rule, code).exits(1);
        assert!(left.stdout.contains("--fix leaves it to you"), "{}", left.stdout);
    }
}

#[test]
fn a_file_that_cannot_be_written_stays_and_the_others_are_fixed() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", "f(1)\n").write("b.py", "f(1)\nf(2)  # mbhmpi: ignore\n");
    let mut permissions = sandbox.path("a.py").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(sandbox.path("a.py"), permissions).unwrap();
    sandbox.run(&["scan", "-p", "f($x)", "--fix"]).exits(2).says("needs a --rewrite");
    sandbox
        .run(&["scan", "-p", "f($x)", "--rewrite", "g($x)", "--fix"])
        .exits(2)
        .says("cannot fix a.py");
    assert_eq!(
        [sandbox.read("a.py"), sandbox.read("b.py")],
        ["f(1)\n", "g(1)\nf(2)  # mbhmpi: ignore\n"]
    );
}
