//! A key as JSON. The manual promises the fields of two layouts, and the version tells them apart.

use std::collections::BTreeMap;

use mbhmpi_python::Source;
use serde::{Deserialize, Serialize};

use super::{FileKey, Key, Planted};
use crate::stored::{self, FormatError, Versioned};

const OF_FILE: u32 = 1;
const OF_PROJECT: u32 = 2;

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredFile {
    file: String,
    seed: u64,
    /// The faults in order of position.
    mutations: Vec<Planted>,
    source: String,
}

#[derive(Serialize, Deserialize)]
struct StoredProject {
    seed: u64,
    mutations: Vec<Planted>,
    sources: BTreeMap<String, String>,
    #[serde(rename = "namesakes")]
    same_named: Vec<String>,
}

impl Key {
    pub fn from_json(json: &[u8]) -> Result<Self, FormatError> {
        let key = match stored::version(json, OF_PROJECT)? {
            OF_PROJECT => stored::parse::<StoredProject>(json)?.into_key()?,
            _ => Self::of_file(stored::parse::<StoredFile>(json)?.into_key()?),
        };
        if key.planted() == 0 {
            return Err(FormatError::Damaged("it lists no mutation".into()));
        }
        Ok(key)
    }

    pub fn to_json(&self) -> String {
        let Some(same_named) = self.same_named.clone() else {
            return stored::to_json(&StoredFile::of(&self.files[0]).content, OF_FILE);
        };
        let source = |key: &FileKey| (key.file().into(), key.clean().text().into());
        let project = StoredProject {
            seed: self.files.first().map_or(0, FileKey::seed),
            mutations: self.files.iter().flat_map(FileKey::faults).cloned().collect(),
            sources: self.files.iter().map(source).collect(),
            same_named,
        };
        stored::to_json(&project, OF_PROJECT)
    }
}

impl StoredFile {
    pub(crate) fn of(key: &FileKey) -> Versioned<Self> {
        let content = Self {
            file: key.file().into(),
            seed: key.seed(),
            mutations: key.faults().to_vec(),
            source: key.clean().text().into(),
        };
        Versioned { version: OF_FILE, content }
    }

    /// One file among several may have no mutation.
    pub(crate) fn into_key(self) -> Result<FileKey, FormatError> {
        let mut reached = 0;
        for fault in &self.mutations {
            let (range, mutation) = (fault.range(), &fault.mutation);
            if range.start < reached || self.source.get(range.clone()) != Some(&mutation.original) {
                let cause = format!("mutation {} does not fit the source", mutation.id);
                return Err(FormatError::Damaged(cause));
            }
            reached = range.end;
        }
        let damaged =
            |what, error| FormatError::Damaged(format!("its {what} is not Python, at {error}"));
        let clean = Source::from_text(self.source).map_err(|error| damaged("source", error))?;
        FileKey::new(&self.file, self.seed, clean, self.mutations)
            .map_err(|error| damaged("mutant", error))
    }
}

impl StoredProject {
    fn into_key(self) -> Result<Key, FormatError> {
        let Self { seed, mutations, sources, same_named } = self;
        let mut files = mutations.iter().map(|fault| &fault.mutation.file);
        if let Some(file) = files.find(|&file| !sources.contains_key(file)) {
            return Err(FormatError::Damaged(format!("it has no source for {file}")));
        }
        let of_file = |(file, source): (String, String)| {
            let faults = mutations.iter().filter(|fault| fault.mutation.file == file);
            StoredFile { mutations: faults.cloned().collect(), file, seed, source }.into_key()
        };
        let files = sources.into_iter().map(of_file).collect::<Result<_, _>>()?;
        Ok(Key { files, same_named: Some(same_named) })
    }
}
