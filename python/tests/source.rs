//! Reading Python: the tree's shape, encodings, limits, and what CPython refuses.

use mbhmpi_python::{Nesting, STACK_BYTES, Source, Tree};

fn hash(text: &str) -> u64 {
    Tree::parse(text).unwrap().root().hash()
}

fn refusal(bytes: impl Into<Vec<u8>>) -> String {
    Source::decode(bytes.into()).map(drop).unwrap_err().to_string()
}

#[test]
fn children_sit_in_fixed_slots() {
    let tree = Tree::parse("v = s[a:], p and q and r").unwrap();
    assert_eq!(
        format!("{tree:?}"),
        "Module(Assign(v Tuple(Subscript(s Slice(a _ _)) BoolOp(BoolOp(p and q) and r))))"
    );
}

#[test]
fn the_hash_sees_code_and_not_layout() {
    assert_eq!(
        hash("if a: f('x' 'y', 0x10, '''\n''')"),
        hash("if (a):  # why\r\n\tf(\"xy\",\r\n16, '''\r\n''',)\r\n")
    );
    let different = [
        "s[a:]", "s[:a]", "f(a)", "f(*a)", "f('a')", "f(b'a')", "f(f'a')", "f(a)(b)", "f(b)(a)",
        "f'{a}'", "f'{a!r}'", "f'{a=}'",
    ];
    assert_eq!(
        different.map(hash).into_iter().collect::<std::collections::HashSet<_>>().len(),
        different.len()
    );
}

#[test]
fn every_child_lies_within_its_parent_and_after_its_sibling() {
    let text = include_str!("syntax.txt");
    let source = Source::from_text(text.into()).unwrap();
    for node in source.tree().root().descendants() {
        let mut cursor = node.range().start;
        for child in node.children() {
            assert!(
                cursor <= child.range().start && child.range().end <= node.range().end,
                "{child:?} in {node:?}"
            );
            cursor = child.range().end;
        }
    }
}

#[test]
fn clauses_belong_to_their_statement_in_the_nesting_tree() {
    let tree = Tree::parse("async def f():\n if a: assert b\n elif c:\n  async for x in y: import z\nv = [x for x in y]").unwrap();
    let nesting = Nesting::of(&tree);
    let rows: Vec<_> = nesting
        .nests()
        .iter()
        .map(|nest| format!("{}<{}", nest.keyword, nest.parent.unwrap_or(0)))
        .collect();
    assert_eq!(rows, ["module<0", "def<0", "if<1", "assert<2", "for<2", "import<4"]);
}

#[test]
fn a_coding_line_is_followed_there_and_back() {
    for (name, bytes, text) in [
        ("latin-1", &b"\xe9\x80"[..], "é\u{80}"),
        ("cp1252", b"\x80", "€"),
        ("koi8_r", b"\xd1", "я"),
        ("shift_jis", b"\x82\xa0", "あ"),
    ] {
        let file = [
            format!("#!/usr/bin/python\n# -*- coding: {name} -*-\ns = '").as_bytes(),
            bytes,
            b"'\n",
        ]
        .concat();
        let source = Source::decode(file.clone()).unwrap();
        assert!(source.text().ends_with(&format!("'{text}'\n")), "{name}");
        assert_eq!(source.byte_offset(source.text().len()), file.len());
        assert_eq!(Source::from_text(source.text().into()).unwrap().bytes(), file);
    }
}

#[test]
fn a_file_that_cannot_be_decoded_says_where() {
    assert_eq!(
        refusal(b"a = 1\n# coding: latin-1\ns = '\xe9'"),
        "3:6: this byte is not UTF-8; save the file as UTF-8"
    );
    assert_eq!(
        refusal("# coding: klingon"),
        "1:11: the encoding `klingon` is unknown or not supported"
    );
    assert_eq!(
        refusal("\u{feff}# coding: latin-1"),
        "1:11: the file has a UTF-8 byte order mark but declares `latin-1`"
    );
}

#[test]
fn an_open_bracket_is_blamed_where_it_opens() {
    assert_eq!(refusal("v = f(1,\nw = 2\ndef g(): pass\n"), "1:6: this `(` is never closed");
}

