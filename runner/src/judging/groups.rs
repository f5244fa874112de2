//! Choosing which survivors are checked together.
//!
//! Mutants whose edits overlap cannot be. Of the others, two in one function are the likeliest to
//! hide each other or to fail together, so they are spread over the groups that are needed anyway.

use super::subject::Subject;

/// Deals `mutants` into at least `least` groups, if there are that many of them. A group's check
/// begins at the earliest `start` of its members, so those that start late get the last groups.
pub(super) fn deal(
    subjects: &[Subject<'_>],
    mutants: &[usize],
    least: usize,
    start: impl Fn(&Subject<'_>) -> usize,
) -> Vec<Vec<usize>> {
    let mut in_order = mutants.to_vec();
    in_order.sort_by_cached_key(|&mutant| {
        let edit = subjects[mutant].first_edit();
        (start(&subjects[mutant]), edit.file, edit.start)
    });
    let mut groups = vec![Vec::new(); least.min(mutants.len())];
    // When each group was last dealt a mutant.
    let mut turns: Vec<usize> = vec![0; groups.len()];
    for (turn, mutant) in in_order.into_iter().enumerate() {
        // The group that has waited longest has no near neighbour of this mutant.
        let mut by_turn: Vec<_> = (0..groups.len()).collect();
        by_turn.sort_by_key(|&group| turns[group]);
        match by_turn.into_iter().find(|&group| fits(subjects, &groups[group], mutant)) {
            Some(group) => {
                groups[group].push(mutant);
                turns[group] = turn + 1;
            }
            None => {
                groups.push(vec![mutant]);
                turns.push(turn + 1);
            }
        }
    }
    groups
}

/// Adds to the groups each of `extra` that fits into one.
pub(super) fn fill(subjects: &[Subject<'_>], groups: &mut [&mut Vec<usize>], extra: &[usize]) {
    for &mutant in extra {
        let with_room = groups.iter_mut().filter(|group| fits(subjects, group, mutant));
        if let Some(group) = with_room.min_by_key(|group| group.len()) {
            group.push(mutant);
        }
    }
}

fn fits(subjects: &[Subject<'_>], group: &[usize], mutant: usize) -> bool {
    group.iter().rev().all(|&other| !subjects[other].overlaps(&subjects[mutant]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn subjects(ranges: &[(usize, usize)]) -> Vec<Subject<'static>> {
        ranges.iter().map(|&(start, end)| Subject::deleting(start..end)).collect()
    }

    #[test]
    fn edits_that_overlap_are_apart_and_neighbours_take_turns() {
        let nested = subjects(&[(0, 9), (1, 2), (1, 4), (6, 7), (20, 21)]);
        assert_eq!(deal(&nested, &[0, 1, 2, 3, 4], 1, |_| 0), [vec![0, 4], vec![1, 3], vec![2]]);
        let apart = subjects(&[(0, 1), (3, 4), (6, 7), (9, 10)]);
        assert_eq!(deal(&apart, &[3, 2, 1, 0], 2, |_| 0), [[0, 2], [1, 3]]);
        assert_eq!(deal(&apart, &[0], 2, |_| 0), [[0]]);
    }

    #[test]
    fn mutants_that_start_early_share_the_first_groups() {
        let pairs = subjects(&[(0, 2), (1, 2), (5, 8), (6, 7)]);
        let start =
            |subject: &Subject<'_>| usize::from(![1, 5].contains(&subject.first_edit().start));
        assert_eq!(deal(&pairs, &[0, 1, 2, 3], 1, start), [[1, 2], [0, 3]]);
    }

    #[test]
    fn an_extra_mutant_opens_no_group() {
        let mut group = vec![0];
        fill(&subjects(&[(0, 9), (1, 2), (20, 21)]), &mut [&mut group], &[1, 2]);
        assert_eq!(group, [0, 2]);
    }
}
