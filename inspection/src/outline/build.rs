//! From the syntax tree to the outline's records.

use mbhmpi_python::{Field, Kind, Node, Tree, leaf_hash};

use super::{Record, Role};

pub(super) fn records(tree: &Tree) -> Vec<Record> {
    let mut builder = Builder::default();
    builder.add(Kind::Module, tree.root(), Role::Body, "", |b| b.lines(tree.root(), Role::Body));
    builder.records
}

#[derive(Default)]
struct Builder {
    records: Vec<Record>,
    parent: u32,
    previous_sibling: Option<u32>,
}

impl Builder {
    fn add(
        &mut self,
        kind: Kind,
        node: Node,
        role: Role,
        label: &str,
        fill: impl FnOnce(&mut Self),
    ) {
        let (index, parent) = (self.records.len(), self.parent);
        self.records.push(Record {
            kind,
            role,
            syntax: node.id(),
            parent,
            previous_sibling: self.previous_sibling.take(),
            size: 1,
            header_size: 1,
            symbol: leaf_hash(kind, label),
            hash: 0,
            deep_hash: 0,
            scope: None,
            is_local: false,
        });
        self.parent = index as u32;
        fill(self);
        (self.parent, self.previous_sibling) = (parent, Some(index as u32));
        let size = (self.records.len() - index) as u32;
        self.records[index].size = size;
        if matches!(role, Role::Slot(_) | Role::Member) {
            self.records[parent as usize].header_size += size;
        }
    }

    fn lines(&mut self, block: Node, role: Role) {
        for line in block.children() {
            match line.kind() {
                Kind::If | Kind::For | Kind::While | Kind::Try => {
                    self.clauses(line.first_clause(), role)
                }
                kind => self.add(kind, line, role, "", |b| b.contents(line)),
            }
        }
    }

    /// The statement that `first` and the clauses after it make.
    fn clauses(&mut self, first: Node, role: Role) {
        let kind = first.parent().map_or(first.kind(), Node::kind);
        self.add(kind, first, role, "", |b| {
            b.contents(first);
            for clause in
                std::iter::successors(first.next_sibling(), |clause| clause.next_sibling())
            {
                match clause.kind() {
                    Kind::IfClause => return b.clauses(clause, Role::Else),
                    Kind::ElseClause => b.lines(clause.body(), Role::Else),
                    Kind::FinallyClause => b.lines(clause.body(), Role::Finally),
                    kind => b.add(kind, clause, Role::Body, "", |b| b.contents(clause)),
                }
            }
        });
    }

    fn contents(&mut self, node: Node) {
        for child in node.children() {
            let role = match node.kind().is_variadic() {
                true => Role::Member,
                false => Role::Slot(child.slot() as u8),
            };
            match (node.kind(), child.kind()) {
                (_, Kind::Block | Kind::Cases) => self.lines(child, Role::Body),
                (Kind::IfClause, Kind::Marker) => self.add(Kind::Absent, child, role, "", |_| ()),
                // Formatters drop the parentheses of `del (a, b)`.
                (Kind::Delete, Kind::Tuple) => self.contents(child),
                (Kind::Expression, Kind::Str) => {
                    let words: String = child.label().split_whitespace().collect();
                    self.add(Kind::Str, child, role, &words, |_| ());
                }
                (_, Kind::FString) => self.add(Kind::FString, child, role, "", |b| b.fields(child)),
                (_, kind) => self.add(kind, child, role, child.label(), |b| b.contents(child)),
            }
        }
    }

    /// The parts of an f-string, with `{x=}` spelled out as `x={x!r}`.
    fn fields(&mut self, string: Node) {
        let mut text = String::new();
        for part in string.children() {
            let marker = part.get(Field::Conversion).map_or("", Node::label);
            if part.kind() == Kind::Text {
                text += part.label();
            } else if marker.starts_with('=') {
                text += echo(part);
            }
            let is_open_text = part.kind() == Kind::Text && part.next_sibling().is_some();
            if !is_open_text && !text.is_empty() {
                let node = part.previous_sibling().filter(|before| before.kind() == Kind::Text);
                let label = std::mem::take(&mut text);
                self.add(Kind::Text, node.unwrap_or(part), Role::Member, &label, |_| ());
            }
            if part.kind() == Kind::Interpolation {
                self.add(Kind::Interpolation, part, Role::Member, "", |b| b.field(part));
            }
        }
    }

    fn field(&mut self, field: Node) {
        self.contents(field);
        let (marker, format) = (field.conversion(), field.format_spec());
        let Some(conversion) = marker.label().strip_prefix('=') else { return };
        let (kind, label) = match conversion {
            "" if format.is_absent() => (Kind::Marker, "!r"),
            "" => (Kind::Absent, ""),
            _ => (Kind::Marker, conversion),
        };
        if let Some(record) = self.records.iter_mut().rfind(|record| record.syntax == marker.id()) {
            (record.kind, record.symbol) = (kind, leaf_hash(kind, label));
        }
    }
}

/// The text that a field such as `{x = }` prints before its value.
fn echo(field: Node<'_>) -> &str {
    let value_end = field.value().range().end - field.range().start;
    let after = field.text()[value_end..].split_once('=').map_or("", |(_, after)| after);
    &field.text()[1..field.text().len() - after.trim_start().len()]
}
