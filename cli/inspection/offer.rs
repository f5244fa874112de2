//! The end of a round: the user's own fixes, for their files or for the next round.

use mbhmpi_inspection::{Applied, OpenSession, Patch, Resolution};
use miette::Result;

use super::paths::shown;
use super::report::{self, BOLD};
use super::{console, held_back};
use crate::output::{self, count};

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    No,
    Yes,
    Review,
}

const REVIEW: (&str, Answer) = ("review what is held back", Answer::Review);

/// Settles which held edits the next round has. False if the input ended before the answer.
pub(super) fn carry_over(open: &OpenSession, patch: &mut Patch) -> Result<bool> {
    if !tell_of_held_edits(open, patch) {
        return Ok(true);
    }
    match console::choose("Next?", &[REVIEW, ("go on without it", Answer::No)]) {
        Some(Answer::Review) => held_back::review(open, patch),
        answer => Ok(answer.is_some()),
    }
}

/// Shows the fixes as a diff, and writes them to the user's files on a yes. False if the input
/// ended before the answer.
pub(super) fn apply(open: &OpenSession, patch: &mut Patch) -> Result<bool> {
    let target =
        if let [only] = open.files() { shown(&only.original) } else { "your files".into() };
    loop {
        let (diff, path) = open.save_diff(patch).map_err(output::report)?;
        if diff.is_empty() {
            output::note(format_args!("There is no fix of your own to apply to {target}."));
        } else {
            output::styled(format!("{BOLD}Your own fixes{BOLD:#}\n{}", report::patch(&diff)))?;
        }
        let review = tell_of_held_edits(open, patch).then_some(REVIEW);
        let kept = format!("The patch is in {}.", shown(&path));
        let tell_of_obstacle = |file| {
            let cause = "has changed since the inspection began";
            output::note(format_args!("{file} {cause}, so it is left alone. {kept}"));
        };
        let obstacle = open.obstacle_to(patch).map(shown).map(tell_of_obstacle);
        let can_apply = !diff.is_empty() && obstacle.is_none();
        let answer = match (can_apply, review) {
            (false, None) => return Ok(true),
            (false, Some(_)) => console::choose("Next?", &[REVIEW, ("finish", Answer::No)]),
            (true, _) => {
                let answers = [&[("no", Answer::No), ("yes", Answer::Yes)], review.as_slice()];
                console::choose(&format!("Apply them to {target}?"), &answers.concat())
            }
        };
        match answer {
            Some(Answer::Review) if held_back::review(open, patch)? => continue,
            Some(Answer::Review) => return Ok(false),
            _ if !can_apply => return Ok(true),
            None => output::note(&kept),
            Some(Answer::No) => output::note(format_args!("Not applied. {kept}")),
            Some(Answer::Yes) => match open.apply(patch).map_err(output::report)? {
                Applied::All => output::note(format_args!("Applied to {target}.")),
                Applied::NoneFor(file) => tell_of_obstacle(shown(&file)),
            },
        }
        return Ok(answer.is_some());
    }
}

/// False if every held edit has been taken or settled.
fn tell_of_held_edits(open: &OpenSession, patch: &Patch) -> bool {
    let is_left_out = |&(index, _): &(usize, _)| patch.resolutions()[index] == Resolution::Drop;
    let left_out = patch.held_back().filter(is_left_out).count();
    if left_out > 0 {
        output::note(format_args!(
            "Held back: {} that may depend on a planted fault. Your copy stays in {}.",
            count(left_out, "edit"),
            shown(&open.round_folder()),
        ));
    }
    left_out > 0
}
