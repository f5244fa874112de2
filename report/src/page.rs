//! The two pages. Each is one file that needs no network: its data is JSON inside it, and the
//! scripts in pages/ draw that.

use serde_json::{Value, json};

use crate::Results;

struct Page {
    title: &'static str,
    body: &'static str,
    style: &'static str,
    script: &'static str,
}

macro_rules! page {
    ($name:literal, $title:literal) => {
        Page {
            title: $title,
            body: include_str!(concat!("../pages/", $name, ".html")),
            style: include_str!(concat!("../pages/", $name, ".css")),
            script: include_str!(concat!("../pages/", $name, ".js")),
        }
    };
}

impl Page {
    fn with(self, data: &Value) -> String {
        include_str!("../pages/page.html")
            .replace("{{title}}", self.title)
            .replace("{{body}}", self.body)
            .replace("{{style}}", &[include_str!("../pages/common.css"), self.style].concat())
            .replace("{{script}}", &[include_str!("../pages/common.js"), self.script].concat())
            // Last, so that nothing in it is taken for a slot. Without `<` it cannot end its tag.
            .replace("{{data}}", &data.to_string().replace('<', r"\u003c"))
    }
}

/// The source with its mutants.
pub fn results_page(results: &Results) -> String {
    let Results { files, operators } = results;
    let data = json!({"score": results.score(), "files": files, "operators": operators});
    page!("results", "Mutation testing").with(&data)
}
