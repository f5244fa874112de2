//! Tells a project's own running code from its tests, docs and generated or borrowed files.
//!
//! A history has paths that are long gone, so only names and headers can speak for them.

pub(crate) use mbhmpi_project::is_generated;
use mbhmpi_project::names::is_product_file;
pub(crate) use mbhmpi_project::names::{is_product_folder, is_test};

/// A larger file is data, not code that somebody wrote.
pub(crate) const MAX_FILE_BYTES: usize = 2 << 20;

/// Whether a relative path, with `/` between its names, is one of the product's Python files.
pub fn is_product(path: &str) -> bool {
    let mut names = path.rsplit('/');
    names.next().is_some_and(is_product_file) && names.all(is_product_folder)
}
