//! Times the tree edit distance, for benchmarks/distance.py.
//!
//! Takes two files that each hold a tree in bracket notation, such as `{a{b}{c}}`, and prints their
//! distance and the seconds that it took.

use std::collections::HashMap;
use std::time::Instant;

use mbhmpi_inspection::{Distance, OrderedTree};

fn main() -> std::io::Result<()> {
    let texts = std::env::args().skip(1).map(std::fs::read_to_string);
    let texts = texts.collect::<Result<Vec<_>, _>>()?;
    let [old, new] = &texts[..] else { return Err(std::io::Error::other("expected two files")) };
    let mut labels = HashMap::new();
    let (old, new) = (parse(old, &mut labels), parse(new, &mut labels));
    let start = Instant::now();
    let distance = Distance::between(&old, &new);
    println!("{} {}", distance.edits, start.elapsed().as_secs_f64());
    Ok(())
}

fn parse<'a>(text: &'a str, labels: &mut HashMap<&'a str, u64>) -> OrderedTree {
    let mut tree = OrderedTree::default();
    for node in text.trim().split('{').skip(1) {
        let label = node.trim_end_matches('}');
        let unused = labels.len() as u64;
        tree.open(*labels.entry(label).or_insert(unused));
        (label.len()..node.len()).for_each(|_| tree.close());
    }
    tree
}
