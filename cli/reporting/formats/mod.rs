//! Renders results as HTML, Markdown, JSON, SARIF, JUnit XML and GitHub annotations, and mined
//! operators as a page for review.
//!
//! `report.rs` has what the formats share. Each format is one module that makes text of that. Source
//! code, paths and titles are the user's, so each module escapes them for its format, and nothing
//! else does.

mod annotations;
mod elements;
mod junit;
mod lines;
pub(crate) mod markdown;
pub(crate) mod page;
mod recognition;
mod remark;
mod report;
mod results;
mod review;
mod sarif;
pub(crate) mod wording;

pub(crate) use review::{is_review_page, review_page};
pub(crate) use {
    annotations::findings_annotations,
    recognition::is_report,
    remark::Finding,
    report::Report,
    sarif::{MAX_SARIF_RESULTS, findings_sarif},
};
