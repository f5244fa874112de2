//! Each error: the text that it points at, its message and its help.

use mbhmpi_compiler::{Diagnostic, compile};

fn errors(text: &str) -> String {
    let describe = |error: &Diagnostic| {
        let help = error.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
        format!("{}: {}{help}\n", &text[error.location.span.clone()], error.message)
    };
    compile("a.mbr", text).err().iter().flat_map(|errors| &errors.0).map(describe).collect()
}

fn in_operator(body: &str) -> String {
    errors(&format!("operator any.a {{ {body} }}"))
}

#[test]
fn fields() {
    let text = "operator fro.a { in heder  weight -1  support 1.5  `a` => `` }
                operator boundary { weight 1e999  `a` => `` }
                operator except.b { `a` => `` }";
    insta::assert_snapshot!(errors(text), @r"
    fro: unknown keyword `fro` (did you mean `for`?)
    heder: unknown place `heder` (did you mean `header`?)
    -1: expected a finite number, 0 or more, found `-1`
    1.5: expected a count, found `1.5`
    boundary: an operator's name begins with its keyword (write `for.boundary`, say, or `any.boundary` for all keywords)
    1e999: expected a finite number, 0 or more, found `1e999`
    except: unknown keyword `except` (`except` belongs to its statement: write `try`)
    ");
}

#[test]
fn holes() {
    let body = "`range($stop)` => `range($stpo)`
                `f($$a)` => `g($a)` where $a is empty
                `f($x, $_)` => `f()` where $y is int or $_ is int or x is int";
    insta::assert_snapshot!(in_operator(body), @r"
    $stpo: the pattern has no hole `$stpo` (did you mean `$stop`?)
    $a: `a` is a run: write `$$a`
    $a: there is no `$a` (did you mean `$$a`?)
    $y: the hole `$y` is not bound here (did you mean `$x`?)
    $_: `$_` binds nothing (give the hole a name)
    x: there is no `x` (did you mean `$x`?)
    ");
}

#[test]
fn vocabulary() {
    let body = "`f($x)` => `$x` where $x is itn and prent ~ /(/ and szie($x) > 1.5
                and $x in local and $x resemble it";
    insta::assert_snapshot!(in_operator(body), @r"
    itn: unknown class `itn` (did you mean `int`?)
    prent: unknown subject `prent` (did you mean `parent`?)
    /(/: invalid regex: unclosed group
    szie: unknown measure `szie` (did you mean `size`?)
    1.5: expected an integer, found `1.5`
    local: unknown pool `local` (did you mean `locals`?)
    resemble: unknown relation `resemble` (did you mean `resembles`?)
    ");
}

#[test]
fn a_condition_binds_for_what_follows_it() {
    let is_accepted =
        |condition| in_operator(&format!("`f($x)` => `f($y)` where {condition}")).is_empty();
    assert!(is_accepted("$y in locals and $y != $x"));
    assert!(is_accepted("($y in locals or $y names a.b) scale 2 when $y is name"));
    assert!(!is_accepted("$y != $x and $y in locals"));
    assert!(!is_accepted("not $y in locals"));
    assert!(!is_accepted("$y in locals or $x is int"));
    assert!(!is_accepted("$x is int scale 2 when $y in locals"));
}

#[test]
fn sets_and_rules() {
    let text = "operator for.boundary { tags logic `a` => `` }
                set a = b  set b = a | for.boundry | boundary | tag:logc | fore.*
                rule r { match outer: for { !inner: if, outer: whil } apply a at outr apply a at inner }
                rule r { match k: _ apply a at k }";
    insta::assert_snapshot!(errors(text), @r"
    a: the set `a` is defined in terms of itself
    for.boundry: unknown operator or set `for.boundry` (did you mean `for.boundary`?)
    boundary: unknown operator or set `boundary` (did you mean `for.boundary`?)
    logc: no operator has the tag `logc` (did you mean `logic`?)
    fore: unknown keyword `fore` (did you mean `for`?)
    outer: `outer` is defined twice
    whil: unknown keyword `whil` (did you mean `while`?)
    outr: unknown label `outr` (did you mean `outer`?)
    inner: the label `inner` stands under a `!` (what a match must lack cannot be mutated)
    r: `r` is defined twice
    ");
}

#[test]
fn an_item_that_does_not_parse_is_not_also_unknown() {
    let found = errors("operator any.a { `a` } set s = any.a | tag:of_a");
    assert_eq!(found.lines().count(), 1, "{found}");
}

#[test]
fn a_place_counts_characters_however_the_file_is_saved() {
    for (mark, line_end) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
        let text = format!("{mark}set é = x{line_end}set ü = y");
        let errors = compile("a.mbr", &text).unwrap_err().0;
        let places: Vec<_> = errors.iter().map(|error| error.location.to_string()).collect();
        assert_eq!(places, ["a.mbr:1:9", "a.mbr:2:9"]);
    }
}

#[test]
fn limits() {
    let long = in_operator(&format!("`{}` => ``", "a".repeat(70_000)));
    assert!(long.ends_with("backticks may hold at most 64 KiB\n"));
    let pools: String = (0..17).map(|hole| format!(" and $h{hole} in locals")).collect();
    assert!(
        in_operator(&format!("`a` => `` where it is name{pools}")).contains("at most 16 holes")
    );
}
