//! Which code only words a message for a person, and so decides nothing.

use super::logging::last_name;
use super::model::Model;
use super::{BindingKind, Logging};
use crate::{Field, Kind, Node};

/// Through how many variables a text is followed to its message.
const MAX_HOPS: usize = 3;
/// The last words of the names under which code passes or keeps a message.
const MESSAGE_WORDS: [&str; 4] = ["message", "messages", "msg", "errmsg"];
/// Other keywords that take an explanation.
const PROSE_KEYWORDS: [&str; 6] = ["description", "detail", "epilog", "error", "help", "reason"];
const TEXT_FUNCTIONS: [&str; 7] = ["_", "dedent", "format", "gettext", "ngettext", "repr", "str"];

impl<'t> Model<'t> {
    /// Whether `node` is the whole text of an exception, a failed `assert` or a line of help, or a
    /// statement that does nothing but word such a text or a line of a log.
    pub fn is_message(&self, node: Node<'t>) -> bool {
        self.is_message_within(node, MAX_HOPS)
    }

    /// Whether `node` is a call with a message among its arguments.
    pub fn is_explained(&self, node: Node<'t>) -> bool {
        node.kind() == Kind::Call
            && node.arguments().children().any(|argument| self.is_message(argument))
    }

    /// Whether `node` logs, warns or gets a logger, and does nothing else. A plain `print` may be
    /// what the program is for, and does not count.
    pub fn is_diagnostic(&self, node: Node<'t>) -> bool {
        match node.kind() {
            Kind::Assign | Kind::AnnAssign => self.is_diagnostic(node.value()),
            Kind::Call => self.logging(node).is_some_and(|logging| logging != Logging::Print),
            _ => self.only_logs(node),
        }
    }

    fn is_message_within(&self, node: Node<'t>, hops: usize) -> bool {
        let Some(parent) = node.parent() else { return false };
        match (node.kind(), parent.kind()) {
            (Kind::Assign | Kind::AnnAssign | Kind::AugAssign | Kind::Keyword, _) => {
                self.is_message_within(node.value(), hops)
            }
            (Kind::If, _) => {
                let mut inner = node.children().flat_map(|clause| clause.body().children());
                inner.all(|inner| self.is_message_within(inner, hops))
            }
            (_, Kind::Assert) => node.is(Field::Message) && !node.is_absent(),
            (_, Kind::Arguments) => self.is_message_argument(node, parent),
            (_, Kind::Keyword) if node.is(Field::Value) => {
                let keyword = parent.name().label();
                let is_for_error = parent.parent().is_some_and(|list| self.is_for_error(list));
                (is_message_name(keyword) || PROSE_KEYWORDS.contains(&keyword))
                    && (is_for_error && self.is_text(node) || keyword == "help" && is_prose(node))
            }
            (_, Kind::Assign | Kind::AnnAssign | Kind::AugAssign) if node.is(Field::Value) => {
                let has_one_target = parent.kind() != Kind::Assign || parent.children().len() == 2;
                has_one_target && self.holds_message(parent.target(), node, hops)
            }
            // A table of messages, as in `error_messages = {"invalid": "Not a number."}`.
            (_, Kind::Pair) if node.is(Field::Value) && is_prose(node) => {
                let assignment = parent.parent().and_then(|table| table.holder_as(Field::Value));
                let target = assignment.and_then(|assignment| assignment.get(Field::Target));
                target.is_some_and(|target| self.is_message_attribute(target))
            }
            _ => false,
        }
    }

    /// A short string may be a code that the callee looks up, unless the callee is an exception
    /// and takes nothing else.
    fn is_message_argument(&self, argument: Node<'t>, arguments: Node<'t>) -> bool {
        let makes_exception =
            || arguments.parent().is_some_and(|call| is_exception_name(last_name(call)));
        self.is_for_error(arguments)
            && self.is_text(argument)
            && (argument.kind() != Kind::Str
                || is_prose(argument)
                || arguments.children().len() == 1 && makes_exception())
    }

    /// Whether these are the arguments of a call that makes an exception.
    fn is_for_error(&self, arguments: Node<'t>) -> bool {
        let Some(call) = arguments.parent().filter(|call| call.kind() == Kind::Call) else {
            return false;
        };
        let is_in_exception = || {
            let class = call.ancestors().find(|outer| outer.kind() == Kind::Class);
            class.is_some_and(|class| {
                let mut names = class.arguments().children().chain([class.name()]);
                names.any(|name| is_exception_name(last_name(name)))
            })
        };
        let name = last_name(call);
        call.holder_as(Field::Exception).is_some_and(|holder| holder.kind() == Kind::Raise)
            || is_exception_name(name)
            || matches!(name, "fail" | "add_note")
            || name == "__init__" && is_in_exception()
    }

