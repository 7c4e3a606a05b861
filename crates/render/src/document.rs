//! A report as a reader meets it, before it is set in HTML, Markdown or a terminal.

use crate::{Diagram, Elo, Figure};

#[derive(Default)]
pub struct Document {
    pub title: String,
    pub subtitle: String,
    pub conclusions: Vec<String>,
    pub warnings: Vec<String>,
    /// A label, and the address of another document without its extension.
    pub links: Vec<(String, String)>,
    pub sections: Vec<Section>,
    pub notes: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Section {
    pub title: &'static str,
    pub explanation: String,
    /// Only HTML shows them.
    pub charts: Vec<Figure>,
    /// Captions, each with text to be copied as it is.
    pub listings: Vec<(String, String)>,
    /// Captions, each with ranks of White's pieces, the highest first.
    pub boards: Vec<(String, Vec<String>)>,
    /// Positions, which follow the table.
    pub diagrams: Vec<Diagram>,
    /// Empty if there is no table.
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// Rows that the table leaves out.
    pub omitted: usize,
}

impl Section {
    /// A section with up to `most` of the rows.
    pub fn new<T>(
        title: &'static str,
        explanation: &str,
        columns: &[&str],
        rows: &[T],
        most: usize,
        cells: impl Fn(&T) -> Vec<Cell>,
    ) -> Section {
        Section {
            title,
            explanation: explanation.into(),
            charts: Vec::new(),
            listings: Vec::new(),
            boards: Vec::new(),
            diagrams: Vec::new(),
            columns: columns.iter().map(|&column| column.into()).collect(),
            rows: rows.iter().take(most).map(cells).collect(),
            omitted: rows.len().saturating_sub(most),
        }
    }

    /// Whether a column holds text, and so is set flush left.
    pub fn is_text(&self, column: usize) -> bool {
        self.rows.first().is_some_and(|row| row[column].is_text)
    }
}

/// `player`, `feature`, `variant` or `stage`, and a name.
pub type Filter = (&'static str, String);

#[derive(Clone)]
pub struct Cell {
    pub text: String,
    /// What the column is sorted by.
    pub value: Option<f64>,
    is_text: bool,
    /// What picks the games behind it.
    pub games: Vec<Filter>,
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Cell {
        Cell { text: text.into(), value: None, is_text: true, games: Vec::new() }
    }

    pub fn number(value: Option<f64>, show: impl Fn(f64) -> String) -> Cell {
        Cell { text: value.map_or("n/a".into(), show), value, is_text: false, games: Vec::new() }
    }

    pub fn of_games(self, games: Vec<Filter>) -> Cell {
        Cell { games, ..self }
    }

    pub fn count(count: u64) -> Cell {
        Cell::number(Some(count as f64), |_| count.to_string())
    }

    pub fn percent(rate: Option<f64>) -> Cell {
        Cell::number(rate, |rate| format!("{:.1}%", 100.0 * rate))
    }

    /// A difference of rates, in percentage points.
    pub fn points(difference: Option<f64>) -> Cell {
        Cell::number(difference, |difference| format!("{:+.1}", (1000.0 * difference).round() / 10.0 + 0.0))
    }

    pub fn elo(elo: Elo) -> Cell {
        Cell::number(elo.elo, signed)
    }

    pub fn with_margin(elo: Elo) -> Cell {
        Cell::number(elo.elo, |_| elo.to_string())
    }

    pub fn interval(elo: Elo) -> Cell {
        Cell::number(elo.elo_low, |low| format!("{} to {}", signed(low), signed(elo.elo_high.unwrap_or(low))))
    }
}

/// A whole number with its sign, and never a negative zero.
pub fn signed(value: f64) -> String {
    if value.round() == 0.0 { "0".into() } else { format!("{:+.0}", value.round()) }
}
