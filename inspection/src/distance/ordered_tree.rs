//! The trees that the distance compares.

/// Labelled nodes in order, built as brackets are written: open a node, add its children, close it.
#[derive(Clone, Debug, Default)]
pub struct OrderedTree {
    /// The labels in postorder.
    pub(super) labels: Vec<u64>,
    /// The first node of each subtree in postorder, which is its leftmost leaf.
    pub(super) starts: Vec<usize>,
    open: Vec<(u64, usize)>,
}

impl OrderedTree {
    pub fn open(&mut self, label: u64) {
        self.open.push((label, self.labels.len()));
    }

    /// Ends the node that was opened last, if there is one.
    pub fn close(&mut self) {
        if let Some((label, start)) = self.open.pop() {
            self.labels.push(label);
            self.starts.push(start);
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.labels.len()
    }

    /// The shape without the labels: true opens a node and false closes one.
    pub(super) fn brackets(&self) -> Vec<bool> {
        let mut opened_at = vec![0; self.len()];
        self.starts.iter().for_each(|&start| opened_at[start] += 1);
        let around = |opened| std::iter::repeat_n(true, opened).chain([false]);
        opened_at.into_iter().flat_map(around).collect()
    }
}
