//! Which calls only report what the program does.

use super::model::Model;
use crate::{Kind, Node};

const LEVELS: [&str; 11] = [
    "critical",
    "debug",
    "error",
    "exception",
    "fatal",
    "info",
    "log",
    "success",
    "trace",
    "warn",
    "warning",
];
const LOGGER_FACTORIES: [&str; 4] = ["getChild", "getLogger", "get_logger", "LoggerAdapter"];

/// How a call reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logging {
    /// The call uses a logger or the `logging` module, or prints to the standard error stream.
    Log,
    /// `warnings.warn`
    Warning,
    /// Any other `print`, which may also be the output that the program is for.
    Print,
}

impl<'t> Model<'t> {
    /// How `call` reports, if it is a call that does nothing else.
    pub fn logging(&self, call: Node<'t>) -> Option<Logging> {
        let callee = Some(call).filter(|call| call.kind() == Kind::Call)?.callee();
        for name in self.qualified_names(callee) {
            match name.split_once('.') {
                Some(("builtins", "print")) if prints_to_stderr(call) => return Some(Logging::Log),
                Some(("builtins", "print")) => return Some(Logging::Print),
                Some(("warnings", "warn" | "warn_explicit")) => return Some(Logging::Warning),
                Some(("logging", _)) => return Some(Logging::Log),
                _ => {}
            }
        }
        let method = last_name(callee).trim_start_matches('_');
        let is_on_logger = callee.kind() == Kind::Attribute
            && (self.is_logger(callee.receiver())
                // A list or a file may be called `log` too.
                || LEVELS.contains(&method) && is_called_log(callee.receiver()));
        // `math.log(x)` is no statement.
        let is_statement = call.parent().is_some_and(|parent| parent.kind() == Kind::Expression);
        let is_named_so = matches!(method, "debug" | "warn" | "warning")
            || is_statement
                && (method == "log"
                    || method.starts_with("log_") && !matches!(method, "log_in" | "log_out"));
        (is_on_logger || is_named_so).then_some(Logging::Log)
    }

    /// Whether a statement only reports: a call that logs or warns, or a branch or a loop with
    /// nothing else in it. A plain `print` does not count.
    pub fn only_logs(&self, statement: Node<'t>) -> bool {
        match statement.kind() {
            Kind::Expression => {
                self.logging(statement.value()).is_some_and(|logging| logging != Logging::Print)
            }
            Kind::If | Kind::For => {
                let mut inner = statement.children().flat_map(|clause| clause.body().children());
                inner.all(|inner| self.only_logs(inner))
            }
            _ => false,
        }
    }

    fn is_logger(&self, value: Node<'t>) -> bool {
        let makes_logger = |value: Node<'_>| {
            value.kind() == Kind::Call && LOGGER_FACTORIES.contains(&last_name(value))
        };
        let name = last_name(value).to_ascii_lowercase();
        name.ends_with("logger")
            || makes_logger(value)
            || self.symbol(value).is_some_and(|symbol| symbol.assigned_values().any(makes_logger))
    }
}

fn prints_to_stderr(call: Node<'_>) -> bool {
    let mut keywords =
        call.arguments().children().filter(|argument| argument.kind() == Kind::Keyword);
    keywords.any(|keyword| last_name(keyword.value()) == "stderr")
}

fn is_called_log(value: Node<'_>) -> bool {
    last_name(value).to_ascii_lowercase().split('_').any(|word| word == "log")
}

/// The `c` of `a.b.c` and of `a.c()`. Empty for an expression that ends in no name.
pub(super) fn last_name(node: Node<'_>) -> &str {
    match node.kind() {
        Kind::Name => node.label(),
        Kind::Attribute => node.name().label(),
        Kind::Call => last_name(node.callee()),
        _ => "",
    }
}
