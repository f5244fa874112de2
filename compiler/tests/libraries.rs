//! Packs that build on other packs.

use mbhmpi_compiler::{Analysis, Document};
use mbhmpi_runtime::program::Pack;

const BASE: &str = r#"
    pack base { version "1.0" }
    operator if.a { tags logic  `a` => `b` }
    operator any.b { `a` => `c` }
    operator any.old { deprecated "Use any.b."  `a` => `d` }
    set both = if.a | any.b
    condition noise() = it inside logging
    rule in_loops { match for { k: if }  apply if.a at k }
    rule all { match k: _  apply any.* at k }"#;

fn analyse(text: &str) -> Analysis {
    let base = Document::new("base.mbr", BASE);
    Analysis::with_unsaved(Document::new("own.mbr", text), &[base])
}

fn pack(text: &str) -> Pack {
    analyse(text).into_pack().unwrap_or_else(|errors| panic!("{errors}"))
}

/// Each rule with the operators that it applies.
fn applied(text: &str) -> Vec<String> {
    let Pack { operators, rules } = pack(text);
    let line = |rule: &mbhmpi_runtime::program::Rule| {
        let indices = rule.applications.iter().flat_map(|application| &application.operators);
        let names: Vec<_> = indices.map(|&index| operators[index as usize].name.as_str()).collect();
        format!("{}: {}", rule.name, names.join(" "))
    };
    rules.iter().map(line).collect()
}

fn errors(text: &str) -> String {
    let describe = |error: &mbhmpi_compiler::Diagnostic| {
        format!("{} ({})\n", error.message, error.help.as_deref().unwrap_or_default())
    };
    analyse(text).errors().iter().map(describe).collect()
}

#[test]
fn an_alias_keeps_names_apart() {
    let members = |set: &str| {
        let own = "use \"base.mbr\" as b  operator if.a { `x` => `y` }";
        applied(&format!("{own} rule r {{ match k: _  apply {set} at k }}")).concat()
    };
    assert_eq!(members("if.*"), "r: if.a");
    assert_eq!(members("b::if.* | b::tag:logic"), "r: b::if.a");
    assert_eq!(members("b::both"), "r: b::if.a any.b");
    assert_eq!(members("b::* - b::tag:deprecated"), "r: b::if.a any.b");
    assert_eq!(members("* - b::any.*"), "r: b::if.a if.a");
}

#[test]
fn an_own_name_hides_a_used_name() {
    let text = "use \"base.mbr\"  operator if.a { `x` => `y` }
                rule r { match k: _  apply if.* at k }  rule s { match k: _  apply base::if.a at k }";
    assert_eq!(applied(text), ["r: if.a", "s: base::if.a"]);
}

#[test]
fn a_mined_pack_can_use_the_standard_one() {
    let mined = mbhmpi_rules::text("mined").unwrap();
    let alone = pack(mined).operators.len();
    assert_eq!(pack(&format!("{mined}\nuse std:mined as standard")).operators.len(), 2 * alone);
}

#[test]
fn an_apply_outside_a_rule_that_takes_nothing_over_is_refused() {
    for (members, cause) in [
        ("any.own", "no rule of a used pack"),
        ("any.b - any.b", "no rule of a used pack"),
        ("any.lost", "any.lost"),
    ] {
        let text = format!("use \"base.mbr\"  operator any.own {{ `a` => `e` }}  apply {members}");
        let errors = analyse(&text).into_pack().unwrap_err().to_string();
        assert!(errors.contains(cause) && errors.matches("own.mbr:").count() == 1, "{errors}");
    }
}

#[test]
fn an_apply_outside_a_rule_takes_over_the_rules_in_use() {
    let text = "use \"base.mbr\" as b  apply b::* - b::any.old where not b::noise() limit 3";
    assert_eq!(applied(text), ["in_loops: if.a", "all: any.b"]);
    let Pack { operators, rules } = pack(text);
    let rewrite = &operators[rules[0].applications[0].operators[0] as usize].rewrites[0];
    assert_eq!(rewrite.to_string(), "`a` => `b` where not b::noise() limit 3");
    assert_eq!(operators[0].rewrites[0].condition, None);
}

#[test]
fn a_limit_leaves_out_the_scales_that_read_layout() {
    let text = "operator any.a { `a` => `b` scale 2 when it is commented scale 3 when it is last }
                rule r { match k: _  apply any.a at k limit 1 }";
    let factors = |operator: &mbhmpi_runtime::program::Operator| {
        operator.rewrites[0].scales.iter().map(|scale| scale.factor).collect::<Vec<_>>()
    };
    assert_eq!(
        pack(text).operators.iter().map(factors).collect::<Vec<_>>(),
        [vec![2.0, 3.0], vec![3.0]]
    );
}

#[test]
fn weights_of_used_operators_can_be_changed() {
    let text =
        "use \"base.mbr\"  weight 4 for both  scale 0.5 for any.*  scale 3 for if.a when noise()";
    let operators = pack(text).operators;
    assert_eq!(
        operators.iter().map(|operator| operator.weight).collect::<Vec<_>>(),
        [4.0, 2.0, 0.5]
    );
    assert_eq!(operators[0].rewrites[0].scales[0].when.to_string(), "noise()");
}

#[test]
fn a_mention_of_a_deprecated_operator_is_warned_of() {
    let analysis = analyse("use \"base.mbr\"  set s = any.old  set t = any.*");
    let warnings: Vec<_> = analysis.warnings().iter().map(ToString::to_string).collect();
    assert_eq!(warnings, ["own.mbr:1:25: `any.old` is deprecated\n  help: Use any.b."]);
}

#[test]
fn mistakes_in_names_and_calls_get_advice() {
    let text = "use \"base.mbr\" as base  set s = any.b | bse::any.b
                condition a() = b()  condition b() = a()
                condition c($x, $x) = base::noise($x) or nois() or size(it) or it is loop";
    insta::assert_snapshot!(errors(text), @r"
    unknown operator or set `any.b` (did you mean `base::any.b`?)
    unknown namespace `bse` (did you mean `base`?)
    the condition `a` is defined in terms of itself ()
    each parameter needs a name of its own ()
    `base::noise` takes 0 arguments, not 1 ()
    unknown condition `nois` (did you mean `noise`?)
    a measure is compared with a number, as in `size(it) > 5` ()
    `loop` is a block, and no class (write `inside loop`)
    ");
}

#[test]
fn calls_cannot_grow_a_pack_without_limit() {
    let chain = |body: &str, count: usize| {
        let link = |number: usize| {
            format!("condition c{}() = {}\n", number + 1, body.replace('N', &number.to_string()))
        };
        format!("condition c0() = it is int\n{}", (0..count).map(link).collect::<String>())
    };
    assert!(errors(&chain("cN() and cN()", 60)).contains("at most 64 MiB"));
    assert!(errors(&chain("cN()", 300)).contains("nest at most 248 deep"));
}
