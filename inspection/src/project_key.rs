//! The key of a copy of a project, whose faults lie in several files.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::stored::{self, StoreError};
use crate::{Key, Planted, key};

/// Version 1 is the key of one file.
const VERSION: u32 = 2;

pub struct ProjectKey {
    /// For each file in which faults could be planted.
    pub keys: Vec<Key>,
    /// The project's other files that have the same last name as one of those. `None` for the key
    /// of a lone mutant, which can have any name.
    pub(crate) namesakes: Option<Vec<String>>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    seed: u64,
    mutations: Vec<Planted>,
    sources: BTreeMap<String, String>,
    namesakes: Vec<String>,
}

pub(crate) fn last_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

impl ProjectKey {
    /// `files` are the paths of all files in the copy.
    pub fn new(keys: Vec<Key>, files: impl Iterator<Item = String>) -> Self {
        let is_namesake = |file: &String| {
            keys.iter().all(|key| key.file() != file)
                && keys.iter().any(|key| last_name(key.file()) == last_name(file))
        };
        Self { namesakes: Some(files.filter(is_namesake).collect()), keys }
    }

    /// Whether the mutant is a directory, and not one file.
    pub fn is_of_project(&self) -> bool {
        self.namesakes.is_some()
    }

    pub fn from_json(json: &str) -> Result<Self, StoreError> {
        if stored::version(json)? < VERSION {
            return Ok(Self { keys: vec![Key::from_json(json)?], namesakes: None });
        }
        let Stored { seed, mutations, sources, namesakes } = stored::read(json, VERSION)?;
        if let Some(stray) = mutations.iter().find(|it| !sources.contains_key(&it.mutation.file)) {
            return Err(StoreError::Damaged(format!(
                "it has no source for {}",
                stray.mutation.file
            )));
        } else if mutations.is_empty() {
            return Err(StoreError::Damaged("it lists no mutation".into()));
        }
        let of_file = |(file, source): (String, String)| {
            let mutations =
                mutations.iter().filter(|it| it.mutation.file == file).cloned().collect();
            Key::of_file(key::Stored { file, seed, mutations, source })
        };
        let keys = sources.into_iter().map(of_file).collect::<Result<_, _>>()?;
        Ok(Self { keys, namesakes: Some(namesakes) })
    }

    pub fn to_json(&self) -> String {
        let source = |key: &Key| (key.file().into(), key.clean().text().into());
        let stored = Stored {
            seed: self.keys.first().map_or(0, Key::seed),
            mutations: self.keys.iter().flat_map(Key::mutations).cloned().collect(),
            sources: self.keys.iter().map(source).collect(),
            namesakes: self.namesakes.clone().unwrap_or_default(),
        };
        stored::write(&stored, VERSION)
    }
}
