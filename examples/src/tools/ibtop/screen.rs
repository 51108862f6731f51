//! The full screen: what it draws, and what each key does to it.

use std::collections::VecDeque;

use ibmad::types::Text;
use ratatui::Frame;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::{Constraint, Layout};
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Block, Borders, Paragraph, Wrap};

use super::feed::Update;
use super::table::{Group, Order, Root, Row};
use super::view::View;

const KEPT_EVENTS: usize = 50;
const KEYS: &str = "1 link 2 host 3 switch 4 tier | l load w waiting e errors | / hosts | q quit";

pub(super) struct Screen {
    view: View,
    events: VecDeque<String>,
    first_row: usize,
    /// How many rows the last frame had room for.
    page: usize,
    footer: Footer,
}

enum Footer {
    Keys,
    Typing(String),
    Complaint(String),
}

impl Screen {
    pub(super) fn new(view: View) -> Self {
        let events = VecDeque::new();
        let mut screen = Self { view, events, first_row: 0, page: 1, footer: Footer::Keys };
        screen.note_events();
        screen
    }

    pub(super) fn take(&mut self, update: Update) {
        self.view.take(update);
        self.note_events();
    }

    fn note_events(&mut self) {
        let Update { events, warnings, .. } = &self.view.update;
        self.events.extend(events.iter().map(|event| format!("{} {event}", event.clock())));
        self.events.extend(warnings.iter().map(|it| format!("warning: {}", Text::from(&**it))));
        self.events.drain(..self.events.len().saturating_sub(KEPT_EVENTS));
    }

    /// Gives whether to go on.
    pub(super) fn press(&mut self, key: KeyEvent) -> bool {
        if let Footer::Typing(list) = std::mem::replace(&mut self.footer, Footer::Keys) {
            self.footer = self.edit(list, key);
            return true;
        }
        let (view, first) = (&mut self.view, self.first_row);
        let shown = (view.group, view.order);
        match key.code {
            KeyCode::Char('q' | 'Q') => return false,
            KeyCode::Char('1') => view.group = Group::Link,
            KeyCode::Char('2') => view.group = Group::Host,
            KeyCode::Char('3') => view.group = Group::Switch,
            KeyCode::Char('4') => view.group = Group::Tier,
            KeyCode::Char('l' | 'L') => view.order = Order::Load,
            KeyCode::Char('w' | 'W') => view.order = Order::Waiting,
            KeyCode::Char('e' | 'E') => view.order = Order::Errors,
            KeyCode::Char('/') => self.footer = Footer::Typing(String::new()),
            KeyCode::Down | KeyCode::Char('j') => self.first_row = first.saturating_add(1),
            KeyCode::Up | KeyCode::Char('k') => self.first_row = first.saturating_sub(1),
            KeyCode::PageDown | KeyCode::Char(' ') => {
                self.first_row = first.saturating_add(self.page)
            }
            KeyCode::PageUp => self.first_row = first.saturating_sub(self.page),
            KeyCode::Home => self.first_row = 0,
            KeyCode::End => self.first_row = view.rows.len(),
            _ => {}
        }
        if shown != (view.group, view.order) {
            view.arrange();
            self.first_row = 0;
        }
        true
    }

    fn edit(&mut self, mut list: String, key: KeyEvent) -> Footer {
        match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Esc, _) => return Footer::Keys,
            (KeyCode::Enter, _) | (KeyCode::Char('j'), true) => {
                self.first_row = 0;
                let complaint = self.view.filter(&list).err().map(|error| error.to_string());
                return complaint.map_or(Footer::Keys, Footer::Complaint);
            }
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => drop(list.pop()),
            (KeyCode::Char('u'), true) => list.clear(),
            (KeyCode::Char(letter), false) => list.push(letter),
            _ => {}
        }
        Footer::Typing(list)
    }

    pub(super) fn draw(&mut self, frame: &mut Frame<'_>) {
        let log_height = (self.events.len().max(1) as u16 + 1).min(frame.area().height / 3);
        let line = Constraint::Length(1);
        let parts = [line, Constraint::Fill(1), Constraint::Length(log_height), line];
        let [top, middle, log, bottom] = Layout::vertical(parts).areas(frame.area());
        let view = &self.view;
        frame.render_widget(Line::from(view.headline()).bold(), top);

        self.page = usize::from(middle.height).saturating_sub(1).max(1);
        self.first_row = self.first_row.min(view.rows.len().saturating_sub(self.page));
        let rows = &view.rows[self.first_row..view.rows.len().min(self.first_row + self.page)];
        let table = match view.excuse() {
            Some(excuse) => Paragraph::new(excuse).wrap(Wrap { trim: true }),
            None => {
                let styles = [Style::new().reversed()].into_iter().chain(rows.iter().map(style));
                let lines = view.lines(rows, middle.width.into()).into_iter().zip(styles);
                Paragraph::new(Vec::from_iter(lines.map(|(line, style)| Line::styled(line, style))))
            }
        };
        frame.render_widget(table, middle);

        let mut block = Block::new().borders(Borders::TOP).title("Events ");
        if rows.len() < view.rows.len() {
            let (first, all) = (self.first_row, view.rows.len());
            let range = format!(" rows {}-{} of {all}", first + 1, first + rows.len());
            block = block.title(Line::from(range).right_aligned());
        }
        let hidden = self.events.len().saturating_sub(usize::from(log.height).saturating_sub(1));
        let events = Vec::from_iter(self.events.range(hidden..).map(Line::raw));
        frame.render_widget(Paragraph::new(events).block(block), log);

        let footer = match &self.footer {
            Footer::Keys => Line::from(KEYS).dim(),
            Footer::Complaint(text) => Line::from(text.as_str()).red(),
            Footer::Typing(list) => {
                let line = Line::from(format!("hosts, or none for all: {}", Text::from(&**list)));
                let end = line.width().min(usize::from(bottom.width).saturating_sub(1));
                frame.set_cursor_position((end as u16, bottom.y));
                if line.width() > end { line.right_aligned() } else { line }
            }
        };
        frame.render_widget(footer, bottom);
    }
}

fn style(row: &Row) -> Style {
    let grows = |figure: Option<f64>| figure.is_some_and(|it| it > 0.0);
    match (grows(row.usage.errors_per_second()), grows(row.usage.waiting_per_second())) {
        _ if row.root == Some(Root::Stalled) => Style::new().magenta().bold(),
        (true, _) => Style::new().red(),
        (_, true) => Style::new().yellow(),
        _ => Style::new(),
    }
}
