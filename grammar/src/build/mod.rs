//! The concrete tree to the syntax tree, with the checks that the grammar leaves to us so that
//! their errors can say more than what was expected.

mod phrases;

use self::phrases::{rewrite, word, words};
use crate::concrete::{self, Node, VERSION};
use crate::parser::Rule;
use crate::syntax::{self, About, File, Operator, Set, Use, Word};
use crate::{SyntaxError, quote};

/// Parses a rule file. The errors, if any, are in the result, beside the items that have none.
pub fn parse(text: &str) -> File {
    let mut builder = Builder::default();
    for (index, item) in concrete::items(text).enumerate() {
        match item {
            Ok(node) => builder.add(&node, index == 0),
            Err(failure) => {
                builder.file.errors.push(failure.error);
                builder.file.broken.extend(failure.name.map(|name| text[name].to_owned()));
            }
        }
    }
    builder.file
}

#[derive(Default)]
struct Builder {
    file: File,
}

impl Builder {
    fn add(&mut self, item: &Node, is_first: bool) {
        let second = &item.children[1];
        match item.rule {
            Rule::version if !is_first => {
                self.report(item, "`version` must come first in the file")
            }
            Rule::version if !matches!(second.text.parse(), Ok(1..=VERSION)) => {
                self.report(second, format!("the versions of the language are 1 to {VERSION}"))
            }
            Rule::import => self.add_use(item),
            Rule::pack => self.add_about(item),
            Rule::operator => self.add_operator(item),
            Rule::set => {
                let (name, members) = (word(second), phrases::members(item.last()));
                self.file.sets.push(Set { name, members, span: item.span.clone() });
            }
            Rule::rule_item => self.add_rule(item),
            Rule::definition => self.file.conditions.push(phrases::named_condition(item)),
            Rule::reweigh | Rule::rescale => self.file.adjustments.push(phrases::adjustment(item)),
            Rule::reapply => self.file.reapplications.push(phrases::reapplication(item)),
            _ => {}
        }
    }

    fn add_use(&mut self, node: &Node) {
        let source = &node.children[1];
        let is_standard = source.rule == Rule::standard_pack;
        let source = if is_standard { word(source) } else { self.string(source) };
        self.file.uses.push(Use { source, is_standard, alias: node.child(Rule::word).map(word) });
    }

    fn add_about(&mut self, node: &Node) {
        if self.file.about.is_some() {
            return self.report(&node.children[0], "this file already has its `pack`");
        }
        self.file.about = Some(About {
            name: word(&node.children[1]),
            doc: self.only_string(node, Rule::doc),
            version: self.only_string(node, Rule::release),
            license: self.only_string(node, Rule::license),
            link: self.only_string(node, Rule::link),
            span: node.span.clone(),
        });
    }

    fn add_operator(&mut self, node: &Node) {
        let name = &node.children[1];
        let sources = node.all(Rule::seen).flat_map(|seen| seen.all(Rule::string));
        let paths = node.all(Rule::paths).flat_map(|paths| paths.all(Rule::string));
        // Examples are told apart by what follows the keyword.
        let examples =
            |of: Rule| node.all(Rule::example).filter(move |own| own.children[1].rule == of);
        let find_example = |own: &Node| (phrases::example(own), own.child(Rule::kw_none).is_none());
        let operator = Operator {
            name: word(name),
            doc: self.only_string(node, Rule::doc),
            ask: self.only_string(node, Rule::ask),
            tags: node.all(Rule::tags).flat_map(|tags| words(tags, Rule::tag)).collect(),
            weight: self.only(node, Rule::weight).map(word),
            place: self.only(node, Rule::place).map(word),
            support: self.only(node, Rule::support).map(word),
            seen: sources.map(|text| self.string(text)).collect(),
            deprecated: self.only_string(node, Rule::deprecated),
            rewrites: node.all(Rule::rewrite).map(rewrite).collect(),
            examples: examples(Rule::fragment).map(phrases::example).collect(),
            fixes: node.all(Rule::fix).map(Node::last).map(rewrite).collect(),
            fix_examples: examples(Rule::kw_fix).map(phrases::example).collect(),
            finds: node.all(Rule::find).map(phrases::find).collect(),
            find_examples: examples(Rule::kw_find).map(find_example).collect(),
            message: self.only_string(node, Rule::message),
            severity: self.only(node, Rule::severity).map(word),
            link: self.only_string(node, Rule::link),
            paths: paths.map(|text| self.string(text)).collect(),
            span: node.span.clone(),
        };
        if operator.rewrites.is_empty() && operator.fixes.is_empty() && operator.finds.is_empty() {
            let error = SyntaxError::new(name.span.clone(), "this operator has no rewrite");
            self.file.errors.push(error.help("add one, such as `range($n)` => `range($n + 1)`"));
        }
        self.file.operators.push(operator);
    }

    fn add_rule(&mut self, node: &Node) {
        let name = &node.children[1];
        let applications: Vec<_> = node.all(Rule::apply).map(phrases::application).collect();
        let template = self.only(node, Rule::matcher).map(phrases::template);
        if template.is_none() || applications.is_empty() {
            let missing = if template.is_none() { "match" } else { "apply" };
            let error =
                SyntaxError::new(name.span.clone(), format!("this rule has no `{missing}`"));
            self.file
                .errors
                .push(error.help("a rule reads `match k: for { if }  apply for.* at k`"));
        }
        let Some(template) = template else { return };
        let span = node.span.clone();
        self.file.rules.push(syntax::Rule { name: word(name), template, applications, span });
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

    fn only_string(&mut self, item: &Node, rule: Rule) -> Option<Word> {
        self.only(item, rule).map(|text| self.string(text))
    }

    fn string(&mut self, node: &Node) -> Word {
        let text = quote::unquote_string(node.text, &node.span).unwrap_or_else(|error| {
            self.file.errors.push(error);
            node.text.to_owned()
        });
        Word { text, span: node.span.clone() }
    }

    fn report(&mut self, node: &Node, message: impl Into<String>) {
        self.file.errors.push(SyntaxError::new(node.span.clone(), message));
    }
}
