//! Learning rules from history.

mod changes;
mod choice;
mod clones;
mod extract;
mod fixing;
mod github;
mod mine;
mod pairs;
mod project;
mod reporting;
mod scan;
mod secrets;
mod selection;
mod server;
mod twins;
mod update;

use serde_json::Value;

use crate::sandbox::Outcome;

/// One field of each fix that `fixes --json` printed.
fn column(outcome: &Outcome, field: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    outcome.json_lines().iter().map(|fix| text(&fix[field])).collect()
}
