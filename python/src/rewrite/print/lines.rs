//! Adds, drops and moves whole lines: statements, clauses and decorators.

use std::ops::Range;

use super::{Hunk, Patch, Printer, indentation_of, neighbours, split};
use crate::layout::{line_end, line_start, marks, tail_end};
use crate::rewrite::draft::Draft;
use crate::{Kind, Node};

/// The lines that `range` fills, with the line break before them, or after them at the very top.
pub(super) fn whole_lines(text: &str, range: Range<usize>) -> Range<usize> {
    let (start, end) = (line_start(text, range.start), line_end(text, range.end));
    let breaks = ["\r\n", "\n", "\r"].into_iter();
    match breaks.clone().find(|line_break| text[..start].ends_with(line_break)) {
        Some(line_break) => start - line_break.len()..end,
        None => {
            start
                ..end
                    + breaks
                        .into_iter()
                        .find(|line_break| text[end..].starts_with(line_break))
                        .map_or(0, str::len)
        }
    }
}

/// Where a statement ends with its comment. `None` if another follows on the line.
fn end_with_comment(statement: Node<'_>) -> Option<usize> {
    tail_end(statement.tree().text(), statement.range().end, ';')
}

fn has_own_lines(statement: Node<'_>) -> bool {
    statement.tree().starts_line(statement.range().start) && end_with_comment(statement).is_some()
}

/// The comment after a simple statement, with the space before it.
fn comment_after(statement: Node<'_>) -> &str {
    let tail = end_with_comment(statement)
        .map_or("", |end| &statement.tree().text()[statement.range().end..end]);
    if tail.contains('#') { tail.trim_start_matches(';') } else { "" }
}

fn is_simple(draft: &Draft<'_>) -> bool {
    draft.kind().is_statement() && !draft.kind().is_compound()
}

