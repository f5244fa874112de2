//! Each case in cases.txt has a fix, today's code, and what undoing the fix must make of that.

use mbhmpi_history::FilePair;
use mbhmpi_python::{ModuleName, Source};

use super::{FileEdit, Today};

/// A case is a line `=== TITLE`, then sections. `--- buggy`, `--- fixed`, `--- today` and
/// `--- undone` hold a file, which is shop.py unless a name follows. Without any `today`, the fixed
/// files are today's. `--- parts N` counts the parts, and `--- lost` holds the reasons.
struct Case {
    title: &'static str,
    sections: Vec<(&'static str, &'static str, &'static str)>,
}

impl Case {
    fn read(text: &'static str) -> Self {
        let (title, rest) = text.split_once("\n--- ").unwrap();
        let section = |text: &'static str| {
            let (head, body) = text.split_once('\n').unwrap_or((text, ""));
            let (kind, name) = head.split_once(' ').unwrap_or((head, "shop.py"));
            (kind, name, body.trim_end())
        };
        Self { title, sections: rest.split("\n--- ").map(section).collect() }
    }

    fn all(&self, wanted: &str) -> Vec<(String, String)> {
        let sections = self.sections.iter().filter(|(kind, ..)| *kind == wanted);
        sections.map(|(_, name, body)| (name.to_string(), format!("{body}\n"))).collect()
    }

    /// What is wrong with the undoing, if anything.
    fn fault(&self, newline: &str) -> Option<String> {
        let pair = |((path, buggy), (_, fixed)): ((String, String), (String, String))| {
            FilePair::new(path, buggy.into(), fixed.into())
        };
        let fix: Vec<_> = self.all("buggy").into_iter().zip(self.all("fixed")).map(pair).collect();
        let today = Some(self.all("today")).filter(|files| !files.is_empty());
        let load = |(name, text): (String, String)| {
            let source = Source::from_text(text.replace('\n', newline)).expect(self.title);
            let module = ModuleName::of(name.as_ref(), |_| true);
            (name, source.in_module(module))
        };
        let files: Vec<_> =
            today.unwrap_or_else(|| self.all("fixed")).into_iter().map(load).collect();
        let undoing = Today::new(&files).undo(&fix);
        let undone = |edits: &[FileEdit]| {
            let (name, source) = &files[edits[0].file];
            (name.clone(), FileEdit::applied(edits, source))
        };
        let are_apart =
            |two: &[FileEdit]| (two[0].file, two[0].range.end) < (two[1].file, two[1].range.start);
        assert!(undoing.whole.windows(2).all(are_apart), "{}", self.title);
        let by_file = |a: &FileEdit, b: &FileEdit| a.file == b.file;
        for (_, text) in undoing.parts.iter().flat_map(|part| part.chunk_by(by_file)).map(undone) {
            Source::from_text(text).expect(self.title);
        }
        let found: Vec<_> = undoing.whole.chunk_by(by_file).map(undone).collect();
        let mut expected = self.all("undone");
        expected.iter_mut().for_each(|(_, text)| *text = text.replace('\n', newline));
        let parts = self.all("parts").pop().map(|(count, _)| count.parse().unwrap());
        let lost: String = undoing.losses.iter().map(|loss| format!("{loss}\n")).collect();
        let is_right = found == expected
            && undoing.parts.len() == parts.unwrap_or(usize::from(!expected.is_empty()))
            && lost == self.all("lost").pop().unwrap_or_default().1;
        let texts: String = found.into_iter().map(|(_, text)| text).collect();
        (!is_right)
            .then(|| format!("=== {}\n{texts}{} parts\n{lost}", self.title, undoing.parts.len()))
    }
}

#[test]
fn each_fix_is_undone_as_its_case_says() {
    let cases = include_str!("cases.txt").split("=== ").skip(1).map(Case::read);
    let faults: Vec<_> =
        cases.filter_map(|case| case.fault("\n").or_else(|| case.fault("\r\n"))).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
