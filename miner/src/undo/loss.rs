//! Why some of a fix cannot be undone.

/// Each names a function, a class, a file or a variable.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Loss {
    #[error("{0} did not parse as Python 3 at the time")]
    Unparsable(String),
    #[error("it changes no behaviour of code that was there before it")]
    NoEdit,
    #[error("`{0}` is gone")]
    Removed(String),
    #[error("the fix's code in `{0}` has been rewritten")]
    Rewritten(String),
    #[error("the old code and today's do not agree on `{0}`")]
    Name(String),
}
