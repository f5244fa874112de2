//! The standard layout.

use mbhmpi_grammar::format;

const UNTIDY: &str = r#"

# A pack.
use std:classic # the base
use "mine.mbr"
operator any.a{doc "A."tags a,b


  # Rewrites.
  `f( $x )`=>` $x `where not($x is int|str)and size($x)>5 scale 2 when parent is call
  `g($x)` => `$x` where $x names some.rather.long.name | another.rather.long.name | and.a.third.long.name | and.a.fourth.long.name and ($x ~ /a regex that takes up much of the line/ or $x ~ /and one more that takes up the rest of it/)
  example ```
        if a:
            b()
  ``` => # nothing
  none
  # The end.
}
set s=(any.*-tag:a)&any.a
rule r{match k:(for|while){! ...try,_}apply s at outermost k}"#;

#[test]
fn lays_out_every_construct() {
    insta::assert_snapshot!(format(UNTIDY).unwrap(), @r#"
    # A pack.
    use std:classic  # the base
    use "mine.mbr"

    operator any.a {
      doc     "A."
      tags    a, b

      # Rewrites.
      `f( $x )` => `$x` where not ($x is int | str) and size($x) > 5
        scale 2 when parent is call
      `g($x)` => `$x`
        where $x names some.rather.long.name | another.rather.long.name | and.a.third.long.name
          | and.a.fourth.long.name
        and ($x ~ /a regex that takes up much of the line/
          or $x ~ /and one more that takes up the rest of it/)
      example ```
        if a:
            b()
      ``` =>  # nothing
        none
      # The end.
    }

    set s = (any.* - tag:a) & any.a

    rule r {
      match k: (for | while) { !... try, _ }
      apply s at outermost k
    }
    "#);
}

#[test]
fn keeps_the_mark_and_the_line_ends_of_a_file() {
    let as_saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(format(&as_saved(UNTIDY)).unwrap(), as_saved(&format(UNTIDY).unwrap()));
}

#[test]
fn takes_a_file_with_no_items() {
    assert_eq!(format(" \n").unwrap(), "");
    assert_eq!(format("\n# a  \n\n\n  # b").unwrap(), "# a\n\n# b\n");
}

#[test]
fn refuses_what_does_not_parse() {
    assert_eq!(format("set a = | set b = &").unwrap_err().len(), 2);
}
