//! Charts, drawn with plotters as inline SVG. They are narrow enough for a phone, take their colours from the page,
//! and say nothing by colour alone.

use anyhow::Result;
use assay_stats::Mean;
use maud::{Markup, PreEscaped, html};
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::document::{Filter, signed};
use super::html::games_attribute;
use super::labels::wrapped;
use crate::model::Elo;

pub(super) const WIDTH: u32 = 440;
pub(super) const AXIS_HEIGHT: u32 = 26;
const ROW_HEIGHT: u32 = 24;
const LINE_HEIGHT: u32 = 16;
const LABEL_WIDTH: u32 = 150;
/// About how wide a character of a label is.
const CHAR_WIDTH: u32 = 7;

/// Stand-ins, each replaced by a variable of the style sheet.
pub(super) const INK: RGBColor = RGBColor(0, 0, 1);
pub(super) const MUTED: RGBColor = RGBColor(0, 0, 2);
pub(super) const GRID: RGBColor = RGBColor(0, 0, 3);
pub(super) const GAIN: RGBColor = RGBColor(0, 0, 4);
pub(super) const LOSS: RGBColor = RGBColor(0, 0, 5);
const PAPER: RGBColor = RGBColor(0, 0, 6);
const VARIABLES: [&str; 6] = ["ink", "muted", "grid", "gain", "loss", "paper"];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

pub(super) fn font(size: u32, color: &RGBColor, align: HPos) -> TextStyle<'_> {
    ("sans-serif", size).into_font().color(color).pos(Pos::new(align, VPos::Center))
}

/// A tick's label, without the digits that only rounding has left.
pub(super) fn tick(value: &f64) -> String {
    format!("{value:.9e}")
        .parse::<f64>()
        .map_or(String::new(), |value| if value.abs() < 1e-12 { "0".into() } else { value.to_string() })
}

fn shortened(label: &str, width: u32) -> String {
    let most = (width / CHAR_WIDTH) as usize;
    if label.chars().count() <= most { label.into() } else { label.chars().take(most - 1).chain(['…']).collect() }
}

/// A chart with its caption.
pub struct Figure {
    caption: String,
    /// plotters has escaped the text in it.
    svg: String,
}

impl maud::Render for Figure {
    fn render(&self) -> Markup {
        html! { figure { figcaption { (self.caption) } (PreEscaped(&self.svg)) } }
    }
}

pub(super) fn figure(
    caption: &str,
    size: (u32, u32),
    draw: impl FnOnce(&Area) -> Result<()>,
) -> Result<Option<Figure>> {
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        draw(&area)?;
        area.present()?;
    }

    for (name, number) in VARIABLES.iter().zip(1..) {
        svg = svg.replace(&format!("=\"#00000{number}\""), &format!("=\"var(--{name})\""));
    }

    let label = html! { (caption) }.into_string();
    let svg = svg.replacen("<svg", &format!("<svg role=\"img\" aria-label=\"{label}\""), 1);
    Ok(Some(Figure { caption: caption.into(), svg }))
}

/// A chart of `rows` rows from the top down, with a grid and labels along x.
fn row_chart<'a, 'b>(area: &'a Area<'b>, left: u32, x: std::ops::Range<f64>, rows: usize) -> Result<Chart<'a, 'b>> {
    let mut chart = ChartBuilder::on(area)
        .margin_left(left)
        .margin_right(46)
        .x_label_area_size(AXIS_HEIGHT)
        .build_cartesian_2d(x, rows as f64..0.0)?;
    let mut mesh = chart.configure_mesh();
    mesh.disable_y_mesh().disable_y_axis().x_labels(6).max_light_lines(0).bold_line_style(GRID).axis_style(GRID);
    mesh.x_label_style(font(13, &MUTED, HPos::Center)).x_label_formatter(&tick).draw()?;
    Ok(chart)
}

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
pub fn intervals(caption: &str, marks: &[Mark], from_zero: bool) -> Result<Option<Figure>> {
    let ends = marks.iter().flat_map(|mark| [mark.mean.low, mark.mean.high]).chain(from_zero.then_some(0.0));
    let (Some(low), Some(high), false) = (ends.clone().reduce(f64::min), ends.reduce(f64::max), marks.is_empty())
    else {
        return Ok(None);
    };

    let pad = if high > low { (high - low) / 15.0 } else { 3.0 };
    let labels = Vec::from_iter(marks.iter().map(|mark| wrapped(&mark.label, WIDTH - 4)));
    let lines = labels.iter().map(Vec::len).max().unwrap_or(1) as u32;
    let row_height = if from_zero { ROW_HEIGHT } else { ROW_HEIGHT + LINE_HEIGHT * lines };
    figure(caption, (WIDTH, AXIS_HEIGHT + row_height * marks.len() as u32), |area| {
        let mut chart = row_chart(area, if from_zero { LABEL_WIDTH } else { 16 }, low - pad..high + pad, marks.len())?;
        chart.draw_series(from_zero.then(|| PathElement::new([(0.0, 0.0), (0.0, marks.len() as f64)], MUTED)))?;

        for (row, mark) in marks.iter().enumerate() {
            let y =
                row as f64 + if from_zero { 0.5 } else { 1.0 - f64::from(ROW_HEIGHT / 2 + 2) / f64::from(row_height) };
            let Mean { value, low, high } = mark.mean;
            let color = if from_zero && value < 0.0 { LOSS } else { GAIN };
            chart.draw_series([PathElement::new([(low, y), (high, y)], color.stroke_width(2))])?;
            chart.draw_series(
                [if mark.is_solid { color } else { PAPER }.filled(), color.stroke_width(2)]
                    .map(|style| Circle::new((value, y), 3, style)),
            )?;
            let height = chart.backend_coord(&(value, y)).1;
            area.draw_text(&mark.text, &font(14, &INK, HPos::Right), (WIDTH as i32 - 2, height))?;
            if from_zero {
                area.draw_text(
                    &shortened(&mark.label, LABEL_WIDTH),
                    &font(15, &INK, HPos::Right),
                    (LABEL_WIDTH as i32 - 6, height),
                )?;
            } else {
                for (line, above) in labels[row].iter().zip((1..=labels[row].len()).rev()) {
                    area.draw_text(line, &font(14, &INK, HPos::Left), (2, height - above as i32 * LINE_HEIGHT as i32))?;
                }
            }
        }

        Ok(())
    })
}