#[test]
fn what_cpython_would_not_compile_is_refused() {
    for (text, cause) in [
        ("return", "outside a function"),
        ("if a:\n\tif b:\n        c", "mixes tabs and spaces"),
        ("for x in y: pass\nelse: break", "outside a loop"),
        ("while x:\n try: pass\n except* E: break", "cannot leave an `except*`"),
        ("try: pass\nelse: pass\nfinally: pass", "needs an `except`"),
        ("def f(): [(yield) for x in y]", "in a comprehension"),
        ("def f(): [x async for x in y]", "outside an async function"),
        ("async def f(): yield from g()", "inside an async function"),
        ("def f(a, *a): pass", "parameter is repeated"),
        ("*a, *b = c", "only one target"),
        ("f(__debug__=1)", "cannot be assigned"),
        ("def f():\n from m import *", "only allowed at module level"),
        ("from __future__ import braces", "no such future feature"),
        ("def f(a):\n global a", "used before it is declared"),
        ("def f():\n nonlocal a", "no enclosing function binds"),
        ("class C:\n def f():\n  __a = 1\n  class D:\n   def g(): nonlocal __a", "no enclosing"),
        ("def f():\n a = 1\n def g():\n  global a\n  nonlocal a", "both global and nonlocal"),
        ("def f():\n global a\n a: int = 1", "cannot be annotated"),
        ("a = 1\nglobal a", "used before it is declared"),
        ("def f():\n a: (yield) = 1", "in an annotation"),
        ("def f(a: (b := 1)): pass", "in an annotation"),
        ("async def f():\n def g() -> await a: pass", "in an annotation"),
        ("def f():\n class C[T]((yield)): pass", "in an annotation"),
        ("def f[T, *T](): pass", "type parameter is repeated"),
        ("def f[T = int, U](): pass", "without a default"),
        ("match v:\n case {1: a, 1.0: b}: pass", "key is tested twice"),
        ("match v:\n case {True: a, 1 + 0j: b}: pass", "key is tested twice"),
        ("match v:\n case {0: a, -0.0: b}: pass", "key is tested twice"),
        ("[x := 1 for x in y]", "cannot rebind"),
        ("match v:\n case [a, a]: pass", "binds a name twice"),
        ("match v:\n case [a] | [b]: pass", "bind different names"),
    ] {
        assert!(refusal(text).contains(cause), "{text}: {}", refusal(text));
    }
}

#[test]
fn near_misses_of_those_are_accepted() {
    for text in [
        "class C:\n def f():\n  _C__a = 1\n  def g(): nonlocal __a",
        "class C:\n def f():\n  __a = 1\n  def g(): nonlocal _C__a",
        "class C:\n def f(): nonlocal __class__",
        "def f():\n import a\n global a",
        "def f():\n [a for a in b]\n global a",
        "def f(a: (lambda: (yield))): pass",
        "match v:\n case {1: a, -1: b, 1j: c, '1': d, b'1': e, 9007199254740993: f, 9007199254740992: g}: pass",
    ] {
        assert_eq!(Source::from_text(text.into()).err(), None, "{text}");
    }
}

#[test]
fn long_chains_parse_and_deeper_code_is_refused() {
    let on_large_stack = std::thread::Builder::new().stack_size(STACK_BYTES);
    let test = on_large_stack.spawn(|| {
        assert_eq!(
            Tree::parse(&["a"; 5_000].join(" + ")).unwrap().root().size(),
            2 + 3 * 4_999 + 1
        );
        assert!(Tree::parse(&format!("if a: pass\n{}", "elif a: pass\n".repeat(1_000))).is_ok());
        for deep in ["a + ", "-", "not ", "(", "lambda a, b: ", "a and ", "f'{"] {
            let text = format!(
                "v = {}a",
                deep.repeat(if deep.contains([' ', '-']) && deep.len() < 7 {
                    30_000
                } else {
                    120_000
                })
            );
            assert!(refusal(text).contains("nested more deeply than the limit"), "{deep}");
        }
    });
    test.unwrap().join().unwrap();
    assert!(refusal(vec![b'\n'; 17 << 20]).contains("larger than the limit of 16 MiB"));
}

/// A long module is parsed in pieces, unless its line ends are CRLF.
#[test]
fn a_long_module_has_one_tree_wherever_its_definitions_seem_to_start() {
    let filler = "x = 1\n".repeat(400);
    let traps = [
        "\n\ndef f():\n    '''a\n    b'''  # c\n",
        "s = '''\n\n\ndef f(): pass\n'''\n",
        "@decorator\n\n\ndef f(): pass\n",
        "y = (a\n\n\n@b)\n",
    ];
    for trap in traps {
        let text = format!("{filler}\n\nclass A: pass\n{filler}{trap}{filler}\n\n@a\ndef g(): 1");
        let [pieces, whole] =
            [&text, &text.replace('\n', "\r\n")].map(|text| Tree::parse(text).unwrap());
        assert_eq!(pieces.root().hash(), whole.root().hash());
        for (node, other) in pieces.root().descendants().zip(whole.root().descendants()) {
            assert_eq!(node.text(), other.text().replace('\r', ""));
        }
        let line = text.lines().count() + 1;
        assert_eq!(refusal(text + "\nf(\n"), format!("{line}:2: this `(` is never closed"));
    }
}
