//! The project as it is today: the healthy code that operators are tried on.

use mbhmpi_python::Source;
use rayon::prelude::*;

#[derive(Default)]
pub(crate) struct Present {
    sources: Vec<Source>,
}

impl Present {
    /// Files that do not parse are left out.
    pub(crate) fn add(&mut self, _repository: &str, files: Vec<(String, Vec<u8>)>) {
        let parsed = files.into_par_iter().filter_map(|(_, bytes)| Source::decode(bytes).ok());
        self.sources.par_extend(parsed);
    }
}
