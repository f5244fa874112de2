//! JUnit XML: a suite for each file, and a case for each mutant, which fails if the tests miss it.

use mbhmpi_runner::{Judged, Results, Status};

use crate::placed::{self, Placed, PlacedFile, visible};

pub fn junit_xml(results: &Results) -> String {
    let files = placed::files(results);
    let counts = counts(files.iter().flat_map(|file| &file.mutants));
    let suites: String = files.iter().map(suite).collect();
    let declaration = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
    format!("{declaration}\n<testsuites name=\"mbhmpi\" {counts}>\n{suites}</testsuites>\n")
}

fn suite(file: &PlacedFile) -> String {
    let path = escaped(file.path);
    let mut xml = format!("  <testsuite name=\"{path}\" {}>\n", counts(file.mutants.iter()));
    for placed in &file.mutants {
        let (Judged { mutant, status, .. }, line) = (placed.judged, placed.start.line);
        let name = escaped(&format!("{} {}", mutant.operator, mutant.id));
        let outcome = match status {
            Status::Survived | Status::NoCoverage => {
                let message = escaped(&placed.complaint());
                format!(r#"<failure message="{message}">{path}:{line}: {message}</failure>"#)
            }
            Status::Skipped => "<skipped/>".to_owned(),
            Status::Killed | Status::Timeout => String::new(),
        };
        let attributes = format!(r#"name="{name}" classname="{path}" file="{path}" line="{line}""#);
        xml += &format!("    <testcase {attributes}>{outcome}</testcase>\n");
    }
    xml + "  </testsuite>\n"
}

fn counts<'a>(mutants: impl Iterator<Item = &'a Placed<'a>>) -> String {
    let (mut tests, mut failures, mut skipped) = (0, 0, 0);
    for status in mutants.map(|mutant| mutant.judged.status) {
        tests += 1;
        failures += usize::from(status.is_missed());
        skipped += usize::from(status == Status::Skipped);
    }
    format!(r#"tests="{tests}" failures="{failures}" errors="0" skipped="{skipped}""#)
}

/// Fit for an attribute or for content. XML has no way to write most control characters.
fn escaped(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;")];
    entities.into_iter().fold(visible(text, ""), |text, (sign, entity)| text.replace(sign, entity))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::placed::tests::survivor;

    #[test]
    fn code_and_paths_stay_text() {
        let xml = junit_xml(&survivor("a\"&.py", "x = a < b\n", "<", "]]>\x1b\u{ffff}"));
        assert!(xml.contains(r#"<testsuite name="a&quot;&amp;.py" tests="1" failures="1""#));
        assert!(xml.contains(r"`&lt;` becomes `]]&gt;\u{1b}\u{ffff}`.</failure>"));
    }
}
