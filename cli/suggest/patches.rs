//! The test files with suggested tests in them, as diffs and on disk.

use std::collections::BTreeMap;
use std::path::Path;

use mbhmpi_inspection::unified_diff;
use mbhmpi_python::{MAX_SOURCE_BYTES, Source};
use mbhmpi_runner::suggest::Suggestion;
use miette::{Result, ensure};

use crate::files;
use crate::output::{self, inert};

pub(super) struct TestFiles(BTreeMap<String, TestFile>);

struct TestFile {
    on_disk: Source,
    /// With the tests that have been added so far, and their number.
    extended: Source,
    added: usize,
}

impl TestFiles {
    pub(super) fn of<'t>(tests: impl Iterator<Item = &'t Suggestion>) -> Result<Self> {
        let mut test_files = BTreeMap::new();
        for Suggestion { file, .. } in tests {
            if !test_files.contains_key(file) {
                let on_disk = files::load_source(file.as_ref())?;
                test_files.insert(
                    file.clone(),
                    TestFile { extended: on_disk.clone(), on_disk, added: 0 },
                );
            }
        }
        Ok(Self(test_files))
    }

    pub(super) fn on_disk(&self, test: &Suggestion) -> &Source {
        &self.0[&test.file].on_disk
    }

    /// The diff that adds only this test to the file on disk.
    pub(super) fn patch_of(&self, test: &Suggestion) -> Vec<u8> {
        let old = self.on_disk(test);
        let diff = |new: Source| unified_diff(&test.file, old.bytes(), new.bytes());
        test.added_to(old).map(diff).unwrap_or_default()
    }

    /// Adds a test, and gives the diff that follows those of the tests before. `None` if it is there.
    pub(super) fn add(&mut self, test: &Suggestion) -> Option<Vec<u8>> {
        let file = self.0.get_mut(&test.file)?;
        let new = test.added_to(&file.extended)?;
        let diff = unified_diff(&test.file, file.extended.bytes(), new.bytes());
        (file.extended, file.added) = (new, file.added + 1);
        Some(diff)
    }

    /// Gives each file's name, with the number of its new tests.
    pub(super) fn write(self) -> Result<Vec<(String, usize)>> {
        for (name, file) in &self.0 {
            let is_unchanged =
                files::read(Path::new(name), MAX_SOURCE_BYTES)? == file.on_disk.bytes();
            ensure!(is_unchanged, "{} has changed meanwhile, so no test was added", inert(name));
        }
        let write = |(name, file): (String, TestFile)| {
            output::write_file(name.as_ref(), file.extended.bytes()).map(|()| (name, file.added))
        };
        self.0.into_iter().map(write).collect()
    }
}
