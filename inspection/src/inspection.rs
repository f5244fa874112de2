//! One inspection of one or more files, which share a number of faults and a verdict.

use mbhmpi_python::Source;
use mbhmpi_runtime::Matcher;
use serde::{Deserialize, Serialize};

use crate::stored::{self, StoreError};
use crate::{Assessment, Focus, Hint, Key, Lines, Planter, Session, plant_across, session};

/// Version 1 is the session of one file.
const VERSION: u32 = 2;

/// A file to inspect, and where in it the faults should go.
pub struct Subject {
    pub name: String,
    pub source: Source,
    pub focus: Focus,
    /// The lines that take the faults while they have room. `None` treats all alike.
    pub changed: Option<Lines>,
}

pub struct Inspection {
    /// They have one folder and one round. Some may have no fault.
    pub files: Vec<Session>,
    /// The file that the editor opens next.
    pub current: usize,
    /// How many of the files have been opened in this round.
    pub opened: usize,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    current: usize,
    opened: usize,
    files: Vec<session::Stored>,
}

impl Subject {
    pub fn planter(&self, matcher: &Matcher) -> Planter<'_> {
        let planter = Planter::new(&self.name, &self.source, matcher, &self.focus);
        match &self.changed {
            Some(lines) => planter.preferring(lines),
            None => planter,
        }
    }
}

impl Inspection {
    /// Files without any place for a fault are left out. `None` if that is all of them.
    pub fn plant(
        subjects: &[Subject],
        matcher: &Matcher,
        count: usize,
        seed: u64,
        folder: &str,
    ) -> Option<Self> {
        let planters = subjects.iter().map(|subject| (subject, subject.planter(matcher)));
        let (subjects, planters): (Vec<_>, Vec<_>) =
            planters.filter(|(_, it)| it.has_places()).unzip();
        let session = |(subject, key): (&Subject, Key)| {
            let mut session = Session::new(key, subject.focus.clone(), folder.into());
            session.changed.clone_from(&subject.changed);
            session
        };
        let files = subjects.into_iter().zip(plant_across(&planters, count, seed)?).map(session);
        Some(Self { files: files.collect(), current: 0, opened: 0 })
    }

    /// Begins a round with new faults in these sources, one for each file. False if none fits.
    pub fn plant_again(&mut self, sources: Vec<Source>, matcher: &Matcher, count: usize) -> bool {
        let subject = |(file, source): (&Session, Source)| Subject {
            name: file.key().file().into(),
            focus: file.focus.with_edits(file.key().clean(), &source),
            changed: file
                .changed
                .as_ref()
                .map(|lines| lines.with_edits(file.key().clean(), &source)),
            source,
        };
        let subjects = Vec::from_iter(self.files.iter().zip(sources).map(subject));
        let planters = Vec::from_iter(subjects.iter().map(|subject| subject.planter(matcher)));
        let seed = self.files[0].key().seed().wrapping_add(1);
        let Some(keys) = plant_across(&planters, count, seed) else { return false };
        for ((file, subject), key) in self.files.iter_mut().zip(&subjects).zip(keys) {
            (file.focus, file.changed) = (subject.focus.clone(), subject.changed.clone());
            file.begin_round(key);
        }
        (self.current, self.opened) = (0, 0);
        true
    }

    pub fn from_json(json: &str) -> Result<Self, StoreError> {
        if stored::version(json)? < VERSION {
            return Ok(Self { files: vec![Session::from_json(json)?], current: 0, opened: 1 });
        }
        let Stored { current, opened, files } = stored::read(json, VERSION)?;
        let files = files.into_iter().map(Session::of).collect::<Result<Vec<_>, _>>()?;
        if current >= files.len() {
            return Err(StoreError::Damaged("it lacks the file at which it stopped".into()));
        }
        Ok(Self { files, current, opened })
    }

    pub fn to_json(&self) -> String {
        let files = self.files.iter().map(Session::stored).collect();
        stored::write(&Stored { current: self.current, opened: self.opened, files }, VERSION)
    }

    pub fn planted(&self) -> usize {
        self.files.iter().map(|file| file.key().mutations().len()).sum()
    }

    /// The next hint at a missed fault, and its file. The current file's faults come first.
    pub fn hint(&mut self, assessments: &[Assessment]) -> Option<(usize, Hint)> {
        let order = (self.current..self.files.len()).chain(0..self.current);
        let next = |&file: &usize| self.files[file].next_to_hint(&assessments[file].found);
        let open = order.filter_map(|file| Some((file, next(&file)?)));
        let (file, index) = open.min_by_key(|&(file, index)| self.files[file].is_spent(index))?;
        Some((file, self.files[file].hint_at(index, &assessments[file].mutations[index])))
    }
}
