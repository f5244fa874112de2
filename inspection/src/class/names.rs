//! Finds whose hand-in a file is, from the names that students and course sites give it.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A name as a file system that ignores case would compare it.
pub(super) fn folded(name: &str) -> String {
    name.nfc().collect::<String>().to_lowercase()
}

/// Whether two names could not be told apart as the names of files.
pub(super) fn same_name(one: &str, other: &str) -> bool {
    folded(one) == folded(other)
}

/// The runs of letters and of digits, in lower case and without accents.
pub(super) fn words(text: &str) -> Vec<String> {
    let plain: String = folded(text).nfd().filter(|&c| !is_combining_mark(c)).collect();
    let letters: Vec<_> = plain.chars().collect();
    let runs = letters.chunk_by(|a, b| {
        (a.is_alphabetic(), a.is_numeric()) == (b.is_alphabetic(), b.is_numeric())
    });
    runs.filter(|run| run[0].is_alphanumeric()).map(String::from_iter).collect()
}

pub(super) struct Students {
    /// Each name folded, and its words.
    names: Vec<(String, Vec<String>)>,
}

impl Students {
    pub(super) fn new<'n>(names: impl Iterator<Item = &'n str>) -> Self {
        Self { names: names.map(|name| (folded(name), words(name))).collect() }
    }

    /// The students that the parts of a path name. More than one makes it ambiguous.
    pub(super) fn named_in(&self, parts: &[String]) -> Vec<usize> {
        let mut named: Vec<_> = parts.iter().flat_map(|part| self.named_by(part)).collect();
        named.sort_unstable();
        named.dedup();
        named
    }

    fn named_by(&self, part: &str) -> Vec<usize> {
        let (exact, words) = (folded(part), words(part));
        if let Some(student) = self.names.iter().position(|(name, _)| *name == exact) {
            return vec![student];
        }
        let mut matches = Vec::new();
        for (student, (_, name)) in
            self.names.iter().enumerate().filter(|(_, name)| !name.1.is_empty())
        {
            // A course site may put the family name first, and join the names without a space.
            let spellings: Vec<_> =
                (0..name.len()).map(|at| [&name[at..], &name[..at]].concat().concat()).collect();
            for start in 0..words.len() {
                let ends = start + 1..=(start + name.len()).min(words.len());
                let spans = ends
                    .map(|end| start..end)
                    .filter(|span| spellings.contains(&words[span.clone()].concat()));
                matches.extend(spans.map(|span| (student, span)));
            }
        }
        // `ana_lopez.py` names Ana Lopez, and not Ana as well.
        let is_within_longer = |span: &std::ops::Range<usize>| {
            matches.iter().any(|(_, other)| {
                other != span && other.start <= span.start && span.end <= other.end
            })
        };
        let mut named: Vec<_> = matches
            .iter()
            .filter(|(_, span)| !is_within_longer(span))
            .map(|matched| matched.0)
            .collect();
        // Accents count where they alone tell two students apart.
        let is_spelled = |&student: &usize| exact.contains(&self.names[student].0);
        let are_alike =
            named.iter().all(|&student| self.names[student].1 == self.names[named[0]].1);
        if are_alike
            && named.iter().any(|student| is_spelled(student) && !self.names[*student].0.is_ascii())
        {
            named.retain(is_spelled);
        }
        named
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_names_a_student_in_many_ways_and_never_by_accident() {
        let names = ["Ana", "Ana Lopez", "José", "Kim", "copy-1", "copy-10", "Rene", "René"];
        let students = Students::new(names.into_iter());
        let cases: [(&str, &[&str]); 13] = [
            ("JOSE\u{301}", &["José"]),
            ("jose (1)", &["José"]),
            ("hw3_kim_fixed", &["Kim"]),
            ("Ana Lopez_4711_assignsubmission_file_/task", &["Ana Lopez"]),
            ("lopezana_12_345_task", &["Ana Lopez"]),
            ("Lopez, Ana", &["Ana Lopez"]),
            ("ana2", &["Ana"]),
            ("copy-10 final", &["copy-10"]),
            ("banana/kimono", &[]),
            ("ana_and_kim", &["Ana", "Kim"]),
            ("kim/Ana", &["Ana", "Kim"]),
            ("rené_v2", &["René"]),
            ("rene_v2", &["Rene", "René"]),
        ];
        for (path, expected) in cases {
            let named = students.named_in(&path.split('/').map(String::from).collect::<Vec<_>>());
            assert_eq!(
                named.into_iter().map(|student| names[student]).collect::<Vec<_>>(),
                expected,
                "{path}"
            );
        }
    }
}
