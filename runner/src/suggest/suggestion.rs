//! A new test, and its place in a test file.

use mbhmpi_python::{Node, Source, Tree};
use serde::{Deserialize, Serialize};

use super::imports::with_import;

/// What a person must know before they take a suggested test.
pub const CAVEAT: &str = "A suggested test pins what the code does today, right or wrong. \
                          Keep it only if you agree with what it asserts.";

/// Mutants that one test kills have equal suggestions.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Suggestion {
    /// The test file, named from the project's root.
    pub file: String,
    /// The new test's id.
    pub test: String,
    /// The test, indented as in its file. Each line ends with `\n`.
    pub code: String,
    /// The definition that it comes after: the names of the classes around that, and its own.
    pub follows: Vec<String>,
    /// The import statements that the file lacks, each of one name.
    pub imports: Vec<String>,
}

impl Suggestion {
    /// The test file with this test and its imports. `None` if the file already has a test of that
    /// name there, or no longer has the one that it follows.
    pub fn added_to(&self, file: &Source) -> Option<Source> {
        let (tree, newline) = (file.tree(), file.tree().newline());
        let model = definition(tree, &self.follows)?;
        let name = self.test.rsplit([':', '.']).next();
        if model.parent()?.children().any(|sibling| sibling.defined_name() == name) {
            return None;
        }
        let blank_lines = if self.follows.len() == 1 { 2 } else { 1 };
        let code = self.code.trim_end().replace('\n', newline);
        let mut text = tree.text().to_owned();
        text.insert_str(end_of(model), &(newline.repeat(blank_lines + 1) + &code));
        let with_test = Source::from_text(text).ok()?;
        self.imports.iter().try_fold(with_test, |file, import| with_import(&file, import))
    }
}

/// The function or class with this path of names. Of several with one name, the last one counts.
pub(super) fn definition<'t>(tree: &'t Tree, path: &[String]) -> Option<Node<'t>> {
    path.iter().try_fold(tree.root(), |scope, name| {
        let block = if scope == tree.root() { scope } else { scope.body() };
        block.children().rfind(|statement| statement.defined_name() == Some(name))
    })
}

/// Where a function's last line ends, with the indented comments that follow its code.
fn end_of(function: Node<'_>) -> usize {
    let (tree, mut end) = (function.tree(), function.range().end);
    let depth = tree.indentation_at(function.range().start).len();
    let mut lines = tree.text()[end..].split_inclusive('\n');
    let mut at = end;
    if let Some(rest) = lines.next() {
        (end, at) = (at + rest.trim_end().len(), at + rest.len());
    }
    for line in lines {
        let content = line.trim_start();
        if content.starts_with('#') && line.len() - content.len() > depth {
            end = at + line.trim_end().len();
        } else if !content.is_empty() {
            break;
        }
        at += line.len();
    }
    end
}

#[cfg(test)]
mod tests {
    use super::*;

    fn added(text: &str, follows: &[&str], code: &str) -> Option<String> {
        let suggestion = Suggestion {
            file: "test_a.py".to_owned(),
            test: "test_a.py::test_new".to_owned(),
            code: code.to_owned(),
            follows: follows.iter().map(ToString::to_string).collect(),
            imports: Vec::new(),
        };
        Some(suggestion.added_to(&Source::from_text(text.to_owned()).unwrap())?.text().to_owned())
    }

    #[test]
    fn a_test_follows_its_model_and_that_ones_comments_with_the_files_line_ends() {
        let text = "def test_a():\r\n    a()\r\n    # b()\r\n\r\n\r\n# More.\r\nx = 1";
        let expected = "def test_a():\r\n    a()\r\n    # b()\r\n\r\n\r\n\
                        def test_new():\r\n    c()\r\n\r\n\r\n# More.\r\nx = 1";
        assert_eq!(added(text, &["test_a"], "def test_new():\n    c()\n").unwrap(), expected);
    }

    #[test]
    fn a_method_is_added_once_and_only_beside_its_model() {
        let (path, code) = (["T", "test_a"], "    def test_new(self):\n        c()\n");
        let once = added("class T:\n    def test_a(self): a()", &path, code).unwrap();
        assert_eq!(once, format!("class T:\n    def test_a(self): a()\n\n{}", code.trim_end()));
        assert_eq!(added(&once, &path, code), None);
        assert_eq!(added("class T: pass\n", &path, code), None);
    }
}
