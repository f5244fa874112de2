//! The picture: the gaps above, one mutant below, and the keys at the bottom.

use mbhmpi_runner::suggest::CAVEAT;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{self, Block, Borders, ListState, Paragraph, Wrap};
use similar::{ChangeTag, TextDiff};

use super::actions::Extent;
use super::list::{Item, List, Shown};
use crate::escaping::visible;
use crate::output::count;
use crate::reporting::formats::wording::{self, OUT_OF_DATE};
use crate::testing::summary;

const CONTEXT_LINES: usize = 3;
const NAMED_TESTS: usize = 3;
const KEYS: [&[(&str, &str)]; 2] = [
    &[
        ("↑↓", "gap"),
        ("←→", "mutant"),
        ("PgUp PgDn", "scroll"),
        ("a", "accept mutant"),
        ("A", "accept gap"),
        ("q", "quit"),
    ],
    &[
        ("s", "suggest a test"),
        ("w", "write it"),
        ("e", "edit code"),
        ("t", "edit test"),
        ("r", "test again"),
    ],
];

#[derive(Default)]
pub(super) struct View {
    pub(super) footer: Footer,
    /// How many rows of the mutant's text lie above the screen, and how many are on it.
    pub(super) scroll: u16,
    page: u16,
    rows: ListState,
}

#[derive(Default)]
pub(super) enum Footer {
    #[default]
    Nothing,
    Message(String),
    Failure(String),
    /// The reason for accepting, as far as it is typed.
    Reason(Extent, String),
}

impl View {
    pub(super) fn turn_page(&mut self, is_forward: bool) {
        let step = if is_forward { u16::saturating_add } else { u16::saturating_sub };
        self.scroll = step(self.scroll, self.page.saturating_sub(1).max(1));
    }

    pub(super) fn draw(&mut self, frame: &mut Frame<'_>, list: &List) {
        let rows = list.gaps.len().min(usize::from(frame.area().height / 4)) as u16;
        let [title, gaps, mutant, message, keys] = frame.area().layout(&Layout::vertical([
            Constraint::Length(1),
            Constraint::Length(rows),
            Constraint::Fill(1),
            Constraint::Length(1),
            Constraint::Length(KEYS.len() as u16),
        ]));
        let position = match list.gaps.len() {
            0 => "No gap is left. ".to_owned(),
            all => format!("Gap {} of {all}. ", list.gap + 1),
        };
        frame.render_widget(Line::from(vec![position.bold(), text(&list.score)]), title);
        self.rows.select(Some(list.gap));
        let items = widgets::List::new(list.gaps.iter().map(row));
        let items = items.highlight_symbol("> ").highlight_style(Style::new().reversed());
        frame.render_stateful_widget(items.scroll_padding(1), gaps, &mut self.rows);
        if let Some(shown) = list.shown() {
            self.draw_mutant(frame, mutant, &shown);
        }
        self.draw_footer(frame, message, keys, list);
    }

    fn draw_mutant(&mut self, frame: &mut Frame<'_>, area: Rect, shown: &Shown<'_>) {
        let (mutant, all) = (&shown.judged.mutant, shown.gap.members.len());
        let title = format!(
            " Mutant {} of {all}, {}: {} {}:{} ",
            shown.list.mutant + 1,
            wording::status(shown.judged.status),
            mutant.id,
            mutant.file,
            mutant.line
        );
        let block = Block::new().borders(Borders::TOP | Borders::BOTTOM).title(text(&title).bold());
        let paragraph = Paragraph::new(details(shown)).wrap(Wrap { trim: false });
        self.page = block.inner(area).height;
        let length = u16::try_from(paragraph.line_count(area.width)).unwrap_or(u16::MAX);
        let most = length.saturating_sub(self.page);
        self.scroll = self.scroll.min(most);
        let block = if self.scroll < most { block.title_bottom(" PgDn for more ") } else { block };
        frame.render_widget(paragraph.scroll((self.scroll, 0)).block(block), area);
    }

