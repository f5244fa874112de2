//! The parts of an item, none of which can be wrong once it has parsed.

use crate::concrete::Node;
use crate::parser::Rule;
use crate::syntax::{
    Adjustment, Also, Application, Child, Condition, Example, Find, Fragment, Members,
    NamedCondition, Reapplication, Restriction, Rewrite, Scale, Template, Word,
};

pub(super) fn word(node: &Node) -> Word {
    Word { text: node.text.to_owned(), span: node.span.clone() }
}

pub(super) fn words(node: &Node, rule: Rule) -> Vec<Word> {
    node.all(rule).map(word).collect()
}

fn fragment(node: &Node) -> Fragment {
    Fragment::new(node.text, node.span.start)
}

pub(super) fn rewrite(node: &Node) -> Rewrite {
    let (pattern, replacement, condition) = edit(node);
    Rewrite {
        pattern,
        replacement,
        condition,
        also: node.all(Rule::also).map(also).collect(),
        needs: node.all(Rule::needs).map(|needs| fragment(needs.last())).collect(),
        scales: node.all(Rule::scale).map(scale).collect(),
        span: node.span.clone(),
    }
}

pub(super) fn find(node: &Node) -> Find {
    Find {
        pattern: fragment(&node.children[1]),
        condition: node.child(Rule::any_of).map(condition),
        scales: node.all(Rule::scale).map(scale).collect(),
        span: node.span.clone(),
    }
}

fn scale(node: &Node) -> Scale {
    Scale { factor: word(&node.children[1]), condition: condition(node.last()) }
}

fn also(node: &Node) -> Also {
    let (pattern, replacement, condition) = edit(node);
    Also {
        every: node.child(Rule::kw_every).is_some(),
        in_class: node.child(Rule::kw_class).is_some(),
        pattern,
        replacement,
        condition,
        span: node.span.clone(),
    }
}

/// The pattern, the replacement and the `where`.
fn edit(node: &Node) -> (Fragment, Fragment, Option<Condition>) {
    let sides: Vec<_> = node.all(Rule::fragment).collect();
    (fragment(sides[0]), fragment(sides[1]), node.child(Rule::any_of).map(condition))
}

pub(super) fn example(node: &Node) -> Example {
    let sides: Vec<_> = node.all(Rule::fragment).collect();
    let mutant = sides.get(1).copied().map(fragment);
    Example { source: fragment(sides[0]), mutant, span: node.span.clone() }
}

pub(super) fn named_condition(node: &Node) -> NamedCondition {
    NamedCondition {
        name: word(&node.children[1]),
        parameters: words(node, Rule::hole),
        body: condition(node.last()),
        span: node.span.clone(),
    }
}

pub(super) fn adjustment(node: &Node) -> Adjustment {
    Adjustment {
        is_factor: node.rule == Rule::rescale,
        number: word(&node.children[1]),
        members: members(&node.children[3]),
        when: node.child(Rule::any_of).map(condition),
    }
}

/// The only operand as it is, or several under their connective.
fn joined<T>(operands: impl Iterator<Item = T>, connective: fn(Vec<T>) -> T) -> T {
    <[T; 1]>::try_from(operands.collect::<Vec<_>>()).map_or_else(connective, |[only]| only)
}

fn condition(node: &Node) -> Condition {
    let part = |index: usize| word(&node.children[index]);
    match node.rule {
        Rule::any_of => joined(node.all(Rule::all_of).map(condition), Condition::AnyOf),
        Rule::all_of => joined(node.all(Rule::negation).map(condition), Condition::AllOf),
        Rule::negation => {
            let operand = condition(node.child(Rule::any_of).unwrap_or(node.last()));
            let negated = node.all(Rule::kw_not).count() % 2 == 1;
            if negated { Condition::Not(operand.into()) } else { operand }
        }
        Rule::imported => Condition::Imported { module: part(1) },
        Rule::defined => Condition::Defined { name: part(1) },
        Rule::measure => Condition::Measure {
            measure: part(0),
            subject: part(2),
            comparison: part(4),
            bound: part(5),
        },
        Rule::call => {
            let is_subject =
                |child: &&Node| matches!(child.rule, Rule::hole | Rule::word | Rule::string);
            let arguments = node.children.iter().filter(is_subject).map(word).collect();
            Condition::Call { name: part(0), arguments }
        }
        _ => test(node),
    }
}

