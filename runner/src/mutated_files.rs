//! The files as a stored mutant leaves them. One of a higher order may edit several.

use mbhmpi_python::Source;
use mbhmpi_runtime::Mutation;

use crate::{LastRun, RunError};

pub struct MutatedFile {
    pub name: String,
    /// The file as it was when the mutant was listed.
    pub source: Source,
    pub mutated: String,
}

impl LastRun {
    pub fn mutated_files(&self, mutant: &Mutation) -> Result<Vec<MutatedFile>, RunError> {
        let mut edits = self.store.edits_of(mutant)?;
        edits.sort_by(|a, b| (&a.file, a.start, a.end).cmp(&(&b.file, b.start, b.end)));
        let file = |edits: &[Mutation]| {
            let (source, _) = self.store.listing(&edits[0].file)?;
            let mut mutated = source.text().to_owned();
            for edit in edits.iter().rev() {
                mutated.replace_range(edit.range.clone(), &edit.replacement);
            }
            Ok(MutatedFile { name: edits[0].file.clone(), source, mutated })
        };
        edits.chunk_by(|a, b| a.file == b.file).map(file).collect()
    }
}
