//! A page is one file that needs no network: its data is JSON inside it, and the
//! scripts in pages/ draw that.

use serde::Serialize;

use crate::escaping::for_json;

pub(crate) struct Page {
    pub(crate) title: &'static str,
    pub(crate) body: &'static str,
    pub(crate) style: &'static str,
    pub(crate) script: &'static str,
}

/// The page of this name, with the scripts that its own builds on.
macro_rules! page {
    ($name:literal, $title:literal, [$($script:literal),*]) => {
        Page {
            title: $title,
            body: include_str!(concat!("../pages/", $name, ".html")),
            style: include_str!(concat!("../pages/", $name, ".css")),
            script: concat!(
                $(include_str!(concat!("../pages/", $script, ".js")),)*
                include_str!(concat!("../pages/", $name, ".js")),
            ),
        }
    };
}

pub(crate) use page;

const SHARED_SCRIPTS: &str = concat!(
    include_str!("../pages/common.js"),
    include_str!("../pages/code.js"),
    include_str!("../pages/navigation.js"),
    include_str!("../pages/search.js"),
);

impl Page {
    pub(crate) fn with(self, data: &impl Serialize) -> String {
        let data = serde_json::to_string(data).expect("a page's data has only strings as keys");
        include_str!("../pages/page.html")
            .replace("{{title}}", self.title)
            .replace("{{body}}", self.body)
            .replace("{{style}}", &[include_str!("../pages/common.css"), self.style].concat())
            .replace("{{script}}", &[SHARED_SCRIPTS, self.script].concat())
            // Last, so that nothing in it is taken for a slot. Without `<` it cannot end its tag.
            .replace("{{data}}", &for_json(&data).replace('<', r"\u003c"))
    }
}
