//! Runs the manual's rules.
//!
//! Each `mbr` block must be formatted and pass `check`. One that begins with `# NAME.mbr` is there
//! for later blocks to use. In a `python` block, exactly the lines that end in `# mutated` must
//! have a mutant by the rules above it.

use std::collections::BTreeSet;

use crate::sandbox::{Sandbox, in_repository};

/// The language and the text of each fenced block.
fn blocks(page: &str) -> Vec<(&str, String)> {
    let mut lines = page.lines();
    let mut blocks = Vec::new();
    while let Some(opening) = lines.find(|line| line.starts_with("```")) {
        let inside = lines.by_ref().take_while(|line| !line.starts_with("```"));
        blocks.push((
            opening.trim_start_matches('`'),
            inside.flat_map(|line| [line, "\n"]).collect(),
        ));
    }
    blocks
}

fn run_page(path: &str) {
    let page = std::fs::read_to_string(in_repository(path)).unwrap();
    let (sandbox, mut rules) = (Sandbox::new(), None);
    for (language, text) in blocks(&page) {
        if language == "mbr" {
            let named = text.strip_prefix("# ").and_then(|rest| rest.split_once(".mbr"));
            let name = rules.insert(format!("{}.mbr", named.map_or("example", |(name, _)| name)));
            sandbox.write(&name, &text).run(&["check", name]).exits(0);
            sandbox.run(&["fmt", "--check", name]).exits(0);
        } else if language == "python" {
            let arguments = ["mutants", "a.py", "--json", "--rules", rules.as_ref().unwrap()];
            let mutants = sandbox.write("a.py", &text).run(&arguments).exits(0).json_lines();
            let found: BTreeSet<_> =
                mutants.iter().map(|mutant| mutant["line"].as_u64().unwrap()).collect();
            let marked = (1..).zip(text.lines()).filter(|(_, line)| line.ends_with("# mutated"));
            assert_eq!(found, marked.map(|(number, _)| number).collect(), "{text}");
        }
    }
    assert!(rules.is_some(), "{path} has no rules");
}

#[test]
fn the_language_reference_holds() {
    run_page("docs/language.md");
    let sandbox = Sandbox::new();
    sandbox.write("more.mbr", include_str!("examples.mbr")).run(&["check", "more.mbr"]).exits(0);
}

#[test]
fn the_publishing_guide_holds() {
    run_page("docs/publishing.md");
}
