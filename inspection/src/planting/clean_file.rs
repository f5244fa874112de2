//! A file to plant in.

use mbhmpi_python::Source;
use mbhmpi_runtime::Matcher;

use super::{Focus, Lines, Planter};

/// A file of the user's, and where in it the faults should go.
pub struct CleanFile {
    /// The path as it was given.
    pub name: String,
    /// The file's name in its project, on which its mutations' ids depend.
    pub name_in_project: String,
    pub source: Source,
    pub focus: Focus,
    /// The lines that take the faults while they have room. `None` treats all alike.
    pub changed: Option<Lines>,
}

impl CleanFile {
    pub fn planter(&self, matcher: &Matcher) -> Planter<'_> {
        let planter = Planter::new(&self.name_in_project, &self.source, matcher, &self.focus)
            .at_path(&self.name);
        match &self.changed {
            Some(lines) => planter.preferring(lines),
            None => planter,
        }
    }
}