/// A grid with named rows and numbered columns. `tile` gives a value that sets the colour, a text, and whether to frame it.
pub fn heat_map(
    caption: &str,
    names: &[String],
    columns: usize,
    tile: impl Fn(usize, usize) -> Option<(f64, String, bool)>,
) -> Result<Option<Figure>> {
    linked_heat_map(caption, names, columns, tile, |_, _| Vec::new())
}

/// A heat map whose tiles say which games lie behind them.
pub(super) fn linked_heat_map(
    caption: &str,
    names: &[String],
    columns: usize,
    tile: impl Fn(usize, usize) -> Option<(f64, String, bool)>,
    games: impl Fn(usize, usize) -> Vec<Filter>,
) -> Result<Option<Figure>> {
    let numbers: Vec<String> = (1..=columns).map(|number| number.to_string()).collect();
    let numbered = |(name, number): (&String, &String)| format!("{number}. {name}");
    let names =
        if columns == names.len() { names.iter().zip(&numbers).map(numbered).collect() } else { names.to_vec() };
    grid(caption, &names, &numbers, 30, tile, games)
}

/// A heat map whose columns have names too.
pub(crate) fn named_heat_map(
    caption: &str,
    names: &[String],
    columns: &[&str],
    tile: impl Fn(usize, usize) -> Option<(f64, String, bool)>,
) -> Result<Option<Figure>> {
    const TILE_WIDTH: u32 = 76;
    let headers: Vec<String> = columns.iter().map(|name| shortened(name, TILE_WIDTH + 2 * CHAR_WIDTH + 1)).collect();
    grid(caption, names, &headers, TILE_WIDTH, tile, |_, _| Vec::new())
}

/// A figure's chart as a file that needs no page, in the colours of a light one.
pub(crate) fn standalone(Figure { svg, .. }: &Figure) -> String {
    let colour = |name: &str| super::html::STYLE.split_once(&format!("--{name}: ")).map_or("", |found| &found.1[..7]);
    let svg = VARIABLES.iter().fold(svg.to_owned(), |svg, name| svg.replace(&format!("var(--{name})"), colour(name)));
    svg.replacen(">\n", &format!("><rect width=\"100%\" height=\"100%\" fill=\"{}\"/>\n", colour("paper")), 1)
}

