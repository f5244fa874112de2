//! Why a file is no source.

use serde::Serialize;

/// The order is that in which a summary lists them: the likeliest to be mistaken come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Unpackaged,
    TestName,
    Script,
    Docs,
    Ignored,
    Vendored,
    Submodule,
    Generated,
    Migration,
    Settings,
    Excluded,
    Test,
    Link,
}

impl Reason {
    pub fn label(self) -> &'static str {
        match self {
            Self::Unpackaged => "not packaged",
            Self::TestName => "named like tests",
            Self::Script => "scripts",
            Self::Docs => "docs and examples",
            Self::Ignored => "ignored by git",
            Self::Vendored => "vendored",
            Self::Submodule => "submodules",
            Self::Generated => "generated",
            Self::Migration => "migrations",
            Self::Settings => "Django's set-up",
            Self::Excluded => "excluded by settings",
            Self::Test => "tests",
            Self::Link => "links",
        }
    }

    /// How far such a file is from the product. A folder that the user names gives its nearest files.
    pub(super) fn distance(self) -> u8 {
        match self {
            Self::Unpackaged | Self::Script | Self::Docs => 1,
            Self::Ignored | Self::Vendored | Self::Submodule | Self::Excluded => 2,
            Self::Generated | Self::Migration | Self::Settings => 3,
            Self::TestName | Self::Test => 4,
            Self::Link => 5,
        }
    }
}
