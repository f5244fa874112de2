//! The product's files that a change modified, and what their diff does.

use crate::effect::Effect;
use crate::git::{Content, ObjectId};
use crate::product::is_generated;
use crate::touched::{Touched, take_original};
use crate::{FilePair, Skip};

#[derive(Default)]
pub(crate) struct Code {
    /// Each file with the ids of its two versions, unless it was renamed.
    pub(crate) files: Vec<(Option<(ObjectId, ObjectId)>, FilePair)>,
    /// Why each of the other files is left out.
    pub(crate) reasons: Vec<Skip>,
    pub(crate) effect: Effect,
}

impl Code {
    /// `contents` are those of [`Touched::code_blobs`].
    pub(crate) fn of(touched: &Touched, contents: Vec<Content>) -> Self {
        let (mut contents, mut deleted, mut kept) = (contents.into_iter(), Vec::new(), Vec::new());
        for file in &touched.code {
            match [file.old, file.new].map(|id| id.and_then(|_| contents.next())) {
                [old, Some(new)] => kept.push((file, old.transpose(), new)),
                [old, None] => deleted.extend(old.and_then(Result::ok)),
            }
        }
        let mut code = Self::default();
        for (file, old, new) in kept {
            match (old, new) {
                (Err(reason), _) | (_, Err(reason)) => code.reasons.push(reason),
                (_, Ok(fixed)) if is_generated(&fixed) => code.reasons.push(Skip::Generated),
                (Ok(old), Ok(fixed)) => match old.or_else(|| take_original(&fixed, &mut deleted)) {
                    Some(buggy) => {
                        let pair = FilePair::new(file.path.clone(), buggy, fixed);
                        code.effect.add(&pair);
                        code.files.push((file.old.zip(file.new), pair));
                    }
                    None => code.effect.add_module(&fixed),
                },
            }
        }
        code
    }
}