fn grid(
    caption: &str,
    names: &[String],
    headers: &[String],
    least_tile_width: u32,
    tile: impl Fn(usize, usize) -> Option<(f64, String, bool)>,
    games: impl Fn(usize, usize) -> Vec<Filter>,
) -> Result<Option<Figure>> {
    let columns = headers.len();
    let places = (0..names.len()).flat_map(|row| (0..columns).map(move |column| (row, column)));
    let tiles: Vec<_> =
        places.filter_map(|(row, column)| Some((row as f64, column as f64, tile(row, column)?))).collect();
    let Some(largest) = tiles.iter().map(|tile| tile.2.0.abs()).reduce(f64::max) else { return Ok(None) };
    let tile_width = ((WIDTH - LABEL_WIDTH) / columns as u32).min(60).max(least_tile_width);
    let mut links = String::new();
    let svg = figure(
        caption,
        ((LABEL_WIDTH + tile_width * columns as u32).max(WIDTH), ROW_HEIGHT * (names.len() as u32 + 1) + 2),
        |area| {
            let right = area.dim_in_pixel().0 - LABEL_WIDTH - tile_width * columns as u32 + 2;
            let mut chart = ChartBuilder::on(area)
                .margin_left(LABEL_WIDTH)
                .margin_right(right)
                .margin_top(ROW_HEIGHT)
                .margin_bottom(2)
                .build_cartesian_2d(0.0..columns as f64, names.len() as f64..0.0)?;
            for (y, x, (value, text, is_framed)) in &tiles {
                let corners = [(x + 0.04, y + 0.05), (x + 0.96, y + 0.95)];
                let color = if *value < 0.0 { LOSS } else { GAIN };
                chart.draw_series([Rectangle::new(
                    corners,
                    color.mix(0.06 + 0.6 * (value.abs() / largest.max(1e-9)).powf(0.7)).filled(),
                )])?;
                chart.draw_series(is_framed.then(|| Rectangle::new(corners, INK)))?;
                chart.draw_series([Text::new(text.clone(), (x + 0.5, y + 0.5), font(12, &INK, HPos::Center))])?;
                let (left, top) = chart.backend_coord(&(*x, *y));
                let attribute = games_attribute(&games(*y as usize, *x as usize));
                if let Some(games) = attribute {
                    let link = html! { rect x=(left) y=(top) width=(tile_width) height=(ROW_HEIGHT) fill="transparent" data-games=(games) {} };
                    links += &link.into_string();
                }
            }

            for (row, name) in names.iter().enumerate() {
                area.draw_text(
                    &shortened(name, LABEL_WIDTH),
                    &font(14, &INK, HPos::Left),
                    (0, chart.backend_coord(&(0.0, row as f64 + 0.5)).1),
                )?;
            }
            for (column, header) in headers.iter().enumerate() {
                area.draw_text(
                    header,
                    &font(14, &MUTED, HPos::Center),
                    (chart.backend_coord(&(column as f64 + 0.5, 0.0)).0, 12),
                )?;
            }
            Ok(())
        },
    )?;
    Ok(svg.map(|figure| Figure { svg: figure.svg.replace("</svg>", &(links + "</svg>")), ..figure }))
}

/// Counts in ranges that are `step` wide.
pub(super) fn histogram(caption: &str, step: u32, counts: &[u64]) -> Result<Option<Figure>> {
    let Some(&most) = counts.iter().max() else { return Ok(None) };
    figure(caption, (WIDTH, 220), |area| {
        let step = f64::from(step);
        let top = (most as f64 * 1.05).max(5.0);
        let mut chart = ChartBuilder::on(area)
            .margin(10)
            .x_label_area_size(AXIS_HEIGHT)
            .y_label_area_size(50)
            .build_cartesian_2d(0.0..step * counts.len() as f64, 0.0..top)?;
        let whole = |value: &f64| format!("{value:.0}");
        let mut mesh = chart.configure_mesh();
        mesh.disable_x_mesh().x_labels(8).y_labels(5).max_light_lines(0).bold_line_style(GRID).axis_style(GRID);
        mesh.label_style(font(13, &MUTED, HPos::Center)).x_label_formatter(&whole).y_label_formatter(&whole).draw()?;
        let bar = |(index, &count): (usize, &u64)| {
            Rectangle::new(
                [((index as f64 + 0.08) * step, 0.0), ((index as f64 + 0.92) * step, count as f64)],
                GAIN.filled(),
            )
        };

        chart.draw_series(counts.iter().enumerate().map(bar))?;
        Ok(())
    })
}

/// Named counts, as bars across.
pub(super) fn bars(caption: &str, counts: &[(&str, u64)]) -> Result<Option<Figure>> {
    let Some(most) = counts.iter().map(|count| count.1).max().filter(|_| counts.len() > 1) else { return Ok(None) };
    figure(caption, (WIDTH, AXIS_HEIGHT + ROW_HEIGHT * counts.len() as u32), |area| {
        let mut chart = row_chart(area, LABEL_WIDTH, 0.0..(most as f64).max(5.0), counts.len())?;
        for (row, &(label, count)) in counts.iter().enumerate() {
            chart.draw_series([Rectangle::new(
                [(0.0, row as f64 + 0.2), (count as f64, row as f64 + 0.8)],
                GAIN.filled(),
            )])?;
            let height = chart.backend_coord(&(0.0, row as f64 + 0.5)).1;
            area.draw_text(
                &shortened(label, LABEL_WIDTH),
                &font(14, &INK, HPos::Right),
                (LABEL_WIDTH as i32 - 6, height),
            )?;
            area.draw_text(&count.to_string(), &font(13, &INK, HPos::Right), (WIDTH as i32 - 2, height))?;
        }
        Ok(())
    })
}
