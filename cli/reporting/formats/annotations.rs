//! Workflow commands, which GitHub Actions shows on the lines of a pull request.

use mbhmpi_runtime::program::Severity;

use crate::escaping::visible;
use crate::reporting::formats::remark::{self, Finding, Remark, Subject};
use crate::reporting::formats::report::Report;

/// `prefix` leads from the top of the repository to the project: empty, or ending in `/`.
pub(crate) fn findings_annotations(findings: &[Finding<'_>], prefix: &str) -> String {
    remark::of_findings(findings).map(|remark| command(&remark, prefix)).collect()
}

impl Report<'_> {
    pub(crate) fn annotations(&self, prefix: &str) -> String {
        let error = |text: String| format!("::error title=Mutation testing::{}\n", data(&text));
        let remarks = self.remarks().map(|remark| command(&remark, prefix));
        self.incompleteness().map(error).into_iter().chain(remarks).collect()
    }
}

fn command(remark: &Remark<'_>, prefix: &str) -> String {
    let Remark { id, file, start, end, operator, .. } = remark;
    let level = match remark.severity() {
        Severity::Note => "notice",
        other => other.into(),
    };
    // GitHub takes columns only within one line, and its ends are inclusive.
    let extent = if start.line == end.line {
        format!("col={},endColumn={}", start.column, start.column.max(end.column - 1))
    } else {
        format!("endLine={}", end.line - usize::from(end.column == 1))
    };
    let file = property(&format!("{prefix}{file}"));
    let title = match remark.subject {
        Subject::Mutant { .. } => property(&format!("Mutant {id} ({operator})")),
        Subject::Finding { .. } => property(operator),
    };
    let link = remark.link().map(|link| format!("\n{link}")).unwrap_or_default();
    let (line, message) = (start.line, data(&format!("{}{link}", remark.message)));
    format!("::{level} file={file},line={line},{extent},title={title}::{message}\n")
}

fn data(text: &str) -> String {
    visible(text, "\r\n").replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    use crate::reporting::formats::report::tests::{report_of, survivor};

    #[test]
    fn a_path_cannot_start_a_command_of_its_own() {
        let results = survivor("a,b\n::error::.py", "x = a % b\n", "%", "*");
        assert_eq!(
            report_of(&results).annotations(""),
            "::warning file=a%2Cb%0A%3A%3Aerror%3A%3A.py,line=1,col=7,endColumn=7,\
             title=Mutant a1 (any.swap)::The tests still pass if `%25` becomes `*`.\n"
        );
    }

    #[test]
    fn a_removed_line_is_marked_without_the_next() {
        let annotations = report_of(&survivor("a.py", "a\nb\nc\n", "b\n", "")).annotations("lib/");
        assert!(annotations.starts_with("::warning file=lib/a.py,line=2,endLine=2,"));
    }
}
