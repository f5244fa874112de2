//! JUnit XML: a suite for each file, and a case for each mutant, which fails if the tests miss it.

use mbhmpi_runner::{Judged, Results, Status};

use crate::reporting::formats::report::Report;
use crate::reporting::formats::wording::visible;

pub(crate) fn junit_xml(results: &Results) -> String {
    Report::of(results).junit()
}

impl Report<'_> {
    pub(crate) fn junit(&self) -> String {
        let declaration = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
        let counts = self.case_counts(self.mutants());
        let mut xml = format!("{declaration}\n<testsuites name=\"mbhmpi\" {counts}>\n");
        for file in &self.results.files {
            let (path, counts) = (escaped(&file.name), self.case_counts(&file.mutants));
            xml += &format!("  <testsuite name=\"{path}\" {counts}>\n");
            xml.extend(file.mutants.iter().map(|judged| self.case(&path, judged)));
            xml += "  </testsuite>\n";
        }
        xml + "</testsuites>\n"
    }

    fn case(&self, path: &str, judged: &Judged) -> String {
        let (Judged { mutant, status, .. }, line) = (judged, judged.mutant.line);
        let name = escaped(&format!("{} {}", mutant.operator, mutant.id));
        let outcome = match (status, self.notes.accepted(judged)) {
            (_, Some(reason)) => format!(r#"<skipped message="Accepted: {}"/>"#, escaped(reason)),
            (Status::Survived | Status::NoCoverage, None) => {
                let message = escaped(&self.complaint(judged));
                format!(r#"<failure message="{message}">{path}:{line}: {message}</failure>"#)
            }
            (Status::Skipped, None) => "<skipped/>".to_owned(),
            (Status::Killed | Status::Timeout, None) => String::new(),
        };
        let attributes = format!(r#"name="{name}" classname="{path}" file="{path}" line="{line}""#);
        format!("    <testcase {attributes}>{outcome}</testcase>\n")
    }

    fn case_counts<'a>(&self, mutants: impl IntoIterator<Item = &'a Judged>) -> String {
        let (mut tests, mut failures, mut skipped) = (0, 0, 0);
        for judged in mutants {
            let is_accepted = self.notes.accepted(judged).is_some();
            tests += 1;
            failures += usize::from(self.notes.is_new(judged));
            skipped += usize::from(is_accepted || judged.status == Status::Skipped);
        }
        format!(r#"tests="{tests}" failures="{failures}" errors="0" skipped="{skipped}""#)
    }
}

/// Fit for an attribute or for content. XML has no way to write most control characters.
fn escaped(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;")];
    entities.into_iter().fold(visible(text, ""), |text, (sign, entity)| text.replace(sign, entity))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reporting::formats::report::tests::survivor;

    #[test]
    fn code_and_paths_stay_text() {
        let xml = junit_xml(&survivor("a\"&.py", "x = a < b\n", "<", "]]>\x1b\u{ffff}"));
        assert!(xml.contains(r#"<testsuite name="a&quot;&amp;.py" tests="1" failures="1""#));
        assert!(xml.contains(r"`&lt;` becomes `]]&gt;\u{1b}\u{ffff}`.</failure>"));
    }
}
