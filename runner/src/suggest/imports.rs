//! Adds an import to a test file where its author would: beside those from the same package.

use mbhmpi_python::{Kind, Model, NeededImport, Node, Source, Tree};

/// `None` if the name that `statement` binds means something else in the file.
pub(super) fn with_import(file: &Source, statement: &str) -> Option<Source> {
    let (tree, needed) = (file.tree(), NeededImport::parse(statement).ok()?);
    let mut text = tree.text().to_owned();
    if needed.is_lacking(&Model::of(tree), tree.root())? {
        let (at, addition) = beside_its_package(tree, statement).unwrap_or_else(|| {
            let edit = needed.insertion(tree);
            (edit.range.start, edit.text)
        });
        text.insert_str(at, &addition);
    }
    Source::from_text(text).ok()
}

fn beside_its_package(tree: &Tree, statement: &str) -> Option<(usize, String)> {
    let (module, name) = statement.strip_prefix("from ")?.split_once(" import ")?;
    let package = module.split('.').next();
    let is_related = |other: &Node<'_>| {
        other.kind() == Kind::ImportFrom && other.module().label().split('.').next() == package
    };
    let related: Vec<_> = tree.root().children().filter(is_related).collect();
    let has_one_name_a_line =
        related.windows(2).any(|pair| pair[0].module().label() == pair[1].module().label());
    match related.iter().find(|other| other.module().label() == module) {
        Some(list) if !has_one_name_a_line && list.aliases().text() != "*" => {
            among_names(list.aliases(), name)
        }
        _ => {
            let comes_later = |other: &&Node<'_>| {
                let first = other.aliases().child(0).name().label();
                (other.module().label(), order(first)) > (module, order(name))
            };
            Some(match related.iter().find(comes_later) {
                Some(later) => (later.range().start, format!("{statement}{}", tree.newline())),
                None => {
                    let end = related.last()?.range().end;
                    let rest = tree.text()[end..].lines().next().unwrap_or_default();
                    (end + rest.len(), format!("{}{statement}", tree.newline()))
                }
            })
        }
    }
}

fn among_names(aliases: Node<'_>, name: &str) -> Option<(usize, String)> {
    let (tree, last) = (aliases.tree(), aliases.children().next_back()?);
    let indentation = tree.indentation_at(last.range().start);
    let separator = match tree.position(last.range().start).column == indentation.len() + 1 {
        true => format!(",{}{indentation}", tree.newline()),
        false => ", ".to_owned(),
    };
    Some(match aliases.children().find(|alias| order(alias.name().label()) > order(name)) {
        Some(later) => (later.range().start, format!("{name}{separator}")),
        None => (last.range().end, format!("{separator}{name}")),
    })
}

/// isort's order: constants, then classes, then the rest.
fn order(name: &str) -> (bool, bool, String) {
    (name.contains(char::is_lowercase), !name.starts_with(char::is_uppercase), name.to_lowercase())
}

#[cfg(test)]
mod tests {
    fn with(text: &str, statement: &str) -> Option<String> {
        let file = mbhmpi_python::Source::from_text(text.to_owned()).unwrap();
        Some(super::with_import(&file, statement)?.text().to_owned())
    }

    #[test]
    fn a_name_joins_its_package_in_the_files_own_way() {
        let cases = [
            ("from p import A, c\n", "from p import A, B, c\n"),
            ("from p import (\n    A,\n)\n", "from p import (\n    A,\n    B,\n)\n"),
            (
                "from p import A\nfrom p import C\n",
                "from p import A\nfrom p import B\nfrom p import C\n",
            ),
            (
                "from z import Z\n\nfrom p.q import A\n",
                "from z import Z\n\nfrom p import B\nfrom p.q import A\n",
            ),
            ("import os\n", "import os\nfrom p import B\n"),
            ("from p import B\n", "from p import B\n"),
        ];
        for (before, after) in cases {
            assert_eq!(with(before, "from p import B").unwrap(), after);
        }
    }

    #[test]
    fn a_name_that_is_taken_is_refused() {
        assert_eq!(with("class B: pass\n", "from p import B"), None);
    }
}
