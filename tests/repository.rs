//! Holds what the repository says of itself to what it is.

use std::fs::read_to_string;
use std::process::Command;

use crate::sandbox::{Outcome, in_repository};

#[cfg(unix)]
#[test]
fn the_demo_mines_a_bug_finds_it_again_and_plants_it() {
    let mut demo = Command::new("sh");
    demo.arg(in_repository("examples/demo.sh")).arg(env!("CARGO_BIN_EXE_mbhmpi"));
    let output = Outcome::of(demo.env("NO_COLOR", "1")).exits(0).stdout;
    let mut printed = output.lines();
    for line in [
        "any.customers_being_charged_twice",
        "+     receipt = gateway.charge(plan.card, plan.price, once=True)",
        "planted  gateway.charge(order.card, order.total)",
    ] {
        assert!(printed.any(|candidate| candidate.contains(line)), "no {line:?} in:\n{output}");
    }
}

#[test]
fn each_crate_uses_what_the_architecture_says_and_only_those_above_it() {
    let manifest = |path: &str| read_to_string(in_repository(path)).unwrap().parse::<toml::Table>();
    let architecture = read_to_string(in_repository("ARCHITECTURE.md")).unwrap();
    let rows = architecture.lines().skip_while(|line| !line.starts_with("| crate |")).skip(2);
    let mut above = Vec::new();
    for row in rows.take_while(|line| !line.is_empty()) {
        let [name, listed @ ..] = &row.split('`').skip(1).step_by(2).collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let manifest = manifest(&format!("{name}/Cargo.toml")).unwrap();
        let dependencies = manifest.get("dependencies").and_then(toml::Value::as_table);
        let names = dependencies.into_iter().flat_map(toml::Table::keys);
        let used: Vec<_> = names.filter_map(|name| name.strip_prefix("mbhmpi-")).collect();
        assert_eq!(used, listed, "{name}");
        assert!(listed.iter().all(|name| above.contains(name)), "{name}");
        above.push(*name);
    }
    above.sort_unstable();
    assert_eq!(toml::Value::from(above), manifest("Cargo.toml").unwrap()["workspace"]["members"]);
}

#[test]
fn links_in_the_docs_lead_to_a_file_and_a_heading() {
    let docs = std::fs::read_dir(in_repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain(["README.md", "ARCHITECTURE.md"].map(in_repository));
    for page in pages.filter(|path| path.extension().is_some_and(|ending| ending == "md")) {
        let text = read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        let links = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("https:")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_anchor =
                || read_to_string(&target).unwrap().lines().any(|line| anchor_of(line) == anchor);
            assert!(target.exists() && (anchor.is_empty() || has_anchor()), "{page:?}: {link}");
        }
    }
}

/// The name that GitHub gives a heading; empty for any other line.
fn anchor_of(line: &str) -> String {
    let title = line.strip_prefix('#').unwrap_or_default().trim_start_matches('#').trim();
    let is_kept = |c: &char| c.is_alphanumeric() || matches!(c, '-' | '_');
    title.to_lowercase().replace(' ', "-").chars().filter(is_kept).collect()
}
