//! What the name of a file suggests. A name here is a relative path with `/` between its parts.

use std::path::{Component, Path};

/// Folders that always hold tests.
const TEST_FOLDERS: [&str; 4] = ["tests", "testsuite", "unittests", "testdata"];
/// Folders that hold tests, or else a library's tools for testing, as `django/test` does.
const AMBIGUOUS_TEST_FOLDERS: [&str; 2] = ["test", "testing"];
const DOCS_FOLDERS: [&str; 8] =
    ["doc", "docs", "example", "examples", "demo", "demos", "benchmark", "benchmarks"];
const VENDOR_FOLDERS: [&str; 5] = ["vendor", "_vendor", "vendored", "third_party", "site-packages"];
const BUILD_SCRIPTS: [&str; 4] = ["setup.py", "noxfile.py", "versioneer.py", "ez_setup.py"];
/// At the top of a project, these serve its upkeep. Deeper down they are names like any other.
#[rustfmt::skip]
const TOP_LEVEL_SCRIPTS: [&str; 14] = [
    "bench", "build", "ci", "dist", "mutants", "scripts", "tools",
    "fabfile.py", "hatch_build.py", "manage.py", "mutmut_config.py", "pdm_build.py", "runtests.py",
    "tasks.py",
];

/// The name of a path, without the parts that are `.`.
pub fn name_of(path: &Path) -> String {
    let path: std::path::PathBuf =
        path.components().filter(|part| *part != Component::CurDir).collect();
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Whether a name is that of test code.
pub fn is_test(name: &str) -> bool {
    let (folder, file) = split(name);
    is_test_file(file) || folder.split('/').any(may_be_test_folder)
}

/// Whether a folder, by its own name, may hold the product's code.
pub fn is_product_folder(folder: &str) -> bool {
    !(may_be_test_folder(folder) || is_docs_folder(folder) || is_vendor_folder(folder))
}

/// Whether a file, by its own name, may be the product's code. A lone test.py may: it is more often
/// a library's test client than a test.
pub fn is_product_file(file: &str) -> bool {
    file.ends_with(".py")
        && (!is_test_file(file) || file == "test.py")
        && !BUILD_SCRIPTS.contains(&file)
        && file != "_version.py"
        && !is_protobuf(file)
}

pub(crate) fn is_test_file(file: &str) -> bool {
    file.starts_with("test_")
        || file.ends_with("_test.py")
        || file.ends_with("_tests.py")
        || ["conftest.py", "tests.py", "test.py"].contains(&file)
}

pub(crate) fn is_test_folder(folder: &str) -> bool {
    is_among(&TEST_FOLDERS, folder)
}

pub(crate) fn may_be_test_folder(folder: &str) -> bool {
    is_test_folder(folder) || is_among(&AMBIGUOUS_TEST_FOLDERS, folder)
}

pub(crate) fn is_docs_folder(folder: &str) -> bool {
    is_among(&DOCS_FOLDERS, folder)
}

pub(crate) fn is_vendor_folder(folder: &str) -> bool {
    is_among(&VENDOR_FOLDERS, folder)
}

/// Whether a file or folder at the top of a project is one of its scripts, or holds them.
pub(crate) fn is_script(top: &str) -> bool {
    BUILD_SCRIPTS.contains(&top) || TOP_LEVEL_SCRIPTS.contains(&top)
}

pub(crate) fn is_protobuf(file: &str) -> bool {
    file.ends_with("_pb2.py") || file.ends_with("_pb2_grpc.py")
}

fn is_among(folders: &[&str], folder: &str) -> bool {
    folders.iter().any(|known| known.eq_ignore_ascii_case(folder))
}

/// The folder and the last part of a name. The root's name is empty.
pub(crate) fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('/').unwrap_or(("", name))
}

/// The folders that hold a name, from the top down, without the root.
pub(crate) fn folders(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.match_indices('/').map(|(end, _)| &name[..end])
}

/// What is left of `name` below `folder`, which is nothing if they are the same.
pub(crate) fn below<'n>(name: &'n str, folder: &str) -> Option<&'n str> {
    let rest = name.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// The name that a relative `path` has when it starts in `folder`. One that leaves the root keeps
/// its `..`, and so is the name of no file.
pub(crate) fn join(folder: &str, path: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.pop_if(|last| *last != "..").is_some() => {}
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_told_from_names_that_only_resemble_them() {
        for name in ["test_cart.py", "cart_test.py", "conftest.py", "api_pb2.py", "cart.pyi"] {
            assert!(!is_product_file(name), "{name}");
        }
        for name in ["latest_news.py", "contest.py", "test.py", "setup_utils.py"] {
            assert!(is_product_file(name), "{name}");
        }
    }

    #[test]
    fn names_are_joined_and_cut_by_whole_parts() {
        assert_eq!(join("a/b", "./../c/"), "a/c");
        assert_eq!(join("a", "../../../c"), "../../c");
        let rests = ["", "a", "a/bc", "a/b"].map(|folder| below("a/bc", folder));
        assert_eq!(rests, [Some("a/bc"), Some("bc"), Some(""), None]);
    }
}