    fn draw_footer(&self, frame: &mut Frame<'_>, message: Rect, keys: Rect, list: &List) {
        let mut shown_keys = &KEYS[..];
        match &self.footer {
            Footer::Nothing => {}
            Footer::Message(sentence) => frame.render_widget(text(sentence).green(), message),
            Footer::Failure(sentence) => frame.render_widget(text(sentence).red(), message),
            Footer::Reason(extent, reason) => {
                let mutants = match extent {
                    Extent::Mutant => 1,
                    Extent::Gap => list.gaps[list.gap].members.len(),
                };
                let question = format!("Why accept {}? ", count(mutants, "mutant"));
                let line = Line::from(vec![question.bold(), text(reason)]);
                let width = u16::try_from(line.width()).unwrap_or(u16::MAX);
                let hidden = width.saturating_sub(message.width.saturating_sub(1));
                frame.render_widget(Paragraph::new(line).scroll((0, hidden)), message);
                frame.set_cursor_position((message.x + width - hidden, message.y));
                shown_keys = &[&[("Enter", "accept"), ("Esc", "cancel")]];
            }
        }
        let key =
            |&(key, meaning): &(&'static str, &str)| [key.bold(), format!(" {meaning}  ").dim()];
        let lines = shown_keys.iter().map(|keys| keys.iter().flat_map(key).collect::<Line<'_>>());
        frame.render_widget(Paragraph::new(lines.collect::<Vec<_>>()), keys);
    }
}

/// A user's text, on one line and unable to drive the terminal.
fn text(text: &str) -> Span<'static> {
    visible(&text.replace('\t', "    "), "").into_owned().into()
}

fn row(gap: &Item) -> Line<'static> {
    let places = if gap.places > 1 { format!(" ({} places)", gap.places) } else { String::new() };
    Line::from(vec![text(&gap.place).cyan(), places.into(), "  ".into(), text(&gap.summary)])
}

fn details(shown: &Shown<'_>) -> Vec<Line<'static>> {
    let judged = shown.judged;
    let mut lines = diff(shown);
    let mut add = |paragraph: Option<String>, style: Style| {
        let paragraph = paragraph.iter().flat_map(|paragraph| paragraph.lines());
        lines.extend(paragraph.map(|line| Line::from(text(line).style(style))));
    };
    let (plain, empty_line) = (Style::new(), || Some("\n".to_owned()));
    add(empty_line(), plain);
    add(wording::former_killer(judged), plain.bold());
    add(wording::why(judged), plain.bold());
    add(judged.is_out_of_date.then(|| OUT_OF_DATE.to_owned()), plain.yellow());
    add(Some(summary::operator(&shown.list.results, judged)), plain);
    add(summary::tests(judged, NAMED_TESTS), plain.dim());
    if let Some(test) = judged.suggestion() {
        add(empty_line(), plain);
        add(Some(format!("A test that kills it, for {}:", test.file)), plain.bold());
        add(Some(wording::with_imports(test)), plain.green());
        add(Some(CAVEAT.to_owned()), plain.dim());
    }
    lines
}

fn diff(shown: &Shown<'_>) -> Vec<Line<'static>> {
    let source = &shown.file.source;
    let mutated = shown.judged.mutant.text_in(source);
    let diff = TextDiff::from_lines(source.text(), &mutated);
    let operations = diff.grouped_ops(CONTEXT_LINES).concat();
    let changes = operations.iter().flat_map(|operation| diff.iter_changes(operation));
    let line = |change: similar::Change<&str>| {
        let number = change.old_index().map(|index| (index + 1).to_string()).unwrap_or_default();
        let code = change.value().trim_start_matches('\u{feff}').trim_end();
        let code = text(&format!("{} {code}", change.tag()));
        let code = match change.tag() {
            ChangeTag::Equal => code,
            ChangeTag::Delete => code.red(),
            ChangeTag::Insert => code.green(),
        };
        Line::from(vec![format!("{number:>5} ").dim(), code])
    };
    changes.map(line).collect()
}
