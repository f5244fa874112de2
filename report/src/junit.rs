//! JUnit XML: a suite for each file, and a case for each mutant, which fails if the tests miss it.

use crate::results::{MutatedFile, Placed, Results, Status, visible};

pub fn junit_xml(results: &Results) -> String {
    let counts = counts(results.files.iter().flat_map(|file| &file.mutants));
    let suites: String = results.files.iter().map(|file| suite(results, file)).collect();
    let declaration = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
    format!("{declaration}\n<testsuites name=\"mbhmpi\" {counts}>\n{suites}</testsuites>\n")
}

fn suite(results: &Results, file: &MutatedFile) -> String {
    let path = escaped(&file.path);
    let mut xml = format!("  <testsuite name=\"{path}\" {}>\n", counts(file.mutants.iter()));
    for mutant in &file.mutants {
        let Placed { judged, start, .. } = mutant;
        let (name, line) = (escaped(&format!("{} {}", judged.operator, judged.id)), start.line);
        let outcome = match results.gap(mutant).as_deref().map(escaped) {
            Some(gap) => format!(r#"<failure message="{gap}">{path}:{line}: {gap}</failure>"#),
            None if judged.status == Status::Skipped => "<skipped/>".to_owned(),
            None => String::new(),
        };
        let attributes = format!(r#"name="{name}" classname="{path}" file="{path}" line="{line}""#);
        xml += &format!("    <testcase {attributes}>{outcome}</testcase>\n");
    }
    xml + "  </testsuite>\n"
}

fn counts<'a>(mutants: impl Iterator<Item = &'a Placed>) -> String {
    let (mut tests, mut failures, mut skipped) = (0, 0, 0);
    for status in mutants.map(|mutant| mutant.judged.status) {
        tests += 1;
        failures += usize::from(status.complaint().is_some());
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
    use crate::results::tests::survivor;

    #[test]
    fn code_and_paths_stay_text() {
        let xml = junit_xml(&survivor("a\"&.py", "x = a < b\n", "<", "]]>\x1b\u{ffff}"));
        assert!(xml.contains(r#"<testsuite name="a&quot;&amp;.py" tests="1" failures="1""#));
        assert!(xml.contains(r"`&lt;` becomes `]]&gt;\u{1b}\u{ffff}`.</failure>"));
    }
}
