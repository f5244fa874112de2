//! JUnit XML: a suite for each file, and a case for each mutant, which fails if the tests miss it.
//! An incomplete run has one more suite, whose only case is an error.

use mbhmpi_runner::{Judged, Status};

use crate::escaping::visible;
use crate::reporting::formats::report::Report;

impl Report<'_> {
    pub(crate) fn junit(&self) -> String {
        let declaration = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
        let error = self.incompleteness().map(|text| escaped(&text));
        let counts = case_counts(self.results.mutants(), usize::from(error.is_some()));
        let mut xml = format!("{declaration}\n<testsuites name=\"mbhmpi\" {counts}>\n");
        if let Some(message) = error {
            xml += &format!("  <testsuite name=\"mbhmpi\" {}>\n", case_counts([], 1));
            let error = format!(r#"<error message="{message}">{message}</error>"#);
            xml += &format!("    <testcase name=\"run\" classname=\"mbhmpi\">{error}</testcase>\n");
            xml += "  </testsuite>\n";
        }
        for file in &self.results.files {
            let (path, counts) = (escaped(&file.name), case_counts(&file.mutants, 0));
            xml += &format!("  <testsuite name=\"{path}\" {counts}>\n");
            xml.extend(file.mutants.iter().map(|judged| self.case(&path, judged)));
            xml += "  </testsuite>\n";
        }
        xml + "</testsuites>\n"
    }

    fn case(&self, path: &str, judged: &Judged) -> String {
        let (Judged { mutant, status, .. }, line) = (judged, judged.mutant.line);
        let name = escaped(&format!("{} {}", mutant.operator, mutant.id));
        let outcome = match (status, &judged.accepted) {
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
}

fn case_counts<'a>(mutants: impl IntoIterator<Item = &'a Judged>, errors: usize) -> String {
    let (mut tests, mut failures, mut skipped) = (errors, 0, 0);
    for judged in mutants {
        tests += 1;
        failures += usize::from(judged.is_new());
        skipped += usize::from(judged.accepted.is_some() || judged.status == Status::Skipped);
    }
    format!(r#"tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}""#)
}

/// Fit for an attribute or for content. XML has no way to write most control characters.
fn escaped(text: &str) -> String {
    // The last would be a command in the log of GitHub Actions.
    let entities =
        [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("##[", "##&#91;")];
    let text = visible(text, "").into_owned();
    entities.into_iter().fold(text, |text, (sign, entity)| text.replace(sign, entity))
}

#[cfg(test)]
mod tests {
    use crate::reporting::formats::report::tests::{report_of, survivor};

    #[test]
    fn code_and_paths_stay_text() {
        let xml = report_of(&survivor("a\"&.py", "x = a < b\n", "<", "]]>\x1b\u{ffff}")).junit();
        assert!(xml.contains(r#"<testsuite name="a&quot;&amp;.py" tests="1" failures="1""#));
        assert!(xml.contains(r"`&lt;` becomes `]]&gt;\u{1b}\u{ffff}`.</failure>"));
    }
}
