//! Drawing in SVG. A drawing takes its colours from the page.

use std::fmt::Write;
use std::ops::Range;

use maud::{Markup, PreEscaped, html};

/// The variables of the style sheet.
#[derive(Clone, Copy)]
pub(crate) enum Ink {
    Text,
    Muted,
    Grid,
    Gain,
    Loss,
    Paper,
}

const VARIABLES: [&str; 6] = ["ink", "muted", "grid", "gain", "loss", "paper"];

impl Ink {
    fn css(self) -> String {
        format!("var(--{})", VARIABLES[self as usize])
    }
}

/// In pixels, from the top left.
pub(crate) type Point = (f64, f64);

/// From values to pixels.
#[derive(Clone)]
pub(crate) struct Axis {
    pub(crate) values: Range<f64>,
    pub(crate) pixels: Range<f64>,
}

impl Axis {
    pub(crate) fn at(&self, value: f64) -> f64 {
        let share = (value - self.values.start) / (self.values.end - self.values.start);
        self.pixels.start + share * (self.pixels.end - self.pixels.start)
    }

    /// At most so many round values, each with its label.
    fn ticks(&self, most: u32) -> Vec<(f64, String)> {
        let least_step = (self.values.end - self.values.start) / f64::from(most);
        let power = 10f64.powf(least_step.log10().floor());
        let step = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|&step| step > least_step);
        let step = step.unwrap_or(10.0 * power);
        let decimals = (-step.log10().floor()).max(0.0) as usize;

        let first = (self.values.start / step).ceil();
        let values = (0..=most).map(|index| (first + f64::from(index)) * step + 0.0);
        values.filter(|&value| value <= self.values.end).map(|value| (value, format!("{value:.decimals$}"))).collect()
    }
}

/// A chart with its caption.
#[derive(Clone)]
pub struct Figure {
    caption: String,
    size: Point,
    /// The text in them has been escaped.
    shapes: String,
}

fn pixels(value: f64) -> String {
    format!("{value:.1}")
}

fn path(points: impl IntoIterator<Item = Point>) -> String {
    let mut text = String::new();
    for (x, y) in points {
        let _ = write!(text, "{x:.1},{y:.1} ");
    }
    text
}

impl Figure {
    pub(crate) fn new(caption: &str, size: Point) -> Figure {
        Figure { caption: caption.into(), size, shapes: String::new() }
    }

    pub(crate) fn add(&mut self, shape: Markup) {
        self.shapes += &shape.into_string();
        self.shapes.push('\n');
    }

    pub(crate) fn line(&mut self, points: impl IntoIterator<Item = Point>, ink: Ink, width: u32) {
        self.add(html! { polyline points=(path(points)) fill="none" stroke=(ink.css()) stroke-width=(width) {} });
    }

    pub(crate) fn area(&mut self, points: impl IntoIterator<Item = Point>, ink: Ink, opacity: f64) {
        self.add(html! { polygon points=(path(points)) fill=(ink.css()) opacity=(format!("{opacity:.2}")) {} });
    }

    pub(crate) fn dot(&mut self, (x, y): Point, fill: Ink, edge: Ink) {
        self.add(html! { circle cx=(pixels(x)) cy=(pixels(y)) r="3" fill=(fill.css()) stroke=(edge.css()) stroke-width="2" {} });
    }

    /// `anchor` is `start`, `middle` or `end`.
    pub(crate) fn text(&mut self, text: &str, (x, y): Point, size: u32, ink: Ink, anchor: &str) {
        self.add(html! {
            text x=(pixels(x)) y=(pixels(y)) dy="0.35em" font-size=(size) fill=(ink.css()) text-anchor=(anchor) { (text) }
        });
    }

    /// Upright lines from `top` to `bottom`, with their values below.
    pub(crate) fn x_grid(&mut self, axis: &Axis, top: f64, bottom: f64) {
        for (value, label) in axis.ticks(6) {
            let x = axis.at(value);
            self.line([(x, top), (x, bottom + 4.0)], Ink::Grid, 1);
            self.text(&label, (x, bottom + 14.0), 11, Ink::Muted, "middle");
        }
    }

    /// Level lines from `left` to `right`, with their values beside them.
    pub(crate) fn y_grid(&mut self, axis: &Axis, left: f64, right: f64) {
        for (value, label) in axis.ticks(5) {
            let y = axis.at(value);
            self.line([(left - 4.0, y), (right, y)], Ink::Grid, 1);
            self.text(&label, (left - 8.0, y), 11, Ink::Muted, "end");
        }
    }

    fn svg(&self, background: Markup) -> Markup {
        let (width, height) = self.size;
        html! {
            svg role="img" aria-label=(self.caption) width=(width) height=(height) viewBox=(format!("0 0 {width} {height}"))
                font-family="sans-serif" xmlns="http://www.w3.org/2000/svg" { (background) (PreEscaped(&self.shapes)) }
        }
    }

    /// The chart as a file that needs no page, in the colours of a light one.
    pub fn standalone(&self) -> String {
        let mut svg = self.svg(html! { rect width="100%" height="100%" fill=(Ink::Paper.css()) {} }).into_string();
        for name in VARIABLES {
            let colour = crate::STYLE.split_once(&format!("--{name}: ")).map_or("", |found| &found.1[..7]);
            svg = svg.replace(&format!("var(--{name})"), colour);
        }
        svg
    }
}

impl maud::Render for Figure {
    fn render(&self) -> Markup {
        html! { figure { figcaption { (self.caption) } (self.svg(html! {})) } }
    }
}

/// The corners of a rectangle, and the first again.
pub(crate) fn rectangle((left, top): Point, (right, bottom): Point) -> [Point; 5] {
    [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
}

#[test]
fn ticks_are_round_and_within_the_axis() {
    let labels = |values| Vec::from_iter(Axis { values, pixels: 0.0..1.0 }.ticks(6).into_iter().map(|tick| tick.1));
    assert_eq!(labels(-130.0..260.0), ["-100", "0", "100", "200"]);
    assert_eq!(labels(0.612..0.634), ["0.615", "0.620", "0.625", "0.630"]);
}
