//! Charts. They are narrow enough for a phone, and say nothing by colour alone.

use assay_stats::Mean;
use maud::html;

use crate::html::games_attribute;
use crate::labels::{shortened, wrapped};
use crate::svg::{Axis, Figure, Ink, rectangle};
use crate::{Elo, Filter, signed};

pub(crate) const WIDTH: f64 = 440.0;
pub(crate) const AXIS_HEIGHT: f64 = 26.0;
const ROW_HEIGHT: f64 = 24.0;
const LINE_HEIGHT: f64 = 16.0;
const LABEL_WIDTH: f64 = 150.0;
/// For a row's figure, at its right end.
const FIGURE_WIDTH: f64 = 46.0;
const TEXT_SIZE: u32 = 12;

/// An estimate with its interval.
pub struct Mark {
    label: String,
    mean: Mean,
    /// The estimate as it is written beside its row.
    text: String,
    is_solid: bool,
}

impl Mark {
    pub fn new(label: &str, elo: Elo, is_solid: bool) -> Option<Mark> {
        let (value, margin) = elo.parts()?;
        Some(Mark::of_mean(label, Mean { value, low: value - margin, high: value + margin }, signed(value), is_solid))
    }

    /// An estimate in any unit.
    pub fn of_mean(label: &str, mean: Mean, text: String, is_solid: bool) -> Mark {
        Mark { label: label.into(), mean, text, is_solid }
    }
}

/// A forest plot. With `from_zero` it has a line at zero and its labels beside the rows; without, above them.
pub fn intervals(caption: &str, marks: &[Mark], from_zero: bool) -> Option<Figure> {
    let mut low = marks.iter().map(|mark| mark.mean.low).reduce(f64::min)?;
    let mut high = marks.iter().map(|mark| mark.mean.high).reduce(f64::max)?;
    if from_zero {
        low = low.min(0.0);
        high = high.max(0.0);
    }

    let labels = Vec::from_iter(marks.iter().map(|mark| wrapped(&mark.label, WIDTH)));
    let lines = if from_zero { 0 } else { labels.iter().map(Vec::len).max()? };
    let row_height = ROW_HEIGHT + LINE_HEIGHT * lines as f64;
    let bottom = row_height * marks.len() as f64;
    let pad = if high > low { (high - low) / 15.0 } else { 3.0 };
    let x = Axis {
        values: low - pad..high + pad,
        pixels: if from_zero { LABEL_WIDTH } else { 16.0 }..WIDTH - FIGURE_WIDTH,
    };

    let mut figure = Figure::new(caption, (WIDTH, bottom + AXIS_HEIGHT));
    figure.x_grid(&x, 0.0, bottom);
    if from_zero {
        figure.line([(x.at(0.0), 0.0), (x.at(0.0), bottom)], Ink::Muted, 1);
    }

    for (row, mark) in marks.iter().enumerate() {
        let y = (row + 1) as f64 * row_height - ROW_HEIGHT / 2.0;
        let Mean { value, low, high } = mark.mean;
        let ink = if from_zero && value < 0.0 { Ink::Loss } else { Ink::Gain };
        figure.line([(x.at(low), y), (x.at(high), y)], ink, 2);
        figure.dot((x.at(value), y), if mark.is_solid { ink } else { Ink::Paper }, ink);
        figure.text(&mark.text, (WIDTH - 2.0, y), TEXT_SIZE, Ink::Text, "end");

        if from_zero {
            figure.text(&shortened(&mark.label, LABEL_WIDTH), (LABEL_WIDTH - 6.0, y), TEXT_SIZE, Ink::Text, "end");
            continue;
        }
        for (line, above) in labels[row].iter().zip((1..=labels[row].len()).rev()) {
            figure.text(line, (2.0, y - above as f64 * LINE_HEIGHT), TEXT_SIZE, Ink::Text, "start");
        }
    }
    Some(figure)
}

/// A value that sets a tile's colour, its text, and whether to frame it.
pub type Tile = (f64, String, bool);

/// A grid with named rows and numbered columns.
pub fn heat_map(
    caption: &str,
    names: &[String],
    columns: usize,
    tile: impl Fn(usize, usize) -> Option<Tile>,
) -> Option<Figure> {
    linked_heat_map(caption, names, columns, &tile, &|_, _| Vec::new())
}

type Tiles<'a> = &'a dyn Fn(usize, usize) -> Option<Tile>;
type Links<'a> = &'a dyn Fn(usize, usize) -> Vec<Filter>;

/// A heat map whose tiles say which games lie behind them.
pub fn linked_heat_map(caption: &str, names: &[String], columns: usize, tile: Tiles, games: Links) -> Option<Figure> {
    let numbers = Vec::from_iter((1..=columns).map(|number| number.to_string()));
    let mut names = names.to_vec();
    if columns == names.len() {
        names = names.iter().zip(&numbers).map(|(name, number)| format!("{number}. {name}")).collect();
    }
    grid(caption, &names, &numbers, 30.0, tile, games)
}

