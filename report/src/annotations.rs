//! Workflow commands, which GitHub Actions shows on the lines of a pull request.

use mbhmpi_runner::{Judged, Results, Status};

use crate::placed::{self, visible};

/// `prefix` leads from the top of the repository to the project: empty, or ending in `/`.
pub fn github_annotations(results: &Results, prefix: &str) -> String {
    let commands = placed::missed(results).into_iter().map(|missed| {
        let (Judged { mutant, status, .. }, start, end) = (missed.judged, missed.start, missed.end);
        let level = if *status == Status::Survived { "warning" } else { "notice" };
        // GitHub takes columns only within one line, and its ends are inclusive.
        let extent = if start.line == end.line {
            format!("col={},endColumn={}", start.column, start.column.max(end.column - 1))
        } else {
            format!("endLine={}", end.line - usize::from(end.column == 1))
        };
        let file = property(&format!("{prefix}{}", mutant.file));
        let title = property(&format!("Mutant {} ({})", mutant.id, mutant.operator));
        let (line, message) = (start.line, data(&missed.complaint()));
        format!("::{level} file={file},line={line},{extent},title={title}::{message}\n")
    });
    commands.collect()
}

fn data(text: &str) -> String {
    visible(text, "\r\n").replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::placed::tests::survivor;

    #[test]
    fn a_path_cannot_start_a_command_of_its_own() {
        let results = survivor("a,b\n::error::.py", "x = a % b\n", "%", "*");
        assert_eq!(
            github_annotations(&results, ""),
            "::warning file=a%2Cb%0A%3A%3Aerror%3A%3A.py,line=1,col=7,endColumn=7,\
             title=Mutant a1 (any.swap)::The tests still pass if `%25` becomes `*`.\n"
        );
    }

    #[test]
    fn a_removed_line_is_marked_without_the_next() {
        let annotations = github_annotations(&survivor("a.py", "a\nb\nc\n", "b\n", ""), "lib/");
        assert!(annotations.starts_with("::warning file=lib/a.py,line=2,endLine=2,"));
    }
}
