//! Regular expressions for prose, each compiled when it is first used.

use regex::{Regex, RegexBuilder};

/// Declares patterns that ignore case and their own layout.
macro_rules! patterns {
    ($($name:ident = $pattern:expr;)*) => {$(
        static $name: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| $crate::patterns::compile($pattern));
    )*};
}
pub(crate) use patterns;

/// `\b` and `\w` are ASCII, for speed.
pub(crate) fn compile(pattern: &str) -> Regex {
    let pattern = pattern.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[0-9a-z_]");
    let mut builder = RegexBuilder::new(&pattern);
    builder.case_insensitive(true).ignore_whitespace(true).build().expect("it is well formed")
}
