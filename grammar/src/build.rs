//! The concrete tree to the syntax tree, with the checks that the grammar leaves to us so that
//! their errors can say more than what was expected.

use crate::concrete::{self, Node, Rule};
use crate::syntax::{
    self, Application, Child, Condition, Example, File, Fragment, Members, Operator, Rewrite,
    Scale, Set, Template, Use, Word,
};
use crate::{SyntaxError, VERSION, quote};

/// Parses a rule file. The errors, if any, are in the result, beside the items that have none.
pub fn parse(text: &str) -> File {
    let mut file = File::default();
    for (index, item) in concrete::items(text).enumerate() {
        match item {
            Ok(node) => file.add(&node, index == 0),
            Err(failure) => {
                file.errors.push(failure.error);
                file.broken.extend(failure.name.map(|name| text[name].to_owned()));
            }
        }
    }
    file
}

impl File {
    fn add(&mut self, item: &Node, is_first: bool) {
        let second = &item.children[1];
        match item.rule {
            Rule::version if !is_first => {
                self.report(item, "`version` must come first in the file")
            }
            Rule::version if second.text.parse() != Ok(VERSION) => {
                self.report(second, format!("the only version of the language is {VERSION}"));
            }
            Rule::import if second.rule == Rule::string => {
                let path = self.string(second);
                self.uses.push(Use::File(path));
            }
            Rule::import => self.uses.push(Use::Standard(word(second))),
            Rule::operator => self.add_operator(item),
            Rule::set => {
                let (name, members) = (word(second), members(item.last()));
                self.sets.push(Set { name, members, span: item.span.clone() });
            }
            Rule::rule_item => self.add_rule(item),
            _ => {}
        }
    }

    fn add_operator(&mut self, node: &Node) {
        let name = &node.children[1];
        let sources = node.all(Rule::seen).flat_map(|seen| seen.all(Rule::string));
        let operator = Operator {
            name: word(name),
            doc: self.only(node, Rule::doc).map(|text| self.string(text)),
            ask: self.only(node, Rule::ask).map(|text| self.string(text)),
            tags: node.all(Rule::tags).flat_map(|tags| words(tags, Rule::tag)).collect(),
            weight: self.only(node, Rule::weight).map(word),
            place: self.only(node, Rule::place).map(word),
            support: self.only(node, Rule::support).map(word),
            seen: sources.map(|text| self.string(text)).collect(),
            rewrites: node.all(Rule::rewrite).map(rewrite).collect(),
            examples: node.all(Rule::example).map(example).collect(),
            span: node.span.clone(),
        };
        if operator.rewrites.is_empty() {
            let error = SyntaxError::new(name.span.clone(), "this operator has no rewrite");
            self.errors.push(error.help("add one, such as `range($n)` => `range($n + 1)`"));
        }
        self.operators.push(operator);
    }

    fn add_rule(&mut self, node: &Node) {
        let name = &node.children[1];
        let applications: Vec<_> = node.all(Rule::apply).map(application).collect();
        let template = self.only(node, Rule::matcher).map(template);
        if template.is_none() || applications.is_empty() {
            let missing = if template.is_none() { "match" } else { "apply" };
            let error =
                SyntaxError::new(name.span.clone(), format!("this rule has no `{missing}`"));
            self.errors.push(error.help("a rule reads `match k: for { if }  apply for.* at k`"));
        }
        self.rules.extend(template.map(|template| syntax::Rule {
            name: word(name),
            template,
            applications,
            span: node.span.clone(),
        }));
    }

    /// The value of a field that may be given once.
    fn only<'a>(&mut self, item: &'a Node<'a>, rule: Rule) -> Option<&'a Node<'a>> {
        for repeated in item.all(rule).skip(1) {
            let keyword = &repeated.children[0];
            let message =
                format!("this {} already has its `{}`", item.children[0].text, keyword.text);
            self.report(keyword, message);
        }
        item.child(rule).map(Node::last)
    }

    fn string(&mut self, node: &Node) -> Word {
        let text = quote::unquote_string(node.text, &node.span).unwrap_or_else(|error| {
            self.errors.push(error);
            node.text.to_owned()
        });
        Word { text, span: node.span.clone() }
    }

    fn report(&mut self, node: &Node, message: impl Into<String>) {
        self.errors.push(SyntaxError::new(node.span.clone(), message));
    }
}

fn word(node: &Node) -> Word {
    Word { text: node.text.to_owned(), span: node.span.clone() }
}

fn words(node: &Node, rule: Rule) -> Vec<Word> {
    node.all(rule).map(word).collect()
}

fn fragment(node: &Node) -> Fragment {
    Fragment::new(node.text, node.span.start)
}

fn rewrite(node: &Node) -> Rewrite {
    let scale =
        |node: &Node| Scale { factor: word(&node.children[1]), condition: condition(node.last()) };
    Rewrite {
        pattern: fragment(&node.children[0]),
        replacement: fragment(&node.children[2]),
        condition: node.child(Rule::any_of).map(condition),
        scales: node.all(Rule::scale).map(scale).collect(),
        span: node.span.clone(),
    }
}

fn example(node: &Node) -> Example {
    let mutant = node.all(Rule::fragment).nth(1).map(fragment);
    Example { source: fragment(&node.children[1]), mutant, span: node.span.clone() }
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
        Rule::measure => Condition::Measure {
            measure: part(0),
            subject: part(2),
            comparison: part(4),
            bound: part(5),
        },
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

fn members(node: &Node) -> Members {
    let is_operand = |child: &&Node| {
        !matches!(child.text, "|" | "&" | "-" | "(" | ")") && child.rule != Rule::tag_prefix
    };
    let operands = node.children.iter().filter(is_operand).map(members);
    match node.rule {
        Rule::union => joined(operands, Members::Union),
        Rule::intersection => joined(operands, Members::Intersection),
        Rule::difference => joined(operands, Members::Difference),
        Rule::tag => Members::Tag(word(node)),
        Rule::wildcard => {
            let text = node.text.trim_end_matches(".*").to_owned();
            Members::Keyword(Word { span: node.span.start..node.span.start + text.len(), text })
        }
        _ => Members::Name(word(node)),
    }
}

fn application(node: &Node) -> Application {
    Application {
        members: members(&node.children[1]),
        outermost: node.child(Rule::kw_outermost).is_some(),
        label: word(node.last()),
        span: node.span.clone(),
    }
}

fn template(node: &Node) -> Template {
    let child = |node: &Node| Child {
        negated: node.child(Rule::bang).is_some(),
        any_depth: node.child(Rule::ellipsis).is_some(),
        template: template(node.last()),
    };
    Template {
        label: node.child(Rule::label).map(|label| word(&label.children[0])),
        keywords: node.all(Rule::keywords).flat_map(|it| words(it, Rule::word)).collect(),
        children: node.all(Rule::child).map(child).collect(),
        span: node.span.clone(),
    }
}