/// A heat map whose columns have names too.
pub fn named_heat_map(
    caption: &str,
    names: &[String],
    columns: &[&str],
    tile: impl Fn(usize, usize) -> Option<Tile>,
) -> Option<Figure> {
    const TILE_WIDTH: f64 = 76.0;
    let headers = Vec::from_iter(columns.iter().map(|name| shortened(name, 1.2 * TILE_WIDTH)));
    grid(caption, names, &headers, TILE_WIDTH, &tile, &|_, _| Vec::new())
}

fn grid(
    caption: &str,
    names: &[String],
    headers: &[String],
    least_width: f64,
    tile: Tiles,
    games: Links,
) -> Option<Figure> {
    let places = (0..names.len()).flat_map(|row| (0..headers.len()).map(move |column| (row, column)));
    let tiles = Vec::from_iter(places.filter_map(|(row, column)| Some((row, column, tile(row, column)?))));
    let largest = tiles.iter().map(|(.., tile)| tile.0.abs()).reduce(f64::max)?.max(1e-9);

    let width = ((WIDTH - LABEL_WIDTH) / headers.len() as f64).floor().min(60.0).max(least_width);
    let left_of = |column: usize| LABEL_WIDTH + width * column as f64;
    let top_of = |row: usize| ROW_HEIGHT * (row + 1) as f64;
    let mut figure = Figure::new(caption, (left_of(headers.len()).max(WIDTH), top_of(names.len()) + 2.0));

    for (row, column, (value, text, is_framed)) in tiles {
        let (left, top) = (left_of(column), top_of(row));
        let outline = rectangle((left + 1.0, top + 1.0), (left + width - 1.0, top + ROW_HEIGHT - 1.0));
        figure.area(
            outline,
            if value < 0.0 { Ink::Loss } else { Ink::Gain },
            0.06 + 0.6 * (value.abs() / largest).powf(0.7),
        );
        if is_framed {
            figure.line(outline, Ink::Text, 1);
        }

        figure.text(&text, (left + width / 2.0, top + ROW_HEIGHT / 2.0), 10, Ink::Text, "middle");
        if let Some(games) = games_attribute(&games(row, column)) {
            figure.add(html! { rect x=(left) y=(top) width=(width) height=(ROW_HEIGHT) fill="transparent" data-games=(games) {} });
        }
    }

    for (row, name) in names.iter().enumerate() {
        figure.text(
            &shortened(name, LABEL_WIDTH),
            (0.0, top_of(row) + ROW_HEIGHT / 2.0),
            TEXT_SIZE,
            Ink::Text,
            "start",
        );
    }
    for (column, header) in headers.iter().enumerate() {
        figure.text(header, (left_of(column) + width / 2.0, ROW_HEIGHT / 2.0), 11, Ink::Muted, "middle");
    }
    Some(figure)
}

/// Counts in ranges that are `step` wide.
pub fn histogram(caption: &str, step: u32, counts: &[u64]) -> Option<Figure> {
    const HEIGHT: f64 = 220.0;
    let step = f64::from(step);
    let bottom = HEIGHT - AXIS_HEIGHT;
    let x = Axis { values: 0.0..step * counts.len() as f64, pixels: 60.0..WIDTH - 16.0 };
    let y = Axis { values: 0.0..(*counts.iter().max()? as f64 * 1.05).max(5.0), pixels: bottom..10.0 };

    let mut figure = Figure::new(caption, (WIDTH, HEIGHT));
    figure.x_grid(&x, bottom, bottom);
    figure.y_grid(&y, x.pixels.start, x.pixels.end);
    for (index, &count) in counts.iter().enumerate() {
        let [left, right] = [0.08, 0.92].map(|share| x.at((index as f64 + share) * step));
        figure.area(rectangle((left, y.at(count as f64)), (right, bottom)), Ink::Gain, 1.0);
    }
    Some(figure)
}

/// Named counts, as bars across.
pub fn bars(caption: &str, counts: &[(&str, u64)]) -> Option<Figure> {
    let most = counts.iter().map(|count| count.1).max().filter(|_| counts.len() > 1)?;
    let bottom = ROW_HEIGHT * counts.len() as f64;
    let x = Axis { values: 0.0..(most as f64).max(5.0), pixels: LABEL_WIDTH..WIDTH - FIGURE_WIDTH };

    let mut figure = Figure::new(caption, (WIDTH, bottom + AXIS_HEIGHT));
    figure.x_grid(&x, 0.0, bottom);
    for (row, &(label, count)) in counts.iter().enumerate() {
        let y = (row as f64 + 0.5) * ROW_HEIGHT;
        figure.area(rectangle((LABEL_WIDTH, y - 7.0), (x.at(count as f64), y + 7.0)), Ink::Gain, 1.0);
        figure.text(&shortened(label, LABEL_WIDTH), (LABEL_WIDTH - 6.0, y), TEXT_SIZE, Ink::Text, "end");
        figure.text(&count.to_string(), (WIDTH - 2.0, y), TEXT_SIZE, Ink::Text, "end");
    }
    Some(figure)
}
