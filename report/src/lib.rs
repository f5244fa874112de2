//! Renders results as HTML, JSON, SARIF, JUnit XML and GitHub annotations.