    /// Whether `target` keeps `value` for messages alone.
    fn holds_message(&self, target: Node<'t>, value: Node<'t>, hops: usize) -> bool {
        let symbol = self.symbol(target).filter(|symbol| symbol.owner.kind() != Kind::Class);
        let Some(symbol) = symbol else {
            return is_prose(value) && self.is_message_attribute(target);
        };
        let is_in_message = |read: &Node<'t>| {
            let mut around = read.ancestors().take_while(|outer| !outer.kind().is_statement());
            around.any(|outer| self.is_diagnostic(outer) || self.is_message_within(outer, hops - 1))
        };
        // A call may be made for its effect, and a global that is no text may have other readers.
        let has_no_calls = || value.descendants().all(|part| part.kind() != Kind::Call);
        hops > 0
            && !symbol.reads.is_empty()
            && (is_prose(value)
                || symbol.is_function_variable() && (self.is_text(value) || has_no_calls()))
            && symbol.reads.iter().all(is_in_message)
    }

    /// An attribute may be read from any file, so only its name can mark it as a message. One that
    /// this file returns or compares is no message.
    fn is_message_attribute(&self, target: Node<'t>) -> bool {
        let name = last_name(target);
        let is_attribute =
            self.symbol(target).is_none_or(|symbol| symbol.owner.kind() == Kind::Class);
        let decides = |node: Node<'t>| {
            let holders = node.ancestors().skip(1);
            let mut holders = holders.skip_while(|holder| holder.kind() == Kind::Subscript);
            node.kind() == Kind::Attribute
                && node.name().label() == name
                && holders
                    .next()
                    .is_some_and(|holder| matches!(holder.kind(), Kind::Return | Kind::Compare))
        };
        is_attribute && is_message_name(name) && !self.root.descendants().any(decides)
    }

    /// Whether an expression builds a string, or is a variable that holds one.
    fn is_text(&self, node: Node<'t>) -> bool {
        let is_assigned_text = || {
            self.symbol(node).is_some_and(|symbol| {
                let mut kinds = symbol.bindings.iter().map(|&name| BindingKind::of(name));
                symbol.assigned_values().any(builds_text)
                    && kinds
                        .all(|kind| matches!(kind, BindingKind::Assignment | BindingKind::Update))
            })
        };
        builds_text(node) || is_message_name(last_name(node)) || is_assigned_text()
    }
}

fn builds_text(node: Node<'_>) -> bool {
    is_plain_text(node) || joins_texts(node) && node.walk(joins_texts).any(is_plain_text)
}

/// Whether the value of this expression is a text if one of its operands is.
fn joins_texts(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::BinOp | Kind::BoolOp | Kind::Conditional)
}

fn is_plain_text(node: Node<'_>) -> bool {
    match node.kind() {
        Kind::Str | Kind::FString => true,
        Kind::Call => {
            let name = last_name(node);
            let receiver = node.callee().get(Field::Receiver);
            TEXT_FUNCTIONS.contains(&name)
                || name.trim_start_matches('_').starts_with("format_")
                || receiver.is_some_and(|receiver| receiver.kind() == Kind::Str)
        }
        _ => false,
    }
}

/// Whether an expression builds a text of several words.
fn is_prose(node: Node<'_>) -> bool {
    let has_words = |part: Node<'_>| {
        matches!(part.kind(), Kind::Str | Kind::Text) && part.label().trim().contains(' ')
    };
    builds_text(node) && node.descendants().any(has_words)
}

fn is_exception_name(name: &str) -> bool {
    ["Error", "Exception", "Warning"].iter().any(|ending| name.ends_with(ending))
}

/// Whether a name is like `default_message`, `ERROR_MSG` and `message_min`.
fn is_message_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.starts_with("message_") && !name.ends_with("_id")
        || name.rsplit('_').next().is_some_and(|word| MESSAGE_WORDS.contains(&word))
}

#[cfg(test)]
mod tests {
    use crate::Tree;
    use crate::semantic::Model;

    /// The expressions that are messages.
    fn messages(text: &str) -> Vec<String> {
        let tree = Tree::parse(text).unwrap();
        let model = Model::of(&tree);
        let values = tree.root().descendants().filter(|node| node.is_value());
        values.filter(|&node| model.is_message(node)).map(|node| node.text().to_owned()).collect()
    }

    #[test]
    fn the_text_of_an_error_is_a_message_and_its_codes_are_not() {
        assert_eq!(messages("raise ValueError('empty')"), ["'empty'"]);
        assert_eq!(messages("raise Refusal(404, 'gone', 'no %s' % a)"), ["'no %s' % a"]);
        assert_eq!(messages("raise Refusal(code='a b', detail='c')"), ["'c'"]);
        assert_eq!(messages("assert a == 'b c', f'{a}!'"), ["f'{a}!'"]);
        assert!(messages("raise self.error_for('invalid')").is_empty());
        assert!(messages("raise KeyError(names['a b'])").is_empty());
    }

    #[test]
    fn a_variable_holds_a_message_if_nothing_else_reads_it() {
        let text = "def f(a):\n    m = 'too big'\n    m += '!'\n    raise OSError(m)\n";
        assert_eq!(messages(text), ["'too big'", "'!'", "m"]);
        assert_eq!(messages(&format!("{text}    return m\n")), ["m"]);
        assert!(messages("def f():\n    done = save()\n    log.info(done)\n").is_empty());
        assert!(messages("def f():\n    msg = 'PING x'\n    send(msg)\n").is_empty());
    }

    #[test]
    fn an_attribute_holds_a_message_by_its_name_unless_it_is_returned() {
        let text = "class A:\n    error_messages = {'a b': 'Not so.'}\n    message = 'Hi there'\n";
        assert_eq!(messages(text), ["'Not so.'", "'Hi there'"]);
        assert_eq!(
            messages(&format!("{text}    def f(self): return self.message\n")),
            ["'Not so.'"]
        );
    }
}
