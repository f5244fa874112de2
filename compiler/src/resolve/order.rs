//! Puts definitions after those that they mention.

/// The numbers below `count`, each after its `dependencies` unless they depend on it in turn. The
/// stack is explicit, because a chain of definitions may be as long as the file.
pub(super) fn by_dependency(
    count: usize,
    dependencies: impl Fn(usize) -> Vec<usize>,
) -> Vec<usize> {
    let (mut order, mut is_begun) = (Vec::new(), vec![false; count]);
    let mut pending: Vec<_> = (0..count).rev().map(|index| (index, false)).collect();
    while let Some((index, is_ready)) = pending.pop() {
        if is_ready {
            order.push(index);
        } else if !std::mem::replace(&mut is_begun[index], true) {
            pending.push((index, true));
            pending.extend(dependencies(index).into_iter().map(|inner| (inner, false)));
        }
    }
    order
}
