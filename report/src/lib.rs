//! Renders results as HTML, JSON, SARIF, JUnit XML and GitHub annotations, and mined operators as
//! a page for review.
//!
//! Each format is one module and a plain function to text. Source code, paths and titles are the
//! user's, so each module escapes them for its format, and nothing else does.

mod annotations;
mod elements;
mod junit;
mod page;
mod placed;
mod results;
mod review;
mod sarif;

pub use annotations::github_annotations;
pub use elements::elements_json;
pub use junit::junit_xml;
pub use results::results_page;
pub use review::review_page;
pub use sarif::sarif;
