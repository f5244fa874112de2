//! The language reference ends with the vocabulary's own doc comments.

use std::fmt::Display;

use mbhmpi_runtime::program::{Class, Enclosure, Measure, Pool, Relation, Surrounding};
use strum::{EnumMessage, VariantArray};

fn rows<T: VariantArray + EnumMessage + Display>() -> String {
    let row = |word: &T| {
        let meaning = word.get_documentation().unwrap().replace('\n', " ").replace('|', "\\|");
        format!("| `{word}` | {meaning} |\n")
    };
    T::VARIANTS.iter().map(row).collect()
}

fn table(heading: &str, rows: String) -> String {
    format!("\n### {heading}\n\n| word | meaning |\n|---|---|\n{rows}")
}

#[test]
fn the_reference_lists_the_whole_vocabulary() {
    const HEADING: &str = "\n## Vocabulary\n";
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/language.md");
    let page = std::fs::read_to_string(path).unwrap();
    let current = [
        page.split_once(HEADING).unwrap().0.to_owned() + HEADING,
        table("Surroundings", rows::<Surrounding>()),
        table("Classes", rows::<Class>()),
        table("Blocks", rows::<Enclosure>()),
        table("Measures", rows::<Measure>()),
        table("Relations", rows::<Relation>()),
        table("Pools", rows::<Pool>()),
    ]
    .concat();
    if std::env::var_os("MBHMPI_UPDATE_DOCS").is_some() {
        std::fs::write(path, current).unwrap();
    } else {
        assert!(page == current, "the vocabulary has changed: rerun with MBHMPI_UPDATE_DOCS=1");
    }
}
