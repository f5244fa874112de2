//! Sorts the files of a change: the product's code, tests and the changelog.

use std::collections::HashSet;

use crate::git::{Difference, ObjectId};
use crate::product::{is_product, is_test};
use crate::{Globs, Skip, changelog};

/// A change to more files is a sweep, such as a renaming, whatever its title says.
const MAX_FILES: usize = 10;
/// A file that keeps this share of its lines under a new name was renamed, as for git.
const RENAMED_SHARE: f32 = 0.5;

#[derive(Default)]
pub(crate) struct Touched {
    /// The product's files that were modified, added or deleted, and not just moved.
    pub(crate) code: Vec<Difference>,
    pub(crate) tests: Vec<String>,
    pub(crate) notes: Vec<Difference>,
}

impl Touched {
    pub(crate) fn of(differences: Vec<Difference>, exclude: &Globs) -> Self {
        let mut touched = Self::default();
        for file in differences.into_iter().filter(|file| file.old != file.new) {
            if is_product(&file.path) {
                touched.code.extend((!exclude.covers(&file.path)).then_some(file));
            } else if file.new.is_none() {
                continue;
            } else if file.path.ends_with(".py") && is_test(&file.path) {
                touched.tests.push(file.path);
            } else if changelog::is_part(&file.path) {
                touched.notes.push(file);
            }
        }
        let only = |side: fn(&Difference) -> [Option<ObjectId>; 2]| -> HashSet<_> {
            let sides = touched.code.iter().map(side);
            sides.filter_map(|[own, other]| own.filter(|_| other.is_none())).collect()
        };
        let moved = &only(|file| [file.old, file.new]) & &only(|file| [file.new, file.old]);
        touched.code.retain(|file| file.old.xor(file.new).is_none_or(|id| !moved.contains(&id)));
        touched
    }

    /// Why the change cannot be a fix that is worth reading, whatever it says. One that the
    /// user has named may be of any size.
    pub(crate) fn obstacle(&self, is_named: bool) -> Option<Skip> {
        let before = self.code.iter().filter(|file| file.old.is_some()).count();
        let after = self.code.iter().filter(|file| file.new.is_some()).count();
        match () {
            () if before.min(after) == 0 => Some(Skip::NoProductCode),
            () if before.max(after) > MAX_FILES && !is_named => Some(Skip::TooLarge),
            () => None,
        }
    }

    pub(crate) fn code_blobs(&self) -> impl Iterator<Item = ObjectId> {
        self.code.iter().flat_map(|file| [file.old, file.new]).flatten()
    }
}

/// Takes out of `deleted` the file that `added` is a renaming of, if there is one.
pub(crate) fn take_original(added: &[u8], deleted: &mut Vec<Vec<u8>>) -> Option<Vec<u8>> {
    let new = distinct_lines(added);
    let shares = deleted.iter().map(|old| {
        let old = distinct_lines(old);
        old.intersection(&new).count() as f32 / old.len().max(new.len()).max(1) as f32
    });
    let (index, share) = shares.enumerate().max_by(|one, other| one.1.total_cmp(&other.1))?;
    (share >= RENAMED_SHARE).then(|| deleted.remove(index))
}

fn distinct_lines(file: &[u8]) -> HashSet<&[u8]> {
    let lines = file.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    lines.filter(|line| !line.is_empty()).collect()
}