impl<'a> Printer<'_, 'a> {
    pub(super) fn line_patches(
        &self,
        list: Node<'a>,
        hunk: Hunk<'_, 'a>,
        indent: &str,
    ) -> Vec<Patch> {
        if !self.is_source(list) {
            return vec![Patch::new(list.range(), self.new_list(list, hunk.drafts, indent))];
        }
        let around =
            hunk.slots.start.saturating_sub(1)..list.child_ids().len().min(hunk.slots.end + 1);
        if !hunk.drafts.iter().all(is_simple)
            && !around.into_iter().all(|slot| has_own_lines(list.child(slot)))
        {
            return vec![self.spread_out(list, &hunk, indent)];
        }
        split(list, hunk).iter().map(|hunk| self.line_patch(list, hunk, indent)).collect()
    }

    /// A block or the clauses of a statement that the rule spells.
    fn new_list(&self, list: Node<'a>, drafts: &[Draft<'a>], indent: &str) -> String {
        match drafts {
            _ if list.kind().is_compound() => self.lines(drafts, indent),
            [only]
                if is_simple(only) && only.origin().is_none() && !has_own_lines(list.child(0)) =>
            {
                format!(" {}", self.print(only, indent))
            }
            _ => self.body(drafts, &format!("{indent}{}", self.indentation_step())),
        }
    }

    fn body(&self, drafts: &[Draft<'a>], inner: &str) -> String {
        format!("{}{inner}{}", self.source.newline(), self.lines(drafts, inner))
    }

    /// Gives each statement of a block its own line, as a compound statement among them needs.
    fn spread_out(&self, list: Node<'a>, hunk: &Hunk<'_, 'a>, indent: &str) -> Patch {
        let kept = |slots: Range<usize>| slots.map(|slot| Draft::Kept(list.child(slot)));
        let drafts: Vec<_> = kept(0..hunk.slots.start)
            .chain(hunk.drafts.iter().cloned())
            .chain(kept(hunk.slots.end..list.child_ids().len()))
            .collect();
        let (first, last) = (list.child(0), list.child(list.child_ids().len() - 1));
        let end = end_with_comment(last).unwrap_or(last.range().end);
        if self.source.starts_line(first.range().start) {
            Patch::new(
                first.range().start..end,
                self.lines(&drafts, &self.moved_indentation(first.range().start, list, indent)),
            )
        } else {
            Patch::new(
                list.range(),
                self.body(&drafts, &format!("{indent}{}", self.indentation_step())),
            )
        }
    }

    fn line_patch(&self, list: Node<'a>, hunk: &Hunk<'_, 'a>, indent: &str) -> Patch {
        let Range { start, end } = hunk.slots;
        let inner = self.moved_indentation(list.child(0).range().start, list, indent);
        let on_one_line = || {
            hunk.drafts.iter().map(|draft| self.print(draft, &inner)).collect::<Vec<_>>().join("; ")
        };
        if start == end {
            let opens_match =
                list == self.change.site.parent && start == self.change.site.slots.start;
            let goes_before = start == 0 || opens_match;
            let neighbour = list.child(if goes_before { start } else { start - 1 });
            let (gap, text, after) =
                match end_with_comment(neighbour).filter(|_| has_own_lines(neighbour)) {
                    Some(end) => (
                        format!("{}{inner}", self.source.newline()),
                        self.lines(hunk.drafts, &inner),
                        end,
                    ),
                    None => ("; ".into(), on_one_line(), neighbour.range().end),
                };
            let (at, text) = if goes_before {
                (neighbour.range().start, text + &gap)
            } else {
                (after, gap + &text)
            };
            return Patch::new(at..at, text);
        }
        let (first, last) = (list.child(start), list.child(end - 1));
        let range = first.range().start..last.range().end;
        let own_end = end_with_comment(last).filter(|_| self.source.starts_line(range.start));
        match (hunk.drafts, own_end) {
            ([], Some(end)) => {
                Patch::new(whole_lines(self.source.text(), range.start..end), String::new())
            }
            ([], None) => match last.next_sibling().filter(|_| end_with_comment(last).is_none()) {
                Some(next) => Patch::new(range.start..next.range().start, String::new()),
                None => Patch::new(
                    first.previous_sibling().map_or(range.start, |node| node.range().end)
                        ..range.end,
                    String::new(),
                ),
            },
            (_, None) => Patch::new(range, on_one_line()),
            // The old comment stays where it is, after a statement that brings none of its own.
            ([only], _)
                if is_simple(only)
                    && only.origin().is_none_or(|origin| {
                        origin == last
                            || comment_after(origin).is_empty() && origin.parent() == Some(list)
                    }) =>
            {
                Patch::new(range, self.print(only, &inner))
            }
            ([.., new_last], Some(end)) => {
                let is_comment_spare =
                    is_simple(new_last) && hunk.drafts.iter().all(|draft| draft.origin().is_none());
                Patch::new(
                    range.start..if is_comment_spare { range.end } else { end },
                    self.lines(hunk.drafts, &inner),
                )
            }
        }
    }

    /// Statements or clauses, each on its line with its comments. The first is not indented.
    fn lines(&self, drafts: &[Draft<'a>], indent: &str) -> String {
        let line_break = format!("{}{indent}", self.source.newline());
        let mut text = String::new();
        for (index, draft) in drafts.iter().enumerate() {
            let pair =
                index.checked_sub(1).and_then(|previous| neighbours(&drafts[previous], draft));
            let gap = pair
                .filter(|(first, _)| has_own_lines(*first))
                .and_then(|(first, second)| Some((second, end_with_comment(first)?)));
            if let Some((second, start)) = gap {
                text += &self.copy(second, start..second.range().start, indent);
            } else {
                text += if index > 0 { &line_break } else { "" };
                for comment in draft
                    .origin()
                    .into_iter()
                    .flat_map(|origin| self.comments_that_come_along(origin))
                {
                    text.extend([comment, &line_break]);
                }
            }
            text += &self.print(draft, indent);
            text += draft.origin().filter(|_| is_simple(draft)).map_or("", comment_after);
        }
        text
    }

    /// The comments above a statement whose block is gone, which would be lost otherwise.
    fn comments_that_come_along(
        &self,
        statement: Node<'a>,
    ) -> impl Iterator<Item = &'a str> + use<'a> {
        fn is_frame(list: Node<'_>, drafts: &[Draft<'_>]) -> bool {
            drafts.iter().any(|draft| matches!(draft, Draft::Built(built) if built.model == list || is_frame(list, &built.children)))
        }
        let text = self.source.text();
        let block = statement.parent().filter(|&list| {
            list != self.change.site.parent && !is_frame(list, &self.change.drafts)
        });
        let from = block.map(|block| {
            line_end(
                text,
                statement.previous_sibling().map_or(block.range().start, |node| node.range().end),
            )
        });
        let gap = from
            .map(|from| from..statement.range().start)
            .filter(|gap| !gap.is_empty() && marks(text, gap.clone()).next().is_none());
        gap.into_iter()
            .flat_map(move |gap| text[gap].lines())
            .map(str::trim)
            .filter(|line| line.starts_with('#'))
    }

    pub(super) fn decorators(&self, list: Node<'a>, hunk: &Hunk<'_, 'a>, indent: &str) -> Patch {
        let start_of = |slot: usize| {
            list.try_child(slot).map_or(list.range().end, |decorator| decorator.range().start)
        };
        let line = |draft: &Draft<'a>| {
            let comment = draft.origin().map_or("", comment_after);
            format!("{}{comment}{}{indent}", self.print(draft, indent), self.source.newline())
        };
        Patch::new(
            start_of(hunk.slots.start)..start_of(hunk.slots.end),
            hunk.drafts.iter().map(line).collect(),
        )
    }

    /// The indentation of a line inside `node`, once the node's own is `indent`.
    pub(super) fn moved_indentation(&self, offset: usize, node: Node<'a>, indent: &str) -> String {
        let own = self.source.indentation_at(offset);
        own.strip_prefix(indentation_of(node))
            .map_or(own.to_owned(), |deeper| format!("{indent}{deeper}"))
    }

    /// One level of indentation, as the nearest block has it.
    fn indentation_step(&self) -> &'a str {
        let step = |block: Node<'a>| {
            let first = block.try_child(0).filter(|first| {
                block.kind() == Kind::Block && self.source.starts_line(first.range().start)
            })?;
            indentation_of(first)
                .strip_prefix(indentation_of(block))
                .filter(|step| !step.is_empty())
        };
        let site = &self.change.site;
        let near = site.nodes().flat_map(Node::descendants).chain(site.parent.ancestors());
        near.chain(self.source.root().descendants()).find_map(step).unwrap_or("    ")
    }
}
