//! A page is one file that needs no network: its data is JSON inside it, and the
//! scripts in pages/ draw that.

use serde_json::Value;

pub(crate) struct Page {
    pub(crate) title: &'static str,
    pub(crate) body: &'static str,
    pub(crate) style: &'static str,
    pub(crate) script: &'static str,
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

pub(crate) use page;

impl Page {
    pub(crate) fn with(self, data: &Value) -> String {
        include_str!("../pages/page.html")
            .replace("{{title}}", self.title)
            .replace("{{body}}", self.body)
            .replace("{{style}}", &[include_str!("../pages/common.css"), self.style].concat())
            .replace("{{script}}", &[include_str!("../pages/common.js"), self.script].concat())
            // Last, so that nothing in it is taken for a slot. Without `<` it cannot end its tag.
            .replace("{{data}}", &data.to_string().replace('<', r"\u003c"))
    }
}
