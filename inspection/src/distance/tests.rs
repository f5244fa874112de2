//! Holds the distance to the textbook algorithm.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Nodes in preorder, each with its label and the depth that it asks for.
type Sketch = Vec<(u64, usize)>;

fn build(sketch: &[(u64, usize)]) -> OrderedTree {
    let mut tree = OrderedTree::default();
    tree.open(0);
    let mut depth = 0;
    for &(label, wanted) in sketch {
        (wanted..depth).for_each(|_| tree.close());
        tree.open(label);
        depth = depth.min(wanted) + 1;
    }
    (0..=depth).for_each(|_| tree.close());
    tree
}

/// Zhang and Shasha (1989), with costs of (edits, insertions and deletions).
fn zhang_shasha(old: &OrderedTree, new: &OrderedTree) -> (usize, usize) {
    let keyroots = |tree: &OrderedTree| -> Vec<usize> {
        (0..tree.len()).filter(|&n| !tree.starts[n + 1..].contains(&tree.starts[n])).collect()
    };
    let add = |a: (usize, usize), b: (usize, usize)| (a.0 + b.0, a.1 + b.1);
    let mut trees = vec![vec![(0, 0); new.len()]; old.len()];
    let new_keyroots = keyroots(new);
    for x in keyroots(old) {
        for &y in &new_keyroots {
            let (left, top) = (new.starts[y], old.starts[x]);
            let mut forests = vec![vec![(0, 0); y - left + 2]; x - top + 2];
            for i in 0..=x - top + 1 {
                for j in 0..=y - left + 1 {
                    if i == 0 || j == 0 {
                        forests[i][j] = (i + j, i + j);
                        continue;
                    }
                    let (a, b) = (top + i - 1, left + j - 1);
                    let dropped = add(forests[i - 1][j].min(forests[i][j - 1]), (1, 1));
                    forests[i][j] = if (old.starts[a], new.starts[b]) == (top, left) {
                        let roots = (usize::from(old.labels[a] != new.labels[b]), 0);
                        trees[a][b] = dropped.min(add(forests[i - 1][j - 1], roots));
                        trees[a][b]
                    } else {
                        let before = forests[old.starts[a] - top][new.starts[b] - left];
                        dropped.min(add(before, trees[a][b]))
                    };
                }
            }
        }
    }
    trees[old.len() - 1][new.len() - 1]
}

fn assert_agrees(old: &Sketch, new: &Sketch) {
    let (old, new) = (build(old), build(new));
    let (edits, insertions_and_deletions) = zhang_shasha(&old, &new);
    let substitutions = edits - insertions_and_deletions;
    let expected = Distance { edits, substitutions, insertions_and_deletions, exact: true };
    assert_eq!(Distance::between(&old, &new), expected);
    let bound = Distance::at_least(0, &old, &new);
    assert!(bound.edits <= edits && bound.insertions_and_deletions <= insertions_and_deletions);
}

fn sketch(most_nodes: usize) -> impl Strategy<Value = Sketch> {
    prop::collection::vec((0..3u64, 0..6usize), 0..most_nodes)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn unrelated_trees_agree_with_zhang_shasha(old in sketch(20), new in sketch(20)) {
        assert_agrees(&old, &new);
    }

    #[test]
    fn edited_trees_agree_with_zhang_shasha(
        old in sketch(60),
        edits in prop::collection::vec((0..60usize, 0..3usize, sketch(3)), 0..5),
    ) {
        let mut new = old.clone();
        for (at, dropped, added) in edits {
            new.splice(at.min(new.len())..(at + dropped).min(new.len()), added);
        }
        assert_agrees(&old, &new);
    }
}

#[test]
fn an_empty_tree_is_as_far_as_the_other_is_large() {
    let distance = Distance::between(&OrderedTree::default(), &build(&[(1, 0), (2, 1)]));
    assert_eq!((distance.edits, distance.substitutions, distance.exact), (3, 0, true));
}

#[test]
fn a_few_edits_in_a_huge_tree_are_exact() {
    let old: Sketch = (0..100_000).map(|n| (n as u64 % 97, n % 7)).collect();
    let mut new = old.clone();
    new[500].0 = 1000;
    new.insert(70_000, (1001, 0));
    let distance = Distance::between(&build(&old), &build(&new));
    assert_eq!((distance.edits, distance.substitutions, distance.exact), (2, 1, true));
}

#[test]
fn trees_too_far_apart_get_a_bound_that_says_so() {
    let flat = |labels: std::ops::Range<u64>| build(&labels.map(|n| (n, 0)).collect::<Sketch>());
    let distance = Distance::between(&flat(1..3001), &flat(5000..11_000));
    assert_eq!((distance.edits, distance.insertions_and_deletions), (6000, 3000));
    assert!(!distance.exact);
}
