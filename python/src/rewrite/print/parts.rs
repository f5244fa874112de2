//! Writes an f-string whose parts come and go.

use super::Printer;
use crate::Node;
use crate::rewrite::draft::Built;

impl<'a> Printer<'_, 'a> {
    /// The model's quotes around the new parts. Adjacent literals still end where they did, unless
    /// the part after that place is gone.
    pub(super) fn spliced_string(&self, built: &Built<'a>, indent: &str) -> String {
        let model = built.model;
        let (first, last) = (model.children().next(), model.children().next_back());
        let opened = first.map_or(middle_of_empty(model), |first| first.range().start);
        let mut text = self.copy(model, model.range().start..opened, indent);
        for part in &built.children {
            let own = part.origin().filter(|origin| origin.parent() == Some(model));
            if let Some((previous, own)) = own.and_then(Node::previous_sibling).zip(own) {
                text += &self.copy(model, previous.range().end..own.range().start, indent);
            }
            text += &self.print(part, indent);
        }
        let closing = last.map_or(opened, |last| last.range().end);
        text + &self.copy(model, closing..model.range().end, indent)
    }
}

/// The place between the quotes of a string with nothing in it.
fn middle_of_empty(string: Node<'_>) -> usize {
    string.range().end - string.text().trim_start_matches(char::is_alphabetic).len() / 2
}