fn test(node: &Node) -> Condition {
    let (subject, verb, object) = (word(&node.children[0]), &node.children[1], &node.children[2]);
    let alternatives = || node.children[2..].iter().step_by(2).map(word).collect();
    match verb.rule {
        Rule::kw_is => Condition::Is { subject, classes: alternatives() },
        Rule::kw_names => Condition::Names { subject, names: alternatives() },
        Rule::kw_has => Condition::Has { subject, pattern: fragment(object) },
        Rule::kw_matches => Condition::Matches { subject, pattern: fragment(object) },
        Rule::kw_in => Condition::In { subject, pool: word(object) },
        Rule::kw_inside | Rule::kw_holds | Rule::kw_from => {
            let it = Word { text: "it".to_owned(), span: verb.span.clone() };
            let around = match object.rule {
                Rule::word => Condition::Is { subject: it, classes: alternatives() },
                Rule::fragment => Condition::Matches { subject: it, pattern: fragment(object) },
                _ => condition(&node.children[3]),
            };
            match verb.rule {
                Rule::kw_inside => Condition::Inside { subject, around: around.into() },
                _ => Condition::Traced { subject, trail: word(verb), source: around.into() },
            }
        }
        Rule::tilde => {
            // `\/` needs no unescaping: the regex engine reads it as a slash.
            let text = object.text[1..object.text.len() - 1].to_owned();
            Condition::Regex { subject, regex: Word { text, span: object.span.clone() } }
        }
        Rule::same => Condition::Same { left: subject, right: word(object) },
        Rule::different => {
            Condition::Not(Condition::Same { left: subject, right: word(object) }.into())
        }
        _ => Condition::Related { left: subject, relation: word(verb), right: word(object) },
    }
}

pub(super) fn members(node: &Node) -> Members {
    let operands = node.children.iter().enumerate().filter_map(|(index, child)| match child.rule {
        Rule::bar | Rule::ampersand | Rule::minus | Rule::open_paren | Rule::close_paren => None,
        Rule::tag_prefix => None,
        Rule::tag => {
            let namespaces = node.children[index - 1].text.trim_end_matches("tag:");
            let text = format!("{namespaces}{}", child.text);
            Some(Members::Tag(Word { text, span: child.span.clone() }))
        }
        _ => Some(members(child)),
    });
    match node.rule {
        Rule::union => joined(operands, Members::Union),
        Rule::intersection => joined(operands, Members::Intersection),
        Rule::difference => joined(operands, Members::Difference),
        Rule::wildcard => {
            let text = node.text.trim_end_matches(".*").to_owned();
            Members::Keyword(Word { span: node.span.start..node.span.start + text.len(), text })
        }
        Rule::everything => Members::Everything(word(node)),
        _ => Members::Name(word(node)),
    }
}

pub(super) fn application(node: &Node) -> Application {
    Application {
        members: members(&node.children[1]),
        outermost: node.child(Rule::kw_outermost).is_some(),
        label: word(node.child(Rule::word).expect("an `apply` in a rule has a label")),
        restriction: restriction(node),
        span: node.span.clone(),
    }
}

fn restriction(node: &Node) -> Restriction {
    Restriction {
        condition: node.child(Rule::any_of).map(condition),
        limit: node.child(Rule::number).map(word),
    }
}

pub(super) fn reapplication(node: &Node) -> Reapplication {
    let (members, restriction) = (members(&node.children[1]), restriction(node));
    Reapplication { members, restriction, span: node.span.clone() }
}

pub(super) fn template(node: &Node) -> Template {
    let child = |node: &Node| Child {
        negated: node.child(Rule::bang).is_some(),
        any_depth: node.child(Rule::ellipsis).is_some(),
        template: template(node.last()),
    };
    Template {
        label: node.child(Rule::label).map(|label| word(&label.children[0])),
        keywords: node.all(Rule::keywords).flat_map(|group| words(group, Rule::word)).collect(),
        children: node.all(Rule::child).map(child).collect(),
        span: node.span.clone(),
    }
}
